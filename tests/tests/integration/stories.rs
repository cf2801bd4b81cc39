//! Tests the product's main stories, from a message to what is then read back.

use kith_tests::{Client, id, texts};
use serde_json::{Value, json};

use crate::{agent, app};

const BAKERY: &str = "My sister Maya is starting a bakery with her partner Jules.";

/// The statements of every item of a list, sorted.
pub async fn sorted_statements(client: &Client, path: &str) -> Vec<String> {
    let mut statements = client.list(path, "statement").await;
    statements.sort();
    statements
}

/// The records that a message formed, from the reply to `POST /messages`.
pub fn formed(reply: &Value) -> &[Value] {
    reply["formed"].as_array().unwrap()
}

#[tokio::test]
async fn only_those_tied_to_the_owner_join_and_each_claim_has_its_own_words() {
    let app = app().await;
    let reply = agent(&app).await.tell("2024-03-04", BAKERY).await;
    assert_eq!(app.owner.list("/people", "display_name").await, ["Maya"]);
    assert_eq!(
        texts(formed(&reply), "statement"),
        [
            "Maya is a sibling of the owner (sister)",
            "Jules is a partner of Maya",
            "Maya is starting a bakery"
        ]
    );
    for claim in formed(&reply) {
        let cited = &claim["evidence"][0];
        let [start, end] = ["start", "end"].map(|edge| cited[edge].as_u64().unwrap() as usize);
        assert_eq!(
            (&cited["quote"], &claim["authority"]),
            (&json!(BAKERY[start..end]), &json!("owner_stated"))
        );
    }
    assert_eq!(formed(&reply)[1]["subject"]["kind"], "mention");

    let promise =
        formed(&app.owner.tell("2024-03-05", "I promised Jules an introduction.").await)[0].clone();
    assert_eq!(
        [&promise["debtor"]["kind"], &promise["beneficiary"]["kind"], &promise["state"]],
        ["owner", "person", "open"]
    );
    let jules = app.owner.person_called("Jules").await;
    assert_eq!(
        sorted_statements(&app.owner, &format!("/people/{jules}/relationships")).await,
        ["Jules is a partner of Maya"]
    );
    app.owner.tell("2024-03-06", "I drafted the introduction for Jules.").await;
    assert_eq!(app.owner.list("/commitments", "state").await, ["open"]);
    app.owner.tell("2024-03-07", "I introduced Jules to Ines today.").await;
    assert_eq!(app.owner.list("/commitments", "state").await, ["completed"]);
    assert_eq!(app.owner.list("/commitments?as_of=2024-03-06", "state").await, ["open"]);
    app.assert_verified().await;
}

#[tokio::test]
async fn another_sister_is_another_person_and_my_sister_is_then_neither() {
    let app = app().await;
    app.owner.tell("2024-03-04", BAKERY).await;
    assert_eq!(
        formed(&app.owner.tell("2024-03-04", "My sister loves jazz.").await)[1]["subject"]["label"],
        "Maya"
    );
    app.owner.tell("2024-03-05", "My other sister, Nora, is visiting.").await;
    let unclear = app.owner.tell("2024-03-06", "My sister hates olives.").await;
    assert_eq!(texts(formed(&unclear), "statement"), ["My sister hates olives"]);
    assert_eq!(formed(&unclear)[0]["subject"]["kind"], "mention");
    assert_eq!(
        app.owner.list("/people?relationship=sibling", "display_name").await,
        ["Maya", "Nora"]
    );
}

#[tokio::test]
async fn leaving_a_job_ends_it_at_the_precision_given_and_keeps_its_past() {
    let app = app().await;
    let job =
        formed(&app.owner.tell("2024-03-04", "My sister Maya works at Acme.").await)[1].clone();
    let ended = formed(&app.owner.tell("2024-08-01", "Maya left Acme in June.").await)[0].clone();
    assert_eq!(
        (&ended["id"], &ended["valid_to"], &ended["holds"]),
        (&job["id"], &json!("2024-06"), &json!("no"))
    );
    let then = app.owner.get(&format!("/assertions/{}?as_of=2024-04-01", id(&job))).await.ok();
    assert_eq!((&then["holds"], then["evidence"].as_array().unwrap().len()), (&json!("yes"), 2));
}

#[tokio::test]
async fn namesakes_are_kept_apart_and_their_mistaken_links_are_moved() {
    let app = app().await;
    app.owner.tell("2024-03-04", "I met Alex at the board dinner yesterday.").await;
    app.owner.tell("2024-03-05", "Alex coaches my running club.").await;
    assert_eq!(app.owner.all("/people").await.len(), 1);
    app.owner.tell("2024-03-06", "The Alex from the board is not Alex from my running club.").await;
    app.owner.tell("2024-03-07", "Alex from the board loves opera.").await;
    let people = app.owner.list("/people", "id").await;
    assert_eq!(
        sorted_statements(&app.owner, &format!("/people/{}/facts", people[0])).await,
        ["Alex loves opera"]
    );
    assert_eq!(
        sorted_statements(&app.owner, &format!("/people/{}/facts", people[1])).await,
        ["Alex coaches my running club"]
    );
    let merge = json!({ "operation": "merge", "source_id": people[0], "target_id": people[1] });
    assert_eq!(
        app.owner.post("/people/identity-operations", merge).await.refused(409, "target_id"),
        "kept_apart"
    );
}

#[tokio::test]
async fn forget_gives_a_preview_and_once_it_is_applied_no_replay_brings_her_back() {
    let app = app().await;
    let agent = agent(&app).await;
    agent.tell("2024-03-04", BAKERY).await;
    agent.tell("2024-03-04", "My cousin Ines works with Tove at Acme.").await;
    let ines = app.owner.person_called("Ines").await;
    let asking = kith_tests::message("chat", "2024-03-05", "Forget what you remember about Ines.");
    let reply = agent.post_with_key("once", "/messages", &asking).await.unwrap().ok();
    assert_eq!(agent.post_with_key("once", "/messages", &asking).await.unwrap().ok(), reply);
    let preview = &reply["forget"][0];
    assert_eq!((&preview["person_id"], &preview["state"]), (&json!(ines), &json!("preview")));
    agent.apply_erasure(preview).await.refused(403, "phase");
    app.owner.get(&format!("/people/{ines}")).await.ok();

    app.owner.completed(&app.owner.apply_erasure(preview).await.ok()).await;
    let again = agent.tell("2024-03-04", "My cousin Ines works with Tove at Acme.").await;
    assert_eq!((formed(&again).len(), &again["rejected"][0]["reason"]), (0, &json!("suppressed")));
    assert_eq!(app.run("reextract --space personal:user:test --json").json()["formed"], 0);
    assert!(
        !app.owner.get("/memories?include_inactive=true").await.ok().to_string().contains("Ines")
    );
    assert!(app.owner.all("/organizations").await.is_empty());
    assert_eq!(
        agent.tell("2025-01-01", "My dentist Ines is good.").await["people"][0]["display_name"],
        "Ines"
    );
}

#[tokio::test]
async fn roles_and_descriptions_decide_how_many_people_there_are() {
    let rows: [(&str, &[&str]); 8] = [
        ("My friend Sam lives in Leeds. // My other friend Sam lives in Rome.", &["Sam", "Sam"]),
        (
            "My sister Maya rows. // My other sister Nora sings. // My other sister Nora is vegan.",
            &["Maya", "Nora"],
        ),
        (
            "My friend Alex from my running club is vegan. // I had lunch with Alex from the board.",
            &["Alex", "Alex"],
        ),
        ("I met Alex from the chess club. // I met Alex from my running club.", &["Alex", "Alex"]),
        ("My sisters are Maya and Nora.", &["Maya", "Nora"]),
        ("My friends Tom and Ana live in Leeds.", &["Ana", "Tom"]),
        ("My mom lives in Leeds. // My mom's name is Ruth. // Mom moved to York.", &["Ruth"]),
        ("Mom lives in Leeds. // Mum loves jazz.", &["Mom"]),
    ];
    for (messages, people) in rows {
        let app = app().await;
        for text in messages.split(" // ") {
            app.owner.tell("2024-03-04", text).await;
        }
        assert_eq!(app.owner.list("/people", "display_name").await, people, "{messages}");
    }
}

#[tokio::test]
async fn a_namesake_in_someone_elses_family_changes_nothing_of_the_one_who_is_known() {
    let app = app().await;
    app.owner.tell("2024-03-04", "My sister Maya lives in Leeds.").await;
    app.owner.tell("2024-03-05", "Tom's wife Maya lives in Paris.").await;
    app.owner.tell("2024-03-06", "My friend Bo has a daughter called Maya. Maya is 4.").await;
    let maya = app.owner.person_called("Maya").await;
    assert_eq!(
        sorted_statements(&app.owner, &format!("/people/{maya}/facts")).await,
        ["Maya lives in Leeds"]
    );
    assert_eq!(app.owner.all(&format!("/people/{maya}/relationships")).await.len(), 1);
}

#[tokio::test]
async fn a_bystander_completes_nothing_and_an_agent_splits_nobody() {
    let app = app().await;
    app.owner.tell("2024-03-04", "I'll send Tom the report.").await;
    let mut aside = kith_tests::message("chat", "2024-03-05", "You sent Tom the report.");
    aside["role"] = json!("other");
    aside["author"] = json!("Eve");
    app.owner.post("/messages", aside).await.ok();
    assert_eq!(app.owner.list("/commitments", "state").await, ["open"]);

    app.owner.tell("2024-03-04", "I met Alex at the board dinner yesterday.").await;
    app.owner.tell("2024-03-05", "Alex coaches my running club.").await;
    let reply = agent(&app)
        .await
        .tell("2024-03-06", "The Alex from the board is not Alex from my running club.")
        .await;
    let split = formed(&reply).iter().find(|one| one["operation"] == "split").unwrap();
    assert_eq!(split["state"], "preview");
    let apply = json!({ "operation": "apply", "operation_id": split["id"] });
    assert_eq!(
        app.owner.post("/people/identity-operations", apply).await.ok()["state"],
        "completed"
    );
}

#[tokio::test]
async fn hearsay_is_reported_and_a_pronoun_stays_in_its_message() {
    let app = app().await;
    app.owner.tell("2024-03-04", "My sister Maya is here.").await;
    let heard = app.owner.tell("2024-03-05", "Maya told me that Tove works at Acme.").await;
    assert_eq!(
        formed(&heard).iter().find(|one| one["predicate"] == "employment").unwrap()["authority"],
        "reported"
    );
    assert!(formed(&app.owner.tell("2024-03-06", "She loves jazz.").await).is_empty());
}

//! Searching for people, resolving labels to them, and who joins the directory, through the API.

use kith_tests::{Client, id, mail, person_ref, texts};
use serde_json::{Value, json};

use crate::{agent, app};

/// What `/people/resolve` answered.
#[derive(Debug, PartialEq)]
struct Resolved {
    status: String,
    /// The display names of the candidates.
    names: Vec<String>,
}

async fn resolve(client: &Client, query: &str) -> Resolved {
    let found = client.get(&format!("/people/resolve?{query}")).await.ok();
    Resolved {
        status: found["status"].as_str().unwrap().to_owned(),
        names: texts(found["candidates"].as_array().unwrap(), "display_name"),
    }
}

#[tokio::test]
async fn search_ignores_accents_and_finds_prefixes_surnames_and_unspaced_names() {
    let app = app().await;
    for name in ["Zoë O'Hara-Lund", "山田太郎", "Łukasz Bø"] {
        app.owner.person(name).await;
    }
    let cases = [
        ("zoe", "Zoë O'Hara-Lund"),
        ("ZO", "Zoë O'Hara-Lund"),
        ("lund ohara", "Zoë O'Hara-Lund"),
        ("zoeohara", "Zoë O'Hara-Lund"),
        ("山田", "山田太郎"),
        ("太郎", "山田太郎"),
        ("山田 太郎", "山田太郎"),
        ("lukasz bo", "Łukasz Bø"),
        ("zoe bo", ""),
        ("%25", ""),
    ];
    for (text, found) in cases {
        assert_eq!(
            app.owner.list(&format!("/people?text={text}"), "display_name").await.concat(),
            found,
            "{text}"
        );
    }
}

#[tokio::test]
async fn an_address_resolves_to_its_holder_under_both_clocks() {
    let app = app().await;
    let holder = async |name, from, to: Value| {
        let address = json!({ "kind": "email", "value": "desk7@example.org", "valid_from": from, "valid_to": to });
        app.owner
            .post("/people", json!({ "display_name": name, "identifiers": [address] }))
            .await
            .ok()
    };
    holder("Ana", "2015", json!("2019")).await;
    let before_bo = app.head().await;
    holder("Bo", "2021", Value::Null).await;
    holder("Cy", "2024", Value::Null).await;
    let cases = [
        ("as_of=2017-01-01".to_owned(), "matched", "Ana"),
        ("as_of=2020-06-01".to_owned(), "unresolved", ""),
        ("as_of=2022-06-01".to_owned(), "matched", "Bo"),
        ("as_of=2025-06-01".to_owned(), "ambiguous", "BoCy"),
        (format!("as_of=2022-06-01&known_position={before_bo}"), "unresolved", ""),
        ("as_of=2022-06-01&ceiling=internal".to_owned(), "unresolved", ""),
    ];
    for (clocks, status, names) in cases {
        let found =
            resolve(&app.owner, &format!("kind=email&value=Desk7@example.org&{clocks}")).await;
        assert_eq!((&*found.status, &*found.names.concat()), (status, names), "{clocks}");
    }
    app.owner.get("/people/resolve?kind=phone&value=555").await.refused(400, "value");
}

#[tokio::test]
async fn a_stranger_joins_on_the_owners_reply_and_their_earlier_mail_is_adopted() {
    let app = app().await;
    let client = &app.owner;
    let received = client
        .post("/sources", mail("other", "Ruiz, Ana", "ana@example.org", "2024-01-01"))
        .await
        .ok();
    let mention = id(&received["mentions"][0]);
    let exchange = json!({ "kind": "email", "source_ids": [received["id"]], "participants": [{ "mention_id": mention, "role": "sender" }] });
    client.post("/interactions", exchange).await.ok();
    assert!(client.all("/people").await.is_empty());
    assert_eq!(client.list("/mentions", "id").await, [mention]);

    let reply = mail("owner", "Ruiz, Ana", "ana@example.org", "2024-01-02");
    let sent = client.post("/sources", reply.clone()).await.ok();
    assert_eq!(client.post("/sources", reply).await.ok()["id"], sent["id"]);
    let ana = client.all("/people").await.pop().unwrap();
    assert_eq!((&ana["display_name"], &ana["state"]), (&json!("Ana Ruiz"), &json!("provisional")));
    assert_eq!(
        client.list(&format!("/people/{}/history", id(&ana)), "attribution").await,
        ["observed"]
    );
    assert!(
        client.all("/mentions").await.is_empty()
            && client.all("/people?review=true").await.is_empty()
    );
    // A display name from mail is not an identity.
    assert_eq!(
        resolve(client, "kind=name&value=ana+ruiz").await,
        Resolved { status: "unresolved".into(), names: vec!["Ana Ruiz".into()] }
    );
}

#[tokio::test]
async fn admitting_a_person_gives_them_the_claims_about_their_earlier_mentions() {
    let app = app().await;
    let client = &app.owner;
    let said = app.owner.say("chat", "Maya's partner Jules bakes", &["Jules"], false).await;
    let fact = client.claim_from(&said, "Jules bakes").await;
    assert_eq!(
        (&fact["subject"]["kind"], &fact["authority"], &fact["freshness"]),
        (&json!("mention"), &json!("owner_stated"), &json!("last_known"))
    );
    let before = app.head().await;
    let jules = client.person("Jules").await;
    assert_eq!(client.list(&format!("/people/{jules}/facts"), "id").await, [id(&fact)]);
    assert_eq!(
        client.list(&format!("/mentions?known_position={before}"), "outcome").await,
        ["unresolved"]
    );

    client.person("Jules").await;
    let again = client.say("chat", "Jules called", &["Jules"], true).await;
    assert_eq!(
        (&again["mentions"][0]["outcome"], client.all("/people").await.len()),
        (&json!("ambiguous"), 2)
    );
}

#[tokio::test]
async fn kinship_that_the_owner_stated_does_not_go_stale() {
    let app = app().await;
    let said = app.owner.say("chat", "Maya is my sister and my friend", &["Maya"], true).await;
    for (predicate, freshness) in [("sibling", "current"), ("friend", "last_known")] {
        let tie = json!({
            "kind": "relationship", "subject": person_ref(said["mentions"][0]["person_id"].as_str().unwrap()),
            "predicate": predicate, "object": { "kind": "owner" },
            "evidence": [{ "source_id": said["id"], "quote": "Maya is my sister and my friend" }],
        });
        assert_eq!(app.owner.post("/assertions", tie).await.ok()["freshness"], freshness);
    }
}

#[tokio::test]
async fn unnamed_people_stay_distinct_need_review_and_can_gain_a_name() {
    let app = app().await;
    let client = &app.owner;
    let brother = async |chat| {
        client.say(chat, "I saw my brother", &["my brother"], true).await["mentions"][0]["person_id"].clone()
    };
    let first = brother("monday").await;
    let again = brother("monday").await;
    let other = brother("friday").await;
    assert!(first == again && first != other);
    let by_hand = client.person("My brother").await;
    app.kith.people.dedupe(app.space_id(kith_tests::SPACE).await).await.unwrap();
    assert_eq!(client.list("/people?review=true", "state").await, ["provisional"; 3]);
    assert_eq!(resolve(client, "kind=role&value=my+brother").await.status, "ambiguous");
    assert_eq!(
        client.change(&by_hand, json!({ "display_name": "Teo" })).await.ok()["state"],
        "active"
    );
    assert_eq!(
        (
            resolve(client, "kind=name&value=teo").await.status,
            client.all("/people?review=true").await.len()
        ),
        ("matched".into(), 2)
    );

    client.post("/people", json!({ "display_name": "she" })).await.refused(400, "display_name");
    agent(&app)
        .await
        .post("/people", json!({ "display_name": "Investment Team" }))
        .await
        .refused(400, "display_name");
}

#[tokio::test]
async fn adding_an_own_address_repairs_earlier_admissions() {
    let app = app().await;
    let client = &app.owner;
    for address in ["me@work.example", "ana@example.org"] {
        client.post("/sources", mail("owner", "", address, "2024-01-01")).await.ok();
    }
    client.patch("/owner", json!({ "addresses": [{ "value": "ME@work.example" }] })).await.ok();
    client.post("/sources", mail("owner", "", "me@work.example", "2024-02-01")).await.ok();
    assert_eq!(client.list("/people", "display_name").await, ["ana"]);
    assert_eq!(client.list("/mentions", "reason").await, ["the_owner"; 2]);
    assert_eq!(client.list("/people/identity-operations", "operation").await, ["not_a_person"]);
}

#[tokio::test]
async fn a_short_form_does_not_bridge_two_people_on_one_address() {
    let app = app().await;
    let chains = [
        ["John Smith", "J. Smith", "Jane Smith"],
        ["Robert Hale Sr.", "Robert Hale", "Robert Hale Jr."],
        ["Robert Hale", "R. Hale", "Robert Hale Jr."],
        ["Christopher Lane", "Chris Lane", "Christine Lane"],
        ["Doreen Ashby", "Doreen and Keith Ashby", "Keith Ashby"],
        ["Jean-Luc", "", "Anne-Marie"],
        ["DOREEN", "Investment Team", "KEITH"],
        ["李明", "", "李明华"],
    ];
    for (number, names) in chains.iter().enumerate() {
        let mut reasons = Vec::new();
        for name in names {
            let sent = mail("owner", name, &format!("home{number}@example.org"), "2024-01-01");
            reasons
                .push(app.owner.post("/sources", sent).await.ok()["mentions"][0]["reason"].clone());
        }
        assert_eq!(
            (&reasons[0], &reasons[2]),
            (&json!("admitted"), &json!("name_conflict")),
            "{names:?}"
        );
    }
}

#[tokio::test]
async fn a_phrase_or_a_given_name_alone_resolves_only_in_the_owners_words() {
    let app = app().await;
    let client = &app.owner;
    client.say("home", "My sister Maya and my brother", &["Maya", "my brother"], true).await;
    let outcomes = async |chat, role, text: &str, mentions: Value| {
        let message = json!({ "conversation": chat, "key": text, "role": role, "sent_at": "2024-01-01", "text": text, "mentions": mentions });
        texts(
            client.post("/sources", message).await.ok()["mentions"].as_array().unwrap(),
            "outcome",
        )
    };
    assert_eq!(
        outcomes("work", "owner", "Maya left", json!([{ "quote": "Maya" }])).await,
        ["resolved"]
    );
    assert_eq!(
        outcomes(
            "work",
            "owner",
            "my dentist Maya",
            json!([{ "quote": "Maya", "tied_to_owner": true }])
        )
        .await,
        ["ambiguous"]
    );
    let theirs = json!([{ "quote": "Maya" }, { "quote": "my brother" }]);
    assert_eq!(
        outcomes("home", "other", "Maya, my brother", theirs).await,
        ["ambiguous", "unresolved"]
    );
    let two = [0, 15]
        .map(|start| json!({ "quote": "My Brother", "start": start, "tied_to_owner": true }));
    outcomes("trip", "owner", "My Brother and My Brother", json!(two)).await;
    assert_eq!(client.all("/people").await.len(), 4);
}

#[tokio::test]
async fn a_mention_of_a_hidden_person_reads_as_one_of_a_stranger() {
    let app = app().await;
    app.owner
        .post("/people", json!({ "display_name": "Quill Marsh", "sensitivity": "restricted" }))
        .await
        .ok();
    let said = id(&app
        .owner
        .say("chat", "Quill Marsh, Nan Oak", &["Quill Marsh", "Nan Oak"], false)
        .await);
    let shown = app.owner.get(&format!("/sources/{said}?ceiling=sensitive")).await.ok();
    assert_eq!(texts(shown["mentions"].as_array().unwrap(), "reason"), ["unknown"; 2]);
    assert!(app.owner.all("/mentions?outcome=resolved&ceiling=sensitive").await.is_empty());
}

//! Tests what each erasure removes and leaves, that what was erased is not learned again, and
//! erasure under races and crashes.

use std::cell::Cell;

use futures_util::future::join_all;
use itertools::Itertools;
use kith_tests::{Client, SPACE, id, mail, person_ref, texts};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{agent, app, eventually};

#[tokio::test]
async fn forgetting_leaves_messages_bystanders_and_namesakes_and_says_so() {
    let app = app().await;
    let client = &app.owner;
    let source = client.say("chat", "Maya Lind bakes", &["Maya Lind"], true).await;
    let maya = source["mentions"][0]["person_id"].as_str().unwrap();
    let bo = client.person("Bo").await;
    client.claim_from(&source, "bakes").await;
    client.meeting(&[maya, &bo], "2024", "Lunch with Maya").await;
    client.meeting(&[maya], "2023", "Tea").await;
    let namesake = client.person("Maya Lind").await;
    client.meeting(&[&namesake], "2022", "Met Maya Lind").await;

    let preview = client.preview_erasure("person", maya, false).await;
    assert_eq!(preview["stays"], json!({ "interactions": 1, "sources": 1 }));
    assert_eq!(
        ["people", "assertions", "interactions", "summaries"]
            .map(|kind| preview["counts"][kind].clone()),
        [1, 1, 1, 2].map(Value::from)
    );
    let listed =
        client.list(&format!("/people/operations/{}/records?limit=3", id(&preview)), "text").await;
    assert_eq!(
        listed.iter().filter(|text| *text != "null").unique().collect_vec(),
        ["Tea", "Lunch with Maya", "bakes", "Maya Lind"]
    );
    let cursor =
        client.get("/people?limit=1").await.ok()["next_cursor"].as_str().unwrap().to_owned();
    client.completed(&client.apply_erasure(&preview).await.ok()).await;

    client.get(&format!("/people/{maya}")).await.refused(404, "id");
    assert_eq!(
        client.get(&format!("/people?cursor={cursor}")).await.refused(409, "cursor"),
        "cursor_conflict"
    );
    assert_eq!(
        client.get(&format!("/sources/{}", id(&source))).await.ok()["text"],
        "Maya Lind bakes"
    );
    assert_eq!(client.list(&format!("/people/{bo}/history"), "summary").await, ["null"]);
    assert_eq!(
        client.list(&format!("/people/{namesake}/history"), "summary").await,
        ["Met Maya Lind"]
    );
    // The old message does not bring Maya back, and is not linked to her namesake. A new message is
    // linked to the namesake.
    assert_eq!(
        client.say("again", "Maya Lind bakes", &["Maya Lind"], true).await["mentions"],
        json!([])
    );
    let new = json!({ "conversation": "chat", "key": "new", "role": "owner", "sent_at": "2025-01-01", "text": "Maya Lind rang", "mentions": [{ "quote": "Maya Lind" }] });
    assert_eq!(
        client.post("/sources", new).await.ok()["mentions"][0]["person_id"],
        json!(namesake)
    );
}

#[tokio::test]
async fn a_forgotten_correspondent_stays_forgotten_until_readmitted() {
    let app = app().await;
    let client = &app.owner;
    let old = mail("owner", "Ana Ruiz", "ana@example.org", "2024-01-01");
    let ana = client.post("/sources", old.clone()).await.ok()["mentions"][0]["person_id"].clone();
    let preview = client.preview_erasure("person", ana.as_str().unwrap(), true).await;
    let erasure = client.apply_erasure(&preview).await.ok();
    assert_eq!(client.post("/sources", old.clone()).await.refused(409, "text"), "suppressed");
    client.post("/sources", mail("owner", "Ana Ruiz", "ANA@example.org", "2025-01-01")).await.ok();
    let by_hand = json!({ "display_name": "Ana", "identifiers": [{ "kind": "email", "value": "ana@example.org" }] });
    assert_eq!(
        client.post("/people", by_hand.clone()).await.refused(409, "identifiers[0].value"),
        "suppressed"
    );
    assert!(client.all("/people").await.is_empty() && client.all("/mentions").await.is_empty());

    let address = json!({ "kind": "email", "value": "ana@example.org" });
    agent(&app).await.post("/readmissions", address.clone()).await.refused(403, "Authorization");
    client.post("/readmissions", address).await.ok();
    client.post("/people", by_hand).await.ok();
    client.post("/sources", old.clone()).await.refused(409, "text");
    app.run(&format!("erasure readmit {} --space {SPACE}", id(&erasure))).ok();
    assert_eq!(client.post("/sources", old).await.ok()["mentions"][0]["outcome"], "resolved");
}

#[tokio::test]
async fn a_fact_survives_only_if_its_remaining_sources_support_all_of_it() {
    let app = app().await;
    let client = &app.owner;
    client.person("Ana").await;
    let first = client.say("one", "Ana keeps bees, sails at Hanko and rows", &["Ana"], false).await;
    let second = client.say("two", "Ana keeps bees and sails", &["Ana"], false).await;
    for (words, again, support) in
        [("keeps bees", "keeps bees", "whole"), ("sails at Hanko", "sails", "part")]
    {
        let more = json!([{ "source_id": second["id"], "quote": again, "support": support }]);
        client
            .correct(
                &client.claim_from(&first, words).await,
                json!({ "operation": "affirm", "evidence": more }),
            )
            .await
            .ok();
    }
    client.claim_from(&first, "rows").await;
    let before = app.head().await;
    let erased = app.run(&format!("erasure conversation one --yes --space {SPACE} --json")).json();
    assert_eq!(
        (&erased["state"], &erased["counts"]["assertions"]),
        (&json!("completed"), &json!(2))
    );
    let left = client.all(&format!("/memories?known_position={before}")).await;
    assert_eq!(texts(&left, "statement"), ["keeps bees"]);
    assert_eq!(texts(left[0]["evidence"].as_array().unwrap(), "source_id"), [id(&second)]);
    assert_eq!(client.list("/conversations", "name").await, ["two"]);
}

#[tokio::test]
async fn a_correspondent_goes_with_their_last_message() {
    let app = app().await;
    let client = &app.owner;
    let mut sent = Vec::new();
    for date in ["2024-01-01", "2024-02-01"] {
        let source =
            client.post("/sources", mail("owner", "Ana Ruiz", "ana@example.org", date)).await.ok();
        let participants = json!([{ "mention_id": source["mentions"][0]["id"] }]);
        client.post("/interactions", json!({ "kind": "email", "summary": date, "source_ids": [source["id"]], "participants": participants })).await.ok();
        sent.push(source);
    }
    client.erase("source", &id(&sent[0]), false).await;
    let ana = client
        .get(&format!("/people/{}", sent[0]["mentions"][0]["person_id"].as_str().unwrap()))
        .await
        .ok();
    assert_eq!(texts(ana["history"].as_array().unwrap(), "summary"), ["2024-02-01"]);
    assert_eq!(ana["identifiers"].as_array().unwrap().len(), 2);
    assert_eq!(
        client.preview_erasure("account", "mail", false).await["people"][0]["display_name"],
        "Ana Ruiz"
    );
    client.erase("account", "mail", false).await;
    assert!(
        client.all("/people").await.is_empty()
            && client.all("/sources").await.is_empty()
            && client.all("/accounts").await.is_empty()
    );
}

#[tokio::test]
async fn remove_erases_one_fact_in_one_step_and_keeps_it_from_being_drawn_again() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    let source = client.say("chat", "Ana is ill and Ana sails", &["Ana"], false).await;
    let ill = client.claim_from(&source, "is ill").await;
    let direct = client.fact(&ana, "Is in debt").await;
    let remove = json!({ "operation": "remove" });
    agent(&app).await.correct(&direct, remove.clone()).await.refused(403, "operation");
    for fact in [&ill, &direct] {
        let removed = client.correct(fact, remove.clone()).await.ok();
        client.get(&format!("/assertions/{}", id(fact))).await.refused(404, "id");
        client.completed(&removed["erasure"]).await;
    }
    assert_eq!(client.list("/sources", "text").await, ["Ana is ill and Ana sails", "Ana"]);
    let evidence = json!([{ "source_id": source["id"], "quote": "is ill" }]);
    let again = json!({ "kind": "fact", "subject": person_ref(&ana), "statement": "Is ill", "evidence": evidence });
    assert_eq!(client.post("/assertions", again).await.refused(409, "evidence"), "suppressed");
    client.claim_from(&source, "sails").await;
}

#[tokio::test]
async fn what_was_split_off_outlives_the_person_it_came_from() {
    let app = app().await;
    let client = &app.owner;
    let alex = json!({ "display_name": "Alex", "identifiers": [{ "kind": "email", "value": "runner@example.org" }] });
    let alex = client.post("/people", alex).await.ok();
    let fact = client.fact(&id(&alex), "Runs").await;
    let before = app.head().await;
    let selected = [&fact["id"], &alex["identifiers"][0]["id"]];
    let split = client.operate(json!({ "operation": "split", "source_id": alex["id"], "selected_ids": selected, "display_name": "Runner" })).await;
    client.erase("person", &id(&alex), true).await;
    let runner =
        client.get(&format!("/people/{}", split["target_id"].as_str().unwrap())).await.ok();
    assert_eq!(
        (&runner["facts"][0]["evidence"][0]["quote"], &runner["identifiers"][0]["value"]),
        (&json!("Runs"), &json!("runner@example.org"))
    );
    assert!(client.all(&format!("/memories?known_position={before}")).await.is_empty());
}

#[tokio::test]
async fn a_stale_preview_is_a_conflict_and_erases_nothing() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    let bo = app.owner.person("Bo").await;
    let stale = client.preview_erasure("person", &ana, false).await;
    let unaffected = client.preview_erasure("person", &bo, false).await;
    let space = client.preview_erasure("space", SPACE, false).await;
    client.fact(&ana, "Something that the preview did not show").await;
    let head = app.head().await;
    for preview in [&stale, &space] {
        assert_eq!(
            client.apply_erasure(preview).await.refused(409, "operation_id"),
            "stale_preview"
        );
    }
    let apply = json!({ "phase": "apply", "operation_id": unaffected["id"] });
    client.post(&format!("/people/{ana}/forget"), apply.clone()).await.refused(404, "operation_id");
    agent(&app).await.post("/erasures", apply).await.refused(403, "phase");
    assert_eq!((app.head().await, client.all("/people").await.len()), (head, 2));
    client.apply_erasure(&unaffected).await.ok();

    // Either message alone supports the fact. Once the first is erased, erasing the second would
    // take the fact too, which its preview did not say.
    let one = client.say("chat", "Ana rows", &["Ana"], false).await;
    let two = client.say("chat", "Yes, Ana rows", &["Ana"], false).await;
    let more =
        json!({ "operation": "affirm", "evidence": [{ "source_id": two["id"], "quote": "rows" }] });
    client.correct(&client.claim_from(&one, "rows").await, more).await.ok();
    let second = client.preview_erasure("source", &id(&two), false).await;
    client.erase("source", &id(&one), false).await;
    assert_eq!(client.apply_erasure(&second).await.refused(409, "operation_id"), "stale_preview");
}

/// Records 1,800 calls: a third with both people, and a third with each of them alone.
async fn add_many_calls(client: &Client, people: [&String; 2]) {
    let meeting = |n: usize| {
        let participants = people.map(|id| json!({ "person_id": id }));
        json!({ "create_interaction": { "kind": "call", "summary": "A call", "participants": participants[n % 3 / 2..2 - n % 3 % 2] } })
    };
    for _ in 0..2 {
        client.post("/batch", json!({ "writes": (0..900).map(meeting).collect_vec() })).await.ok();
    }
}

/// Forgets a person whose cleanup takes several batches, during a rebuild, and returns what is left
/// of the other person's history. `with_faults` adds racing writers, and kills the server halfway.
async fn forget_a_busy_person(with_faults: bool) -> Vec<Value> {
    let mut app = app().await;
    let client = app.owner.clone();
    let ana = app.owner.person("Ana").await;
    let bo = app.owner.person("Bo").await;
    add_many_calls(&client, [&ana, &bo]).await;
    let preview = client.preview_erasure("person", &ana, false).await;
    let kith = app.kith.clone();
    let stop = Cell::new(!with_faults);
    let rebuild =
        tokio::spawn(async move { kith.audit.rebuild(&|_| ()).await.unwrap().differing_tables });
    // Ana's first event is blanked in the last batch, so the cleanup cannot finish while this lock
    // is held.
    let mut lock_holder = Some(app.admin().await).filter(|_| with_faults);
    if let Some(lock_holder) = &mut lock_holder {
        let lock = "BEGIN; SELECT FROM kith.event WHERE position = 3 FOR NO KEY UPDATE";
        sqlx::raw_sql(lock).execute(lock_holder).await.unwrap();
    }
    let erasure = client.apply_erasure(&preview).await.ok();
    let writers = join_all([(&ana, 404), (&bo, 201)].map(async |(who, status)| {
        while !stop.get() {
            let fact = json!({ "kind": "fact", "subject": person_ref(who), "statement": "Raced" });
            let reply = kith_tests::Reply::of(
                client.writing(reqwest::Method::POST, "/assertions").json(&fact),
            )
            .await;
            assert!(reply.is_err() || reply.is_ok_and(|reply| reply.status == status));
        }
    }));
    let faults = async {
        if with_faults {
            let mut admin = app.admin().await;
            let blanked = "SELECT count(*) FROM kith.event WHERE content IS NULL";
            eventually("a batch was blanked", async || {
                sqlx::query_scalar::<_, i64>(blanked).fetch_one(&mut admin).await.unwrap() > 0
            })
            .await;
            app.stop(Signal::SIGKILL);
            let left: i64 = sqlx::query_scalar("SELECT count(*) FROM kith.doomed")
                .fetch_one(&mut admin)
                .await
                .unwrap();
            assert!(left > 0, "the cleanup was not killed halfway");
            drop(lock_holder);
            app.restart(&[]);
        }
        app.owner.completed(&erasure).await;
        stop.set(true);
    };
    tokio::join!(writers, faults);
    assert_eq!(rebuild.await.unwrap(), Some(vec![]));
    app.assert_verified().await;
    let erased = app.events().await.iter().filter(|event| event.content.is_none()).count();
    let history = app.owner.all(&format!("/people/{bo}/history?limit=100")).await;
    history
        .iter()
        .map(|call| json!([call["summary"], call["participants"][0]["label"], erased]))
        .collect()
}

#[tokio::test]
async fn erasure_ends_the_same_when_it_races_writers_and_a_rebuild_and_is_killed() {
    let undisturbed = forget_a_busy_person(false).await;
    assert_eq!(undisturbed.len(), 1_200);
    assert_eq!(forget_a_busy_person(true).await, undisturbed);
}

#[tokio::test]
async fn only_text_that_can_mean_nobody_else_goes_with_a_person() {
    let app = app().await;
    let client = &app.owner;
    client.patch("/owner", json!({ "addresses": [{ "value": "home@example.org" }] })).await.ok();
    let identifiers = json!([
        { "kind": "email", "value": "home@example.org" },
        { "kind": "phone", "value": "+1 415 555 0123", "valid_to": "2015" },
    ]);
    let dan = id(&client
        .post("/people", json!({ "display_name": "Dan Quorl", "identifiers": identifiers }))
        .await
        .ok());
    client.person("Daniela Quorley").await;
    let others =
        ["Dan Quorl-Holm", "Daniela Quorley", "To home@example.org", "Her number is 415 555 0123"];
    for text in others {
        client.say("chat", text, &[], false).await;
    }
    let stale = client.preview_erasure("person", &dan, true).await;
    client.say("chat", "dan quorl has debts", &[], false).await;
    assert_eq!(client.apply_erasure(&stale).await.refused(409, "operation_id"), "stale_preview");
    client.erase("person", &dan, true).await;
    let messages =
        client.all("/sources").await.into_iter().rev().filter(|source| source["kind"] == "message");
    assert_eq!(texts(&messages.collect_vec(), "text"), others);
}

//! Tests merging, splitting, undoing and keeping apart, and the pass that finds duplicates.

use kith_service::NewToken;
use kith_tests::{Client, SPACE, id, items, mail};
use serde_json::{Value, json};

use crate::{agent, app, eventually};

const OPERATIONS: &str = "/people/identity-operations";

/// The body of an identity operation on two people.
fn pair(operation: &str, source: &str, target: &str) -> Value {
    json!({ "operation": operation, "source_id": source, "target_id": target })
}

fn undo(done: &Value) -> Value {
    json!({ "operation": "undo", "operation_id": done["id"] })
}

/// Sends an identity operation that must be refused, and returns the error's code.
async fn refusal(client: &Client, request: Value) -> String {
    let reply = client.post(OPERATIONS, request).await;
    assert!((400..500).contains(&reply.status), "{reply:?}");
    reply.body["error"]["code"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_merge_joins_two_profiles_from_then_on_and_undo_gives_them_back() {
    let app = app().await;
    let client = &app.owner;
    let bob = app.owner.person("Bob").await;
    let robert = app.owner.person("Robert Lund").await;
    client.fact(&bob, "Sails").await;
    client.fact(&robert, "Bakes").await;
    client.meeting(&[&bob, &robert], "2023", "Both").await;
    client.meeting(&[&bob], "2024", "Bob alone").await;
    let profiles = async || {
        [
            client.get(&format!("/people/{bob}")).await.ok(),
            client.get(&format!("/people/{robert}")).await.ok(),
        ]
    };
    let before = profiles().await;
    let position = app.head().await;
    let cursor =
        client.get("/people?limit=1").await.ok()["next_cursor"].as_str().unwrap().to_owned();

    let preview = client.post(OPERATIONS, pair("merge", &bob, &robert)).await.ok();
    assert_eq!(
        (&preview["state"], &preview["counts"]["assertions"]),
        (&json!("preview"), &json!(2))
    );
    assert_eq!(profiles().await, before);
    let merge = client.apply(&preview).await.ok();
    assert_eq!(
        client.list(&format!("/people/{robert}/facts"), "statement").await,
        ["Bakes", "Sails"]
    );
    assert_eq!(
        client.list(&format!("/people/{robert}/history"), "summary").await,
        ["Bob alone", "Both"]
    );
    assert_eq!(profiles().await[0]["merged_into"], json!(robert));
    assert_eq!(client.list("/people?text=bob+lund&sort=recent", "id").await, [robert.as_str()]);
    assert_eq!(client.all(&format!("/people?known_position={position}")).await.len(), 2);
    assert_eq!(
        client.get(&format!("/people?cursor={cursor}")).await.refused(409, "cursor"),
        "cursor_conflict"
    );

    client.operate(undo(&merge)).await;
    assert_eq!(profiles().await, before);
    assert_eq!(
        client.get(&format!("/people/operations/{}", id(&merge))).await.ok()["state"],
        "undone"
    );
    assert_eq!(refusal(client, undo(&merge)).await, "already_undone");
    client.operate(pair("merge", &bob, &robert)).await;
}

#[tokio::test]
async fn a_hidden_half_of_a_merge_stays_hidden() {
    let app = app().await;
    let client = &app.owner;
    let open = app.owner.person("Ana").await;
    let secret = id(&client
        .post("/people", json!({ "display_name": "Quill", "sensitivity": "restricted" }))
        .await
        .ok());
    client.fact(&secret, "Quill writes").await;
    let merge = client.operate(pair("merge", &secret, &open)).await;
    for path in
        [format!("/people/{open}?"), format!("/people/{open}/changes?"), format!("{OPERATIONS}?")]
    {
        assert!(
            !client
                .get(&format!("{path}ceiling=sensitive"))
                .await
                .ok()
                .to_string()
                .contains(&secret),
            "{path}"
        );
    }
    assert!(client.all("/people?text=quill&ceiling=sensitive").await.is_empty());
    client.operate(undo(&merge)).await;
    client.operate(pair("merge", &open, &secret)).await;
    client.get(&format!("/people/{open}?ceiling=sensitive")).await.refused(404, "id");
}

#[tokio::test]
async fn bad_operations_are_refused_and_change_nothing() {
    let app = app().await;
    let client = &app.owner;
    let a = client.person("A").await;
    let b = client.person("B").await;
    let c = client.person("C").await;
    let foreign = app.client("ai:agent:other", NewToken::default()).await.person("D").await;
    let merge = client.operate(pair("merge", &a, &b)).await;
    let stale = client.post(OPERATIONS, pair("merge", &c, &b)).await.ok();
    client.fact(&c, "Something that the preview did not show").await;
    let expired = client.post(OPERATIONS, pair("merge", &c, &b)).await.ok();
    // No event may be recorded before `sealed_until`, so raising it moves the space's clock on by
    // an hour.
    app.tamper("UPDATE kith.head SET sealed_until = sealed_until + 3600e6").await;
    let head = app.head().await;
    let apply = |preview: &Value| json!({ "operation": "apply", "operation_id": preview["id"] });
    let cases = [
        (pair("merge", &c, &c), "same_person"),
        (pair("merge", &b, &a), "already_merged"),
        (pair("merge", &a, &c), "already_merged"),
        (pair("merge", &c, &foreign), "not_found"),
        (pair("keep_apart", &a, &b), "already_merged"),
        (apply(&expired), "preview_expired"),
        (apply(&merge), "already_applied"),
        (undo(&stale), "not_applied"),
        (
            json!({ "operation": "split", "source_id": b, "selected_ids": [c], "display_name": "E" }),
            "invalid_request",
        ),
    ];
    for (request, code) in cases {
        assert_eq!(refusal(client, request.clone()).await, code, "{request}");
    }
    assert_eq!(refusal(&agent(&app).await, pair("merge", &c, &b)).await, "owner_required");
    assert_eq!(app.head().await, head);
    let preview = client.post(OPERATIONS, pair("merge", &c, &b)).await.ok();
    client.fact(&c, "Something else").await;
    assert_eq!(refusal(client, apply(&preview)).await, "stale_preview");
}

#[tokio::test]
async fn a_split_moves_what_was_chosen_and_leaves_shared_claims_unresolved() {
    let app = app().await;
    let client = &app.owner;
    let alex = app.owner.person("Alex").await;
    let board = client.say("chat", "Alex chairs the board and likes tea", &["Alex"], false).await;
    let club = client.say("chat", "Alex runs and likes tea", &["Alex"], false).await;
    client.claim_from(&board, "chairs the board").await;
    let runs = client.claim_from(&club, "runs").await;
    let tea = client.claim_from(&board, "likes tea").await;
    client.correct(&tea, json!({ "operation": "affirm", "evidence": [{ "source_id": club["id"], "quote": "likes tea" }] })).await.ok();
    let race = client.meeting(&[&alex], "2024", "A race").await;
    let evidence = client.list(&format!("/people/{alex}/identity-evidence"), "id").await;
    let selected = [id(&club["mentions"][0]), id(&race)];
    assert!(selected.iter().all(|id| evidence.contains(id)));

    let request = json!({ "operation": "split", "source_id": alex, "selected_ids": selected, "display_name": "Alex Runner" });
    let split = client.operate(request.clone()).await;
    let runner = split["target_id"].as_str().unwrap();
    let facts =
        async |person: &str| client.list(&format!("/people/{person}/facts"), "statement").await;
    assert_eq!(
        (facts(&alex).await, facts(runner).await),
        (vec!["chairs the board".into()], vec!["runs".into()])
    );
    assert_eq!(client.list(&format!("/people/{runner}/history"), "summary").await, ["A race"]);
    let open = client.all("/mentions").await;
    assert_eq!(
        client.get(&format!("/assertions/{}", id(&tea))).await.ok()["subject"]["id"],
        open[0]["id"]
    );

    let assigned = client
        .operate(
            json!({ "operation": "assign", "selected_ids": [open[0]["id"]], "target_id": runner }),
        )
        .await;
    assert_eq!(facts(runner).await, ["likes tea", "runs"]);
    assert_eq!(refusal(client, undo(&split)).await, "undo_conflict");
    client.operate(undo(&assigned)).await;
    client.operate(undo(&split)).await;
    assert_eq!(facts(&alex).await, ["likes tea", "runs", "chairs the board"]);
    assert_eq!((client.all("/people").await.len(), client.all("/mentions").await.len()), (1, 0));

    let split = client.operate(request).await;
    let moved = client.get(&format!("/assertions/{}", id(&runs))).await.ok();
    client.correct(&moved, json!({ "operation": "reject" })).await.ok();
    assert_eq!(refusal(client, undo(&split)).await, "undo_conflict");
}

#[tokio::test]
async fn the_owner_assigns_mentions_and_dismisses_entries_in_bulk_and_can_undo_both() {
    let app = app().await;
    let client = &app.owner;
    let samantha = app.owner.person("Samantha Okafor").await;
    let source = client.say("chat", "Sammy and Sam", &["Sammy", "Sam"], false).await;
    let mentions = client.list("/mentions", "id").await;
    let assigned = client
        .operate(json!({ "operation": "assign", "selected_ids": mentions, "target_id": samantha }))
        .await;
    let sammy = async |chat| {
        client.say(chat, "Sammy again", &["Sammy"], false).await["mentions"][0]["reason"].clone()
    };
    assert_eq!(
        (sammy("chat").await, sammy("elsewhere").await),
        (json!("owner_mapping"), json!("unknown"))
    );
    client.operate(undo(&assigned)).await;
    assert_eq!(
        client.get(&format!("/sources/{}", id(&source))).await.ok()["mentions"][0]["outcome"],
        "unresolved"
    );

    let write_to = async |address, date| {
        client.post("/sources", mail("owner", "", address, date)).await.ok()["mentions"][0].clone()
    };
    let entries = [
        write_to("builds@example.org", "2024-01-01").await,
        write_to("printer@example.org", "2024-01-01").await,
    ];
    let dismissed = client.operate(json!({ "operation": "not_a_person", "selected_ids": entries.map(|m| m["person_id"].clone()) })).await;
    assert_eq!(write_to("printer@example.org", "2024-02-01").await["reason"], "not_a_person");
    assert_eq!(client.list("/people", "id").await, [samantha]);
    client.operate(undo(&dismissed)).await;
    assert_eq!(client.all("/people").await.len(), 3);
}

#[tokio::test]
async fn keep_apart_holds_between_clusters() {
    let app = app().await;
    let client = &app.owner;
    let [a, b, c, d] = [
        client.person("Jo Berg").await,
        client.person("Jo Berg").await,
        client.person("C").await,
        client.person("D").await,
    ];
    let apart = client.operate(pair("keep_apart", &a, &b)).await;
    client.operate(pair("merge", &a, &c)).await;
    client.operate(pair("merge", &b, &d)).await;
    assert_eq!(refusal(client, pair("merge", &c, &d)).await, "kept_apart");
    let dedupe = format!("people dedupe --space {SPACE} --json");
    assert_eq!(app.run(&dedupe).json()["suggested"], json!([]));
    client.operate(undo(&apart)).await;
    assert_eq!(app.run(&dedupe).json()["suggested"][0]["reason"], "same_name");
}

#[tokio::test]
async fn the_pass_merges_on_an_owner_given_address_and_an_undo_is_for_good() {
    let mut app = app().await;
    app.owner
        .post("/sources", mail("owner", "A. Ruiz", "ana@example.org", "2024-01-01"))
        .await
        .ok();
    let ana = json!({ "display_name": "Ana Ruiz", "identifiers": [{ "kind": "email", "value": "ana@example.org" }] });
    let profile = format!("/people/{}", id(&app.owner.post("/people", ana).await.ok()));
    app.restart(&["--dedupe-every", "1"]);
    eventually("the pass ran", async || app.owner.all("/people").await.len() == 1).await;
    let merge = app.owner.get(&profile).await.ok()["automatic_merges"][0].clone();
    assert_eq!(
        app.run(&format!("people undo {} --yes --space {SPACE} --json", id(&merge))).json()["state"],
        "completed"
    );
    let again = app.run(&format!("people dedupe --space {SPACE} --json")).json();
    assert_eq!(
        (again, app.owner.all("/people").await.len()),
        (json!({ "merged": [], "suggested": [] }), 2)
    );
}

#[tokio::test]
async fn weaker_evidence_is_only_suggested() {
    let app = app().await;
    let client = &app.owner;
    client.patch("/owner", json!({ "names": ["Robin Lund"] })).await.ok();
    let names = [
        "William Ode",
        "Bill Ode",
        "Maya Lund",
        "Maya Okafor",
        "Maya",
        "Tom Hart",
        "Tom Moss",
        "Tom",
        "Al Gray Jr.",
        "Al Gray Sr.",
    ];
    for name in names {
        client.person(name).await;
    }
    for _ in 0..2 {
        assert!(
            app.kith.people.dedupe(app.space_id(SPACE).await).await.unwrap().body.merged.is_empty()
        );
    }
    let page = client.get("/people/merge-suggestions").await.ok();
    let shown = |s: &Value| {
        format!("{} {} {}", s["source"]["display_name"], s["reason"], s["target"]["display_name"])
            .replace('"', "")
    };
    assert_eq!(
        Vec::from_iter(items(&page).iter().map(shown)),
        ["Maya first_name Maya Lund", "Bill Ode same_name William Ode"]
    );
    assert_eq!(client.list("/people?review=true", "display_name").await, ["Bill Ode", "Maya"]);
    for (suggestion, decision) in items(&page).iter().zip(["merge", "separate"]) {
        let path = format!("/people/merge-suggestions/{}", id(suggestion));
        client.post(&path, json!({ "expected_revision": 1, "decision": decision })).await.ok();
        client
            .post(&path, json!({ "expected_revision": 1, "decision": decision }))
            .await
            .refused(409, "expected_revision");
    }
    app.kith.people.dedupe(app.space_id(SPACE).await).await.unwrap();
    assert_eq!(
        (client.all("/people/merge-suggestions").await.len(), client.all("/people").await.len()),
        (0, names.len() - 1)
    );
}

#[tokio::test]
async fn mail_follows_its_address_through_a_split_a_merge_and_their_undoing() {
    let app = app().await;
    let client = &app.owner;
    let holder = async |name| {
        let person = json!({ "display_name": name, "identifiers": [{ "kind": "email", "value": "home@example.org" }] });
        client.post("/people", person).await.ok()
    };
    let receive = async |name, date| {
        id(&client.post("/sources", mail("other", name, "home@example.org", date)).await.ok())
    };
    let whose = async |source: &str| {
        client.get(&format!("/sources/{source}")).await.ok()["mentions"][0]["person_id"].clone()
    };
    let al = holder("Al Bee").await;
    let bo = client.person("Bo").await;
    let first = receive("", "2024-01-01").await;
    let selected = [&al["identifiers"][0]["id"]];
    let split = client.operate(json!({ "operation": "split", "source_id": al["id"], "selected_ids": selected, "target_id": bo })).await;
    let second = receive("", "2024-01-02").await;
    assert_eq!([whose(&first).await, whose(&second).await], [json!(bo), json!(bo)]);
    client.operate(undo(&split)).await;
    assert_eq!([whose(&first).await, whose(&second).await], [al["id"].clone(), al["id"].clone()]);

    let cy = holder("Cy Dee").await;
    let merge = client.operate(pair("merge", &id(&al), &id(&cy))).await;
    let als = receive("Al Bee", "2024-02-01").await;
    let cys = receive("Cy Dee", "2024-02-01").await;
    client.operate(undo(&merge)).await;
    assert_eq!([whose(&als).await, whose(&cys).await], [al["id"].clone(), cy["id"].clone()]);
}

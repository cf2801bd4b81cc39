//! Tests notes: how names are matched, that nothing is added twice, how claims are ended, and
//! conflicts with what the owner wrote.

use kith_tests::{App, Client, SPACE, id, items, person_ref, texts};
use serde_json::{Value, json};

use crate::{
    app,
    search::{brief_text, found},
};

/// Sends a note that must be accepted, and returns the reply.
pub async fn note(client: &Client, note: Value) -> Value {
    client.post("/notes", note).await.ok()
}

fn outcomes(list: &Value) -> Vec<String> {
    texts(list.as_array().unwrap(), "outcome")
}

/// A note's entry for someone's employment.
pub fn job(who: &str, organization: &str) -> Value {
    json!({ "subject": who, "predicate": "employment", "organization": organization })
}

/// A note's entry for a relationship between two people.
pub fn tie(subject: &str, predicate: &str, object: &str) -> Value {
    json!({ "subject": subject, "predicate": predicate, "object": object })
}

/// An object with the fields of `more` added, or replaced.
fn with_fields(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

async fn sorted_statements(app: &App, clocks: &str) -> Vec<String> {
    let mut all = app.owner.list(&format!("/memories?{clocks}"), "statement").await;
    all.sort();
    all
}

/// A note that uses every section. Its words are in Spanish, and its statements in English.
fn lunch() -> Value {
    json!({
        "said": "Comí con mi hermana Maya y con Bo. Maya empezó en Norvik. Bo tiene lupus. Le devolveré la escalera.",
        "said_at": "2024-03-04",
        "people": [{ "name": "Maya Chen", "new": true, "email": "maya@example.org", "birthday": "--05-03", "also_called": ["Mimi"] }],
        "relationships": [with_fields(tie("Maya", "sibling", "me"), json!({ "qualifier": "sister" })), job("Mimi", "Norvik")],
        "facts": [{ "about": "Bo", "statement": "Bo has lupus" }],
        "commitments": [{ "debtor": "me", "beneficiary": "Bo", "description": "return the ladder", "due": "2024-03-15" }],
        "interactions": [{ "with": ["Maya", "Bo"], "kind": "meeting", "occurred_at": "2024-03-04", "summary": "Lunch" }],
    })
}

#[tokio::test]
async fn one_note_stores_its_words_and_all_that_cites_them_and_again_adds_nothing() {
    let app = app().await;
    let first = note(&app.owner, lunch()).await;
    assert_eq!(outcomes(&first["people"]), ["created"; 2]);
    assert_eq!(outcomes(&first["formed"]), ["created"; 6]);
    for claim in app.owner.all("/memories").await {
        assert_eq!(
            [&claim["authority"], &claim["evidence"][0]["quote"]],
            [&json!("agent"), &lunch()["said"]]
        );
        assert_eq!(claim["evidence"][0]["source_id"], first["source_id"]);
    }
    assert_eq!(found(&app.owner, "escalera").await.len(), 1);
    let brief = brief_text(&app.owner, "write to maya@example.org").await;
    assert!(brief.contains("Maya Chen works for Norvik") && brief.contains("Lunch"), "{brief}");

    app.owner.person("Bo Roe").await;
    let head = app.head().await;
    let again = note(&app.owner, lunch()).await;
    assert_eq!(app.head().await, head);
    assert_eq!(outcomes(&again["formed"]), ["matched"; 6]);
    assert_eq!(
        texts(again["people"].as_array().unwrap(), "person_id"),
        texts(first["people"].as_array().unwrap(), "person_id")
    );
    let undated = json!({ "said": "I ran.", "facts": [{ "about": "me", "statement": "Runs" }] });
    note(&app.owner, undated.clone()).await;
    let head = app.head().await;
    note(&app.owner, undated).await;
    assert_eq!(app.head().await, head);
    app.assert_verified().await;
}

#[tokio::test]
async fn a_name_is_matched_made_or_refused_with_its_candidates() {
    let app = app().await;
    let ties = [
        tie("Alex Ng", "friend", "me"),
        job("Alex Roy", "Norvik"),
        tie("Kenneth Lay", "colleague", "me"),
        with_fields(tie("Sam", "sibling", "me"), json!({ "qualifier": "brother" })),
    ];
    let circle = note(&app.owner, json!({ "said": "My circle.", "relationships": ties })).await;
    let roy = app.owner.person_called("Alex Roy").await;
    assert_eq!(outcomes(&circle["people"]), ["created"; 4]);
    let about = |name: &str| json!({ "said": format!("{name} sails."), "facts": [{ "about": name, "statement": "Sails" }] });
    for (name, expected) in [
        ("kenneth", json!(["matched", "Kenneth Lay", null])),
        ("Ken Lay", json!(["matched", "Kenneth Lay", true])),
        ("my brother", json!(["matched", "Sam", null])),
        ("Lay", json!(["created", null, null])),
        ("Alex Poe", json!(["created", null, null])),
    ] {
        let person = note(&app.owner, about(name)).await["people"][0].take();
        assert_eq!(
            json!([person["outcome"], person["display_name"], person["likely"]]),
            expected,
            "{name}"
        );
    }
    let head = app.head().await;
    let refused = app.owner.post("/notes", about("Alex")).await;
    let candidates = refused.body["error"]["details"]["candidates"].clone();
    assert_eq!(refused.refused(409, "facts[0].about"), "ambiguous");
    assert_eq!(
        texts(candidates.as_array().unwrap(), "description"),
        ["Alex Ng is a friend of the owner.", "Alex Roy works for Norvik.", "Sails."]
    );
    let other_sam =
        json!({ "said": "Sam joined my team.", "relationships": [tie("Sam", "colleague", "me")] });
    app.owner.post("/notes", other_sam.clone()).await.refused(409, "relationships[0].subject");
    assert_eq!(app.head().await, head);

    let with_job = with_fields(
        about("Alex"),
        json!({ "said": "Alex from Norvik sails.", "relationships": [job("Alex", "Norvik")] }),
    );
    assert_eq!(note(&app.owner, with_job).await["people"][0]["person_id"], roy);
    let settled = note(
        &app.owner,
        with_fields(about("Alex"), json!({ "people": [{ "name": "Alex", "person_id": roy }] })),
    )
    .await;
    assert_eq!(settled["people"][0]["person_id"], roy);
    let fuller =
        json!({ "said": "Sam Chen.", "people": [{ "name": "Sam", "also_called": ["Sam Chen"] }] });
    assert_eq!(note(&app.owner, fuller).await["people"][0]["display_name"], "Sam Chen");
    let second = note(
        &app.owner,
        with_fields(other_sam, json!({ "people": [{ "name": "Sam", "new": true }] })),
    )
    .await;
    assert_eq!(outcomes(&second["people"]), ["created"]);
}

#[tokio::test]
async fn a_note_ends_what_it_replaces_and_the_past_stays() {
    let app = app().await;
    let home = |city: &str| json!({ "about": "Ida", "statement": format!("Ida lives in {city}"), "topic": "home" });
    let first = json!({ "said": "One.", "said_at": "2023-01-10", "relationships": [job("Ida", "Norvik Shipping"), job("me", "Orrery")], "facts": [home("Oslo"), { "about": "Ida", "statement": "Ida smokes" }] });
    let smokes = note(&app.owner, first.clone()).await["formed"][3]["id"].take();
    let before = sorted_statements(&app, "").await;
    let second = json!({
        "said": "Two.", "said_at": "2024-06-10",
        "relationships": [with_fields(job("Ida", "Norvik"), json!({ "valid_to": "2024-05" })), with_fields(job("me", "Pellam"), json!({ "replaces_current": true }))],
        "facts": [home("Bergen"), { "about": "Ida", "statement": "Ida has given up smoking", "replaces": smokes }],
    });
    let changed = note(&app.owner, second.clone()).await;
    assert_eq!(
        outcomes(&changed["formed"]),
        ["ended", "created", "ended", "created", "ended", "created", "ended"]
    );
    let head = app.head().await;
    for sent in [first, second] {
        note(&app.owner, sent).await;
    }
    assert_eq!(app.head().await, head);
    note(
        &app.owner,
        json!({ "said": "Late news.", "said_at": "2024-02-01", "facts": [home("Moss")] }),
    )
    .await;
    assert_eq!(
        sorted_statements(&app, "").await,
        ["Ida has given up smoking", "Ida lives in Bergen", "The owner works for Pellam"]
    );
    let then = sorted_statements(&app, "as_of=2023-06-01").await;
    assert!(
        before.iter().all(|belief| then.contains(belief)) && !then.concat().contains("Pellam"),
        "{then:?}"
    );
    let second_job =
        note(&app.owner, json!({ "said": "Three.", "relationships": [job("me", "Tarn")] })).await;
    assert_eq!(
        second_job["still_open"][0]["statement"],
        "The owner works for Pellam (from 2024-06-10)"
    );
}

#[tokio::test]
async fn a_commitment_is_closed_by_its_id_or_its_own_words_and_never_by_others() {
    let app = app().await;
    let owed = |description: &str| json!({ "debtor": "me", "beneficiary": "Bo", "description": description });
    let closed = |description| with_fields(owed(description), json!({ "state": "completed" }));
    let made = note(&app.owner, json!({ "said": "One.", "said_at": "2024-01-01", "commitments": [owed("send the tax report"), owed("return Bo's long ladder"), owed("water the plants")] })).await;
    let done = note(&app.owner, json!({ "said": "Two.", "commitments": [closed("returned the ladder"), closed("send the sales report"), { "commitment_id": made["formed"][2]["id"], "state": "cancelled" }] })).await;
    assert_eq!(outcomes(&done["formed"]), ["ended", "created", "ended"]);
    assert_eq!(texts(done["still_open"].as_array().unwrap(), "id"), [id(&made["formed"][0])]);
    assert_eq!(
        app.owner.list("/commitments?state=open", "description").await,
        ["send the tax report"]
    );
    assert_eq!(app.owner.all("/commitments?state=open&as_of=2024-02-01").await.len(), 3);
}

#[tokio::test]
async fn against_the_owners_own_claim_a_note_is_a_conflict_until_the_owner_affirms_one() {
    for (winner, left) in [("/written/0", "Ana lives in Oslo"), ("/noted", "Ana moved to Bergen")] {
        let app = app().await;
        let ana = app.owner.person("Ana").await;
        let own = app.owner.fact(&ana, "Ana lives in Oslo").await;
        let moved = json!({ "said": "Ana moved.", "facts": [{ "about": "Ana", "statement": "Ana moved to Bergen", "replaces": own["id"] }] });
        assert_eq!(outcomes(&note(&app.owner, moved.clone()).await["formed"]), ["conflict"]);
        assert_eq!(brief_text(&app.owner, "Ana").await.matches("unresolved conflict").count(), 2);
        assert_eq!(app.owner.list("/people?review=true", "id").await, [ana]);
        let conflict = app.owner.all("/conflicts").await.remove(0);
        assert!(app.run("people conflicts").ok().contains("A note says: Ana moved"));
        app.run(&format!(
            "people affirm {} --space {SPACE}",
            id(conflict.pointer(winner).unwrap())
        ))
        .ok();
        note(&app.owner, moved).await;
        assert_eq!(sorted_statements(&app, "").await, [left]);
        assert!(
            app.owner.all("/conflicts").await.is_empty()
                && app.owner.all("/people?review=true").await.is_empty()
        );
    }
}

#[tokio::test]
async fn a_bad_note_names_its_field_and_stores_nothing() {
    let app = app().await;
    app.owner.post("/rules", json!({ "category": "preference" })).await.ok();
    let head = app.head().await;
    let fact = |more| json!({ "facts": [{ "about": "Ana", "statement": "Ana rows" }, with_fields(json!({ "about": "Ana", "statement": "Ana sings" }), more)] });
    for (fault, status, field) in [
        (json!({ "said": " " }), 400, "said"),
        (json!({ "said": "My password is hunter2." }), 400, "said"),
        (json!({ "said_at": "2999-01-01" }), 400, "said_at"),
        (fact(json!({ "statement": "Her PIN is 4417" })), 400, "facts[1].statement"),
        (
            json!({ "people": [{ "name": "Ana", "also_called": ["4111 1111 1111 1111"] }] }),
            400,
            "people",
        ),
        (fact(json!({ "category": "preference" })), 409, "category"),
        (fact(json!({ "about": "she" })), 400, "facts[1].about"),
        (fact(json!({ "replaces": uuid::Uuid::from_u128(7) })), 404, "facts[1].replaces"),
        (
            json!({ "people": [{ "name": "Ana", "birthday": "--02-30" }] }),
            400,
            "people[0].birthday",
        ),
        (
            json!({ "relationships": [{ "subject": "Ana", "predicate": "friend" }] }),
            400,
            "relationships[0].object",
        ),
        (
            json!({ "interactions": [{ "with": ["Ana"], "occurred_at": "2999-01-01" }] }),
            400,
            "interactions[0].occurred_at",
        ),
    ] {
        app.owner
            .post("/notes", with_fields(json!({ "said": "Ana rows." }), fault))
            .await
            .refused(status, field);
    }
    assert_eq!(app.head().await, head);
}

#[tokio::test]
async fn what_is_removed_or_forgotten_leaves_the_notes_other_claims_and_does_not_come_back() {
    for forgets_him in [false, true] {
        let app = app().await;
        let noted = note(&app.owner, lunch()).await;
        if forgets_him {
            app.owner
                .erase("person", noted["people"][1]["person_id"].as_str().unwrap(), false)
                .await;
        } else {
            app.owner.correct(&noted["formed"][3], json!({ "operation": "remove" })).await.ok();
        }
        let left = json!(app.owner.all("/memories").await).to_string();
        assert!(left.contains("works for Norvik") && !left.contains("lupus"), "{left}");
        assert!(found(&app.owner, "lupus").await.is_empty());
        assert_eq!(app.owner.post("/notes", lunch()).await.body["error"]["code"], "suppressed");
        app.owner.erase("source", noted["source_id"].as_str().unwrap(), false).await;
        assert_eq!(
            [app.owner.all("/people").await.len(), app.owner.all("/memories").await.len()],
            [0, 0]
        );
        app.assert_verified().await;
    }
}

#[tokio::test]
async fn commands_take_a_note_and_take_names_for_ids() {
    let app = app().await;
    let file = app.file("note.json", format!("\u{feff}{}", lunch()));
    assert!(
        app.run(&format!("note --file {} --space {SPACE}", file.display()))
            .ok()
            .contains("created: Maya Chen works for Norvik")
    );
    let ken = app.owner.person("Kenneth Lay").await;
    app.owner
        .post(
            "/assertions",
            json!({ "kind": "fact", "subject": person_ref(&ken), "statement": "Chairs the board" }),
        )
        .await
        .ok();
    app.owner.person("Bo Roe").await;
    let run = |words: &[&str]| {
        let output = app.command(words).args(["--space", SPACE]).output().unwrap();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    for (words, succeeds, expected) in [
        (&["people", "get", "maya"][..], true, "Norvik"),
        (&["people", "history", "maya@example.org"], true, "Lunch"),
        (&["people", "export", "my sister"], true, "Maya Chen"),
        (&["people", "get", "Ken Lay"], true, "Likely match"),
        (&["context", "Call Ken Lay"], true, "(a likely match for the name given)"),
        (&["people", "forget", "Ken Lay", "--yes"], false, "nothing was changed"),
        (&["people", "get", "Bo"], false, "Bo has lupus"),
        (&["people", "get", "Zed"], false, "nobody has that name"),
        (&["people", "keep-apart", "Bo Roe", "Kenneth", "--yes"], true, "keep_apart"),
    ] {
        let (succeeded, output) = run(words);
        assert!(succeeded == succeeds && output.contains(expected), "{words:?}: {output}");
    }
    let resolved = app.owner.get("/people/resolve?kind=name&value=Ken%20Lay").await.ok();
    assert_eq!(
        [&resolved["likely"], &resolved["candidates"][0]["id"]],
        [&json!(true), &json!(ken)]
    );
    assert_eq!(items(&app.owner.get("/people").await.ok()).len(), 4);
}

#[tokio::test]
async fn people_employers_and_promises_that_only_look_alike_stay_apart() {
    let app = app().await;
    let kin = |name, predicate, qualifier| {
        with_fields(tie(name, predicate, "me"), json!({ "qualifier": qualifier }))
    };
    let rent = |due| json!({ "debtor": "me", "beneficiary": "Per", "description": "pay the rent", "due": due });
    let first = json!({
        "said": "One.",
        "people": [{ "name": "Tom", "email": "t1@example.org" }, { "name": "Tom", "email": "t2@example.org" }],
        "relationships": [kin("Maya", "sibling", "sister"), kin("John", "parent", "father"), kin("Ana", "relative", "cousin"), job("Per", "Oslo University")],
        "commitments": [rent("2025-02-01"), rent("2025-03-01"), { "debtor": "me", "beneficiary": "Per", "description": "send the car papers" }],
    });
    let made = note(&app.owner, first).await;
    assert_eq!(
        [outcomes(&made["people"]), outcomes(&made["formed"])],
        [vec!["created"; 6], vec!["created"; 7]]
    );
    for other in [kin("John", "child", "son"), kin("Ana", "relative", "grandmother")] {
        app.owner
            .post("/notes", json!({ "said": "Two.", "relationships": [other] }))
            .await
            .refused(409, "relationships[0].subject");
    }
    let second = json!({
        "said": "Three.",
        "facts": [{ "about": "my sister's husband", "statement": "Lost his job" }],
        "relationships": [with_fields(job("Per", "Oslo University Hospital"), json!({ "replaces_current": true }))],
        "commitments": [{ "debtor": "me", "beneficiary": "Per", "description": "send the card", "state": "completed" }],
    });
    let changed = note(&app.owner, second).await;
    assert_eq!(outcomes(&changed["people"]), ["created", "matched"]);
    assert_eq!(outcomes(&changed["formed"]), ["created", "ended", "created", "created"]);
}

#[tokio::test]
async fn a_json_note_inside_a_code_fence_is_refused_and_not_kept_as_words() {
    let app = app().await;
    let file = app.file("note.json", "```json\n{\"said\": \"Met Bo.\"}\n```\n");
    let run = app.run(&format!("note --file {} --space {SPACE}", file.display()));
    assert!(run.stderr.contains("code fence"), "{}", run.stderr);
    assert!(app.owner.all("/sources").await.is_empty());
}

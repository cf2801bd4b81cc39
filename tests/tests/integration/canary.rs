//! The canary test: once a person is forgotten, no string of theirs is anywhere.
//! Whatever stores something new about people must plant a canary in it here.

use kith_domain::{Kind, erasure::Rule};
use kith_tests::{
    App, SPACE, id,
    letters::{ME, letter, mbox},
    mail, person_ref,
};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::app;

/// Every planted string holds one of these, in any case.
const CANARIES: [&str; 3] = ["qzx", "202 5550177", "2025550177"];

#[track_caller]
fn assert_clean(place: &str, text: &str) {
    let text = text.to_lowercase();
    for canary in CANARIES {
        let found = text.find(canary).map(|at| text[at..].chars().take(60).collect::<String>());
        assert_eq!(found, None, "in {place}");
    }
}

/// The dump as it is, and with every `bytea` value decoded.
fn dump(app: &App) -> String {
    let dump = app.postgres_tool("pg_dump", &[]);
    let values = dump
        .split("\\\\x")
        .skip(1)
        .map(|rest| rest.split(|c: char| !c.is_ascii_hexdigit()).next().unwrap());
    // Hashes and salts are random bytes, which could spell a short canary by chance.
    let decoded: Vec<u8> = values
        .filter(|value| value.len() > 64)
        .flat_map(|value| hex::decode(value).unwrap())
        .collect();
    // So could the random key of psql's `\restrict` lines.
    let lines: String = dump
        .lines()
        .filter(|line| !line.starts_with("\\restrict") && !line.starts_with("\\unrestrict"))
        .collect();
    lines + &String::from_utf8_lossy(&decoded)
}

struct Planted {
    person: String,
    bystander: String,
    /// Every path that showed a canary.
    paths: Vec<String>,
    /// Writes with their keys, to be sent again.
    writes: Vec<(String, Value)>,
}

async fn plant(app: &App) -> Planted {
    let client = &app.owner;
    let mut writes: Vec<(String, Value)> = Vec::new();
    let mut write = async |path: &str, body: Value| {
        let reply =
            client.post_with_key(&format!("key qzx {}", writes.len()), path, &body).await.unwrap();
        writes.push((path.to_owned(), body));
        reply.ok()
    };
    let identifiers = json!([
        { "kind": "email", "value": "qzxmail@example.org", "valid_from": "2019" },
        { "kind": "phone", "value": "+1 202 5550177" },
        { "kind": "handle", "value": "qzxhandle", "namespace": "qzxspace" },
        { "kind": "role", "value": "my qzxrole" },
    ]);
    let person = id(&write(
        "/people",
        json!({ "display_name": "Qzxfirst Qzxlast", "identifiers": identifiers }),
    )
    .await);
    let twin = id(&write("/people", json!({ "display_name": "Qzxfirst Qzxlast" })).await);
    let bystander = client.person("Bo Lund").await;
    client.fact(&bystander, "Bo sails").await;
    client.change(&person, json!({ "display_name": "Qzxrenamed Qzxlast" })).await.ok();
    let them = person_ref(&person);
    let bo = person_ref(&bystander);
    let fact = write(
        "/assertions",
        json!({ "kind": "fact", "subject": person_ref(&twin), "statement": "qzx fact" }),
    )
    .await;
    let fact = client
        .correct(
            &fact,
            json!({ "operation": "correct", "replacement": { "statement": "qzx corrected" } }),
        )
        .await
        .ok();
    client
        .correct(
            &fact["assertion"],
            json!({ "operation": "changed", "replacement": { "statement": "qzx changed" } }),
        )
        .await
        .ok();
    write("/assertions", json!({ "kind": "relationship", "subject": bo, "predicate": "friend", "object": them, "qualifier": "qzx" })).await;
    write("/assertions", json!({ "kind": "commitment", "debtor": them, "beneficiary": bo, "description": "qzx owed" })).await;
    let misfiled =
        write("/assertions", json!({ "kind": "fact", "subject": them, "statement": "qzx rows" }))
            .await;
    client.correct(&misfiled, json!({ "operation": "correct", "replacement": { "subject": bo, "statement": "Bo rows" } })).await.ok();

    let both = json!([{ "person_id": person }, { "person_id": bystander }]);
    let meeting = write(
        "/interactions",
        json!({ "kind": "meeting", "summary": "qzx dinner", "participants": both }),
    )
    .await;
    let correction = json!({ "expected_revision": 1, "operation": "correct", "replacement": { "summary": "qzx lunch" } });
    write(&format!("/interactions/{}/corrections", id(&meeting)), correction).await;
    write("/interactions", json!({ "kind": "call", "summary": "Bo spoke of Qzxrenamed Qzxlast.", "participants": [{ "person_id": bystander }] })).await;
    let sent =
        write("/sources", mail("owner", "Qzxfirst Qzxlast", "qzxmail@example.org", "2024-01-01"))
            .await;
    client.claim_from(&sent, "Qzxfirst").await;
    write("/sources", mail("other", "", "qzxmail@example.org", "2010-01-01")).await;
    client.say("qzx chat", "Qzxrenamed Qzxlast says qzx", &["Qzxrenamed Qzxlast"], false).await;
    client.say("general", "An unmarked Qzxfirst Qzxlast", &[], false).await;
    for variant in ["QZXFIRST\nqzxlast", "QzxMail@Example.org", "Ring (202) 555-0177, qzx"] {
        client.say("general", variant, &[], false).await;
    }
    let late = write("/interactions", json!({ "kind": "visit", "summary": "qzx came too", "participants": [{ "person_id": bystander }] })).await;
    let added = json!({ "expected_revision": 1, "operation": "correct", "replacement": { "participants": both } });
    write(&format!("/interactions/{}/corrections", id(&late)), added).await;
    for text in [
        "I promised Qzxrenamed Qzxlast a qzx cake.",
        "Bo Lund plays chess against Qzxrenamed Qzxlast.",
        "Qzxrenamed Qzxlast works at Qzxcorp.",
    ] {
        write("/messages", kith_tests::message("general", "2024-01-01", text)).await;
    }
    let told = write(
        "/messages",
        kith_tests::message(
            "general",
            "2024-01-01",
            "Qzxrenamed Qzxlast chairs the qzx guild. Bo Lund outfoxed Qzxrenamed Qzxlast.",
        ),
    )
    .await;
    let cited = json!({ "text": "Chair of the qzx guild", "basis": "reported", "evidence": [{ "source_id": told["source_id"], "quote": "chairs the qzx guild" }] });
    let dossier = json!({ "expected_revision": 0, "text": "Chair of the qzx guild", "reason": "qzx reason", "claims": [cited] });
    assert_eq!(
        client.send(reqwest::Method::PUT, &format!("/people/{person}/dossier"), dossier).await.ok()
            ["outcome"],
        "ok"
    );
    let saved = client
        .tool(
            "memory_remember",
            json!({ "statement": "qzx saved", "person_ids": [bystander, person] }),
        )
        .await;
    assert_eq!(saved["isError"], false);
    let brief = client.brief("qzx task: Qzxrenamed Qzxlast and Bo Lund", "").await;
    assert!(brief["text"].as_str().unwrap().contains("qzx guild"));
    client.say("general", "Bo Lund is well", &["Bo Lund"], false).await;

    let headers = "Subject: qzx subject\nMessage-ID: <qzx>\nX-Gmail-Labels: qzx label\n";
    let letters = [
        letter(1, ME, "qzxmail@example.org", headers, "qzx body"),
        letter(2, "Qzxfirst Qzxlast <qzxmail@example.org>", ME, "", "qzx reply"),
        "damaged".into(),
    ];
    app.file("Qzxfirst Qzxlast.mbox", mbox(&letters));
    let path = app.folder.path().join("Qzxfirst Qzxlast.mbox");
    let import = [
        "import",
        path.to_str().unwrap(),
        "--space",
        SPACE,
        "--all",
        "--me",
        "vi@example.org",
        "--exclude",
        "qzx@example.org",
    ];
    assert!(app.command(&import).output().unwrap().status.success());

    app.kith.dedupe(app.space_id(SPACE).await).await.unwrap();
    let merge = client
        .operate(json!({ "operation": "merge", "source_id": twin, "target_id": person }))
        .await;
    write("/people/identity-operations", json!({ "operation": "split", "source_id": person, "selected_ids": [meeting["id"]], "display_name": "Qzxsplit" })).await;

    let lists = [
        "/people",
        "/memories",
        "/commitments",
        "/sources",
        "/mentions",
        "/conversations",
        "/replay",
        "/erasures",
        "/people/imports",
        "/people/merge-suggestions",
        "/people/identity-operations",
    ];
    let mut paths: Vec<String> = lists.iter().map(|path| format!("{path}?")).collect();
    for who in [&person, &twin, &bystander] {
        paths.extend(
            ["", "/history", "/changes", "/identity-evidence", "/dossier"]
                .map(|section| format!("/people/{who}{section}?")),
        );
    }
    paths.extend([
        format!("/traces/{}?", brief["trace_id"].as_str().unwrap()),
        format!("/assertions/{}?", id(&misfiled)),
        format!("/interactions/{}?", id(&meeting)),
        format!("/people/operations/{}?", id(&merge)),
    ]);
    paths.extend(
        [
            "/people?text=qzx&",
            "/memories?include_inactive=true&",
            "/people/resolve?kind=email&value=qzxmail@example.org&",
        ]
        .map(String::from),
    );
    Planted { person, bystander, paths, writes }
}

async fn assert_no_reply_has_a_canary(app: &App, planted: &Planted, stride: usize) {
    let events = app.owner.all("/events?limit=100").await;
    let cutoffs = events.iter().rev().filter(|event| event["ends_command"] == true).step_by(stride);
    for position in cutoffs.map(|event| &event["position"]) {
        for path in &planted.paths {
            let path = format!("{path}known_position={position}");
            let reply = app.owner.get(&path).await;
            assert!([200, 404].contains(&reply.status), "{path}: {reply:?}");
            assert_clean(&path, &reply.body.to_string());
        }
        let words = "qzx Qzxfirst Qzxlast qzxmail guild chess unmarked Bo Lund";
        let cutoff = format!("&known_position={position}");
        assert_clean("a search", &app.owner.search(words, &cutoff).await.to_string());
        assert_clean("a brief", &app.owner.brief(words, &cutoff).await.to_string());
    }
    for (tool, arguments) in [
        ("people_search", json!({ "text": "qzx" })),
        ("people_context", json!({ "text": "Qzxrenamed Qzxlast, Bo Lund and qzx" })),
        ("people_history", json!({ "person_id": planted.bystander })),
        ("people_dossier", json!({ "person_id": planted.bystander })),
        ("memory_recall", json!({})),
        ("memory_search", json!({ "text": "qzx Qzxlast" })),
    ] {
        let reply = app.owner.tool(tool, arguments).await;
        assert_eq!(reply["isError"], false);
        assert_clean(tool, &reply.to_string());
    }
    let head = app.head().await;
    for (number, (path, body)) in planted.writes.iter().enumerate() {
        let retry =
            app.owner.post_with_key(&format!("key qzx {number}"), path, body).await.unwrap();
        assert_eq!(retry.status, 404, "{path}: {retry:?}");
    }
    assert_eq!(app.head().await, head);
}

#[tokio::test]
async fn no_trace_of_a_forgotten_person_is_left() {
    let mut app = app().await;
    app.use_embedding_model(kith_embedding::DEFAULT_MODEL);
    let planted = plant(&app).await;
    app.owner.wait_for_vectors().await;
    assert!(CANARIES.iter().all(|canary| dump(&app).contains(canary)));
    let export = app.run(&format!("people export {}", planted.person)).ok();
    for held in [
        "qzxmail",
        "Qzxrenamed",
        "qzx corrected",
        "qzx fact",
        "qzx dinner",
        "says qzx",
        "An unmarked",
    ] {
        assert!(export.contains(held), "the export lacks {held}");
    }
    assert!(!export.contains("Bo sails"));

    app.pause_cleanup().await;
    let forget = format!("/people/{}/forget", planted.person);
    let preview = app
        .owner
        .post(&forget, json!({ "phase": "preview", "with_sources": true, "blank_labels": true }))
        .await
        .ok();
    let erasure = app
        .owner
        .post(&forget, json!({ "phase": "apply", "operation_id": preview["id"] }))
        .await
        .ok();
    assert_no_reply_has_a_canary(&app, &planted, 3).await;
    assert_eq!(
        app.owner.get(&format!("/people/operations/{}", id(&erasure))).await.ok()["state"],
        "cleanup_pending"
    );
    app.assert_verified().await;

    app.resume_cleanup().await;
    app.owner.completed(&erasure).await;
    assert_no_reply_has_a_canary(&app, &planted, 1).await;
    assert_clean("the dump", &dump(&app));
    let orphans =
        "DELETE FROM kith.vector WHERE record NOT IN (SELECT record FROM kith_live.document)";
    assert_eq!(app.tamper(orphans).await, 0);
    app.run("rebuild").ok();
    assert_clean("the dump after a rebuild", &dump(&app));
    assert_clean("replay", &app.run("replay --include-inactive").ok());
    assert_clean("a diff", &app.run("diff --from 0").ok());
    let bundle = app.folder.path().join("bundle");
    app.run(&format!("log export --out {}", bundle.display())).ok();
    assert_clean("a bundle", &std::fs::read_to_string(bundle).unwrap());
    assert_clean("the server's log", &app.log());
    app.run("verify").ok();

    let bo = app.owner.get(&format!("/people/{}", planted.bystander)).await.ok();
    assert_eq!(
        kith_tests::texts(bo["facts"].as_array().unwrap(), "statement"),
        ["Bo rows", "Bo sails"]
    );
    assert_eq!(
        kith_tests::texts(bo["history"].as_array().unwrap(), "kind"),
        ["visit", "call", "meeting"]
    );
    assert_eq!(app.owner.list("/conversations", "name").await, ["general"]);
}

#[tokio::test]
async fn an_erased_space_leaves_only_envelopes_and_receipts_and_frees_its_name() {
    let app = app().await;
    let planted = plant(&app).await;
    app.owner.patch("/owner", json!({ "names": ["Qzx Owner"] })).await.ok();
    app.owner.erase("person", &planted.person, false).await;
    let other = app.client("ai:agent:other", Default::default()).await;
    other.person("Dee").await;
    let erased = app.owner.erase("space", SPACE, false).await;
    assert!(erased["counts"]["people"] == 1 && erased["receipt"]["signature"].is_string());
    let dumped = dump(&app);
    assert_clean("the dump", &dumped);
    assert!(!dumped.contains("Bo Lund") && !dumped.contains(SPACE) && !dumped.contains("key_id"));
    let events = app.owner.all("/events?limit=100").await;
    let lasting = ["erasure", "blanking", "receipt"];
    assert!(
        events
            .iter()
            .all(|event| event["erased"] == !lasting.contains(&event["kind"].as_str().unwrap()))
    );
    app.owner.post("/people", json!({ "display_name": "Ana" })).await.refused(404, "space");
    assert!(app.client(SPACE, Default::default()).await.all("/people").await.is_empty());
    let space = &erased["receipt"]["attestation"]["space"];
    let file = app.folder.path().join("receipts");
    let export = format!(
        "erasure export --space-id {} --out {} --json",
        space.as_str().unwrap(),
        file.display()
    );
    assert_eq!(app.run(&export).json()["receipts"], 1);
    assert_eq!(other.list("/people", "display_name").await, ["Dee"]);
    app.run("verify").ok();
}

/// A new table must be entered here, with how erasure deals with it.
#[tokio::test]
async fn every_table_and_kind_of_event_has_an_erasure_rule() {
    let blanked = ["kith.event", "kith.space"];
    // Cleanup deletes the vectors of each record that it blanks.
    let deleted = ["kith.vector"];
    let ids_and_hashes_only = [
        "kith.doomed",
        "kith.embedded",
        "kith.extraction",
        "kith.feed",
        "kith.head",
        "kith.import",
        "kith.lease",
        "kith.idempotency",
        "kith.installation",
        "kith.migration",
        "kith.older_erasures",
        "kith.plan",
        "kith.projection",
        "kith.token",
        "kith.session",
        "kith.token_grant",
        "kith.trace",
    ];
    // Purging walks this same list, by the record and position that each of its rows carries.
    let purged = kith_projections::schema::Table::ALL
        .iter()
        .map(|table| format!("kith_live.{}", table.name()));
    let mut ruled: Vec<String> = blanked
        .iter()
        .chain(&deleted)
        .chain(&ids_and_hashes_only)
        .map(|name| name.to_string())
        .chain(purged)
        .collect();
    ruled.sort();
    let tables = "SELECT schemaname || '.' || tablename FROM pg_tables
                  WHERE schemaname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1";
    let tables: Vec<String> =
        sqlx::query_scalar(tables).fetch_all(&mut app().await.admin().await).await.unwrap();
    assert_eq!(tables, ruled);
    for kind in Kind::VARIANTS {
        assert_eq!(
            kind.erasure_rule() == Rule::Lasting,
            *kind as i16 >= Kind::FIRST_LASTING,
            "{kind}"
        );
    }
}

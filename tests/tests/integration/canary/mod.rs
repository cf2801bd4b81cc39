//! Checks that once a person is forgotten, none of their strings is left in any reply, dump or log.
//!
//! A feature that stores something new about people must plant a canary in it, in `planting`.

mod planting;

use kith_domain::{Kind, erasure::Rule};
use kith_tests::{App, SPACE, id};
use serde_json::json;
use strum::VariantArray;

use self::planting::{KeyedWrite, Planted, plant};
use crate::app;

/// Every planted string holds one of these, in upper or lower case.
const CANARIES: [&str; 3] = ["qzx", "202 5550177", "2025550177"];

/// Asserts that a text has no canary. `place` says where the text came from.
#[track_caller]
fn assert_clean(place: &str, text: &str) {
    let text = text.to_lowercase();
    for canary in CANARIES {
        let found = text.find(canary).map(|at| text[at..].chars().take(60).collect::<String>());
        assert_eq!(found, None, "in {place}");
    }
}

/// The output of `pg_dump`, followed by its long `bytea` values decoded from hex.
fn dump(app: &App) -> String {
    let dump = app.postgres_tool("pg_dump", &[]);
    let values = dump
        .split("\\\\x")
        .skip(1)
        .map(|rest| rest.split(|c: char| !c.is_ascii_hexdigit()).next().unwrap());
    // Short values are left out, because they are hashes and salts, whose random bytes could spell
    // a canary by chance.
    let decoded: Vec<u8> = values
        .filter(|value| value.len() > 64)
        .flat_map(|value| hex::decode(value).unwrap())
        .collect();
    // The `\restrict` lines are left out too, because they hold a random key.
    let lines: String = dump
        .lines()
        .filter(|line| !line.starts_with("\\restrict") && !line.starts_with("\\unrestrict"))
        .collect();
    lines + &String::from_utf8_lossy(&decoded)
}

/// Reads every planted path, search and briefs at every `stride`-th cutoff, calls the tools, and
/// retries the writes.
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
    for KeyedWrite { key, path, body } in &planted.writes {
        let retry = app.owner.post_with_key(key, path, body).await.unwrap();
        assert_eq!(retry.status, 404, "{path}: {retry:?}");
    }
    assert_eq!(app.head().await, head);
}

fn assert_export_has_only_their_records(app: &App, planted: &Planted) {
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
}

#[tokio::test]
async fn no_trace_of_a_forgotten_person_is_left() {
    let mut app = app().await;
    app.use_embedding_model(kith_embedding::DEFAULT_MODEL);
    let planted = plant(&app).await;
    app.owner.wait_for_vectors().await;
    assert!(CANARIES.iter().all(|canary| dump(&app).contains(canary)));
    assert_export_has_only_their_records(&app, &planted);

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

/// This test fails until a new table is added to the list that says how erasure deals with it.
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
        "kith.mailbox_marks",
        "kith.migration",
        "kith.older_erasures",
        "kith.plan",
        "kith.projection",
        "kith.token",
        "kith.session",
        "kith.token_grant",
        "kith.trace",
    ];
    // Erasure purges every table in `Table::ALL`, by the record and position that each row carries.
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

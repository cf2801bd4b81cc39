//! What must stay the same from release to release: stored events, the API, the stated limits.

use std::{collections::BTreeSet, fs, path::PathBuf};

use kith_domain::{Id, Instant, Kind, Position, limits};
use kith_log::{Content, Envelope, Event};
use kith_replay::{bundle::Bundle, public_key, verify::Chain};
use kith_tests::App;
use serde_json::Value;
use strum::VariantArray;

/// Resolves a path that is relative to the `tests` folder.
pub fn project_path(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn project_file(path: &str) -> String {
    fs::read_to_string(project_path(path)).unwrap()
}

/// Reads a row of `kith.event`, as `row_to_json` prints it but with its content as text.
fn stored_event(line: &str) -> Event {
    let row: Value = serde_json::from_str(line).unwrap();
    let text = |name| row[name].as_str().unwrap();
    let number = |name| row[name].as_i64().unwrap();
    let id = |name| text(name).parse::<Id>().unwrap();
    let bytes = |name| hex::decode(&text(name)[2..]).unwrap();
    let envelope = Envelope {
        space: id("space"),
        epoch: number("epoch"),
        position: Position(number("position")),
        recorded_at: Instant(number("recorded_at")),
        kind: number("kind") as i16,
        version: number("version") as i16,
        record: id("record"),
        revision: number("revision") as u32,
        command: id("command"),
        step: number("step") as u32,
        ends_command: row["ends_command"] == true,
        actor: id("actor"),
    };
    let content =
        row["content"].as_str().map(|json| Content { salt: bytes("salt"), bytes: json.into() });
    Event {
        envelope,
        digest: bytes("digest").try_into().unwrap(),
        hash: bytes("hash").try_into().unwrap(),
        content,
    }
}

/// Checks that decoding and encoding an event gives the stored bytes, and returns its kind.
/// An erased event has no content, and gives `None`.
fn read_whole(event: Event) -> Option<Kind> {
    let (revision, stored) = event.revision().unwrap().zip(event.content)?;
    assert_eq!(String::from_utf8(revision.encode()), String::from_utf8(stored.bytes));
    Some(revision.kind())
}

fn golden_log() -> Vec<Event> {
    project_file("data/log-1.jsonl").lines().map(stored_event).collect()
}

/// A fixture is never edited. A new kind or version of event gets a new fixture beside the others.
#[test]
fn the_golden_log_still_verifies_and_reads_whole() {
    let key = public_key(&project_file("data/log-1.key")).unwrap();
    let mut chain = Chain::new(key, None);
    for event in golden_log() {
        chain.push(&event).unwrap();
        read_whole(event);
    }
    chain.finish((chain.position(), chain.hash())).unwrap();
}

#[test]
fn a_bundle_of_the_first_version_still_verifies_and_reads_whole() {
    let path = project_path("data/bundle-1.jsonl");
    let bundle =
        Bundle { path: &path, key: public_key(&project_file("data/bundle-1.key")).unwrap() };
    let mut whole = 0;
    let (_, verdict) = bundle
        .read(None, |event| {
            whole += read_whole(event.clone()).iter().count();
            Ok(())
        })
        .unwrap();
    assert_eq!((verdict.events, verdict.erased_events, whole), (17, 3, 14));
}

#[test]
fn the_events_of_an_address_books_import_still_read_whole() {
    let events = project_file("data/cards-1.jsonl");
    let kinds: Vec<_> = events.lines().map(stored_event).filter_map(read_whole).collect();
    assert_eq!(kinds, [Kind::Import, Kind::Source, Kind::Source, Kind::Import, Kind::Erasure]);
}

/// Starts the current server on the database dump and the keys in a fixture's folder.
pub async fn restore(fixture: &str) -> App {
    let mut app = crate::app().await;
    let folder = project_path(fixture);
    app.stop(nix::sys::signal::Signal::SIGTERM);
    app.tamper("DROP SCHEMA kith, kith_live CASCADE").await;
    app.postgres_tool("pg_restore", &[folder.join("database.dump").to_str().unwrap()]);
    for key in fs::read_dir(folder.join("keys")).unwrap().map(Result::unwrap) {
        fs::copy(key.path(), app.data.join("keys").join(key.file_name())).unwrap();
    }
    app.restart(&[]);
    app
}

#[tokio::test]
async fn a_database_and_token_of_the_first_version_still_open_whole() {
    let mut app = restore("data/stored-1").await;
    app.run("verify").ok();

    let expected: Value =
        serde_json::from_str(&project_file("data/stored-1/expected.json")).unwrap();
    app.owner.token = expected["token"].as_str().unwrap().into();
    let mut events = golden_log();
    events.push(stored_event(&project_file("data/withholding-1.json")));
    for (space, statements) in expected["statements"].as_object().unwrap() {
        let client = app.owner.inside(space);
        assert_eq!(
            serde_json::json!(client.list("/memories?include_inactive=true", "statement").await),
            *statements
        );
        client.person("Ana").await;
        let id = app.space_id(space).await;
        let mut tx = app.database().read(id).await.unwrap();
        events.extend(kith_replay::Walk::new(id).next(&mut tx).await.unwrap().unwrap());
    }
    assert_eq!(
        Vec::from_iter(BTreeSet::from_iter(events.into_iter().filter_map(read_whole))),
        Kind::VARIANTS
    );
}

#[test]
fn the_openapi_document_is_as_reviewed() {
    let document = serde_json::to_value(kith_http::openapi()).unwrap();
    let text = serde_json::to_string_pretty(&document).unwrap();
    for reference in text.split("\"#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(document["components"]["schemas"].get(name).is_some(), "{name} is not defined");
    }
    insta::assert_snapshot!("openapi", text);
}

#[test]
fn the_docs_state_every_limit() {
    let page = project_file("../docs/clients/limits.md").replace(',', "");
    for (description, value) in limits::ALL {
        let row = format!("|{} | {value} |", description.replace(',', ""));
        assert!(page.contains(&row), "docs/clients/limits.md lacks: {row}");
    }
}

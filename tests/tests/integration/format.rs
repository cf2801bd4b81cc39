//! What must stay the same from release to release: stored events, the API, the stated limits.

use std::{collections::BTreeSet, fs, path::PathBuf};

use kith_domain::{Id, Instant, Kind, Position, limits};
use kith_log::{Content, Envelope, Event};
use kith_replay::verify::Chain;
use serde_json::Value;
use strum::VariantArray;

fn project_file(path: &str) -> String {
    fs::read_to_string(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// Reads a row of `kith.event`, as `row_to_json` prints it but with its content as text.
fn stored_event(line: &str) -> Event {
    let row: Value = serde_json::from_str(line).unwrap();
    let (text, number) = (|name| row[name].as_str().unwrap(), |name| row[name].as_i64().unwrap());
    let (id, bytes) =
        (|name| text(name).parse::<Id>().unwrap(), |name| hex::decode(&text(name)[2..]).unwrap());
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

/// The golden log is never edited. A new kind or version gets a file of its own beside it.
#[test]
fn the_golden_log_still_verifies_and_reads_whole() {
    let key = hex::decode(project_file("data/log-1.key").trim()).unwrap()[..].try_into().unwrap();
    let (mut chain, mut kinds) = (Chain::new(key, None), BTreeSet::new());
    for event in project_file("data/log-1.jsonl").lines().map(stored_event) {
        chain.push(&event).unwrap();
        if let Some((revision, stored)) = event.revision().unwrap().zip(event.content) {
            assert_eq!(String::from_utf8(revision.encode()), String::from_utf8(stored.bytes));
            kinds.insert(revision.kind());
        }
    }
    chain.finish((chain.position(), chain.hash())).unwrap();
    assert_eq!(Vec::from_iter(kinds), Kind::VARIANTS);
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
    let page = project_file("../docs/limits.md").replace(',', "");
    for (description, value) in limits::ALL {
        let row = format!("|{} | {value} |", description.replace(',', ""));
        assert!(page.contains(&row), "docs/limits.md lacks: {row}");
    }
}

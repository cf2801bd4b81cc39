//! Checks that this build opens a database that the first release made, and gives the same answers
//! from it.

use std::fs;

use kith_tests::{App, SPACE, id, items, letters::counts};
use serde_json::{Value, json};

use crate::{
    format::{project_path, restore},
    search::found,
};

const FIXTURE: &str = "data/released-1";

fn expected() -> Value {
    let text = fs::read_to_string(project_path(FIXTURE).join("expected.json")).unwrap();
    serde_json::from_str(&text).unwrap()
}

async fn upgraded() -> App {
    let mut app = restore(FIXTURE).await;
    app.owner.token = expected()["token"].as_str().unwrap().into();
    app
}

/// Asserts that an answer has every field of the `released` one, with the same value. It may have
/// more fields.
#[track_caller]
fn assert_holds(answer: &Value, released: &Value, path: &str) {
    match released {
        Value::Object(fields) => fields.iter().for_each(|(name, field)| {
            assert_holds(&answer[name], field, &format!("{path} {name}"))
        }),
        Value::Array(items) => {
            assert_eq!(answer.as_array().map(Vec::len), Some(items.len()), "{path}");
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&answer[at], item, path));
        }
        plain => assert_eq!(answer, plain, "{path}"),
    }
}

#[tokio::test]
async fn a_released_database_gives_the_same_answers_and_passes_its_checkpoint() {
    let app = upgraded().await;
    let expected = expected();
    let as_of = expected["as_of"].as_str().unwrap();
    for (path, released) in expected["answers"].as_object().unwrap() {
        assert_holds(&app.owner.get(&format!("{path}?as_of={as_of}")).await.ok(), released, path);
    }
    let checkpoint = project_path(FIXTURE).join("checkpoint.json");
    app.run(&format!("verify --space {SPACE} --checkpoint {}", checkpoint.display())).ok();
}

#[tokio::test]
async fn an_extraction_job_that_the_release_stored_can_be_replaced() {
    let app = upgraded().await;
    let reextract = || app.run(&format!("reextract --space {SPACE} --json")).json();
    let first = reextract();
    let as_released = "UPDATE kith.extraction
        SET progress = (progress::jsonb - 'retry_at' - 'skipped' - 'skipped_sources')::text";
    assert_eq!(app.tamper(as_released).await, 1);
    let second = reextract();
    assert_eq!(second["state"], "completed");
    assert_eq!(second["read"], first["read"]);
}

#[tokio::test]
async fn importing_again_skips_what_the_release_stored_and_keeps_out_what_it_erased() {
    let app = upgraded().await;
    let before = app.owner.list("/sources", "text").await;
    for (file, messages) in [("mail.mbox", 6), ("texts.xml", 3), ("chat.jsonl", 8)] {
        app.file(file, fs::read(project_path(FIXTURE).join("inputs").join(file)).unwrap());
        let import = app.import(file, "--all --me vi@example.org");
        assert_eq!(counts(&import), [messages, 0, messages, 0, 0, 0], "{file}");
        assert_eq!(import["suppressed"], 1, "{file}");
    }
    assert_eq!(app.owner.list("/sources", "text").await, before);
}

#[tokio::test]
async fn an_upgrade_finds_old_messages_but_none_that_an_old_erasure_touched() {
    let app = upgraded().await;
    assert!(app.log().contains("Rebuilding the projections"));
    for kept in ["mooring", "kiln", "quince", "Norvik", "vase"] {
        assert!(found(&app.owner, kept).await[0].contains(kept), "{kept}");
    }
    for erased in ["ferrets", "stoats", "marmalade", "walnuts", "zeppelin", "harpsichord"] {
        assert_eq!(app.owner.search(erased, "").await["items"], json!([]), "{erased}");
    }
    let head = app.head().await;
    app.run("rebuild").ok();
    app.run("status").ok();
    assert_eq!((app.head().await, found(&app.owner, "ferrets").await.len()), (head, 0));
}

#[tokio::test]
async fn a_quotation_that_the_release_stored_can_still_be_read_and_erased() {
    let app = upgraded().await;
    let brief = app.owner.brief("Maya", "").await;
    let said = items(&brief).iter().find(|item| item["section"] == "said").unwrap();
    assert_eq!(brief["text"].as_str().unwrap().matches("blue vase").count(), 1);
    app.owner.erase("quotation", &id(said), false).await;
    assert_eq!(app.owner.search("vase", "").await["items"], json!([]));
}

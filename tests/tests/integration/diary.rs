//! A year of a fictional diary, sent through the official MCP client as an assistant sent it.
//! A model wrote the diary, and another model made the calls from the tool's description alone.

use std::collections::BTreeMap;

use kith_tests::{App, SPACE, texts};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{app, program, sdk::Sdk};

#[derive(Deserialize)]
struct RecordedCall {
    arguments: Value,
    /// Each id of the recorded reply that a later call uses, and its JSON pointer in the reply.
    #[serde(default)]
    reply_ids: BTreeMap<String, String>,
}

/// Sends every recorded call, with this run's ids in place of the recorded ones.
fn send_diary(app: &App) -> Sdk {
    let mut sdk = Sdk::start(app, &["stdio", program().to_str().unwrap(), "mcp", "--space", SPACE]);
    sdk.next();
    let mut new_ids = BTreeMap::<String, String>::new();
    for line in include_str!("../../data/diary.jsonl").lines() {
        let call: RecordedCall = serde_json::from_str(line).unwrap();
        let mut arguments = call.arguments.to_string();
        for (recorded, new) in &new_ids {
            arguments = arguments.replace(recorded, new);
        }
        let reply = sdk.ok("people_note", serde_json::from_str(&arguments).unwrap());
        for (recorded, pointer) in call.reply_ids {
            let new = reply.pointer(&pointer).and_then(Value::as_str).unwrap();
            new_ids.insert(recorded, new.to_owned());
        }
    }
    sdk
}

fn names_found(sdk: &mut Sdk, arguments: Value) -> Vec<String> {
    let page = sdk.ok("people_search", arguments);
    texts(page["items"].as_array().unwrap(), "display_name")
        .iter()
        .map(|name| name.to_string())
        .collect()
}

#[tokio::test]
async fn an_assistants_recorded_diary_gives_the_right_people_promises_and_birthdays() {
    let app = app().await;
    let mut sdk = send_diary(&app);

    let namesakes = names_found(&mut sdk, json!({ "text": "Thomas Becker" }));
    assert_eq!(namesakes, ["Thomas Becker", "Thomas Becker"]);
    let at_the_studio = names_found(&mut sdk, json!({ "organization": "Studio Nordlicht" }));
    assert_eq!(at_the_studio, ["Anna Weiss"]);
    let at_the_old_employer = names_found(&mut sdk, json!({ "organization": "Kelvin Chemists" }));
    assert!(at_the_old_employer.is_empty(), "{at_the_old_employer:?}");

    let agenda = app.owner.get("/agenda?as_of=2026-12-28&days=30").await.ok();
    let birthdays = texts(agenda["birthdays"].as_array().unwrap(), "date");
    assert_eq!(birthdays, ["2027-01-07", "2027-01-09"]);
    let agenda = app.owner.get("/agenda?as_of=2026-12-28&days=60").await.ok();
    let open = texts(agenda["commitments"].as_array().unwrap(), "statement");
    for promised in ["radio", "microphone", "book", "mix", "watch", "piece", "80"] {
        assert!(open.iter().any(|line| line.contains(promised)), "{promised}: {open:?}");
    }
    assert_eq!(open.len(), 7, "{open:?}");

    let brief = sdk.ok("people_context", json!({ "text": "Who is allergic to what?" }));
    let text = brief["text"].as_str().unwrap();
    assert!(text.contains("celery") && text.contains("peanuts"), "{text}");
}

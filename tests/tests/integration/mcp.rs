//! Every tool, through the official MCP SDK's client, over both transports.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Stdio},
};

use kith_domain::{Sensitivity, limits};
use kith_service::NewToken;
use kith_tests::{App, SPACE, id, items, person_ref, texts};
use serde_json::{Value, json};

use crate::{app, program};

struct Sdk {
    node: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Sdk {
    fn start(app: &App, arguments: &[&str]) -> Sdk {
        let mut node = app.node("mcp.js");
        let mut node =
            node.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Sdk { lines: BufReader::new(node.stdout.take().unwrap()).lines(), node }
    }

    fn next(&mut self) -> Value {
        let line = self.lines.next().expect("the client stopped; run `npm ci` first").unwrap();
        assert!(line.len() < limits::TOOL_REPLY_BYTES);
        serde_json::from_str(&line).unwrap()
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        writeln!(
            self.node.stdin.as_ref().unwrap(),
            "{}",
            json!({ "name": name, "arguments": arguments })
        )
        .unwrap();
        self.next()
    }

    #[track_caller]
    fn ok(&mut self, name: &str, arguments: Value) -> Value {
        let mut reply = self.call(name, arguments);
        assert_ne!(reply["isError"], true, "{reply}");
        reply["structuredContent"].take()
    }
}

impl Drop for Sdk {
    fn drop(&mut self) {
        _ = self.node.wait();
    }
}

async fn drive_every_tool(app: &App, mut sdk: Sdk) {
    let told = app.owner.tell("2024-03-04", "My sister Maya works at Acme.").await;
    let maya = app.owner.person_called("Maya").await;
    app.owner.post("/assertions", json!({ "kind": "fact", "subject": person_ref(&maya), "statement": "Maya is unwell", "sensitivity": "restricted" })).await.ok();
    let long = "“é” ".repeat(120);
    let meeting = json!({ "create_interaction": { "kind": "call", "occurred_at": "2024", "summary": long, "participants": [{ "person_id": maya }] } });
    app.owner.post("/batch", json!({ "writes": vec![meeting; 100] })).await.ok();

    let offer = sdk.next();
    assert!(offer["instructions"].as_str().unwrap().contains("without asking"));
    let (reads, writes): (Vec<_>, Vec<_>) = offer["tools"]
        .as_array()
        .unwrap()
        .iter()
        .cloned()
        .partition(|tool| tool["annotations"]["readOnlyHint"] == true);
    assert_eq!(
        texts(&reads, "name"),
        ["people_search", "people_context", "people_history", "memory_recall", "memory_search"]
    );
    assert_eq!(texts(&writes, "name"), ["memory_remember", "memory_update", "people_dossier"]);

    assert_eq!(sdk.ok("people_search", json!({ "text": "my sister" }))["items"][0]["id"], maya);
    let brief = sdk.ok("people_context", json!({ "text": "help me reply to Maya" })).to_string();
    assert!(brief.contains("Acme") && !brief.contains("unwell"));
    let page = sdk.ok("people_history", json!({ "person_id": maya, "limit": 100 }));
    assert!((1..100).contains(&items(&page).len()));
    let more =
        sdk.ok("people_history", json!({ "person_id": maya, "cursor": page["next_cursor"] }));
    assert!(!items(&more).is_empty() && !items(&page).contains(&more["items"][0]));

    let save =
        json!({ "statement": "Prefers aisle seats", "category": "preference", "confidence": 0.1 });
    let saved = sdk.ok("memory_remember", save.clone());
    assert!(
        saved["note"].as_str().unwrap().contains("edit or delete") && saved["authority"] == "agent"
    );
    assert_eq!(id(&sdk.ok("memory_remember", save)), id(&saved));
    let update = json!({ "assertion_id": saved["id"], "expected_revision": 1, "statement": "Prefers window seats" });
    sdk.ok("memory_update", update.clone());
    assert_eq!(
        texts(
            items(&sdk.ok("memory_recall", json!({ "text": "which seat on a flight" }))),
            "statement"
        ),
        ["Prefers window seats"]
    );
    assert!(items(&sdk.ok("memory_recall", json!({ "text": "unwell" }))).is_empty());

    assert_eq!(sdk.ok("people_dossier", json!({ "person_id": maya }))["origin"], "composed");
    let claim = json!({ "text": "Works at Acme", "basis": "reported", "evidence": [{ "source_id": told["source_id"], "quote": "Maya works at Acme" }] });
    let dossier = json!({ "person_id": maya, "expected_revision": 0, "text": "Maya works at Acme.", "reason": "shorter", "claims": [claim] });
    assert_eq!(sdk.ok("people_dossier", dossier)["outcome"], "ok");

    for (tool, arguments, advice) in [
        ("people_search", json!({}), "`text` is required"),
        (
            "people_context",
            json!({ "text": "Maya", "ceiling": "restricted" }),
            "`ceiling` is not an argument",
        ),
        ("people_history", json!({ "person_id": "Maya" }), "`person_id`"),
        ("people_history", json!({ "person_id": maya, "limit": 101 }), "from 1 to 100"),
        ("memory_recall", json!({ "category": "gossip" }), "`category`"),
        ("memory_remember", json!({ "statement": "My password is hunter2" }), "not remembered"),
        ("memory_update", update, "its revision is now 2"),
        ("people_dossier", json!({ "person_id": maya, "text": "A baker" }), "`replace` needs"),
    ] {
        let reply = sdk.call(tool, arguments);
        assert!(
            reply["isError"] == true
                && reply["content"][0]["text"].as_str().unwrap().contains(advice),
            "{reply}"
        );
    }
    assert!(!app.log().contains("Maya"));
}

#[tokio::test]
async fn the_official_client_drives_every_tool_over_stdio() {
    let app = app().await;
    drive_every_tool(
        &app,
        Sdk::start(&app, &["stdio", program().to_str().unwrap(), "mcp", "--space", SPACE]),
    )
    .await;
}

#[tokio::test]
async fn the_official_client_drives_every_tool_over_http() {
    let app = app().await;
    let client = app
        .client(SPACE, NewToken { ceiling: Sensitivity::Sensitive, ..NewToken::default() })
        .await;
    let url = format!("{}/mcp", client.base);
    drive_every_tool(&app, Sdk::start(&app, &["http", &url, &client.token])).await;
    assert_eq!(client.http.post(url).send().await.unwrap().status(), 401);
}

#[tokio::test]
async fn a_tool_takes_the_most_that_its_schema_allows_and_no_more() {
    let (app, space) = (app().await, "org:tenant:acme");
    let client = app.client(space, NewToken::default()).await;
    let mut people = Vec::new();
    for count in 0..=limits::SEARCH_PEOPLE {
        people.push(client.person(&format!("Ana {count}")).await);
    }
    let mut sdk =
        Sdk::start(&app, &["stdio", program().to_str().unwrap(), "mcp", "--space", space]);
    let offer = sdk.next();
    let memory = id(&sdk.ok("memory_remember", json!({ "statement": "Prefers aisle seats" })));
    let mut tried = 0;
    for (tool, least) in [
        ("people_search", json!({ "text": "Ana" })),
        ("people_context", json!({ "text": "Ana" })),
        ("people_history", json!({ "person_id": people[0] })),
        ("memory_recall", json!({})),
        ("memory_search", json!({ "text": "Ana" })),
        ("memory_remember", json!({ "statement": "Takes the early train" })),
        ("memory_update", json!({ "assertion_id": memory, "expected_revision": 1 })),
    ] {
        let offered = offer["tools"].as_array().unwrap().iter().find(|one| one["name"] == tool);
        for (name, schema) in offered.unwrap()["inputSchema"]["properties"].as_object().unwrap() {
            // These have a form of their own, so that a text of any length is not one.
            let has_form = ["as_of", "known_at", "since", "until", "cursor", "expected_revision"];
            if has_form.contains(&&**name)
                || schema["enum"].is_array()
                || schema["items"]["enum"].is_array()
                || schema["format"] == "uuid"
            {
                continue;
            }
            let most =
                ["maxLength", "maxItems", "maximum"].iter().find_map(|key| schema[key].as_u64());
            let most = most.unwrap_or_else(|| panic!("{tool} states no limit for {name}")) as usize;
            for size in [most + 1, most] {
                let mut arguments = least.clone();
                arguments[name] = match schema["type"].as_str().unwrap() {
                    "string" => json!(
                        "thé ".chars().cycle().take(size - 1).chain(['s']).collect::<String>()
                    ),
                    "array" => json!(people[..size]),
                    _ => json!(size),
                };
                let reply = sdk.call(tool, arguments);
                assert_eq!(
                    reply["isError"] == true,
                    size > most,
                    "{tool}, {name}, {size}: {reply}"
                );
            }
            tried += 1;
        }
    }
    assert_eq!(tried, 20);
}

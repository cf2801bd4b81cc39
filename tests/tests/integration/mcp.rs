//! Tests every tool through the official MCP SDK's client, over stdio and over HTTP.

use kith_domain::{Sensitivity, limits};
use kith_service::NewToken;
use kith_tests::{App, SPACE, id, items, person_ref, texts};
use serde_json::{Value, json};

use crate::{app, program, sdk::Sdk};

/// The steps that both transports must pass.
async fn drive_every_tool(app: &App, mut sdk: Sdk) {
    let stored = app.owner.tell("2024-03-04", "My sister Maya works at Acme.").await;
    let maya = app.owner.person_called("Maya").await;
    app.owner.post("/assertions", json!({ "kind": "fact", "subject": person_ref(&maya), "statement": "Maya is unwell", "sensitivity": "restricted" })).await.ok();
    let long = "“é” ".repeat(120);
    let meeting = json!({ "create_interaction": { "kind": "call", "occurred_at": "2024", "summary": long, "participants": [{ "person_id": maya }] } });
    app.owner.post("/batch", json!({ "writes": vec![meeting; 100] })).await.ok();

    check_advertised_tools(&sdk.next());
    check_reads(&mut sdk, &maya);
    let stale_update = check_memories(&mut sdk);
    check_dossier(&mut sdk, &maya, &stored);
    check_errors(&mut sdk, &maya, stale_update);
    assert!(!app.log().contains("Maya"));
}

fn check_advertised_tools(handshake: &Value) {
    assert!(handshake["instructions"].as_str().unwrap().contains("without asking"));
    let (reads, writes): (Vec<_>, Vec<_>) = handshake["tools"]
        .as_array()
        .unwrap()
        .iter()
        .cloned()
        .partition(|tool| tool["annotations"]["readOnlyHint"] == true);
    assert_eq!(
        texts(&reads, "name"),
        [
            "people_search",
            "people_context",
            "people_history",
            "memory_recall",
            "memory_search",
            "people_agenda",
            "people_introductions"
        ]
    );
    assert_eq!(
        texts(&writes, "name"),
        ["memory_remember", "memory_update", "people_dossier", "people_note"]
    );
    let is_destructive = writes.iter().map(|tool| tool["annotations"]["destructiveHint"] == true);
    assert_eq!(is_destructive.collect::<Vec<_>>(), [false, true, true, false]);
}

fn check_reads(sdk: &mut Sdk, maya: &str) {
    assert_eq!(sdk.ok("people_search", json!({ "text": "my sister" }))["items"][0]["id"], maya);
    let brief = sdk.ok("people_context", json!({ "text": "help me reply to Maya" })).to_string();
    assert!(brief.contains("Acme") && !brief.contains("unwell"));
    let page = sdk.ok("people_history", json!({ "person_id": maya, "limit": 100 }));
    assert!((1..100).contains(&items(&page).len()));
    let more =
        sdk.ok("people_history", json!({ "person_id": maya, "cursor": page["next_cursor"] }));
    assert!(!items(&more).is_empty() && !items(&page).contains(&more["items"][0]));
}

/// Saves, updates and recalls a memory. Returns the update's arguments, whose revision is then stale.
fn check_memories(sdk: &mut Sdk) -> Value {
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

    update
}

/// `stored` is the reply to the message that says where Maya works.
fn check_dossier(sdk: &mut Sdk, maya: &str, stored: &Value) {
    assert_eq!(sdk.ok("people_dossier", json!({ "person_id": maya }))["origin"], "composed");
    let claim = json!({ "text": "Works at Acme", "basis": "reported", "evidence": [{ "source_id": stored["source_id"], "quote": "Maya works at Acme" }] });
    let dossier = json!({ "person_id": maya, "expected_revision": 0, "text": "Maya works at Acme.", "reason": "shorter", "claims": [claim] });
    assert_eq!(sdk.ok("people_dossier", dossier)["outcome"], "ok");
}

/// Each bad call must fail with advice that a model can act on.
fn check_errors(sdk: &mut Sdk, maya: &str, stale_update: Value) {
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
        ("memory_update", stale_update, "its revision is now 2"),
        ("people_dossier", json!({ "person_id": maya, "text": "A baker" }), "`replace` needs"),
    ] {
        let reply = sdk.call(tool, arguments);
        assert!(
            reply["isError"] == true
                && reply["content"][0]["text"].as_str().unwrap().contains(advice),
            "{reply}"
        );
    }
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

/// Whether an argument must have a certain form, such as a date or an id, so that it cannot be
/// tested with a value of any size.
fn has_fixed_form(name: &str, schema: &Value) -> bool {
    let formatted =
        ["as_of", "known_at", "since", "until", "cursor", "expected_revision", "relationship"];
    formatted.contains(&name)
        || schema["enum"].is_array()
        || schema["items"]["enum"].is_array()
        || schema["type"] == "boolean"
        || schema["format"] == "uuid"
}

#[tokio::test]
async fn a_tool_takes_the_most_that_its_schema_allows_and_no_more() {
    let app = app().await;
    let space = "org:tenant:acme";
    let client = app.client(space, NewToken::default()).await;
    let mut people = Vec::new();
    for count in 0..=limits::SEARCH_PEOPLE {
        people.push(client.person(&format!("Ana {count}")).await);
    }
    let mut sdk =
        Sdk::start(&app, &["stdio", program().to_str().unwrap(), "mcp", "--space", space]);
    let handshake = sdk.next();
    let memory = id(&sdk.ok("memory_remember", json!({ "statement": "Prefers aisle seats" })));
    let mut tried = 0;
    for (tool, minimal_arguments) in [
        ("people_search", json!({ "text": "Ana" })),
        ("people_context", json!({ "text": "Ana" })),
        ("people_history", json!({ "person_id": people[0] })),
        ("memory_recall", json!({})),
        ("people_agenda", json!({})),
        ("memory_search", json!({ "text": "Ana" })),
        ("memory_remember", json!({ "statement": "Takes the early train" })),
        ("memory_update", json!({ "assertion_id": memory, "expected_revision": 1 })),
    ] {
        let offered = handshake["tools"].as_array().unwrap().iter().find(|one| one["name"] == tool);
        for (name, schema) in offered.unwrap()["inputSchema"]["properties"].as_object().unwrap() {
            if has_fixed_form(name, schema) {
                continue;
            }
            let limit =
                ["maxLength", "maxItems", "maximum"].iter().find_map(|key| schema[key].as_u64());
            let limit =
                limit.unwrap_or_else(|| panic!("{tool} states no limit for {name}")) as usize;
            for size in [limit + 1, limit] {
                let mut arguments = minimal_arguments.clone();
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
                    size > limit,
                    "{tool}, {name}, {size}: {reply}"
                );
            }
            tried += 1;
        }
    }
    assert_eq!(tried, 23);
}

#[tokio::test]
async fn blank_arguments_are_left_out_and_todays_date_means_now() {
    let app = app().await;
    let mut sdk =
        Sdk::start(&app, &["stdio", program().to_str().unwrap(), "mcp", "--space", SPACE]);
    let handshake = sdk.next();
    let noted = sdk.ok("people_note", json!({ "said": "Ana rows.", "facts": [{ "about": "Ana", "statement": "Ana rows", "replaces": "", "topic": null }] }));
    let ana = &noted["people"][0]["person_id"];
    let minimal_arguments = json!({
        "people_search": { "text": "Ana" }, "people_context": { "text": "Ana" }, "people_history": { "person_id": ana },
        "memory_recall": {}, "memory_search": { "text": "Ana" }, "memory_remember": { "statement": "Likes tea" },
        "people_dossier": { "person_id": ana }, "people_note": { "said": "It rained." }, "people_agenda": {},
        "people_introductions": { "to": "Ana" },
    });
    for tool in
        handshake["tools"].as_array().unwrap().iter().filter(|tool| tool["name"] != "memory_update")
    {
        let name = tool["name"].as_str().unwrap();
        let schema = tool["inputSchema"].to_string();
        assert!(
            !schema.contains("$ref") && !schema.contains("oneOf") && !schema.contains("null"),
            "{schema}"
        );
        for blank in [json!(null), json!("")] {
            let mut arguments = minimal_arguments[name].as_object().unwrap().clone();
            for argument in tool["inputSchema"]["properties"].as_object().unwrap().keys() {
                arguments.entry(argument).or_insert(blank.clone());
            }
            sdk.ok(name, arguments.into());
        }
    }
    let today = kith_log::clock(&app.database()).await.unwrap().day();
    let found =
        sdk.ok("memory_recall", json!({ "text": "rows", "known_at": today, "as_of": today }));
    assert_eq!(texts(items(&found), "statement"), ["Ana rows"]);
}

#[tokio::test]
async fn a_page_of_another_site_is_refused() {
    let app = app().await;
    let own = app.owner.base.trim_end_matches("/v1");
    for (origin, status) in [("https://other.example", 403), (own, 200)] {
        let request =
            reqwest::Client::new().post(format!("{own}/mcp")).bearer_auth(&app.owner.token);
        let request = request
            .header("Origin", origin)
            .header("Accept", "application/json, text/event-stream");
        let reply = request
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }))
            .send()
            .await
            .unwrap();
        assert_eq!(reply.status(), status, "{origin}");
    }
}

#[tokio::test]
async fn the_printed_entry_starts_the_server_with_no_help_from_the_shell() {
    let app = app().await;
    app.owner.person("Ana").await;
    let config = app.run(&format!("mcp config --space {SPACE}")).json();
    let entry = &config["mcpServers"]["kith"];
    let variables = entry["env"].as_object().into_iter().flatten();
    let mut line = vec!["stdio".to_owned(), "/usr/bin/env".into(), "-i".into()];
    line.extend(variables.map(|(name, value)| format!("{name}={}", value.as_str().unwrap())));
    line.extend(
        [&entry["command"]]
            .into_iter()
            .chain(entry["args"].as_array().unwrap())
            .map(|word| word.as_str().unwrap().to_owned()),
    );
    let mut sdk = Sdk::start(&app, &line.iter().map(String::as_str).collect::<Vec<_>>());
    sdk.next();
    assert_eq!(
        sdk.ok("people_search", json!({ "text": "Ana" }))["items"][0]["display_name"],
        "Ana"
    );
    assert!(app.run("mcp config --client codex").ok().contains("[mcp_servers.kith]"));
}

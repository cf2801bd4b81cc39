//! Checks that a caller learns nothing of what lies above their ceiling. On random histories, every
//! read route and tool must answer the same before and after something is written above the
//! ceiling, or is written and then raised above it.

use std::collections::BTreeMap;

use itertools::Itertools;
use kith_domain::Sensitivity;
use kith_service::NewToken;
use kith_tests::{App, Client, SPACE, histories::History, id, mail, message, person_ref};
use serde_json::{Value, json};

use crate::{agent, app, property::without};

/// These routes serve the log's envelopes and hashes, or name a position, which a ceiling does not hide.
const ABOUT_THE_LOG: [&str; 4] = ["/verify", "/checkpoint", "/events", "/diff"];
/// The fields that are ignored in a comparison: positions, and the ids and times that are new in
/// each reply.
const INCIDENTAL: &[&str] = &[
    "request_id",
    "position",
    "known_position",
    "known_at",
    "as_of",
    "next_cursor",
    "trace_id",
    "expires_at",
];
const QUESTION: &str = "Where do Ana Ruiz, Bo Lund and my sister work? words Acme Lisbon lupus";

/// The path of every GET route in the OpenAPI document. A route that takes an id is listed for up
/// to five records.
async fn paths(app: &App, history: &History) -> Vec<String> {
    let url = format!("{}/openapi.json", app.owner.base);
    let document: Value = app.owner.http.get(url).send().await.unwrap().json().await.unwrap();
    let routes = document["paths"].as_object().unwrap().iter();
    let read = routes.filter(|(_, methods)| methods.get("get").is_some());
    let mut paths = Vec::new();
    for route in read.filter_map(|(path, _)| path.strip_prefix("/v1")) {
        let Some((list, rest)) = route.split_once("/{id}") else {
            paths.extend((!ABOUT_THE_LOG.contains(&route)).then(|| route.to_owned()));
            continue;
        };
        for record in history.made.get(list).into_iter().flatten().unique().take(5) {
            let source = history.made.get("/sources").and_then(|sources| sources.first());
            let rest = rest.replace("{source_id}", source.unwrap_or(record));
            paths.push(format!("{list}/{record}{rest}"));
        }
    }
    paths
}

/// What the client with the low ceiling gets from each path, from search and briefs, and from the
/// tools that read.
async fn replies(low: &Client, paths: &[String], people: &[String]) -> BTreeMap<String, Value> {
    let mut replies = BTreeMap::new();
    for path in paths {
        let query = match path.as_str() {
            "/people/resolve" => "?kind=name&value=Ana%20Ruiz".to_owned(),
            "/introductions" => format!("?to={}", people[0]),
            _ => String::new(),
        };
        replies.insert(path.clone(), low.get(&format!("{path}{query}")).await.body);
    }
    for path in ["/search", "/context"] {
        let address = format!("{path}?ceiling=restricted");
        let reply = low.ask(&address, json!({ "text": QUESTION }));
        replies.insert(path.to_owned(), reply.await.ok());
    }
    for (tool, arguments) in [
        ("people_search", json!({ "text": "Ana" })),
        ("people_context", json!({ "text": QUESTION })),
        ("people_history", json!({ "person_id": people[0] })),
        ("people_dossier", json!({ "person_id": people[0] })),
        ("people_agenda", json!({})),
        ("people_introductions", json!({ "to": people[0] })),
        ("memory_recall", json!({})),
        ("memory_search", json!({ "text": QUESTION })),
    ] {
        replies
            .insert(tool.to_owned(), low.tool(tool, arguments).await["structuredContent"].take());
    }
    replies.into_iter().map(|(path, reply)| (path, without(&reply, INCIDENTAL))).collect()
}

/// What the preview of forgetting someone counts and lists.
async fn previewed(low: &Client, person: &str) -> Value {
    let preview = low.preview_erasure("person", person, true).await;
    let records = low.all(&format!("/people/operations/{}/records", id(&preview))).await;
    json!([preview["counts"], preview["stays"], preview["surroundings"], records])
}

/// Writes one of each kind of record about a visible person, at `restricted`.
async fn write_above(history: &mut History, person: &str) {
    let name = history.pick(&["Ana Ruiz", "Bo Lund", "Una Seen"]);
    let owner = &history.owner;
    let write = async |path: &str, mut body: Value| {
        body["sensitivity"] = "restricted".into();
        owner.post(path, body).await.ok()
    };
    let hidden = id(&write("/people", json!({ "display_name": name })).await);
    let firm = id(&write("/organizations", json!({ "name": "Acme Clinic" })).await);
    let party = person_ref(person);
    for claim in [
        json!({ "kind": "fact", "subject": party, "statement": "Has lupus" }),
        json!({ "kind": "relationship", "subject": party, "predicate": "employment", "object": { "kind": "organization", "id": firm } }),
        json!({ "kind": "commitment", "debtor": party, "beneficiary": { "kind": "owner" }, "description": "words" }),
    ] {
        write("/assertions", claim).await;
    }
    let both = json!([{ "person_id": person }, { "person_id": hidden }]);
    write(
        "/interactions",
        json!({ "kind": "call", "occurred_at": "2026", "summary": "words", "participants": both }),
    )
    .await;
    write("/sources", mail("other", "Una Seen", "una@example.org", "2025-01-01")).await;
    write("/messages", message("secret", "2025-01-01", "My aunt Una Told has lupus.")).await;
    let number =
        json!({ "kind": "phone", "value": "+47 22 33 44 55", "sensitivity": "restricted" });
    owner.change(person, json!({ "add_identifier": number })).await.ok();
}

/// Writes records about a visible person within the ceiling, and then raises them.
async fn write_and_raise(owner: &Client, person: &str) {
    let raised = json!({ "sensitivity": "restricted" });
    let fact = owner.fact(person, "Moved to Lisbon for the lupus clinic").await;
    owner.correct(&fact, json!({ "operation": "correct", "replacement": raised })).await.ok();
    let friend = owner.person("Rae Zed").await;
    let tie = json!({ "kind": "relationship", "subject": person_ref(person), "predicate": "friend", "object": person_ref(&friend) });
    owner.post("/assertions", tie).await.ok();
    owner.change(&friend, raised.clone()).await.ok();
    owner
        .post(
            "/messages",
            message("diary", "2025-02-02", "I work at home. I am allergic to lupus drugs."),
        )
        .await
        .ok();
    let conversations = owner.all("/conversations").await;
    let diary = conversations.iter().find(|origin| origin["name"] == "diary").unwrap();
    owner.patch(&format!("/conversations/{}", id(diary)), raised).await.ok();
}

#[tokio::test]
async fn no_reply_depends_on_what_lies_above_the_ceiling() {
    for seed in kith_tests::seeds(0..2) {
        let app = app().await;
        let token = NewToken { ceiling: Sensitivity::Sensitive, ..NewToken::default() };
        let low = app.client(SPACE, token).await;
        let mut history = History::new(seed, app.owner.clone(), agent(&app).await);
        for _ in 0..90 {
            history.step().await;
        }
        let people = low.list("/people", "id").await;
        let person = history.pick(&people);
        history.made.entry("/people").or_default().insert(0, person.clone());
        let paths = paths(&app, &history).await;
        let preview = previewed(&low, &person).await;
        let before = replies(&low, &paths, &people).await;
        assert!(before.values().filter(|reply| reply["items"][0].is_object()).count() > 10);

        write_above(&mut history, &person).await;
        write_and_raise(&app.owner, &person).await;

        let after = replies(&low, &paths, &people).await;
        let differing = before.iter().filter(|(path, reply)| after[*path] != **reply);
        let differing = differing.map(|(path, reply)| format!("{path}\n{reply}\n{}", after[path]));
        let report = differing.collect_vec().join("\n\n");
        assert!(report.is_empty(), "seed {seed}:\n{report}");
        assert_eq!(previewed(&low, &person).await, preview, "seed {seed}");
        app.assert_verified().await;
    }
}

#[tokio::test]
async fn a_raised_message_takes_along_what_only_it_supports_and_can_be_lowered_again() {
    let app = app().await;
    let first = app.owner.tell("2024-03-01", "My friend Bo is allergic to walnuts.").await;
    app.owner.tell("2024-03-02", "My friend Bo called about the boiler.").await;
    let source = first["source_id"].as_str().unwrap();
    let path = format!("/sources/{source}");
    let raised = json!({ "sensitivity": "restricted" });
    agent(&app).await.patch(&path, raised.clone()).await.refused(403, "sensitivity");
    app.owner.patch(&path, raised).await.ok();
    let seen = async |path: &str| app.owner.get(&format!("{path}?ceiling=sensitive")).await;
    assert_eq!(seen(&path).await.status, 404);
    let memories = seen("/memories").await.ok().to_string();
    assert!(memories.contains("friend") && !memories.contains("walnuts"), "{memories}");
    let question = json!({ "text": "walnuts" });
    let hits = app.owner.ask("/search?ceiling=sensitive", question).await.ok();
    assert_eq!(hits["items"], json!([]));
    let hits = app.owner.search("walnuts", "").await;
    assert!(hits.to_string().contains(source), "{hits}");

    app.run(&format!("sources reclassify {source} sensitive --space {SPACE}")).ok();
    assert_eq!(seen(&path).await.status, 200);
    assert!(!seen("/memories").await.ok().to_string().contains("allergic"));
    app.assert_verified().await;
}

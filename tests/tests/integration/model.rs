//! The model extractor, against a loopback server that speaks the chat completions protocol.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{Json, Router, http::StatusCode, response::IntoResponse, routing::post};
use kith_tests::{App, SPACE, message};
use serde_json::{Value, json};

use crate::{app, eventually, stories::said};

/// What the endpoint does with a call. When its script runs out, it answers well.
#[derive(Clone, Copy)]
enum Turn {
    Status(u16, &'static str),
    Content(&'static str, &'static str),
    Stall,
}

#[derive(Clone, Default)]
struct Endpoint {
    url: String,
    script: Arc<Mutex<VecDeque<Turn>>>,
    calls: Arc<Mutex<Vec<(Instant, Value)>>>,
}

/// A fact that the built-in extractor does not see, and one that is made up.
fn proposals(text: &str) -> String {
    let name = text.split(' ').next().unwrap();
    let fact = |quote| json!({ "kind": "fact", "subject": "m", "quote": quote, "predicate": null, "participants": [], "reported": false });
    let items = [fact(text.split('.').next().unwrap()), fact("is a spy")];
    json!({ "mentions": [{ "id": "m", "kind": "person", "quote": name, "name": null }], "items": items }).to_string()
}

async fn endpoint(script: &[Turn]) -> Endpoint {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let endpoint = Endpoint {
        url,
        script: Arc::new(Mutex::new(script.iter().copied().collect())),
        ..Endpoint::default()
    };
    let shared = endpoint.clone();
    let answer = async move |Json(request): Json<Value>| {
        shared.calls.lock().unwrap().push((Instant::now(), request.clone()));
        let turn = shared.script.lock().unwrap().pop_front();
        let (content, reason) = match turn {
            Some(Turn::Status(code, wait)) => {
                return (StatusCode::from_u16(code).unwrap(), [("retry-after", wait)], "no")
                    .into_response();
            }
            Some(Turn::Content(content, reason)) => (content.into(), reason),
            Some(Turn::Stall) => std::future::pending().await,
            None => (proposals(request["messages"][1]["content"].as_str().unwrap()), "stop"),
        };
        let choice = json!({ "index": 0, "message": { "role": "assistant", "content": content }, "finish_reason": reason });
        Json(json!({ "choices": [choice], "usage": { "prompt_tokens": 900, "completion_tokens": 100 } })).into_response()
    };
    tokio::spawn(
        axum::serve(listener, Router::new().route("/v1/chat/completions", post(answer)))
            .into_future(),
    );
    endpoint
}

fn reextract(app: &App, endpoint: &Endpoint, options: &str) -> Value {
    let line = format!(
        "reextract --space {SPACE} --json --model-url {} --model m --model-timeout 1 {options}",
        endpoint.url
    );
    let printed: Value =
        serde_json::from_str(&tokio::task::block_in_place(|| app.run(&line)).stdout).unwrap();
    printed.pointer("/items/0").unwrap_or(&printed).clone()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_follows_new_messages_and_is_sent_nothing_but_their_usable_words() {
    let (mut app, endpoint) = (app().await, endpoint(&[Turn::Status(429, "1")]).await);
    app.owner.tell("2024-03-03", "My aunt Ada lives in Leeds.").await;
    app.restart(&["--model-url", &endpoint.url, "--model", "m"]);
    let mut private = message("chat", "2024-03-04", "Ada has a secret past.");
    private["sensitivity"] = json!("restricted");
    app.owner.post("/messages", private).await.ok();
    app.owner.tell("2024-03-04", "Ada is a whizz at sums. Her password is hunter2.").await;
    eventually("the model's fact formed", async || {
        app.owner.all("/memories?text=whizz").await.len() == 1
    })
    .await;
    assert_eq!(app.owner.all("/memories?text=whizz").await[0]["extractor"], "model:m@1");
    assert!(app.owner.all("/memories?text=spy").await.is_empty());
    let calls = endpoint.calls.lock().unwrap();
    assert!(calls.len() == 2 && calls[1].0 - calls[0].0 >= Duration::from_secs(1));
    assert_eq!(calls[1].1["messages"][1]["content"], "Ada is a whizz at sums.");
    assert_eq!(calls[1].1["response_format"]["json_schema"]["strict"], true);
    assert!(!calls[1].1.to_string().contains("Leeds"));
}

#[tokio::test(flavor = "multi_thread")]
async fn switching_people_off_stops_extraction_imports_and_the_duplicate_pass() {
    let (mut app, endpoint) = (app().await, endpoint(&[]).await);
    let options = ["--model-url", &endpoint.url, "--model", "m", "--disable-people"];
    for (options, jobs) in [
        (&options[..4], json!(["cleanup", "dedupe", "extraction", "import"])),
        (&options[..], json!(["cleanup"])),
    ] {
        app.restart(options);
        let are_running = || app.run("status --json").json()["jobs"] == jobs;
        eventually("the jobs started", async || are_running()).await;
        assert!(are_running());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failed_call_pauses_the_job_at_its_message_and_resuming_loses_nothing() {
    let failures = [
        Turn::Stall,
        Turn::Content("{\"items\": []}", "length"),
        Turn::Content("Sure!", "stop"),
        Turn::Status(401, ""),
        Turn::Status(503, "3600"),
    ];
    let (app, endpoint) = (app().await, endpoint(&failures).await);
    let first = app.owner.tell("2024-03-04", "Ada is a whizz at sums.").await;
    app.owner.tell("2024-03-05", "Bo is a dab hand at darts.").await;
    for (options, calls) in [("--extractor model", 3), ("--resume", 4), ("--resume", 5)] {
        let job = reextract(&app, &endpoint, options);
        assert_eq!(
            [&job["state"], &job["stopped_at"], &job["calls"], &job["read"]],
            [&json!("paused"), &first["source_id"], &json!(calls), &json!(0)]
        );
    }
    assert_eq!(reextract(&app, &endpoint, "--resume")["state"], "completed");
    assert_eq!(
        said(&app.owner, "/memories").await,
        ["Ada is a whizz at sums", "Bo is a dab hand at darts"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn no_call_is_made_that_the_budget_could_not_pay_for() {
    let (app, endpoint) = (app().await, endpoint(&[Turn::Status(500, "")]).await);
    app.owner.tell("2024-03-04", "Ada is a whizz at sums.").await;
    // At this price a call is reserved at 4.096, and one that is answered costs 0.1.
    let priced = |options| reextract(&app, &endpoint, &format!("--model-price 0,1000 {options}"));
    assert_eq!(priced("--extractor model --model-budget 4")["calls"], 0);
    let lost = priced("--resume --model-budget 5");
    assert_eq!(
        [&lost["state"], &lost["calls"], &lost["spent_micros"]],
        [&json!("paused"), &json!(1), &json!(4_096_000)]
    );
    assert_eq!(priced("--resume --model-budget 9")["spent_micros"], 4_196_000);
    assert_eq!(endpoint.calls.lock().unwrap().len(), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_spent_budget_for_new_messages_is_renewed_the_next_day() {
    let (mut app, endpoint) = (app().await, endpoint(&[]).await);
    // Enough to reserve one call, and then no longer once that call is paid for.
    let model = ["--model-url", &endpoint.url, "--model", "m"];
    app.restart(&[model, ["--model-price", "0,1000", "--model-budget", "4.1"]].concat());
    app.owner.tell("2024-03-04", "Ada is a whizz at sums.").await;
    app.owner.tell("2024-03-05", "Bo is a dab hand at darts.").await;
    let yesterday = r#"UPDATE kith.extraction SET progress = regexp_replace(progress, '"day":"\d+', '"day":"2000')
                       WHERE progress::jsonb ->> 'state' = 'paused'"#;
    eventually("the budget ran out", async || {
        let calls = endpoint.calls.lock().unwrap().len();
        assert!(calls <= 1);
        app.tamper(yesterday).await == 1
    })
    .await;
    eventually("the second message was read", async || {
        app.owner.all("/memories?text=darts").await.len() == 1
    })
    .await;
}

//! The People browser in real Chromium. The steps are in `tests/js/browser.js`.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use kith_domain::{Scope, limits};
use kith_service::NewToken;
use kith_tests::{
    Client, SPACE,
    letters::{letter, mbox},
};
use serde_json::{Value, json};

use crate::app;

const DEMO: &str = "personal:user:kith-demo";

/// Runs the browser script on the demo's space, in a window of this many pixels' width.
async fn walk_through(width: &str) {
    let mut app = app().await;
    // With no worker, the page's waiting states last until the script has seen them.
    let started = app.restart(&["--demo", "--no-worker"]);
    let letters = (0..60).map(|number| {
        letter(1, "robin@example.org", &format!("pal{number}@example.net"), "", "Hello")
    });
    app.file("mail.mbox", mbox(&letters.collect::<Vec<_>>()));
    app.granted(&app.owner, DEMO, "");
    let memory = app.owner.fact(&app.owner.person("Bo").await, "Keeps the spare key").await;
    app.owner
        .post("/promotions", json!({ "assertion_id": memory["id"], "target": DEMO }))
        .await
        .ok();
    let auditor =
        app.client(DEMO, NewToken { scopes: vec![Scope::Audit], ..NewToken::default() }).await;

    let mut script = app.node("browser.js");
    script
        .args([started["sign_in"].as_str().unwrap(), width])
        .arg(app.folder.path())
        .env("KITH_AUDITOR", auditor.token);
    let mut script = script.stdout(Stdio::piped()).spawn().unwrap();
    // The script prints a line when it needs background work done: a cleanup, or a server with a
    // worker.
    for request_line in BufReader::new(script.stdout.take().unwrap()).lines() {
        match request_line.unwrap().as_str() {
            "Cleanup is wanted" => {
                app.kith.erasure.clean_up(app.space_id(DEMO).await).await.unwrap()
            }
            _ => _ = app.restart(&[]),
        }
    }
    assert!(script.wait().unwrap().success());
    app.assert_verified().await;
}

#[tokio::test]
async fn an_owner_can_do_everything_on_a_phone() {
    walk_through("375").await;
}

#[tokio::test]
async fn an_owner_can_do_everything_on_a_desktop() {
    walk_through("1280").await;
}

/// The two halves of a session's secret.
#[derive(Debug, PartialEq)]
struct Session {
    cookie: String,
    csrf: String,
}

/// Signs in with a link's code or a token. Returns `None` if that is refused.
async fn sign_in(client: &Client, secret: &str) -> Option<Session> {
    let request = client.http.post(format!("{}/session", client.base));
    let reply = request.header("Kith-Sign-In", secret).send().await.unwrap();
    let cookie = reply.headers().get("set-cookie")?.to_str().unwrap().split(';').next()?.to_owned();
    let csrf = reply.json::<Value>().await.unwrap()["csrf"].as_str().unwrap().to_owned();
    Some(Session { cookie, csrf })
}

/// The status of a read that is sent with these two halves of a session.
async fn status(client: &Client, cookie: &str, csrf: &str) -> u16 {
    let request = client.http.get(format!("{}/v1/people?ceiling=public", client.base));
    request
        .header("Cookie", cookie)
        .header("Kith-Csrf", csrf)
        .send()
        .await
        .unwrap()
        .status()
        .as_u16()
}

#[tokio::test]
async fn a_session_ends_with_its_token_and_the_page_allows_no_other_host() {
    let app = app().await;
    let client = &app.owner;
    let page = client.http.get(&client.base).send().await.unwrap();
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'"));
    let Session { cookie, csrf } = sign_in(client, &client.token).await.unwrap();
    assert_eq!(status(client, &cookie, &csrf).await, 200);
    assert_eq!(status(client, &cookie, "guess").await, 401);
    app.run(&format!("token revoke {}", client.token)).ok();
    assert_eq!(status(client, &cookie, &csrf).await, 401);
}

#[tokio::test]
async fn links_and_sessions_expire() {
    let app = app().await;
    let client = &app.owner;
    let space = app.space_id(SPACE).await;
    let wait = async |minutes: usize| {
        let sql = format!(
            "UPDATE kith.session SET expires_at = expires_at - {minutes} * 60000000::bigint"
        );
        app.tamper(&sql).await
    };
    let early = app.kith.access.sign_in_code(space).await.unwrap();
    let late = app.kith.access.sign_in_code(space).await.unwrap();
    wait(limits::LINK_MINUTES - 5).await;
    let Session { cookie, csrf } = sign_in(client, &early).await.unwrap();
    wait(5).await;
    assert_eq!(sign_in(client, &late).await, None);
    assert_eq!(status(client, &cookie, &csrf).await, 200);
    wait(limits::SESSION_DAYS * 24 * 60).await;
    assert_eq!(status(client, &cookie, &csrf).await, 401);
}

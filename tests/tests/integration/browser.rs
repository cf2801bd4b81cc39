//! The People browser in real Chromium. The steps are in `tests/js/browser.js`.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use kith_domain::Scope;
use kith_service::NewToken;
use kith_tests::letters::{letter, mbox};
use serde_json::json;

use crate::app;

const DEMO: &str = "personal:user:kith-demo";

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
    for wish in BufReader::new(script.stdout.take().unwrap()).lines() {
        match wish.unwrap().as_str() {
            "Cleanup is wanted" => app.kith.clean_up(app.space_id(DEMO).await).await.unwrap(),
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

#[tokio::test]
async fn a_session_ends_with_its_token_and_the_page_allows_no_other_host() {
    let app = app().await;
    let (http, base) = (&app.owner.http, &app.owner.base);
    let page = http.get(base).send().await.unwrap();
    assert!(
        page.headers()["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'none'")
    );
    let begun = http
        .post(format!("{base}/session"))
        .header("Kith-Sign-In", &app.owner.token)
        .send()
        .await
        .unwrap();
    let cookie =
        begun.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned();
    let csrf =
        begun.json::<serde_json::Value>().await.unwrap()["csrf"].as_str().unwrap().to_owned();
    let status = async |csrf: &str| {
        let request =
            http.get(format!("{base}/v1/people?ceiling=public")).header("Cookie", &cookie);
        request.header("Kith-Csrf", csrf).send().await.unwrap().status().as_u16()
    };
    assert_eq!([status(&csrf).await, status("guess").await], [200, 401]);
    app.run(&format!("token revoke {}", app.owner.token)).ok();
    assert_eq!(status(&csrf).await, 401);
}

//! Tests dossiers: how one is composed, replaced after review, paused and withdrawn.

use kith_tests::texts;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{agent, app, stories::formed};

/// The body that replaces a dossier with `text`, citing `quote` in the message that `source` is the
/// reply to.
fn dossier(revision: u32, text: &str, source: &Value, quote: &str) -> Value {
    let claim = json!({ "text": text, "basis": "reported", "evidence": [{ "source_id": source["source_id"], "quote": quote }] });
    json!({ "expected_revision": revision, "text": text, "reason": "clearer", "claims": [claim] })
}

#[tokio::test]
async fn only_a_grounded_dossier_within_its_limits_replaces_the_composed_one() {
    let app = app().await;
    let agent = agent(&app).await;
    let told = app
        .owner
        .tell(
            "2024-03-04",
            "My sister Maya works at Acme. Maya loves jazz. Tom is a surgeon. Maya has asthma. Maya used to work at Globex. Is Maya a pilot? 玛雅是面包师",
        )
        .await;
    let path = format!("/people/{}/dossier", app.owner.person_called("Maya").await);
    let composed = agent.get(&path).await.ok()["text"].as_str().unwrap().to_owned();
    assert!(
        composed.contains("sister") && composed.contains("Acme") && !composed.contains("jazz"),
        "{composed}"
    );

    let by_hand = |mut dossier: Value| {
        dossier["manual_verification"] = json!("I translated the sentence myself");
        dossier
    };
    for (new, outcome) in [
        (dossier(0, "Director of Acme", &told, "Maya works at Acme"), "needs_review"),
        (dossier(0, "A surgeon", &told, "is a surgeon"), "needs_review"),
        (dossier(0, "Maya has asthma", &told, "Maya has asthma"), "needs_review"),
        (dossier(0, "Works at Globex", &told, "Maya used to work at Globex"), "needs_review"),
        (dossier(0, "A pilot", &told, "Maya a pilot"), "needs_review"),
        (by_hand(dossier(0, "Maya loves jazz", &told, "Maya loves jazz")), "needs_review"),
        (dossier(0, "A baker", &told, "玛雅是面包师"), "review_unavailable"),
        (dossier(7, "Works at Acme", &told, "Maya works at Acme"), "conflict"),
    ] {
        let reply = agent.send(Method::PUT, &path, new).await.ok();
        assert_eq!([&reply["outcome"], &reply["after"]["text"]], [outcome, &composed]);
    }
    agent
        .send(Method::PUT, &path, by_hand(dossier(0, &"Acme ".repeat(71), &told, "Acme")))
        .await
        .refused(400, "text");
    let reply = agent
        .send(Method::PUT, &path, by_hand(dossier(0, "A baker", &told, "玛雅是面包师")))
        .await
        .ok();
    assert_eq!(
        [&reply["outcome"], &reply["before"], &reply["after"]["text"]],
        ["ok", &composed, "A baker"]
    );

    for paused in [true, false] {
        agent.patch(&path, json!({ "paused": paused })).await.ok();
        assert_eq!(app.owner.brief("Maya", "").await.to_string().contains("A baker"), !paused);
    }
    assert_eq!(agent.send(Method::DELETE, &path, json!({})).await.ok()["text"], composed);
    assert_eq!(
        texts(agent.get(&path).await.ok()["history"].as_array().unwrap(), "text"),
        ["A baker", ""]
    );
    app.assert_verified().await;
}

#[tokio::test]
async fn correcting_or_erasing_its_support_withdraws_a_dossier() {
    for operation in ["reject", "changed", "remove"] {
        let app = app().await;
        let told = app.owner.tell("2024-03-04", "My sister Maya works at Acme.").await;
        let path = format!("/people/{}/dossier", app.owner.person_called("Maya").await);
        let new = dossier(0, "Works at Acme", &told, "works at Acme");
        assert_eq!(
            app.owner.send(Method::PUT, &path, new.clone()).await.ok()["after"]["origin"],
            "written"
        );
        app.owner.correct(&formed(&told)[1], json!({ "operation": operation })).await.ok();
        assert_eq!(
            app.owner.get(&path).await.ok()["text"],
            "Maya is a sibling of the owner (sister).",
            "{operation}"
        );
        let mut again = new;
        again["expected_revision"] = app.owner.get(&path).await.ok()["revision"].clone();
        assert_eq!(
            app.owner.send(Method::PUT, &path, again).await.ok()["outcome"],
            "conflict",
            "{operation}"
        );
    }
}

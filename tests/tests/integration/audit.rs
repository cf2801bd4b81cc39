//! Tests what an auditor uses: diffs, signed checkpoints, and exported bundles of the log.

use std::fs;

use kith_tests::{App, SPACE, texts};
use serde_json::json;

use crate::app;

/// The path of a file in the test's folder.
fn file(app: &App, name: &str) -> String {
    app.folder.path().join(name).display().to_string()
}

#[tokio::test]
async fn a_diff_tells_what_was_learned_corrected_and_merged() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    let twin = app.owner.person("A.").await;
    let fact = client.fact(&ana, "Sials").await;
    let from = app.head().await;
    client
        .correct(&fact, json!({ "operation": "correct", "replacement": { "statement": "Sails" } }))
        .await
        .ok();
    client.fact(&ana, "Rows").await;
    client.operate(json!({ "operation": "merge", "source_id": twin, "target_id": ana })).await;
    let to = app.head().await;
    client.fact(&ana, "Too late").await;
    let diff = client.get(&format!("/diff?from={from}&to={to}")).await.ok();
    assert_eq!(texts(diff["learned"].as_array().unwrap(), "statement"), ["Rows"]);
    let corrected = diff["corrected"].as_array().unwrap().last().unwrap();
    assert_eq!(
        [
            &corrected["before"]["statement"],
            &corrected["after"]["statement"],
            &diff["merged"][0]["operation"]
        ],
        ["Sials", "Sails", "merge"]
    );
    assert_eq!(
        app.run(&format!("diff --from {} --to {to} --json", fact["recorded_at"].as_str().unwrap()))
            .json(),
        diff
    );
    client.patch("/owner", json!({ "names": ["Olga"] })).await.ok();
    client.meeting(&[&ana], "2999", "Planned").await;
    let later = client.get(&format!("/diff?from={to}")).await.ok();
    assert_eq!(
        [&later["learned"][1]["summary"], &later["corrected"][0]["after"]["names"][0]],
        ["Planned", "Olga"]
    );
    client.get(&format!("/diff?from={to}&to={from}")).await.refused(400, "from");
}

#[tokio::test]
async fn a_checkpoint_catches_truncation_and_a_log_rewritten_whole() {
    let app = app().await;
    app.owner.person("Ana").await;
    let bo = app.owner.person("Bo").await;
    app.run(&format!("checkpoint --out {}", file(&app, "head"))).ok();
    let verify = format!(
        "verify --checkpoint {} --public-key {}",
        file(&app, "head"),
        app.run("key show").ok().trim()
    );
    let events = app.events().await;
    app.owner.erase("person", &bo, false).await;
    app.run(&verify).ok();

    let cut_to = async |position: usize, hash: [u8; 32]| {
        let hash = hex::encode(hash);
        let rest = format!("position > {position}");
        app.tamper(&format!("DELETE FROM kith.event WHERE {rest}; UPDATE kith.head SET position = {position}, hash = '\\x{hash}'")).await;
        app.run("rebuild").ok();
        app.run("verify").ok();
    };
    cut_to(5, events[4].hash).await;
    assert!(app.run(&verify).stderr.contains("position 6: the log ends before the checkpoint"));
    // Writing again after the cut gives a valid chain of the same length, with other events in it.
    cut_to(2, events[1].hash).await;
    app.owner.person("Mallory").await;
    app.owner.person("Bo").await;
    app.run("verify").ok();
    assert!(app.run(&verify).stderr.contains("position 8: the hash differs from the checkpoint's"));

    let forged = fs::read_to_string(file(&app, "head"))
        .unwrap()
        .replace("\"position\": 8", "\"position\": 2");
    fs::write(file(&app, "head"), forged).unwrap();
    assert!(app.run(&verify).stderr.contains("altered"));
}

#[tokio::test]
async fn a_bundle_verifies_and_replays_with_no_database() {
    let app = app().await;
    let ana = app.owner.person("Ana").await;
    let bo = app.owner.person("Bo").await;
    app.owner.meeting(&[&ana, &bo], "2024", "Lunch").await;
    let position = app.head().await;
    app.owner.erase("person", &bo, false).await;
    let export = app.run(&format!("log export --space {SPACE} --out {}", file(&app, "log")));
    assert!(export.code == 0 && export.stderr.contains("beyond the reach of any later erasure"));
    let key = app.run("key show").ok();
    let text = fs::read_to_string(file(&app, "log")).unwrap();
    let offline = |command: &str, key: &str, text: &str| {
        fs::write(file(&app, "copy"), text).unwrap();
        let nowhere = format!("--database-url none --data {}", file(&app, "nowhere"));
        app.run(&format!(
            "{command} --bundle {} --public-key {} {nowhere}",
            file(&app, "copy"),
            key.trim()
        ))
    };
    offline("verify", &key, &text).ok();
    let replay = format!("replay --position {position}");
    assert_eq!(offline(&replay, &key, &text).ok(), app.run(&replay).ok());
    assert!(!app.folder.path().join("nowhere").exists());

    let lines: Vec<&str> = text.lines().collect();
    let cases = [
        (text.replacen("Ana", "Eve", 1), "position 3:"),
        ([&lines[..4], &lines[5..]].concat().join("\n"), "position 4:"),
        (lines[..6].join("\n"), "position 6:"),
        (lines[..7].join("\n") + "\n{\"space\":", "position 7:"),
        (lines[1..].join("\n"), "not a bundle"),
    ];
    for (damaged, expected) in cases {
        for command in ["verify", "replay"] {
            let run = offline(command, &key, &damaged);
            assert!(run.code == 1 && run.stderr.contains(expected), "{expected}: {run:?}");
        }
    }
    assert!(
        offline("verify", include_str!("../../data/log-1.key"), &text)
            .stderr
            .contains("not signed with this key")
    );
}

//! Tests erasure receipts, and that restoring a backup from before an erasure does not undo it.

use std::fs;

use kith_tests::{App, SPACE, id, mail};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{app, eventually};

/// A space with a backup from before Ana was forgotten, and the receipts from after.
struct Fixture {
    app: App,
    ana: String,
    bo: String,
}

impl Fixture {
    fn file(&self, name: &str) -> String {
        self.app.folder.path().join(name).display().to_string()
    }

    /// Ana and Bo are backed up, and then Ana is forgotten and the receipts exported.
    async fn new() -> Fixture {
        let app = app().await;
        let sent = app
            .owner
            .post("/sources", mail("owner", "Ana Ruiz", "ana@example.org", "2024-01-01"))
            .await
            .ok();
        let ana = sent["mentions"][0]["person_id"].as_str().unwrap().to_owned();
        let bo = app.owner.person("Bo").await;
        app.owner.fact(&bo, "Sails").await;
        app.owner.meeting(&[&ana, &bo], "2024", "Lunch").await;
        // This message is linked to Ana only by a name that she is given after the backup.
        app.owner.say("chat", "Nita Vale moved", &[], false).await;
        let fixture = Fixture { app, ana, bo };
        fixture
            .app
            .postgres_tool("pg_dump", &["--format=custom", "--file", &fixture.file("backup")]);
        fixture.app.owner.change(&fixture.ana, json!({ "display_name": "Nita Vale" })).await.ok();
        fixture
            .app
            .run(&format!("people forget {} --with-sources --yes --space {SPACE}", fixture.ana))
            .ok();
        fixture
            .app
            .run(&format!("erasure export --space {SPACE} --out {}", fixture.file("receipts")))
            .ok();
        fixture
    }

    fn restore_backup(&mut self) {
        self.app.stop(Signal::SIGTERM);
        self.app.postgres_tool(
            "psql",
            &["--command", "DROP SCHEMA IF EXISTS kith, kith_live, kith_next CASCADE"],
        );
        self.app.postgres_tool("pg_restore", &["--single-transaction", &self.file("backup")]);
        self.app.restart(&[]);
    }

    async fn assert_forgotten(&self) {
        let client = &self.app.owner;
        assert_eq!(client.list("/people", "display_name").await, ["Bo"]);
        let bo = client.get(&format!("/people/{}", self.bo)).await.ok();
        assert_eq!(
            (&bo["facts"][0]["statement"], &bo["history"][0]["kind"]),
            (&json!("Sails"), &json!("meeting"))
        );
        client
            .post("/sources", mail("owner", "Ana Ruiz", "ana@example.org", "2024-01-01"))
            .await
            .refused(409, "text");
        let dump = self.app.postgres_tool("pg_dump", &[]);
        assert!(
            !dump.contains(&hex::encode("Ana Ruiz")) && !dump.contains(&hex::encode("Nita Vale"))
        );
        assert_eq!(client.all("/events").await.last().unwrap()["epoch"], 2);
        self.app.run("verify").ok();
    }
}

#[tokio::test]
async fn a_server_applies_newer_receipts_before_it_serves_a_restored_backup() {
    let mut fixture = Fixture::new().await;
    fixture.restore_backup();
    fixture.assert_forgotten().await;
}

#[tokio::test]
async fn receipts_are_restored_by_hand_even_after_other_writes_and_only_once() {
    let mut fixture = Fixture::new().await;
    fs::remove_dir_all(fixture.app.data.join("receipts")).unwrap();
    fixture.restore_backup();
    fixture
        .app
        .owner
        .fact(&fixture.ana, "Ana Ruiz is back, at positions that were used before")
        .await;
    let restore = format!("erasure restore {} --space {SPACE} --json", fixture.file("receipts"));
    assert_eq!(fixture.app.run(&restore).json(), json!({ "applied": 1, "already_applied": 0 }));
    assert_eq!(fixture.app.run(&restore).json(), json!({ "applied": 0, "already_applied": 1 }));
    fixture.assert_forgotten().await;
}

#[tokio::test]
async fn a_forged_foreign_or_incomplete_file_is_refused_whole() {
    let mut fixture = Fixture::new().await;
    fs::remove_dir_all(fixture.app.data.join("receipts")).unwrap();
    fixture.restore_backup();
    let app = &fixture.app;
    let text = fs::read_to_string(fixture.file("receipts")).unwrap();
    let edited = |pointer, value| {
        let mut bundle: Value = serde_json::from_str(&text).unwrap();
        *bundle.pointer_mut(pointer).unwrap() = value;
        bundle.to_string()
    };
    app.client("ai:agent:other", Default::default()).await;
    let cases = [
        (text.replace(&fixture.ana, &fixture.bo), SPACE, "altered"),
        (edited("/receipts/0/suppressions", json!([])), SPACE, "altered"),
        (edited("/receipts", json!([])), SPACE, "incomplete"),
        (text[..text.len() / 2].to_owned(), SPACE, "not a whole file"),
        (text.clone(), "ai:agent:other", "another space"),
    ];
    let head = app.head().await;
    for (content, space, reason) in cases {
        fs::write(fixture.file("bad"), content).unwrap();
        let run = app.run(&format!("erasure restore {} --space {space}", fixture.file("bad")));
        assert!(run.code == 1 && run.stderr.contains(reason), "{reason}: {run:?}");
    }
    assert_eq!((app.head().await, app.owner.all("/people").await.len()), (head, 2));
}

#[tokio::test]
async fn an_erasure_is_not_complete_until_its_receipt_is_on_disk() {
    let app = app().await;
    let client = &app.owner;
    let receipts = app.data.join("receipts");
    fs::write(&receipts, "a file in the folder's way").unwrap();
    let erasure = client
        .apply_erasure(&client.preview_erasure("person", &client.person("Ana").await, false).await)
        .await
        .ok();
    eventually("writing the receipt failed", async || app.log().contains("erasure cleanup failed"))
        .await;
    assert_eq!(client.list("/erasures", "state").await, ["cleanup_pending"]);
    fs::remove_file(&receipts).unwrap();
    let receipt = client.completed(&erasure).await["receipt"].clone();
    let file =
        receipts.join(app.space_id(SPACE).await.to_string()).join(format!("{}.json", id(&erasure)));
    assert_eq!(
        serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap()["receipt"],
        receipt
    );
}

#[tokio::test]
async fn verify_catches_erased_content_that_was_put_back() {
    let app = app().await;
    let ana = app.owner.person("Ana").await;
    app.tamper("CREATE TABLE saved AS SELECT * FROM kith.event WHERE position = 4").await;
    app.owner.erase("person", &ana, false).await;
    app.tamper("DELETE FROM kith.event WHERE position = 4; INSERT INTO kith.event TABLE saved")
        .await;
    assert!(app.run("verify").stderr.contains("position 4: the content was erased, and is back"));
}

//! Tests imports: who is added to the directory, that copies count once, and stopping, resuming and
//! undoing.

use std::process::Stdio;

use kith_tests::{
    App, SPACE, id,
    letters::{ME, counts, letter, mbox},
    texts,
};
use serde_json::{Value, json};

use crate::{agent, app, eventually};

const ALL: &str = "--all --me vi@example.org";
const INES: &str = "\"Achterberg, Ines\" <ines@example.org>";
const BO: &str = "Bo Lund <bo@example.net>";

async fn names(app: &App) -> Vec<String> {
    app.owner.list("/people", "display_name").await
}

async fn history(app: &App, name: &str) -> Vec<Value> {
    app.owner.all(&format!("/people/{}/history", app.owner.person_called(name).await)).await
}

/// An mbox with so many mails from the owner, to seven people.
fn mailbox_of(count: usize) -> String {
    let one = |n: usize| {
        letter(1 + n % 28, ME, &format!("p{}@example.org", n % 7), "", &format!("Note {n}"))
    };
    mbox(&(0..count).map(one).collect::<Vec<_>>())
}

#[tokio::test]
async fn only_those_whom_the_owner_writes_to_join_and_their_earlier_mail_is_adopted() {
    let app = app().await;
    let others = "Cc: tom.reyes@example.org, info@example.org, Sales Team <s@example.org>, vi@example.org, knit@example.org\nBcc: Hidden Hand <hh@example.org>\n";
    app.file(
        "mail/Sent.mbox",
        mbox(&[letter(
            9,
            ME,
            INES,
            &format!("{others}Subject: Loom\n"),
            "It is mended.\n\n> Is it broken?",
        )]),
    );
    app.file(
        "mail/Inbox.mbox",
        mbox(&[
            letter(2, INES, ME, "Subject: Hello\n", "Is it broken?"),
            letter(3, BO, ME, "", "We have not met."),
            letter(4, INES, "knit@example.org", "List-Post: <mailto:knit@example.org>\n", "To all"),
            letter(5, ME, BO, "X-Gmail-Labels: Drafts\n", "Unsent"),
        ]),
    );
    app.file("mail/Junk/cur/1:2,S", letter(6, ME, "Forged Name <f@example.org>", "", "Buy"));
    let run = app.run(&format!(
        "import {} --space {SPACE} --all --json",
        app.folder.path().join("mail").display()
    ));
    assert!(run.stderr.contains("vi@example.org"), "{run:?}");
    assert_eq!(counts(&run.json()), [6, 3, 0, 3, 0, 0]);
    assert_eq!(names(&app).await, ["Ines Achterberg", "tom.reyes"]);
    assert_eq!(app.owner.get("/owner").await.ok()["names"], json!(["Vi Tormar"]));
    let hers = history(&app, "Ines Achterberg").await;
    assert_eq!(texts(&hers, "summary"), ["Loom — It is mended.", "Hello — Is it broken?"]);
    assert_eq!(texts(&hers, "direction"), ["outgoing", "incoming"]);
    assert_eq!(
        (&hers[1]["occurred_at"], &hers[1]["attribution"]),
        (&json!("2024-01-02T09:00:00Z"), &json!("observed"))
    );
    assert_eq!(hers[1]["participants"][0]["role"], "sender");

    app.file("later.eml", letter(20, ME, BO, "", "Now we have."));
    app.import("later.eml", "--all");
    assert_eq!(texts(&history(&app, "Bo Lund").await, "direction"), ["outgoing", "incoming"]);
    app.assert_verified().await;
}

#[tokio::test]
async fn naming_the_owners_address_later_mends_the_mail_already_stored() {
    let app = app().await;
    app.file("box", mbox(&[letter(1, INES, ME, "", "First"), letter(2, ME, INES, "", "Second")]));
    app.import("box", "--all");
    assert!(names(&app).await.is_empty());
    assert_eq!(counts(&app.import("box", ALL)), [2, 0, 2, 0, 0, 0]);
    assert_eq!(
        texts(&history(&app, "Ines Achterberg").await, "direction"),
        ["outgoing", "incoming"]
    );
}

#[tokio::test]
async fn copies_count_once_keep_each_receipt_and_outlive_one_of_their_accounts() {
    let app = app().await;
    let copy =
        |id: &str, to: &str, body: &str| letter(1, ME, to, &format!("Message-ID: <{id}>\n"), body);
    app.file("home/sent/1", copy("a", INES, "Same words"));
    app.file("home/archive/1", copy("b", "INES@example.org", "Same\nwords").replace('\n', "\r\n"));
    app.file("home/archive/2", copy("a", INES, "Other words"));
    app.file("work/1.eml", copy("c", INES, "Same words"));
    assert_eq!(counts(&app.import("home", &format!("{ALL} --account home"))), [3, 2, 1, 0, 0, 0]);
    assert_eq!(counts(&app.import("work", &format!("{ALL} --account work"))), [1, 0, 1, 0, 0, 0]);
    let before = app.owner.all("/sources").await;
    app.import("home", &format!("{ALL} --account home"));
    assert_eq!(app.owner.all("/sources").await, before);
    let receipts = |source: &Value| texts(source["receipts"].as_array().unwrap(), "message_id");
    assert_eq!(before.iter().map(receipts).collect::<Vec<_>>(), [vec!["a"], vec!["b", "a", "c"]]);

    app.owner.erase("account", "home", false).await;
    let left = app.owner.all("/sources").await;
    assert_eq!(
        (left.len(), receipts(&left[0]), &left[0]["origin"]["name"]),
        (1, vec!["c".to_owned()], &json!("work"))
    );
    assert_eq!(app.owner.list("/people/imports", "account").await, ["work"]);
    assert_eq!(app.import("home", ALL)["suppressed"], 1);
    app.assert_verified().await;
}

#[tokio::test]
async fn ranges_filters_and_the_cap_choose_messages_and_coverage_says_so() {
    let app = app().await;
    app.file(
        "mail/sent.mbox",
        mbox(&[5, 4, 3, 2, 1].map(|day| {
            letter(day, ME, if day == 3 { BO } else { INES }, "", &format!("Day {day}"))
        })),
    );
    let run = app
        .run(&format!("import {} --space {SPACE}", app.folder.path().join("mail").display()))
        .ok();
    assert!(
        run.contains("leaves out 5")
            && run.contains("--all")
            && run.contains("2024-01-01 to 2024-01-05"),
        "{run}"
    );
    for (options, selected) in [
        ("--since 2024-01-02 --until 2024-01-04", 2),
        ("--all --exclude @example.net", 4),
        ("--all --exclude sent", 0),
        ("--all --with BO@example.net", 1),
    ] {
        let preview = app.import("mail", &format!("--preview {options}"));
        assert_eq!(
            (&preview["state"], &preview["selected"]),
            (&json!("preview"), &json!(selected)),
            "{options}"
        );
    }
    assert!(app.owner.all("/sources").await.is_empty());
    assert_eq!(counts(&app.import("mail", "--all --max-records 2")), [5, 2, 0, 0, 3, 0]);
    assert_eq!(texts(&history(&app, "Ines Achterberg").await, "summary"), ["Day 2", "Day 1"]);
    let ines = app.owner.person_called("Ines Achterberg").await;
    let coverage = &app.owner.get(&format!("/people/{ines}")).await.ok()["coverage"];
    assert_eq!(
        coverage["imports"],
        json!([{ "channels": ["email"], "from": "2024-01-01", "to": "2024-01-05", "whole": false }])
    );
    assert_eq!(counts(&app.import("mail", &format!("--all --with {ines}"))), [5, 2, 2, 0, 1, 0]);
}

#[tokio::test]
async fn a_killed_import_resumes_to_the_same_directory_and_history() {
    let uninterrupted = app().await;
    let app = app().await;
    for app in [&app, &uninterrupted] {
        app.file("box", mailbox_of(600));
    }
    uninterrupted.import("box", ALL);
    let path = app.folder.path().join("box");
    let line =
        ["import", path.to_str().unwrap(), "--space", SPACE, "--all", "--me", "vi@example.org"];
    let mut child = app.command(&line).stdout(Stdio::null()).spawn().unwrap();
    eventually("a slice committed", async || !app.owner.all("/people").await.is_empty()).await;
    child.kill().and_then(|()| child.wait()).unwrap();
    let stopped = app.owner.all("/people/imports").await.remove(0);
    assert!(stopped["remaining"].as_u64() > Some(0), "{stopped}");
    let resumed = app.run(&format!("import resume {} --space {SPACE} --json", id(&stopped))).json();
    assert_eq!(
        (counts(&resumed), &resumed["state"]),
        ([600, 600, 0, 0, 0, 0], &json!("completed"))
    );
    assert_eq!(
        app.owner.directory_with_history().await,
        uninterrupted.owner.directory_with_history().await
    );
    app.assert_verified().await;
}

#[tokio::test]
async fn an_upload_is_previewed_yields_to_writes_and_is_cancelled_and_resumed() {
    let app = app().await;
    let client = &app.owner;
    let upload = app.owner.upload(mailbox_of(900)).await;
    let order =
        json!({ "upload_id": upload, "file_name": "Sent.mbox", "all": true, "phase": "preview" });
    agent(&app).await.post("/people/imports", order.clone()).await.refused(403, "Authorization");
    let preview = client.post_with_key("once", "/people/imports", &order).await.unwrap().ok();
    assert_eq!((&preview["me"], &preview["distinct"]), (&json!(["vi@example.org"]), &json!(900)));
    let path = format!("/people/imports/{}", id(&preview));
    client.post(&format!("{path}/resume"), json!({})).await.ok();
    eventually("it yielded", async || {
        client.person("Ro Talvik").await;
        client.get(&path).await.ok()["state"] == "yielding"
    })
    .await;
    let cancelled = client.post(&format!("{path}/cancel"), json!({})).await.ok();
    let stored = client
        .all("/sources?limit=100")
        .await
        .iter()
        .filter(|source| source["kind"] == "message")
        .count();
    assert_eq!(
        (&cancelled["state"], &cancelled["imported"]),
        (&json!("cancelled"), &json!(stored))
    );
    client.post(&format!("{path}/resume"), json!({})).await.ok();
    eventually("it completed", async || client.get(&path).await.ok()["state"] == "completed").await;
    assert_eq!(counts(&client.get(&path).await.ok()), [900, 900, 0, 0, 0, 0]);
    let kept = app.data.join("uploads").join(app.space_id(SPACE).await.to_string());
    eventually("the upload was deleted", async || std::fs::read_dir(&kept).unwrap().count() == 0)
        .await;
    assert_eq!(
        client.post_with_key("once", "/people/imports", &order).await.unwrap().ok(),
        preview
    );

    let refused = client
        .post("/people/imports", json!({ "upload_id": client.upload("a,b\n1,2").await }))
        .await;
    assert!(refused.body["error"]["message"].as_str().unwrap().contains("mbox, Maildir"));
    refused.refused(400, "upload_id");
}

#[tokio::test]
async fn a_forgotten_correspondent_stays_forgotten() {
    for with_sources in [false, true] {
        let app = app().await;
        let both = format!("{INES}, {BO}");
        app.file("old", mbox(&[letter(1, ME, INES, "", "One"), letter(2, ME, BO, "", "Two")]));
        app.file(
            "new",
            mbox(&[
                letter(3, ME, INES, "", "Three"),
                letter(4, INES, BO, "", "Four"),
                letter(5, ME, &both, "", "Dear Ines"),
            ]),
        );
        app.import("old", ALL);
        app.owner
            .erase("person", &app.owner.person_called("Ines Achterberg").await, with_sources)
            .await;
        assert_eq!(app.owner.all("/sources").await.len(), if with_sources { 1 } else { 2 });
        assert_eq!(app.import("old", ALL)["imported"], 0);
        assert_eq!(app.import("new", ALL)["suppressed"], 2);
        assert_eq!(names(&app).await, ["Bo Lund"]);
        assert_eq!(texts(&history(&app, "Bo Lund").await, "summary"), ["null", "Two"]);
    }
}

#[tokio::test]
async fn undo_takes_an_import_back_keeps_corrections_and_suppresses_nothing() {
    let app = app().await;
    let to = [
        INES,
        BO,
        "Cy Odell <cy@example.org>",
        "Robot Rex <rex@example.org>",
        "Di Park <di@example.org>",
    ];
    app.file("box", mbox(&to.map(|to| letter(1, ME, to, "", "Hello"))));
    app.file("other/1.eml", letter(1, ME, to[4], "", "Hello"));
    let import = app.import("box", ALL);
    let client = &app.owner;
    app.import("other", ALL);
    client
        .change(
            &client.person_called("Ines Achterberg").await,
            json!({ "display_name": "Ines A." }),
        )
        .await
        .ok();
    let correction = json!({ "expected_revision": 1, "operation": "correct", "replacement": { "summary": "About the boat" } });
    client
        .post(
            &format!("/interactions/{}/corrections", id(&history(&app, "Bo Lund").await[0])),
            correction,
        )
        .await
        .ok();
    client.operate(json!({ "operation": "not_a_person", "source_id": client.person_called("Robot Rex").await })).await;
    let before = client.directory_with_history().await;

    assert_eq!(
        app.run(&format!("import undo {} --space {SPACE} --json", id(&import))).json()["state"],
        "completed"
    );
    assert_eq!(names(&app).await, ["Bo Lund", "Di Park", "Ines A."]);
    assert!(history(&app, "Ines A.").await.is_empty());
    assert_eq!(texts(&history(&app, "Bo Lund").await, "summary"), ["About the boat"]);
    assert_eq!(counts(&app.import("box", ALL)), [5, 3, 2, 0, 0, 0]);
    assert_eq!(client.directory_with_history().await, before);
    app.assert_verified().await;
}

#[tokio::test]
async fn undoing_an_import_takes_back_an_address_that_was_not_the_owners() {
    let app = app().await;
    let body = "Hours:\n\nFrom Mon 5 Jan 2026 09:00 until noon\nNote: ring first";
    app.file(
        "Sent.mbox",
        mbox(&[
            letter(1, ME, INES, "", body),
            letter(2, ME, INES, "", "Again"),
            letter(3, INES, BO, "", "Misfiled"),
        ]),
    );
    let wrong = app.import("Sent.mbox", "--all --me ines@example.org --exclude nowhere.example");
    assert_eq!(
        (counts(&wrong), wrong["warnings"].as_array().unwrap().len()),
        ([3, 3, 0, 0, 0, 0], 1)
    );
    app.run(&format!("import undo {} --space {SPACE}", id(&wrong))).ok();
    assert_eq!(
        app.import("Sent.mbox", "--all --exclude example.net")["me"],
        json!(["vi@example.org"])
    );
    assert_eq!(names(&app).await, ["Ines Achterberg"]);
    assert_eq!(app.owner.all("/sources").await.len(), 2);
}

//! Tests what the built-in extractor keeps out of memory, and whom it adds to the directory.

use kith_domain::{
    command::{Command, IngestMessage, NewSource},
    record::Author,
};
use kith_tests::{
    App, SPACE,
    letters::{ME, letter, mbox},
    message, texts,
};
use serde_json::json;

use crate::{app, stories::sorted_statements};

#[tokio::test]
async fn a_shared_stem_ends_no_claim_and_a_stated_replacement_does() {
    let app = app().await;
    for (date, text) in [
        (
            "2024-03-01",
            "My friend Tove works at Pinefold. Tove loves wine. Tove likes coffee. Tove lives in Oslo.",
        ),
        ("2024-03-02", "Tove moved to Paris in 2009."),
        ("2024-03-02", "Tove hates winning."),
        ("2024-03-03", "Tove likes tea instead of coffee."),
        ("2024-03-04", "Tove now works at Quarry Bank."),
        ("2024-03-05", "Tove now works at Quarry Bank. Tove also works at Norvik now."),
    ] {
        app.owner.tell(date, text).await;
    }
    let held = sorted_statements(&app.owner, "/memories").await.join("; ");
    for kept in ["Oslo", "loves wine", "hates winning", "likes tea", "Quarry Bank", "Norvik"] {
        assert!(held.contains(kept), "{kept}: {held}");
    }
    assert!(!held.contains("Pinefold") && !held.contains("likes coffee"), "{held}");
}

#[tokio::test]
async fn a_first_name_in_three_messages_joins_the_directory_and_an_author_does_not() {
    let app = app().await;
    let send = async |conversation, text| {
        app.owner.post("/messages", message(conversation, "2024-03-01", text)).await.ok()
    };
    send("a", "Greg suggested a book by Stephen King.").await;
    send("b", "Should I ask Greg about Stephen King?").await;
    assert!(app.owner.all("/people").await.is_empty());
    send("c", "Greg's notes on Stephen King were useful.").await;
    assert_eq!(app.owner.list("/people", "display_name").await, ["Greg"]);
    assert_eq!(app.owner.all("/mentions?outcome=resolved").await.len(), 3);
}

#[tokio::test]
async fn mail_gives_only_specific_commitments_and_an_undated_one_ages_out() {
    let app = app().await;
    let ben = "Ben Roe <ben@example.org>";
    let bodies = [
        "Please call me. Let me know what you think.",
        "Please print this. Please forward the attachment to him.",
        "To register, please send the form.",
        "We will send you the agenda.",
        "Prices may fall, said Ana Reyes, an analyst at Fernway Capital.",
        "It was good to see you.\n\nLove, Dad",
        "Dear Mr Roe, I work for Fernway Capital, and we can cut your costs.",
        "I will send you the signed lease.",
        "Please return my ladder by Friday.",
    ];
    let letters: Vec<_> =
        bodies.iter().zip(1..).map(|(body, day)| letter(day, ME, ben, "", body)).collect();
    app.file("Sent.mbox", mbox(&letters));
    app.import("Sent.mbox", "--all --me vi@example.org");
    let mut claims = app.owner.list("/memories", "description").await;
    claims.sort();
    assert_eq!(claims, ["return my ladder", "send you the signed lease"]);
    let brief = app.owner.brief("What is owed between me and Ben Roe?", "").await;
    let items = brief["items"].as_array().unwrap().iter();
    let owed: Vec<_> = items.filter(|item| item["section"] == "commitment").cloned().collect();
    assert!(matches!(&texts(&owed, "text")[..], [only] if only.contains("ladder")), "{brief}");
}

#[tokio::test]
async fn a_quoted_header_in_an_unlisted_language_ends_the_senders_words() {
    let app = app().await;
    let quoted = "I will send you the signed lease.";
    let bodies = [
        format!(
            "Noted.\n\nFrá: Ben Roe <ben@example.org>\nSent: 3. mars 2024 09:12\nTil: Vi\nEfni: Lease\n\n{quoted}"
        ),
        format!("Noted.\n\nจาก: Ben Roe\nส่ง: 3 มีนาคม 2567 9:12\nถึง: Vi\nชื่อเรื่อง: Lease\n\n{quoted}"),
        format!(
            "Noted.\n\nVào 09:12, 3 thg 3 2024, Ben Roe <ben@example.org> đã viết:\n\n{quoted}"
        ),
    ];
    let headers = "Content-Type: text/plain; charset=utf-8\n";
    let letters: Vec<_> = bodies
        .iter()
        .zip(1..)
        .map(|(body, day)| letter(day, ME, "ben@example.org", headers, body))
        .collect();
    app.file("Sent.mbox", mbox(&letters));
    app.import("Sent.mbox", "--all --me vi@example.org");
    assert_eq!(
        [app.owner.all("/sources").await.len(), app.owner.all("/memories").await.len()],
        [3, 0]
    );
}

#[tokio::test]
async fn an_imported_message_is_read_in_its_own_offset() {
    let app = app().await;
    let line = json!({ "conversation": "c", "key": "1", "role": "owner", "sent_at": "2021-06-16 01:30:00+0900",
                       "text": "I promised my friend Tove I would return the drill tomorrow." });
    app.file("chat.jsonl", line.to_string());
    app.import("chat.jsonl", "--all");
    assert_eq!(app.owner.list("/commitments", "due").await, ["2021-06-17"]);
}

/// Stores a message with its whole text as a fact about the owner, as if the extractor `builtin@1`
/// had formed it.
async fn formed_by_the_first_release(app: &App, text: &str) {
    let sent_at = "2024-03-01T09:00:00Z";
    let message = kith_formation::Message {
        text,
        at: sent_at.parse().unwrap(),
        ..kith_formation::model::TEST_MESSAGE
    };
    let proposals = json!({ "items": [{ "kind": "fact", "subject": "author", "quote": text }] });
    let findings = message.check(&serde_json::from_value(proposals).unwrap(), "builtin@1");
    let source = NewSource {
        conversation: Some("chat".into()),
        account: None,
        key: text.into(),
        role: Author::Owner,
        sent_at: sent_at.into(),
        text: text.into(),
        mentions: Vec::new(),
        sensitivity: None,
    };
    let request = IngestMessage { source, speaker: None, is_proposed: false, findings };
    let space = kith_service::Space { tenant: "default".into(), name: SPACE.parse().unwrap() };
    let caller = app.kith.access.operator(&space).await.unwrap();
    app.kith.write(&caller, None, Command::Tell(Box::new(request))).await.unwrap();
}

#[tokio::test]
async fn reextract_lists_what_todays_rules_would_not_form_and_retracts_it_only_when_told() {
    let app = app().await;
    for text in ["I live in Leeds", "I am having trouble with the car", "I handle errors"] {
        formed_by_the_first_release(&app, text).await;
    }
    let affirmed = app.owner.all("/memories?text=errors").await.remove(0);
    app.owner.correct(&affirmed, json!({ "operation": "affirm" })).await.ok();
    let run = |options: &str| app.run(&format!("reextract --space {SPACE} --json{options}")).json();
    let listed = run("");
    assert_eq!(
        texts(listed["outdated"].as_array().unwrap(), "statement"),
        ["I am having trouble with the car"]
    );
    assert_eq!(app.owner.all("/memories").await.len(), 3);
    assert_eq!(run(" --yes")["retracted"], 1);
    assert_eq!(
        sorted_statements(&app.owner, "/memories").await,
        ["I handle errors", "I live in Leeds"]
    );
    assert_eq!(run("")["outdated"], json!([]));
    app.assert_verified().await;
}

//! Checks that search and briefs never quote words that were erased, refused, or raised above the
//! caller's ceiling.

use kith_service::NewToken;
use kith_tests::{
    App, Client, SPACE, id, items,
    letters::{ME, letter, mbox},
    message,
};
use serde_json::json;

use crate::{
    app,
    search::{brief_text, converse, found},
};

/// The first memory whose statement has these words.
async fn claim_with(client: &Client, words: &str) -> serde_json::Value {
    let claims = client.all("/memories").await;
    claims.into_iter().find(|claim| claim["statement"].as_str().unwrap().contains(words)).unwrap()
}

/// The items of a search and of a brief for some words, now and at the position `before`, as one
/// string.
async fn search_and_brief(app: &App, words: &str, before: i64) -> String {
    let mut output = String::new();
    for clocks in [String::new(), format!("&known_position={before}")] {
        output += &app.owner.search(words, &clocks).await["items"].to_string();
        output += &app.owner.brief(words, &clocks).await["items"].to_string();
    }
    output
}

/// Stores chat messages and mail by, to and about Maya, with sentences about a boiler among them.
/// Returns her id.
async fn write_about_maya(app: &App) -> String {
    app.owner
        .tell("2024-03-01", "My sister Maya Chen smashed a vase. She hid it. The boiler is noisy.")
        .await;
    converse(
        &app.owner,
        "2024-03-02",
        &[
            ["Maya Chen", "The quince flowered."],
            ["assistant", "Maya Chen likes a vase. Boilers need care."],
        ],
    )
    .await;
    let maya = app.owner.person_called("Maya Chen").await;
    app.owner
        .change(&maya, json!({ "add_identifier": { "kind": "email", "value": "mc@example.org" } }))
        .await
        .ok();
    let letters = [
        letter(1, "mc@example.org", ME, "Subject: Quince\n", "The jam set."),
        letter(2, ME, "mc@example.org", "", "The jam was good."),
        letter(
            3,
            ME,
            "mc@example.org, bo@example.org",
            "Subject: Jam for Maya\n",
            "Maya brings jam. The boiler is fixed.",
        ),
    ];
    app.file("mail.mbox", mbox(&letters));
    app.import("mail.mbox", "--all --me vi@example.org");
    maya
}

#[tokio::test]
async fn forgetting_withholds_the_words_by_and_about_someone_and_no_others() {
    let app = app().await;
    let maya = write_about_maya(&app).await;
    let words = "Maya vase hid quince jam mc@example.org boiler";
    let trace =
        format!("/traces/{}", app.owner.brief(words, "").await["trace_id"].as_str().unwrap());
    let before = app.head().await.0;
    assert!(search_and_brief(&app, words, before).await.contains("quince"));

    app.pause_cleanup().await;
    let erasure = app
        .owner
        .apply_erasure(&app.owner.preview_erasure("person", &maya, false).await)
        .await
        .ok();
    for stage in ["pending", "complete", "rebuilt"] {
        let mut output = app.owner.get(&trace).await.ok()["items"].to_string();
        for word in words.split(' ').chain([words]) {
            output += &search_and_brief(&app, word, before).await;
        }
        for gone in ["maya", "vase", "hid it", "quince", "jam", "mc@"] {
            assert!(!output.to_lowercase().contains(gone), "{stage}: {gone} in {output}");
        }
        let mut left = found(&app.owner, "boiler").await;
        left.sort();
        assert_eq!(
            left,
            ["Boilers need care.", "The boiler is fixed.", "The boiler is noisy."],
            "{stage}"
        );
        app.resume_cleanup().await;
        app.owner.completed(&erasure).await;
        if stage == "complete" {
            app.run("rebuild").ok();
        }
    }
    app.assert_verified().await;
}

#[tokio::test]
async fn the_words_of_a_removed_fact_a_refused_one_and_a_credential_are_not_found() {
    let app = app().await;
    app.owner.tell("2024-03-01", "My friend Bo is allergic to walnuts. The boiler is noisy.").await;
    let before = app.head().await.0;
    app.owner
        .correct(&claim_with(&app.owner, "walnuts").await, json!({ "operation": "remove" }))
        .await
        .ok();
    let passages = found(&app.owner, "walnuts boiler").await;
    assert_eq!(passages, ["The boiler is noisy."]);

    app.owner.post("/rules", json!({ "category": "preference" })).await.ok();
    let refused = app
        .owner
        .tell("2024-03-02", "Bo loves jazz. The gutter leaks. My password is hunter2.")
        .await;
    assert_eq!(refused["rejected"][0]["reason"], "never_remember");
    assert_eq!(search_and_brief(&app, "jazz hunter2", before).await, "[][][][]");
    assert_eq!(found(&app.owner, "gutter").await, ["The gutter leaks."]);
}

#[tokio::test]
async fn words_are_as_sensitive_as_their_claims_and_their_people_in_the_past_too() {
    let app = app().await;
    app.owner.tell("2024-03-01", "My friend Bo is allergic to walnuts.").await;
    app.owner.tell("2024-03-03", "My aunt Ines is here.").await;
    app.owner.tell("2024-03-05", "Ines smashed the blue vase.").await;
    converse(&app.owner, "2024-03-07", &[["Ines", "Hm, quinces."]]).await;
    let before = app.head().await;
    let seen = async |words: &str| {
        let path = format!("/search?ceiling=sensitive&known_position={before}");
        items(&app.owner.ask(&path, json!({ "text": words })).await.ok()).len()
    };
    assert_eq!([seen("walnuts").await, seen("vase").await, seen("quinces").await], [2, 1, 1]);
    let raise = json!({ "operation": "correct", "replacement": { "sensitivity": "restricted" } });
    app.owner.correct(&claim_with(&app.owner, "walnuts").await, raise).await.ok();
    app.owner
        .change(&app.owner.person_called("Ines").await, json!({ "sensitivity": "restricted" }))
        .await
        .ok();
    assert_eq!([seen("walnuts").await, seen("vase").await, seen("quinces").await], [0, 0, 0]);
    assert_eq!(found(&app.owner, "walnuts vase quinces").await.len(), 3);
}

#[tokio::test]
async fn hidden_text_and_other_spaces_do_not_move_a_result() {
    let app = app().await;
    for (date, text) in
        [("2024-03-01", "A kayak."), ("2024-03-03", "A seal."), ("2024-03-05", "A seal again.")]
    {
        app.owner.tell(date, text).await;
    }
    let order = async || {
        app.owner.ask("/search?ceiling=sensitive", json!({ "text": "kayak seal" })).await.ok()
    };
    let before = order().await;
    assert_eq!(before["items"][0]["text"], "A kayak.");
    let other = app.client("personal:user:other", NewToken::default()).await;
    for number in 0..8 {
        let mut hidden = message("secret", "2024-03-02", &format!("Kayak {number}."));
        other.post("/messages", hidden.clone()).await.ok();
        hidden["sensitivity"] = "restricted".into();
        app.owner.post("/messages", hidden).await.ok();
    }
    assert_eq!(order().await, before);
}

#[tokio::test]
async fn words_that_a_matters_claim_was_drawn_from_are_found_only_in_that_matter() {
    let app = app().await;
    let firm = app.client("org:tenant:firm", NewToken::default()).await;
    let source = firm.say("chat", "The settlement is nine million.", &[], false).await;
    let claim = json!({
        "kind": "fact", "subject": { "kind": "owner" }, "statement": "Settles at nine million", "matter": "Roe",
        "evidence": [{ "source_id": id(&source), "quote": "nine million" }],
    });
    firm.post("/assertions", claim).await.ok();
    assert!(!brief_text(&firm, "nine million").await.contains("nine"));
    for (matter, hits) in [(json!(null), 0), (json!("Doe"), 0), (json!("Roe"), 2)] {
        let search = json!({ "text": "nine million", "matter": matter });
        assert_eq!(items(&firm.ask("/search?ceiling=restricted", search).await.ok()).len(), hits);
    }
}

#[tokio::test]
async fn mcp_on_the_owners_machine_quotes_passages_unless_told_not_to() {
    use std::io::{BufRead, BufReader, Write};
    let app = app().await;
    app.owner.tell("2024-03-01", "The boiler is noisy.").await;
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let requests = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "people_context", "arguments": { "text": "boiler" } } }),
    ];
    for (flags, quotes) in [(&[][..], true), (&["--no-passages"], false)] {
        let mut command = app.command(&["mcp", "--space", SPACE]);
        let piped = std::process::Stdio::piped;
        let mut server = command.args(flags).stdin(piped()).stdout(piped()).spawn().unwrap();
        requests
            .iter()
            .for_each(|request| writeln!(server.stdin.as_ref().unwrap(), "{request}").unwrap());
        let reply = BufReader::new(server.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
        assert_eq!((reply.contains("remembered data"), reply.contains("noisy")), (true, quotes));
        assert!(server.wait().unwrap().success());
    }
}

#[tokio::test]
async fn quoted_mail_and_unlinked_full_names_are_hidden_and_withheld_with_their_person() {
    let app = app().await;
    let dana = "Dana Wolfe <dana@example.org>";
    let forwarded = format!(
        "The gutter leaks.\n\n---------- Forwarded message ---------\nFrom: {dana}\nSubject: News\n\nI owe the taxman.\n\nHe wants it soon."
    );
    let letters = [
        letter(1, ME, dana, "", "Hello."),
        letter(2, ME, "bo@example.org", "Subject: Roof\n", &forwarded),
    ];
    app.file("mail.mbox", mbox(&letters));
    app.import("mail.mbox", "--all --me vi@example.org");
    converse(&app.owner, "2024-03-02", &[["assistant", "Dana Wolfe keeps bees."]]).await;
    let seen = async |ceiling: &str| {
        let mut all = String::new();
        for word in ["taxman", "bees", "gutter"] {
            let one = json!({ "text": word, "kinds": ["passage"] });
            all +=
                &app.owner.ask(&format!("/search?ceiling={ceiling}"), one).await.ok().to_string();
        }
        ["taxman", "bees", "gutter"].map(|word| all.contains(word))
    };
    let person = app.owner.person_called("Dana Wolfe").await;
    app.owner.change(&person, json!({ "sensitivity": "restricted" })).await.ok();
    assert_eq!(seen("restricted").await, [true; 3]);
    assert_eq!(seen("sensitive").await, [false, false, true]);
    app.owner.erase("person", &person, false).await;
    assert_eq!(seen("restricted").await, [false, false, true]);
}

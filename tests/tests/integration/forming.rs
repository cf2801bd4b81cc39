//! Tests how new messages act on what is stored: repeats, replaced claims, the owner's corrections,
//! and reading messages again.

use kith_tests::{
    SPACE, id,
    letters::{ME, letter, mbox},
    message, texts,
};
use serde_json::json;

use crate::{
    agent, app,
    stories::{formed, sorted_statements},
};

#[tokio::test]
async fn a_repeat_adds_evidence_once_and_a_resend_adds_nothing() {
    let app = app().await;
    let first = message("chat", "2024-03-04", "My friend Bo loves jazz.");
    app.owner.post("/messages", first.clone()).await.ok();
    let head = app.head().await;
    assert_eq!(formed(&app.owner.post("/messages", first).await.ok()).len(), 2);
    assert_eq!(app.head().await, head);
    app.owner
        .post("/messages", message("other", "2024-04-04", "Bo really loves jazz. Bo loves jazz!"))
        .await
        .ok();
    let facts = app.owner.all("/memories?kind=fact").await;
    assert_eq!((facts.len(), facts[0]["evidence"].as_array().unwrap().len()), (1, 2));
}

#[tokio::test]
async fn a_claim_takes_over_only_from_its_own_subject_and_topic() {
    let app = app().await;
    app.owner.tell("2024-03-04", "My friend Bo lives in Leeds and is vegan. My aunt Ada lives in Leeds. Bo works at Acme.").await;
    app.owner
        .tell(
            "2024-05-04",
            "Bo moved to Lisbon in April. He also works at Globex. He is no longer vegan.",
        )
        .await;
    app.owner.tell("2023-01-01", "Bo lives in Oslo.").await;
    assert_eq!(
        sorted_statements(&app.owner, "/memories?kind=fact").await,
        ["Ada lives in Leeds", "Bo moved to Lisbon in April"]
    );
    assert_eq!(
        app.owner.all("/memories?text=works").await.len()
            + app.owner.all("/memories?text=employment").await.len(),
        2
    );
}

#[tokio::test]
async fn dates_are_read_in_the_zone_of_the_message() {
    let app = app().await;
    let mut late = message("chat", "2024-03-04", "I had lunch with Ana yesterday.");
    late["sent_at"] = json!("2024-03-04T23:30:00Z");
    late["timezone"] = json!("Pacific/Auckland");
    assert_eq!(
        formed(&app.owner.post("/messages", late).await.ok())[0]["occurred_at"],
        "2024-03-04"
    );
}

#[tokio::test]
async fn corrections_and_removals_outlast_late_messages_and_reextraction() {
    let app = app().await;
    let text = "My friend Bo works at Acme. Bo loves jazz. Bo is vegan. Bo keeps bees.";
    let claims = formed(&app.owner.tell("2024-03-04", text).await).to_vec();
    let globex = app.owner.organization("Globex").await;
    app.owner
        .correct(&claims[1], json!({ "operation": "correct", "replacement": { "object": globex } }))
        .await
        .ok();
    app.owner.correct(&claims[2], json!({ "operation": "reject" })).await.ok();
    let removal = app.owner.correct(&claims[3], json!({ "operation": "remove" })).await.ok();
    app.owner.completed(&removal["erasure"]).await;
    app.owner.correct(&claims[4], json!({ "operation": "affirm" })).await.ok();
    let kept = sorted_statements(&app.owner, "/memories").await;

    let late = app
        .owner
        .tell(
            "2024-03-05",
            "Bo works at Acme. Bo loves jazz. Bo left Globex. Bo no longer keeps bees.",
        )
        .await;
    assert_eq!(texts(late["rejected"].as_array().unwrap(), "reason"), ["corrected"; 4]);
    let job = app.run(&format!("reextract --space {SPACE} --json")).json();
    assert_eq!(
        [&job["state"], &job["read"], &job["formed"]],
        [&json!("completed"), &json!(2), &json!(0)]
    );
    assert_eq!(sorted_statements(&app.owner, "/memories").await, kept);
}

#[tokio::test]
async fn reextraction_forms_from_stored_messages_within_its_bounds() {
    let app = app().await;
    for text in ["My aunt Ada sails.", "My uncle Bo rows.", "My niece Cy swims."] {
        app.owner.say("old", text, &[], false).await;
    }
    app.run(&format!("reextract --space {SPACE} --conversation old --max-records 2")).ok();
    assert_eq!(app.owner.list("/people", "display_name").await, ["Ada", "Bo"]);
}

#[tokio::test]
async fn a_quote_goes_with_a_bystander_whom_it_names_and_a_wordless_claim_stays() {
    let app = app().await;
    app.owner
        .tell(
            "2024-03-04",
            "My friends Ana and Bo are here. Bo plays chess against Ana. Bo loves jazz.",
        )
        .await;
    app.owner.erase("person", &app.owner.person_called("Ana").await, false).await;
    assert_eq!(
        sorted_statements(&app.owner, "/memories").await,
        ["Bo is a friend of the owner", "Bo loves jazz"]
    );
    assert!(!app.owner.get("/memories").await.ok().to_string().contains("Ana"));
    app.assert_verified().await;
}

#[tokio::test]
async fn mail_forms_its_authors_reports_from_their_own_words_and_admits_nobody() {
    let app = app().await;
    let ines = "Ines Achterberg <ines@example.org>";
    let reply = "I joined Acme in 2023. My brother Teo keeps bees. I'll send you the deck by Friday.\n\n> I founded Globex.";
    app.file(
        "Sent.mbox",
        mbox(&[
            letter(1, ME, ines, "", "Could you review my essay?"),
            letter(2, ines, ME, "", reply),
        ]),
    );
    app.import("Sent.mbox", "--all --me vi@example.org");
    assert_eq!(app.owner.list("/people", "display_name").await, ["Ines Achterberg"]);
    let expected = [
        "Ines Achterberg promised the owner: send you the deck",
        "Ines Achterberg works for Acme",
        "Teo is a sibling of Ines Achterberg (brother)",
        "Teo keeps bees",
        "The owner asked Ines Achterberg: review my essay",
    ];
    assert_eq!(sorted_statements(&app.owner, "/memories").await, expected);
    assert_eq!(app.owner.list("/memories", "authority").await, ["reported"; 5]);
}

#[tokio::test]
async fn a_transcript_forms_from_the_owners_turns_and_undoing_it_leaves_nothing() {
    let app = app().await;
    let turns = [
        ("user", "My sister Maya works at Acme."),
        ("assistant", "My brother Bo works at Globex."),
    ];
    let lines = turns.map(|(role, content)| {
        json!({ "role": role, "content": content, "sent_at": "2024-01-01T10:00:00+0000" })
            .to_string()
    });
    app.file("chat.jsonl", lines.join("\n"));
    let import = app.import("chat.jsonl", "--all");
    assert_eq!(
        sorted_statements(&app.owner, "/memories").await,
        ["Maya is a sibling of the owner (sister)", "Maya works for Acme"]
    );
    app.run(&format!("import undo {} --space {SPACE}", id(&import))).ok();
    for list in ["/memories", "/people", "/organizations"] {
        assert!(app.owner.all(list).await.is_empty(), "{list}");
    }
}

#[tokio::test]
async fn older_records_are_linked_without_reading_anything_again() {
    let app = app().await;
    let note = json!({ "kind": "fact", "subject": { "kind": "owner" }, "statement": "Bo Lund is allergic to nuts" });
    agent(&app).await.post("/assertions", note).await.ok();
    let source = app.owner.say("old", "Ada is my aunt", &["Ada"], false).await;
    let tie = json!({
        "kind": "relationship", "subject": { "kind": "mention", "id": source["mentions"][0]["id"] }, "predicate": "relative",
        "object": { "kind": "owner" }, "evidence": [{ "source_id": source["id"], "quote": "Ada is my aunt" }],
    });
    app.owner.post("/assertions", tie).await.ok();
    let bo = app.owner.person("Bo Lund").await;
    assert_eq!(
        app.run(&format!("people link-existing --space {SPACE} --json")).json()["changed"]["assertions"],
        1
    );
    assert_eq!(app.owner.all(&format!("/people/{bo}/facts")).await.len(), 1);
    assert_eq!(
        app.run(&format!("people repair-directory --space {SPACE} --json")).json()["changed"]["people"],
        1
    );
    assert_eq!(app.owner.list("/people", "display_name").await, ["Bo Lund"]);
    app.run(&format!("people repair-directory --space {SPACE} --yes")).ok();
    assert_eq!(app.owner.list("/people", "display_name").await, ["Ada", "Bo Lund"]);
}

#[tokio::test]
async fn an_unusable_message_is_refused_or_stored_and_forms_nothing() {
    let app = app().await;
    for text in [" ".into(), "a".repeat(100_001), "a\0".into()] {
        app.owner
            .post("/messages", message("chat", "2024-03-04", &text))
            .await
            .refused(400, "text");
    }
    for text in
        ["🎉".into(), "私の姉はマヤです。".into(), "my ".repeat(33_000), "'".repeat(100_000)]
    {
        assert!(formed(&app.owner.tell("2024-03-04", &text).await).is_empty());
    }
}

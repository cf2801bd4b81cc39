//! Tests importing WhatsApp exports, the archives of chat exports, Apple Mail's files and the text
//! of SMS backups.

use std::io::{Cursor, Write};

use kith_tests::{
    App, SPACE, id,
    letters::{ME, counts, letter, mbox},
    texts,
};
use serde_json::{Value, json};

use crate::app;

const AS_VI: &str = "--all --me Vi";
const CHAT: &str = "14/03/2025, 09:00 - Messages and calls are end-to-end encrypted.
14/03/2025, 09:05 - Vi: Is the loom mended?
14/03/2025, 09:06 - Bo: ok
14/03/2025, 09:06 - Bo: ok
15/03/2025, 18:00 - Bo: <Media omitted>
";

async fn names(app: &App) -> Vec<String> {
    app.owner.list("/people", "display_name").await
}

async fn history(app: &App, name: &str) -> Vec<Value> {
    app.owner.all(&format!("/people/{}/history", app.owner.person_called(name).await)).await
}

/// The speaker of each passage that a search finds.
async fn speakers_of(app: &App, words: &str) -> Vec<Value> {
    let found = app.owner.search(words, "").await;
    kith_tests::items(&found).iter().map(|hit| hit["speaker"].clone()).collect()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[tokio::test]
async fn a_later_whatsapp_export_adds_only_its_new_messages() {
    let app = app().await;
    app.file("chat.txt", CHAT);
    assert_eq!(counts(&app.import("chat.txt", AS_VI)), [5, 4, 0, 1, 0, 0]);
    assert_eq!(speakers_of(&app, "media omitted encrypted").await.len(), 0);

    let later = format!(
        "{CHAT}16/03/2025, 08:00 - Bo: The heddle broke\n\
         16/03/2025, 08:01 - Bo: note.eml (file attached)\n"
    );
    let shared_mail = letter(1, ME, "Ines Roe <ines@example.org>", "", "Shared");
    let files = [
        ("IMG-20250315-WA0001.jpg", &b"\xff\xd8\xff\xe0"[..]),
        ("note.eml", shared_mail.as_bytes()),
        ("renamed.txt", later.as_bytes()),
    ];
    app.file("later.zip", zipped(&files));
    assert_eq!(counts(&app.import("later.zip", "--all")), [7, 2, 4, 1, 0, 0]);
    assert_eq!(names(&app).await, ["Bo"]);
    let history = history(&app, "Bo").await;
    assert_eq!(history.len(), 6);
    assert_eq!(history[5]["occurred_at"], "2025-03-14T09:05:00Z");
    assert_eq!(history[5]["direction"], "outgoing");
    assert_eq!(speakers_of(&app, "heddle").await[0], "Bo");
    app.assert_verified().await;
}

#[tokio::test]
async fn a_chat_that_leaves_the_owner_or_the_dates_open_asks_for_the_option() {
    let app = app().await;
    let path = app.file("chat.txt", "02/03/2025, 09:05 - Vi: Hi\n02/03/2025, 09:06 - Bo: Hello\n");
    for (options, wanted) in [("--all", "--me"), (AS_VI, "--date-order")] {
        let run = app.run(&format!("import {} --space {SPACE} {options}", path.display()));
        assert!(run.code != 0 && run.stderr.contains(wanted), "{run:?}");
    }
    app.import("chat.txt", &format!("{AS_VI} --date-order month-first"));
    assert_eq!(history(&app, "Bo").await[0]["occurred_at"], "2025-02-03T09:06:00Z");
}

#[tokio::test]
async fn you_in_a_group_chat_is_not_taken_for_the_owner() {
    let app = app().await;
    let chat = |thing: &str| {
        format!(
            "14/03/2025, 09:05 - Vi: Hi\n\
             14/03/2025, 09:06 - Bo Lund: I will send you the {thing} tomorrow.\n"
        )
    };
    app.file("chats/one.txt", chat("pattern"));
    app.file("chats/group.txt", chat("invoice") + "14/03/2025, 09:07 - Ines Roe: Thanks\n");
    app.import("chats", AS_VI);
    assert_eq!(names(&app).await, ["Bo Lund", "Ines Roe"]);
    let believed = json!(app.owner.all("/memories").await).to_string();
    assert!(believed.contains("pattern") && !believed.contains("invoice"), "{believed}");
}

#[tokio::test]
async fn a_forgotten_chat_partner_does_not_come_back_with_a_later_export() {
    for name in ["Bo Lund", "Mum"] {
        let app = app().await;
        let chat = CHAT.replace("Bo:", &format!("{name}:"));
        app.file("chat.txt", &chat);
        app.import("chat.txt", AS_VI);
        app.owner.erase("person", &app.owner.person_called(name).await, true).await;
        app.file("chat.txt", format!("{chat}16/03/2025, 08:00 - {name}: The heddle broke\n"));
        assert_eq!(app.import("chat.txt", AS_VI)["imported"], 0, "{name}");
        assert!(names(&app).await.is_empty());
    }
}

#[tokio::test]
async fn a_chat_can_be_excluded_by_its_partner_and_undone() {
    let app = app().await;
    app.file("chats/a.txt", CHAT);
    app.file("chats/b.txt", CHAT.replace("Bo:", "+1 202-555-0101:"));
    let import = app.import("chats", &format!("{AS_VI} --exclude +12025550101"));
    assert_eq!(counts(&import), [10, 4, 0, 2, 4, 0]);
    app.owner.erase("import", &id(&import), false).await;
    assert!(names(&app).await.is_empty());
}

#[tokio::test]
async fn the_other_files_of_a_chat_export_are_not_failures_even_in_a_zip_inside_a_zip() {
    let app = app().await;
    let turn = json!({"uuid": "1", "sender": "human", "text": "Hello"});
    let conversations = json!([{"uuid": "7", "chat_messages": [turn]}]).to_string();
    let inner = zipped(&[
        ("chat.html", b"<!DOCTYPE html><html></html>"),
        ("conversations-000.json", conversations.as_bytes()),
        ("message_feedback.json", b"[]"),
        ("images/1.webp", b"RIFF\0\0"),
        ("user.json", b"{\"id\": \"u\"}"),
    ]);
    let outer = [("report.html", &b"<html>"[..]), ("Activity/Conversations_1.zip", &inner)];
    app.file("export.zip", zipped(&outer));
    assert_eq!(counts(&app.import("export.zip", "--all")), [1, 1, 0, 0, 0, 0]);

    app.file("mixed/conversations.json", &conversations);
    app.file("mixed/old.pst", "!BDN");
    app.file("mixed/users.json", "[{\"uuid\": \"u\"}]");
    assert_eq!(counts(&app.import("mixed", "--all")), [2, 0, 1, 0, 0, 1]);
}

#[tokio::test]
async fn a_mail_from_apple_mail_is_a_duplicate_of_its_copy_in_an_mbox() {
    let app = app().await;
    let mail = letter(1, ME, "Bo Lund <bo@example.net>", "", "It is mended.");
    let file = format!("{}\n{mail}<?xml version=\"1.0\"?>\n<plist><dict/></plist>\n", mail.len());
    app.file("V10/Sent Messages.mbox/Info.plist", "<plist/>");
    app.file("V10/Sent Messages.mbox/A/Data/Attachments/7/2/plan.pdf", "%PDF");
    app.file("V10/Sent Messages.mbox/A/Data/Messages/7.emlx", file);
    assert_eq!(counts(&app.import("V10", "--all")), [1, 1, 0, 0, 0, 0]);
    assert_eq!(names(&app).await, ["Bo Lund"]);
    app.file("copy.mbox", mbox(&[mail]));
    assert_eq!(counts(&app.import("copy.mbox", "--all")), [1, 0, 1, 0, 0, 0]);
}

#[tokio::test]
async fn the_words_of_texts_are_added_on_request_and_can_then_be_found() {
    let app = app().await;
    let sms = |mailbox, body| {
        format!(
            r#"<sms address="+12025550101" contact_name="Bo Lund" date="170000000{mailbox}000"
                type="{mailbox}" body="{body}"/>"#
        )
    };
    app.file("sms.xml", format!("<smses>{}{}</smses>", sms(1, "The heddle broke"), sms(2, "Oh")));
    app.import("sms.xml", "--all");
    assert_eq!(speakers_of(&app, "heddle").await.len(), 0);
    assert_eq!(counts(&app.import("sms.xml", "--all --with-text")), [2, 2, 0, 0, 0, 0]);
    assert_eq!(counts(&app.import("sms.xml", "--all --with-text")), [2, 0, 2, 0, 0, 0]);
    assert_eq!(speakers_of(&app, "heddle").await[0], "Bo Lund");
    assert_eq!(texts(&history(&app, "Bo Lund").await, "direction"), ["outgoing", "incoming"]);
    app.assert_verified().await;
}

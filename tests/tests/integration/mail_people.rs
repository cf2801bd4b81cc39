//! Tests whom an import of mail adds to the directory, and under which names.

use kith_tests::{
    App, SPACE,
    letters::{ME, counts, letter, mbox},
    texts,
};
use serde_json::Value;

use crate::app;

const ALL: &str = "--all --me vi@example.org";

async fn names(app: &App) -> Vec<String> {
    app.owner.list("/people", "display_name").await
}

async fn history(app: &App, name: &str) -> Vec<Value> {
    app.owner.all(&format!("/people/{}/history", app.owner.person_called(name).await)).await
}

#[tokio::test]
async fn people_join_under_their_names_and_services_do_not_whatever_the_stored_policy() {
    let app = app().await;
    app.file("policy.toml", "role_mailboxes = [\"rota\"]\ngroup_words = [\"bank\", \"via\"]");
    let policy = app.folder.path().join("policy.toml");
    app.run(&format!("policy apply {} --space {SPACE}", policy.display())).ok();
    let recipients = [
        "Achterberg, Ines, MBA <ines@example.org>",
        "\"Dr. Bo Lund | Norvik\" <bo@example.net>",
        "=?utf-8?Q?Zo=C3?= =?utf-8?Q?=AB_Oak?= <zo@example.net>",
        "Tjark Bank <tjark@example.net>",
        "Norvik Bank <loans@norvik.example>",
        "asiakaspalvelu@example.net, non-rispondere@example.net",
    ];
    let mut mails = recipients.map(|to| letter(1, ME, to, "", "Hello")).to_vec();
    mails.push(letter(2, ME, "u81@example.net", "Subject: Unsubscribe\n", ""));
    app.file("box", mbox(&mails));
    app.import("box", ALL);
    assert_eq!(names(&app).await, ["Bo Lund", "Ines Achterberg", "Tjark Bank", "Zoë Oak"]);
}

#[tokio::test]
async fn labels_in_an_unknown_language_show_the_owner_and_their_drafts() {
    let app = app().await;
    let bo = "Bo Lund <bo@example.net>";
    let delivered = "X-Gmail-Labels: Mewnflwch\nReturn-Path: <bo@example.net>\n";
    let mails = [
        letter(1, bo, ME, delivered, "Is the boat sold?"),
        letter(2, ME, bo, "X-Gmail-Labels: Anfonwyd\n", "Not yet."),
        letter(3, ME, bo, "X-Gmail-Labels: Anfonwyd\n", "Now it is."),
        letter(4, ME, "Cy Oak <cy@example.net>", "X-Gmail-Labels: Drafftiau\n", "Never sent"),
    ];
    app.file("box", mbox(&mails));
    let report = app.import("box", "--all");
    assert_eq!(counts(&report), [4, 3, 0, 1, 0, 0]);
    assert!(report["warnings"].to_string().contains("left out as a draft"), "{report}");
    assert_eq!(names(&app).await, ["Bo Lund"]);
}

#[tokio::test]
async fn sent_mail_from_a_directory_entry_is_the_owners() {
    let app = app().await;
    let from = "\"Tormar, Vi\" </O=NORVIK/OU=FIRST GROUP/CN=RECIPIENTS/CN=VI>";
    let wrapped = "Vi Tormar <IMCEAEX-_O=NORVIK_CN=VI@example.org>";
    let mails =
        [from, wrapped].map(|from| letter(1, from, "Bo Lund <bo@example.net>", "", "Hello"));
    app.file("Sent.mbox", mbox(&mails));
    let report = app.import("Sent.mbox", ALL);
    assert!(!report.to_string().contains("nobody joins"), "{report}");
    assert_eq!(texts(&history(&app, "Bo Lund").await, "direction"), ["outgoing", "outgoing"]);
    let unresolved = app.owner.all("/mentions").await;
    assert!(unresolved.is_empty(), "{unresolved:?}");
}

#[tokio::test]
async fn a_second_name_finds_the_same_person_and_a_third_person_stays_apart() {
    let app = app().await;
    let mails = [
        letter(1, ME, "Papa <heron@example.net>", "", "Hello"),
        letter(2, "Tjark Tormar <heron@example.net>", ME, "", "Hello yourself"),
        letter(3, "Oriel Tormar <heron@example.net>", ME, "", "I borrowed his mail"),
    ];
    app.file("box", mbox(&mails));
    app.import("box", ALL);
    assert_eq!(app.owner.list("/people?text=Tjark", "display_name").await, ["Papa"]);
    assert_eq!(texts(&history(&app, "Papa").await, "summary"), ["Hello yourself", "Hello"]);
    app.assert_verified().await;
}

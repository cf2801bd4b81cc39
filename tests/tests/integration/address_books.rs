//! Tests what the cards of an address book do to the memory, and that undoing and forgetting take it
//! all back.

use kith_tests::{
    App, SPACE, id, items,
    letters::{ME, letter, mbox},
    texts,
};
use serde_json::{Value, json};

use crate::app;

const ALL: &str = "--all --me vi@example.org";
const INES: &str = "UID:urn:example:card:ines\nFN:Ines Achterberg\nEMAIL:iachter@example.org";
const BO: &str = "FN:Bo Lund\nEMAIL:blund@example.net\nTEL:+447700900123";

/// Imports a file of cards, each of which is given as its lines.
fn import_cards(app: &App, cards: &[&str]) -> Value {
    let card = |lines: &&str| format!("BEGIN:VCARD\nVERSION:4.0\n{lines}\nEND:VCARD\n");
    app.file("book.vcf", cards.iter().map(card).collect::<String>());
    app.import("book.vcf", ALL)
}

fn undo(app: &App, import: &Value) {
    let undone = app.run(&format!("import undo {} --space {SPACE} --json", id(import))).json();
    assert_eq!(undone["state"], "completed");
}

async fn names(app: &App) -> Vec<String> {
    app.owner.list("/people", "display_name").await
}

async fn profile(app: &App, name: &str) -> String {
    let person = app.owner.person_called(name).await;
    app.owner.get(&format!("/people/{person}")).await.ok().to_string()
}

/// Checks that no event in the log holds any of some words.
async fn assert_erased(app: &App, words: &[&str]) {
    let events = app.events().await;
    for revision in events.iter().filter_map(|event| event.revision().unwrap()) {
        let content = String::from_utf8(revision.encode()).unwrap();
        assert!(!words.iter().any(|word| content.contains(word)), "{content}");
    }
    app.assert_verified().await;
}

#[tokio::test]
async fn a_card_is_searchable_and_its_birthday_reaches_the_agenda_but_a_secret_is_not_stored() {
    let app = app().await;
    let ines = format!("{INES}\nBDAY:--0609\nNOTE:Keeps bees on the roof.");
    import_cards(&app, &[&ines, &format!("{BO}\nNOTE:The door PIN is 4417-kestrel.")]);

    assert!(!items(&app.owner.search("bees", "").await).is_empty());
    let agenda = app.owner.get("/agenda?as_of=2099-06-08T12:00:00Z").await.ok();
    assert_eq!(agenda["birthdays"][0]["person"]["display_name"], "Ines Achterberg");
    assert_erased(&app, &["kestrel"]).await;
}

#[tokio::test]
async fn undo_leaves_nothing_that_only_the_cards_gave() {
    let app = app().await;
    let mails = [
        letter(1, ME, "iachter@example.org", "Subject: Loom\n", "It is mended."),
        letter(2, "blund@example.net", ME, "Subject: Boat\n", "We have not met."),
    ];
    app.file("box", mbox(&mails));
    app.import("box", ALL);
    let before = app.owner.directory_with_history().await;
    let ines = format!("{INES}\nTEL:+447700900456\nORG:Norvik\nBDAY:19880609");
    let cards = [ines.as_str(), BO, "FN:Cy Odell\nRELATED;TYPE=friend;VALUE=text:Bo Lund"];
    let import = import_cards(&app, &cards);
    assert_eq!(names(&app).await, ["Bo Lund", "Cy Odell", "Ines Achterberg"]);
    let with_cards = app.owner.directory_with_history().await;
    assert!(with_cards.to_string().contains("We have not met."));

    undo(&app, &import);

    assert_eq!(app.owner.directory_with_history().await, before);
    assert_erased(&app, &["Achterberg", "Bo Lund", "Odell", "7700900", "Norvik", "1988-06"]).await;
    import_cards(&app, &cards);
    assert_eq!(app.owner.directory_with_history().await, with_cards);
}

#[tokio::test]
async fn undoing_either_version_of_a_card_leaves_the_other() {
    for (undone, gone, left) in [
        (0, ["Norvik", "447700900111"], ["Larkfield", "447700900222"]),
        (1, ["Larkfield", "447700900222"], ["Norvik", "447700900111"]),
    ] {
        let app = app().await;
        let imports = [
            import_cards(&app, &[&format!("{INES}\nORG:Norvik\nTEL:+447700900111")]),
            import_cards(&app, &[&format!("{INES}\nORG:Larkfield\nTEL:+447700900222")]),
        ];

        undo(&app, &imports[undone]);

        let shown = profile(&app, "Ines Achterberg").await;
        assert!(left.iter().chain(&["iachter@"]).all(|word| shown.contains(word)), "{shown}");
        assert_erased(&app, &gone).await;
        undo(&app, &imports[1 - undone]);
        assert_erased(&app, &["Achterberg", "iachter"]).await;
    }
}

#[tokio::test]
async fn forgetting_a_person_erases_their_card_and_no_edit_of_it_brings_them_back() {
    let app = app().await;
    import_cards(&app, &[&format!("{INES}\nNOTE:Keeps bees."), BO]);

    app.owner.erase("person", &app.owner.person_called("Ines Achterberg").await, false).await;

    for edit in [
        INES,
        "UID:urn:example:card:ines\nFN:Nessa Holt\nEMAIL:nessa@example.org",
        "FN:Ines Achterberg\nEMAIL:nessa@example.org",
        "FN:Nessa Holt\nEMAIL:iachter@example.org",
    ] {
        assert_eq!(import_cards(&app, &[edit])["suppressed"], 1, "{edit}");
    }
    let related = "RELATED;TYPE=friend;VALUE=text:Ines Achterberg\nNOTE:Met via Ines Achterberg.";
    assert_eq!(import_cards(&app, &[&format!("{BO}\n{related}")])["imported"], 1);
    assert_eq!(names(&app).await, ["Bo Lund"]);
    assert_erased(&app, &["Achterberg", "iachter", "bees", "Nessa"]).await;
}

#[tokio::test]
async fn a_removed_claim_does_not_come_back_with_an_edited_card() {
    let app = app().await;
    let ines = format!("{INES}\nNOTE:Keeps bees.");
    import_cards(&app, &[&ines]);
    let facts = format!("/people/{}/facts", app.owner.person_called("Ines Achterberg").await);
    let note = app.owner.all(&facts).await.remove(0);
    app.owner.erase("assertion", &id(&note), false).await;

    let import = import_cards(&app, &[&format!("{ines}\nTEL:+447700900456")]);

    assert_eq!(import["imported"], json!(1));
    assert_eq!(texts(&app.owner.all(&facts).await, "statement"), [""; 0]);
    assert!(items(&app.owner.search("bees", "").await).is_empty());
}

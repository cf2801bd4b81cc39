//! Tests importing calendars: meetings in history and search, later exports, undoing and forgetting.

use kith_tests::{App, SPACE, id, items, letters::counts, texts};
use serde_json::Value;

use crate::app;

const ALL: &str = "--all --me vi@example.org";
const VI: &str = "CN=Vi Tormar:mailto:vi@example.org";
const BO: &str = "CN=Bo Lund:mailto:bo@example.net";
const INES: &str = "CN=\"Achterberg, Ines\":mailto:ines@example.org";

fn calendar(name: &str, events: &[String]) -> String {
    let events = events.concat();
    format!("BEGIN:VCALENDAR\nX-WR-CALNAME:{name}\n{events}END:VCALENDAR\n").replace('\n', "\r\n")
}

/// An event whose organizer is the first of its people.
fn event(title: &str, people: &[&str], lines: &str) -> String {
    let attendees: String = people.iter().map(|one| format!("ATTENDEE;{one}\n")).collect();
    let organizer = people[0];
    format!(
        "BEGIN:VEVENT\nUID:{title}@example.org\nSUMMARY:{title}\nORGANIZER;{organizer}\n\
        {attendees}{lines}\nEND:VEVENT\n"
    )
}

/// A weekly meeting with Bo. The clocks change between its second and third occurrence.
fn rowing(count: usize) -> String {
    let rule = format!("RRULE:FREQ=WEEKLY;COUNT={count}");
    event("Rowing", &[VI, BO], &format!("DTSTART;TZID=Europe/Oslo:20240321T100000\n{rule}"))
}

fn weaving() -> String {
    let lines = "DTSTART:20240301T120000Z\nDESCRIPTION:Bring the shuttle.\nLOCATION:Old mill";
    event("Weaving", &[INES, VI, BO], lines)
}

async fn names(app: &App) -> Vec<String> {
    app.owner.list("/people", "display_name").await
}

async fn history(app: &App, name: &str) -> Vec<Value> {
    app.owner.all(&format!("/people/{}/history", app.owner.person_called(name).await)).await
}

async fn is_found(app: &App, word: &str) -> bool {
    !items(&app.owner.search(word, "").await).is_empty()
}

#[tokio::test]
async fn past_meetings_appear_in_history_and_search_and_the_others_do_not() {
    let app = app().await;
    let cy = "CN=Cy Odell:mailto:cy@example.org";
    let start = "DTSTART:20240302T120000Z";
    let events = [
        rowing(3),
        weaving(),
        event("Curling", &[VI, cy], &format!("{start}\nSTATUS:CANCELLED")),
        event("Fencing", &[cy, &format!("PARTSTAT=DECLINED;{VI}")], start),
        event("Skating", &[VI, cy], "DTSTART:29990101T120000Z"),
        event("Dentist", &[VI], start),
    ];
    app.file("vi.ics", calendar("vi@example.org", &events));
    let import = app.import("vi.ics", "--all");
    assert_eq!(counts(&import), [8, 4, 0, 4, 0, 0]);
    assert_eq!(import["me"][0], "vi@example.org");
    assert_eq!(names(&app).await, ["Bo Lund", "Ines Achterberg"]);
    let his = history(&app, "Bo Lund").await;
    assert_eq!(
        texts(&his, "occurred_at"),
        ["04-04T08", "03-28T09", "03-21T09", "03-01T12"].map(|hour| format!("2024-{hour}:00:00Z"))
    );
    assert_eq!(texts(&his, "kind"), ["meeting"; 4]);
    assert_eq!(his[3]["summary"], "Weaving — Bring the shuttle. Place: Old mill");
    for word in ["rowing", "weaving", "shuttle", "mill"] {
        assert!(is_found(&app, word).await, "{word}");
    }
    for word in ["curling", "fencing", "skating", "dentist"] {
        assert!(!is_found(&app, word).await, "{word}");
    }
    app.assert_verified().await;
}

#[tokio::test]
async fn a_later_export_adds_only_new_occurrences_and_can_be_undone() {
    let app = app().await;
    app.file("first.ics", calendar("Home", &[rowing(2)]));
    let in_outlook = rowing(3).replace("Europe/Oslo", "W. Europe Standard Time");
    app.file("later.ics", calendar("Work", &[weaving(), in_outlook]));
    let first = app.import("first.ics", ALL);
    let before = app.owner.directory_with_history().await;
    let later = app.import("later.ics", ALL);
    assert_eq!(counts(&later), [4, 2, 2, 0, 0, 0]);
    assert_eq!(history(&app, "Bo Lund").await.len(), 4);

    app.run(&format!("import undo {} --space {SPACE}", id(&later))).ok();
    assert_eq!(app.owner.directory_with_history().await, before);
    assert!(!is_found(&app, "shuttle").await);
    app.run(&format!("import undo {} --space {SPACE}", id(&first))).ok();
    assert!(names(&app).await.is_empty());
    assert_eq!(counts(&app.import("later.ics", ALL)), [4, 4, 0, 0, 0, 0]);
    app.assert_verified().await;
}

#[tokio::test]
async fn a_forgotten_attendee_does_not_come_back_and_the_others_keep_the_meeting() {
    let app = app().await;
    app.file("first.ics", calendar("Home", &[rowing(2), weaving()]));
    app.import("first.ics", ALL);
    app.owner.erase("person", &app.owner.person_called("Bo Lund").await, true).await;

    let dyeing = event("Dyeing", &[VI, INES, BO], "DTSTART:20240501T120000Z");
    app.file("later.ics", calendar("Home", &[rowing(3), weaving(), dyeing]));
    let later = app.import("later.ics", ALL);
    assert_eq!(later["imported"], 1, "{later}");
    assert_eq!(names(&app).await, ["Ines Achterberg"]);
    let hers = history(&app, "Ines Achterberg").await;
    assert_eq!(hers[0]["occurred_at"], "2024-05-01T12:00:00Z");
    assert!(!Value::from(hers).to_string().contains("Lund"));
    for word in ["rowing", "Lund"] {
        assert!(!is_found(&app, word).await, "{word}");
    }
    app.assert_verified().await;
}

#[tokio::test]
async fn naming_the_owners_address_later_lets_the_attendees_join() {
    let app = app().await;
    app.file("vi.ics", calendar("Home", &[rowing(2), weaving()]));
    let unnamed = app.import("vi.ics", "--all");
    assert!(unnamed["warnings"][0].as_str().unwrap().contains("which attendee"));
    assert!(names(&app).await.is_empty());
    assert_eq!(counts(&app.import("vi.ics", ALL)), [3, 0, 3, 0, 0, 0]);
    assert_eq!(names(&app).await, ["Bo Lund", "Ines Achterberg"]);
    assert_eq!(history(&app, "Bo Lund").await.len(), 3);
    app.assert_verified().await;
}

#[tokio::test]
async fn a_colleagues_calendar_does_not_make_them_the_owner() {
    let app = app().await;
    app.file("vi.ics", calendar("vi@example.org", &[rowing(1)]));
    app.import("vi.ics", "--all");
    let without_owner = event("Dyeing", &[BO, INES], "DTSTART:20240501T120000Z");
    app.file("bo.ics", calendar("bo@example.net", &[weaving(), without_owner]));
    let shared = app.import("bo.ics", "--all");
    assert_eq!(counts(&shared), [2, 1, 0, 1, 0, 0]);
    assert!(shared["warnings"][0].as_str().unwrap().contains("not known as yours"));
    assert_eq!(names(&app).await, ["Bo Lund", "Ines Achterberg"]);
    assert_eq!(history(&app, "Bo Lund").await.len(), 2);
}

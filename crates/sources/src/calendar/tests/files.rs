//! Tests files as they are saved or damaged, and the digests of their meetings.

use kith_domain::limits;

use super::*;
use crate::calendar::is_calendar;

fn digests(content: &str) -> Vec<String> {
    stored(content).into_iter().map(|message| message.digest).collect()
}

#[test]
fn the_bytes_behind_a_digest_never_change() {
    let series = |start: &str| meeting(&format!("DTSTART{start}\nRRULE:FREQ=DAILY;COUNT=1"));
    let single = meeting("DTSTART:20250311T170000Z\nSUMMARY:Boat trip");
    for (content, bytes) in [
        (single.clone(), "meeting\0boat@example.org\0\0"),
        (single.replace("boat@example.org", "17"), "meeting\x0017\x0020250311T170000Z\0"),
        (single.replace("UID:boat@example.org\n", ""), "meeting\0Boattrip\x0020250311T170000Z\0"),
        (
            series(";TZID=Europe/Oslo:20250311T180000"),
            "meeting\0boat@example.org\x0020250311T170000Z\0",
        ),
        (series(":20250311T180000"), "meeting\0boat@example.org\x0020250311T180000\0"),
        (series(";VALUE=DATE:20250311"), "meeting\0boat@example.org\x0020250311\0"),
        (
            series(":20250311").replace("boat@example.org", "b7_R20250301T090000@google.com"),
            "meeting\0b7@google.com\x0020250311\0",
        ),
    ] {
        assert_eq!(digests(&content), [blake3::hash(bytes.as_bytes()).to_string()], "{content}");
    }
}

#[test]
fn an_occurrence_keeps_its_digest_when_it_is_edited_or_exported_by_another_program() {
    let rule = "RRULE:FREQ=WEEKLY;COUNT=2";
    let first = digests(&meeting(&format!("DTSTART;TZID=Europe/Berlin:20250325T100000\n{rule}")));
    let edited = meeting(&format!(
        "DTSTART;TZID=W. Europe Standard Time:20250325T100000\n{rule}\nSEQUENCE:3\nSUMMARY:New\n\
        ATTENDEE:mailto:cy@example.org"
    ));
    let moved = meeting("RECURRENCE-ID:20250401T080000Z\nDTSTART:20250402T080000Z");
    assert_ne!(first[0], first[1]);
    assert_eq!(digests(&(edited + &moved)), first);
    assert_eq!(digests(&moved), first[1..]);
}

#[test]
fn events_that_wrongly_share_a_uid_stay_apart() {
    let both = meeting("DTSTART:20250301T100000Z") + &meeting("DTSTART:20250302T100000Z");
    assert_eq!(digests(&both.repeat(2)).iter().unique().count(), 2);
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_meeting() {
    let clean = calendar(&meeting("DTSTART:20250311T170000Z\nSUMMARY:Smør og brød"));
    let utf16 = || "\u{feff}".encode_utf16().chain(clean.encode_utf16());
    let inside_character = clean.find('ø').unwrap() + 1;
    let (head, tail) = clean.as_bytes().split_at(inside_character);
    let attachment = format!("ATTACH:{}\nEND:VEVENT", "A".repeat(limits::CALENDAR_EVENT_BYTES));
    let expected = serde_json::to_string(&stored_with(&clean, &options())).unwrap();
    assert!(expected.contains("Smør og brød"));
    for (name, file) in [
        ("CRLF", clean.replace('\n', "\r\n").into_bytes()),
        ("CR", clean.replace('\n', "\r").into_bytes()),
        ("blank lines", clean.replace('\n', "\r\n\r\n").into_bytes()),
        ("BOM", format!("\u{feff}{clean}").into_bytes()),
        ("UTF-16LE", utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", utf16().flat_map(u16::to_be_bytes).collect()),
        ("folded", [head, b"\r\n\t", tail].concat()),
        ("folded at a space", clean.replace(" og ", " \n og\n  ").into_bytes()),
        ("padded", clean.replace(" og ", " o\n g ").replace('\n', " \r\n").into_bytes()),
        ("no calendar", clean.replace("BEGIN:VCALENDAR\nVERSION:2.0\n", "").into_bytes()),
        ("lower case", clean.replace("BEGIN:V", "begin:v").replace("END:V", "end:v").into_bytes()),
        ("attachment", clean.replace("END:VEVENT", &attachment).into_bytes()),
    ] {
        assert!(is_calendar(&file[..100]), "{name}");
        let messages = stored_with(file, &options());
        assert_eq!(serde_json::to_string(&messages).unwrap(), expected, "{name}");
    }
}

#[test]
fn a_damaged_event_is_reported_and_the_next_is_read() {
    let start = "DTSTART:20250311T170000Z";
    let sound = meeting(start).replace("boat@", "other@");
    let huge = format!("{start}\nDESCRIPTION:{}", "a".repeat(limits::CALENDAR_EVENT_BYTES));
    let latin = encoding_rs::WINDOWS_1252.encode(&meeting("SUMMARY:Smør")).0.into_owned();
    for (damaged, reason) in [
        (meeting("SUMMARY:Undated").into_bytes(), "date"),
        (meeting("DTSTART:20250231T170000Z").into_bytes(), "date"),
        (meeting(&format!("{start}\nRRULE:FREQ=DAILY\nEXDATE:soon")).into_bytes(), "date"),
        (meeting(start).replace("END:VEVENT\n", "").into_bytes(), "no end"),
        (meeting(start).replace("BEGIN:VEVENT\n", "").into_bytes(), "no beginning"),
        (meeting(&huge).into_bytes(), "limit"),
        (latin, "UTF-8"),
    ] {
        let file = [b"BEGIN:VCALENDAR\n", &damaged[..], sound.as_bytes()].concat();
        let items = read_with(file, &options());
        let [Err(damage), Ok(message)] = &items[..] else { panic!("{reason}: {items:?}") };
        assert!(damage.to_string().contains(reason), "{damage}");
        assert_eq!(message.skip, None);
    }
}

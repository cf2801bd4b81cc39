//! Tests which events are meetings, who is in them, and what they say.

use kith_domain::limits;

use super::*;

const START: &str = "DTSTART:20250310T100000Z";

fn addresses(message: &Message) -> String {
    message.parties().map(|party| &party.address).join(" ")
}

#[test]
fn only_people_who_may_have_come_are_kept() {
    for (line, added) in [
        ("ATTENDEE;PARTSTAT=NEEDS-ACTION:MAILTO:cy@example.org", " cy@example.org"),
        ("ATTENDEE;EMAIL=cy@example.org:/aMTk3/principal/", " cy@example.org"),
        ("ATTENDEE;EMAIL=cy@example.org:mailto:2_abc@imip.me.com", " cy@example.org"),
        ("ATTENDEE:mailto:BO@Example.net\nATTENDEE:mailto:vi@example.org", ""),
        ("ATTENDEE;PARTSTAT=declined:mailto:cy@example.org", ""),
        ("ATTENDEE;PARTSTAT=DELEGATED:mailto:cy@example.org", ""),
        ("ATTENDEE;ROLE=NON-PARTICIPANT:mailto:cy@example.org", ""),
        ("ATTENDEE;CUTYPE=ROOM:mailto:fjord@example.org", ""),
        ("ATTENDEE;CUTYPE=RESOURCE:mailto:van@example.org", ""),
        ("ATTENDEE;CUTYPE=GROUP:mailto:crew@example.org", ""),
        ("ATTENDEE;CN=Blue Fjord:mailto:bf@example.org\nLOCATION:Online\\; Blue Fjord", ""),
        ("ATTENDEE:mailto:c_1@resource.calendar.google.com", ""),
        ("ATTENDEE;CN=Cy Odell:invalid:nomail", ""),
        ("BEGIN:VALARM\nUID:alarm\nATTENDEE:mailto:cy@example.org\nEND:VALARM", ""),
    ] {
        let messages = stored(&meeting(&format!("{START}\n{line}")));
        assert_eq!(
            addresses(&messages[0]),
            format!("vi@example.org bo@example.net{added}"),
            "{line}"
        );
        assert_eq!(messages[0].warnings.len(), usize::from(line.contains("nomail")), "{line}");
    }
}

#[test]
fn an_event_that_was_no_meeting_of_the_owners_is_counted_once_and_not_stored() {
    let daily = format!("{START}\nRRULE:FREQ=DAILY");
    for content in [
        meeting(&format!("{daily}\nSTATUS:CANCELLED")),
        meeting(&format!("{daily}\nSUMMARY:Abgesagt: Boot")),
        meeting(&format!("{daily}\nATTENDEE;PARTSTAT=DECLINED:mailto:VI@example.org")),
        meeting(&format!("{daily}\nATTENDEE;PARTSTAT=DECLINED:mailto:bo@example.net")),
        meeting("DTSTART:20251201T120001Z\nRRULE:FREQ=DAILY"),
        format!("METHOD:CANCEL\n{}", meeting(&daily)),
        format!("METHOD:REPLY\n{}", meeting(&daily)),
        meeting(&daily).replace("VEVENT", "VTODO"),
        event(&daily),
        event("DTSTART;TZID=Nowhere:20250310T100000"),
        event(&format!("{daily}\nORGANIZER:mailto:x@group.calendar.google.com")),
    ] {
        let items = read_with(calendar(&content), &options());
        assert!(matches!(&items[..], [Ok(one)] if one.skip.is_some()), "{content}");
    }
}

#[test]
fn a_calendar_can_say_whose_it_is() {
    let declined = meeting(&format!("{START}\nATTENDEE;PARTSTAT=DECLINED:mailto:vi@example.org"));
    let unknown = ReadOptions { own_addresses: Vec::new(), ..options() };
    for (header, expected) in [
        ("X-WR-CALNAME:vi@example.org", Some("vi@example.org")),
        (
            "X-OWNER;CN=\"Vi Tormar\":mailto:vi@example.org\nX-WR-CALNAME:Work",
            Some("vi@example.org"),
        ),
        ("X-WR-CALNAME:Lunches with vi@example.org", None),
        ("X-WR-CALNAME:a1@group.calendar.google.com", None),
    ] {
        let mut items = read_with(calendar(&format!("{header}\n{declined}")), &unknown);
        let message = items.remove(0).unwrap();
        assert_eq!(message.declared_owner.as_deref(), expected, "{header}");
        assert_eq!(message.skip.is_some(), expected.is_some(), "{header}");
    }
    let anothers = stored(&format!("X-WR-CALNAME:bo@example.net\n{}", meeting(START)));
    assert!(anothers[0].warnings[0].contains("not known as yours"));
}

#[test]
fn the_owner_took_part_in_an_event_that_has_no_organizer() {
    let messages = stored(&event(&format!("{START}\nATTENDEE:mailto:bo@example.net")));
    assert_eq!(addresses(&messages[0]), "bo@example.net vi@example.org");
}

#[test]
fn a_change_keeps_what_it_does_not_restate() {
    let series = meeting(&format!(
        "{START}\nRRULE:FREQ=DAILY;COUNT=2\nSUMMARY:Boat\\, again\nDESCRIPTION:Oars\\nSails\n\
        LOCATION:Pier 4\nATTENDEE;CN=Odell, Cy:mailto:cy@example.org"
    ));
    let messages = stored(&(series + &event("RECURRENCE-ID:20250311T100000Z\nLOCATION:Shed")));
    assert_eq!(messages[0].body, "Oars\nSails\n\nPlace: Pier 4");
    assert_eq!(messages[1].body, "Oars\nSails\n\nPlace: Shed");
    assert_eq!(messages[1].subject, "Boat, again");
    let names = messages[1].parties().map(|party| party.name.as_deref().unwrap());
    assert_eq!(names.collect_vec(), ["Vi Tormar", "Bo Lund", "Odell, Cy"]);
}

#[test]
fn attendees_past_the_limit_are_left_out_with_a_warning() {
    let crowd = (0..limits::PARTICIPANTS).map(|n| format!("ATTENDEE:mailto:p{n}@example.org"));
    let messages = stored(&meeting(&format!("{START}\n{}", crowd.collect_vec().join("\n"))));
    assert_eq!(messages[0].parties().count(), limits::PARTICIPANTS);
    assert!(messages[0].warnings[0].contains("attendees"));
}

//! Tests when the occurrences of a meeting are taken to have been.

use kith_domain::limits;

use super::*;

const WEEKLY: &str = "DTSTART;TZID=Europe/Oslo:20250320T100000\nRRULE:FREQ=WEEKLY;COUNT=3";

/// A zone as Outlook defines it, which is 2 hours ahead of UTC, and 3 from April to September.
fn defined_zone(name: &str) -> String {
    format!(
        "BEGIN:VTIMEZONE\nTZID:{name}\nBEGIN:STANDARD\nDTSTART:16010101T030000\n\
        TZOFFSETFROM:+0300\nTZOFFSETTO:+0200\nRRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=10\nEND:STANDARD\n\
        BEGIN:DAYLIGHT\nDTSTART:16010101T020000\nTZOFFSETFROM:+0200\nTZOFFSETTO:+0300\n\
        RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=4\nEND:DAYLIGHT\nEND:VTIMEZONE\n"
    )
}

#[test]
fn a_series_keeps_its_local_hour_and_follows_its_dates_and_its_end() {
    let oslo = "DTSTART;TZID=Europe/Oslo:20250320T100000";
    let weekly = |end: &str| format!("{oslo}\nRRULE:FREQ=WEEKLY;{end}");
    let with = |line: &str| format!("{WEEKLY}\n{line}");
    for (lines, expected) in [
        (WEEKLY.into(), "03-20T09:00, 03-27T09:00, 04-03T08:00"),
        (weekly("UNTIL=20250327T090000Z"), "03-20T09:00, 03-27T09:00"),
        (weekly("UNTIL=20250327T085959Z"), "03-20T09:00"),
        (weekly("UNTIL=20250327"), "03-20T09:00, 03-27T09:00"),
        (weekly("UNTIL=20250301"), ""),
        (weekly("COUNT=2;BYDAY=FR"), "03-20T09:00, 03-21T09:00"),
        (with("EXDATE:20250320T090000Z,20250403T080000Z"), "03-27T09:00"),
        (with("EXDATE;VALUE=DATE:20250327\nEXDATE:20250403T100000"), "03-20T09:00"),
        (with("EXDATE;TZID=Europe/London:20250327T090000"), "03-20T09:00, 04-03T08:00"),
        (with("EXRULE:FREQ=WEEKLY;INTERVAL=2"), "03-27T09:00"),
        (format!("{oslo}\nRDATE:20250320T090000Z,20250501T120000Z"), "03-20T09:00, 05-01T12:00"),
        (format!("{oslo}\nRDATE;VALUE=PERIOD:20250501T120000Z/PT1H"), "03-20T09:00, 05-01T12:00"),
        (format!("{oslo}\nRDATE;VALUE=DATE:20250501\nEXDATE:20250320T090000Z"), "05-01T08:00"),
        (
            "DTSTART:20251117T120000Z\nRRULE:FREQ=WEEKLY".into(),
            "11-17T12:00, 11-24T12:00, 12-01T12:00",
        ),
        ("DTSTART:20251124T120001Z\nRRULE:FREQ=WEEKLY".into(), "11-24T12:00"),
        (
            "DTSTART;VALUE=DATE:20250310\nRRULE:FREQ=DAILY;UNTIL=20250312T045959Z".into(),
            "03-10T00:00, 03-11T00:00",
        ),
        // The clocks skip the first of these times, and show the second twice.
        ("DTSTART;TZID=Europe/Oslo:20250330T023000".into(), "03-30T01:30"),
        ("DTSTART;TZID=Europe/Oslo:20251026T023000".into(), "10-26T00:30"),
    ] {
        assert_eq!(times_of(&stored(&meeting(&lines))).replace("2025-", ""), expected, "{lines}");
    }
}

#[test]
fn a_changed_occurrence_replaces_the_planned_one_wherever_it_stands() {
    let second = "RECURRENCE-ID;TZID=Europe/Oslo:20250327T100000";
    let moved = "SEQUENCE:4\nDTSTART:20250328T150000Z";
    let with_move = "03-20T09:00, 03-28T15:00, 04-03T08:00";
    let without = "03-20T09:00, 04-03T08:00";
    for (change, expected) in [
        (format!("{second}\n{moved}"), with_move),
        (format!("RECURRENCE-ID:20250327T090000Z\n{moved}"), with_move),
        (format!("RECURRENCE-ID;VALUE=DATE:20250327\n{moved}"), with_move),
        (format!("RECURRENCE-ID;TZID=W. Europe Standard Time:20250327T000000\n{moved}"), with_move),
        (format!("{second}\nDTSTART:20270101T100000Z"), without),
        (format!("{second}\nSTATUS:CANCELLED"), without),
        (
            format!(
                "{second}\n{moved}\n{PEOPLE}\nATTENDEE;PARTSTAT=DECLINED:mailto:vi@example.org"
            ),
            without,
        ),
        (
            "RECURRENCE-ID;RANGE=THISANDFUTURE:20250327T090000Z\nDTSTART:20250327T110000Z".into(),
            "03-20T09:00, 03-27T11:00, 04-03T10:00",
        ),
        (
            "RECURRENCE-ID;RANGE=THISANDFUTURE:20250327T090000Z\nSTATUS:CANCELLED".into(),
            "03-20T09:00",
        ),
    ] {
        let series = meeting(WEEKLY);
        let change = event(&change);
        for file in [
            calendar(&format!("{series}{change}")),
            calendar(&format!("{change}{series}")),
            calendar(&change) + &calendar(&series),
        ] {
            let times = times_of(&stored_with(&file, &options()));
            assert_eq!(times.replace("2025-", ""), expected, "{file}");
        }
    }
}

#[test]
fn only_the_latest_version_of_an_event_counts() {
    let versions = meeting("SEQUENCE:2\nDTSTART:20250302T100000Z")
        + &meeting("SEQUENCE:1\nDTSTART:20250301T100000Z");
    assert_eq!(times_of(&stored(&versions)), "2025-03-02T10:00");
    assert!(stored(&(versions + &meeting("SEQUENCE:3\nSTATUS:CANCELLED"))).is_empty());
}

#[test]
fn a_zone_is_read_from_its_definition_or_by_its_name() {
    for (name, is_defined, expected) in [
        ("Customized Time Zone", true, ["08:00 +02:00", "07:00 +03:00"]),
        ("(UTC+02:00) Øst, Vest", true, ["08:00 +02:00", "07:00 +03:00"]),
        ("Tokyo Standard Time", true, ["08:00 +02:00", "07:00 +03:00"]),
        ("Europe/Oslo", true, ["09:00 +01:00", "08:00 +02:00"]),
        ("Eastern Standard Time", false, ["15:00 -05:00", "14:00 -04:00"]),
        ("India Standard Time", false, ["04:30 +05:30", "04:30 +05:30"]),
        ("(UTC-05:00) Eastern Time (US & Canada)", false, ["15:00 -05:00", "14:00 -04:00"]),
        ("/mozilla.org/20050126_1/Europe/Oslo", false, ["09:00 +01:00", "08:00 +02:00"]),
    ] {
        let lines =
            format!("DTSTART;TZID=\"{name}\":20250110T100000\nRRULE:FREQ=MONTHLY;INTERVAL=6");
        let definition = if is_defined { defined_zone(name) } else { String::new() };
        let messages = stored(&(meeting(&lines) + &definition));
        let shown = messages
            .chunks(1)
            .map(|one| format!("{} {}", &times_of(one)[11..], one[0].timezone.as_ref().unwrap()));
        assert_eq!(shown.collect_vec(), expected, "{name}");
    }
}

#[test]
fn an_unknown_zone_is_reported_and_never_read_as_utc() {
    for name in ["Customized Time Zone", "(UTC+05:30) Øst"] {
        let file = calendar(&meeting(&format!("DTSTART;TZID=\"{name}\":20250110T100000")));
        let items = read_with(file, &options());
        assert!(matches!(&items[..], [Err(damage)] if damage.to_string().contains("time zone")));
    }
}

#[test]
fn a_day_or_a_time_with_no_zone_is_in_the_owners_zone_or_else_in_utc() {
    let outlook_day =
        "DTSTART;TZID=Tokyo Standard Time:20250710T000000\nX-MICROSOFT-CDO-ALLDAYEVENT:TRUE";
    for (lines, zone, expected) in [
        ("DTSTART:20250710T100000", None, "2025-07-10T10:00"),
        ("DTSTART:20250710T100000", Some("America/Chicago"), "2025-07-10T15:00"),
        ("DTSTART:20250710T100000", Some("+05:30"), "2025-07-10T04:30"),
        ("DTSTART;VALUE=DATE:20250710", None, "2025-07-10T00:00"),
        ("DTSTART:20250710", Some("Europe/Oslo"), "2025-07-09T22:00"),
        (outlook_day, Some("America/Chicago"), "2025-07-10T05:00"),
    ] {
        let options = ReadOptions { timezone: zone.map(str::to_owned), ..options() };
        assert_eq!(
            times_of(&stored_with(calendar(&meeting(lines)), &options)),
            expected,
            "{lines}"
        );
    }
}

#[test]
fn a_series_that_is_cut_says_so_once() {
    let limit = limits::SERIES_OCCURRENCES;
    let every = |end: u8| (0..end).join(",");
    let every_second =
        format!("FREQ=YEARLY;BYDAY=MO;BYHOUR={};BYMINUTE={1};BYSECOND={1}", every(24), every(60));
    for (rule, count, warning) in [
        ("FREQ=SECONDLY", limit, Some("limits")),
        (&format!("FREQ=HOURLY;COUNT={limit}"), limit, None),
        ("FREQ=SECONDLY;BYMINUTE=0;BYSECOND=0;BYSETPOS=2", 1, Some("rule")),
        (&every_second, 1, Some("rule")),
        ("FREQ=SOMETIMES", 1, Some("rule")),
        ("RSCALE=HEBREW;FREQ=YEARLY", 1, Some("rule")),
        ("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", 1, None),
    ] {
        let messages = stored(&meeting(&format!("DTSTART:20200101T100000Z\nRRULE:{rule}")));
        let warnings = messages.iter().flat_map(|message| &message.warnings).collect_vec();
        assert_eq!(messages.len(), count, "{rule}");
        assert_eq!(warnings.len(), usize::from(warning.is_some()), "{rule}");
        assert!(warning.is_none_or(|word| warnings[0].contains(word)), "{rule}");
    }
}

//! Tests the reader on calendars that are generated from a seed.

use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};
use time::{Date, Duration, macros::date};

use super::*;

/// The hour in UTC of 10:00 in Oslo in 2025.
fn utc_hour(day: Date) -> u8 {
    if (date!(2025 - 03 - 30)..date!(2025 - 10 - 26)).contains(&day) { 8 } else { 9 }
}

/// The events of a series in which some occurrences are excluded, cancelled or moved, and the times at
/// which it took place.
fn series(random: &mut StdRng, uid: usize) -> (Vec<String>, Vec<String>) {
    let in_oslo =
        |day: Date| format!(";TZID=Europe/Oslo:{}T100000", day.to_string().replace('-', ""));
    let first = date!(2025 - 01 - 01) + Duration::days(random.random_range(0..360));
    let interval = random.random_range(1..20);
    let count = random.random_range(1..15);
    let mut main =
        format!("DTSTART{}\nRRULE:FREQ=DAILY;INTERVAL={interval};COUNT={count}", in_oslo(first));
    let mut events = Vec::new();
    let mut days = Vec::new();
    for day in (0..count).map(|number| first + Duration::days(number * interval)) {
        let id = format!("RECURRENCE-ID{}", in_oslo(day));
        match random.random_range(0..6) {
            0 => main += &format!("\nEXDATE{}", in_oslo(day)),
            1 => events.push(meeting(&format!("{id}\nSTATUS:CANCELLED"))),
            2 => {
                let moved = first + Duration::days(random.random_range(0..60));
                events.push(meeting(&format!("{id}\nSEQUENCE:1\nDTSTART{}", in_oslo(moved))));
                days.push(moved);
            }
            _ => days.push(day),
        }
    }
    events.push(meeting(&main));
    let events = events.iter().map(|event| event.replace("boat@", &format!("boat{uid}@")));
    let past = days.into_iter().filter(|day| *day <= date!(2025 - 12 - 01));
    (events.collect(), past.map(|day| format!("{day}T{:02}:00", utc_hour(day))).collect())
}

#[test]
fn shuffled_series_give_exactly_the_meetings_that_took_place() {
    for seed in 0..200 {
        let mut random = StdRng::seed_from_u64(seed);
        let (events, times): (Vec<_>, Vec<_>) = (0..4).map(|uid| series(&mut random, uid)).unzip();
        let mut events = events.concat();
        events.shuffle(&mut random);
        let messages = stored(&events.concat());
        assert_eq!(times_of(&messages), times.concat().iter().sorted().join(", "), "seed {seed}");
        assert!(messages.iter().map(|message| &message.digest).all_unique(), "seed {seed}");
    }
}

#[test]
fn no_damage_causes_a_panic_or_a_meeting_in_the_future() {
    let pieces = [
        "\n",
        "\n ",
        ":",
        ";",
        "\\",
        "\"",
        "é",
        "9999",
        "0000",
        "-",
        "Z",
        "\nEND:VEVENT\n",
        "\nBEGIN:VALARM\n",
        ";BYDAY=-53MO",
        ";BYSETPOS=-1",
        ";BYWEEKNO=53",
        ";BYHOUR=25",
        ";BYYEARDAY=-366",
        ";FREQ=MONTHLY",
        ";INTERVAL=65535",
        ";RANGE=THISANDFUTURE",
    ];
    for seed in 0..1_000 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut file = calendar(&series(&mut random, 0).0.concat()).into_bytes();
        for _ in 0..random.random_range(1..12) {
            let at = random.random_range(0..file.len());
            let end = file.len().min(at + random.random_range(0..3));
            file.splice(at..end, pieces.choose(&mut random).unwrap().bytes());
        }
        for message in read_with(file, &options()).into_iter().flatten() {
            let is_past = message.at.is_some_and(|at| at <= options().now);
            assert_eq!(is_past, message.skip.is_none(), "seed {seed}");
        }
    }
}

//! Dates and their precision. These need no database.

use kith_domain::{
    Instant,
    dates::{Holds, Period, check_birthday},
};

fn at(time: &str) -> Instant {
    time.parse().unwrap()
}

#[test]
fn a_claim_holds_between_its_bounds_and_maybe_inside_them() {
    use Holds::{Maybe, No, Yes};
    let utc = None;
    let tokyo = Some("Asia/Tokyo");
    let cases = [
        (Some("2024"), None, utc, "2023-12-31T23:59:59Z", No),
        (Some("2024"), None, utc, "2024-01-01", Maybe),
        (Some("2024"), None, utc, "2024-12-31T23:59:59Z", Maybe),
        (Some("2024"), None, utc, "2025-01-01", Yes),
        (Some("2020"), Some("2024-02"), utc, "2024-01-31", Yes),
        (Some("2020"), Some("2024-02"), utc, "2024-02-29", Maybe),
        (Some("2020"), Some("2024-02"), utc, "2024-03-01", No),
        (Some("2024-06-15"), Some("2024-06-15"), utc, "2024-06-15T12:00:00Z", Maybe),
        (Some("2024-06-15T10:00:00+02:00"), None, utc, "2024-06-15T08:00:00Z", Yes),
        (Some("2020"), Some("2024-06-15T08:00:00Z"), utc, "2024-06-15T08:00:00Z", No),
        (Some("2024-06-15"), None, tokyo, "2024-06-14T14:59:59Z", No),
        (Some("2024-06-15"), None, tokyo, "2024-06-14T15:00:00Z", Maybe),
        (Some("2024-06-15"), None, tokyo, "2024-06-15T15:00:00Z", Yes),
        (Some("2024-06-15"), None, Some("-05:00"), "2024-06-15T04:59:00Z", No),
        // Clocks in São Paulo skipped this midnight.
        (Some("2018-11-04"), None, Some("America/Sao_Paulo"), "2018-11-04T02:59:00Z", No),
        (Some("2018-11-04"), None, Some("America/Sao_Paulo"), "2018-11-04T03:00:00Z", Maybe),
        (Some("0001"), Some("9999"), tokyo, "5000-01-01", Yes),
        // The evidence dates from the start of 2022.
        (None, None, utc, "2021-12-31", Maybe),
        (None, None, utc, "2022-01-01", Yes),
        (None, Some("2020"), utc, "2019-01-01", Maybe),
        (None, Some("2020"), utc, "2021-01-01", No),
    ];
    for (from, to, zone, asked, expected) in cases {
        let period = Period::parse(from, to, zone).unwrap();
        assert_eq!(
            period.holds(at(asked), at("2022-01-01")),
            expected,
            "{from:?}..{to:?} at {asked}"
        );
    }
}

#[test]
fn impossible_dates_are_refused() {
    let impossible = [
        "2023-02-29",
        "2024-13",
        "2024-00",
        "0000",
        "24",
        "2024-6",
        "2024-06-",
        "2024-06-15-",
        "+024",
        "2024-06-15T25:00:00Z",
        "2024-06-15T10:00:00",
        "9999-12-31T23:00:00-05:00",
        "June",
        "",
        "２０２４",
    ];
    for date in impossible {
        assert_eq!(
            Period::parse(Some(date), None, None).unwrap_err().field(),
            "valid_from",
            "{date}"
        );
    }
    assert!(Period::parse(Some("2024-06-15"), Some("2024-06-14"), None).is_err());
    assert!(Period::parse(Some("2024-06-15"), Some("2024"), None).is_ok());
}

#[test]
fn a_birthday_needs_no_year() {
    for (birthday, valid) in [
        ("--02-29", true),
        ("1990-04-17", true),
        ("--02-30", false),
        ("1990", true),
        ("--04", false),
    ] {
        assert_eq!(check_birthday(birthday).is_ok(), valid, "{birthday}");
    }
}

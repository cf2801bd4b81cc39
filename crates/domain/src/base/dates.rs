//! Dates that carry their precision, and the one rule for whether something holds at a time.
//!
//! "2024" is kept as the whole of that year, and not as 1 January. A job that began in 2024
//! therefore may hold in June 2024, and surely holds in 2025.

use serde::{Deserialize, Serialize};
use time::{Date, OffsetDateTime, UtcOffset, macros::format_description};
use time_tz::{Offset, OffsetResult, PrimitiveDateTimeExt, TimeZone, Tz};

use super::{
    instant::calendar_span,
    refusal::{Refusal, Result},
};

pub use super::instant::Instant;

const DATE_FORMS: &str = "must be a real date as YYYY, YYYY-MM, YYYY-MM-DD or an RFC 3339 instant";

/// The time zone in which calendar dates begin and end.
#[derive(Clone, Copy)]
pub enum Zone {
    Fixed(UtcOffset),
    Named(&'static Tz),
}

impl Zone {
    /// The zone of a date that is given without one.
    pub const UTC: Zone = Zone::Fixed(UtcOffset::UTC);

    /// Reads an IANA name or an offset such as `+05:30`. No name means UTC.
    pub fn parse(name: Option<&str>) -> Result<Zone> {
        let Some(name) = name else { return Ok(Zone::UTC) };
        let offset = format_description!("[offset_hour sign:mandatory]:[offset_minute]");
        UtcOffset::parse(name, offset)
            .ok()
            .map(Zone::Fixed)
            .or_else(|| time_tz::timezones::get_by_name(name).map(Zone::Named))
            .ok_or_else(|| {
                Refusal::invalid("timezone", "must be an IANA time zone or an offset as +HH:MM")
            })
    }

    /// Returns how many minutes the clocks in this zone are ahead of UTC at an instant.
    pub fn offset_minutes(self, at: Instant) -> i16 {
        self.offset_at(utc_time(at)).whole_minutes()
    }

    fn offset_at(self, utc: OffsetDateTime) -> UtcOffset {
        match self {
            Zone::Fixed(offset) => offset,
            Zone::Named(zone) => zone.get_offset_utc(&utc).to_utc(),
        }
    }

    /// Returns the calendar date in this zone at an instant.
    pub fn date_at(self, at: Instant) -> Date {
        let utc = utc_time(at);
        utc.checked_to_offset(self.offset_at(utc)).unwrap_or(utc).date()
    }

    /// Returns the instant at which a day begins in this zone. `day` is a Julian day number.
    fn start_of(self, day: i32) -> Instant {
        let offset = match self {
            Zone::Fixed(offset) => offset,
            Zone::Named(zone) => {
                let midnight = Date::from_julian_day(day).unwrap_or(Date::MAX).midnight();
                match midnight.assume_timezone(zone) {
                    OffsetResult::Some(time) => time.offset(),
                    OffsetResult::Ambiguous(a, b) => a.min(b).offset(),
                    // The clocks skipped this midnight, so the day began at midnight by the offset
                    // of the day before.
                    OffsetResult::None => {
                        let before = midnight.assume_utc().saturating_sub(time::Duration::DAY);
                        zone.get_offset_utc(&before).to_utc()
                    }
                }
            }
        };
        let utc = Instant::utc_midnight(day).0;
        Instant(utc - i64::from(offset.whole_seconds()) * 1_000_000)
    }
}

fn utc_time(at: Instant) -> OffsetDateTime {
    let utc = OffsetDateTime::from_unix_timestamp(at.0.div_euclid(1_000_000));
    utc.unwrap_or(OffsetDateTime::UNIX_EPOCH)
}

/// A date as it was given, with the span `[from, until)` of UTC that it covers.
///
/// The span is stored so that no later change to time zone data alters what a stored date means.
/// An instant has an empty span.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct When {
    pub text: String,
    pub from: Instant,
    pub until: Instant,
}

impl When {
    /// Reads a year, a month, a day or an RFC 3339 instant. A refusal names `field`.
    pub fn parse(field: &str, text: &str, zone: Zone) -> Result<When> {
        let span = match calendar_span(text) {
            Some(days) => Some((zone.start_of(days.start), zone.start_of(days.end))),
            None => Instant::from_rfc3339(text).filter(|_| text.len() <= 40).map(|at| (at, at)),
        };
        let (from, until) = span.ok_or_else(|| Refusal::invalid(field, DATE_FORMS))?;
        Ok(When { text: text.to_owned(), from, until })
    }

    /// Like [`When::parse`], for a field that may be absent.
    pub fn parse_optional(field: &str, text: Option<&str>, zone: Zone) -> Result<Option<When>> {
        text.map(|text| When::parse(field, text, zone)).transpose()
    }

    /// Returns a date that is exactly one instant.
    pub fn at(instant: Instant) -> When {
        When { text: instant.to_string(), from: instant, until: instant }
    }

    /// Like [`When::at`], but the text has no fraction of a second if that is zero. It suits the
    /// time at which a message was sent.
    pub fn sent(at: Instant) -> When {
        When { text: at.to_string().replace(".000000", ""), ..When::at(at) }
    }

    /// Whether all of this date lies before all of `other`.
    pub fn precedes(&self, other: &When) -> bool {
        self.until <= other.from && self.from < other.from
    }
}

/// Checks a calendar date, or `--MM-DD` for a birthday whose year is unknown.
pub fn check_birthday(text: &str) -> Result<()> {
    let span = match text.strip_prefix("--") {
        // A leap year stands in, so that 29 February passes.
        Some(day) => calendar_span(&format!("2000-{day}")).filter(|_| day.len() == 5),
        None => calendar_span(text),
    };
    let problem = "must be a real date as YYYY, YYYY-MM, YYYY-MM-DD or --MM-DD";
    span.map(drop).ok_or(Refusal::invalid("birthday", problem))
}

vocabulary! {
    /// Whether something was true at the time asked.
    pub enum Holds { No, Maybe, Yes }
}

/// When something was true in the world. A missing bound is unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<When>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<When>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
}

impl Period {
    /// Reads the `valid_from`, `valid_to` and `timezone` fields of a request.
    pub fn parse(from: Option<&str>, to: Option<&str>, timezone: Option<&str>) -> Result<Period> {
        let zone = Zone::parse(timezone)?;
        let period = Period {
            from: When::parse_optional("valid_from", from, zone)?,
            to: None,
            timezone: timezone.map(str::to_owned),
        };
        match When::parse_optional("valid_to", to, zone)? {
            Some(end) => period.ending("valid_to", end),
            None => Ok(period),
        }
    }

    /// Returns this period with a new end. An end before the start is refused in the name of
    /// `field`.
    pub fn ending(&self, field: &str, end: When) -> Result<Period> {
        if self.from.as_ref().is_some_and(|start| end.precedes(start)) {
            return Err(Refusal::invalid(field, "must not be before valid_from"));
        }
        Ok(Period { to: Some(end), ..self.clone() })
    }

    /// Returns the start and the end of the widest span `[start, end)` in which the period may
    /// hold.
    pub fn outer(&self) -> (Instant, Instant) {
        (
            self.from.as_ref().map_or(Instant::MIN, |start| start.from),
            self.to.as_ref().map_or(Instant::MAX, |end| end.until),
        )
    }

    /// Whether the period holds `at` a time. The answer is `Maybe` inside an imprecise bound, such
    /// as during 2024 for a start of "2024". A period with no known start is certain only from
    /// `first_evidence` on.
    pub fn holds(&self, at: Instant, first_evidence: Instant) -> Holds {
        let (earliest, latest) = self.outer();
        let surely_from = self.from.as_ref().map_or(first_evidence, |start| start.until);
        let surely_until = self.to.as_ref().map_or(Instant::MAX, |end| end.from);
        if !(earliest..latest).contains(&at) {
            Holds::No
        } else if (surely_from..surely_until).contains(&at) {
            Holds::Yes
        } else {
            Holds::Maybe
        }
    }
}

/// Returns the offset at the end of an RFC 3339 time, such as `+05:30`, or `None` if the time is in
/// UTC.
pub fn offset_of(time: &str) -> Option<String> {
    let offset = time.get(time.len().checked_sub(6)?..).filter(|_| time.len() > 19)?;
    (offset.starts_with(['+', '-']) && !offset.ends_with("00:00")).then(|| offset.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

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
        for (from, to, zone, time, expected) in cases {
            let period = Period::parse(from, to, zone).unwrap();
            assert_eq!(
                period.holds(at(time), at("2022-01-01")),
                expected,
                "{from:?}..{to:?} at {time}"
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
}

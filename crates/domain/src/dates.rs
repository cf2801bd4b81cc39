//! Instants, dates that carry their precision, and the one rule for whether something holds.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use time::{
    Date, Month, OffsetDateTime, UtcOffset, format_description::well_known::Rfc3339,
    macros::format_description,
};
use time_tz::{Offset, OffsetResult, PrimitiveDateTimeExt, TimeZone, Tz};

use crate::{Refusal, Result};

const DAY: i64 = 86_400_000_000;
const UNIX_JULIAN_DAY: i64 = 2_440_588;
const DATE_FORMS: &str = "must be a real date as YYYY, YYYY-MM, YYYY-MM-DD or an RFC 3339 instant";

/// Microseconds since 1970, in UTC.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Instant(pub i64);

impl Instant {
    pub const MIN: Instant = Instant(i64::MIN);
    pub const MAX: Instant = Instant(i64::MAX);
    /// The time of a message that has no date. It is older than any real one, so it is never fresh.
    pub const UNKNOWN: Instant = Instant(0);

    pub fn known(self) -> Option<Instant> {
        (self != Instant::UNKNOWN).then_some(self)
    }

    /// The day in UTC, as `YYYY-MM-DD`.
    pub fn day(self) -> String {
        self.to_string()[..10].to_owned()
    }

    pub fn minus_days(self, days: usize) -> Instant {
        Instant(self.0.saturating_sub(days as i64 * DAY))
    }

    pub fn plus_days(self, days: u32) -> Instant {
        Instant(self.0.saturating_add(i64::from(days).saturating_mul(DAY)))
    }

    pub fn plus_minutes(self, minutes: usize) -> Instant {
        Instant(self.0.saturating_add(minutes as i64 * 60_000_000))
    }

    fn from_rfc3339(text: &str) -> Option<Instant> {
        let time = OffsetDateTime::parse(text, &Rfc3339).ok()?.checked_to_offset(UtcOffset::UTC)?;
        (time.year() >= 1).then(|| Instant(time.unix_timestamp_nanos().div_euclid(1000) as i64))
    }
}

impl FromStr for Instant {
    type Err = &'static str;

    /// Reads an RFC 3339 time, or a date meaning 00:00 UTC.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Instant::from_rfc3339(text)
            .or_else(|| {
                let (day, _) = calendar_span(text).filter(|_| text.len() == 10)?;
                Some(Zone::UTC.start_of(day))
            })
            .ok_or("must be an RFC 3339 time or a real date as YYYY-MM-DD")
    }
}

impl fmt::Display for Instant {
    /// Always six decimals, so that the text sorts as the instants do.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ok(t) = OffsetDateTime::from_unix_timestamp_nanos(i128::from(self.0) * 1000) else {
            return f.write_str("out of range");
        };
        let (year, month, day) = t.to_calendar_date();
        let (hour, minute, second, micro) = t.to_hms_micro();
        let month = u8::from(month);
        write!(f, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{micro:06}Z")
    }
}

/// The time zone in which calendar dates begin and end.
#[derive(Clone, Copy)]
pub enum Zone {
    Fixed(UtcOffset),
    Named(&'static Tz),
}

impl Zone {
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

    /// How many minutes clocks here are ahead of UTC at an instant.
    pub fn offset_minutes(self, at: Instant) -> i16 {
        self.offset_at(utc_time(at)).whole_minutes()
    }

    fn offset_at(self, utc: OffsetDateTime) -> UtcOffset {
        match self {
            Zone::Fixed(offset) => offset,
            Zone::Named(zone) => zone.get_offset_utc(&utc).to_utc(),
        }
    }

    /// The date here at an instant.
    pub fn date_at(self, at: Instant) -> Date {
        let utc = utc_time(at);
        utc.checked_to_offset(self.offset_at(utc)).unwrap_or(utc).date()
    }

    /// When a Julian day begins here.
    fn start_of(self, day: i32) -> Instant {
        let offset = match self {
            Zone::Fixed(offset) => offset,
            Zone::Named(zone) => {
                let midnight = Date::from_julian_day(day).unwrap_or(Date::MAX).midnight();
                match midnight.assume_timezone(zone) {
                    OffsetResult::Some(time) => time.offset(),
                    OffsetResult::Ambiguous(a, b) => a.min(b).offset(),
                    // Midnight was skipped, so the day began when the old offset reached it.
                    OffsetResult::None => {
                        let before = midnight.assume_utc().saturating_sub(time::Duration::DAY);
                        zone.get_offset_utc(&before).to_utc()
                    }
                }
            }
        };
        let utc = (i64::from(day) - UNIX_JULIAN_DAY) * DAY;
        Instant(utc - i64::from(offset.whole_seconds()) * 1_000_000)
    }
}

fn utc_time(at: Instant) -> OffsetDateTime {
    let utc = OffsetDateTime::from_unix_timestamp(at.0.div_euclid(1_000_000));
    utc.unwrap_or(OffsetDateTime::UNIX_EPOCH)
}

/// The first Julian day of a year, month or day, and the first after it.
fn calendar_span(text: &str) -> Option<(i32, i32)> {
    let mut parts = Vec::new();
    for (part, width) in text.split('-').zip([4, 2, 2, 0]) {
        if part.len() != width || !part.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        parts.push(part.parse::<u16>().ok()?);
    }
    let year = i32::from(*parts.first().filter(|year| **year > 0)?);
    let month = Month::try_from(parts.get(1).map_or(1, |month| *month as u8)).ok()?;
    let day = parts.get(2).map_or(1, |day| *day as u8);
    let first = Date::from_calendar_date(year, month, day).ok()?.to_julian_day();
    let days = match parts.len() {
        1 => time::util::days_in_year(year).into(),
        2 => month.length(year).into(),
        _ => 1,
    };
    Some((first, first + days))
}

/// A date as it was given, with the span `[from, until)` of UTC that it covers.
///
/// The span is stored so that no later change to time zone data alters a fold.
/// An instant has an empty span.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct When {
    pub text: String,
    pub from: Instant,
    pub until: Instant,
}

impl When {
    pub fn parse(field: &str, text: &str, zone: Zone) -> Result<When> {
        let span = match calendar_span(text) {
            Some((first, after)) => Some((zone.start_of(first), zone.start_of(after))),
            None => Instant::from_rfc3339(text).filter(|_| text.len() <= 40).map(|at| (at, at)),
        };
        let (from, until) = span.ok_or_else(|| Refusal::invalid(field, DATE_FORMS))?;
        Ok(When { text: text.to_owned(), from, until })
    }

    pub fn parse_optional(field: &str, text: Option<&str>, zone: Zone) -> Result<Option<When>> {
        text.map(|text| When::parse(field, text, zone)).transpose()
    }

    pub fn at(instant: Instant) -> When {
        When { text: instant.to_string(), from: instant, until: instant }
    }

    /// The time of a message, written without a fraction if it has none.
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

    /// This period with a new end, which `field` supplied.
    pub fn ending(&self, field: &str, end: When) -> Result<Period> {
        if self.from.as_ref().is_some_and(|start| end.precedes(start)) {
            return Err(Refusal::invalid(field, "must not be before valid_from"));
        }
        Ok(Period { to: Some(end), ..self.clone() })
    }

    /// The widest span `[start, end)` in which the period may hold.
    pub fn outer(&self) -> (Instant, Instant) {
        (
            self.from.as_ref().map_or(Instant::MIN, |start| start.from),
            self.to.as_ref().map_or(Instant::MAX, |end| end.until),
        )
    }

    /// Whether the period holds `at` a time. With no known start, it is certain only from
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

/// The offset in which a time was written, unless that is UTC.
pub fn offset_of(time: &str) -> Option<String> {
    let offset = time.get(time.len().checked_sub(6)?..).filter(|_| time.len() > 19)?;
    (offset.starts_with(['+', '-']) && !offset.ends_with("00:00")).then(|| offset.to_owned())
}

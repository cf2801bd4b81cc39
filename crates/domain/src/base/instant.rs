//! A point in time, and how it is read from and written as text.

use std::{fmt, ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};
use time::{Date, Month, OffsetDateTime, UtcOffset, format_description::well_known::Rfc3339};

/// The number of microseconds in a day.
const DAY: i64 = 86_400_000_000;
/// The Julian day number of 1 January 1970.
const UNIX_JULIAN_DAY: i64 = 2_440_588;

/// A point in time, as microseconds since 1970 in UTC.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Instant(pub i64);

impl Instant {
    /// An instant before every real one.
    pub const MIN: Instant = Instant(i64::MIN);
    /// An instant after every real one.
    pub const MAX: Instant = Instant(i64::MAX);
    /// The time of a message that has no date. It is older than any real one, so it is never fresh.
    pub const UNKNOWN: Instant = Instant(0);

    /// Returns the instant, or `None` if it is [`Instant::UNKNOWN`].
    pub fn known(self) -> Option<Instant> {
        (self != Instant::UNKNOWN).then_some(self)
    }

    /// Returns the day in UTC, as `YYYY-MM-DD`.
    pub fn day(self) -> String {
        self.to_string()[..10].to_owned()
    }

    /// Returns the instant that is some days of 24 hours earlier.
    pub fn minus_days(self, days: usize) -> Instant {
        Instant(self.0.saturating_sub(days as i64 * DAY))
    }

    /// Returns the instant that is some days of 24 hours later.
    pub fn plus_days(self, days: u32) -> Instant {
        Instant(self.0.saturating_add(i64::from(days).saturating_mul(DAY)))
    }

    /// Returns the instant that is some minutes later.
    pub fn plus_minutes(self, minutes: usize) -> Instant {
        Instant(self.0.saturating_add(minutes as i64 * 60_000_000))
    }

    /// Returns 00:00 UTC on a day that is given by its Julian day number.
    pub(super) fn utc_midnight(julian_day: i32) -> Instant {
        Instant((i64::from(julian_day) - UNIX_JULIAN_DAY) * DAY)
    }

    /// Reads an RFC 3339 time from the year 1 on, and drops any fraction of a microsecond.
    pub(super) fn from_rfc3339(text: &str) -> Option<Instant> {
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
                let days = calendar_span(text).filter(|_| text.len() == 10)?;
                Some(Instant::utc_midnight(days.start))
            })
            .ok_or("must be an RFC 3339 time or a real date as YYYY-MM-DD")
    }
}

impl fmt::Display for Instant {
    /// Writes RFC 3339 with exactly six decimals, so that the texts sort as the instants do.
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

/// Reads `YYYY`, `YYYY-MM` or `YYYY-MM-DD`, and returns the Julian day numbers that it covers.
pub(super) fn calendar_span(text: &str) -> Option<Range<i32>> {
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
    Some(first..first + days)
}

//! Dates in English, read against the day on which a message was written.
//!
//! "Friday" and "June" can lie on either side of that day, so each date has two readings, and
//! the tense of its clause picks one.

mod absolute;
mod numbers;
mod relative;

use std::{fmt, ops::Range};

use kith_domain::{Instant, dates::Zone};
use time::{Date, Duration, Month};

pub(crate) use self::numbers::cardinal;
use crate::{reading::Tokens, token};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Year,
    Month,
    Day,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Day {
    pub date: Date,
    pub precision: Precision,
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = [4, 7, 10][self.precision as usize];
        let (year, month, day) = self.date.to_calendar_date();
        f.write_str(&format!("{year:04}-{:02}-{day:02}", month as u8)[..length])
    }
}

/// The readings of a date in the past and in the future. Often they are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Readings {
    pub past: Day,
    pub future: Day,
}

impl Readings {
    fn either(past: Date, future: Date, precision: Precision) -> Readings {
        Readings { past: Day { date: past, precision }, future: Day { date: future, precision } }
    }

    fn fixed(date: Date, precision: Precision) -> Readings {
        Readings::either(date, date, precision)
    }

    /// A stretch of days, at the finest precision that holds all of it.
    fn spanning(first: Date, last: Date) -> Option<Readings> {
        let precision =
            if first.month() == last.month() { Precision::Month } else { Precision::Year };
        (first.year() == last.year()).then_some(Readings::fixed(first, precision))
    }
}

#[derive(Clone, Debug)]
pub struct Dated {
    /// Tokens inside the crate, and bytes from [`find`].
    pub range: Range<usize>,
    /// None for words of time that name no date, such as "next time".
    pub readings: Option<Readings>,
    /// Whether it says "the end of".
    pub is_end: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Calendar {
    /// Unknown for a message with no date, in which only whole dates can be read.
    pub today: Option<Date>,
    /// Whether 4/5 is in May.
    pub is_day_first: bool,
}

impl Calendar {
    pub fn at(at: Instant, timezone: Option<&str>) -> Calendar {
        let zone = Zone::parse(timezone).unwrap_or(Zone::UTC);
        let regions = ["Europe/", "Africa/", "Australia/", "Asia/"];
        Calendar {
            today: at.known().map(|at| zone.date_at(at)),
            is_day_first: timezone
                .is_some_and(|name| regions.iter().any(|region| name.starts_with(region))),
        }
    }
}

/// What was read, and the index after it.
type Read<T = Readings> = Option<(T, usize)>;

/// The dates in a text.
pub fn find(text: &str, calendar: Calendar) -> Vec<Dated> {
    let (tokens, sentences) = token::whole(text);
    let each =
        sentences.into_iter().map(|sentence| Tokens(&tokens[sentence])).flat_map(|sentence| {
            in_sentence(sentence, calendar)
                .into_iter()
                .map(move |date| Dated { range: sentence.span(&date.range), ..date })
        });
    each.collect()
}

pub(crate) fn in_sentence(sentence: Tokens, calendar: Calendar) -> Vec<Dated> {
    let mut found = Vec::new();
    let mut at = 0;
    while at < sentence.0.len() {
        let Some(date) = relative::date(sentence, at, calendar) else {
            at += 1;
            continue;
        };
        at = date.range.end.max(at + 1);
        found.push(date);
    }
    found
}

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

fn month_named(word: &str) -> Option<Month> {
    let is_it = |name: &&str| {
        word.len() >= 3
            && name.starts_with(word)
            && (word.len() == 3 || word == *name || word == "sept")
    };
    Month::try_from(MONTHS.iter().position(is_it)? as u8 + 1).ok()
}

/// With Monday as 0.
fn weekday_named(word: &str) -> Option<i64> {
    let is_short = word.len() == 3 || ["tues", "weds", "thur", "thurs"].contains(&word);
    WEEKDAYS
        .iter()
        .position(|name| word == *name || is_short && word.get(..3) == name.get(..3))
        .map(|day| day as i64)
}

pub(crate) fn is_calendar_word(word: &str) -> bool {
    month_named(word).is_some() && !["may", "mar", "jun", "jan"].contains(&word)
        || WEEKDAYS.contains(&word)
}

fn plus_days(date: Date, days: i64) -> Option<Date> {
    date.checked_add(Duration::days(days)).filter(|date| date.year() > 0)
}

fn plus_months(date: Date, months: i64) -> Option<Date> {
    let count = i64::from(date.year()) * 12 + date.month() as i64 - 1 + months;
    let year = i32::try_from(count / 12).ok().filter(|year| *year > 0)?;
    let month = Month::try_from((count % 12) as u8 + 1).ok()?;
    Date::from_calendar_date(year, month, date.day().min(month.length(year))).ok()
}

fn monday_of(date: Date) -> Option<Date> {
    plus_days(date, -i64::from(date.weekday().number_days_from_monday()))
}

/// The last of some candidates before today, and the first from today on.
fn nearest(
    today: Date,
    precision: Precision,
    candidates: impl Iterator<Item = Date> + Clone,
) -> Option<Readings> {
    let start = if precision == Precision::Month { today.replace_day(1).ok()? } else { today };
    let past = candidates.clone().filter(|date| *date <= start).max()?;
    Some(Readings::either(past, candidates.filter(|date| *date >= start).min()?, precision))
}

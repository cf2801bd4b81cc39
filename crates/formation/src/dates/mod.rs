//! Finds dates in English text, and resolves them against the day on which the text was written.
//!
//! "Friday" and "June" can be before or after that day, so each date has a past and a future
//! reading. The caller picks one, usually by the tense of the clause.

mod absolute;
mod holidays;
pub(crate) mod numbers;
mod offsets;
mod relative;

use std::{fmt, ops::Range};

use kith_domain::{Instant, dates::Zone};
use time::{Date, Duration, Month};

use self::{
    offsets::{offset_date, weekday_with_offset},
    relative::{DAY_PARTS, Step, nth_month, period, simple},
};
use crate::text::{
    token::Tokens,
    tokenizer::{Tokenized, tokenize},
};

/// How exactly a date is known: "2021", "June 2021" or "4 June 2021".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Year,
    Month,
    Day,
}

/// A date with its precision. It is displayed as `2021`, `2021-06` or `2021-06-04`, and the parts
/// of `date` beyond the precision mean nothing.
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

/// The past and the future reading of a date. They differ for "Friday", and are equal for
/// "yesterday" or "4 June 2021".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Readings {
    pub past: Day,
    pub future: Day,
}

impl Readings {
    fn either(past: Date, future: Date, precision: Precision) -> Readings {
        Readings { past: Day { date: past, precision }, future: Day { date: future, precision } }
    }

    /// A date with only one reading.
    fn fixed(date: Date, precision: Precision) -> Readings {
        Readings::either(date, date, precision)
    }

    /// A run of days, such as a week, as the month that contains it, or else the year. A run that
    /// crosses a new year has no reading.
    fn spanning(first: Date, last: Date) -> Option<Readings> {
        let precision =
            if first.month() == last.month() { Precision::Month } else { Precision::Year };
        (first.year() == last.year()).then_some(Readings::fixed(first, precision))
    }
}

/// A date that was found in a text.
#[derive(Clone, Debug)]
pub struct Dated {
    /// Where it is: a range of bytes when it comes from [`find`], and of tokens inside this crate.
    pub range: Range<usize>,
    /// It is `None` for words of time that name no date, such as "next time".
    pub readings: Option<Readings>,
    /// Whether the text says "the end of", as in "the end of May".
    pub is_end: bool,
}

/// The context in which dates are resolved.
#[derive(Clone, Copy, Debug)]
pub struct Calendar {
    /// The day on which the text was written. If it is unknown, only dates with a year can be read.
    pub today: Option<Date>,
    /// Whether the day comes first in a numeric date, so that 4/5 is in May.
    pub is_day_first: bool,
}

impl Calendar {
    /// The calendar of someone who writes at an instant in a time zone. The zone's region decides
    /// whether the day comes first.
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

/// What a parser returns: the value that it read and the index of the next token, or `None` if the
/// tokens do not match.
type Match<T = Readings> = Option<(T, usize)>;

/// Finds all dates in a text, in order.
pub fn find(text: &str, calendar: Calendar) -> Vec<Dated> {
    let Tokenized { tokens, sentences } = tokenize(text);
    let each =
        sentences.into_iter().map(|sentence| Tokens(&tokens[sentence])).flat_map(|sentence| {
            in_sentence(sentence, calendar)
                .into_iter()
                .map(move |date| Dated { range: sentence.span(&date.range), ..date })
        });
    each.collect()
}

/// Finds the dates in one sentence. Their ranges count tokens.
pub(crate) fn in_sentence(sentence: Tokens, calendar: Calendar) -> Vec<Dated> {
    let mut found = Vec::new();
    let mut at = 0;
    while at < sentence.0.len() {
        let Some(date) = date_at(sentence, at, calendar) else {
            at += 1;
            continue;
        };
        at = date.range.end.max(at + 1);
        found.push(date);
    }
    found
}

/// Reads the date at a token, with any words that narrow it: "the end of May", "early next week",
/// "Friday evening".
fn date_at(tokens: Tokens, at: usize, calendar: Calendar) -> Option<Dated> {
    let start = at + usize::from(tokens.at(at).is("the"));
    let is_edge = tokens.at(start).among(&["end", "start", "beginning", "middle"])
        && tokens.at(start + 1).is("of");
    let is_part = tokens.at(at).among(&["early", "mid", "late", "earlier", "later"]);
    let inner = if is_edge {
        start + 2
    } else if is_part {
        tokens.skip(at + 1, |token| token.among(&["-", "in"]))
    } else {
        at
    };
    let whole = || {
        period(tokens, inner + usize::from(tokens.at(inner).is("the")), Step::This, calendar.today?)
            .filter(|_| inner > at)
    };
    let known = |(readings, end)| (Some(readings), end);
    let (readings, end) = weekday_with_offset(tokens, inner, calendar)
        .or_else(|| nth_month(tokens, start, calendar))
        .or_else(|| offset_date(tokens, inner, calendar))
        .map(known)
        .or_else(|| simple(tokens, inner, calendar))
        .or_else(whole)?;
    let end = end + usize::from(tokens.at(end).among(&DAY_PARTS));
    Some(Dated { range: at..end, readings, is_end: is_edge && tokens.at(start).is("end") })
}

fn plus_days(date: Date, days: i64) -> Option<Date> {
    date.checked_add(Duration::days(days)).filter(|date| date.year() > 0)
}

/// Adds months to a date. A day that the new month lacks becomes that month's last day.
fn plus_months(date: Date, months: i64) -> Option<Date> {
    let count = i64::from(date.year()) * 12 + date.month() as i64 - 1 + months;
    let year = i32::try_from(count / 12).ok().filter(|year| *year > 0)?;
    let month = Month::try_from((count % 12) as u8 + 1).ok()?;
    Date::from_calendar_date(year, month, date.day().min(month.length(year))).ok()
}

fn monday_of(date: Date) -> Option<Date> {
    plus_days(date, -i64::from(date.weekday().number_days_from_monday()))
}

/// Picks the latest candidate up to today as the past reading, and the earliest from today on as
/// the future reading.
fn nearest(
    today: Date,
    precision: Precision,
    candidates: impl Iterator<Item = Date> + Clone,
) -> Option<Readings> {
    let start = if precision == Precision::Month { today.replace_day(1).ok()? } else { today };
    let past = candidates.clone().filter(|date| *date <= start).max()?;
    Some(Readings::either(past, candidates.filter(|date| *date >= start).min()?, precision))
}

#[cfg(test)]
mod tests {
    use super::{Calendar, find};

    #[test]
    fn a_date_has_a_past_and_a_future_reading() {
        let monday = Calendar::at("2024-03-04T12:00:00Z".parse().unwrap(), Some("Europe/Oslo"));
        for (text, past, future) in [
            ("on Friday", "2024-03-01", "2024-03-08"),
            ("in June", "2023-06", "2024-06"),
            ("on 4/5", "2023-05-04", "2024-05-04"),
            ("by the 28th", "2024-02-28", "2024-03-28"),
            ("on Christmas Eve", "2023-12-24", "2024-12-24"),
            ("4 June 2021", "2021-06-04", "2021-06-04"),
            ("three days ago", "2024-03-01", "2024-03-01"),
            ("Monday two weeks from now", "2024-03-18", "2024-03-18"),
            ("in June last year", "2023-06", "2023-06"),
            ("nineteen ninety six", "1996", "1996"),
        ] {
            let readings = find(text, monday)[0].readings.unwrap();
            assert_eq!(
                [readings.past.to_string(), readings.future.to_string()],
                [past, future],
                "{text}"
            );
        }
    }
}

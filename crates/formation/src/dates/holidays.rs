//! Dates that are written as a holiday: "Christmas Eve", "Easter 2024". The holidays are listed in
//! `vocabulary/holidays.txt`.

use std::sync::LazyLock;

use time::{Date, Month};

use super::{
    Match, Precision, Readings,
    absolute::{self, day_in},
    nearest, plus_days,
};
use crate::{lexicon, text::token::Tokens};

/// The name of each holiday, with the rule for its date.
static HOLIDAYS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    lexicon::lines(include_str!("../../vocabulary/holidays.txt"))
        .filter_map(|line| line.split_once(" = "))
        .collect()
});

/// The date of Easter Sunday in the Gregorian calendar.
fn easter(year: i64) -> Option<Date> {
    let golden = year % 19;
    let century = year / 100;
    let epact = (century - century / 4 - (8 * century + 13) / 25 + 19 * golden + 15) % 30;
    let moon = epact - (epact / 28) * (1 - (29 / (epact + 1)) * ((21 - golden) / 11));
    let weekday = (year + year / 4 + moon + 2 - century + century / 4) % 7;
    plus_days(day_in(year, Month::March, 28)?, moon - weekday)
}

/// The date of a holiday in a year. The rule is a number of days from Easter, `MM-DD`, or
/// `MM/WEEKDAY/N/DAYS` for so many days after the Nth such weekday of a month.
fn holiday_in(rule: &str, year: i64) -> Option<Date> {
    if rule.starts_with(['+', '-']) {
        return plus_days(easter(year)?, rule.parse().ok()?);
    }
    let parts: Vec<i64> = rule.split(['-', '/']).filter_map(|part| part.parse().ok()).collect();
    let first = day_in(year, Month::try_from(*parts.first()? as u8).ok()?, 1)?;
    match parts[1..] {
        [day] => plus_days(first, day - 1),
        [weekday, nth, days] => {
            let until =
                (weekday - i64::from(first.weekday().number_days_from_monday())).rem_euclid(7);
            plus_days(first, until + 7 * (nth - 1) + days)
        }
        _ => None,
    }
}

/// Reads a holiday at a token. Unless a year follows it, it is the last one or the next one.
pub fn holiday(tokens: Tokens, at: usize, today: Date) -> Match {
    let first = &*tokens.at(at).text;
    let (name, rule) =
        HOLIDAYS.iter().find(|(name, _)| name.starts_with(first) && tokens.spell(at, name))?;
    let end = at + name.split(' ').count();
    if let Some((year, end)) = absolute::year(tokens, end) {
        return Some((Readings::fixed(holiday_in(rule, year)?, Precision::Day), end));
    }
    let years = (-1..=1).filter_map(|offset| holiday_in(rule, i64::from(today.year()) + offset));
    Some((nearest(today, Precision::Day, years)?, end))
}

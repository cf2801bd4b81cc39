//! Turning a date in a question, such as "in March" or "last week", into periods to search.

use std::ops::Range;

use kith_domain::{Instant, When, dates::Zone};
use kith_formation::dates::{Dated, Precision};

/// A day or a month that is given without its year is looked for in this many years.
const YEARS_BACK: i32 = 40;

/// The periods that a date in `text` may mean. "March 2024" is one period, but "March" is that month
/// in each of the last [`YEARS_BACK`] years.
///
/// The periods are in the owner's local time, written as if it were UTC.
pub fn periods_meant(text: &str, date: &Dated, zone: Zone, now: Instant) -> Vec<Range<Instant>> {
    let Some(reading) = date.readings.map(|readings| readings.past) else { return Vec::new() };
    let written = text[date.range.clone()].to_lowercase();
    if let Some(week) = calendar_week(&written, zone, now) {
        return Vec::from([week]);
    }
    let month = reading.date.month().to_string().to_lowercase();
    let is_relative = ["last", "this", "next"].iter().any(|word| written.contains(word));
    let gives_year = written.contains(&reading.date.year().to_string());
    let is_any_year = reading.precision != Precision::Year
        && written.contains(&month[..3])
        && !gives_year
        && !is_relative;
    let iso_date = reading.to_string();
    let after_year = &iso_date[4..];
    let year_count = if is_any_year { YEARS_BACK } else { 1 };
    let years = (0..year_count).map(|back| reading.date.year() - back);
    years.filter_map(|year| period_of(&format!("{year:04}{after_year}"))).collect()
}

/// The seven days from a Monday on, if `written` ends in "this week" or "last week".
fn calendar_week(written: &str, zone: Zone, now: Instant) -> Option<Range<Instant>> {
    let weeks_back =
        ["this week", "last week"].iter().position(|words| written.ends_with(words))?;
    let today = zone.date_at(now);
    let days_back = 7 * weeks_back + usize::from(today.weekday().number_days_from_monday());
    let monday = period_of(&today.to_string())?.start.minus_days(days_back);
    Some(monday..monday.plus_days(7))
}

/// The whole of a year, a month or a day that is written as in `2024`, `2024-03` or `2024-03-09`.
fn period_of(iso_date: &str) -> Option<Range<Instant>> {
    When::parse("", iso_date, Zone::UTC).ok().map(|when| when.from..when.until)
}

#[cfg(test)]
mod tests {
    use kith_formation::dates::{self, Calendar};

    use super::*;

    /// Asks on a Wednesday, and compares the number of periods and the days that bound the first.
    fn check(text: &str, count: usize, start: &str, end: &str) {
        let now = "2025-06-11T12:00:00Z".parse().unwrap();
        let date = &dates::find(text, Calendar::at(now, None))[0];
        let periods = periods_meant(text, date, Zone::UTC, now);
        assert_eq!(periods.len(), count, "{text}");
        assert_eq!(periods[0], start.parse().unwrap()..end.parse().unwrap(), "{text}");
    }

    #[test]
    fn a_week_runs_from_monday() {
        check("What happened this week?", 1, "2025-06-09", "2025-06-16");
        check("What happened last week?", 1, "2025-06-02", "2025-06-09");
    }

    #[test]
    fn a_month_without_a_year_is_looked_for_in_every_year() {
        check("What happened in March?", 40, "2025-03-01", "2025-04-01");
        check("What happened in March 2024?", 1, "2024-03-01", "2024-04-01");
    }
}

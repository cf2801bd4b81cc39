//! Dates that are a length of time away from another day: "three days ago", "two weeks after
//! Christmas".

use super::{
    Calendar, Day, Match, Precision, Readings, monday_of, numbers::cardinal, plus_days,
    plus_months, relative::simple,
};
use crate::text::{calendar_words::weekday_named, token::Tokens};

/// A length of time. Months are kept apart from days, because their lengths vary.
#[derive(Clone, Copy, Default)]
struct Length {
    days: i64,
    months: i64,
}

impl Length {
    /// The day that is this length after `day`, or before it if `sign` is -1. A length in months or
    /// years gives a date of only that precision.
    fn added_to(self, day: Day, sign: i64) -> Option<Day> {
        let date = plus_days(plus_months(day.date, sign * self.months)?, sign * self.days)?;
        let precision = match self {
            Length { days: 0, months } if months % 12 == 0 => Precision::Year,
            Length { days: 0, .. } => Precision::Month,
            _ => Precision::Day,
        };
        Some(Day { date, precision: precision.min(day.precision) })
    }
}

/// Reads a length such as "a week" or "two years and three months".
fn length(tokens: Tokens, mut at: usize) -> Match<Length> {
    let mut total = Length::default();
    let mut end = None;
    while let Some((count, unit)) =
        cardinal(tokens, at).or(tokens.at(at).among(&["a", "an"]).then_some((1, at + 1)))
    {
        match tokens.at(unit).text.trim_end_matches('s') {
            _ if count > 9_999 => break,
            "day" => total.days += count,
            "week" => total.days += 7 * count,
            "fortnight" => total.days += 14 * count,
            "month" => total.months += count,
            "year" => total.months += 12 * count,
            _ => break,
        }
        end = Some(unit + 1);
        at = unit + 1 + usize::from(tokens.at(unit + 1).is("and"));
    }
    Some((total, end?))
}

/// Reads "three days ago", "in a week" or "two weeks after Christmas".
pub fn offset_date(tokens: Tokens, at: usize, calendar: Calendar) -> Match {
    let today = Readings::fixed(calendar.today?, Precision::Day);
    let is_future = tokens.at(at).among(&["in", "within"]);
    let (length, end) = length(tokens, at + usize::from(is_future))?;
    let anchor = || match tokens.at(end + 1).is("now") {
        true => Some((today, end + 2)),
        false => {
            simple(tokens, end + 1, calendar).and_then(|(readings, end)| Some((readings?, end)))
        }
    };
    let (sign, (from, end)) = match &*tokens.at(end).text {
        "ago" | "back" | "earlier" => (-1, (today, end + 1)),
        "later" => (1, (today, end + 1)),
        "from" | "after" | "since" => (1, anchor()?),
        "before" => (-1, anchor()?),
        _ if is_future => (1, (today, end)),
        _ => return None,
    };
    Some((
        Readings {
            past: length.added_to(from.past, sign)?,
            future: length.added_to(from.future, sign)?,
        },
        end,
    ))
}

/// Reads a weekday before an offset. "Monday two weeks from now" is the Monday of that week.
pub fn weekday_with_offset(tokens: Tokens, at: usize, calendar: Calendar) -> Match {
    let weekday = weekday_named(&tokens.at(at).text)?;
    let (Readings { past, future }, end) =
        offset_date(tokens, at + 1 + usize::from(tokens.at(at + 1).is(",")), calendar)?;
    let on = |day: Day| plus_days(monday_of(day.date)?, weekday);
    Some((Readings::either(on(past)?, on(future)?, Precision::Day), end))
}

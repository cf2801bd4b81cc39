//! Dates that are named in relation to today: "tomorrow", "next week", "last Friday", "the 28th".

use time::{Date, Month};

use super::{
    Calendar, Day, Match, Precision, Readings, absolute, holidays, monday_of, numbers::number,
    plus_days, plus_months,
};
use crate::text::{
    calendar_words::weekday_named,
    token::{Shape, Tokens},
};

/// Words for a part of a day, which may follow a date: "Friday evening".
pub const DAY_PARTS: [&str; 6] = ["morning", "afternoon", "evening", "night", "lunchtime", "eve"];

/// Which period is meant, as a number of periods from the current one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Last = -1,
    This = 0,
    Next = 1,
}

/// Reads "the third month of next year".
pub fn nth_month(tokens: Tokens, at: usize, calendar: Calendar) -> Match {
    let (nth, end) =
        number(tokens, at).filter(|(nth, end)| nth.is_ordinal && tokens.spell(*end, "month of"))?;
    let (year, end) = simple(tokens, end + 2, calendar)?;
    let first = year.filter(|year| year.past.precision == Precision::Year)?.past.date;
    Some((
        Readings::fixed(
            first.replace_month(Month::try_from(u8::try_from(nth.value).ok()?).ok()?).ok()?,
            Precision::Month,
        ),
        end,
    ))
}

/// Reads "last", "this", "next", or a word that means the same, such as "coming".
fn step(tokens: Tokens, at: usize) -> Match<Step> {
    let at = at
        + usize::from(
            tokens.at(at).is("the")
                || tokens.at(at).is("this")
                    && tokens.at(at + 1).among(&["past", "coming", "upcoming"]),
        );
    match &*tokens.at(at).text {
        "last" | "previous" | "past" => Some((Step::Last, at + 1)),
        "this" | "current" | "same" => Some((Step::This, at + 1)),
        "next" | "following" | "coming" | "upcoming" => Some((Step::Next, at + 1)),
        _ => None,
    }
}

/// Reads "week", "weekend", "month" or "year" after a step. There is no precision for a week, so it
/// resolves to its month, unless a weekday follows: "next week on Friday". Seasons and quarters are
/// matched but get no reading.
pub fn period(tokens: Tokens, at: usize, step: Step, today: Date) -> Match<Option<Readings>> {
    let count = step as i64;
    let at = at + usize::from(tokens.at(at).is("calendar"));
    let monday = plus_days(monday_of(today)?, 7 * count)?;
    let readings = match &*tokens.at(at).text {
        "week" => match weekday_named(
            &tokens.at(tokens.skip(at + 1, |token| token.among(&["on", "-", ","]))).text,
        ) {
            Some(day) => {
                let end = tokens.skip(at + 1, |token| token.among(&["on", "-", ","])) + 1;
                return Some((Some(Readings::fixed(plus_days(monday, day)?, Precision::Day)), end));
            }
            None => Readings::spanning(monday, plus_days(monday, 6)?),
        },
        "weekend" => Readings::spanning(plus_days(monday, 5)?, plus_days(monday, 6)?),
        "month" => Some(Readings::fixed(plus_months(today, count)?, Precision::Month)),
        "year" => Some(Readings::fixed(
            plus_months(today, 12 * count)?
                .replace_day(1)
                .ok()?
                .replace_month(Month::January)
                .ok()?,
            Precision::Year,
        )),
        "time" | "spring" | "summer" | "autumn" | "fall" | "winter" | "quarter" | "term"
        | "semester" => None,
        _ => return None,
    };
    Some((readings, at + 1))
}

/// Reads a day such as "yesterday" or "the day after tomorrow", as a number of days from today.
fn near_day(tokens: Tokens, at: usize) -> Match<i64> {
    let phrases = [
        ("the day before yesterday", -2),
        ("the day after tomorrow", 2),
        ("last night", -1),
        ("just now", 0),
        ("the next day", 1),
    ];
    match &*tokens.at(at).text {
        "today" | "tonight" | "tonite" | "eod" => Some((0, at + 1)),
        "the"
            if tokens.spell(at, "the day")
                && tokens.at(at + 2).among(&["before", "after"])
                && !tokens.at(at + 3).is_word() =>
        {
            Some((if tokens.at(at + 2).is("after") { 1 } else { -1 }, at + 3))
        }
        "yesterday" | "yday" => Some((-1, at + 1)),
        "tomorrow" | "tmrw" | "tmr" | "tomoz" => Some((1, at + 1)),
        "this" if tokens.at(at + 1).among(&DAY_PARTS) => Some((0, at + 2)),
        _ => phrases
            .iter()
            .find(|(words, _)| tokens.spell(at, words))
            .map(|(words, days)| (*days, at + words.split(' ').count())),
    }
}

/// Reads a date that has no offset and no "end of". The readings are `None` for words of time that
/// name no date.
pub fn simple(tokens: Tokens, at: usize, calendar: Calendar) -> Match<Option<Readings>> {
    let known = |read: Match| read.map(|(readings, end)| (Some(readings), end));
    let Some(today) = calendar.today else { return known(absolute::date(tokens, at, calendar)) };
    if let Some((days, end)) = near_day(tokens, at) {
        return Some((Some(Readings::fixed(plus_days(today, days)?, Precision::Day)), end));
    }
    if tokens.at(at).is("eoy") || tokens.spell(at, "year to date") {
        return Some((Some(Readings::fixed(today, Precision::Year)), at + 1));
    }
    let Some((step, next)) = step(tokens, at) else {
        return known(named(tokens, at, calendar, today));
    };
    if let Some(found) = period(tokens, next, step, today) {
        return Some(found);
    }
    let (Readings { past, future }, end) = named(tokens, next, calendar, today)?;
    let weekday = weekday_named(&tokens.at(next).text).filter(|_| end == next + 1);
    let is_nearest = tokens.before(next).among(&["past", "coming", "upcoming"]);
    let year = |day: Day, years: i64| Some(Day { date: plus_months(day.date, 12 * years)?, ..day });
    let is_now = past == future
        && past.date.year() == today.year()
        && past.date.month() == today.month()
        && past.precision == Precision::Month;
    let day = match (step, weekday) {
        (Step::This, Some(_)) => return Some((Some(Readings { past, future }), end)),
        (Step::This, None) => {
            if past.date.year() == today.year() {
                past
            } else {
                future
            }
        }
        // On a Saturday, "last Tuesday" is in the same week, but "last Friday" is not yesterday.
        (Step::Last, Some(_))
            if is_nearest
                || tokens.before(next).is("last") && (today - past.date).whole_days() > 2 =>
        {
            past
        }
        (Step::Next, Some(_)) if is_nearest && future.date != today => future,
        (_, Some(weekday)) => {
            Day { date: plus_days(monday_of(today)?, 7 * step as i64 + weekday)?, ..past }
        }
        // In June, "next June" is a year away.
        (_, None) if is_now => year(past, step as i64)?,
        (Step::Last, None) => past,
        (Step::Next, None) => future,
    };
    Some((Some(Readings { past: day, future: day }), end))
}

/// Reads a weekday, a day of the month, a calendar date or a holiday.
fn named(tokens: Tokens, at: usize, calendar: Calendar, today: Date) -> Match {
    let start = at + usize::from(tokens.at(at).is("the"));
    let Some(weekday) = weekday_named(&tokens.at(at).text) else {
        return holidays::holiday(tokens, at, today).or_else(|| {
            let in_month = ordinal(tokens, start, today, None)
                .filter(|_| start > at || tokens.before(at).among(&["by", "on"]));
            let dated = absolute::date(tokens, start, calendar)
                .filter(|(readings, _)| start == at || readings.past.precision == Precision::Day);
            dated.or(in_month).map(|(readings, end)| {
                in_year(tokens, end, readings, today).unwrap_or((readings, end))
            })
        });
    };
    let next = tokens.skip(at + 1, |token| token.among(&[",", "-", "(", "the", "."])).min(at + 3);
    let dated = absolute::date(tokens, next, calendar)
        .filter(|(readings, _)| readings.past.precision == Precision::Day);
    if let Some(found) = dated.or_else(|| ordinal(tokens, next, today, Some(weekday))) {
        return Some(found);
    }
    // "Sat" and "sun" are ordinary words too, so they need a word such as "on" before them.
    let is_word = tokens.at(at).among(&["sat", "sun", "wed", "mon"]);
    if is_word && !tokens.before(at).among(&["on", "by", "next", "last", "this", "until", "till"]) {
        return None;
    }
    if let Some((step, week)) = step(tokens, at + 1 + usize::from(tokens.at(at + 1).is("of")))
        .filter(|(_, week)| tokens.at(*week).is("week"))
    {
        return Some((
            Readings::fixed(
                plus_days(monday_of(today)?, 7 * step as i64 + weekday)?,
                Precision::Day,
            ),
            week + 1,
        ));
    }
    let ahead = (weekday - i64::from(today.weekday().number_days_from_monday())).rem_euclid(7);
    Some((
        Readings::either(plus_days(today, ahead - 7)?, plus_days(today, ahead)?, Precision::Day),
        at + 1,
    ))
}

/// Reads a day of the month, such as "the 28th" or "the 15th of next month", but not "the 3rd
/// floor".
fn ordinal(tokens: Tokens, at: usize, today: Date, weekday: Option<i64>) -> Match {
    let (day, end) = number(tokens, at).filter(|(day, end)| match day.is_ordinal {
        true => day.digits.is_some() || weekday.is_some() || tokens.spell(*end, "day of"),
        // In "Monday 21", the number is a day, because it is too large for an hour on a 12-hour
        // clock.
        false => {
            weekday.is_some()
                && day.digits.is_some()
                && day.value > 12
                && !tokens.at(*end).among(&[":", "."])
        }
    })?;
    let rest = tokens.skip(end, |token| token.among(&["day", "of"]));
    let this = tokens.at(rest).is("the").then_some((Step::This, rest + 1));
    if let Some((step, month)) =
        step(tokens, rest).or(this).filter(|(_, month)| tokens.at(*month).is("month"))
    {
        let date = plus_months(today, step as i64)?.replace_day(day.value.try_into().ok()?).ok()?;
        return Some((Readings::fixed(date, Precision::Day), month + 1));
    }
    let next = tokens.at(end);
    let stands_alone = next.shape == Shape::Mark || next.word.is_grammar() || next.is_auxiliary();
    Some((absolute::day_of_month(today, day.value, weekday).filter(|_| stands_alone)?, end))
}

/// Moves a date to the year that the words after it give, as in "in June last year".
fn in_year(tokens: Tokens, at: usize, readings: Readings, today: Date) -> Match {
    let (step, year) = step(tokens, at + usize::from(tokens.at(at).is("of")))
        .filter(|(_, year)| tokens.at(*year).is("year"))?;
    let date = readings.past.date.replace_year(today.year() + step as i32).ok()?;
    Some((Readings::fixed(date, readings.past.precision), year + 1))
}

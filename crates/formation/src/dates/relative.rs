//! Dates that are counted from today, or from another date.

use time::{Date, Month};

use super::{
    Calendar, Dated, Day, Precision, Read, Readings, absolute, monday_of,
    numbers::{cardinal, number},
    plus_days, plus_months, weekday_named,
};
use crate::{reading::Tokens, token::Shape};

const DAY_PARTS: [&str; 6] = ["morning", "afternoon", "evening", "night", "lunchtime", "eve"];

/// "Last", "this" or "next".
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Back = -1,
    Here = 0,
    On = 1,
}

#[derive(Clone, Copy, Default)]
struct Length {
    days: i64,
    months: i64,
}

impl Length {
    /// A count of months or years fixes a date no more finely than that.
    fn from(self, day: Day, sign: i64) -> Option<Day> {
        let date = plus_days(plus_months(day.date, sign * self.months)?, sign * self.days)?;
        let precision = match self {
            Length { days: 0, months } if months % 12 == 0 => Precision::Year,
            Length { days: 0, .. } => Precision::Month,
            _ => Precision::Day,
        };
        Some(Day { date, precision: precision.min(day.precision) })
    }
}

pub fn date(tokens: Tokens, at: usize, calendar: Calendar) -> Option<Dated> {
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
        period(tokens, inner + usize::from(tokens.at(inner).is("the")), Step::Here, calendar.today?)
            .filter(|_| inner > at)
    };
    let counted = || counted(tokens, inner, calendar).map(|(readings, end)| (Some(readings), end));
    let (readings, end) = (weekday_counted(tokens, inner, calendar)
        .or_else(|| nth_month(tokens, start, calendar))
        .map(|(readings, end)| (Some(readings), end)))
    .or_else(counted)
    .or_else(|| simple(tokens, inner, calendar))
    .or_else(whole)?;
    let end = end + usize::from(tokens.at(end).among(&DAY_PARTS));
    Some(Dated { range: at..end, readings, is_end: is_edge && tokens.at(start).is("end") })
}

fn length(tokens: Tokens, mut at: usize) -> Read<Length> {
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

/// "Three days ago", "in a week", "two weeks after Christmas".
fn counted(tokens: Tokens, at: usize, calendar: Calendar) -> Read {
    let today = Readings::fixed(calendar.today?, Precision::Day);
    let is_ahead = tokens.at(at).among(&["in", "within"]);
    let (length, end) = length(tokens, at + usize::from(is_ahead))?;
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
        _ if is_ahead => (1, (today, end)),
        _ => return None,
    };
    Some((
        Readings { past: length.from(from.past, sign)?, future: length.from(from.future, sign)? },
        end,
    ))
}

/// "Monday two weeks from now" is the Monday of that week.
fn weekday_counted(tokens: Tokens, at: usize, calendar: Calendar) -> Read {
    let weekday = weekday_named(&tokens.at(at).text)?;
    let (Readings { past, future }, end) =
        counted(tokens, at + 1 + usize::from(tokens.at(at + 1).is(",")), calendar)?;
    let on = |day: Day| plus_days(monday_of(day.date)?, weekday);
    Some((Readings::either(on(past)?, on(future)?, Precision::Day), end))
}

/// "The third month of next year".
fn nth_month(tokens: Tokens, at: usize, calendar: Calendar) -> Read {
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

fn step(tokens: Tokens, at: usize) -> Read<Step> {
    let at = at
        + usize::from(
            tokens.at(at).is("the")
                || tokens.at(at).is("this")
                    && tokens.at(at + 1).among(&["past", "coming", "upcoming"]),
        );
    match &*tokens.at(at).text {
        "last" | "previous" | "past" => Some((Step::Back, at + 1)),
        "this" | "current" | "same" => Some((Step::Here, at + 1)),
        "next" | "following" | "coming" | "upcoming" => Some((Step::On, at + 1)),
        _ => None,
    }
}

/// A week, a month or a year. A week has no precision of its own, so it takes its month's.
fn period(tokens: Tokens, at: usize, step: Step, today: Date) -> Read<Option<Readings>> {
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

fn near_day(tokens: Tokens, at: usize) -> Read<i64> {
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

fn simple(tokens: Tokens, at: usize, calendar: Calendar) -> Read<Option<Readings>> {
    let known = |read: Read| read.map(|(readings, end)| (Some(readings), end));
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
        (Step::Here, Some(_)) => return Some((Some(Readings { past, future }), end)),
        (Step::Here, None) => {
            if past.date.year() == today.year() {
                past
            } else {
                future
            }
        }
        // On a Saturday, "last Tuesday" is of the same week, but "last Friday" is not yesterday.
        (Step::Back, Some(_))
            if is_nearest
                || tokens.before(next).is("last") && (today - past.date).whole_days() > 2 =>
        {
            past
        }
        (Step::On, Some(_)) if is_nearest && future.date != today => future,
        (_, Some(weekday)) => {
            Day { date: plus_days(monday_of(today)?, 7 * step as i64 + weekday)?, ..past }
        }
        (_, None) if is_now => year(past, step as i64)?,
        (Step::Back, None) => past,
        (Step::On, None) => future,
    };
    Some((Some(Readings { past: day, future: day }), end))
}

/// A weekday, a day of the month, a calendar date or a holiday.
fn named(tokens: Tokens, at: usize, calendar: Calendar, today: Date) -> Read {
    let start = at + usize::from(tokens.at(at).is("the"));
    let Some(weekday) = weekday_named(&tokens.at(at).text) else {
        return absolute::holiday(tokens, at, today).or_else(|| {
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

/// "The 28th", or "the 15th of next month", but not "the 3rd floor".
fn ordinal(tokens: Tokens, at: usize, today: Date, weekday: Option<i64>) -> Read {
    let (day, end) = number(tokens, at).filter(|(day, end)| match day.is_ordinal {
        true => day.digits.is_some() || weekday.is_some() || tokens.spell(*end, "day of"),
        // "Monday 21", where 21 cannot be an hour.
        false => {
            weekday.is_some()
                && day.digits.is_some()
                && day.value > 12
                && !tokens.at(*end).among(&[":", "."])
        }
    })?;
    let rest = tokens.skip(end, |token| token.among(&["day", "of"]));
    let this = tokens.at(rest).is("the").then_some((Step::Here, rest + 1));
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

/// "June last year".
fn in_year(tokens: Tokens, at: usize, readings: Readings, today: Date) -> Read {
    let (step, year) = step(tokens, at + usize::from(tokens.at(at).is("of")))
        .filter(|(_, year)| tokens.at(*year).is("year"))?;
    let date = readings.past.date.replace_year(today.year() + step as i32).ok()?;
    Some((Readings::fixed(date, readings.past.precision), year + 1))
}

//! Dates that name a place in the calendar: a day, a month, a year or a holiday.

use std::sync::LazyLock;

use time::{Date, Month};

use super::{
    Calendar, Precision, Read, Readings, month_named, nearest,
    numbers::{Number, number, year_in_words},
    plus_days, plus_months,
};
use crate::{lexicon, reading::Tokens, token::Shape};

/// How far a day of the year is looked for on either side, which finds a 29 February.
const YEARS_AROUND: i32 = 4;

#[derive(Clone, Copy)]
enum Field {
    Month(Month),
    Year(i64),
    Number(Number),
}

fn field(tokens: Tokens, at: usize) -> Read<Field> {
    let month = || month_named(&tokens.at(at).text).map(|month| (Field::Month(month), at + 1));
    let year = || year_in_words(tokens, at).map(|(year, end)| (Field::Year(year), end));
    month().or_else(year).or_else(|| {
        let (number, end) = number(tokens, at)?;
        let is_year =
            number.digits == Some(4) && (1700..2200).contains(&number.value) && !number.is_ordinal;
        Some((if is_year { Field::Year(number.value) } else { Field::Number(number) }, end))
    })
}

/// Whether a number belongs to a time of day, an amount or a count.
fn is_measure(tokens: Tokens, end: usize) -> bool {
    let next = tokens.at(end);
    let is_joined = tokens.before(end).span.end == next.span.start;
    next.among(&[
        "am", "pm", "%", "percent", "o'clock", "people", "dollars", "hours", "minutes", "days",
        "weeks", "months", "years",
    ]) && tokens.before(end).shape == Shape::Number
        || is_joined
            && (next.is(":") && tokens.at(end + 1).shape == Shape::Number
                || next.is_word() && month_named(&next.text).is_none())
}

pub fn date(tokens: Tokens, at: usize, calendar: Calendar) -> Read {
    let before = tokens.before(at);
    if before.among(&["$", "£", "€", "#"])
        || before.among(&[":", "."])
            && before.span.end == tokens.at(at).span.start
            && tokens.before(at - 1).shape == Shape::Number
    {
        return None;
    }
    let mut fields = Vec::new();
    let mut ends = Vec::new();
    let mut marks = Vec::new();
    let mut next = at;
    while let Some((found, end)) =
        field(tokens, next).filter(|(_, end)| fields.len() < 3 && !is_measure(tokens, *end))
    {
        fields.push(found);
        ends.push(end);
        marks.push(&*tokens.at(end).text);
        next = tokens
            .skip(end, |token| token.among(&["/", "-", ".", ",", "of", "the", "day"]))
            .min(end + 3);
        next += usize::from(
            tokens.at(next).is("in")
                && matches!(field(tokens, next + 1), Some((Field::Year(_), _))),
        );
    }
    // In "11/20, 12 of November" the comma parts two dates.
    let is_cut = fields.len() == 3
        && marks[0] != marks[1]
        && fields.iter().all(|field| matches!(field, Field::Number(_)));
    let mut longest_first = (1..=fields.len() - usize::from(is_cut)).rev();
    longest_first.find_map(|count| {
        Some((read(tokens, at, &fields[..count], marks[0], calendar)?, ends[count - 1]))
    })
}

fn day_in(year: i64, month: Month, day: i64) -> Option<Date> {
    Date::from_calendar_date(year.try_into().ok()?, month, day.try_into().ok()?).ok()
}

fn read(
    tokens: Tokens,
    at: usize,
    fields: &[Field],
    mark: &str,
    calendar: Calendar,
) -> Option<Readings> {
    use Field::{Month as M, Number as N, Year as Y};
    let month_of = |number: Number| {
        Month::try_from(u8::try_from(number.value).ok()?).ok().filter(|_| !number.is_ordinal)
    };
    let whole = |year, month, day: Number| {
        Some(Readings::fixed(day_in(year, month, day.value)?, Precision::Day))
    };
    let monthly = |year, month| Some(Readings::fixed(day_in(year, month, 1)?, Precision::Month));
    let yearly = |month, day, precision| {
        let today = calendar.today?;
        let years = today.year() - YEARS_AROUND..=today.year() + YEARS_AROUND;
        nearest(today, precision, years.filter_map(move |year| day_in(year.into(), month, day)))
    };
    let short_year = |year: Number| {
        let latest = i64::from(calendar.today.map_or(2040, |today| today.year() + 20));
        (year.digits == Some(2) && !year.is_ordinal)
            .then_some(latest - (latest - year.value).rem_euclid(100))
    };
    // Two bare numbers are a month and a day in whichever order is possible, or else usual there.
    let pair = |a: Number, b: Number| {
        let usual = month_of(a).map(|month| (month, b));
        let other = month_of(b).map(|month| (month, a));
        let is_numeric = ["/", "-", "."].contains(&mark) && a.digits.and(b.digits).is_some();
        if calendar.is_day_first { other.or(usual) } else { usual.or(other) }.filter(|_| is_numeric)
    };
    let is_introduced = tokens.before(at).among(&[
        "in", "on", "by", "since", "until", "till", "from", "of", "before", "after", "last",
        "next", "this", "early", "late", "mid", "-", "during", "for", "around", "through", "to",
        "due", "starting",
    ]);
    let follows_weekday = super::weekday_named(&tokens.before(at).text).is_some();
    match *fields {
        [Y(year), M(month), N(day)] | [N(day), M(month), Y(year)] | [M(month), N(day), Y(year)] => {
            whole(year, month, day)
        }
        [Y(year), N(day), M(month)] | [M(month), Y(year), N(day)] | [N(day), Y(year), M(month)]
            if ["/", "-"].contains(&mark) =>
        {
            whole(year, month, day)
        }
        [Y(year), N(month), N(day)] if day.digits.is_some() => whole(year, month_of(month)?, day),
        [N(a), N(b), Y(year)] => pair(a, b).and_then(|(month, day)| whole(year, month, day)),
        [N(a), N(b), N(year)] => {
            pair(a, b).and_then(|(month, day)| whole(short_year(year)?, month, day))
        }
        [N(day), M(month), N(year)] if year.value > 31 || ["/", "-"].contains(&mark) => {
            whole(short_year(year)?, month, day)
        }
        [M(month), Y(year)] | [Y(year), M(month)] => monthly(year, month),
        [Y(year), N(month)] | [N(month), Y(year)] if ["/", "-"].contains(&mark) => {
            monthly(year, month_of(month)?)
        }
        [M(month), N(year)] if year.value > 31 => monthly(short_year(year)?, month),
        [M(month), N(day)]
            if month != Month::May || day.digits.is_some() || day.is_ordinal || day.value > 1 =>
        {
            yearly(month, day.value, Precision::Day)
        }
        [N(day), M(month)] if day.digits.is_some() || day.is_ordinal => {
            yearly(month, day.value, Precision::Day)
        }
        [N(a), N(b)]
            if mark == "." && tokens.before(at).is("on") && !tokens.at(at + 3).is_content()
                || mark == "/" && (is_introduced || a.value.max(b.value) > 12 && a.value != 24)
                || follows_weekday =>
        {
            pair(a, b).and_then(|(month, day)| yearly(month, day.value, Precision::Day))
        }
        [M(month)] => {
            let token = tokens.at(at);
            let is_plain = token.text.len() > 3
                && !token.word.is_given_name()
                && !token.among(&["march", "august"]);
            let is_name = token.word.is_given_name()
                && tokens.before(at).among(&["to", "for", "from", "of"])
                || tokens.at(at + 1).is("'s");
            yearly(month, 1, Precision::Month).filter(|_| (is_introduced || is_plain) && !is_name)
        }
        // "18 and 19 June".
        [N(day)]
            if mark == "and"
                && day.digits.is_some()
                && number(tokens, at + 2).is_some_and(|(next, _)| next.value > day.value) =>
        {
            yearly(month_named(&tokens.at(at + 3).text)?, day.value, Precision::Day)
        }
        [Y(year)] => Some(Readings::fixed(day_in(year, Month::January, 1)?, Precision::Year)),
        [N(Number { value, digits: Some(8), .. })] if (1900..2100).contains(&(value / 10_000)) => {
            let month = Month::try_from((value / 100 % 100) as u8).ok()?;
            Some(Readings::fixed(day_in(value / 10_000, month, value % 100)?, Precision::Day))
        }
        _ => None,
    }
}

/// "The 28th", in whichever months have it, and on a weekday if one is given.
pub fn day_of_month(today: Date, day: i64, weekday: Option<i64>) -> Option<Readings> {
    let first = today.replace_day(1).ok()?;
    let days = (-20..=20).filter_map(move |months| {
        plus_months(first, months)?.replace_day(day.try_into().ok()?).ok()
    });
    let fits = move |date: &Date| {
        weekday.is_none_or(|weekday| i64::from(date.weekday().number_days_from_monday()) == weekday)
    };
    nearest(today, Precision::Day, days.filter(fits))
}

static HOLIDAYS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    lexicon::lines(include_str!("../../vocabulary/holidays.txt"))
        .filter_map(|line| line.split_once(" = "))
        .collect()
});

/// The Gregorian computus.
fn easter(year: i64) -> Option<Date> {
    let golden = year % 19;
    let century = year / 100;
    let epact = (century - century / 4 - (8 * century + 13) / 25 + 19 * golden + 15) % 30;
    let moon = epact - (epact / 28) * (1 - (29 / (epact + 1)) * ((21 - golden) / 11));
    let weekday = (year + year / 4 + moon + 2 - century + century / 4) % 7;
    plus_days(day_in(year, Month::March, 28)?, moon - weekday)
}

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

pub fn holiday(tokens: Tokens, at: usize, today: Date) -> Read {
    let first = &*tokens.at(at).text;
    let (name, rule) =
        HOLIDAYS.iter().find(|(name, _)| name.starts_with(first) && tokens.spell(at, name))?;
    let end = at + name.split(' ').count();
    if let Some((Field::Year(year), end)) = field(tokens, end) {
        return Some((Readings::fixed(holiday_in(rule, year)?, Precision::Day), end));
    }
    let years = (-1..=1).filter_map(|offset| holiday_in(rule, i64::from(today.year()) + offset));
    Some((nearest(today, Precision::Day, years)?, end))
}

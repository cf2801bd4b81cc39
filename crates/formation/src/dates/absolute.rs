//! Dates that are written as a day, a month or a year: "4 June 2021", "6/4", "June", "2021".

use time::{Date, Month};

use super::{
    Calendar, Match, Precision, Readings, nearest,
    numbers::{Number, number, year_in_words},
    plus_months,
};
use crate::text::{
    calendar_words::{month_named, weekday_named},
    token::{Shape, Tokens},
};

/// How many years on either side are searched for a day with no year. Four are enough to find a 29
/// February.
const YEARS_AROUND: i32 = 4;

/// One part of a written date.
#[derive(Clone, Copy)]
enum Field {
    Month(Month),
    Year(i64),
    /// A number whose meaning depends on the other fields.
    Number(Number),
}

/// Reads one field. A number of four digits from 1700 to 2199 is a year.
fn field(tokens: Tokens, at: usize) -> Match<Field> {
    let month = || month_named(&tokens.at(at).text).map(|month| (Field::Month(month), at + 1));
    let year = || year_in_words(tokens, at).map(|(year, end)| (Field::Year(year), end));
    month().or_else(year).or_else(|| {
        let (number, end) = number(tokens, at)?;
        let is_year =
            number.digits == Some(4) && (1700..2200).contains(&number.value) && !number.is_ordinal;
        Some((if is_year { Field::Year(number.value) } else { Field::Number(number) }, end))
    })
}

/// Whether the field before `end` is a time of day, an amount or a count: "5 pm", "20%", "3 days".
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

/// Reads a date of up to three fields at a token. The longest reading wins. A number after a
/// currency sign, or inside a time or a decimal, is not a date.
pub fn date(tokens: Tokens, at: usize, calendar: Calendar) -> Match {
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
    let mut separators = Vec::new();
    let mut next = at;
    while let Some((found, end)) =
        field(tokens, next).filter(|(_, end)| fields.len() < 3 && !is_measure(tokens, *end))
    {
        fields.push(found);
        ends.push(end);
        separators.push(&*tokens.at(end).text);
        next = tokens
            .skip(end, |token| token.among(&["/", "-", ".", ",", "of", "the", "day"]))
            .min(end + 3);
        next += usize::from(
            tokens.at(next).is("in")
                && matches!(field(tokens, next + 1), Some((Field::Year(_), _))),
        );
    }
    // In "11/20, 12 of November" the separators differ, so the third number begins another date.
    let is_cut = fields.len() == 3
        && separators[0] != separators[1]
        && fields.iter().all(|field| matches!(field, Field::Number(_)));
    let mut longest_first = (1..=fields.len() - usize::from(is_cut)).rev();
    longest_first.find_map(|count| {
        let context = DateContext { tokens, at, separator: separators[0], calendar };
        Some((context.read(&fields[..count])?, ends[count - 1]))
    })
}

/// The date of a day in a month of a year, if there is such a day.
pub fn day_in(year: i64, month: Month, day: i64) -> Option<Date> {
    Date::from_calendar_date(year.try_into().ok()?, month, day.try_into().ok()?).ok()
}

fn exact_day(year: i64, month: Month, day: Number) -> Option<Readings> {
    Some(Readings::fixed(day_in(year, month, day.value)?, Precision::Day))
}

fn whole_month(year: i64, month: Month) -> Option<Readings> {
    Some(Readings::fixed(day_in(year, month, 1)?, Precision::Month))
}

fn month_of(number: Number) -> Option<Month> {
    Month::try_from(u8::try_from(number.value).ok()?).ok().filter(|_| !number.is_ordinal)
}

/// The place where some fields are written, which decides whether they are a date.
struct DateContext<'a> {
    tokens: Tokens<'a>,
    /// The index of the first field.
    at: usize,
    /// The token after the first field, such as "/".
    separator: &'a str,
    calendar: Calendar,
}

impl DateContext<'_> {
    fn read(&self, fields: &[Field]) -> Option<Readings> {
        match *fields {
            [only] => self.one_field(only),
            [first, second] => self.two_fields([first, second]),
            [first, second, third] => self.three_fields([first, second, third]),
            _ => None,
        }
    }

    /// Reads a full date, such as "4 June 2021", "2021-06-04" or "6/4/21".
    fn three_fields(&self, fields: [Field; 3]) -> Option<Readings> {
        use Field::{Month as M, Number as N, Year as Y};
        let is_slashed = ["/", "-"].contains(&self.separator);
        match fields {
            [Y(year), M(month), N(day)]
            | [N(day), M(month), Y(year)]
            | [M(month), N(day), Y(year)] => exact_day(year, month, day),
            [Y(year), N(day), M(month)]
            | [M(month), Y(year), N(day)]
            | [N(day), Y(year), M(month)]
                if is_slashed =>
            {
                exact_day(year, month, day)
            }
            [Y(year), N(month), N(day)] if day.digits.is_some() => {
                exact_day(year, month_of(month)?, day)
            }
            [N(a), N(b), Y(year)] => {
                let (month, day) = self.month_and_day(a, b)?;
                exact_day(year, month, day)
            }
            [N(a), N(b), N(year)] => {
                let (month, day) = self.month_and_day(a, b)?;
                exact_day(self.short_year(year)?, month, day)
            }
            [N(day), M(month), N(year)] if year.value > 31 || is_slashed => {
                exact_day(self.short_year(year)?, month, day)
            }
            _ => None,
        }
    }

    /// Reads a month with a year ("June 2021"), or a day with no year ("4 June", "on 6/4").
    fn two_fields(&self, fields: [Field; 2]) -> Option<Readings> {
        use Field::{Month as M, Number as N, Year as Y};
        let DateContext { tokens, at, separator, .. } = *self;
        let follows_weekday = weekday_named(&tokens.before(at).text).is_some();
        match fields {
            [M(month), Y(year)] | [Y(year), M(month)] => whole_month(year, month),
            [Y(year), N(month)] | [N(month), Y(year)] if ["/", "-"].contains(&separator) => {
                whole_month(year, month_of(month)?)
            }
            [M(month), N(year)] if year.value > 31 => whole_month(self.short_year(year)?, month),
            // "May one" is more likely a verb and a pronoun.
            [M(month), N(day)]
                if month != Month::May
                    || day.digits.is_some()
                    || day.is_ordinal
                    || day.value > 1 =>
            {
                self.in_nearest_years(month, day.value, Precision::Day)
            }
            [N(day), M(month)] if day.digits.is_some() || day.is_ordinal => {
                self.in_nearest_years(month, day.value, Precision::Day)
            }
            // Two numbers may also be a fraction, a score or "24/7", so they need some sign of a
            // date.
            [N(a), N(b)]
                if separator == "."
                    && tokens.before(at).is("on")
                    && !tokens.at(at + 3).is_content()
                    || separator == "/"
                        && (self.follows_preposition()
                            || a.value.max(b.value) > 12 && a.value != 24)
                    || follows_weekday =>
            {
                let (month, day) = self.month_and_day(a, b)?;
                self.in_nearest_years(month, day.value, Precision::Day)
            }
            _ => None,
        }
    }

    /// Reads a month or a year alone, or eight digits such as "20210604".
    fn one_field(&self, field: Field) -> Option<Readings> {
        use Field::{Month as M, Number as N, Year as Y};
        let DateContext { tokens, at, separator, .. } = *self;
        match field {
            // A month that is also a name or a word, as "April" and "march" are, needs a
            // preposition.
            M(month) => {
                let token = tokens.at(at);
                let is_plain = token.text.len() > 3
                    && !token.word.is_given_name()
                    && !token.among(&["march", "august"]);
                let is_name = token.word.is_given_name()
                    && tokens.before(at).among(&["to", "for", "from", "of"])
                    || tokens.at(at + 1).is("'s");
                self.in_nearest_years(month, 1, Precision::Month)
                    .filter(|_| (self.follows_preposition() || is_plain) && !is_name)
            }
            // In "18 and 19 June", the first day takes the month of the second.
            N(day)
                if separator == "and"
                    && day.digits.is_some()
                    && number(tokens, at + 2).is_some_and(|(next, _)| next.value > day.value) =>
            {
                self.in_nearest_years(
                    month_named(&tokens.at(at + 3).text)?,
                    day.value,
                    Precision::Day,
                )
            }
            Y(year) => Some(Readings::fixed(day_in(year, Month::January, 1)?, Precision::Year)),
            N(Number { value, digits: Some(8), .. })
                if (1900..2100).contains(&(value / 10_000)) =>
            {
                let month = Month::try_from((value / 100 % 100) as u8).ok()?;
                Some(Readings::fixed(day_in(value / 10_000, month, value % 100)?, Precision::Day))
            }
            _ => None,
        }
    }

    /// The nearest years in which a day or a month with no year can lie.
    fn in_nearest_years(&self, month: Month, day: i64, precision: Precision) -> Option<Readings> {
        let today = self.calendar.today?;
        let years = today.year() - YEARS_AROUND..=today.year() + YEARS_AROUND;
        nearest(today, precision, years.filter_map(move |year| day_in(year.into(), month, day)))
    }

    /// Expands a year of two digits to the latest one that is at most 20 years ahead.
    fn short_year(&self, year: Number) -> Option<i64> {
        let latest = i64::from(self.calendar.today.map_or(2040, |today| today.year() + 20));
        (year.digits == Some(2) && !year.is_ordinal)
            .then_some(latest - (latest - year.value).rem_euclid(100))
    }

    /// Reads two numbers as a month and a day. If both orders are possible, the calendar decides.
    fn month_and_day(&self, a: Number, b: Number) -> Option<(Month, Number)> {
        let month_first = month_of(a).map(|month| (month, b));
        let day_first = month_of(b).map(|month| (month, a));
        let is_numeric =
            ["/", "-", "."].contains(&self.separator) && a.digits.and(b.digits).is_some();
        let parsed = if self.calendar.is_day_first {
            day_first.or(month_first)
        } else {
            month_first.or(day_first)
        };
        parsed.filter(|_| is_numeric)
    }

    /// Whether the word before is one that often leads to a date, such as "on" or "since".
    fn follows_preposition(&self) -> bool {
        self.tokens.before(self.at).among(&[
            "in", "on", "by", "since", "until", "till", "from", "of", "before", "after", "last",
            "next", "this", "early", "late", "mid", "-", "during", "for", "around", "through",
            "to", "due", "starting",
        ])
    }
}

/// Resolves a day with no month, such as "the 28th", to the nearest months that have it. If a
/// weekday is given, the day must fall on it.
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

/// Reads a year in digits or in words.
pub fn year(tokens: Tokens, at: usize) -> Match<i64> {
    match field(tokens, at)? {
        (Field::Year(year), end) => Some((year, end)),
        _ => None,
    }
}

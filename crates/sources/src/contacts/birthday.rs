//! Reading a birthday as address books and spreadsheets write it.

use itertools::Itertools;
use kith_domain::record::DateOrder;
use time::{Date, Month};

/// Apple writes this year for a birthday that has none. Other apps write 0, 1 or 1900.
pub const APPLE_NO_YEAR: u16 = 1604;
/// Outlook writes the first day of this year for a date that is not set.
const OUTLOOK_NO_DATE: u16 = 4501;
const LEAP_YEAR: u16 = 2000;

/// Each month in English, German, French, Spanish, Italian, Portuguese and Dutch.
const MONTHS: [&str; 12] = [
    "january januar janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];

/// What the text of a birthday means. A date is `1988-05-03`, or `--05-03` without a year.
#[derive(Debug, PartialEq)]
pub enum Birthday {
    NotGiven,
    Unreadable,
    /// It can be only this date. `shows` is set if that reveals how its file orders day and month.
    Clear {
        date: String,
        shows: Option<DateOrder>,
    },
    Ambiguous {
        day_first: String,
        month_first: String,
    },
}

impl Birthday {
    /// Reads a date, and ignores any time of day after it. A year of two digits is left out, because
    /// its century is not known.
    pub fn parse(text: &str) -> Birthday {
        let text = without_time(text.trim()).to_lowercase();
        let runs = |is_part: fn(char) -> bool| {
            text.split(move |c| !is_part(c)).filter(|run| !run.is_empty())
        };
        let numbers = runs(|c| c.is_ascii_digit()).collect_vec();
        let months = runs(char::is_alphabetic).filter_map(month_called).collect_vec();
        let is_blank = months.is_empty() && !text.contains(|c: char| c.is_numeric() && c != '0');
        if is_blank || numbers.iter().any(|number| number.parse() == Ok(OUTLOOK_NO_DATE)) {
            return Birthday::NotGiven;
        }
        // "1980年5月3日" and "5月3日" name their parts.
        let is_month_first = text.starts_with("--") || text.contains(['月', '월']);
        let date = match (&months[..], &numbers[..]) {
            // A spreadsheet shows May 2012 as "May-12".
            ([_], [_]) if text.contains('-') && text.starts_with(char::is_alphabetic) => None,
            ([month], [day]) => written("", month, day),
            ([month], [year, day]) if year.len() == 4 => written(year, month, day),
            ([month], [day, year]) => written(year, month, day),
            ([], [all]) if all.len() == 8 => written(&all[..4], &all[4..6], &all[6..]),
            ([], [all]) if all.len() == 4 && is_month_first => written("", &all[..2], &all[2..]),
            ([], [month, day]) if is_month_first => written("", month, day),
            ([], [year, month, day]) if year.len() == 4 || is_month_first => {
                written(year, month, day)
            }
            ([], [first, second, year]) => return in_either_order(first, second, year),
            ([], [first, second]) => return in_either_order(first, second, ""),
            _ => None,
        };
        date.map_or(Birthday::Unreadable, |date| Birthday::Clear { date, shows: None })
    }
}

/// Cuts off a time such as `T09:30:00Z` or ` 0:00`.
fn without_time(text: &str) -> &str {
    let pairs = text.as_bytes().windows(3);
    let marker = pairs.into_iter().position(|three| {
        three[0].is_ascii_digit() && three[1] == b'T' && three[2].is_ascii_digit()
    });
    match (marker, text.split_once(':')) {
        (Some(at), _) => &text[..=at],
        (None, Some((before, _))) => before.trim_end_matches(|c: char| c.is_ascii_digit()),
        (None, None) => text,
    }
}

/// The number of the only month whose name begins with `word`, which must have three letters or more.
fn month_called(word: &str) -> Option<String> {
    let fits = |names: &&str| names.split(' ').any(|name| name.starts_with(word));
    let index = MONTHS.iter().positions(fits).exactly_one().ok()?;
    (word.chars().count() >= 3).then(|| (index + 1).to_string())
}

fn in_either_order(first: &str, second: &str, year: &str) -> Birthday {
    match (written(year, second, first), written(year, first, second)) {
        (Some(date), Some(other)) if date == other => Birthday::Clear { date, shows: None },
        (Some(day_first), Some(month_first)) => Birthday::Ambiguous { day_first, month_first },
        (Some(date), None) => Birthday::Clear { date, shows: Some(DateOrder::DayFirst) },
        (None, Some(date)) => Birthday::Clear { date, shows: Some(DateOrder::MonthFirst) },
        (None, None) => Birthday::Unreadable,
    }
}

/// Writes a date out, if the calendar has it.
fn written(year: &str, month: &str, day: &str) -> Option<String> {
    let year = match year.len() {
        0 | 2 => None,
        4 => Some(year.parse::<u16>().ok()?).filter(|year| *year > APPLE_NO_YEAR && *year != 1900),
        _ => return None,
    };
    let month: u8 = month.parse().ok()?;
    let day: u8 = day.parse().ok()?;
    let checked_year = year.unwrap_or(LEAP_YEAR).into();
    Date::from_calendar_date(checked_year, Month::try_from(month).ok()?, day).ok()?;
    let year = year.map_or("-".to_owned(), |year| year.to_string());
    Some(format!("{year}-{month:02}-{day:02}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_birthday_is_read_only_as_far_as_its_text_says() {
        for (text, expected) in [
            ("1988-05-03", "1988-05-03"),
            ("19880503T101500Z", "1988-05-03"),
            ("1988-05-03 00:00:00", "1988-05-03"),
            ("1988/5/3", "1988-05-03"),
            ("1988年5月3日", "1988-05-03"),
            ("--0503", "--05-03"),
            ("--05-03", "--05-03"),
            ("1604-02-29", "--02-29"),
            ("0000-05-03", "--05-03"),
            ("May 3rd, 1988", "1988-05-03"),
            ("3. März 1988", "1988-03-03"),
            ("3 de mayo", "--05-03"),
            ("03-May-88", "--05-03"),
            ("23.5.1988", "1988-05-23"),
            ("5/23/1988 0:00", "1988-05-23"),
            ("4/4/1988", "1988-04-04"),
            ("3/4/1988", "1988-04-03 or 1988-03-04"),
            ("0/0/00", "none"),
            ("1/1/4501", "none"),
            ("", "none"),
            ("1988", "unreadable"),
            ("1988-05", "unreadable"),
            ("May 1988", "unreadable"),
            ("May-12", "unreadable"),
            ("1987-02-29", "unreadable"),
            ("32266", "unreadable"),
        ] {
            let read = match Birthday::parse(text) {
                Birthday::NotGiven => "none".to_owned(),
                Birthday::Unreadable => "unreadable".to_owned(),
                Birthday::Clear { date, .. } => date,
                Birthday::Ambiguous { day_first, month_first } => {
                    format!("{day_first} or {month_first}")
                }
            };
            assert_eq!(read, expected, "{text}");
        }
    }
}

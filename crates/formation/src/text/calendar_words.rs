//! The names of months and weekdays, in lower case.

use time::Month;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The month that a word names, in full or abbreviated: "september", "sep" or "sept".
pub fn month_named(word: &str) -> Option<Month> {
    let is_it = |name: &&str| {
        word.len() >= 3
            && name.starts_with(word)
            && (word.len() == 3 || word == *name || word == "sept")
    };
    Month::try_from(MONTHS.iter().position(is_it)? as u8 + 1).ok()
}

/// The weekday that a word names, in full or abbreviated, with Monday as 0.
pub fn weekday_named(word: &str) -> Option<i64> {
    let is_short = word.len() == 3 || ["tues", "weds", "thur", "thurs"].contains(&word);
    WEEKDAYS
        .iter()
        .position(|name| word == *name || is_short && word.get(..3) == name.get(..3))
        .map(|day| day as i64)
}

/// Whether a word is a month or a full weekday. "May", "Mar", "Jun" and "Jan" do not count, because
/// they are often names.
pub fn is_calendar_word(word: &str) -> bool {
    month_named(word).is_some() && !["may", "mar", "jun", "jan"].contains(&word)
        || WEEKDAYS.contains(&word)
}

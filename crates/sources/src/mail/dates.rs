//! Finding when a mail was sent, from headers that are often malformed or plainly wrong.

use itertools::Itertools;
use kith_domain::Instant;
use mail_parser::DateTime;

/// The start of 1981, in Unix seconds. An earlier date comes from a clock that was never set.
const EARLIEST_SECONDS: i64 = 347_155_200;
/// A Date header that is more than this much later than the mail's arrival is taken for wrong.
const MAX_CLOCK_SKEW_SECONDS: i64 = 7 * 86_400;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
pub const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
/// The date that Git puts in every separator, whenever the mail was written.
const GIT_PLACEHOLDER: &str = "Mon Sep 17 00:00:00 2001";
/// The names of zones that have only one common meaning, each followed by its offset in hours.
const NAMED_ZONES: &str = "EST-05 EDT-04 CST-06 CDT-05 MST-07 MDT-06 PST-08 PDT-07 BST+01 CET+01 \
    CEST+02 EET+02 EEST+03 MSK+03 JST+09 KST+09 AEST+10 AEDT+11 NZST+12 NZDT+13";

/// The dates of a mail that can be believed: real days, from 1981 until a minute after now.
pub struct Dates {
    /// The Date header, unless it is long after the arrival.
    pub sent: Option<DateTime>,
    /// The date of the first Received header that has a believable one.
    pub received: Option<DateTime>,
}

impl Dates {
    pub fn of(mail: &mail_parser::Message, now: Instant) -> Dates {
        let is_believable = |date: &DateTime| is_believable(date, now);
        let received = mail
            .headers_raw()
            .filter(|(name, _)| name.eq_ignore_ascii_case("received"))
            .filter_map(|(_, value)| parse_date(value.rsplit(';').next()?))
            .find(is_believable);
        let fits_arrival = |date: &DateTime| {
            received.is_none_or(|received| {
                date.to_timestamp() <= received.to_timestamp() + MAX_CLOCK_SKEW_SECONDS
            })
        };
        let sent = mail.header_raw("Date").and_then(parse_date);
        Dates { sent: sent.filter(is_believable).filter(fits_arrival), received }
    }
}

fn is_believable(date: &DateTime, now: Instant) -> bool {
    let day = format!("{:04}-{:02}-{:02}", date.year, date.month, date.day);
    date.is_valid()
        && day.parse::<Instant>().is_ok()
        && (EARLIEST_SECONDS..=now.0 / 1_000_000 + 60).contains(&date.to_timestamp())
}

/// The time in an mbox separator such as `From bo@x.org Mon Jan  1 09:00:00 2024`, which is when
/// the mail was put in the mailbox.
pub fn of_separator(separator: &[u8], now: Instant) -> Option<Instant> {
    let separator = String::from_utf8_lossy(separator);
    let words = separator.split_whitespace().collect_vec();
    let weekday = words.iter().position(|word| WEEKDAYS.contains(&word.trim_end_matches(',')))?;
    let text = words[weekday..].iter().take_while(|word| **word != "remote").join(" ");
    let date = parse_date(&text).filter(|date| is_believable(date, now))?;
    (text != GIT_PLACEHOLDER).then(|| Instant(date.to_timestamp() * 1_000_000))
}

/// Reads RFC 5322, RFC 3339, and the `Thu Nov  1 11:19:12 2001` of list archives. `mail_parser`
/// misreads a date whose parts are missing or out of order, so it is given them in standard form.
fn parse_date(text: &str) -> Option<DateTime> {
    let before_comment = text.split('(').next()?;
    let words = before_comment.split([' ', ',', '\t', '\r', '\n']).filter(|word| !word.is_empty());
    let words = words.collect_vec();
    if words.first()?.get(4..5) == Some("-") {
        parse_numeric_date(&words)
    } else {
        parse_date_with_month_name(&words)
    }
}

/// Reads a date that starts with its year, such as `2024-01-02 10:00:00 +0100`.
fn parse_numeric_date(words: &[&str]) -> Option<DateTime> {
    let offset = words.get(2).and_then(|word| {
        utc_offset(word)?.split_at_checked(3).map(|(hours, minutes)| format!("{hours}:{minutes}"))
    });
    let time = words.get(1).map(|time| format!("T{time}{}", offset.as_deref().unwrap_or("Z")));
    DateTime::parse_rfc3339(&format!("{}{}", words[0], time.unwrap_or_default()))
}

/// Reads a date such as `2 Jan 24 3:04 PM EST`. The day must come before the year. A missing time
/// is midnight, and a missing zone is UTC.
fn parse_date_with_month_name(words: &[&str]) -> Option<DateTime> {
    let month = words
        .iter()
        .filter_map(|word| word.get(..3))
        .rfind(|start| MONTHS.contains(&&*start.to_ascii_lowercase()))?;
    let (day, year) =
        words.iter().filter(|word| word.bytes().all(|byte| byte.is_ascii_digit())).next_tuple()?;
    let year = match year.parse::<u16>().ok()? {
        short @ ..50 => short + 2000,
        short @ ..1000 => short + 1900,
        whole => whole,
    };
    let clock = words.iter().position(|word| word.contains(':'));
    let after_clock = clock.map_or(&[][..], |clock| &words[clock + 1..]);
    let zone = after_clock.iter().find_map(|word| utc_offset(word)).unwrap_or("+0000".into());
    let mut time =
        clock.map_or("0", |clock| words[clock]).split(':').map(|part| part.parse::<u8>().ok());
    let mut hour = time.next()??;
    let minute = time.next().unwrap_or(Some(0))?;
    let second = time.next().unwrap_or(Some(0))?;
    if let Some(half) = ["am", "pm"]
        .iter()
        .position(|half| after_clock.iter().any(|word| word.eq_ignore_ascii_case(half)))
    {
        hour = hour % 12 + 12 * half as u8;
    }
    DateTime::parse_rfc822(&format!(
        "Mon, {day} {month} {year} {hour:02}:{minute:02}:{second:02} {zone}\n"
    ))
}

/// Reads a word such as `EST`, `-0500` or `GMT+09:00` as an offset in the form `+HHMM`.
fn utc_offset(word: &str) -> Option<String> {
    let hours = NAMED_ZONES.split(' ').find_map(|entry| {
        entry.strip_prefix(word).filter(|rest| rest.len() == 3 && !word.is_empty())
    });
    let digits = word.trim_start_matches("GMT").trim_start_matches("UTC").replace(':', "");
    hours.map(|hours| format!("{hours}00")).or(digits.starts_with(['+', '-']).then_some(digits))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time_of(headers: &str) -> Option<Instant> {
        let mail = format!("From: vi@example.org\n{headers}\nHello");
        crate::mail::parse(mail.as_bytes(), "2026-01-01".parse().unwrap()).unwrap().at
    }

    #[test]
    fn the_separator_dates_a_mail_whose_headers_do_not() {
        for (separator, header, expected) in [
            ("17@xxx Tue Jan 02 03:04:05 -0200 2024", "A: 1", Some("2024-01-02T05:04:05Z")),
            ("bo at x.org  Tue Jan  2 03:04:05 2024", "Date: soon", Some("2024-01-02T03:04:05Z")),
            ("- Tue Jan  2 03:04:05 2024", "Date: 1 Jan 2020 10:00", Some("2020-01-01T10:00:00Z")),
            ("bo Tue Jan  2 03:04 2024 remote from mars", "A: 1", Some("2024-01-02T03:04:00Z")),
            ("MAILER-DAEMON Thu Jan  1 00:00:00 1970", "A: 1", None),
            ("4f2a Mon Sep 17 00:00:00 2001", "A: 1", None),
            ("-", "A: 1", None),
        ] {
            let mail = format!("From {separator}\r\nFrom: vi@x.org\r\n{header}\r\n\r\nHello");
            let message = crate::mail::parse(mail.as_bytes(), "2026-01-01".parse().unwrap());
            assert_eq!(message.unwrap().at, expected.map(|at| at.parse().unwrap()), "{separator}");
        }
    }

    #[test]
    fn a_bad_date_falls_back_to_arrival_and_never_to_now() {
        let arrived = "Received: by a.example.org; Tue, 2 Jan 2024 03:04:05 +0000\n";
        for (headers, expected) in [
            (
                format!("Date: Mon, 1 Jan 2024 23:00:00 -0200\n{arrived}"),
                Some("2024-01-02T01:00:00Z"),
            ),
            ("Date: 2 Jan 24 03:04 EST\n".into(), Some("2024-01-02T08:04:00Z")),
            ("Date: 2 Jan 2024 3:04 PM -0500\n".into(), Some("2024-01-02T20:04:00Z")),
            ("Date: 2 Jan 2024 10:00:00 GMT+0900\n".into(), Some("2024-01-02T01:00:00Z")),
            ("Date: 2 Jan 2024 10:00:00 CEST\n".into(), Some("2024-01-02T08:00:00Z")),
            ("Date: 2024-01-02 10:00:00 +0100\n".into(), Some("2024-01-02T09:00:00Z")),
            ("Date: Thu Nov  1 11:19:12 2001\n".into(), Some("2001-11-01T11:19:12Z")),
            (
                format!("Date: Thu, 1 Jan 1970 00:00:00 +0000\n{arrived}"),
                Some("2024-01-02T03:04:05Z"),
            ),
            (format!("Date: 1 Jan 2025 00:00:00 +0000\n{arrived}"), Some("2024-01-02T03:04:05Z")),
            (format!("Date: soon\n{arrived}"), Some("2024-01-02T03:04:05Z")),
            (arrived.into(), Some("2024-01-02T03:04:05Z")),
            ("Date: 1 Jan 2099 00:00:00 +0000\n".into(), None),
            ("Date: 31 Feb 2020 00:00:00 +0000\n".into(), None),
            (String::new(), None),
        ] {
            let at = time_of(&headers);
            assert_eq!(at, expected.map(|time| time.parse::<Instant>().unwrap()), "{headers}");
        }
    }
}

//! Splitting an mbox file into its mails.
//!
//! Each mail starts with a separator such as `From bo@example.org Mon Jan  1 00:00:00 2024`. A line
//! of a body can start with `From ` too. Some programs escape it as `>From `, some give the body's
//! `Content-Length`, and some do nothing. All three dialects are read without being told apart.

use std::io::{self, Read};

use kith_domain::limits;

use crate::{
    mail::{WEEKDAYS, starts_with_header},
    streams::{Lines, MessageBytes},
};

/// How much a line looks like the separator between two mails.
#[derive(Debug, PartialEq)]
enum Separator {
    /// It is ordinary text, such as "From here on we walk."
    No,
    /// It lacks a sender or a date, as `From -` does. It separates only if a header follows it.
    Partial,
    /// It has a sender and a full date. It separates if a header follows it, or a blank line is
    /// before it.
    Complete,
}

/// Says how much a line looks like a separator, from that line alone.
fn classify(line: &[u8]) -> Separator {
    let Some(rest) = line.strip_prefix(b"From ") else { return Separator::No };
    let rest = String::from_utf8_lossy(rest);
    let words: Vec<&str> = rest.split_whitespace().collect();
    let is_number = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_weekday = |word: &&str| WEEKDAYS.contains(&word.trim_end_matches(','));
    // The sender comes first, and may be written as `ana at example.org`.
    let sender_words = if words.get(1) == Some(&"at") { 3 } else { 1 };
    let date_start = words.iter().take(sender_words + 1).position(is_weekday);
    let date = &words[date_start.unwrap_or(words.len())..];
    let is_prose =
        |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    // A word in lower case makes the line a sentence, except in the `remote from HOST` of UUCP.
    let date = if date.iter().any(is_prose) && !date.contains(&"remote") { &[] } else { date };
    let has_time = date.iter().any(|word| word.contains(':') && word.split(':').all(is_number));
    let has_year = date.iter().any(|word| word.len() == 4 && is_number(word));
    match words[..] {
        _ if has_time && has_year && date.len() <= 8 => {
            if date_start == Some(0) {
                Separator::Partial
            } else {
                Separator::Complete
            }
        }
        [] | ["-" | "MAILER-DAEMON" | "nobody"] => Separator::Partial,
        [sender, ..] if sender.contains('@') && (words.len() == 1 || !date.is_empty()) => {
            Separator::Partial
        }
        _ => Separator::No,
    }
}

/// Whether the file ends, or the next mail starts, `length` bytes ahead. This is how a
/// `Content-Length` is checked, because a wrong one is common.
fn ends_after(lines: &mut Lines<impl Read>, length: u64) -> io::Result<bool> {
    if length > limits::MESSAGE_BYTES as u64 {
        return Ok(false);
    }
    let rest =
        lines.peek(length as usize + 16)?.get(length as usize..).map(<[u8]>::trim_ascii_start);
    Ok(rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(b"From ")))
}

/// The value of a `Content-Length` header, if the line is one.
fn content_length(line: &[u8]) -> Option<u64> {
    let (name, value) = line.split_at_checked(15)?;
    name.eq_ignore_ascii_case(b"content-length:")
        .then(|| str::from_utf8(value).ok()?.trim().parse().ok())?
}

/// The mail that is being collected.
#[derive(Default)]
struct CurrentMail {
    /// The offset of its separator line.
    offset: u64,
    separator: Vec<u8>,
    content: MessageBytes,
    is_past_headers: bool,
    last_line_was_blank: bool,
    content_length: Option<u64>,
    /// The offset at which its body ends, according to `content_length`.
    declared_end: Option<u64>,
}

impl CurrentMail {
    /// Adds a line, without the `>` that escapes a `From `. `line_end` is the offset after it.
    fn push(&mut self, line: &[u8], line_end: u64) {
        self.last_line_was_blank = line.trim_ascii().is_empty();
        if !self.is_past_headers {
            self.content_length = self.content_length.or(content_length(line));
            if self.last_line_was_blank {
                self.is_past_headers = true;
                self.declared_end =
                    self.content_length.map(|length| line_end.saturating_add(length));
            }
        }
        let quote_marks = line.iter().take_while(|byte| **byte == b'>').count();
        let is_escaped = quote_marks > 0 && line[quote_marks..].starts_with(b"From ");
        self.content.push(&line[usize::from(is_escaped)..]);
    }

    /// Whether `line`, which was just read from `lines`, starts the next mail. A separator inside
    /// the declared length of this mail's body does not, if that length proves to be right.
    fn is_ended_by(&self, line: &[u8], lines: &mut Lines<impl Read>) -> io::Result<bool> {
        let is_separator = match classify(line) {
            Separator::No => false,
            Separator::Complete if self.last_line_was_blank => true,
            _ => starts_with_header(lines.peek(128)?),
        };
        match self.declared_end.and_then(|end| end.checked_sub(lines.offset)) {
            Some(bytes_left) if is_separator => Ok(!ends_after(lines, bytes_left)?),
            _ => Ok(is_separator),
        }
    }
}

/// Calls `on_mail` with the offset of each separator line, and the bytes of that line and of the
/// mail that follows it. The first line of `lines` must be a separator.
pub fn split(mut lines: Lines<impl Read>, mut on_mail: impl FnMut(u64, &[u8])) -> io::Result<()> {
    let mut mail = CurrentMail { offset: lines.offset, ..CurrentMail::default() };
    let mut line = Vec::new();
    lines.read_line(&mut mail.separator)?;
    while lines.read_line(&mut line)? {
        if mail.is_ended_by(&line, &mut lines)? {
            on_mail(mail.offset, &[mail.separator, mail.content.bytes].concat());
            let offset = lines.offset - line.len() as u64;
            mail = CurrentMail { offset, separator: line.clone(), ..CurrentMail::default() };
        } else {
            mail.push(&line, lines.offset);
        }
    }
    on_mail(mail.offset, &[mail.separator, mail.content.bytes].concat());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_separator_is_told_from_a_sentence() {
        for (line, expected) in [
            ("From bo@x.org Mon Jan  1 00:00:00 2024", Separator::Complete),
            ("From bo at x.org  Mon Jan  1 00:00:00 2024", Separator::Complete),
            ("From Mon Jan  1 00:00:00 2024", Separator::Partial),
            ("From -", Separator::Partial),
            ("From bo@x.org", Separator::Partial),
            ("From bo@x.org I heard nothing", Separator::No),
            ("From Mon 10:00 until the end of 2024", Separator::No),
        ] {
            assert_eq!(classify(line.as_bytes()), expected, "{line}");
        }
    }

    #[test]
    fn a_file_is_split_only_at_real_separators() {
        for (file, expected) in [
            ("From -\nA: 1\nFrom -\nB: 2\n", vec!["0 A: 1\n", "12 B: 2\n"]),
            ("From -\nA: 1\n\nFrom -\nno header\n", vec!["0 A: 1\n\nFrom -\nno header\n"]),
            ("From -\n\n>From a\n>>From b\n> c\n", vec!["0 \nFrom a\n>From b\n> c\n"]),
            (
                "From -\nContent-Length: 12\n\nFrom -\nB: 2\n",
                vec!["0 Content-Length: 12\n\nFrom -\nB: 2\n"],
            ),
            (
                "From -\nContent-Length: 99\n\nFrom -\nB: 2\n",
                vec!["0 Content-Length: 99\n\n", "27 B: 2\n"],
            ),
        ] {
            let mut mails = Vec::new();
            let collect = |offset, bytes: &[u8]| {
                let mail = bytes.strip_prefix(b"From -\n").unwrap();
                mails.push(format!("{offset} {}", String::from_utf8_lossy(mail)))
            };
            split(Lines::new(file.as_bytes()), collect).unwrap();
            assert_eq!(mails, expected);
        }
    }
}

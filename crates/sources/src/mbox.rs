//! Splitting an mbox of any dialect: escaped, unescaped, or with `Content-Length`.

use std::io::{self, Read};

use kith_domain::limits;

use crate::lines::{Lines, Slimmed};

/// Whether some bytes begin with a header's name and its colon.
pub fn starts_with_header(bytes: &[u8]) -> bool {
    let name =
        bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
    let length = name.count();
    length > 0 && bytes[length..].trim_ascii_start().starts_with(b":")
}

#[derive(PartialEq)]
enum Opening {
    Prose,
    /// `From` and at most one word, such as `From -`.
    Bare,
    /// `From`, a sender and a full date.
    Dated,
}

fn opening(line: &[u8]) -> Opening {
    let Some(rest) = line.strip_prefix(b"From ") else { return Opening::Prose };
    let rest = String::from_utf8_lossy(rest);
    let words: Vec<&str> = rest.split_whitespace().collect();
    let is_number = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_day = |word: &&str| {
        ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].contains(&word.trim_end_matches(','))
    };
    // The sender comes first, and may be written as `ana at example.org`.
    let place = if words.get(1) == Some(&"at") { 3 } else { 1 };
    let place = words.iter().take(place + 1).position(is_day);
    let date = &words[place.unwrap_or(words.len())..];
    let is_prose =
        |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let date = if date.iter().any(is_prose) && !date.contains(&"remote") { &[] } else { date };
    let has_time = date.iter().any(|word| word.contains(':') && word.split(':').all(is_number));
    let has_year = date.iter().any(|word| word.len() == 4 && is_number(word));
    match words[..] {
        _ if has_time && has_year && date.len() <= 8 => {
            if place == Some(0) {
                Opening::Bare
            } else {
                Opening::Dated
            }
        }
        [] | ["-" | "MAILER-DAEMON" | "nobody"] => Opening::Bare,
        [sender, ..] if sender.contains('@') && (words.len() == 1 || !date.is_empty()) => {
            Opening::Bare
        }
        _ => Opening::Prose,
    }
}

/// Whether a message ends so many bytes ahead. A wrong `Content-Length` is common, and is ignored.
fn ends_after(lines: &mut Lines<impl Read>, length: u64) -> io::Result<bool> {
    if length > limits::MESSAGE_BYTES as u64 {
        return Ok(false);
    }
    let rest =
        lines.peek(length as usize + 16)?.get(length as usize..).map(<[u8]>::trim_ascii_start);
    Ok(rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(b"From ")))
}

fn content_length(line: &[u8]) -> Option<u64> {
    let (name, value) = line.split_at_checked(15)?;
    name.eq_ignore_ascii_case(b"content-length:")
        .then(|| str::from_utf8(value).ok()?.trim().parse().ok())?
}

/// Hands each message to `take`, with the offset of its `From ` line.
pub fn split(mut lines: Lines<impl Read>, mut take: impl FnMut(u64, &[u8])) -> io::Result<()> {
    let mut line = Vec::new();
    let mut start = lines.offset;
    let mut message = Slimmed::default();
    let mut in_headers = true;
    let mut after_blank = false;
    let mut length = None;
    let mut end = 0u64;
    lines.next(&mut line)?;
    while lines.next(&mut line)? {
        let opens = match opening(&line) {
            Opening::Prose => false,
            Opening::Dated if after_blank => true,
            _ => starts_with_header(lines.peek(128)?),
        };
        let declared = end.checked_sub(lines.offset);
        if opens && !declared.map_or(Ok(false), |left| ends_after(&mut lines, left))? {
            take(start, &std::mem::take(&mut message).bytes);
            start = lines.offset - line.len() as u64;
            in_headers = true;
            after_blank = false;
            length = None;
            end = 0;
            continue;
        }
        after_blank = line.trim_ascii().is_empty();
        if in_headers {
            length = length.or(content_length(&line));
            in_headers = !after_blank;
            end = length
                .filter(|_| after_blank)
                .map_or(0, |length| lines.offset.saturating_add(length));
        }
        let marks = line.iter().take_while(|byte| **byte == b'>').count();
        message.push(&line[usize::from(marks > 0 && line[marks..].starts_with(b"From "))..]);
    }
    take(start, &message.bytes);
    Ok(())
}

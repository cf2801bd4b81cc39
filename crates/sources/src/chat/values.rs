//! Taking one JSON value at a time from a file. The end of a value is found before it is parsed, so
//! that one which is broken or too large can be passed over.

use std::{
    io::{self, Read},
    sync::LazyLock,
};

use kith_domain::limits;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::{error::Damage, streams::Lines};

/// Matches a pair of escaped surrogates, a surrogate that is `alone`, or any other escape.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let pair = r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}";
    let pattern = format!(r"(?i){pair}|(?<alone>\\ud[89a-f][0-9a-f]{{2}})|\\.");
    Regex::new(&pattern).expect("the pattern is fixed, and is tested")
});

/// Follows the brackets and strings of a value, byte by byte.
#[derive(Default)]
struct Nesting {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Takes the next byte, and returns whether the value ends with it.
    fn ends_with(&mut self, byte: u8) -> bool {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' if self.is_in_string => self.is_escaped = true,
            b'"' => self.is_in_string = !self.is_in_string,
            _ if self.is_in_string => {}
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' if self.depth > 1 => self.depth -= 1,
            b'}' | b']' => return true,
            b',' => return self.depth == 0,
            _ => {}
        }
        false
    }
}

/// Reads the next value, which is the rest of the line if the file is read `by_line`. The outer
/// error is the stream's, and the inner one concerns only this value.
pub fn next(lines: &mut Lines<impl Read>, by_line: bool) -> io::Result<Result<Value, Damage>> {
    let mut bytes = Vec::new();
    let mut nesting = Nesting::default();
    loop {
        let ahead = lines.peek(1)?;
        let last = match by_line {
            true => memchr::memchr(b'\n', ahead),
            false => ahead.iter().position(|byte| nesting.ends_with(*byte)),
        };
        let length = last.map_or(ahead.len(), |last| last + 1);
        if bytes.len() <= limits::ITEM_BYTES {
            bytes.extend_from_slice(&ahead[..length]);
        }
        lines.skip(length);
        if last.is_some() || length == 0 {
            break;
        }
    }
    if bytes.len() > limits::ITEM_BYTES {
        return Ok(Err(Damage::OverLimit("the size of a conversation")));
    }
    let text = String::from_utf8_lossy(&bytes);
    // A value that is no object is read up to the sign that ends it.
    let text = if by_line { &text } else { text.trim_end_matches([',', ']']) };
    let value = serde_json::from_str(text).or_else(|_| serde_json::from_str(&repaired(text)));
    let fault = if by_line { "the line is not JSON" } else { "the JSON is not well formed" };
    Ok(value.map_err(|_| Damage::Malformed(fault)))
}

/// Replaces each half of an emoji with U+FFFD. JavaScript writes such a half when it cuts a text.
fn repaired(text: &str) -> String {
    let replace = |found: &Captures| match found.name("alone") {
        Some(_) => "\u{fffd}".to_owned(),
        None => found[0].to_owned(),
    };
    ESCAPE.replace_all(text, replace).into_owned()
}

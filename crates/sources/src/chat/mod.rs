//! Reading ChatGPT and Claude exports, and JSON Lines transcripts. An export can be larger than
//! memory, so this module takes one JSON value at a time from the file.

mod conversation;
mod fields;

use std::{
    cell::Cell,
    io::{BufRead, BufReader, Read},
};

use kith_domain::{Instant, limits};
use serde_json::Value;

use crate::{
    error::{Damage, DamageAt},
    message::MessageSink,
    streams::LimitedReader,
};

/// The most bytes that one JSON value may take.
const MAX_VALUE_BYTES: u64 = limits::ITEM_BYTES as u64;
/// What an error calls that limit.
const LIMIT_NAME: &str = "the size of a conversation";

/// Gives `sink` the messages of a JSON list of conversations, or of a run of objects such as JSON
/// Lines. In JSON Lines a broken line is reported and the rest is read. Other JSON cannot be read
/// past a fault.
pub fn read(
    stream: impl Read,
    file: &str,
    now: Instant,
    sink: MessageSink,
) -> Result<(), DamageAt> {
    let bytes_left = Cell::new(0);
    let limited = LimitedReader { reader: stream, bytes_left: &bytes_left, limit_name: LIMIT_NAME };
    let mut reader = BufReader::new(limited);
    let mut total_allowed = 0;
    let mut values_read = 0;
    let mut is_json_lines = None;
    loop {
        // The allowance is topped up for each value. All that was ever allowed, less what is left
        // and what waits in the buffer, is the offset in the file.
        total_allowed += MAX_VALUE_BYTES - bytes_left.replace(MAX_VALUE_BYTES);
        let ahead = reader.fill_buf().map_err(|error| Damage::from(error).at(total_allowed))?;
        let offset = total_allowed - bytes_left.get() - ahead.len() as u64;
        if ahead.is_empty() {
            return if values_read > 0 { Ok(()) } else { Err(Damage::Empty.at(0)) };
        }
        let is_between_values = |byte: &&u8| byte.is_ascii_whitespace() || b"[],".contains(byte);
        let gap = ahead.iter().take_while(is_between_values).count();
        if gap > 0 {
            is_json_lines = is_json_lines.or(ahead[..gap].contains(&b'[').then_some(false));
            reader.consume(gap);
            continue;
        }
        let by_line = *is_json_lines.get_or_insert_with(|| looks_like_json_lines(ahead));
        let value: serde_json::Result<Value> = if by_line {
            let mut line = Vec::new();
            reader.read_until(b'\n', &mut line).map_err(|error| Damage::from(error).at(offset))?;
            serde_json::from_str(&String::from_utf8_lossy(&line))
        } else {
            serde::Deserialize::deserialize(&mut serde_json::Deserializer::from_reader(&mut reader))
        };
        values_read += 1;
        match value.map(|value| conversation::messages(&value, file, values_read, now)) {
            Ok(Some(messages)) => messages.into_iter().for_each(|message| sink(offset, message)),
            Ok(None) if values_read == 1 => return Err(Damage::UnknownFormat.at(offset)),
            Ok(None) => {
                sink(offset, Err(Damage::Malformed("it is neither a conversation nor a message")))
            }
            Err(_) if by_line => sink(offset, Err(Damage::Malformed("the line is not JSON"))),
            Err(_) if bytes_left.get() == 0 => return Err(Damage::OverLimit(LIMIT_NAME).at(offset)),
            Err(_) => return Err(Damage::Malformed("the JSON is not well formed").at(offset)),
        }
    }
}

/// Whether a file that begins with `start` has one object on each line. The second line is tried
/// too, because the first may be a damaged one.
fn looks_like_json_lines(start: &[u8]) -> bool {
    let ends_object = |line: &[u8]| line.trim_ascii_end().ends_with(b"}");
    let mut lines = start.split(|byte| *byte == b'\n');
    !start.contains(&b'\n')
        || lines.next().is_some_and(ends_object)
        || lines.next().is_some_and(|second| second.starts_with(b"{") && ends_object(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_lines_are_told_from_one_object_on_several_lines() {
        for (start, expected) in [
            ("{\"a\": 1}\n{\"a\": 2}\n", true),
            ("{\"a\": cut sho\n{\"a\": 2}\n", true),
            ("{\n  \"a\": 1\n}\n", false),
        ] {
            assert_eq!(looks_like_json_lines(start.as_bytes()), expected, "{start}");
        }
    }
}

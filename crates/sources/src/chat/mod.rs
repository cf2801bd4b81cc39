//! Reading ChatGPT and Claude exports, and JSON Lines transcripts. An export can be larger than
//! memory, so this module takes one JSON value at a time from the file.

mod branches;
mod conversation;
mod fields;
mod values;

use std::io::Read;

use kith_domain::Instant;

use crate::{
    error::{Damage, DamageAt},
    message::MessageSink,
    streams::Lines,
};

/// Whether a file is JSON Lines is told from this many bytes at its start.
const SNIFFED_BYTES: usize = 8 * 1024;

/// Gives `sink` the messages of a JSON list of conversations, or of a run of objects such as JSON
/// Lines. A value that is broken or too large is reported, and the rest is read. `found_export` is
/// called for each conversation from ChatGPT or Claude.
pub fn read(
    stream: impl Read,
    file: &str,
    now: Instant,
    found_export: &mut dyn FnMut(),
    sink: MessageSink,
) -> Result<(), DamageAt> {
    let mut lines = Lines::new(stream);
    let mut values_read = 0;
    let mut is_json_lines = None;
    loop {
        let offset = lines.offset;
        let unreadable = |error| Damage::from(error).at(offset);
        let ahead = lines.peek(SNIFFED_BYTES).map_err(unreadable)?;
        let ahead = &ahead[..ahead.len().min(SNIFFED_BYTES)];
        if ahead.is_empty() {
            return if values_read > 0 { Ok(()) } else { Err(Damage::Empty.at(0)) };
        }
        let is_between_values = |byte: &&u8| byte.is_ascii_whitespace() || b"[],".contains(byte);
        let gap = ahead.iter().take_while(is_between_values).count();
        if gap > 0 {
            is_json_lines = is_json_lines.or(ahead[..gap].contains(&b'[').then_some(false));
            lines.skip(gap);
            continue;
        }
        let by_line = *is_json_lines.get_or_insert_with(|| looks_like_json_lines(ahead));
        values_read += 1;
        let value = match values::next(&mut lines, by_line).map_err(unreadable)? {
            Ok(value) => value,
            Err(damage) => {
                sink(offset, Err(damage));
                continue;
            }
        };
        if conversation::is_exported(&value) {
            found_export();
        }
        match conversation::messages(&value, file, values_read, now) {
            Some(messages) => messages.into_iter().for_each(|message| sink(offset, message)),
            None if values_read == 1 => return Err(Damage::UnknownFormat.at(offset)),
            None => {
                sink(offset, Err(Damage::Malformed("it is neither a conversation nor a message")))
            }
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
    use kith_domain::limits;

    use super::*;

    /// The body of each message, or the reason why it failed.
    fn outcomes(stream: impl Read) -> Vec<String> {
        let mut outcomes = Vec::new();
        let mut sink = |_, message: Result<crate::Message, Damage>| {
            outcomes.push(message.map_or_else(|damage| damage.to_string(), |message| message.body))
        };
        assert!(read(stream, "file", Instant(0), &mut || {}, &mut sink).is_ok());
        outcomes
    }

    #[test]
    fn an_over_long_value_costs_only_itself() {
        for (open, comma) in [("", ""), ("[", ",")] {
            let start = format!(r#"{open}{{"role": "user", "text": ""#);
            let end = format!("\"}}{comma}\n{{\"role\": \"user\", \"text\": \"Next\"}}");
            let long = std::io::repeat(b'a').take(limits::ITEM_BYTES as u64);
            assert_eq!(
                outcomes(start.as_bytes().chain(long).chain(end.as_bytes())),
                ["it is over the limit on the size of a conversation", "Next"]
            );
        }
    }

    #[test]
    fn half_of_an_emoji_or_a_broken_value_costs_no_other_message() {
        let list = r#"[{"role": "user", "text": "a \ud83d"}, {"role": user},
            {"role": "user", "text": "\udc1d\ud83d\ud83d\udc1d \\ud83d } \" ]"}]"#;
        assert_eq!(
            outcomes(list.as_bytes()),
            ["a �", "it is damaged: the JSON is not well formed", r#"��🐝 \ud83d } " ]"#]
        );
    }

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

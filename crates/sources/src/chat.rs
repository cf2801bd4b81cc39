//! ChatGPT and Claude exports, and JSON Lines transcripts. One conversation is held at a time.

use std::{
    cell::Cell,
    io::{BufRead, BufReader, Read},
};

use kith_domain::{
    Instant,
    dates::offset_of,
    hashed, limits,
    record::{Author, Channel},
};
use serde_json::Value;

use crate::{
    Damage, Message, Sink, Skip,
    lines::Metered,
    message::{Digest, line},
};

const LIMIT: &str = "the size of a conversation";

/// Reads a JSON list of conversations, or a run of objects such as JSON Lines.
pub fn read(stream: impl Read, file: &str, now: Instant, sink: Sink) -> Result<(), (u64, Damage)> {
    let left = Cell::new(0);
    let mut reader = BufReader::new(Metered { reader: stream, left: &left, limit: LIMIT });
    let mut given = 0;
    let mut count = 0;
    let mut is_lines = None;
    loop {
        // `given` is every byte that the meter was ever allowed, so the rest follows from it.
        given += limits::ITEM_BYTES as u64 - left.replace(limits::ITEM_BYTES as u64);
        let ahead = reader.fill_buf().map_err(|error| (given, error.into()))?;
        let offset = given - left.get() - ahead.len() as u64;
        let gap = ahead
            .iter()
            .take_while(|byte| byte.is_ascii_whitespace() || b"[],".contains(byte))
            .count();
        if ahead.is_empty() {
            return if count > 0 { Ok(()) } else { Err((0, Damage::Empty)) };
        } else if gap > 0 {
            is_lines = is_lines.or(ahead[..gap].contains(&b'[').then_some(false));
            reader.consume(gap);
            continue;
        }
        let ends_its_line =
            |first: &[u8]| first.trim_ascii_end().ends_with(b"}") || !ahead.contains(&b'\n');
        let by_line = *is_lines.get_or_insert_with(|| {
            // The first line may be the damaged one.
            let mut lines = ahead.split(|byte| *byte == b'\n');
            lines.next().is_some_and(ends_its_line)
                || lines
                    .next()
                    .is_some_and(|second| second.starts_with(b"{") && ends_its_line(second))
        });
        let value = if by_line {
            let mut text = Vec::new();
            reader.read_until(b'\n', &mut text).map_err(|error| (offset, error.into()))?;
            serde_json::from_str(&String::from_utf8_lossy(&text))
        } else {
            serde::Deserialize::deserialize(&mut serde_json::Deserializer::from_reader(&mut reader))
        };
        count += 1;
        match value.map(|value: Value| conversation(&value, (file, count), now)) {
            Ok(Some(messages)) => messages.into_iter().for_each(|message| sink(offset, message)),
            Ok(None) if count == 1 => return Err((offset, Damage::UnknownFormat)),
            Ok(None) => {
                sink(offset, Err(Damage::Malformed("it is neither a conversation nor a message")))
            }
            Err(_) if by_line => sink(offset, Err(Damage::Malformed("the line is not JSON"))),
            Err(_) if left.get() == 0 => return Err((offset, Damage::OverLimit(LIMIT))),
            Err(_) => return Err((offset, Damage::Malformed("the JSON is not well formed"))),
        }
    }
}

fn first<'a>(value: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().filter_map(|name| value.get(name)).find(|found| !found.is_null() && *found != "")
}

fn text_of(value: &Value, names: &[&str]) -> Option<String> {
    let found = first(value, names).filter(|found| found.is_string() || found.is_number())?;
    Some(line(&found.as_str().map_or_else(|| found.to_string(), str::to_owned), limits::NAME_CHARS))
        .filter(|text| !text.is_empty())
}

/// `number` counts the values of the file. It stands in for a lone message's key and time if it has neither.
fn conversation(
    value: &Value,
    (file, number): (&str, usize),
    now: Instant,
) -> Option<Vec<Result<Message, Damage>>> {
    let (kind, turns) = if value["mapping"].is_object() {
        ("chatgpt", branch(value))
    } else if let Some(turns) = value["chat_messages"].as_array() {
        ("claude", turns.iter().collect())
    } else if let Some(turns) = value["messages"].as_array() {
        ("transcript", turns.iter().collect())
    } else {
        value.get("role")?;
        let name = text_of(value, &["conversation", "conversation_id"])
            .unwrap_or_else(|| line(file, limits::NAME_CHARS));
        return Some(vec![turn(
            value,
            &name,
            time(value, now).is_none().then_some(number),
            None,
            now,
        )]);
    };
    // A title is neither unique nor lasting, and may name someone.
    let id =
        text_of(value, &["conversation", "conversation_id", "uuid", "id"]).unwrap_or_else(|| {
            let start = turns.iter().take(2).map(|turn| turn.to_string()).collect::<String>();
            Digest::default().add(start).finish()[..16].to_owned()
        });
    let name = format!("{kind}:{id}");
    let mut at = time(value, now);
    let each = turns.into_iter().enumerate().map(|(place, value)| {
        at = time(value, now).or(at);
        turn(value, &name, Some(place), at, now)
    });
    Some(each.collect())
}

/// The branch that ChatGPT last showed. Other branches hold words that were edited away.
fn branch(conversation: &Value) -> Vec<&Value> {
    let nodes = &conversation["mapping"];
    let all = || nodes.as_object().into_iter().flat_map(|nodes| nodes.values());
    let written = |node: &&Value| node["message"]["create_time"].as_f64().unwrap_or(0.0).to_bits();
    let last = conversation["current_node"]
        .as_str()
        .and_then(|id| nodes.get(id))
        .or_else(|| all().max_by_key(written));
    let upward = std::iter::successors(last, |node| nodes.get(node["parent"].as_str()?));
    let mut turns: Vec<&Value> = upward
        .take(all().count())
        .map(|node| &node["message"])
        .filter(|turn| turn.is_object())
        .collect();
    turns.reverse();
    turns
}

const TIME_FIELDS: &[&str] = &["sent_at", "created_at", "create_time", "timestamp"];

/// A written time as RFC 3339. It may have a space for the `T`, no zone, or no colon in its offset.
fn standard_form(text: &str) -> Option<String> {
    let text = text.replacen(' ', "T", 1);
    let (most, minutes) = text.split_at_checked(text.len().saturating_sub(2))?;
    let forms = [text.clone(), format!("{text}Z"), format!("{most}:{minutes}")];
    forms.into_iter().find(|form| form.parse::<Instant>().is_ok())
}

/// The zone that a message names, or else the offset in which its time is written.
fn timezone(value: &Value) -> Option<String> {
    let offset = || offset_of(&standard_form(first(value, TIME_FIELDS)?.as_str()?)?);
    text_of(value, &["timezone"]).or_else(offset)
}

fn time(value: &Value, now: Instant) -> Option<Instant> {
    let at = match first(value, TIME_FIELDS)? {
        Value::String(text) => standard_form(text)?.parse().ok()?,
        // Seconds, or milliseconds if that many seconds would be absurd.
        number => number
            .as_f64()
            .map(|stamp| Instant((stamp * if stamp < 1e11 { 1e6 } else { 1e3 }) as i64))?,
    };
    (at > Instant::UNKNOWN && at <= now.plus_minutes(1)).then_some(at)
}

fn words(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            parts.iter().map(words).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
        }
        _ => first(content, &["text", "parts", "content"])
            .filter(|_| content["type"] != "tool_result")
            .map(words)
            .unwrap_or_default(),
    }
}

fn turn(
    value: &Value,
    conversation: &str,
    place: Option<usize>,
    at: Option<Instant>,
    now: Instant,
) -> Result<Message, Damage> {
    let role = text_of(value, &["role", "sender"]).or(text_of(&value["author"], &["role"]));
    let author = match role.ok_or(Damage::NoSender)?.to_lowercase().as_str() {
        "user" | "human" | "owner" => Some(Author::Owner),
        "assistant" | "model" => Some(Author::Assistant),
        "other" => Some(Author::Other),
        "system" | "developer" | "tool" | "function" => None,
        _ => {
            return Err(Damage::Malformed(
                "its role must be user, assistant, other, system or tool",
            ));
        }
    };
    let mut message = Message {
        channel: Some(Channel::Chat),
        at: time(value, now).or(at),
        timezone: timezone(value),
        author,
        speaker: text_of(value, &["author", "name"]).filter(|_| author == Some(Author::Other)),
        message_id: text_of(value, &["key", "uuid", "id"]).or(place.map(|place| place.to_string())),
        conversation: Some(conversation.to_owned()),
        ..Message::default()
    };
    message.set_body(&words(value));
    message.skip = (author.is_none() || message.body.is_empty()).then_some(Skip::Bulk);
    let mut digest = Digest::default();
    let key = hashed::text(message.message_id.as_deref());
    let identity = [key, hashed::author(author), hashed::time(message.at)].concat();
    digest.add(conversation).add(identity).add(&message.body);
    Ok(Message { digest: digest.finish(), ..message })
}

//! Turning one JSON value of a chat export into messages.

use kith_domain::{
    Instant, hashed, limits,
    record::{Author, Channel},
};
use serde_json::Value;

use super::fields::{body_text, text_field, time, timezone};
use crate::{
    digest::Digest,
    error::Damage,
    message::{Message, Skip},
    single_line::single_line,
};

/// The messages of a value that is a whole conversation or a single message. Any other value gives
/// `None`.
///
/// A single message that names no conversation belongs to one that is named after the `file`. If it
/// has neither a key nor a time, its key is `number`, which counts the values of the file from 1.
pub fn messages(
    value: &Value,
    file: &str,
    number: usize,
    now: Instant,
) -> Option<Vec<Result<Message, Damage>>> {
    let (kind, turns) = if value["mapping"].is_object() {
        ("chatgpt", current_branch(value))
    } else if let Some(turns) = value["chat_messages"].as_array() {
        ("claude", turns.iter().collect())
    } else if let Some(turns) = value["messages"].as_array() {
        ("transcript", turns.iter().collect())
    } else {
        value.get("role")?;
        let name = text_field(value, &["conversation", "conversation_id"])
            .unwrap_or_else(|| single_line(file, limits::NAME_CHARS));
        return Some(vec![turn(
            value,
            &name,
            time(value, now).is_none().then_some(number),
            None,
            now,
        )]);
    };
    // A conversation without an id is named by a hash of its first two turns. Its title is not
    // used, because a title is not unique, can be changed, and may name someone.
    let id = text_field(value, &["conversation", "conversation_id", "uuid", "id"]).unwrap_or_else(
        || {
            let start = turns.iter().take(2).map(|turn| turn.to_string()).collect::<String>();
            Digest::default().add(start).finish()[..16].to_owned()
        },
    );
    let name = format!("{kind}:{id}");
    let mut at = time(value, now);
    let messages = turns.into_iter().enumerate().map(|(index, value)| {
        at = time(value, now).or(at);
        turn(value, &name, Some(index), at, now)
    });
    Some(messages.collect())
}

/// The turns of the branch that ChatGPT last showed, oldest first. A ChatGPT conversation is a
/// tree, whose other branches hold turns that were edited or regenerated.
fn current_branch(conversation: &Value) -> Vec<&Value> {
    let nodes = &conversation["mapping"];
    let all = || nodes.as_object().into_iter().flat_map(|nodes| nodes.values());
    let creation_order =
        |node: &&Value| node["message"]["create_time"].as_f64().unwrap_or(0.0).to_bits();
    let last = conversation["current_node"]
        .as_str()
        .and_then(|id| nodes.get(id))
        .or_else(|| all().max_by_key(creation_order));
    let ancestors = std::iter::successors(last, |node| nodes.get(node["parent"].as_str()?));
    // The limit ends the walk if the parents form a circle.
    let mut turns: Vec<&Value> = ancestors
        .take(all().count())
        .map(|node| &node["message"])
        .filter(|turn| turn.is_object())
        .collect();
    turns.reverse();
    turns
}

/// Reads one turn of a conversation. The defaults are used if it has no key or no time of its own.
fn turn(
    value: &Value,
    conversation: &str,
    default_key: Option<usize>,
    default_time: Option<Instant>,
    now: Instant,
) -> Result<Message, Damage> {
    let role = text_field(value, &["role", "sender"]).or(text_field(&value["author"], &["role"]));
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
        at: time(value, now).or(default_time),
        timezone: timezone(value),
        author,
        speaker: text_field(value, &["author", "name"]).filter(|_| author == Some(Author::Other)),
        message_id: text_field(value, &["key", "uuid", "id"])
            .or(default_key.map(|key| key.to_string())),
        conversation: Some(conversation.to_owned()),
        ..Message::default()
    };
    message.set_body(&body_text(value));
    message.skip = (author.is_none() || message.body.is_empty()).then_some(Skip::Bulk);
    let mut digest = Digest::default();
    let key = hashed::text(message.message_id.as_deref());
    let identity = [key, hashed::author(author), hashed::time(message.at)].concat();
    digest.add(conversation).add(identity).add(&message.body);
    Ok(Message { digest: digest.finish(), ..message })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_branch_that_chatgpt_last_showed_is_read() {
        let node =
            |parent, text| json!({"parent": parent, "message": {"role": "user", "text": text}});
        let mapping = json!({"a": node("", "Hi"), "b": node("a", "Tpyo"), "c": node("a", "Typo")});
        let conversation = json!({"id": "7", "current_node": "c", "mapping": mapping});
        let messages = messages(&conversation, "file", 1, Instant(0)).unwrap();
        let bodies: Vec<_> = messages.into_iter().map(|message| message.unwrap().body).collect();
        assert_eq!(bodies, ["Hi", "Typo"]);
    }
}

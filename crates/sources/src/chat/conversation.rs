//! Turning one JSON value of a chat export into messages.

use kith_domain::{
    Instant, hashed, limits,
    record::{Author, Channel},
};
use serde_json::Value;

use super::{
    branches::{abandoned_turns, current_branch},
    fields::{Times, body_text, text_field, timezone},
};
use crate::{
    digest::Digest,
    error::Damage,
    message::{Message, Skip},
    single_line::single_line,
};

/// Whether a value is a conversation as ChatGPT or Claude exports it.
pub fn is_exported(value: &Value) -> bool {
    value["mapping"].is_object() || value["chat_messages"].is_array()
}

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
        let times = Times::of(value, now);
        return Some(vec![turn(value, &name, times.hashed.is_none().then_some(number), times)]);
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
    let abandoned = abandoned_turns(value);
    let mut times = Times::of(value, now);
    // Abandoned turns are counted too, because a turn's index and inherited time go into its digest.
    let messages = turns.into_iter().enumerate().filter_map(|(index, value)| {
        times = Times::of(value, now).or(times);
        (!abandoned.contains(&index)).then(|| turn(value, &name, Some(index), times))
    });
    Some(messages.collect())
}

/// Reads one turn of a conversation. `default_key` is used if it has no key of its own.
fn turn(
    value: &Value,
    conversation: &str,
    default_key: Option<usize>,
    times: Times,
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
        at: times.sent,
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
    let identity = [key, hashed::author(author), hashed::time(times.hashed)].concat();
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

    fn read(value: &Value) -> Vec<Message> {
        let messages = messages(value, "file", 3, "2026-01-01".parse().unwrap()).unwrap();
        messages.into_iter().map(Result::unwrap).collect()
    }

    #[test]
    fn only_the_kept_branch_of_a_claude_chat_is_read_and_its_digests_stay() {
        for (parents, leaf, expected) in [
            (["root", "a", "root", "c"], None, "cd"),
            (["root", "a", "root", "c"], Some("b"), "ab"),
            (["root", "a", "a", "c"], None, "acd"),
            (["root", "a", "lost", "c"], None, "abcd"),
            (["b", "a", "b", "c"], None, "abcd"),
        ] {
            let turn = |id| json!({"uuid": id, "sender": "human", "text": id});
            let turns = ["a", "b", "c", "d"].map(turn);
            let mut chat = json!({"uuid": "7", "chat_messages": turns});
            let unbranched = read(&chat);
            chat["current_leaf_message_uuid"] = json!(leaf);
            for (index, parent) in parents.iter().enumerate() {
                chat["chat_messages"][index]["parent_message_uuid"] = json!(parent);
            }
            let kept = read(&chat);
            assert_eq!(kept.iter().map(|one| &one.body[..]).collect::<String>(), expected);
            assert!(kept.iter().all(|one| unbranched.iter().any(|old| old.digest == one.digest)));
        }
    }

    #[test]
    fn a_time_that_the_first_release_could_not_read_stays_out_of_the_digest() {
        let message = &read(&json!({"role": "user", "timestamp": "1704186000", "text": "Hi"}))[0];
        assert_eq!(message.at, "2024-01-02T09:00:00Z".parse().ok());
        let released = blake3::hash(b"file\0Some(\"3\")Some(Owner)None\0Hi\0");
        assert_eq!(message.digest, released.to_string());
    }
}

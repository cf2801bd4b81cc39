//! The tools as they are advertised, with every limit that a call enforces.

use kith_domain::{
    limits,
    record::{Basis, Category},
};
use kith_service::HitKind;
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Value, json};
use strum::VariantArray;

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Name {
    PeopleSearch,
    PeopleContext,
    PeopleHistory,
    MemoryRecall,
    MemoryRemember,
    MemoryUpdate,
    PeopleDossier,
    MemorySearch,
}

pub const DEFAULT_ITEMS: usize = 20;

fn text(most: usize, description: &str) -> Value {
    json!({ "type": "string", "maxLength": most, "description": description })
}

fn id(description: &str) -> Value {
    json!({ "type": "string", "format": "uuid", "description": description })
}

fn list(items: Value, most: usize) -> Value {
    json!({ "type": "array", "items": items, "maxItems": most })
}

fn object(required: &[&str], properties: Value) -> Value {
    json!({ "type": "object", "required": required, "additionalProperties": false, "properties": properties })
}

fn dossier() -> Value {
    let ranges = format!(
        "Exact words of the source. All claims together may cite {} ranges, of this many characters in all.",
        limits::DOSSIER_RANGES
    );
    let excerpt = object(
        &["source_id", "quote"],
        json!({
            "source_id": id("From the evidence of a memory about this person."),
            "quote": text(limits::DOSSIER_EVIDENCE_CHARS, &ranges),
            "start": { "type": "integer", "minimum": 0 }, "end": { "type": "integer", "minimum": 0 },
        }),
    );
    let words = |what: &str| {
        text(
            20 * limits::DOSSIER_WORDS,
            &format!("{what} At most {} words.", limits::DOSSIER_WORDS),
        )
    };
    let claim = object(
        &["text", "basis", "evidence"],
        json!({
            "text": words("One thing that the dossier says."),
            "basis": { "type": "string", "enum": Basis::VARIANTS },
            "evidence": list(excerpt, limits::DOSSIER_RANGES),
        }),
    );
    object(
        &["person_id"],
        json!({
            "person_id": id("The person."),
            "action": { "type": "string", "enum": ["get", "replace", "delete", "pause", "resume"], "description": "`get` by default, or `replace` if there is a text." },
            "expected_revision": { "type": "integer", "minimum": 0, "description": "For `replace`: the revision that `get` gave." },
            "text": words("For `replace`: the whole new dossier."),
            "reason": text(limits::STATEMENT_CHARS, "For `replace`: why."),
            "claims": list(claim, 10),
            "manual_verification": text(limits::STATEMENT_CHARS, "How you checked the evidence yourself, in three words or more, if the review could not."),
        }),
    )
}

impl Name {
    fn describe(self) -> (&'static str, Value) {
        let limit = json!({ "type": "integer", "minimum": 1, "maximum": limits::PAGE_MAX, "default": DEFAULT_ITEMS });
        let (category, statement) = (
            json!({ "type": "string", "enum": Category::VARIANTS }),
            text(limits::STATEMENT_CHARS, "One self-contained sentence."),
        );
        let time = |what: &str| text(40, &format!("{what} YYYY-MM-DD, or an RFC 3339 time."));
        let (as_of, known_at) =
            (time("What was true then."), time("What was known then; not in the future."));
        let cursor =
            text(200, "The `next_cursor` of the page before, with the other arguments unchanged.");
        let matter = text(
            limits::NAME_CHARS,
            "In an organization's memory: the case or project at hand. Its memories are found only by its name.",
        );
        match self {
            Name::PeopleSearch => (
                "Find people by name, address or role, such as \"my sister\". If several fit, ask the user which is meant.",
                object(
                    &["text"],
                    json!({ "text": text(limits::IDENTIFIER_CHARS, "A name or its start, an address, or a role."), "limit": limit }),
                ),
            ),
            Name::PeopleContext => (
                "Get a cited brief for a task or a question: what is known of up to 3 people in it, and the passages of past messages that bear on it.",
                object(
                    &["text"],
                    json!({
                        "text": text(limits::TASK_CHARS, "The task, in the user's words."),
                        "person_ids": list(id("Someone to include, or the one meant by an ambiguous name."), limits::BRIEF_PEOPLE),
                        "matter": matter, "as_of": as_of, "known_at": known_at,
                        "max_items": { "type": "integer", "minimum": 1, "maximum": limits::BRIEF_ITEMS_MAX, "default": limits::BRIEF_ITEMS },
                        "max_tokens": { "type": "integer", "minimum": limits::BRIEF_TOKENS_MIN, "maximum": limits::BRIEF_TOKENS_MAX, "default": limits::BRIEF_TOKENS },
                    }),
                ),
            ),
            Name::PeopleHistory => (
                "Page through the recorded interactions with a person, newest first.",
                object(
                    &["person_id"],
                    json!({
                        "person_id": id("The person."), "since": time("From then on."), "until": time("Before then."),
                        "as_of": as_of, "known_at": known_at, "limit": limit, "cursor": cursor,
                    }),
                ),
            ),
            Name::MemorySearch => (
                "Search everything that was said or saved, by words and by meaning, best first: passages of messages and mail, saved memories, and interactions.",
                object(
                    &["text"],
                    json!({
                        "text": text(limits::TASK_CHARS, "Words or a question, with no operators."),
                        "person_ids": list(id("Find only what is by, to or about one of these people."), limits::SEARCH_PEOPLE),
                        "kinds": list(json!({ "type": "string", "enum": HitKind::VARIANTS }), HitKind::VARIANTS.len()),
                        "since": time("From then on."), "until": time("Before then."), "matter": matter,
                        "as_of": as_of, "known_at": known_at, "limit": limit, "cursor": cursor,
                    }),
                ),
            ),
            Name::MemoryRecall => (
                "Search the saved memories only, best first. With no text, list the newest.",
                object(
                    &[],
                    json!({
                        "text": text(limits::IDENTIFIER_CHARS, "A few words."), "category": category, "matter": matter,
                        "as_of": as_of, "known_at": known_at, "limit": limit, "cursor": cursor,
                    }),
                ),
            ),
            Name::MemoryRemember => (
                "Save a durable fact at once, without asking. Never save passwords or keys.",
                object(
                    &["statement"],
                    json!({
                        "statement": statement, "category": category, "matter": matter,
                        "person_ids": list(id("Someone whom it is about. With none, it is about the user."), limits::FACT_PEOPLE + 1),
                        "confidence": { "type": "number", "minimum": 0, "maximum": 1 },
                    }),
                ),
            ),
            Name::MemoryUpdate => (
                "Replace a memory's words at once. What the user stated themselves is theirs to correct.",
                object(
                    &["assertion_id", "expected_revision", "statement"],
                    json!({
                        "assertion_id": id("The memory."), "expected_revision": { "type": "integer", "minimum": 1 }, "statement": statement,
                    }),
                ),
            ),
            Name::PeopleDossier => (
                "Read or replace the few words by which to recognise a person: role, organization and relationship to the user or to you, and nothing else. Only the outcome `ok` changes it.",
                dossier(),
            ),
        }
    }
}

pub fn tools() -> Vec<Tool> {
    let tool = |name: &Name| {
        let (description, schema) = name.describe();
        let writes =
            matches!(name, Name::MemoryRemember | Name::MemoryUpdate | Name::PeopleDossier);
        Tool::new(<&str>::from(name), description, schema.as_object().cloned().unwrap_or_default())
            .with_annotations(
                ToolAnnotations::new().read_only(!writes).destructive(false).open_world(false),
            )
    };
    Name::VARIANTS.iter().map(tool).collect()
}

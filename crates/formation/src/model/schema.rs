//! The JSON Schema that a model's answer must follow.
//!
//! A model writes the fields in the schema's order, and does better if a subject comes before what
//! is said about it. `serde_json::Value` would sort the fields, so the schema is built as text.
//! Strict mode needs every field to be required, so an optional field is a union with null.

use itertools::Itertools;
use kith_domain::record::{Act, InteractionKind, Predicate};
use serde::Serialize;
use serde_json::json;
use strum::VariantArray;

const TEXT: &str = r#"{"type":"string"}"#;
const OPTIONAL_TEXT: &str = r#"{"anyOf":[{"type":"string"},{"type":"null"}]}"#;
const BOOLEAN: &str = r#"{"type":"boolean"}"#;

fn one_of<T: Serialize>(words: &[T]) -> String {
    json!({ "type": "string", "enum": words }).to_string()
}

fn list(item: &str) -> String {
    format!(r#"{{"type":"array","items":{item}}}"#)
}

/// The schema of an object, from the name and the schema of each field.
fn object(fields: &[(&str, &str)]) -> String {
    let required = json!(fields.iter().map(|(name, _)| name).collect_vec());
    let properties = fields.iter().map(|(name, schema)| format!(r#""{name}":{schema}"#)).join(",");
    format!(
        r#"{{"type":"object","properties":{{{properties}}},"required":{required},"additionalProperties":false}}"#
    )
}

/// The schema of the lists of a note, as `POST /v1/notes` takes them, without the fields that need
/// an id.
fn note() -> String {
    let relationship = object(&[
        ("subject", TEXT),
        ("predicate", &one_of(Predicate::VARIANTS)),
        ("object", TEXT),
        ("valid_from", OPTIONAL_TEXT),
        ("valid_to", OPTIONAL_TEXT),
        ("ended", BOOLEAN),
    ]);
    let fact = object(&[
        ("about", TEXT),
        ("statement", TEXT),
        ("category", &one_of(&["fact", "preference"])),
    ]);
    let commitment = object(&[
        ("debtor", TEXT),
        ("beneficiary", TEXT),
        ("description", TEXT),
        ("act", &one_of(Act::VARIANTS)),
        ("due", OPTIONAL_TEXT),
        ("state", &one_of(&["open", "completed", "cancelled"])),
    ]);
    let interaction = object(&[
        ("with", &list(TEXT)),
        ("kind", &one_of(InteractionKind::VARIANTS)),
        ("occurred_at", OPTIONAL_TEXT),
    ]);
    object(&[
        ("relationships", &list(&relationship)),
        ("facts", &list(&fact)),
        ("commitments", &list(&commitment)),
        ("interactions", &list(&interaction)),
    ])
}

/// The `response_format` field of a request, as JSON text.
pub fn response_format() -> String {
    format!(
        r#"{{"type":"json_schema","json_schema":{{"name":"note","strict":true,"schema":{}}}}}"#,
        note()
    )
}

//! The JSON Schema that a model's answer must follow. Strict mode wants every field to be
//! required, so an optional one is a union with null.

use kith_domain::record::{Act, InteractionKind, Predicate};
use serde::Serialize;
use serde_json::{Value, json};
use strum::VariantArray;

fn one_of<T: VariantArray + Serialize>() -> Value {
    json!({ "type": "string", "enum": T::VARIANTS })
}

fn optional(schema: Value) -> Value {
    json!({ "anyOf": [schema, { "type": "null" }] })
}

fn object(properties: Value) -> Value {
    let required: Vec<&String> =
        properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
    json!({ "type": "object", "required": required, "additionalProperties": false, "properties": properties })
}

/// The lists of a note, as `POST /v1/notes` takes them, less what needs an id.
pub fn note() -> Value {
    let text = json!({ "type": "string" });
    let maybe_text = optional(text.clone());
    let list = |items: Value| json!({ "type": "array", "items": items });
    let words = |all: &[&str]| json!({ "type": "string", "enum": all });
    let fact =
        json!({ "about": text, "statement": text, "category": words(&["fact", "preference"]) });
    let relationship = json!({
        "subject": text, "predicate": one_of::<Predicate>(), "object": maybe_text, "organization": maybe_text,
        "ended": { "type": "boolean" }, "valid_from": maybe_text, "valid_to": maybe_text,
    });
    let commitment = json!({
        "debtor": text, "beneficiary": text, "description": text, "act": one_of::<Act>(), "due": maybe_text,
        "state": words(&["open", "completed", "cancelled"]),
    });
    let interaction = json!({ "with": list(text.clone()), "kind": one_of::<InteractionKind>(), "occurred_at": maybe_text });
    object(json!({
        "relationships": list(object(relationship)),
        "facts": list(object(fact)),
        "commitments": list(object(commitment)),
        "interactions": list(object(interaction)),
    }))
}

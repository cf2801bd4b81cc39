//! The JSON Schema that a model's answer must follow. Strict mode wants every field to be
//! required, so an optional one is a union with null.

use kith_domain::{
    command::Stance,
    record::{Act, Category, CommitmentState, InteractionKind, Predicate},
};
use serde::Serialize;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::{MentionKind, ProposalKind};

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

pub fn proposals() -> Value {
    let text = json!({ "type": "string" });
    let list = |items: Value| json!({ "type": "array", "items": items });
    let mention = json!({
        "id": text, "kind": one_of::<MentionKind>(), "quote": text,
        "name": optional(text.clone()), "description": optional(text.clone()),
    });
    let mut item = json!({
        "kind": one_of::<ProposalKind>(), "quote": text, "participants": list(text.clone()), "reported": { "type": "boolean" },
        "predicate": optional(one_of::<Predicate>()), "category": optional(one_of::<Category>()),
        "stance": optional(one_of::<Stance>()), "act": optional(one_of::<Act>()),
        "state": optional(one_of::<CommitmentState>()), "interaction": optional(one_of::<InteractionKind>()),
    });
    for field in "subject object statement debtor beneficiary description due valid_from valid_to occurred_at".split(' ') {
        item[field] = optional(text.clone());
    }
    object(json!({ "mentions": list(object(mention)), "items": list(object(item)) }))
}

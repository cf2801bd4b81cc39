//! What a tool sends back: bounded in size, and for a fault, words that a model can act on.

use kith_domain::{Refusal, limits};
use kith_formation::reads_like_an_instruction;
use kith_service::Error;
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::{Value, json};

/// A long text is cut to this many bytes, and a long list inside an item to this many entries.
const TEXT_BYTES: usize = 2_000;
const INNER_ITEMS: usize = 10;
const AMBIGUOUS: &str = "Nothing was done, because the name may mean any of the candidates. Call again with the id of \
the one who is meant. In a note, put the name in `people` with that `person_id`, or with `new: true` if it is someone else.";
const OWNER_REQUIRED: &str = "The user stated or set this themselves, and only they can change it. Tell them, or save what is new as a memory of its own.";

pub type Outcome<T = Value> = Result<T, Error>;

/// Bounds what is inside a reply, and flags remembered words that read like an instruction.
fn tame(value: &mut Value, depth: usize) {
    match value {
        Value::String(text) if depth > 1 && text.len() > TEXT_BYTES => {
            *text = format!("{}…", &text[..text.floor_char_boundary(TEXT_BYTES)])
        }
        Value::Array(items) => {
            items.truncate(if depth > 1 { INNER_ITEMS } else { usize::MAX });
            items.iter_mut().for_each(|item| tame(item, depth + 1));
        }
        Value::Object(fields) => {
            let says = |name: &&str| {
                fields.get(*name).and_then(Value::as_str).is_some_and(reads_like_an_instruction)
            };
            if ["statement", "summary", "display_name", "quote"].iter().any(says) {
                fields.insert("flagged".into(), true.into());
            }
            fields.values_mut().for_each(|field| tame(field, depth + 1));
        }
        _ => {}
    }
}

pub fn reply(body: impl Serialize) -> Value {
    let mut value = serde_json::to_value(body).unwrap_or_default();
    tame(&mut value, 0);
    value
}

/// A reply is sent twice over: as JSON, and as that JSON in a string.
fn fits(reply: &Value) -> bool {
    let once = reply.to_string();
    once.len() + json!(once).to_string().len() < limits::TOOL_REPLY_BYTES - 1024
}

/// Asks for fewer and fewer items until the reply fits.
pub async fn fitted<F: Future<Output = Outcome>>(
    mut limit: usize,
    page: impl Fn(usize) -> F,
) -> Outcome {
    loop {
        match page(limit).await? {
            reply if fits(&reply) || limit == 1 => return Ok(reply),
            _ => limit /= 2,
        }
    }
}

fn failure(problem: impl Into<String>) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(problem.into())])
}

fn explain(error: Error) -> CallToolResult {
    match error {
        Error::Ambiguous { field, candidates } => {
            let fault = json!({ "code": "ambiguous", "field": field, "message": AMBIGUOUS, "candidates": candidates });
            CallToolResult::structured_error(reply(fault))
        }
        Error::Refused(Refusal::StaleRevision { current, .. }) => {
            failure(format!("{error}: its revision is now {current}"))
        }
        Error::Refused(Refusal::Forbidden { code: "owner_required", .. }) => {
            failure(OWNER_REQUIRED)
        }
        Error::Refused(_) | Error::MissingScope(_) => failure(error.to_string()),
        _ => {
            tracing::error!(%error, "a tool call failed");
            failure("Kith cannot answer just now; try again shortly.")
        }
    }
}

pub fn result(outcome: Outcome) -> CallToolResult {
    let mut reply = match outcome {
        Ok(reply) => reply,
        Err(error) => return explain(error),
    };
    // Only lists can still be too long, and a brief's text has all that its items say.
    while !fits(&reply) {
        let fields = reply.as_object_mut().into_iter().flat_map(|fields| fields.values_mut());
        let longest = fields.filter_map(Value::as_array_mut).max_by_key(|list| list.len());
        if longest.and_then(Vec::pop).is_none() {
            return failure("The reply is too large; ask for less.");
        }
        reply["truncated"] = true.into();
    }
    CallToolResult::structured(reply)
}

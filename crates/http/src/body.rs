//! Reading JSON bodies within their limits, and explaining a bad one without quoting it.

use std::{fmt::Display, time::Duration};

use axum::{
    body::{Body, Bytes},
    http::{HeaderMap, StatusCode, header},
};
use kith_domain::{Refusal, limits};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::ApiError;

/// The most of an unknown field's name that an error repeats.
const FIELD_CHARS: usize = 100;

pub async fn read(headers: &HeaderMap, body: Body) -> Result<Bytes, ApiError> {
    let too_large = || {
        let message = format!("`body` must be whole, and at most {} bytes", limits::BODY_BYTES);
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message).about("body")
    };
    let declared = headers.get(header::CONTENT_LENGTH).and_then(|n| n.to_str().ok()?.parse().ok());
    // A body somewhat over the limit is still read: a client that is cut off while sending
    // sees a broken connection instead of the error.
    let patience = 4 * limits::BODY_BYTES;
    if declared.is_some_and(|length: usize| length > patience) {
        return Err(too_large());
    }
    let time = Duration::from_secs(limits::BODY_SECONDS as u64);
    match tokio::time::timeout(time, axum::body::to_bytes(body, patience)).await {
        Ok(Ok(bytes)) if bytes.len() <= limits::BODY_BYTES => Ok(bytes),
        Ok(_) => Err(too_large()),
        Err(_) => {
            let message = "`body` took too long to arrive";
            Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, "timeout", message).about("body"))
        }
    }
}

/// Returns the typed body, and the same as plain JSON.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, Value), Refusal> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let value: Value = serde_json::from_slice(bytes).map_err(|error| {
        let line = error.line();
        let column = error.column();
        let most = limits::BODY_DEPTH;
        let problem =
            format!("must be JSON nested at most {most} deep (line {line}, column {column})");
        Refusal::invalid("body", problem)
    })?;
    if !value.is_object() || depth(&value) > limits::BODY_DEPTH {
        let problem = format!("must be a JSON object nested at most {} deep", limits::BODY_DEPTH);
        return Err(Refusal::invalid("body", problem));
    }
    // Reading the bytes again, not the value, is what catches a repeated field.
    let typed = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(bytes));
    Ok((typed.map_err(explain)?, value))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Serde's messages quote the offending value, so only their fixed parts are passed on.
pub fn explain<E: Display>(error: serde_path_to_error::Error<E>) -> Refusal {
    let path = error.path().to_string();
    let message = error.inner().to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    let named = |prefix| message.strip_prefix(prefix).and_then(|rest: &str| rest.strip_suffix('`'));
    let (child, problem) = if let Some(field) = named("missing field `") {
        (field, "is required".to_owned())
    } else if let Some(field) = named("duplicate field `") {
        (field, "must be given once".to_owned())
    } else if message.starts_with("unknown field") {
        ("", "is not known here".to_owned())
    } else if message.starts_with("must be") {
        ("", message.to_owned())
    } else if let Some((_, expected)) = message.rsplit_once(", expected ") {
        ("", format!("must be {}", plainly(expected)))
    } else {
        ("", "is not valid".to_owned())
    };
    let parts = [path.trim_matches(['.', '?']), child].into_iter().filter(|part| !part.is_empty());
    let field = parts.collect::<Vec<_>>().join(".");
    let field: String = field.chars().filter(|c| !c.is_control()).take(FIELD_CHARS).collect();
    Refusal::invalid(if field.is_empty() { "body" } else { &field }, problem)
}

fn plainly(expected: &str) -> &str {
    match expected {
        "u32" | "usize" | "u64" => "a whole number, not negative",
        "a sequence" => "a list",
        _ if expected.starts_with("struct") => "an object",
        _ => expected,
    }
}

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
const MAX_FIELD_CHARS: usize = 100;

/// Reads a whole body, and refuses one that is too large or too slow to arrive.
pub async fn read(headers: &HeaderMap, body: Body) -> Result<Bytes, ApiError> {
    let too_large = || {
        let message = format!("`body` must be whole, and at most {} bytes", limits::BODY_BYTES);
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message).with_field("body")
    };
    let declared = headers.get(header::CONTENT_LENGTH).and_then(|n| n.to_str().ok()?.parse().ok());
    // A body of up to four times the limit is still read before it is refused, because a client
    // that is cut off while it sends sees a broken connection instead of the error.
    let read_limit = 4 * limits::BODY_BYTES;
    if declared.is_some_and(|length: usize| length > read_limit) {
        return Err(too_large());
    }
    let time = Duration::from_secs(limits::BODY_SECONDS as u64);
    match tokio::time::timeout(time, axum::body::to_bytes(body, read_limit)).await {
        Ok(Ok(bytes)) if bytes.len() <= limits::BODY_BYTES => Ok(bytes),
        Ok(_) => Err(too_large()),
        Err(_) => {
            let message = "`body` took too long to arrive";
            Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, "timeout", message).with_field("body"))
        }
    }
}

/// A request's body in two forms.
pub struct ParsedBody<T> {
    pub typed: T,
    /// The body as untyped JSON. A write uses it to recognise a retry, whatever its white space.
    pub json: Value,
}

/// Parses a body, which must be a JSON object that is not nested too deeply. A byte order mark is ignored.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<ParsedBody<T>, Refusal> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    let value: Value = serde_json::from_slice(bytes).map_err(|error| {
        let line = error.line();
        let column = error.column();
        let max_depth = limits::BODY_DEPTH;
        let problem =
            format!("must be JSON nested at most {max_depth} deep (line {line}, column {column})");
        Refusal::invalid("body", problem)
    })?;
    if !value.is_object() || depth(&value) > limits::BODY_DEPTH {
        let problem = format!("must be a JSON object nested at most {} deep", limits::BODY_DEPTH);
        return Err(Refusal::invalid("body", problem));
    }
    // The bytes are parsed again because a `Value` keeps only the last of a repeated field, and a
    // repeated field must be refused.
    let typed = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(bytes));
    Ok(ParsedBody { typed: typed.map_err(explain)?, json: value })
}

/// How deeply arrays and objects are nested. A scalar has depth 0.
fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Turns a serde error into a refusal that names the field at fault. Serde's messages quote the
/// offending value, which may be personal, so only their fixed parts are passed on.
pub fn explain<E: Display>(error: serde_path_to_error::Error<E>) -> Refusal {
    let path = error.path().to_string();
    let message = error.inner().to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    let field_after =
        |prefix| message.strip_prefix(prefix).and_then(|rest: &str| rest.strip_suffix('`'));
    let (child, problem) = if let Some(field) = field_after("missing field `") {
        (field, "is required".to_owned())
    } else if let Some(field) = field_after("duplicate field `") {
        (field, "must be given once".to_owned())
    } else if message.starts_with("unknown field") {
        ("", "is not known here".to_owned())
    } else if message.starts_with("must be") {
        ("", message.to_owned())
    } else if let Some((_, expected)) = message.rsplit_once(", expected ") {
        ("", format!("must be {}", in_plain_words(expected)))
    } else {
        ("", "is not valid".to_owned())
    };
    let parts = [path.trim_matches(['.', '?']), child].into_iter().filter(|part| !part.is_empty());
    let field = parts.collect::<Vec<_>>().join(".");
    let field: String = field.chars().filter(|c| !c.is_control()).take(MAX_FIELD_CHARS).collect();
    Refusal::invalid(if field.is_empty() { "body" } else { &field }, problem)
}

/// Replaces serde's name for an expected type, such as `u32`, with words for a client.
fn in_plain_words(expected: &str) -> &str {
    match expected {
        "u32" | "usize" | "u64" => "a whole number, not negative",
        "a sequence" => "a list",
        _ if expected.starts_with("struct") => "an object",
        _ => expected,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Example {
        count: u32,
    }

    fn check(body: &str, expected: Result<u32, Refusal>) {
        let parsed = parse::<Example>(body.as_bytes()).map(|body| body.typed.count);
        assert_eq!(format!("{parsed:?}"), format!("{expected:?}"), "{body}");
    }

    #[test]
    fn a_bad_field_is_named_and_its_value_is_not_repeated() {
        let invalid = |field, problem| Err(Refusal::invalid(field, problem));
        check("\u{feff}{\"count\": 1}", Ok(1));
        check("{}", invalid("count", "is required"));
        check(r#"{"count": 1, "count": 2}"#, invalid("count", "must be given once"));
        check(r#"{"count": "secret"}"#, invalid("count", "must be a whole number, not negative"));
        check(r#"{"count": 1, "other": 2}"#, invalid("other", "is not known here"));
    }
}

//! Reading the fields of a chat message, which each export names and spells in its own way.

use kith_domain::{Instant, dates::offset_of, limits};
use serde_json::Value;

use crate::single_line::single_line;

const TIME_FIELDS: &[&str] = &["sent_at", "created_at", "create_time", "timestamp"];

/// The first of the named fields that is present, and is neither null nor an empty string.
fn first_field<'a>(value: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().filter_map(|name| value.get(name)).find(|found| !found.is_null() && *found != "")
}

/// The first of the named fields as one short line, if it is a string or a number.
pub fn text_field(value: &Value, names: &[&str]) -> Option<String> {
    let found = first_field(value, names).filter(|found| found.is_string() || found.is_number())?;
    Some(single_line(
        &found.as_str().map_or_else(|| found.to_string(), str::to_owned),
        limits::NAME_CHARS,
    ))
    .filter(|text| !text.is_empty())
}

/// Repairs a time that is nearly RFC 3339. It may have a space for the `T`, no colon in its offset,
/// or no zone, in which case it is taken for UTC.
fn to_rfc3339(text: &str) -> Option<String> {
    let text = text.replacen(' ', "T", 1);
    let (before_minutes, minutes) = text.split_at_checked(text.len().saturating_sub(2))?;
    let forms = [text.clone(), format!("{text}Z"), format!("{before_minutes}:{minutes}")];
    forms.into_iter().find(|form| form.parse::<Instant>().is_ok())
}

/// The zone that a message names, or else the offset in which its time is written.
pub fn timezone(value: &Value) -> Option<String> {
    let offset = || offset_of(&to_rfc3339(first_field(value, TIME_FIELDS)?.as_str()?)?);
    text_field(value, &["timezone"]).or_else(offset)
}

/// The time of a message or a conversation, unless it is missing or more than a minute after `now`.
pub fn time(value: &Value, now: Instant) -> Option<Instant> {
    let at = match first_field(value, TIME_FIELDS)? {
        Value::String(text) => to_rfc3339(text)?.parse().ok()?,
        // A number is Unix seconds or, if that would be after the year 5000, milliseconds.
        number => number
            .as_f64()
            .map(|stamp| Instant((stamp * if stamp < 1e11 { 1e6 } else { 1e3 }) as i64))?,
    };
    (at > Instant::UNKNOWN && at <= now.plus_minutes(1)).then_some(at)
}

/// The text of a message, which may be a string, a list of parts, or an object that holds either.
/// The results of tools are left out.
pub fn body_text(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts
            .iter()
            .map(body_text)
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join("\n"),
        _ => first_field(content, &["text", "parts", "content"])
            .filter(|_| content["type"] != "tool_result")
            .map(body_text)
            .unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_time_is_read_in_each_form_that_exports_write() {
        let expected = "2024-01-02T09:00:00Z".parse().ok();
        for message in [
            json!({"created_at": "2024-01-02 09:00:00"}),
            json!({"sent_at": null, "timestamp": "2024-01-02T10:00:00+0100"}),
            json!({"create_time": 1_704_186_000.0}),
            json!({"timestamp": 1_704_186_000_000_i64}),
        ] {
            assert_eq!(time(&message, "2026-01-01".parse().unwrap()), expected, "{message}");
        }
    }

    #[test]
    fn a_body_joins_its_parts_without_the_results_of_tools() {
        let parts = json!(["One", {"type": "tool_result", "content": "x"}, {"text": "Two"}]);
        assert_eq!(body_text(&json!({"content": parts})), "One\nTwo");
    }
}

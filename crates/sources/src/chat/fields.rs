//! Reading the fields of a chat message, which each export names and spells in its own way.

use kith_domain::{Instant, dates::offset_of, limits};
use serde_json::Value;
use time::{
    OffsetDateTime, PrimitiveDateTime,
    format_description::well_known::{Iso8601, Rfc2822, Rfc3339},
};

use crate::single_line::single_line;

const TIME_FIELDS: &[&str] = &["sent_at", "created_at", "create_time", "timestamp"];
/// The start of 2000 in Unix seconds. Digits that would be an earlier time are something else, such
/// as the date `20250304`.
const EARLIEST_SECONDS: f64 = 946_684_800.0;

/// The time of a message or a conversation.
#[derive(Clone, Copy)]
pub struct Times {
    /// It is `None` if the time is missing, or more than a minute after the present.
    pub sent: Option<Instant>,
    /// The time that goes into the digest. It is `None` for the forms that the first release could
    /// not read, so that a message which it stored or erased keeps its digest.
    pub hashed: Option<Instant>,
}

impl Times {
    pub fn of(value: &Value, now: Instant) -> Times {
        let field = first_field(value, TIME_FIELDS);
        let is_credible = |at: &Instant| *at > Instant::UNKNOWN && *at <= now.plus_minutes(1);
        let hashed = field.and_then(hashed_time).filter(is_credible);
        Times { sent: hashed.or_else(|| other_time(field?).filter(is_credible)), hashed }
    }

    /// Takes each time that is missing from the turn before.
    pub fn or(self, before: Times) -> Times {
        Times { sent: self.sent.or(before.sent), hashed: self.hashed.or(before.hashed) }
    }
}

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
    let offset = || {
        let text = first_field(value, TIME_FIELDS)?.as_str()?;
        offset_of(&to_rfc3339(text).or_else(|| written_time(text)?.format(&Rfc3339).ok())?)
    };
    text_field(value, &["timezone"]).or_else(offset)
}

/// Reads a time in the forms that go into a digest. They must not change.
fn hashed_time(field: &Value) -> Option<Instant> {
    match field {
        Value::String(text) => to_rfc3339(text)?.parse().ok(),
        // A number is Unix seconds or, if that would be after the year 5000, milliseconds.
        number => number
            .as_f64()
            .map(|stamp| Instant((stamp * if stamp < 1e11 { 1e6 } else { 1e3 }) as i64)),
    }
}

/// Reads a written time, or a Unix time in any unit from seconds to nanoseconds, which may be in a
/// string.
fn other_time(field: &Value) -> Option<Instant> {
    let Some(stamp) = field.as_f64().or_else(|| field.as_str()?.trim().parse().ok()) else {
        let nanoseconds = written_time(field.as_str()?)?.unix_timestamp_nanos();
        return i64::try_from(nanoseconds / 1000).ok().map(Instant);
    };
    let is_in_range = |units: &f64| (EARLIEST_SECONDS..1e11).contains(&(stamp / units));
    let units_in_second = [1.0, 1e3, 1e6, 1e9].into_iter().find(is_in_range)?;
    Some(Instant((stamp * (1e6 / units_in_second)) as i64))
}

/// Reads a time as mail writes it, or in any form of ISO 8601. One with no zone is taken for UTC.
fn written_time(text: &str) -> Option<OffsetDateTime> {
    let text = text.trim();
    let iso = text.trim_end_matches(" UTC").trim_end_matches(" GMT");
    let iso = iso.replacen(' ', "T", 1).replace(' ', "");
    OffsetDateTime::parse(&text.replace(" UTC", " GMT"), &Rfc2822)
        .or_else(|_| OffsetDateTime::parse(&iso, &Iso8601::DEFAULT))
        .or_else(|_| PrimitiveDateTime::parse(&iso, &Iso8601::DEFAULT).map(|at| at.assume_utc()))
        .ok()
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
        let now = "2026-01-01".parse().unwrap();
        let expected = "2024-01-02T09:00:00Z".parse().ok();
        for message in [
            json!({"created_at": "2024-01-02 09:00:00"}),
            json!({"sent_at": null, "timestamp": "2024-01-02T10:00:00+0100"}),
            json!({"create_time": 1_704_186_000.0}),
            json!({"timestamp": 1_704_186_000_000_i64}),
            json!({"timestamp": 1_704_186_000_000_000_i64}),
            json!({"timestamp": "1704186000"}),
            json!({"timestamp": "1704186000000"}),
            json!({"timestamp": "1704186000.0"}),
            json!({"timestamp": "Tue, 02 Jan 2024 10:00:00 +0100"}),
            json!({"timestamp": "2 Jan 2024 09:00 GMT"}),
            json!({"timestamp": "2024-01-02 10:00:00 +0100"}),
            json!({"timestamp": "2024-01-02 09:00:00 UTC"}),
            json!({"timestamp": "2024-01-02T09:00"}),
        ] {
            assert_eq!(Times::of(&message, now).sent, expected, "{message}");
        }
        for text in ["20240102", "202401020900", "NaN", "soon"] {
            assert_eq!(Times::of(&json!({"timestamp": text}), now).sent, None, "{text}");
        }
        let mail_date = json!({"timestamp": "Tue, 02 Jan 2024 10:00:00 +0100"});
        assert_eq!(timezone(&mail_date).as_deref(), Some("+01:00"));
    }

    #[test]
    fn a_body_joins_its_parts_without_the_results_of_tools() {
        let parts = json!(["One", {"type": "tool_result", "content": "x"}, {"text": "Two"}]);
        assert_eq!(body_text(&json!({"content": parts})), "One\nTwo");
    }
}

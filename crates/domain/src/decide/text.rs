//! Checks on text and counts that come from callers.

use crate::{
    Refusal, Result, limits, normalise,
    record::{IdentifierKind, Label},
};

/// Text that may span lines.
pub fn prose(field: &str, text: &str, max_chars: usize) -> Result<String> {
    if text.trim().is_empty() {
        return Err(Refusal::invalid(field, "must not be empty"));
    }
    limits::check_chars(field, text, max_chars)?;
    if text.contains('\0') {
        return Err(Refusal::invalid(field, "must not contain NUL"));
    }
    Ok(text.to_owned())
}

pub fn statement(field: &str, text: &str) -> Result<String> {
    prose(field, text, limits::STATEMENT_CHARS)
}

/// One trimmed line.
pub fn line(field: &str, text: &str, max_chars: usize) -> Result<String> {
    let line = prose(field, text.trim(), max_chars)?;
    if line.contains(char::is_control) {
        return Err(Refusal::invalid(field, "must not contain control characters"));
    }
    Ok(line)
}

pub fn name(field: &str, text: &str) -> Result<Label> {
    let name = line(field, text, limits::NAME_CHARS)?;
    normalise::label(IdentifierKind::Name, &name, None, None)
        .map_err(|_| Refusal::invalid(field, "must have a visible character"))
}

pub fn label(
    kind: IdentifierKind,
    value: &str,
    namespace: Option<&str>,
    country: Option<&str>,
) -> Result<Label> {
    let value = line("value", value, limits::IDENTIFIER_CHARS)?;
    let namespace = namespace.map(|n| line("namespace", n, limits::NAME_CHARS)).transpose()?;
    country.map(normalise::country).transpose()?;
    normalise::label(kind, &value, namespace.as_deref(), country)
}

pub fn count(field: &str, count: usize, min: usize, max: usize) -> Result<()> {
    if (min..=max).contains(&count) {
        return Ok(());
    }
    Err(Refusal::invalid(field, format!("must have from {min} to {max} items")))
}

/// Checks every item before reporting the first refusal, so that a partial state
/// learns of all the lookups at once.
pub fn each<T, U>(
    field: &str,
    items: &[T],
    mut check: impl FnMut(&T) -> Result<U>,
) -> Result<Vec<U>> {
    let checked: Vec<_> = (items.iter().enumerate())
        .map(|(at, item)| check(item).map_err(|no| no.within(&format!("{field}[{at}]"))))
        .collect();
    checked.into_iter().collect()
}

/// Refuses the first field that is present but makes no sense in the request.
pub fn absent(fields: &[(&str, bool)], problem: &'static str) -> Result<()> {
    match fields.iter().find(|(_, present)| *present) {
        Some((field, _)) => Err(Refusal::invalid(field, problem)),
        None => Ok(()),
    }
}

//! Checks on the text, counts and combinations of fields that callers send. Each refusal names the
//! field that was checked.

use super::normalise;
use crate::{
    Refusal, Result, limits,
    record::{IdentifierKind, Label},
};

/// Checks text that may have several lines. It must not be blank, too long or contain NUL.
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

/// Checks a statement, a description or a summary.
pub fn statement(field: &str, text: &str) -> Result<String> {
    prose(field, text, limits::STATEMENT_CHARS)
}

/// Checks one line of text, and returns it trimmed.
pub fn line(field: &str, text: &str, max_chars: usize) -> Result<String> {
    let line = prose(field, text.trim(), max_chars)?;
    if line.contains(char::is_control) {
        return Err(Refusal::invalid(field, "must not contain control characters"));
    }
    Ok(line)
}

/// Checks the name of a person or an organization, and returns it as a label.
pub fn name(field: &str, text: &str) -> Result<Label> {
    let name = line(field, text, limits::NAME_CHARS)?;
    normalise::label(IdentifierKind::Name, &name, None, None)
        .map_err(|_| Refusal::invalid(field, "must have a visible character"))
}

/// Checks the `value`, `namespace` and `country` of an identifier, and returns its label.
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

/// Checks that a list has from `min` to `max` items.
pub fn count(field: &str, count: usize, min: usize, max: usize) -> Result<()> {
    if (min..=max).contains(&count) {
        return Ok(());
    }
    Err(Refusal::invalid(field, format!("must have from {min} to {max} items")))
}

/// Runs `check` on each item of a list, and reports the first refusal with the item's index in its
/// field.
///
/// The items after a refused one are still checked, so that a partial state learns of all the
/// lookups in one pass.
pub fn each<T, U>(
    field: &str,
    items: &[T],
    mut check: impl FnMut(&T) -> Result<U>,
) -> Result<Vec<U>> {
    let checked: Vec<_> = (items.iter().enumerate())
        .map(|(at, item)| check(item).map_err(|refusal| refusal.within(&format!("{field}[{at}]"))))
        .collect();
    checked.into_iter().collect()
}

/// Takes pairs of a field and a condition, and refuses the first field whose condition is true.
pub fn refuse_if(fields: &[(&str, bool)], problem: &'static str) -> Result<()> {
    match fields.iter().find(|(_, is_refused)| *is_refused) {
        Some((field, _)) => Err(Refusal::invalid(field, problem)),
        None => Ok(()),
    }
}

/// Checks that a `confidence`, if one is given, is from 0 to 1.
pub fn confidence(confidence: Option<f64>) -> Result<()> {
    let is_out_of_range = confidence.is_some_and(|value| !(0.0..=1.0).contains(&value));
    refuse_if(&[("confidence", is_out_of_range)], "must be from 0 to 1")
}

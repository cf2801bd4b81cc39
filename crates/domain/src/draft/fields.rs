//! Fields of a request that can be left alone, cleared or set.

use serde::{Deserialize, Deserializer};

use crate::When;

/// A field that can be left alone (absent), cleared (`null`) or set.
pub type Patch<T> = Option<Option<T>>;

/// Deserialises a [`Patch`]. Serde calls this only for a field that is present, so `null` becomes
/// `Some(None)`.
pub fn patch<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    input: D,
) -> Result<Patch<T>, D::Error> {
    Option::deserialize(input).map(Some)
}

/// Returns the value that a field has after a patch is laid over its value `before`.
pub fn patched<'a>(patch: &'a Patch<String>, before: Option<&'a str>) -> Option<&'a str> {
    patch.as_ref().map_or(before, Option::as_deref)
}

/// Returns a stored date as it was written, so that a patch can be laid over it.
pub fn date_text(date: &Option<When>) -> Option<&str> {
    date.as_ref().map(|date| date.text.as_str())
}

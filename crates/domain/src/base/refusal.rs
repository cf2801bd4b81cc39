//! Why a request was refused. A refusal names fields, and never repeats their values.

use std::borrow::Cow;

use super::id::Id;

/// The result of a step that may refuse the request.
pub type Result<T, E = Refusal> = std::result::Result<T, E>;

/// The reason for refusing a request. There is a variant for each case that a caller treats
/// differently.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The field's value is malformed, or does not go with the rest of the request.
    #[error("`{field}` {problem}")]
    Invalid { field: String, problem: Cow<'static, str> },
    /// The field names a record that is missing, hidden, erased or in another space. These are one
    /// case, so that a caller cannot tell them apart.
    #[error("`{field}` names nothing that you can see")]
    NotFound { field: String },
    /// The caller expected another revision of the record than the `current` one.
    #[error("`{field}` is out of date; read the record again and retry")]
    StaleRevision { field: String, current: u32 },
    /// The request is well formed, but the present state of the records rules it out. `code` is for
    /// programs, and `advice` for people.
    #[error("`{field}`: {advice}")]
    Conflict { field: String, code: &'static str, advice: &'static str },
    /// The caller lacks the right to make this request.
    #[error("`{field}`: {advice}")]
    Forbidden { field: String, code: &'static str, advice: &'static str },
    /// The `never_remember` rule with this id forbids the fact.
    #[error("`category` is under the never_remember rule {0}; do not try to save this another way")]
    NeverRemember(Id),
    /// The field holds a name that may mean any of the `candidates`.
    #[error("`{field}` may mean more than one person; say which by their id")]
    Ambiguous { field: String, candidates: Vec<Id> },
    /// The write must wait until an erasure has finished blanking its events.
    #[error("an erasure is being cleaned up; send this again when it is complete")]
    CleanupPending,
}

impl Refusal {
    /// Refuses a field's value. `problem` follows the field's name, as in "must not be empty".
    pub fn invalid(field: &str, problem: impl Into<Cow<'static, str>>) -> Self {
        Self::Invalid { field: field.into(), problem: problem.into() }
    }

    /// Refuses a request that lacks a field.
    pub fn required(field: &str) -> Self {
        Self::invalid(field, "is required")
    }

    /// Refuses a field that names no record that the caller can see.
    pub fn not_found(field: &str) -> Self {
        Self::NotFound { field: field.into() }
    }

    /// Makes a [`Refusal::Conflict`].
    pub fn conflict(field: &str, code: &'static str, advice: &'static str) -> Self {
        Self::Conflict { field: field.into(), code, advice }
    }

    /// Makes a [`Refusal::Forbidden`].
    pub fn forbidden(field: &str, code: &'static str, advice: &'static str) -> Self {
        Self::Forbidden { field: field.into(), code, advice }
    }

    /// Refuses an agent something that only the owner may do.
    pub fn owner_required(field: &str) -> Self {
        Self::forbidden(field, "owner_required", "only the owner can do this")
    }

    /// Refuses a change to a person who has been merged into another.
    pub fn merged(field: &str) -> Self {
        Self::conflict(field, "already_merged", "is merged into another person; use `merged_into`")
    }

    /// Refuses to apply a preview whose records have changed since it was made.
    pub fn stale_preview() -> Self {
        let advice = "what it covers has changed since the preview; make a new preview";
        Self::conflict("operation_id", "stale_preview", advice)
    }

    /// Returns the path of the field that the refusal is about.
    pub fn field(&self) -> &str {
        let (Self::Invalid { field, .. }
        | Self::NotFound { field }
        | Self::StaleRevision { field, .. }
        | Self::Conflict { field, .. }
        | Self::Ambiguous { field, .. }
        | Self::Forbidden { field, .. }) = self
        else {
            return if let Self::NeverRemember(_) = self { "category" } else { "body" };
        };
        field
    }

    /// Returns the same refusal for a field that is nested inside `parent`: `value` within
    /// `identifiers[0]` becomes `identifiers[0].value`.
    pub fn within(mut self, parent: &str) -> Self {
        let (Self::Invalid { field, .. }
        | Self::NotFound { field }
        | Self::StaleRevision { field, .. }
        | Self::Conflict { field, .. }
        | Self::Ambiguous { field, .. }
        | Self::Forbidden { field, .. }) = &mut self
        else {
            return self;
        };
        *field = if field.is_empty() { parent.to_owned() } else { format!("{parent}.{field}") };
        self
    }
}

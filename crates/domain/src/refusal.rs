//! Why a request was refused. A refusal names fields, and never repeats their values.

use std::borrow::Cow;

pub type Result<T, E = Refusal> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("`{field}` {problem}")]
    Invalid { field: String, problem: Cow<'static, str> },
    /// Missing, hidden, foreign and erased records are all this one case.
    #[error("`{field}` names nothing that you can see")]
    NotFound { field: String },
    #[error("`{field}` is out of date; read the record again and retry")]
    StaleRevision { field: String, current: u32 },
    #[error("`{field}`: {advice}")]
    Conflict { field: String, code: &'static str, advice: &'static str },
    #[error("`{field}`: {advice}")]
    Forbidden { field: String, code: &'static str, advice: &'static str },
    #[error("`category` is under the never_remember rule {0}; do not try to save this another way")]
    NeverRemember(crate::Id),
    /// The field holds a name that may mean any of these people.
    #[error("`{field}` may mean more than one person; say which by their id")]
    Ambiguous { field: String, candidates: Vec<crate::Id> },
    #[error("an erasure is being cleaned up; send this again when it is complete")]
    CleanupPending,
}

impl Refusal {
    pub fn invalid(field: &str, problem: impl Into<Cow<'static, str>>) -> Self {
        Self::Invalid { field: field.into(), problem: problem.into() }
    }

    pub fn required(field: &str) -> Self {
        Self::invalid(field, "is required")
    }

    pub fn not_found(field: &str) -> Self {
        Self::NotFound { field: field.into() }
    }

    pub fn conflict(field: &str, code: &'static str, advice: &'static str) -> Self {
        Self::Conflict { field: field.into(), code, advice }
    }

    pub fn forbidden(field: &str, code: &'static str, advice: &'static str) -> Self {
        Self::Forbidden { field: field.into(), code, advice }
    }

    pub fn owner_required(field: &str) -> Self {
        Self::forbidden(field, "owner_required", "only the owner can do this")
    }

    pub fn merged(field: &str) -> Self {
        Self::conflict(field, "already_merged", "is merged into another person; use `merged_into`")
    }

    pub fn stale_preview() -> Self {
        let advice = "what it covers has changed since the preview; make a new preview";
        Self::conflict("operation_id", "stale_preview", advice)
    }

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

    /// The same refusal, for a field nested inside `parent`.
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

//! The requests that store, cite and reclassify messages.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    Sensitivity,
    draft::references::Ref,
    record::{Author, IdentifierKind, Role, Support},
};

/// A message, from exactly one of a `conversation` and a mail `account`.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSource {
    pub conversation: Option<String>,
    pub account: Option<String>,
    /// The message's own id there. Sending it again adds nothing.
    pub key: String,
    /// Who wrote it.
    pub role: Author,
    pub sent_at: String,
    #[schema(min_length = 1, max_length = 100000)]
    pub text: String,
    #[serde(default)]
    #[schema(max_items = 500)]
    pub mentions: Vec<NewMention>,
    pub sensitivity: Option<Sensitivity>,
}

// A place in a new message that refers to someone.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMention {
    /// The name, role phrase or address, exactly as in the text.
    pub quote: String,
    /// Its UTF-8 byte offset; the first occurrence by default.
    pub start: Option<usize>,
    /// By default `role` for a phrase such as "my brother", and otherwise `name`.
    pub kind: Option<IdentifierKind>,
    pub namespace: Option<String>,
    pub country: Option<String>,
    /// The display name beside an address. It must be in the text too.
    pub name: Option<String>,
    /// `mentioned` by default.
    pub role: Option<Role>,
    /// The owner's words here tie this person to the owner.
    #[serde(default)]
    pub tied_to_owner: bool,
    /// The person whom the writer selected.
    pub person_id: Option<Ref>,
}

/// Words of a stored message that support an assertion.
#[derive(Clone, Debug, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Citation {
    pub source_id: Ref,
    pub quote: String,
    /// Its UTF-8 byte offset; the first occurrence by default.
    pub start: Option<usize>,
    /// `whole` by default: these words alone support all of the assertion.
    pub support: Option<Support>,
}

/// A new sensitivity for a message or a conversation.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reclassification {
    pub sensitivity: Sensitivity,
    pub expected_revision: Option<u32>,
}

//! Writes about who is who, and the sources whose mentions raise the question.

use serde::Deserialize;
use utoipa::ToSchema;

use super::Ref;
use crate::{
    Id, Sensitivity,
    record::{Author, IdentifierKind, Role, Support},
};

vocabulary! {
    pub enum IdentityVerb { Merge, Split, Assign, NotAPerson, KeepApart, Undo, Apply }

    pub enum SuggestionVerdict { Merge, Separate }
}

/// Every operation but `apply` gives a preview, which `apply` then carries out.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct IdentityRequest {
    pub operation: IdentityVerb,
    /// The person to merge away, split, keep apart or dismiss; or the one mention to assign or dismiss.
    #[serde(alias = "mention_id")]
    pub source_id: Option<Id>,
    #[serde(alias = "person_id")]
    pub target_id: Option<Id>,
    /// What a split moves, as `identity-evidence` lists it; or several mentions or entries.
    #[serde(default, alias = "mention_ids")]
    #[schema(max_items = 1000)]
    pub selected_ids: Vec<Id>,
    /// Splits or assigns to a new person, instead of `target_id`.
    pub display_name: Option<String>,
    /// For `apply` and `undo`.
    pub operation_id: Option<Id>,
    /// For `apply` and `undo`: the revision of that operation.
    pub expected_revision: Option<u32>,
    /// Merges two people whom the owner once said to keep apart.
    #[serde(default)]
    pub override_keep_apart: bool,
}

impl IdentityRequest {
    pub fn new(operation: IdentityVerb) -> IdentityRequest {
        IdentityRequest {
            operation,
            source_id: None,
            target_id: None,
            selected_ids: Vec::new(),
            display_name: None,
            operation_id: None,
            expected_revision: None,
            override_keep_apart: false,
        }
    }
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SuggestionDecision {
    pub expected_revision: u32,
    pub decision: SuggestionVerdict,
}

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

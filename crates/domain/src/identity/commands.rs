//! The requests about who is who.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::Id;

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
    /// Makes a request for an operation, with every other field left out.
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

// The owner's answer to a suggested merge.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SuggestionDecision {
    pub expected_revision: u32,
    pub decision: SuggestionVerdict,
}

/// A batch of older records to examine again, by the rules and the directory as they are now.
#[derive(Clone, Debug, Default)]
pub struct Relinking {
    /// Mentions to resolve again.
    pub mentions: Vec<Id>,
    /// Facts that may be about a person, though they are filed under the owner or the agent.
    pub facts: Vec<Id>,
    /// People who may not be people by the present rules.
    pub people: Vec<Id>,
    /// Whether people may also be added to the directory and dismissed from it.
    pub repairs: bool,
}

//! The requests that create and correct assertions.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    Id, Sensitivity,
    draft::{
        fields::{Patch, patch},
        references::{EndpointRef, Ref},
    },
    record::{Act, AssertionKind, Category, CommitmentState, Predicate},
    sources::commands::Citation,
};

vocabulary! {
    // `correct` says that the assertion was wrong, `changed` that it stopped being true, and
    // `reject` that it never was. `affirm` confirms it, `transition` gives a commitment a new
    // state, and `remove` erases it.
    pub enum CorrectionKind { Correct, Changed, Reject, Affirm, Transition, Remove }
}

/// A new assertion or, as a `replacement`, the fields that differ.
///
/// A fact needs `subject`, and `statement` or `birthday`. A relationship needs `subject`,
/// `predicate` and `object`. A commitment needs `debtor`, `beneficiary` and `description`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AssertionFields {
    pub kind: Option<AssertionKind>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>, max_length = 4000)]
    pub statement: Patch<String>,
    pub subject: Option<EndpointRef>,
    pub category: Option<Category>,
    /// For a fact: further people whom it is about. It is listed, hidden and erased with each.
    #[schema(max_items = 10)]
    pub person_ids: Option<Vec<Ref>>,
    /// A calendar date, or `--MM-DD` when the year is unknown.
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub birthday: Patch<String>,
    pub predicate: Option<Predicate>,
    pub object: Option<EndpointRef>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>, max_length = 200)]
    pub qualifier: Patch<String>,
    pub debtor: Option<EndpointRef>,
    pub beneficiary: Option<EndpointRef>,
    #[schema(max_length = 4000)]
    pub description: Option<String>,
    pub act: Option<Act>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub due: Patch<String>,
    pub state: Option<CommitmentState>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub valid_from: Patch<String>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub valid_to: Patch<String>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub timezone: Patch<String>,
    /// When the writer learned it; now by default, and never in the future.
    pub evidence_at: Option<String>,
    /// Stored messages that support it, which then set its evidence time and authority.
    /// Without them, the write is its own evidence.
    #[serde(default)]
    #[schema(max_items = 32)]
    pub evidence: Vec<Citation>,
    pub sensitivity: Option<Sensitivity>,
    /// How sure the writer is. It is recorded, and filters nothing.
    #[schema(minimum = 0, maximum = 1)]
    pub confidence: Option<f64>,
    /// In an organization's space: the case or project that it belongs to.
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>, max_length = 200)]
    pub matter: Patch<String>,
}

// A request to correct one assertion.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    /// May be left out where the path names the assertion.
    pub assertion_id: Option<Ref>,
    pub expected_revision: u32,
    pub operation: CorrectionKind,
    /// For `changed` and `transition`; now by default.
    pub effective_at: Option<String>,
    /// The zone of `effective_at`; the assertion's by default.
    pub timezone: Option<String>,
    /// For `transition`.
    pub state: Option<CommitmentState>,
    /// For `correct` and `changed`.
    pub replacement: Option<AssertionFields>,
    /// For `affirm`: further messages that support it.
    #[serde(default)]
    pub evidence: Vec<Citation>,
    /// The person whom the assertion must be about.
    #[serde(skip)]
    pub person: Option<Id>,
}

impl Correction {
    /// Makes a correction that needs no further fields, such as `affirm` or `reject`.
    pub fn of(assertion: Id, expected_revision: u32, operation: CorrectionKind) -> Correction {
        Correction {
            assertion_id: Some(assertion.into()),
            expected_revision,
            operation,
            effective_at: None,
            timezone: None,
            state: None,
            replacement: None,
            evidence: Vec::new(),
            person: None,
        }
    }
}

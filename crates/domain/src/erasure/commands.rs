//! The requests for an erasure or a readmission, and the steps that carry an erasure out.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    Id, Sensitivity,
    assertions::commands::Correction,
    record::{Blanking, Erasure, Fingerprint, IdentifierKind, Receipt, TargetKind},
};

vocabulary! {
    pub enum Phase { Preview, Apply }
}

// A request to preview an erasure, or to apply a preview.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ErasureRequest {
    pub phase: Phase,
    /// For a preview, unless the path names a person.
    pub target: Option<ErasureTarget>,
    /// For a person: also erase every message that names them or that they took part in.
    pub with_sources: Option<bool>,
    /// The preview to apply.
    pub operation_id: Option<Id>,
}

// What to erase.
#[derive(Clone, Debug, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ErasureTarget {
    pub kind: TargetKind,
    /// A record's id. A conversation, account or space may also be given by name.
    pub id: String,
}

/// Either `operation_id`, or `kind` and `value`.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReadmission {
    /// Lifts all that this erasure suppressed.
    pub operation_id: Option<Id>,
    /// Lifts one address, number or handle.
    pub kind: Option<IdentifierKind>,
    pub value: Option<String>,
    pub namespace: Option<String>,
    pub country: Option<String>,
}

/// An erasure for which the service has worked out what it reaches, with the id and the sensitivity
/// for its record.
#[derive(Clone, Debug)]
pub struct Planned {
    pub id: Id,
    pub sensitivity: Sensitivity,
    pub erasure: Erasure,
}

/// One step of an erasure, issued by the service together with its work on the log.
#[derive(Clone, Debug)]
pub enum ErasureStep {
    /// Stores the preview.
    Preview(Planned),
    /// Begins an erasure that was previewed.
    Apply(ErasureRequest),
    /// Begins the erasure for the `remove` correction of an assertion, which needs no preview.
    Remove(Planned, Box<Correction>),
    /// Begins an erasure with no preview. It repeats the erasure of a receipt in a restored log, or
    /// erases the copy of a promoted assertion.
    Outright(Planned),
    /// Suppresses the fingerprints of records that the cleanup is blanking.
    Suppress { erasure: Id, prints: Vec<Fingerprint> },
    /// Records the positions that a batch of the cleanup blanked.
    Blanked(Blanking),
    /// Ends the erasure, and stores its receipt.
    Complete(Receipt),
}

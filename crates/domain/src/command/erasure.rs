//! Asking for an erasure, and the steps that carry it out.

use serde::Deserialize;
use utoipa::ToSchema;

use super::Correction;
use crate::{
    Id, Sensitivity,
    record::{Blanking, Erasure, Fingerprint, IdentifierKind, Receipt, TargetKind},
};

vocabulary! {
    pub enum Phase { Preview, Apply }
}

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

/// An erasure whose reach has been worked out.
#[derive(Clone, Debug)]
pub struct Planned {
    pub id: Id,
    pub sensitivity: Sensitivity,
    pub erasure: Erasure,
}

/// One step of an erasure, issued by the service together with its work on the log.
#[derive(Clone, Debug)]
pub enum ErasureStep {
    Preview(Planned),
    Apply(ErasureRequest),
    /// The `remove` correction, which needs no preview.
    Remove(Planned, Box<Correction>),
    /// Begins one with no preview: that of a receipt in a restored log, or that of a copy.
    Outright(Planned),
    Suppress {
        erasure: Id,
        prints: Vec<Fingerprint>,
    },
    Blanked(Blanking),
    Complete(Receipt),
}

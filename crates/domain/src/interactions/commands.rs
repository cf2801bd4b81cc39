//! The requests that record and correct interactions.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    Sensitivity,
    draft::{
        fields::{Patch, patch},
        references::Ref,
    },
    record::{Channel, Direction, InteractionKind, Role},
};

vocabulary! {
    pub enum InteractionCorrectionKind { Correct, Reject }
}

/// A new interaction, which needs `kind` and `participants`; or the fields that differ.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct InteractionFields {
    pub kind: Option<InteractionKind>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<Channel>)]
    pub channel: Patch<Channel>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<Direction>)]
    pub direction: Patch<Direction>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub occurred_at: Patch<String>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub timezone: Patch<String>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>, max_length = 4000)]
    pub summary: Patch<String>,
    #[schema(min_items = 1, max_items = 500)]
    pub participants: Option<Vec<NewParticipant>>,
    /// Stored messages that are the exchange, which makes it `observed`.
    #[serde(default)]
    #[schema(max_items = 32)]
    pub source_ids: Vec<Ref>,
    pub sensitivity: Option<Sensitivity>,
}

// Someone who took part in an interaction, or was spoken of in it.
#[derive(Clone, Debug, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewParticipant {
    pub person_id: Option<Ref>,
    /// Instead of `person_id`: whoever this mention is resolved to, now or later.
    pub mention_id: Option<Ref>,
    /// `participant` by default.
    pub role: Option<Role>,
}

// A request to correct or reject an interaction.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct InteractionCorrection {
    pub expected_revision: u32,
    pub operation: InteractionCorrectionKind,
    pub replacement: Option<InteractionFields>,
}

//! The requests that replace, delete and pause a dossier.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    Id,
    record::{Basis, DossierClaim},
};

/// A whole new dossier.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDossier {
    /// The dossier's `revision` when it was read.
    pub expected_revision: u32,
    /// At most 70 words: role, organization, and what they are to the owner or the agent.
    pub text: String,
    /// Why it is being replaced.
    pub reason: String,
    /// Between them they must say all that the text does.
    #[schema(min_items = 1, max_items = 10)]
    pub claims: Vec<NewDossierClaim>,
    /// How you checked the evidence yourself. It stands in for the review, and never for a limit.
    pub manual_verification: Option<String>,
}

// One statement of a new dossier, with its evidence.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDossierClaim {
    pub text: String,
    pub basis: Basis,
    /// All claims together may cite three ranges, of 6,000 characters in all.
    #[schema(min_items = 1, max_items = 3)]
    pub evidence: Vec<NewExcerpt>,
}

// Words of a stored message that a new dossier cites.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewExcerpt {
    pub source_id: Id,
    /// Exact words of the source.
    pub quote: String,
    pub start: Option<usize>,
    /// Ignored, so that a reply's evidence can be sent back as it is.
    pub end: Option<usize>,
}

/// A change to one person's dossier.
#[derive(Clone, Debug)]
pub enum DossierStep {
    /// Replaces the dossier. The service has already found its claims in their sources and reviewed
    /// them.
    Replace(NewDossier, Vec<DossierClaim>),
    Delete,
    /// Leaves the dossier out of briefs or, with `false`, puts it back.
    Pause(bool),
}

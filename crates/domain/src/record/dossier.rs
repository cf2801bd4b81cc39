//! Dossiers: a few written words by which to recognise a person.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Assertion, Links, Status};
use crate::{Id, When};

vocabulary! {
    /// Whether the writer saw it for themselves, or was told.
    pub enum Basis { Observed, Reported }
}

/// A short description of a person. Briefs show it in place of the description that is composed
/// from assertions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dossier {
    pub person: Id,
    /// The description. It is empty once the dossier is deleted.
    pub text: String,
    /// Why the writer replaced the previous dossier.
    pub reason: String,
    pub claims: Vec<DossierClaim>,
    /// How the writer checked the evidence, if they did so in place of the automatic review.
    pub manual_verification: Option<String>,
    /// The assertions that were drawn from the words that the dossier cites, as they stood when it
    /// was written.
    pub footing: Vec<Footing>,
}

// One statement of a dossier, with the words of messages that support it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DossierClaim {
    pub text: String,
    pub basis: Basis,
    pub evidence: Vec<Excerpt>,
}

// Exact words of a source, with their UTF-8 byte offsets.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Excerpt {
    pub source_id: Id,
    pub start: usize,
    pub end: usize,
    pub quote: String,
}

/// The fields of an assertion that a correction would change. If they no longer match the
/// assertion, a dossier that rests on it is out of date. Further evidence changes none of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footing {
    pub assertion: Id,
    pub supported_since: u32,
    pub status: Status,
    pub ended: Option<When>,
}

impl Footing {
    /// Takes those fields from an assertion as it stands.
    pub fn of(id: Id, claim: &Assertion) -> Footing {
        Footing {
            assertion: id,
            supported_since: claim.supported_since,
            status: claim.status,
            ended: claim.period.to.clone(),
        }
    }
}

impl Links for Dossier {
    fn depends_on(&self) -> Vec<Id> {
        let sources =
            self.claims.iter().flat_map(|claim| &claim.evidence).map(|cited| cited.source_id);
        [self.person]
            .into_iter()
            .chain(sources)
            .chain(self.footing.iter().map(|one| one.assertion))
            .collect()
    }

    fn reveals(&self) -> Vec<Id> {
        self.depends_on()
    }
}

/// Whether a person's dossier is left out of briefs. It is a separate record, so that it stays in
/// force when the dossier is replaced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    pub person: Id,
    pub paused: bool,
}

impl Links for Pause {
    fn depends_on(&self) -> Vec<Id> {
        vec![self.person]
    }

    fn reveals(&self) -> Vec<Id> {
        self.depends_on()
    }
}

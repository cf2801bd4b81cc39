//! Dossiers, and the rules about what is never remembered.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Assertion, Category, Kind, Links, Status};
use crate::{Id, Instant, Key, When};

vocabulary! {
    /// Whether the writer saw it for themselves, or was told.
    pub enum Basis { Observed, Reported }
}

/// A few words by which to recognise someone, written in place of those composed from assertions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dossier {
    pub person: Id,
    /// Empty once it is deleted.
    pub text: String,
    pub reason: String,
    pub claims: Vec<DossierClaim>,
    /// How the writer checked it, if that stood in for the review.
    pub manual_verification: Option<String>,
    /// The assertions that were drawn from the same words, as they then stood.
    pub footing: Vec<Footing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DossierClaim {
    pub text: String,
    pub basis: Basis,
    pub evidence: Vec<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Excerpt {
    pub source_id: Id,
    pub start: usize,
    pub end: usize,
    pub quote: String,
}

/// All of an assertion that a correction would change. More evidence for it changes none of this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footing {
    pub assertion: Id,
    pub supported_since: u32,
    pub status: Status,
    pub ended: Option<When>,
}

impl Footing {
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

/// Whether a person's dossier is left out of briefs. It outlasts any one dossier.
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

/// `never_remember`, for one category of fact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub category: Category,
    /// A learned rule binds only agents and extractors.
    pub learned: Option<Lesson>,
    pub active: bool,
}

/// Of the `sample` that agents made in `[from, until)`, the owner `deleted` so many in that time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub from: Instant,
    pub until: Instant,
    pub deleted: usize,
    pub sample: usize,
}

impl Links for Rule {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }

    fn keys(&self) -> Vec<Key> {
        vec![Kind::Rule.key()]
    }
}

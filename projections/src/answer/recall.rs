//! Dossiers and rules.

use itertools::Itertools;
use kith_domain::{
    ActorKind, Entry, Id,
    dates::Holds,
    limits,
    record::{self, Authority, Category, Claim, DossierClaim, Freshness, Party, Predicate},
    vocabulary,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Assertion, Detail, Renderer};

vocabulary! {
    pub enum DossierOrigin { Composed, Written }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Dossier {
    pub person_id: Id,
    /// How often one has been written or deleted. Send it as `expected_revision`.
    pub revision: u32,
    pub text: String,
    pub origin: DossierOrigin,
    /// Whether a written one has given way because its support was corrected.
    pub withdrawn: bool,
    /// Whether briefs leave it out.
    pub paused: bool,
    /// The records that it is, or is composed from.
    pub support: Vec<Cite>,
    /// The rest is of a written one.
    pub claims: Vec<DossierClaim>,
    pub reason: Option<String>,
    pub manual_verification: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct Cite {
    pub id: Id,
    pub revision: u32,
}

/// One writing or deletion of a dossier.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DossierRevision {
    pub revision: u32,
    pub text: String,
    pub reason: String,
    pub actor: ActorKind,
    pub recorded_at: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Rule {
    pub id: Id,
    pub revision: u32,
    /// Always `never_remember`.
    pub kind: &'static str,
    pub category: Category,
    pub active: bool,
    /// A learned rule binds only agents and extractors.
    pub learned: bool,
    pub reason: Option<String>,
}

impl Renderer<'_> {
    pub fn rule(&self, id: Id) -> Option<Rule> {
        let rule = self.view.get::<record::Rule>(id)?;
        let reason = rule.learned.map(|lesson| {
            let record::Lesson { from, until, deleted, sample } = lesson;
            format!(
                "From {} to {} the owner deleted {deleted} of the {sample} that agents made.",
                from.day(),
                until.day()
            )
        });
        let revision = rule.revision.number;
        let category = rule.category;
        let active = rule.active;
        Some(Rule {
            id,
            revision,
            kind: "never_remember",
            category,
            active,
            learned: reason.is_some(),
            reason,
        })
    }

    pub fn dossier(&self, person: Id) -> Option<Dossier> {
        let person_id = self.person(person).map(|_| self.view.survivor(person))?;
        let stored = self.view.dossier_of(person);
        let written = stored.filter(|stored| !stored.text.is_empty());
        let standing = written.filter(|written| self.view.upholds(written));
        let (text, support) = match standing {
            Some(own) => {
                (own.text.clone(), vec![Cite { id: own.id(), revision: own.revision.number }])
            }
            None => self.compose_dossier(person_id),
        };
        Some(Dossier {
            person_id,
            revision: stored.map_or(0, |stored| stored.revision.number),
            text,
            origin: if standing.is_some() {
                DossierOrigin::Written
            } else {
                DossierOrigin::Composed
            },
            withdrawn: written.is_some() && standing.is_none(),
            paused: self.view.pause_of(person).is_some_and(|pause| pause.paused),
            support,
            claims: standing.map(|own| own.claims.clone()).unwrap_or_default(),
            reason: standing.map(|own| own.reason.clone()),
            manual_verification: standing.and_then(|own| own.manual_verification.clone()),
        })
    }

    /// Ties to the owner or the agent, then organizations, then a stated trade.
    fn compose_dossier(&self, person: Id) -> (String, Vec<Cite>) {
        let members = self.view.cluster(person).into_iter();
        let claims = members.flat_map(|id| {
            self.view.state.keyed::<record::Assertion>(record::Making::standing_key(id))
        });
        let rank = |claim: &Entry<record::Assertion>| {
            let is_tie = claim
                .claim
                .parties()
                .iter()
                .any(|party| matches!(party, Party::Owner | Party::Agent));
            (!is_tie, matches!(claim.claim, Claim::Fact { .. }), claim.id())
        };
        let current = claims
            .filter(|claim| claim.holds(self.as_of) != Holds::No && !claim.making.tentative)
            .sorted_by_key(rank);
        let mut sentences = Vec::new();
        let mut support = Vec::new();
        let mut words = 0;
        for claim in current.filter_map(|claim| self.assertion(claim.id())) {
            let sentence = recognition(&claim);
            words += sentence.split_whitespace().count();
            if words > limits::DOSSIER_WORDS {
                break;
            }
            sentences.push(sentence);
            support.push(Cite { id: claim.id, revision: claim.revision });
        }
        (sentences.join(" "), support)
    }
}

/// A relationship is told by its structure: its writer's own words may say much more.
fn recognition(claim: &Assertion) -> String {
    let words = match &claim.detail {
        Detail::Relationship {
            predicate: Predicate::Other,
            subject,
            object,
            qualifier: Some(role),
            ..
        } if subject.id.is_some() => {
            format!("{} is {}'s {role}", subject.label, object.label)
        }
        relationship @ Detail::Relationship { .. } => super::assertion::sentence(relationship),
        _ => claim.statement.clone(),
    };
    let doubt = match (claim.freshness, claim.authority) {
        (Freshness::LastKnown, _) => " (last known)",
        (_, Authority::Reported) => " (reported)",
        _ => "",
    };
    format!("{words}{doubt}.")
}

//! The reply to a write.

use kith_domain::{Id, Kind, Lookup, Outcome, command::Fate};
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Assertion, Dossier, Formed, FormedRecord, IdentifiedPerson, Import, Interaction, Noted,
    Operation, Organization, Owner, Promotion, Readmission, Renderer, RoomFact, Rule, Source,
    Suggestion,
};

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(untagged)]
pub enum Written {
    Person(IdentifiedPerson),
    Organization(Organization),
    Owner(Owner),
    Assertion(Box<Assertion>),
    Interaction(Interaction),
    Correction(Box<Corrected>),
    Source(Source),
    Operation(Box<Operation>),
    Removal(Box<Removed>),
    Readmission(Readmission),
    Import(Box<Import>),
    /// Only Kith's own steps get this.
    #[serde(skip)]
    Arrived(Vec<Fate>),
    #[serde(skip)]
    Changed(Vec<(Id, Kind)>),
    Formed(Box<Formed>),
    Noted(Noted),
    Dossier(Box<Dossier>),
    Rule(Rule),
    Promotion(Box<Promotion>),
    RoomFact(Box<RoomFact>),
    /// A policy, or something that its writer may not read back.
    Named(Reference),
    Suggestion(Box<Suggestion>),
    #[schema(no_recursion)]
    Batch(BatchResults),
}

impl Written {
    /// Whether the write may have corrected an assertion.
    pub fn revises_a_claim(&self) -> bool {
        match self {
            Written::Correction(_) | Written::Operation(_) => true,
            Written::Formed(done) => done
                .formed
                .iter()
                .any(|one| matches!(one, FormedRecord::Assertion(claim) if claim.revision > 1)),
            Written::Noted(done) => done.formed.iter().any(|one| one.revision > 1),
            Written::Batch(all) => all.results.iter().any(Written::revises_a_claim),
            _ => false,
        }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Corrected {
    pub assertion: Assertion,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replacement: Option<Assertion>,
}

/// The reply to the `remove` correction.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Removed {
    pub assertion: Reference,
    pub erasure: Operation,
}

/// A record that is only named, such as one that was erased.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Reference {
    pub id: Id,
}

/// One result for each write, as each record stands at the end of the batch.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct BatchResults {
    pub results: Vec<Written>,
}

impl Renderer<'_> {
    pub fn written(&self, outcome: &Outcome) -> Option<Written> {
        match outcome {
            Outcome::Record(id) => self.record(*id),
            Outcome::Correction { assertion, replacement } => {
                let replacement = replacement.and_then(|id| self.assertion(id));
                let assertion = self.assertion(*assertion)?;
                Some(Written::Correction(Box::new(Corrected { assertion, replacement })))
            }
            Outcome::Removal { assertion, erasure } => {
                let assertion = Reference { id: *assertion };
                let erasure = self.operation(*erasure)?;
                Some(Written::Removal(Box::new(Removed { assertion, erasure })))
            }
            Outcome::Arrived(fates) => Some(Written::Arrived(fates.clone())),
            Outcome::Changed(records) => {
                let kind = |id: &Id| Some((*id, self.view.state.record(*id)?.kind()));
                Some(Written::Changed(records.iter().filter_map(kind).collect()))
            }
            Outcome::Dossier(person) => self.dossier(*person).map(Box::new).map(Written::Dossier),
            Outcome::Formed(done) => self.formed(done).map(Box::new).map(Written::Formed),
            Outcome::Noted(done) => self.noted(done).map(Written::Noted),
            Outcome::Batch(outcomes) => {
                let results: Vec<_> =
                    outcomes.iter().map(|outcome| self.written(outcome)).collect();
                let results = results.into_iter().collect::<Option<_>>()?;
                Some(Written::Batch(BatchResults { results }))
            }
        }
    }

    fn record(&self, id: Id) -> Option<Written> {
        self.view.state.want(Lookup::Family(id));
        match self.view.state.record(id)?.kind() {
            Kind::Promotion => self.promotion(id).map(Box::new).map(Written::Promotion),
            Kind::RoomFact => {
                Some(self.room_fact(id).map_or(Written::Named(Reference { id }), |fact| {
                    Written::RoomFact(Box::new(fact))
                }))
            }
            Kind::Person => self.identified_person(id).map(Written::Person),
            Kind::Organization => self.organization(id).map(Written::Organization),
            Kind::Owner => self.owner().map(Written::Owner),
            Kind::Assertion => self.assertion(id).map(Box::new).map(Written::Assertion),
            Kind::Interaction => self.interaction(id).map(Written::Interaction),
            Kind::Policy | Kind::Origin => Some(Written::Named(Reference { id })),
            Kind::Rule => self.rule(id).map(Written::Rule),
            Kind::Source => self.source(id).map(Written::Source),
            Kind::Operation | Kind::Erasure => {
                self.operation(id).map(Box::new).map(Written::Operation)
            }
            Kind::Import => self.import(id).map(Box::new).map(Written::Import),
            Kind::Readmission => self.readmission(id).map(Written::Readmission),
            Kind::Suggestion => self.suggestion(id).map(Box::new).map(Written::Suggestion),
            _ => None,
        }
    }
}

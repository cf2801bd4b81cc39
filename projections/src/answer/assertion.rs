//! Facts, relationships and commitments, with their evidence.

use kith_domain::{
    ActorKind, Entry, Id, Position, Sensitivity,
    command::EndpointKind,
    dates::Holds,
    record::{
        self, Act, AssertionKind, Authority, Category, Cause, Claim, CommitmentState, Freshness,
        Party, Predicate, Status,
    },
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Captor, Evidence, Renderer, Sharing, date};

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Endpoint {
    pub kind: EndpointKind,
    pub id: Option<Id>,
    pub label: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Assertion {
    pub id: Id,
    pub revision: u32,
    pub kind: AssertionKind,
    pub statement: String,
    #[serde(flatten)]
    pub detail: Detail,
    /// Further people whom a fact is about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub person_ids: Vec<Id>,
    /// For a claim from a note: what the owner wrote otherwise, until the owner settles it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub conflicts_with: Vec<Id>,
    pub valid_from: Option<String>,
    pub valid_to: Option<String>,
    pub timezone: Option<String>,
    pub holds: Holds,
    pub status: Status,
    pub freshness: Freshness,
    pub authority: Authority,
    /// Who made it first. An extractor counts as an agent.
    pub made_by: ActorKind,
    /// The extractor that drew it from a message, with its version.
    pub extractor: Option<String>,
    /// Whether its quote does not plainly bear it out.
    pub tentative: bool,
    pub confidence: Option<f64>,
    pub sensitivity: Sensitivity,
    /// Null if it rests only on messages with no date.
    pub evidence_at: Option<String>,
    pub recorded_at: String,
    /// The log position of this revision, what made it, and who.
    pub position: Position,
    pub cause: Cause,
    pub actor: ActorKind,
    /// A colleague's is left out for whoever cannot open its sources.
    pub evidence: Vec<Evidence>,
    #[serde(flatten)]
    pub sharing: Sharing,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(untagged)]
pub enum Detail {
    Relationship {
        subject: Endpoint,
        predicate: Predicate,
        object: Endpoint,
        qualifier: Option<String>,
        /// The predicate read from the object's side: `child` for `parent`.
        inverse: &'static str,
        /// In a person's list: the predicate read from that person's side.
        #[serde(skip_serializing_if = "Option::is_none")]
        label: Option<&'static str>,
    },
    Fact {
        subject: Endpoint,
        category: Category,
        #[serde(skip_serializing_if = "Option::is_none")]
        birthday: Option<String>,
    },
    Commitment {
        debtor: Endpoint,
        beneficiary: Endpoint,
        description: String,
        act: Act,
        due: Option<String>,
        /// At the time asked.
        state: CommitmentState,
    },
}

impl Assertion {
    /// Reads a relationship from one person's side.
    pub fn seen_from(mut self, person: Id) -> Assertion {
        if let Detail::Relationship { subject, predicate, label, .. } = &mut self.detail {
            let (forward, inverse) = predicate.labels();
            *label = Some(if subject.id == Some(person) { forward } else { inverse });
        }
        self
    }
}

impl Renderer<'_> {
    pub fn assertion(&self, id: Id) -> Option<Assertion> {
        // Asked for first, so that it loads together with the record.
        self.view.state.policy();
        self.assertion_revision(self.view.state.get(id)?)
    }

    /// Any revision of an assertion, with the evidence that it had.
    pub fn assertion_revision(&self, entry: Entry<record::Assertion>) -> Option<Assertion> {
        if !self.view.shows(entry.revision) {
            return None;
        }
        let detail = self.detail(&entry.claim)?;
        let sharing = self.sharing(&entry.making.sharing);
        let mut evidence = self.evidence(entry.id(), entry.supported_since..=entry.revision.number);
        if sharing.captured_by == Some(Captor::Colleague) && !self.view.viewer.opens_sources {
            evidence.clear();
        }
        Some(Assertion {
            id: entry.id(),
            revision: entry.revision.number,
            kind: entry.claim.kind(),
            statement: entry.statement.clone().unwrap_or_else(|| sentence(&detail)),
            detail,
            person_ids: entry.about.iter().map(|person| self.view.survivor(*person)).collect(),
            conflicts_with: self.view.disputed_by(&entry).iter().map(Entry::id).collect(),
            valid_from: date(&entry.period.from),
            valid_to: date(&entry.period.to),
            timezone: entry.period.timezone.clone(),
            holds: entry.holds(self.as_of),
            status: entry.status,
            freshness: entry.freshness(self.as_of, &self.view.state.policy().freshness),
            authority: entry.authority,
            made_by: if entry.making.by_agent { ActorKind::Agent } else { ActorKind::Owner },
            extractor: entry.making.extractor.clone(),
            tentative: entry.making.tentative,
            confidence: entry.making.confidence,
            sensitivity: entry.revision.level,
            evidence_at: entry.evidence_at.known().map(|at| at.to_string()),
            recorded_at: entry.revision.recorded_at.to_string(),
            position: entry.revision.position,
            cause: entry.cause,
            actor: entry.revision.by,
            evidence,
            sharing,
        })
    }

    pub fn endpoint(&self, party: Party) -> Option<Endpoint> {
        let (kind, id, label) = match party {
            Party::Owner => (EndpointKind::Owner, None, "the owner".to_owned()),
            Party::Agent => (EndpointKind::Agent, None, "the agent".to_owned()),
            Party::Mention { mention, person: None } => {
                let label = self.view.get::<record::Mention>(mention)?.label.value.clone();
                (EndpointKind::Mention, Some(mention), label)
            }
            Party::Person(id) | Party::Mention { person: Some(id), .. } => {
                let person = self.view.get::<record::Person>(self.view.survivor(id))?;
                (EndpointKind::Person, Some(person.id()), person.display_name.clone())
            }
            Party::Organization(id) => {
                (EndpointKind::Organization, Some(id), self.organization(id)?.name)
            }
        };
        Some(Endpoint { kind, id, label })
    }

    fn detail(&self, claim: &Claim) -> Option<Detail> {
        Some(match claim {
            Claim::Fact { subject, category, birthday } => Detail::Fact {
                subject: self.endpoint(*subject)?,
                category: *category,
                birthday: birthday.clone(),
            },
            Claim::Relationship { subject, predicate, object, qualifier } => Detail::Relationship {
                subject: self.endpoint(*subject)?,
                predicate: *predicate,
                object: self.endpoint(*object)?,
                qualifier: qualifier.clone(),
                inverse: predicate.labels().1,
                label: None,
            },
            Claim::Commitment { debtor, beneficiary, description, act, due, .. } => {
                Detail::Commitment {
                    debtor: self.endpoint(*debtor)?,
                    beneficiary: self.endpoint(*beneficiary)?,
                    description: description.clone(),
                    act: *act,
                    due: date(due),
                    state: claim.state_at(self.as_of)?,
                }
            }
        })
    }
}

/// A claim in plain words, under the names that its parties have at the cutoff.
pub(super) fn sentence(detail: &Detail) -> String {
    let sentence = match detail {
        Detail::Fact { subject, birthday, .. } => {
            format!("{}'s birthday is {}", subject.label, birthday.as_deref().unwrap_or("unknown"))
        }
        Detail::Relationship { subject, predicate, object, qualifier, .. } => {
            let qualifier = qualifier.as_ref().map(|words| format!(" ({words})"));
            let subject = &subject.label;
            let object = &object.label;
            format!("{subject} {} {object}{}", verb(*predicate), qualifier.unwrap_or_default())
        }
        Detail::Commitment { debtor, beneficiary, description, act, .. } => {
            let (first, verb, second) = match act {
                Act::Promise => (debtor, "promised", beneficiary),
                Act::Offer => (debtor, "offered", beneficiary),
                Act::Request => (beneficiary, "asked", debtor),
            };
            format!("{} {verb} {}: {description}", first.label, second.label)
        }
    };
    match ["the owner", "the agent"].iter().any(|start| sentence.starts_with(start)) {
        true => sentence.replacen('t', "T", 1),
        false => sentence,
    }
}

fn verb(predicate: Predicate) -> &'static str {
    match predicate {
        Predicate::Parent => "is a parent of",
        Predicate::Child => "is a child of",
        Predicate::Sibling => "is a sibling of",
        Predicate::Relative => "is a relative of",
        Predicate::Partner => "is a partner of",
        Predicate::Spouse => "is married to",
        Predicate::Friend => "is a friend of",
        Predicate::Colleague => "is a colleague of",
        Predicate::Collaborator => "collaborates with",
        Predicate::IntroducedBy => "was introduced by",
        Predicate::ReportsTo => "reports to",
        Predicate::Employment => "works for",
        Predicate::Founder => "founded",
        Predicate::BoardMember => "is on the board of",
        Predicate::Investor => "is an investor in",
        Predicate::Other => "is connected to",
    }
}

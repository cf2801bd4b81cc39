//! Assertions: facts, relationships and commitments.

use serde::{Deserialize, Serialize};

use super::{Links, Mention, Status, is_default};
use crate::{
    Id, Instant, Key, When,
    dates::{Holds, Period},
    policy::Horizons,
};

vocabulary! {
    pub enum AssertionKind { Fact, Relationship, Commitment }

    pub enum Category { Fact, Preference, PlaybookRule, Entity }

    /// Read as "subject *predicate* object". `child` is accepted, and stored as `parent` reversed.
    pub enum Predicate {
        Parent, Child, Sibling, Relative, Partner, Spouse, Friend, Colleague, Collaborator,
        IntroducedBy, ReportsTo, Employment, Founder, BoardMember, Investor, Other,
    }

    pub enum Act { Request, Offer, Promise }

    pub enum CommitmentState { Proposed, Open, Completed, Cancelled, Uncertain }

    /// Whose word a claim rests on, from least to most: a third party's, an agent's,
    /// the owner's in a message, or the owner's in a direct write.
    pub enum Authority { Reported, Agent, OwnerStated, Owner }

    pub enum Freshness { Current, LastKnown }

    /// What made a revision.
    pub enum Cause {
        Created, Corrected, Changed, Rejected, Affirmed, Transitioned, Reclassified, Reassigned,
    }
}

impl Predicate {
    pub fn is_kinship(self) -> bool {
        matches!(self, Self::Parent | Self::Child | Self::Sibling | Self::Relative)
    }

    /// Whether a new tie of this kind often takes the place of the last, as a job does.
    pub fn is_often_replaced(self) -> bool {
        matches!(self, Self::Employment | Self::ReportsTo | Self::Partner | Self::Spouse)
    }

    pub fn is_symmetric(self) -> bool {
        self.labels().0 == self.labels().1
    }

    /// What the subject is to the object, and what the object is to the subject.
    pub fn labels(self) -> (&'static str, &'static str) {
        match self {
            Self::Parent => ("parent", "child"),
            Self::Child => ("child", "parent"),
            Self::IntroducedBy => ("introduced_by", "introduced"),
            Self::ReportsTo => ("reports_to", "manages"),
            Self::Employment => ("employment", "employs"),
            Self::Founder => ("founder", "founded_by"),
            Self::BoardMember => ("board_member", "has_board_member"),
            Self::Investor => ("investor", "has_investor"),
            symmetric => (symmetric.into(), symmetric.into()),
        }
    }
}

/// Someone or something that a record is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    Owner,
    Agent,
    Person(Id),
    Organization(Id),
    /// Whoever a mention stands for: the person that it is resolved to, if any.
    Mention {
        mention: Id,
        person: Option<Id>,
    },
}

impl Party {
    /// The record that stands for the party. A resolved mention is not it, so that a claim with
    /// other support outlives the message that held the mention.
    pub fn id(self) -> Option<Id> {
        match self {
            Party::Owner | Party::Agent => None,
            Party::Person(id) | Party::Organization(id) => Some(id),
            Party::Mention { mention, person } => person.or(Some(mention)),
        }
    }

    pub fn person(self) -> Option<Id> {
        match self {
            Party::Person(id) => Some(id),
            Party::Mention { person, .. } => person,
            _ => None,
        }
    }

    pub fn mention(self) -> Option<Id> {
        if let Party::Mention { mention, .. } = self { Some(mention) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    Fact {
        subject: Party,
        category: Category,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        birthday: Option<String>,
    },
    Relationship {
        subject: Party,
        predicate: Predicate,
        object: Party,
        qualifier: Option<String>,
    },
    Commitment {
        debtor: Party,
        beneficiary: Party,
        description: String,
        act: Act,
        due: Option<When>,
        state: CommitmentState,
        /// Later states, in the order of their dates.
        transitions: Vec<Transition>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    pub state: CommitmentState,
    pub at: When,
}

impl Claim {
    pub fn kind(&self) -> AssertionKind {
        match self {
            Claim::Fact { .. } => AssertionKind::Fact,
            Claim::Relationship { .. } => AssertionKind::Relationship,
            Claim::Commitment { .. } => AssertionKind::Commitment,
        }
    }

    /// The subject or debtor, then the object or beneficiary.
    pub fn parties(&self) -> Vec<Party> {
        match *self {
            Claim::Fact { subject, .. } => vec![subject],
            Claim::Relationship { subject, object, .. } => vec![subject, object],
            Claim::Commitment { debtor, beneficiary, .. } => vec![debtor, beneficiary],
        }
    }

    pub fn category(&self) -> Option<Category> {
        if let Claim::Fact { category, .. } = self { Some(*category) } else { None }
    }

    pub fn predicate(&self) -> Option<Predicate> {
        if let Claim::Relationship { predicate, .. } = self { Some(*predicate) } else { None }
    }

    pub fn birthday(&self) -> Option<&str> {
        if let Claim::Fact { birthday, .. } = self { birthday.as_deref() } else { None }
    }

    /// The month and day of a birthday as `MM-DD`, if both are known.
    pub fn birthday_in_year(&self) -> Option<&str> {
        let date = self.birthday()?;
        date.strip_prefix("--").or(date.get(5..)).filter(|day| day.len() == "MM-DD".len())
    }

    /// Whether it is a commitment that was neither completed nor cancelled.
    pub fn is_pending(&self) -> bool {
        use CommitmentState::{Open, Proposed, Uncertain};
        matches!(self.state_at(Instant::MAX), Some(Proposed | Open | Uncertain))
    }

    /// A commitment's state at a time.
    pub fn state_at(&self, at: Instant) -> Option<CommitmentState> {
        let Claim::Commitment { state, transitions, .. } = self else { return None };
        let latest = transitions.iter().rfind(|transition| transition.at.from <= at);
        Some(latest.map_or(*state, |transition| transition.state))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assertion {
    pub claim: Claim,
    /// The writer's own words. Without them a sentence is composed on read,
    /// so that no name is stored here.
    pub statement: Option<String>,
    /// The claim's words, folded for search.
    pub search: String,
    pub period: Period,
    pub status: Status,
    pub authority: Authority,
    pub first_evidence_at: Instant,
    pub evidence_at: Instant,
    /// Evidence cited before this revision was for a claim since corrected.
    pub supported_since: u32,
    pub cause: Cause,
    /// Lineage across a change. It is no dependency: either side can be erased alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<Id>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub making: Making,
    /// Further people whom a fact is about, besides its subject.
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: Vec<Id>,
}

/// How an assertion came to be, and what later messages are compared with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Making {
    /// Whether an agent or an extractor made it, and not the owner.
    #[serde(skip_serializing_if = "is_default")]
    pub by_agent: bool,
    /// The extractor that drew it from a message, with its version.
    #[serde(skip_serializing_if = "is_default")]
    pub extractor: Option<String>,
    /// Whether its quote does not plainly bear it out.
    #[serde(skip_serializing_if = "is_default")]
    pub tentative: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub confidence: Option<f64>,
    /// What a fact settles, such as where someone lives. A later one on that topic takes over.
    #[serde(skip_serializing_if = "is_default")]
    pub topic: Option<String>,
    /// The stems by which a report that names nobody finds a commitment.
    #[serde(skip_serializing_if = "is_default")]
    pub terms: Vec<String>,
    /// When the owner last corrected it. No message from before then changes it.
    #[serde(skip_serializing_if = "is_default")]
    pub corrected_at: Option<Instant>,
    /// Keyed hashes of what it said before the owner's corrections.
    #[serde(skip_serializing_if = "is_default")]
    pub overrules: Vec<String>,
    /// Claims that the owner wrote directly, and that a note says this one has taken the place of.
    #[serde(skip_serializing_if = "is_default")]
    pub disputes: Vec<Id>,
    #[serde(flatten)]
    pub sharing: Sharing,
}

/// Where an assertion belongs among those who share it. Its corrections and successors keep this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sharing {
    /// A case or project of an organization.
    #[serde(skip_serializing_if = "is_default")]
    pub matter: Option<String>,
    /// The member of an organization who saved it.
    #[serde(skip_serializing_if = "is_default")]
    pub captured_by: Option<Id>,
    /// The promotion of which it is the copy.
    #[serde(skip_serializing_if = "is_default")]
    pub promotion: Option<Id>,
}

impl Making {
    pub fn term_key(term: &str) -> Key {
        Key::of(&["owed", term])
    }

    pub fn overruled_key(hash: &str) -> Key {
        Key::of(&["overruled", hash])
    }

    /// The key of the claims that say who someone is: a tie to the owner or the agent, a place in
    /// an organization, or a trade.
    pub fn standing_key(person: Id) -> Key {
        Key::of(&["standing", &person.to_string()])
    }

    pub fn agents_key(category: Category) -> Key {
        Key::of(&["made by an agent", category.into()])
    }

    /// The key of the facts about the owner, who is no record that they could depend on.
    pub fn own_facts_key() -> Key {
        Key::of(&["facts", "owner"])
    }

    /// The key of the owner's own ties of a kind that is often replaced.
    pub fn own_ties_key(predicate: Predicate) -> Key {
        Key::of(&["ties", "owner", predicate.into()])
    }

    /// The key of the birthdays in a month, which is given as two digits.
    pub fn birthdays_key(month: &str) -> Key {
        Key::of(&["birthdays", month])
    }

    /// The key of the claims that dispute one of the owner's or, with `None`, any of them.
    pub fn disputing_key(disputed: Option<Id>) -> Key {
        Key::of(&["disputing", &disputed.unwrap_or(Id::NIL).to_string()])
    }
}

impl Assertion {
    pub fn holds(&self, at: Instant) -> Holds {
        match self.status {
            Status::Active => self.period.holds(at, self.first_evidence_at),
            Status::Retracted => Holds::No,
        }
    }

    pub fn freshness(&self, at: Instant, horizons: &Horizons) -> Freshness {
        let days = match &self.claim {
            _ if self.authority == Authority::Owner => None,
            Claim::Fact { birthday: Some(_), .. } => None,
            Claim::Fact { category, .. } => Some(horizons.of(*category)),
            Claim::Relationship { predicate, .. } => {
                let lasting = predicate.is_kinship() && self.authority == Authority::OwnerStated;
                (!lasting).then_some(horizons.relationship)
            }
            Claim::Commitment { .. } => Some(horizons.commitment),
        };
        match days {
            Some(days) if at > self.evidence_at.plus_days(days) => Freshness::LastKnown,
            _ => Freshness::Current,
        }
    }

    fn standing_of(&self) -> Option<Id> {
        match self.claim {
            Claim::Fact { subject, .. } => subject.person().filter(|_| {
                self.making.topic.as_ref().is_some_and(|topic| topic.starts_with("trade:"))
            }),
            Claim::Relationship {
                subject,
                object: Party::Owner | Party::Agent | Party::Organization(_),
                ..
            } => subject.person(),
            Claim::Relationship { subject: Party::Owner | Party::Agent, object, .. } => {
                object.person()
            }
            _ => None,
        }
    }

    /// The claim in the writer's words or, failing those, in words that name nobody.
    pub fn words(&self) -> String {
        match (&self.statement, &self.claim) {
            (Some(statement), _) => statement.clone(),
            (None, Claim::Fact { birthday, .. }) => {
                format!("birthday {}", birthday.as_deref().unwrap_or_default())
            }
            (None, Claim::Relationship { predicate, qualifier: Some(qualifier), .. }) => {
                format!("{predicate} ({qualifier})")
            }
            (None, Claim::Relationship { predicate, .. }) => predicate.to_string(),
            (None, Claim::Commitment { description, .. }) => description.clone(),
        }
    }
}

impl Links for Assertion {
    fn depends_on(&self) -> Vec<Id> {
        self.claim
            .parties()
            .into_iter()
            .filter_map(Party::id)
            .chain(self.about.iter().copied())
            .chain(self.making.sharing.promotion)
            .collect()
    }

    fn reveals(&self) -> Vec<Id> {
        self.depends_on()
    }

    fn keys(&self) -> Vec<Key> {
        let via = self.claim.parties().into_iter().filter_map(Party::mention).map(Mention::via_key);
        let terms = self.making.terms.iter().filter(|_| self.claim.is_pending());
        let is_own = matches!(self.claim, Claim::Fact { subject: Party::Owner, .. });
        let own_tie = self.claim.predicate().filter(|predicate| {
            predicate.is_often_replaced() && self.claim.parties().contains(&Party::Owner)
        });
        let disputed = self.making.disputes.iter().copied().map(Some);
        let any_dispute = (!self.making.disputes.is_empty()).then_some(None);
        via.chain(terms.map(|term| Making::term_key(term)))
            .chain(own_tie.map(Making::own_ties_key))
            .chain(self.claim.birthday_in_year().map(|day| Making::birthdays_key(&day[..2])))
            .chain(disputed.chain(any_dispute).map(Making::disputing_key))
            .chain(self.making.overrules.iter().map(|hash| Making::overruled_key(hash)))
            .chain(is_own.then(Making::own_facts_key))
            .chain(
                self.standing_of()
                    .filter(|_| self.making.sharing.matter.is_none())
                    .map(Making::standing_key),
            )
            .chain(self.claim.category().filter(|_| self.making.by_agent).map(Making::agents_key))
            .collect()
    }
}

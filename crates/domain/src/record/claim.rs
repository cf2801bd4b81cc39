//! What an assertion claims: a fact, a relationship or a commitment.

use serde::{Deserialize, Serialize};

use super::Party;
use crate::{Instant, When};

vocabulary! {
    pub enum AssertionKind { Fact, Relationship, Commitment }

    // What sort of thing a fact records. A `never_remember` rule forbids one category.
    pub enum Category { Fact, Preference, PlaybookRule, Entity }

    /// Read as "subject *predicate* object". `child` is accepted, and stored as `parent` reversed.
    pub enum Predicate {
        Parent, Child, Sibling, Relative, Partner, Spouse, Friend, Colleague, Collaborator,
        IntroducedBy, ReportsTo, Employment, Founder, BoardMember, Investor, Other,
    }

    // How a commitment came about.
    pub enum Act { Request, Offer, Promise }

    pub enum CommitmentState { Proposed, Open, Completed, Cancelled, Uncertain }
}

impl Predicate {
    /// Whether the predicate relates two members of a family by descent. A spouse is not counted.
    pub fn is_kinship(self) -> bool {
        matches!(self, Self::Parent | Self::Child | Self::Sibling | Self::Relative)
    }

    /// Whether a new relationship of this kind often takes the place of the previous one, as a new
    /// job does.
    pub fn is_often_replaced(self) -> bool {
        matches!(self, Self::Employment | Self::ReportsTo | Self::Partner | Self::Spouse)
    }

    /// Whether the relationship reads the same in both directions, as `friend` does.
    pub fn is_symmetric(self) -> bool {
        self.labels().0 == self.labels().1
    }

    /// Returns what the subject is to the object, and what the object is to the subject.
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

/// The structured part of an assertion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    /// Something about one party. Its words are the assertion's `statement`, unless it is a
    /// birthday.
    Fact {
        subject: Party,
        category: Category,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        birthday: Option<String>,
    },
    /// How two parties are related. The `qualifier` adds a detail, such as "sister" or a job title.
    Relationship { subject: Party, predicate: Predicate, object: Party, qualifier: Option<String> },
    /// Something that the `debtor` is to do for the `beneficiary`.
    Commitment {
        debtor: Party,
        beneficiary: Party,
        description: String,
        act: Act,
        due: Option<When>,
        /// The state in which the commitment began.
        state: CommitmentState,
        /// The states that it entered later, in the order of their dates.
        transitions: Vec<Transition>,
    },
}

/// A commitment's change to another state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    pub state: CommitmentState,
    pub at: When,
}

impl Claim {
    /// Returns whether the claim is a fact, a relationship or a commitment.
    pub fn kind(&self) -> AssertionKind {
        match self {
            Claim::Fact { .. } => AssertionKind::Fact,
            Claim::Relationship { .. } => AssertionKind::Relationship,
            Claim::Commitment { .. } => AssertionKind::Commitment,
        }
    }

    /// Returns the subject or debtor, followed by the object or beneficiary if there is one.
    pub fn parties(&self) -> Vec<Party> {
        match *self {
            Claim::Fact { subject, .. } => vec![subject],
            Claim::Relationship { subject, object, .. } => vec![subject, object],
            Claim::Commitment { debtor, beneficiary, .. } => vec![debtor, beneficiary],
        }
    }

    /// Returns a fact's category, or `None` for another kind of claim.
    pub fn category(&self) -> Option<Category> {
        if let Claim::Fact { category, .. } = self { Some(*category) } else { None }
    }

    /// Returns a relationship's predicate, or `None` for another kind of claim.
    pub fn predicate(&self) -> Option<Predicate> {
        if let Claim::Relationship { predicate, .. } = self { Some(*predicate) } else { None }
    }

    /// Returns the date as it was written, if the claim is a birthday.
    pub fn birthday(&self) -> Option<&str> {
        if let Claim::Fact { birthday, .. } = self { birthday.as_deref() } else { None }
    }

    /// Returns the month and day of a birthday as `MM-DD`, if both are known.
    pub fn birthday_in_year(&self) -> Option<&str> {
        let date = self.birthday()?;
        date.strip_prefix("--").or(date.get(5..)).filter(|day| day.len() == "MM-DD".len())
    }

    /// Whether it is a commitment that was neither completed nor cancelled.
    pub fn is_pending(&self) -> bool {
        use CommitmentState::{Open, Proposed, Uncertain};
        matches!(self.state_at(Instant::MAX), Some(Proposed | Open | Uncertain))
    }

    /// Returns a commitment's state at a time, or `None` for another kind of claim.
    pub fn state_at(&self, at: Instant) -> Option<CommitmentState> {
        let Claim::Commitment { state, transitions, .. } = self else { return None };
        let latest = transitions.iter().rfind(|transition| transition.at.from <= at);
        Some(latest.map_or(*state, |transition| transition.state))
    }
}

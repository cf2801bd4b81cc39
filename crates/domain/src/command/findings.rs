//! What was found in a message and has passed the gate, as spans of its text.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::NewSource;
use crate::{
    Id, When,
    record::{Act, Category, Channel, CommitmentState, InteractionKind, Predicate},
    stem_set::StemSet,
};

vocabulary! {
    pub enum EntityKind { Name, Role, Organization }

    /// Whether something is said to be so, to be so no longer, or never to have been so.
    pub enum Stance { Holds, Ended, Never }

    /// Why a proposal formed nothing.
    pub enum Objection {
        Malformed, OverLimit, NotInText, UnknownMention, NameNotInQuote, NotAPerson,
        AssistantText, Hypothetical, Question, Secret, Pasted, NotEnglish, Negated, Draft,
        NoAddressee, NotTheOwner, Unclear, NothingToChange, Corrected, Suppressed, NeverRemember,
    }
}

/// A proposal that formed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Rejection {
    /// Its place among the message's proposals, from 0.
    pub index: usize,
    pub reason: Objection,
}

/// Someone or something that a message refers to.
#[derive(Clone, Debug)]
pub struct MentionedEntity {
    pub kind: EntityKind,
    /// The name or, for someone unnamed, the phrase.
    pub span: Range<usize>,
    pub role: Option<OwnRole>,
    /// What they are to someone else, if that introduces them: "Tom's wife Maya".
    pub anothers: Option<Predicate>,
    /// The stems of what tells them from a namesake.
    pub described: Option<String>,
    /// "A different Alex".
    pub is_namesake: bool,
    /// "My brother is called Luis".
    pub is_being_named: bool,
    /// A word that counts as a name only if someone is known by it.
    pub must_be_known: bool,
    pub binding: Option<Binding>,
}

/// Whom a proposer says that a word such as "she" stands for.
#[derive(Clone, Debug)]
pub enum Binding {
    Person(Id),
    /// Whoever an earlier turn of the conversation called by this name.
    Earlier(String),
}

/// What the author calls someone, such as "my sister".
#[derive(Clone, Debug)]
pub struct OwnRole {
    /// In its usual form: "my mother" for "my mum".
    pub phrase: String,
    /// With what sets them apart: "my younger sister".
    pub narrowed: Option<String>,
    pub predicate: Predicate,
    /// Whether people seldom have two.
    pub is_single: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    Owner,
    Author,
    Addressee,
    Figure(usize),
}

#[derive(Clone, Debug)]
pub enum Found {
    Fact {
        subject: Who,
        category: Category,
        statement: String,
        birthday: Option<String>,
        topic: Option<String>,
    },
    /// With no object, it ends the subject's only such relationship.
    Relationship {
        subject: Who,
        predicate: Predicate,
        object: Option<Who>,
        qualifier: Option<String>,
    },
    Commitment {
        debtor: Who,
        beneficiary: Who,
        description: String,
        act: Act,
        due: Option<When>,
    },
    Transition(Progress),
    Interaction {
        kind: InteractionKind,
        channel: Option<Channel>,
        participants: Vec<Who>,
    },
    Distinct([usize; 2]),
    Forget(Who),
    /// The figure `name` is another name of `who`.
    Alias {
        who: Who,
        name: usize,
    },
}

/// A report of what became of some commitment.
#[derive(Clone, Debug)]
pub struct Progress {
    pub state: CommitmentState,
    pub debtor: Option<Who>,
    pub beneficiary: Option<Who>,
    /// People on one side of it or the other.
    pub involved: Vec<Who>,
    /// The stems of what was done, and of what it was done to.
    pub deeds: StemSet,
    pub things: StemSet,
    /// Things that something else was only about: "a question about the report".
    pub topics: StemSet,
    /// Each pair of things in a row, such as "sales report".
    pub compounds: Vec<[String; 2]>,
    /// Whether the words say outright that something was finished, handed over or called off.
    pub is_outright: bool,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub index: usize,
    pub span: Range<usize>,
    pub found: Found,
    pub stance: Stance,
    /// When it began or took place, and when it ended.
    pub from: Option<When>,
    pub to: Option<When>,
    pub is_tentative: bool,
    /// The author passes on what someone else said.
    pub is_hearsay: bool,
    /// It counts only if it changes a stored claim.
    pub is_amendment: bool,
}

impl Found {
    pub fn parties(&self) -> Vec<Who> {
        match self {
            Found::Fact { subject, .. }
            | Found::Forget(subject)
            | Found::Alias { who: subject, .. } => vec![*subject],
            Found::Relationship { subject, object, .. } => {
                [*subject].into_iter().chain(*object).collect()
            }
            Found::Commitment { debtor, beneficiary, .. } => vec![*debtor, *beneficiary],
            Found::Transition(Progress { debtor, beneficiary, involved, .. }) => {
                debtor.iter().chain(beneficiary).chain(involved).copied().collect()
            }
            Found::Interaction { participants, .. } => participants.clone(),
            Found::Distinct(pair) => pair.map(Who::Figure).to_vec(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// Its name and version.
    pub extractor: String,
    /// The zone in which their dates were read.
    pub timezone: Option<String>,
    pub figures: Vec<MentionedEntity>,
    pub found: Vec<Finding>,
    pub rejected: Vec<Rejection>,
    /// Plain statements, with those whom they speak of.
    pub remarks: Vec<(Range<usize>, Vec<Who>)>,
}

impl Findings {
    pub fn is_empty(&self) -> bool {
        self.found.is_empty() && self.remarks.is_empty()
    }
}

/// A message to store, with what was found in it.
#[derive(Clone, Debug)]
pub struct IngestMessage {
    pub source: NewSource,
    pub speaker: Option<String>,
    pub is_proposed: bool,
    pub findings: Findings,
}

/// What became of a message's findings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formation {
    pub source: Id,
    /// The assertions, interactions and identity operations that it made or added to.
    pub formed: Vec<Id>,
    pub rejected: Vec<Rejection>,
    /// People whom the owner asked to have forgotten.
    pub to_forget: Vec<Id>,
}

/// Older records to look at again, with what is known today.
#[derive(Clone, Debug, Default)]
pub struct Relinking {
    pub mentions: Vec<Id>,
    pub facts: Vec<Id>,
    pub people: Vec<Id>,
    /// Whether people may join and leave the directory too.
    pub repairs: bool,
}

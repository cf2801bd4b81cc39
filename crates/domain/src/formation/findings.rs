//! What an extractor found in a message, once `kith-formation` has checked it against the text.
//! Spans are UTF-8 byte offsets into that text.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Id, When,
    record::{Act, Category, Channel, CommitmentState, InteractionKind, Predicate},
    sources::commands::NewSource,
    stem_set::StemSet,
};

vocabulary! {
    // Whether a message refers to someone by name, to someone by a phrase such as "my sister", or
    // to an organization.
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
    /// Where the name is or, for someone who is not named, the phrase.
    pub span: Range<usize>,
    /// What the author says that they are to the author.
    pub role: Option<OwnRole>,
    /// What they are to someone else, if the message introduces them that way, as in "Tom's wife
    /// Maya".
    pub anothers: Option<Predicate>,
    /// The stems of the words that tell them from a namesake, such as "board" in "Alex from the
    /// board".
    pub described: Option<String>,
    /// Whether the message says that they are not the known person of this name, as in "a different
    /// Alex".
    pub is_namesake: bool,
    /// Whether the message gives the name of someone who is known by a role, as in "my brother is
    /// called Luis".
    pub is_being_named: bool,
    /// Whether the word counts as a name only if someone is known by it already.
    pub must_be_known: bool,
    /// Whom the word stands for, if it is a word such as "she".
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
    /// The phrase in its usual form, such as "my mother" for "my mum".
    pub phrase: String,
    /// The phrase with what sets the person apart, such as "my younger sister".
    pub narrowed: Option<String>,
    /// The relationship that the phrase stands for.
    pub predicate: Predicate,
    /// Whether people seldom have more than one, as with a mother.
    pub is_single: bool,
}

/// A party of a finding, before it is resolved to a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    Owner,
    /// Whoever wrote the message, who may be the owner.
    Author,
    /// Whoever the message calls "you".
    Addressee,
    /// The entity with this index in [`Findings::figures`].
    Figure(usize),
}

/// What a finding says.
#[derive(Clone, Debug)]
pub enum Found {
    Fact {
        subject: Who,
        category: Category,
        statement: String,
        birthday: Option<String>,
        topic: Option<String>,
    },
    /// A relationship. With no `object`, as in "Ana quit her job", it ends the subject's only
    /// relationship with this predicate.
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
    /// News of a commitment that is stored.
    Transition(Progress),
    Interaction {
        kind: InteractionKind,
        channel: Option<Channel>,
        participants: Vec<Who>,
    },
    /// The entities with these two indexes are different people.
    Distinct([usize; 2]),
    /// The owner asks for someone to be forgotten.
    Forget(Who),
    /// The entity with the index `name` is another name of `who`.
    Alias {
        who: Who,
        name: usize,
    },
}

/// A report that some commitment was kept or called off. Its words are used to find which one.
#[derive(Clone, Debug)]
pub struct Progress {
    pub state: CommitmentState,
    pub debtor: Option<Who>,
    pub beneficiary: Option<Who>,
    /// The people who are on one side of the commitment or the other.
    pub involved: Vec<Who>,
    /// The stems of what was done, such as "send".
    pub deeds: StemSet,
    /// The stems of what it was done to, such as "report".
    pub things: StemSet,
    /// The stems of things that something else was only about, such as "report" in "a question
    /// about the report".
    pub topics: StemSet,
    /// Each pair of things that stand in a row, such as "sales report".
    pub compounds: Vec<[String; 2]>,
    /// Whether the words say outright that something was finished, handed over or called off.
    pub is_outright: bool,
}

/// One thing that was found in a message, with the words that show it.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The index of the proposal that it came from, which a [`Rejection`] repeats.
    pub index: usize,
    pub span: Range<usize>,
    pub found: Found,
    pub stance: Stance,
    /// When it began or took place.
    pub from: Option<When>,
    /// When it ended.
    pub to: Option<When>,
    /// Whether the words do not plainly support it.
    pub is_tentative: bool,
    /// Whether the author passes on what someone else said.
    pub is_hearsay: bool,
    /// Whether it counts only if it changes a stored claim.
    pub is_amendment: bool,
}

impl Found {
    /// Returns everyone whom the finding is about.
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

/// Everything that one extractor found in one message.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The name and version of the extractor.
    pub extractor: String,
    /// The time zone in which the findings' dates were read.
    pub timezone: Option<String>,
    /// The people and organizations that the message refers to.
    pub figures: Vec<MentionedEntity>,
    pub found: Vec<Finding>,
    /// The proposals that failed the checks, and so did not become findings.
    pub rejected: Vec<Rejection>,
    /// The span of each plain statement, with the people whom it speaks of. These form no claim,
    /// but link the message to those people.
    pub remarks: Vec<(Range<usize>, Vec<Who>)>,
}

impl Findings {
    /// Whether there is nothing to store.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty() && self.remarks.is_empty()
    }
}

/// A message to store, with what was found in it.
#[derive(Clone, Debug)]
pub struct IngestMessage {
    pub source: NewSource,
    /// Who wrote the message, in a conversation with others.
    pub speaker: Option<String>,
    /// Whether the findings come from the caller's own proposals.
    pub is_proposed: bool,
    pub findings: Findings,
}

/// What became of a message's findings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formation {
    pub source: Id,
    /// The assertions, interactions and identity operations that the findings made or added to.
    pub formed: Vec<Id>,
    pub rejected: Vec<Rejection>,
    /// The people whom the owner asked to have forgotten.
    pub to_forget: Vec<Id>,
}

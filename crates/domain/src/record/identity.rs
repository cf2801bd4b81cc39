//! Mentions, and the records of decisions about who is who.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Cause, IdentifierKind, Kind, Label, Links, Party, Role, Standing, Status};
use crate::{Id, Instant, Key};

vocabulary! {
    /// `dismissed` marks a mention that the owner said is not of a person.
    pub enum MentionOutcome { Resolved, Ambiguous, Unresolved, Dismissed }

    /// Why a mention has its outcome.
    pub enum Reason {
        OwnerDecision, Selected, Described, OwnerMapping, Identifier, Alias, Admitted,
        SeveralFit, NameConflict, Split,
        Unknown, NotHeldThen, UnverifiedOnly, Pronoun, TheOwner, RoleMailbox, Group, NotAPerson,
    }

    /// Why two people are kept apart. An owner's merge lifts the last two unasked.
    pub enum SeparationCause { Owner, Split, Undo }

    pub enum SuggestionReason { SharedAddress, SameName, FirstName }

    pub enum OperationState { Preview, CleanupPending, Completed, Undone }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resolution {
    pub outcome: MentionOutcome,
    pub reason: Reason,
    pub person: Option<Id>,
    /// Who might be meant. They are no dependencies, and reads drop those who are gone.
    pub candidates: Vec<Id>,
    /// The version of the resolver that decided.
    pub resolver: u32,
}

impl Resolution {
    /// Whether the resolver decided it, and so may decide it again.
    pub fn is_automatic(&self) -> bool {
        !matches!(
            self.reason,
            Reason::OwnerDecision | Reason::Selected | Reason::Described | Reason::Split
        )
    }
}

/// A span of a source that refers to someone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub source: Id,
    /// A keyed hash of the message, by which the same words are known if they come again.
    pub message: String,
    pub start: usize,
    pub end: usize,
    pub label: Label,
    /// The display name that came with an address.
    pub name: Option<Label>,
    pub role: Role,
    /// The source's time, and its conversation or account.
    pub at: Instant,
    pub context: Id,
    /// Whether the words are the owner's.
    pub by_owner: bool,
    /// Whether the owner wrote to them, or stated a tie to them.
    pub admits: bool,
    pub resolution: Resolution,
    /// The stems of what tells a namesake apart, as in "Alex from the board".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub described: Option<String>,
}

impl Mention {
    /// The key of the mentions of a person that may have remarks.
    pub fn spoken_key(person: Id) -> Key {
        Key::of(&["spoken of", &person.to_string()])
    }

    /// The key of the unresolved names that have a word in them.
    pub fn stranger_key(word: &str) -> Key {
        Key::of(&["stranger", word])
    }

    /// The key of the mentions of a name that come with a description.
    pub fn described_key(label: &Label) -> Key {
        Key::of(&["described", &label.normalised])
    }

    /// The key of the mentions with an outcome or, with `None`, of those that need repair.
    pub fn list_key(outcome: Option<MentionOutcome>) -> Key {
        Key::of(&["mentions", outcome.map_or("open", Into::into)])
    }

    /// The key of the mentions of a label that the owner assigned in one context.
    pub fn mapping_key(context: Id, label: &Label) -> Key {
        Key::of(&["mapping", &context.to_string(), label.kind.into(), &label.normalised])
    }

    /// The key of the records that reach a person through a mention.
    pub fn via_key(mention: Id) -> Key {
        Key::of(&["via", &mention.to_string()])
    }
}

impl Links for Mention {
    fn depends_on(&self) -> Vec<Id> {
        [self.source].into_iter().chain(self.resolution.person).collect()
    }

    /// A mention of someone hidden is shown as unresolved: its absence would give them away.
    fn reveals(&self) -> Vec<Id> {
        vec![self.source]
    }

    fn keys(&self) -> Vec<Key> {
        let Resolution { outcome, reason, person, .. } = self.resolution;
        let mut keys = vec![self.label.key(Kind::Mention), Mention::list_key(Some(outcome))];
        if matches!(outcome, MentionOutcome::Ambiguous | MentionOutcome::Unresolved) {
            keys.push(Mention::list_key(None));
        }
        if reason == Reason::OwnerDecision && person.is_some() {
            keys.push(Mention::mapping_key(self.context, &self.label));
        }
        // A speaker in a conversation has no span, where a sender of mail has.
        let is_remarked = self.role == Role::Mentioned || self.end == 0;
        keys.extend(person.filter(|_| is_remarked).map(Mention::spoken_key));
        let is_stranger =
            outcome == MentionOutcome::Unresolved && self.label.kind == IdentifierKind::Name;
        keys.extend(
            self.label
                .normalised
                .split(' ')
                .filter(|_| is_stranger)
                .take(3)
                .map(Mention::stranger_key),
        );
        keys.extend(self.described.as_ref().map(|_| Mention::described_key(&self.label)));
        keys
    }
}

/// A merge. Reads follow it, and no other record is rewritten.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Redirect {
    pub from: Id,
    pub to: Id,
    pub active: bool,
}

impl Links for Redirect {
    fn depends_on(&self) -> Vec<Id> {
        vec![self.from, self.to]
    }

    fn parent(&self) -> Option<Id> {
        Some(self.from)
    }
}

/// Two people who are not the same, whomever either is merged with later.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Separation {
    pub people: [Id; 2],
    pub cause: SeparationCause,
    pub active: bool,
}

impl Links for Separation {
    fn depends_on(&self) -> Vec<Id> {
        self.people.to_vec()
    }
}

/// A possible duplicate, for the owner to decide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub source: Id,
    pub target: Id,
    pub reason: SuggestionReason,
    pub open: bool,
}

impl Links for Suggestion {
    fn depends_on(&self) -> Vec<Id> {
        vec![self.source, self.target]
    }

    fn reveals(&self) -> Vec<Id> {
        self.depends_on()
    }

    fn keys(&self) -> Vec<Key> {
        self.open.then(|| Kind::Suggestion.key()).into_iter().collect()
    }
}

/// An identity decision: what was asked and, once applied, how to take it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub action: Action,
    pub state: OperationState,
    pub automatic: bool,
    /// Everyone whom it concerns. Erasing any of them erases it.
    pub people: Vec<Id>,
    pub counts: BTreeMap<String, usize>,
    /// A hash of the ids and revisions that the preview saw.
    pub binding: String,
    pub expires_at: Option<Instant>,
    /// The person whom it created.
    pub created: Option<Id>,
    pub changes: Vec<Reassignment>,
}

impl Operation {
    /// The key of the revisions after which a walk through a list must start again.
    pub fn upheaval_key() -> Key {
        Key::of(&["upheaval", "identity"])
    }
}

impl Links for Operation {
    fn depends_on(&self) -> Vec<Id> {
        self.people.clone()
    }

    fn keys(&self) -> Vec<Key> {
        match self.state {
            OperationState::Preview => Vec::new(),
            _ => vec![Operation::upheaval_key()],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Merge { source: Id, target: Id, override_keep_apart: bool },
    Split { source: Id, selected: Vec<Id>, to: Destination },
    Assign { mentions: Vec<Id>, to: Destination },
    NotAPerson { entries: Vec<Id> },
    KeepApart { people: [Id; 2] },
    Undo { operation: Id },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    Person(Id),
    /// A new person of this name.
    New(String),
}

/// One record's assignment before and after an operation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reassignment {
    pub record: Id,
    pub before: Assignment,
    pub after: Assignment,
}

/// The part of a record that says whose it is. It holds ids and states, never text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Assignment {
    Standing(Standing),
    Identifier {
        person: Id,
        source: Option<Id>,
        status: Status,
    },
    Mention(Resolution),
    Assertion {
        parties: Vec<Party>,
        cause: Cause,
    },
    Participant(Party),
    /// Whom a summary or the text of a direct write may name.
    About(Vec<Id>),
    /// Whether a redirect, separation or suggestion is in force.
    InForce(bool),
    Operation(OperationState),
}

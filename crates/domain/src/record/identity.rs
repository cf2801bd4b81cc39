//! The records of decisions about who is who: merges, separations, suggestions, and the operations
//! that made them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Cause, Kind, Links, Party, Resolution, Standing, Status};
use crate::{Id, Instant, Key};

vocabulary! {
    /// Why two people are kept apart. An owner's merge lifts the last two unasked.
    pub enum SeparationCause { Owner, Split, Undo }

    // What two people who may be duplicates have in common.
    pub enum SuggestionReason { SharedAddress, SameName, FirstName }

    // How far an identity operation or an erasure has got.
    pub enum OperationState { Preview, CleanupPending, Completed, Undone }
}

/// A merge of the person `from` into the person `to`. Reads follow the redirect, and no other
/// record is rewritten, so a merge is undone by making it inactive.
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

/// A decision that two people are not the same. It also holds for whomever either is merged with
/// later.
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

/// Two people who may be the same. It stays `open` until the owner decides whether to merge
/// `source` into `target`.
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

/// An identity decision: what was requested and, once it is applied, how to undo it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    pub action: Action,
    pub state: OperationState,
    /// Whether Kith made the decision without being asked.
    pub automatic: bool,
    /// Everyone whom the operation concerns. Erasing any of them erases it.
    pub people: Vec<Id>,
    /// How many records of each kind the operation involves.
    pub counts: BTreeMap<String, usize>,
    /// A hash of the ids and revision numbers that the preview saw. The preview can be applied only
    /// while it still matches.
    pub binding: String,
    /// When a preview can no longer be applied.
    pub expires_at: Option<Instant>,
    /// The person whom the operation created, if any.
    pub created: Option<Id>,
    /// What the operation changed, in order. An undo restores each `before`.
    pub changes: Vec<Reassignment>,
}

impl Operation {
    /// The key of the operations that were applied. One of them can reorder a list, so a cursor
    /// from before it must start again.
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

/// What an identity operation does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Makes `source` and `target` one person, who goes by the id of `target`.
    Merge { source: Id, target: Id, override_keep_apart: bool },
    /// Moves the `selected` records from `source` to another person.
    Split { source: Id, selected: Vec<Id>, to: Destination },
    /// Says whom some mentions stand for.
    Assign { mentions: Vec<Id>, to: Destination },
    /// Dismisses people or mentions that turned out not to be people.
    NotAPerson { entries: Vec<Id> },
    /// Records that two people are not the same.
    KeepApart { people: [Id; 2] },
    /// Takes back an earlier operation.
    Undo { operation: Id },
}

/// The person to whom a split or an assignment moves records.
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

/// The part of a record that an identity operation can change, such as whose it is. It holds ids
/// and states, and never text.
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
    /// The records that a summary, or the text of a direct write, may name.
    About(Vec<Id>),
    /// Whether a redirect, separation or suggestion is in force.
    InForce(bool),
    Operation(OperationState),
}

//! The records of erasure. They hold ids, counts and keyed hashes, and no content.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Category, Kind, Links, OperationState};
use crate::{ActorKind, Id, Instant, Key, Position};

vocabulary! {
    /// What can be erased.
    pub enum TargetKind {
        Assertion, Person, Source, Conversation, Account, Space, Interaction, Organization, Import,
        Quotation, Promotion, RoomPerson, RoomFact,
    }
}

/// What an erasure starts from. All that it reaches can be worked out again from this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Roots {
    pub kind: TargetKind,
    /// For a person, everyone merged with them; for a space, none.
    pub records: Vec<Id>,
    pub with_sources: bool,
    /// For a person. A receipt of the first release has none, and is reapplied with that release's wider
    /// reach, in which a name of one word or a folder's name also took a message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choices: Option<Choices>,
}

/// What the owner chose to have go with a person, beyond what surely is theirs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Choices {
    /// Records that a preview offered.
    pub also: Vec<Id>,
    /// Whether people go too who are known only from the messages that go.
    pub with_companions: bool,
    /// Whether the names of files, folders and conversations that may name them are blanked.
    pub blank_labels: bool,
}

/// What forgetting someone touches besides them. A preview shows it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Surroundings {
    /// Messages, claims, summaries and dossiers that may name them, and stay unless they are chosen.
    pub offered: Vec<Id>,
    pub has_more_offered: bool,
    /// The imports, copies and conversations whose labels may name them.
    pub labelled: Vec<Id>,
    /// People who stay, and lose a message that they were in.
    pub affected: Vec<Id>,
    /// Those of them who are known from no other message.
    pub companions: Vec<Id>,
}

impl Roots {
    /// Whether it may leave a message and take what was drawn from it. The other erasures take
    /// messages whole, and say nothing against those that stay.
    pub fn leaves_messages(&self) -> bool {
        use TargetKind::{Assertion, Interaction, Organization, Person, Quotation};
        matches!(self.kind, Person | Assertion | Quotation | Interaction | Organization)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Erasure {
    pub roots: Roots,
    pub state: OperationState,
    /// What goes, and what is touched but stays, by kind.
    pub counts: BTreeMap<String, usize>,
    pub stays: BTreeMap<String, usize>,
    /// The first few people who go.
    pub people: Vec<Id>,
    pub expires_at: Option<Instant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed: Option<RemovedMemory>,
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub surroundings: Surroundings,
}

/// What is kept of a removed fact, so that rules can be learned from removals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RemovedMemory {
    pub category: Category,
    pub made_by: ActorKind,
    pub created_at: String,
}

impl Erasure {
    /// The key of the revisions that begin an erasure, after which any walk must start again.
    pub fn upheaval_key() -> Key {
        Key::of(&["upheaval", "erasure"])
    }

    /// The key of the erasures that have yet to suppress the messages that they reach.
    pub fn unfinished_key() -> Key {
        Key::of(&["erasures", "unfinished"])
    }
}

impl Links for Erasure {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }

    fn keys(&self) -> Vec<Key> {
        match self.state {
            OperationState::Preview => Vec::new(),
            OperationState::CleanupPending => {
                let suppresses_later = self.roots.kind != TargetKind::Assertion;
                let always = [Kind::Erasure.key(), Erasure::upheaval_key()];
                always.into_iter().chain(suppresses_later.then(Erasure::unfinished_key)).collect()
            }
            _ => vec![Kind::Erasure.key()],
        }
    }
}

/// The positions that one batch of cleanup blanked, in the same transaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blanking {
    pub erasure: Id,
    /// Inclusive ranges.
    pub ranges: Vec<[i64; 2]>,
}

impl Blanking {
    pub fn of(erasure: Id, mut positions: Vec<Position>) -> Blanking {
        positions.sort_unstable();
        let runs = positions.chunk_by(|a, b| a.next() == *b);
        Blanking { erasure, ranges: runs.map(|run| [run[0].0, run[run.len() - 1].0]).collect() }
    }

    pub fn positions(&self) -> impl Iterator<Item = Position> {
        self.ranges.iter().flat_map(|[first, last]| *first..=*last).map(Position)
    }
}

impl Links for Blanking {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }
}

/// What a receipt says. It names records and never positions, which a restore uses again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Attestation {
    pub space: Id,
    pub erasure: Id,
    pub roots: Roots,
    pub completed_at: String,
    /// A hash of its suppressions, which are events apart so that erasing the space takes them.
    pub suppressions: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed: Option<RemovedMemory>,
}

impl Attestation {
    /// The bytes that are signed.
    pub fn message(&self) -> Vec<u8> {
        let json = serde_json::to_vec(self).expect("an attestation holds only strings and lists");
        [b"kith receipt 1", &json[..]].concat()
    }
}

/// Proof that an erasure was completed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    pub attestation: Attestation,
    /// Ed25519, in hex.
    pub signature: String,
}

impl Links for Receipt {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }

    fn parent(&self) -> Option<Id> {
        Some(self.attestation.erasure)
    }

    fn keys(&self) -> Vec<Key> {
        vec![Kind::Receipt.key()]
    }
}

/// A keyed hash of something erased, by which it is recognised if it is sent again.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fingerprint {
    pub hash: String,
    pub key_id: String,
    pub normaliser: u32,
}

impl Fingerprint {
    pub fn key(&self) -> Key {
        Key::of(&["print", &self.hash])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suppression {
    pub erasure: Id,
    pub print: Fingerprint,
}

impl Suppression {
    pub fn list_key(erasure: Id) -> Key {
        Key::of(&["suppressions", &erasure.to_string()])
    }
}

impl Links for Suppression {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }

    fn keys(&self) -> Vec<Key> {
        vec![self.print.key(), Suppression::list_key(self.erasure)]
    }
}

/// The owner's word that what was erased may be learned again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Readmission {
    /// Suppressions, or erasures for all of theirs.
    pub lifts: Vec<Id>,
}

impl Readmission {
    pub fn key(lifted: Id) -> Key {
        Key::of(&["readmission", &lifted.to_string()])
    }
}

impl Links for Readmission {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }

    fn keys(&self) -> Vec<Key> {
        self.lifts.iter().copied().map(Readmission::key).collect()
    }
}

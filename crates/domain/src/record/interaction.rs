//! Interactions, such as meetings and mail. The interaction, each participant and the summary are
//! separate records, so that each can be erased without the others.

use serde::{Deserialize, Serialize};

use super::{Links, Mention, Party, Role, Status};
use crate::{Id, Instant, Key, When};

vocabulary! {
    pub enum InteractionKind {
        Meeting, Visit, Introduction, Trip, Milestone, Decision, Disagreement, Call, Message, Email,
        Other,
    }

    pub enum Channel { InPerson, Email, Sms, Phone, Video, Chat, Letter, Other }

    /// Whether Kith saw the exchange itself, or was told of it.
    pub enum Attribution { Observed, OwnerReported, AgentReported, OtherReported }

    /// Seen from the owner.
    pub enum Direction { Incoming, Outgoing, Mutual }
}

/// Something that took place between people, without the people or any words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interaction {
    pub kind: InteractionKind,
    pub channel: Option<Channel>,
    pub attribution: Attribution,
    pub direction: Option<Direction>,
    pub occurred: Option<When>,
    pub timezone: Option<String>,
    pub status: Status,
    /// The number of the revision that last corrected the interaction, or 1. Evidence that was
    /// cited before that revision does not count.
    pub supported_since: u32,
    /// For an interaction that a message or a note told of: a keyed hash by which a second report
    /// of the same interaction is recognised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
}

impl Interaction {
    /// The key of the interactions whose `report` is a given hash.
    pub fn report_key(hash: &str) -> Key {
        Key::of(&["report", hash])
    }
}

impl Links for Interaction {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }

    fn keys(&self) -> Vec<Key> {
        self.report.iter().map(|hash| Interaction::report_key(hash)).collect()
    }
}

/// One party's part in an interaction. It repeats the fields of the interaction that the history
/// index needs, so that indexing it reads no other record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Participant {
    pub interaction: Id,
    pub party: Party,
    pub role: Role,
    /// False once a correction has taken the party out of the interaction.
    pub listed: bool,
    pub status: Status,
    pub occurred: Option<Instant>,
    pub kind: InteractionKind,
    pub channel: Option<Channel>,
}

impl Links for Participant {
    fn depends_on(&self) -> Vec<Id> {
        [self.interaction].into_iter().chain(self.party.id()).collect()
    }

    fn parent(&self) -> Option<Id> {
        Some(self.interaction)
    }

    fn reveals(&self) -> Vec<Id> {
        self.party.id().into_iter().collect()
    }

    fn keys(&self) -> Vec<Key> {
        self.party.mention().map(Mention::via_key).into_iter().collect()
    }
}

/// What happened in an interaction, in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub interaction: Id,
    pub text: String,
    /// Everyone whom the text may name, and the messages that it sums up.
    pub about: Vec<Id>,
    /// The source that gave these words, if they came from a direct write or a note.
    pub source: Option<Id>,
}

impl Links for Summary {
    fn depends_on(&self) -> Vec<Id> {
        [&[self.interaction], &self.about[..], self.source.as_slice()].concat()
    }

    fn parent(&self) -> Option<Id> {
        Some(self.interaction)
    }

    fn reveals(&self) -> Vec<Id> {
        self.about.clone()
    }
}

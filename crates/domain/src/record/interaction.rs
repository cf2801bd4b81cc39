//! Interactions. The event, each participant and the summary are records apart,
//! so that each can be erased without the others.

use serde::{Deserialize, Serialize};

use super::{Links, Mention, Party, Status};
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

    /// Being mentioned is not taking part.
    pub enum Role { Sender, Recipient, Participant, Mentioned }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interaction {
    pub kind: InteractionKind,
    pub channel: Option<Channel>,
    pub attribution: Attribution,
    pub direction: Option<Direction>,
    pub occurred: Option<When>,
    pub timezone: Option<String>,
    pub status: Status,
    /// Evidence cited before this revision was for an account since corrected.
    pub supported_since: u32,
    /// For one that a message reported: a keyed hash by which a second report of it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report: Option<String>,
}

impl Interaction {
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

/// One party's share of an interaction. It repeats what the history index needs,
/// so that folding it reads no other record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Participant {
    pub interaction: Id,
    pub party: Party,
    pub role: Role,
    /// False once the party is corrected out of the interaction.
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub interaction: Id,
    pub text: String,
    /// Everyone whom the text may name, and the messages that it sums up.
    pub about: Vec<Id>,
    /// The direct write that gave these words.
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

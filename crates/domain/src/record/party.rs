//! Who a claim or an interaction is about, and the part that they played in a message or meeting.

use serde::{Deserialize, Serialize};

use crate::Id;

vocabulary! {
    /// Being mentioned is not taking part.
    pub enum Role { Sender, Recipient, Participant, Mentioned }
}

/// Someone or something that a record is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Party {
    /// The person whose memory this is.
    Owner,
    /// The assistant that keeps the memory.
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
    /// Returns the id of the record that stands for the party. The owner and the agent have none.
    ///
    /// For a resolved mention this is the person, and not the mention, so that a claim with other
    /// evidence outlives the message that held the mention.
    pub fn id(self) -> Option<Id> {
        match self {
            Party::Owner | Party::Agent => None,
            Party::Person(id) | Party::Organization(id) => Some(id),
            Party::Mention { mention, person } => person.or(Some(mention)),
        }
    }

    /// Returns the person whom the party is, directly or through a resolved mention.
    pub fn person(self) -> Option<Id> {
        match self {
            Party::Person(id) => Some(id),
            Party::Mention { person, .. } => person,
            _ => None,
        }
    }

    /// Returns the mention through which the party is known, if there is one.
    pub fn mention(self) -> Option<Id> {
        if let Party::Mention { mention, .. } = self { Some(mention) } else { None }
    }
}

//! People in chat rooms, and what is remembered of them there. They are not in the directory.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Category, Kind, Links};
use crate::{Id, Instant, Key};

vocabulary! {
    /// Where a fact may be repeated: in its whole community, in its channel, or nowhere.
    pub enum Audience { Community, Channel, Operator }
}

/// A user of a chat platform within one community. The same user in another community is another
/// room person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoomPerson {
    pub platform: String,
    pub community: String,
    pub user: String,
    /// The name to show. It is never used to tell who someone is.
    pub display_name: Option<String>,
}

impl RoomPerson {
    /// The key of the room person for a user in a community.
    pub fn key(platform: &str, community: &str, user: &str) -> Key {
        Key::of(&["room person", platform, community, user])
    }
}

impl Links for RoomPerson {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }

    fn keys(&self) -> Vec<Key> {
        vec![Kind::RoomPerson.key(), RoomPerson::key(&self.platform, &self.community, &self.user)]
    }
}

/// The turn in which a fact was proposed: a platform's own ids, and nothing that was said.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Heard {
    pub platform: String,
    pub community: String,
    pub channel: String,
    pub user: String,
    pub message_id: Option<String>,
}

impl Heard {
    /// The key of the room person who spoke.
    pub fn user_key(&self) -> Key {
        RoomPerson::key(&self.platform, &self.community, &self.user)
    }

    /// The key that stands for the channel in a [`Seat`](crate::Seat).
    pub fn channel_key(&self) -> Key {
        Key::of(&["room", &self.platform, &self.community, &self.channel])
    }

    /// The key of the user's facts that have an audience and have not been replaced. For the
    /// audience `channel`, these are only the facts of this channel.
    pub fn audience_key(&self, audience: Audience) -> Key {
        let channel = if audience == Audience::Channel { &self.channel } else { "" };
        Key::of(&[
            "room facts",
            &self.platform,
            &self.community,
            &self.user,
            audience.into(),
            channel,
        ])
    }
}

/// Something that is remembered of a room person.
///
/// It resembles a fact [`Assertion`](super::Assertion), but is stored as a kind of its own with
/// other fields. It has an audience and an expiry, and has no period, authority or evidence. Being
/// another kind also keeps it out of every query for assertions, so that what was said in a room
/// cannot reach a brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoomFact {
    pub person: Id,
    pub heard: Heard,
    pub audience: Audience,
    pub kind: Category,
    pub statement: String,
    /// The statement, folded for search.
    pub search: String,
    pub confidence: Option<f64>,
    pub expires_at: Option<Instant>,
    pub replaces: Option<Id>,
    pub replaced_by: Option<Id>,
}

impl RoomFact {
    /// The key of all facts about a room person, including those that were replaced.
    pub fn list_key(person: Id) -> Key {
        Key::of(&["room facts of", &person.to_string()])
    }

    /// Whether the fact has neither been replaced nor expired at a time.
    pub fn stands(&self, at: Instant) -> bool {
        self.replaced_by.is_none() && self.expires_at.is_none_or(|end| at < end)
    }

    /// The key of the facts that say the same to the same audience, and have not been replaced.
    pub fn repeat_key(&self) -> Key {
        Key::of(&["room fact", &self.heard.audience_key(self.audience).0.to_string(), &self.search])
    }
}

impl Links for RoomFact {
    fn depends_on(&self) -> Vec<Id> {
        vec![self.person]
    }

    fn keys(&self) -> Vec<Key> {
        let standing = [self.heard.audience_key(self.audience), self.repeat_key()];
        standing
            .into_iter()
            .filter(|_| self.replaced_by.is_none())
            .chain([RoomFact::list_key(self.person)])
            .collect()
    }
}

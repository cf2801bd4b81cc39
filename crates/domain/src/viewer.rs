//! Who is looking, besides how sensitive a record they may see.

use crate::{
    Id, Key, Record,
    record::{Audience, TargetKind},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Viewer {
    pub seat: Seat,
    /// In an organization's space: which of its members this is.
    pub member: Option<Id>,
    pub opens_sources: bool,
    pub matters: Matters,
}

/// Where someone stands towards what was said in chat rooms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Seat {
    /// An agent outside a turn sees none of it.
    #[default]
    Outside,
    /// One user's turn in one channel of one community.
    Turn {
        user: Key,
        channel: Key,
    },
    Operator,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Matters {
    #[default]
    All,
    /// What belongs to no matter, and to this one.
    Within(Key),
}

/// What stands for a matter, or for none, in an index.
pub fn matter_key(name: Option<&str>) -> Key {
    name.map_or(Key(uuid::Uuid::nil()), |name| Key::of(&["matter", name.trim()]))
}

impl Viewer {
    pub const OPERATOR: Viewer =
        Viewer { seat: Seat::Operator, member: None, opens_sources: true, matters: Matters::All };

    /// Whether a record is meant for them.
    pub fn is_audience_of(&self, record: &Record) -> bool {
        match (record, self.seat, self.matters) {
            (Record::Assertion(claim), _, Matters::Within(own)) => claim
                .making
                .sharing
                .matter
                .as_ref()
                .is_none_or(|name| matter_key(Some(name)) == own),
            (_, Seat::Operator, _) => true,
            (Record::RoomFact(fact), Seat::Turn { user, channel }, _) => {
                fact.heard.user_key() == user
                    && match fact.audience {
                        Audience::Community => true,
                        Audience::Channel => fact.heard.channel_key() == channel,
                        Audience::Operator => false,
                    }
            }
            (Record::RoomFact(_) | Record::RoomPerson(_), ..) => false,
            (Record::Erasure(erasure), ..) => {
                !matches!(erasure.roots.kind, TargetKind::RoomPerson | TargetKind::RoomFact)
            }
            _ => true,
        }
    }
}

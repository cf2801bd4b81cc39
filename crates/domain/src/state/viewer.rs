//! Who is looking at the records. Besides their ceiling, this limits what they see of chat rooms
//! and of an organization's matters.

use crate::{
    Id, Key, Record,
    record::{Audience, TargetKind},
};

/// The caller for whom records are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Viewer {
    pub seat: Seat,
    /// Which member of the organization the caller is, if the space is an organization's.
    pub member: Option<Id>,
    /// Whether the caller may read the text of sources.
    pub opens_sources: bool,
    pub matters: Matters,
}

/// Which of the things that were said in chat rooms a caller may see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Seat {
    /// An agent that is not answering in a room sees none of them.
    #[default]
    Outside,
    /// An agent that is answering one user in one channel sees that user's facts for this channel
    /// and community.
    Turn { user: Key, channel: Key },
    /// A human who governs the space sees all of them. This is also the seat that may decide
    /// promotions into the space, and erase the space.
    Operator,
}

/// Which of an organization's cases or projects a caller may see assertions of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Matters {
    #[default]
    All,
    /// Only the assertions of the matter with this [`matter_key`], and those that belong to no
    /// matter.
    Within(Key),
}

/// Returns the key that stands for a matter in an index. `None` gives the key for belonging to no
/// matter.
pub fn matter_key(name: Option<&str>) -> Key {
    name.map_or(Key(uuid::Uuid::nil()), |name| Key::of(&["matter", name.trim()]))
}

impl Viewer {
    /// The viewer from whom nothing is kept.
    pub const OPERATOR: Viewer =
        Viewer { seat: Seat::Operator, member: None, opens_sources: true, matters: Matters::All };

    /// Whether a record is meant for this viewer. Its sensitivity is checked separately, by
    /// [`View::shows`](crate::View::shows).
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

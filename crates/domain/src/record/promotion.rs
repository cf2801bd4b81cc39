//! Promotions: the one way in which a memory crosses from one space to another.

use serde::{Deserialize, Serialize};

use super::{Authority, Kind, Links};
use crate::{Id, Key};

vocabulary! {
    pub enum PromotionState { Pending, Approved, Rejected, Withdrawn }

    pub enum Side { Outgoing, Incoming }
}

/// Each of the two spaces has a record of it, under the same id. Neither holds the memory's words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Promotion {
    pub side: Side,
    /// The other space.
    pub peer: Id,
    /// The origin, and the most authority that its copy can have.
    pub assertion: Id,
    pub authority: Authority,
    pub proposer: Id,
    pub state: PromotionState,
    pub copy: Option<Id>,
    /// Whether the origin has been corrected since it was proposed.
    pub corrected: bool,
    /// The rest is of the outgoing side only. Whether the target has yet to hear of a change.
    pub untold: bool,
    /// Whom the origin was about, so that forgetting any of them reaches the copy.
    pub about: Vec<Id>,
    pub matter: Option<String>,
}

impl Promotion {
    pub fn untold_key() -> Key {
        Key::of(&["promotions", "untold"])
    }

    fn origin(&self) -> Option<Id> {
        (self.side == Side::Outgoing).then_some(self.assertion)
    }
}

impl Links for Promotion {
    fn depends_on(&self) -> Vec<Id> {
        self.origin().into_iter().chain(self.about.iter().copied()).collect()
    }

    fn parent(&self) -> Option<Id> {
        self.origin()
    }

    fn reveals(&self) -> Vec<Id> {
        Vec::from_iter(self.origin())
    }

    fn keys(&self) -> Vec<Key> {
        [Kind::Promotion.key()].into_iter().chain(self.untold.then(Promotion::untold_key)).collect()
    }
}

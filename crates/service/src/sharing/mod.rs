//! Memories that several people share: `promotions` copy a claim from one space to another, and `rooms`
//! holds what a bot has learnt in chat rooms.

mod offer;
mod promotions;
mod rooms;

use std::sync::Arc;

pub use rooms::{RoomExport, RoomRecall, Turn};

use crate::{erasure::Erasures, store::Store, writes::Writes};

/// Handles the memories that more than one person can see.
#[derive(Clone)]
pub struct Sharing {
    store: Arc<Store>,
    writes: Writes,
    /// A promotion holds two connections at once, as an erasure does, so they share one limit.
    erasures: Erasures,
}

impl Sharing {
    pub(crate) fn new(store: Arc<Store>, writes: Writes, erasures: Erasures) -> Sharing {
        Sharing { store, writes, erasures }
    }
}

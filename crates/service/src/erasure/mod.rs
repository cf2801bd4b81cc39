//! Erasing records for good: a person, a source, a conversation, an account or a whole space.
//!
//! An erasure has three stages:
//!
//! 1. A `preview` works out its `reach`, and stages the positions of the events that would go.
//! 2. The owner confirms it, and `apply` hides all those events from every read in one transaction.
//! 3. `cleanup` blanks the events in batches, and ends by issuing one of the signed `receipts`.

mod apply;
mod cleanup;
mod doomed;
mod export;
mod older;
mod preview;
mod reach;
mod receipts;
mod request;
mod steps;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub use doomed::Doomed;
pub use export::PersonExport;
use kith_domain::{Kind, Scope};
use kith_projections::answer::{Operation, Renderer};
pub use receipts::{ReceiptBundle, Restored};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{Answer, Caller, Error, Listing, Paged, Result, store::Store};

/// How many tasks may have a turn at once. Each of them may hold two database connections.
const TURNS_AT_ONCE: usize = 3;

/// Forgets people and erases sources, conversations, accounts and whole spaces.
#[derive(Clone)]
pub struct Erasures {
    store: Arc<Store>,
    /// The folder of receipts. It is outside the database, so restoring a backup does not change it.
    receipts: Arc<Path>,
    turns: Arc<Semaphore>,
}

impl Erasures {
    pub(crate) fn new(store: Arc<Store>, receipts: PathBuf) -> Erasures {
        let turns = Arc::new(Semaphore::new(TURNS_AT_ONCE));
        Erasures { store, receipts: receipts.into(), turns }
    }

    /// Waits for a turn at work that reads on one connection while it holds a lock on another. If many
    /// tasks did that at once, they could take all connections and then wait for each other.
    pub(crate) async fn take_turn(&self) -> Result<SemaphorePermit<'_>> {
        self.turns.acquire().await.map_err(|_| Error::Crashed)
    }

    /// Lists the erasures that have begun, newest first. Previews are not listed.
    pub async fn erasures(
        &self,
        caller: &Caller,
        listing: &Listing,
    ) -> Result<Answer<Paged<Operation>>> {
        let render = |renderer: &Renderer, id| renderer.operation(id);
        let key = Kind::Erasure.key();
        self.store.list_by_key(caller, Scope::PeopleRead, listing, key, render).await
    }
}

//! Erasure: a preview, one small transaction that begins it, and the cleanup that follows.

mod apply;
mod cleanup;
mod export;
mod older;
mod preview;
mod receipts;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub use export::{Doomed, PersonExport};
use kith_domain::{
    ActorKind, Id, Kind, Refusal, Scope, Sensitivity,
    command::{Command, ErasureRequest, ErasureStep, ErasureTarget, Phase},
    record::{Choices, TargetKind},
};
use kith_projections::answer::Operation;
pub use receipts::{ReceiptBundle, Restored};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    Answer, Caller, Error, Listing, Paged, Result,
    store::{Commit, RetryHashes, Store, Write, WriteResult},
};

/// How many erasures are worked out at once. Each may hold two connections.
const AT_ONCE: usize = 3;

/// Forgets people and erases sources, conversations, accounts and whole spaces.
#[derive(Clone)]
pub struct Erasures {
    store: Arc<Store>,
    /// Where receipts are kept, apart from the database.
    receipts: Arc<Path>,
    turns: Arc<Semaphore>,
}

fn step(step: ErasureStep) -> Command {
    Command::ErasureStep(Box::new(step))
}

impl Erasures {
    pub(crate) fn new(store: Arc<Store>, receipts: PathBuf) -> Erasures {
        Erasures { store, receipts: receipts.into(), turns: Arc::new(Semaphore::new(AT_ONCE)) }
    }

    /// Waits for a turn at work that reads on one connection while it holds a lock on another. If many did
    /// that at once, they could take all connections and then wait for each other.
    pub(crate) async fn take_turn(&self) -> Result<SemaphorePermit<'_>> {
        self.turns.acquire().await.map_err(|_| Error::Crashed)
    }

    pub(crate) async fn erase(
        &self,
        caller: &Caller,
        retry: Option<RetryHashes>,
        asked: ErasureRequest,
        choices: Choices,
    ) -> Result<WriteResult> {
        if caller.actor.kind != ActorKind::Owner {
            return Err(Refusal::owner_required("phase").into());
        }
        if let Some(target) =
            asked.target.as_ref().filter(|target| target.kind == TargetKind::Space)
        {
            self.check_own_space(caller, target).await?;
        }
        let _turn = self.take_turn().await?;
        if asked.phase == Phase::Apply {
            if choices != Choices::default() {
                return Err(Refusal::invalid(
                    "also",
                    "and the other choices go with a new preview",
                )
                .into());
            }
            let command = step(ErasureStep::Apply(asked));
            return self.apply(&Write { caller: caller.clone(), command, retry }).await;
        }
        self.preview(caller, retry, &asked, choices).await
    }

    /// Only a token that sees all of its own space can erase it.
    async fn check_own_space(&self, caller: &Caller, target: &ErasureTarget) -> Result<()> {
        let name = self.store.space_name(caller.space).await?;
        if name.is_some_and(|name| name != target.id) && target.id != caller.space.to_string() {
            return Err(Refusal::not_found("id").into());
        }
        caller.require_governor("target")?;
        if caller.ceiling < Sensitivity::Restricted {
            return Err(Refusal::forbidden(
                "target",
                "above_ceiling",
                "erasing a space needs the highest ceiling",
            )
            .into());
        }
        Ok(())
    }

    /// The erasures that have begun, newest first.
    pub async fn erasures(
        &self,
        caller: &Caller,
        listing: &Listing,
    ) -> Result<Answer<Paged<Operation>>> {
        self.store
            .list_by_key(caller, Scope::PeopleRead, listing, Kind::Erasure.key(), |renderer, id| {
                renderer.operation(id)
            })
            .await
    }
}

/// Appends one of Kith's own steps of an erasure.
async fn append_step(commit: &mut Commit, space: Id, next: ErasureStep) -> Result<()> {
    commit.run_as_system(space, step(next)).await.map(drop)
}

//! Erasure: a preview, one small transaction that begins it, and the cleanup that follows.

mod apply;
mod cleanup;
mod copies;
mod export;
mod older;
mod preview;
mod receipts;

pub use export::{Doomed, PersonExport};
use kith_domain::{
    Actor, ActorKind, Id, Kind, Refusal, Scope, Sensitivity,
    command::{Command, ErasureRequest, ErasureStep, ErasureTarget, Phase},
    record::{Choices, TargetKind},
};
use kith_log::Hash;
use kith_projections::{Reader, answer::Operation};
pub use receipts::{ReceiptBundle, Restored};

use crate::{
    Answer, Caller, Error, Kith, Listing, Moment, Paged, Result,
    commit::{Commit, Done, Job},
};

/// Erasures worked out at once. Each may hold two connections.
pub(crate) const AT_ONCE: usize = 3;

fn step(step: ErasureStep) -> Command {
    Command::ErasureStep(Box::new(step))
}

impl Kith {
    /// A reader at the head that sees everything but what is already being erased.
    pub(crate) async fn planner(&self, space: Id) -> Result<Reader> {
        self.open_read(
            &Caller::internal(space, Actor::SYSTEM),
            &Moment::now(Sensitivity::Restricted),
        )
        .await
    }

    pub(crate) async fn erase(
        &self,
        caller: &Caller,
        attempt: Option<(Hash, Hash)>,
        asked: ErasureRequest,
        choices: Choices,
    ) -> Result<Done> {
        if caller.actor.kind != ActorKind::Owner {
            return Err(Refusal::owner_required("phase").into());
        }
        if let Some(target) =
            asked.target.as_ref().filter(|target| target.kind == TargetKind::Space)
        {
            self.check_own_space(caller, target).await?;
        }
        let _turn = self.erasing.acquire().await;
        if asked.phase == Phase::Apply {
            if choices != Choices::default() {
                return Err(Refusal::invalid(
                    "also",
                    "and the other choices go with a new preview",
                )
                .into());
            }
            let command = step(ErasureStep::Apply(asked));
            return self.apply(&Job { caller: caller.clone(), command, attempt }).await;
        }
        self.preview(caller, attempt, &asked, choices).await
    }

    /// Only a token that sees all of its own space can erase it.
    async fn check_own_space(&self, caller: &Caller, target: &ErasureTarget) -> Result<()> {
        let name = self.space_name(caller.space).await?;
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
        self.keyed((caller, Scope::PeopleRead), listing, Kind::Erasure.key(), |renderer, id| {
            renderer.operation(id)
        })
        .await
    }
}

impl Commit {
    /// Appends one of Kith's own steps.
    async fn step(&mut self, space: Id, next: ErasureStep) -> Result<(), Error> {
        self.one(&Job::internal(space, step(next))).await.map(drop)
    }
}

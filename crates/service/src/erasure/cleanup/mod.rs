//! Cleanup blanks the events that an erasure hides, one `batch` at a time.
//!
//! Each batch is one transaction under the head's lock, and all progress is in the database. Any number
//! of processes can therefore work on one erasure, and any of them can be killed.

mod batch;
mod copies;

use itertools::Itertools;
use kith_domain::{Id, limits};
use kith_log::erasure::{self, StoredPlan};

use super::Erasures;
use crate::{
    Result,
    jobs::{self, Step},
};

/// The background job that finishes erasures and deletes expired previews.
struct CleanupJob(Erasures);

impl jobs::Job for CleanupJob {
    const NAME: &str = "erasure cleanup";

    async fn due_spaces(&self) -> Result<Vec<Id>> {
        let plans = self.0.plans_to_clean_up().await?;
        Ok(plans.iter().map(|plan| plan.staged.space).unique().collect())
    }

    async fn step(&self, space: Id) -> Result<Step> {
        self.0.clean_up_step(space).await
    }
}

impl Erasures {
    /// Runs the cleanup of every space. They take turns, so a large erasure does not hold up a small one.
    /// It never returns.
    pub async fn clean_up_forever(&self) {
        jobs::run_forever(CleanupJob(self.clone()), self.store.signals.alarm()).await;
    }

    /// Finishes the erasures that have begun in a space.
    pub async fn clean_up(&self, space: Id) -> Result<()> {
        while self.clean_up_step(space).await? == Step::More {}
        Ok(())
    }

    /// Lists, for all spaces, the erasures that have begun and the previews that can be deleted. A preview
    /// can be deleted once it has been expired for as long as it was valid.
    async fn plans_to_clean_up(&self) -> Result<Vec<StoredPlan>> {
        let mut plans = erasure::stored_plans(&self.store.database).await?;
        if plans.iter().any(|plan| !plan.has_begun) {
            let now = self.store.now().await?;
            plans.retain(|plan| {
                plan.has_begun || plan.expires_at.plus_minutes(limits::PREVIEW_MINUTES) < now
            });
        }
        Ok(plans)
    }

    /// Does one batch of each of a space's erasures, and deletes its expired previews. One erasure's
    /// failure is reported only once no other is making progress.
    pub(crate) async fn clean_up_step(&self, space: Id) -> Result<Step> {
        let mut plans = self.plans_to_clean_up().await?;
        plans.retain(|plan| plan.staged.space == space);
        let mut has_worked = false;
        let mut failure = None;
        for StoredPlan { staged, has_begun, .. } in plans {
            if has_begun {
                match self.clean_up_batch(staged).await {
                    Ok(()) => has_worked = true,
                    Err(error) => failure = Some(error),
                }
            } else {
                // Nothing can apply a preview so long after it expired, so the head need not be locked.
                let mut tx = self.store.database.write(&[space]).await?;
                staged.discard(&mut tx).await?;
                tx.commit().await?;
            }
        }
        if has_worked { Ok(Step::More) } else { failure.map_or(Ok(Step::Idle), Err) }
    }
}

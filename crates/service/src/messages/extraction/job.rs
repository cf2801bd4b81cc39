//! The background job in which a language model reads each space's new messages.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use kith_domain::{Id, Position};
use kith_log::tables::extractions::{self, FollowedSpace};

use super::{
    progress::ExtractionState,
    run::{OVER_BUDGET, Run},
};
use crate::{
    Result,
    jobs::{self, Step},
    messages::{BudgetedModel, Messages},
};

struct ExtractionJob {
    messages: Messages,
    spaces: Mutex<HashMap<Id, Heads>>,
}

/// A space needs no step while these two positions are equal.
#[derive(Clone, Copy, Default)]
struct Heads {
    /// The head of the log when the spaces were last listed.
    latest: Option<Position>,
    /// The head up to which the model has read everything.
    caught_up: Option<Position>,
}

/// How a page of new messages ended.
enum PageEnd {
    More,
    CaughtUp,
    Paused,
}

impl ExtractionJob {
    fn heads(&self) -> MutexGuard<'_, HashMap<Id, Heads>> {
        self.spaces.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl jobs::Job for ExtractionJob {
    const NAME: &str = "reading new messages";

    async fn due_spaces(&self) -> Result<Vec<Id>> {
        let followed = extractions::followed_spaces(&self.messages.store.database).await?;
        let mut all_heads = self.heads();
        let mut due = Vec::new();
        for FollowedSpace { space, head } in followed {
            let heads = all_heads.entry(space).or_default();
            heads.latest = Some(head);
            due.extend((heads.caught_up != heads.latest).then_some(space));
        }
        Ok(due)
    }

    async fn step(&self, space: Id) -> Result<Step> {
        let head_before = self.heads().entry(space).or_default().latest;
        match self.messages.read_new_page(space).await? {
            PageEnd::More => return Ok(Step::More),
            PageEnd::CaughtUp => self.heads().entry(space).or_default().caught_up = head_before,
            PageEnd::Paused => {}
        }
        Ok(Step::Idle)
    }
}

impl Messages {
    /// Has the model read new messages, in every space in turn. It never returns.
    pub async fn extract_forever(&self) {
        let job = ExtractionJob { messages: self.clone(), spaces: Mutex::default() };
        jobs::run_forever(job, self.store.signals.alarm()).await;
    }

    /// Has the model read a few of a space's new messages. A paused job goes on by itself once its time
    /// to retry has come or, if it ran out of money, on the next day or with a larger budget.
    async fn read_new_page(&self, space: Id) -> Result<PageEnd> {
        let following = self.extractions(space).await?.into_iter().find(|job| job.follows);
        let Some((job, BudgetedModel { model, budget })) = following.zip(self.model.as_deref())
        else {
            return Ok(PageEnd::CaughtUp);
        };
        let now = self.store.now().await?;
        let today = Some(now.day());
        let mut run = Run::of(self, space, job);
        let job = &mut run.job;
        let may_go_on = match job.problem.as_deref() {
            Some(OVER_BUDGET) => job.day != today || job.budget_micros < *budget,
            _ => job.retry_at <= Some(now),
        };
        if may_go_on {
            job.resume();
        }
        if job.state == ExtractionState::Paused {
            return Ok(PageEnd::Paused);
        }
        job.spent_micros = if job.day == today { job.spent_micros } else { 0 };
        job.budget_micros = *budget;
        job.day = today;
        let has_more = run.step(Some(model)).await?;
        if let Some(problem) = &run.job.problem {
            tracing::warn!(%space, problem, "the model's job is paused; see `kith reextract --status`");
            return Ok(PageEnd::Paused);
        }
        Ok(if has_more { PageEnd::More } else { PageEnd::CaughtUp })
    }
}

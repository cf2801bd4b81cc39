//! The following job, in which a language model reads each space's new messages in the background.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use kith_domain::{Id, Position};
use kith_log::tables::extractions::{self, FollowedSpace};

use super::{
    progress::{Extraction, ExtractionState, Extractor},
    run::Run,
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
    /// More messages may be waiting.
    More,
    /// There is nothing left to read.
    CaughtUp,
    /// The budget is spent, or the model is failing.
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
        // What is written during the step lies beyond this head, and so makes the space due again.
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

    /// Creates a space's following job, if a model is set and the job does not exist yet. The job reads
    /// only the messages that are stored after it was created.
    pub(crate) async fn ensure_following_job(&self, space: Id) -> Result<()> {
        if self.model.is_some() && self.following_job(space).await?.is_none() {
            let job = Extraction::new(Extractor::Model, self.id_of_now().await?, Id::MAX);
            job.save(&self.store, space, None).await?;
        }
        Ok(())
    }

    async fn following_job(&self, space: Id) -> Result<Option<Extraction>> {
        Ok(self.extractions(space).await?.into_iter().find(|job| job.follows))
    }

    /// Has the model read a few of a space's new messages, unless the job is paused and must stay so.
    async fn read_new_page(&self, space: Id) -> Result<PageEnd> {
        let job = self.following_job(space).await?;
        let Some((job, BudgetedModel { model, budget })) = job.zip(self.model.as_deref()) else {
            return Ok(PageEnd::CaughtUp);
        };
        let now = self.store.now().await?;
        let mut run = Run::new(self, space, job);
        if run.job.may_resume(now, *budget) {
            run.job.resume();
        }
        if run.job.state == ExtractionState::Paused {
            return Ok(PageEnd::Paused);
        }
        run.job.set_daily_budget(now, *budget);
        let has_more = run.read_page(Some(model)).await?;
        if let Some(problem) = &run.job.problem {
            tracing::warn!(%space, problem, "the model's job is paused; see `kith reextract --status`");
            return Ok(PageEnd::Paused);
        }
        Ok(if has_more { PageEnd::More } else { PageEnd::CaughtUp })
    }
}

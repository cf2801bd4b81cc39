//! Jobs that run an extractor over stored messages: one that was asked for, and one by which a
//! model follows a space's new messages.

mod asking;
mod job;
mod outdated;
mod run;

use std::{collections::HashMap, sync::Arc};

pub use job::{Extraction, ExtractionState, Extractor};
use kith_domain::{Id, Instant, Refusal, command::ErasureTarget, record::TargetKind};
use kith_formation::model::{Micros, Model};
use run::Run;
use uuid::Uuid;

use crate::{Error, Kith, Result};

/// Which stored messages to read again.
#[derive(Clone, Debug)]
pub struct Reextract {
    pub extractor: Extractor,
    pub since: Option<Instant>,
    pub until: Option<Instant>,
    /// A conversation or an account, by name or id.
    pub origin: Option<String>,
    pub max_records: Option<usize>,
}

impl Kith {
    /// The same, with a model. Its budget is for one job or, for new messages, one space and day.
    pub fn with_model(self, model: Model, budget: Micros) -> Kith {
        Kith { model: Some(Arc::new((model, budget))), ..self }
    }

    pub fn has_model(&self) -> bool {
        self.model.is_some()
    }

    /// An id above those of all records so far, and below all later ones.
    async fn watermark(&self) -> Result<Id> {
        Ok(Id::mint(kith_log::clock(&self.database).await?, 0, 0))
    }

    /// With a model, makes sure that it reads the messages that come from now on.
    pub(crate) async fn follow_with_model(&self, space: Id) -> Result<()> {
        if self.model.is_some() && !self.extractions(space).await?.iter().any(|job| job.follows) {
            let job = Extraction::new(Extractor::Model, self.watermark().await?, Id::MAX);
            self.save_extraction(space, None, &job).await?;
        }
        Ok(())
    }

    /// Starts a job in place of any earlier one, and runs it until it ends or pauses.
    pub async fn reextract(
        &self,
        space: Id,
        asked: &Reextract,
        report: &dyn Fn(&Extraction),
    ) -> Result<Extraction> {
        let mut origin = None;
        if let Some(name) = &asked.origin {
            let find = |renderer: &kith_projections::answer::Renderer| {
                let kinds = [TargetKind::Conversation, TargetKind::Account].into_iter();
                kinds
                    .filter_map(|kind| {
                        renderer.view.roots(&ErasureTarget { kind, id: name.clone() }, false)
                    })
                    .next_back()
            };
            let roots = self.planner(space).await?.resolve(find).await?;
            origin = roots.ok_or(Refusal::not_found("conversation"))?.records.pop();
        }
        let Reextract { extractor, since, until, max_records, .. } = *asked;
        let job = Extraction {
            since,
            until,
            origin,
            max_records,
            ..Extraction::new(extractor, Id::NIL, self.watermark().await?)
        };
        let earlier = self.extractions(space).await?.into_iter().find(|job| !job.follows);
        self.save_extraction(space, earlier.as_ref(), &job).await?;
        self.finish_extraction(Run::of(self, space, job), report).await
    }

    /// Goes on with a space's unfinished jobs. One that follows is left to the worker.
    pub async fn resume_extractions(
        &self,
        space: Id,
        report: &dyn Fn(&Extraction),
    ) -> Result<Vec<Extraction>> {
        for job in self
            .extractions(space)
            .await?
            .into_iter()
            .filter(|job| job.state != ExtractionState::Completed)
        {
            let mut run = Run::of(self, space, job);
            run.job.resume();
            if run.job.follows {
                run.save().await?
            } else {
                _ = self.finish_extraction(run, report).await?
            }
        }
        self.extractions(space).await
    }

    async fn finish_extraction(
        &self,
        mut run: Run<'_>,
        report: &dyn Fn(&Extraction),
    ) -> Result<Extraction> {
        let model = match (run.job.extractor, self.model.as_deref()) {
            (Extractor::Builtin, _) => None,
            (Extractor::Model, None) => {
                return Err(Error::Setup("this job needs --model-url and --model".into()));
            }
            (Extractor::Model, Some((model, budget))) => {
                run.job.budget_micros = *budget;
                Some(model)
            }
        };
        while run.step(model).await? {
            report(&run.job);
        }
        Ok(run.job)
    }

    /// Has the model read new messages, in every space in turn. Never returns.
    pub async fn extract_forever(&self) {
        let mut alarm = self.alarm();
        let mut caught_up = HashMap::new();
        loop {
            let due = sqlx::query_as::<_, (Uuid, i64)>("SELECT * FROM kith.followed_spaces()");
            let mut is_idle = true;
            for (space, head) in due.fetch_all(self.database.directory()).await.unwrap_or_default()
            {
                if caught_up.get(&space) == Some(&head) {
                    continue;
                }
                match self.read_new(Id(space)).await {
                    Ok(Some(false)) => _ = caught_up.insert(space, head),
                    Ok(more) => is_idle &= more.is_none(),
                    Err(error) => {
                        tracing::warn!(%space, %error, "reading new messages failed, and will be tried again")
                    }
                }
            }
            if is_idle {
                alarm.wait().await;
            }
        }
    }

    /// Says whether there may be more to read, or nothing while the job is paused.
    async fn read_new(&self, space: Id) -> Result<Option<bool>> {
        let job = self.extractions(space).await?.into_iter().find(|job| job.follows);
        let Some((job, (model, budget))) = job.zip(self.model.as_deref()) else {
            return Ok(Some(false));
        };
        let now = kith_log::clock(&self.database).await?;
        let today = Some(now.day());
        let mut run = Run::of(self, space, job);
        let job = &mut run.job;
        let may_go_on = match job.problem.as_deref() {
            Some(asking::OVER_BUDGET) => job.day != today || job.budget_micros < *budget,
            _ => job.retry_at <= Some(now),
        };
        if may_go_on {
            job.resume();
        }
        if job.state == ExtractionState::Paused {
            return Ok(None);
        }
        job.spent_micros = if job.day == today { job.spent_micros } else { 0 };
        job.budget_micros = *budget;
        job.day = today;
        let more = run.step(Some(model)).await?;
        if let Some(problem) = &run.job.problem {
            tracing::warn!(%space, problem, "the model's job is paused; see `kith reextract --status`");
        }
        Ok(run.job.problem.is_none().then_some(more))
    }
}

//! Jobs that run an extractor over stored messages: one that was asked for, and one by which a
//! model follows a space's new messages.

mod job;
mod outdated;
mod progress;
mod run;

use kith_domain::{Id, Instant, Refusal, command::ErasureTarget, record::TargetKind};
pub use progress::{Extraction, ExtractionState, Extractor};
use run::Run;

use super::{BudgetedModel, Messages};
use crate::{Error, Result};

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

impl Messages {
    /// An id above those of all records so far, and below all later ones.
    async fn watermark(&self) -> Result<Id> {
        Ok(Id::mint(self.store.now().await?, 0, 0))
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
            let roots = self.store.system_reader(space).await?.resolve(find).await?;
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
            (Extractor::Model, Some(BudgetedModel { model, budget })) => {
                run.job.budget_micros = *budget;
                Some(model)
            }
        };
        while run.step(model).await? {
            report(&run.job);
        }
        Ok(run.job)
    }
}

//! Starting and resuming the job that reads stored messages again, at the operator's request.

use kith_domain::{Id, Instant, Refusal, command::ErasureTarget, record::TargetKind};
use kith_projections::answer::Renderer;

use super::{
    progress::{Extraction, ExtractionState, Extractor},
    run::Run,
};
use crate::{
    Error, Result,
    messages::{BudgetedModel, Messages},
};

/// Which stored messages to read again, and with which extractor.
#[derive(Clone, Debug)]
pub struct Reextract {
    pub extractor: Extractor,
    /// Only messages from this time on are read.
    pub since: Option<Instant>,
    /// Only messages from before this time are read.
    pub until: Option<Instant>,
    /// Only the messages of this conversation or account are read. It is given by name or by id.
    pub origin: Option<String>,
    /// The job ends once it has read this many messages.
    pub max_records: Option<usize>,
}

impl Messages {
    /// Starts a job in place of any earlier one, and runs it until it ends or pauses. `report` is called
    /// between one page of messages and the next.
    pub async fn reextract(
        &self,
        space: Id,
        request: &Reextract,
        report: &dyn Fn(&Extraction),
    ) -> Result<Extraction> {
        let origin = match &request.origin {
            Some(name) => self.find_origin(space, name).await?,
            None => None,
        };
        let job = Extraction {
            since: request.since,
            until: request.until,
            origin,
            max_records: request.max_records,
            ..Extraction::new(request.extractor, Id::NIL, self.id_of_now().await?)
        };
        let earlier = self.extractions(space).await?.into_iter().find(|job| !job.follows);
        job.save(&self.store, space, earlier.as_ref()).await?;
        self.run_to_end(Run::new(self, space, job), report).await
    }

    /// Resumes a space's unfinished jobs, and returns all its jobs. The following job is only marked as
    /// running, for a worker to go on with.
    pub async fn resume_extractions(
        &self,
        space: Id,
        report: &dyn Fn(&Extraction),
    ) -> Result<Vec<Extraction>> {
        let jobs = self.extractions(space).await?;
        for job in jobs.into_iter().filter(|job| job.state != ExtractionState::Completed) {
            let mut run = Run::new(self, space, job);
            run.job.resume();
            if run.job.follows {
                run.save().await?;
            } else {
                self.run_to_end(run, report).await?;
            }
        }
        self.extractions(space).await
    }

    /// Finds a conversation or an account by its name or id. If the name fits both, it is the account.
    async fn find_origin(&self, space: Id, name: &str) -> Result<Option<Id>> {
        let find = |renderer: &Renderer| {
            let roots_of =
                |kind| renderer.view.roots(&ErasureTarget { kind, id: name.to_owned() }, false);
            roots_of(TargetKind::Account).or_else(|| roots_of(TargetKind::Conversation))
        };
        let roots = self.store.system_reader(space).await?.resolve(find).await?;
        Ok(roots.ok_or(Refusal::not_found("conversation"))?.records.pop())
    }

    /// Reads page after page, until the job ends or pauses.
    async fn run_to_end(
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
        while run.read_page(model).await? {
            report(&run.job);
        }
        Ok(run.job)
    }
}

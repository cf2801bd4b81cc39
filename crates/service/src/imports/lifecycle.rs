//! Opening, resuming and cancelling an import. Each of these appends a revision of the import's record.

use kith_domain::{
    Id, Refusal, Sensitivity,
    command::{Command, ImportStep, Report},
    record::{self, Input, Order, Stage},
};
use kith_projections::answer::{Import, Renderer, Written};
use kith_sources::Catalog;

use super::{
    Imports,
    progress::ProgressRow,
    request::{ImportRequest, NewUploadImport, check_may_import},
};
use crate::{
    Answer, Caller, Error, Idempotency, Moment, Result,
    store::{RetryHashes, Write},
    validation::check_filter_text,
};

impl Imports {
    /// Reads an upload to count its messages, and opens an import of it for a worker to run.
    pub async fn import_upload(
        &self,
        caller: &Caller,
        idempotency: Idempotency,
        new: NewUploadImport,
    ) -> Result<Answer<Import>> {
        check_may_import(caller)?;
        let retry = self.store.retry_hashes(caller, Some(idempotency));
        if let Some(first_reply) = self.store.earlier_reply(caller, retry).await? {
            return into_import(first_reply);
        }
        check_filter_text("file_name", new.file_name.as_deref())?;
        let space = caller.space;
        let upload = new.upload_id;
        let name = new.file_name.clone().unwrap_or("upload".into());
        let inputs = vec![Input::Upload { id: upload, name }];
        let options = new.into_options();
        let catalog = match self.read_inputs_with(space, &inputs, &[], &options).await {
            Err(Error::Input(kith_sources::Error::Missing(..))) => {
                return Err(Refusal::not_found("upload_id").into());
            }
            Err(Error::Input(error @ kith_sources::Error::NothingReadable(_))) => {
                self.store.uploads.delete(space, upload);
                return Err(Refusal::invalid("upload_id", format!("is refused: {error}")).into());
            }
            Err(Error::Input(error @ kith_sources::Error::NeedsOption(_))) => {
                self.store.uploads.expire_soon(space, upload);
                return Err(Refusal::invalid("upload_id", format!("is refused: {error}")).into());
            }
            other => other?,
        };
        let import = self.plan_import(caller, inputs, &catalog, &options).await;
        let import = import.inspect_err(|_| self.store.uploads.expire_soon(space, upload))?;
        self.commit_step(caller, retry, ImportStep::Open(import, options.sensitivity)).await
    }

    /// Opens an import of inputs that the caller has read into `catalog`. If an unfinished import has the
    /// same order and sensitivity, that one is queued again instead, unless a preview was asked for.
    pub async fn open_import(
        &self,
        caller: &Caller,
        inputs: Vec<Input>,
        catalog: &Catalog,
        options: &ImportRequest,
    ) -> Result<Import> {
        let import = self.plan_import(caller, inputs, catalog, options).await?;
        self.open_planned(caller, import, options).await
    }

    /// Does what [`Imports::open_import`] does, for an import that has been planned.
    pub(super) async fn open_planned(
        &self,
        caller: &Caller,
        import: record::Import,
        options: &ImportRequest,
    ) -> Result<Import> {
        let sensitivity = options.sensitivity.unwrap_or(Sensitivity::Sensitive);
        let find =
            |renderer: &Renderer| Some(find_unfinished(renderer, &import.order, sensitivity));
        let unfinished = self.store.render(caller, &Moment::now(caller.ceiling), find).await?.body;
        let step = match unfinished {
            Some(id) if !options.preview => move_to(id, Stage::Queued),
            _ => ImportStep::Open(import, options.sensitivity),
        };
        Ok(self.commit_step(caller, None, step).await?.body)
    }

    /// Queues an import that is a preview or has stopped. Unless `caller_runs_it`, it must be one that a
    /// worker can run, which means that it reads only uploads.
    pub async fn resume_import(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        id: Id,
        caller_runs_it: bool,
    ) -> Result<Answer<Import>> {
        check_may_import(caller)?;
        if !caller_runs_it && !self.stored_import(caller, id).await?.is_portable() {
            let advice = "it reads paths or IMAP, so only `kith import resume` can run it";
            return Err(Refusal::conflict("id", "not_an_upload", advice).into());
        }
        let retry = self.store.retry_hashes(caller, idempotency);
        self.commit_step(caller, retry, move_to(id, Stage::Queued)).await
    }

    /// Stops an import. No message is imported after this returns, and those imported before stay.
    pub async fn cancel_import(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        id: Id,
    ) -> Result<Answer<Import>> {
        check_may_import(caller)?;
        let retry = self.store.retry_hashes(caller, idempotency);
        self.commit_step(caller, retry, move_to(id, Stage::Cancelled)).await
    }

    /// Opens an import or changes its stage, and updates its progress row in the same transaction.
    pub(super) async fn commit_step(
        &self,
        caller: &Caller,
        retry: Option<RetryHashes>,
        mut step: ImportStep,
    ) -> Result<Answer<Import>> {
        let space = caller.space;
        let mut commit = self.store.lock(&[space]).await?;
        let mut is_portable = matches!(&step, ImportStep::Open(import, _) if import.is_portable());
        if let ImportStep::Move { id, report, .. } = &mut step {
            let stored = commit.record::<record::Import>(space, *id).await?;
            let stored = stored.ok_or(Refusal::not_found("id"))?;
            is_portable = stored.is_portable();
            // Slices count in the progress row alone, so each change of stage copies its counts to the log.
            if let Some(row) = ProgressRow::read(&mut commit.tx, space, *id).await? {
                let record::Import { tally, failures, .. } = stored;
                let report = report.get_or_insert(Report { tally, failures, problem: None });
                report.tally = row.progress.tally;
            }
        }
        let command = Command::Import(Box::new(step));
        let result = commit.run(&Write { caller: caller.clone(), command, retry }).await?;
        if let Some(Written::Import(import)) = result.written() {
            ProgressRow::update_for_stage(&mut commit.tx, space, import, is_portable).await?;
        }
        commit.finish().await?;
        self.store.signals.announce_write();
        into_import(self.store.reply(caller, result, retry).await?)
    }
}

fn move_to(id: Id, stage: Stage) -> ImportStep {
    ImportStep::Move { id, stage, report: None }
}

/// Finds an import with this order and sensitivity that is still queued or has failed.
fn find_unfinished(renderer: &Renderer, order: &Order, sensitivity: Sensitivity) -> Option<Id> {
    let started = renderer.view.state.keyed::<record::Import>(record::Import::started_key());
    let unfinished = started.into_iter().rfind(|import| {
        matches!(import.stage, Stage::Queued | Stage::Failed)
            && import.order == *order
            && import.revision.sensitivity == sensitivity
    });
    unfinished.map(|import| import.id())
}

fn into_import(Answer { position, body }: Answer<Written>) -> Result<Answer<Import>> {
    let Written::Import(import) = body else { return Err(Error::Crashed) };
    Ok(Answer { position, body: *import })
}

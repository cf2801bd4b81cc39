//! Imports: previewing, starting, cancelling and reading them.

mod job;
mod progress;
mod run;
mod selection;
mod uploads;

use std::sync::Arc;

use kith_domain::{
    ActorKind, Id, Kind, Refusal, Scope, Sensitivity,
    command::{Command, ImportStep, Phase, Report},
    record::{self, Input, Stage},
};
use kith_projections::answer::{Import, Written};
use kith_sources::Catalog;
use progress::Row;
use serde::Deserialize;
pub use uploads::Upload;
use utoipa::ToSchema;

use crate::{
    Answer, Caller, Error, Idempotency, Listing, Moment, Paged, Result,
    erasure::Erasures,
    store::{RetryHashes, Store, Write},
    validation::check_filter_text,
};

/// What to take from the input. With no range and without `all`, that is its last 90 days up to today.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    pub me: Vec<String>,
    pub account: Option<String>,
    pub since: Option<String>,
    pub until: Option<String>,
    pub all: bool,
    pub exclude: Vec<String>,
    pub with: Vec<String>,
    pub max_records: Option<usize>,
    pub sensitivity: Option<Sensitivity>,
    pub preview: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewImport {
    pub upload_id: Id,
    /// The file's name. An mbox is filed under it, as `Sent.mbox` or `Drafts`.
    pub file_name: Option<String>,
    /// `preview` only counts, and `resume` then starts it. By default it starts at once.
    pub phase: Option<Phase>,
    /// The owner's addresses; by default those of the mail that is filed as sent.
    #[serde(default)]
    pub me: Vec<String>,
    pub account: Option<String>,
    /// Inclusive. With no range and without `all`, the last 90 days are taken.
    pub since: Option<String>,
    /// Exclusive.
    pub until: Option<String>,
    #[serde(default)]
    pub all: bool,
    /// Addresses, numbers, `@domains` and folders to leave out.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// Takes only messages with these addresses, numbers or people, given by id.
    #[serde(default, alias = "person_ids")]
    pub with: Vec<String>,
    /// Takes only the oldest so many.
    pub max_records: Option<usize>,
    pub sensitivity: Option<Sensitivity>,
}

impl Caller {
    fn may_import(&self) -> Result<()> {
        self.require(Scope::PeopleWrite)?;
        self.require(Scope::SourcesRead)?;
        match self.actor.kind {
            ActorKind::Agent => Err(Refusal::owner_required("Authorization").into()),
            _ => Ok(()),
        }
    }
}

fn as_import(Answer { position, body }: Answer<Written>) -> Result<Answer<Import>> {
    let Written::Import(import) = body else { return Err(Error::Crashed) };
    Ok(Answer { position, body: *import })
}

/// Imports mail, chats and messages from files, uploads and IMAP.
#[derive(Clone)]
pub struct Imports {
    store: Arc<Store>,
    /// An import that meets an unfinished erasure finishes it first.
    erasures: Erasures,
}

impl Imports {
    pub(crate) fn new(store: Arc<Store>, erasures: Erasures) -> Imports {
        Imports { store, erasures }
    }

    /// Reads an upload once, and opens an import of it for a worker to run.
    pub async fn import_upload(
        &self,
        caller: &Caller,
        idempotency: Idempotency,
        new: NewImport,
    ) -> Result<Answer<Import>> {
        caller.may_import()?;
        let retry = self.store.retry_hashes(caller, Some(idempotency));
        if let Some(first) = self.store.earlier_reply(caller, retry).await? {
            return as_import(first);
        }
        let NewImport {
            upload_id,
            file_name,
            phase,
            me,
            account,
            since,
            until,
            all,
            exclude,
            with,
            max_records,
            sensitivity,
        } = new;
        let preview = phase == Some(Phase::Preview);
        let options = ImportOptions {
            me,
            account,
            since,
            until,
            all,
            exclude,
            with,
            max_records,
            sensitivity,
            preview,
        };
        check_filter_text("file_name", file_name.as_deref())?;
        let inputs =
            vec![Input::Upload { id: upload_id, name: file_name.unwrap_or("upload".into()) }];
        let catalog =
            self.read_inputs(caller.space, &inputs, &[]).await.map_err(|error| match error {
                Error::Input(kith_sources::Error::Missing(..)) => {
                    Refusal::not_found("upload_id").into()
                }
                Error::Input(error @ kith_sources::Error::NothingReadable(_)) => {
                    self.store.uploads.delete(caller.space, upload_id);
                    Refusal::invalid("upload_id", format!("is refused: {error}")).into()
                }
                other => other,
            })?;
        let import = self.plan_import(caller, inputs, &catalog, &options).await;
        let import =
            import.inspect_err(|_| self.store.uploads.expire_soon(caller.space, upload_id))?;
        self.import_step(caller, retry, ImportStep::Open(import, sensitivity)).await
    }

    /// Opens an import of inputs that the caller has read. The same order, left unfinished
    /// before, is taken up again.
    pub async fn open_import(
        &self,
        caller: &Caller,
        inputs: Vec<Input>,
        catalog: &Catalog,
        options: &ImportOptions,
    ) -> Result<Import> {
        let import = self.plan_import(caller, inputs, catalog, options).await?;
        let now = Moment::now(caller.ceiling);
        let unfinished = self.store.render(caller, &now, |renderer| {
            let mut all =
                renderer.view.state.keyed::<record::Import>(record::Import::started_key());
            all.retain(|old| {
                matches!(old.stage, Stage::Queued | Stage::Failed) && old.order == import.order
            });
            all.retain(|old| {
                old.revision.sensitivity == options.sensitivity.unwrap_or(Sensitivity::Sensitive)
            });
            Some(all.pop().map(|old| old.id()))
        });
        let step = match unfinished.await?.body.filter(|_| !options.preview) {
            Some(id) => ImportStep::Move { id, stage: Stage::Queued, report: None },
            None => ImportStep::Open(import, options.sensitivity),
        };
        Ok(self.import_step(caller, None, step).await?.body)
    }

    /// Starts a preview, or goes on with an import that stopped. `here` says that the caller runs it.
    pub async fn resume_import(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        id: Id,
        here: bool,
    ) -> Result<Answer<Import>> {
        caller.may_import()?;
        if !here && !self.stored_import(caller, id).await?.is_portable() {
            let advice = "it reads paths or IMAP, so only `kith import resume` can run it";
            return Err(Refusal::conflict("id", "not_an_upload", advice).into());
        }
        let step = ImportStep::Move { id, stage: Stage::Queued, report: None };
        self.import_step(caller, self.store.retry_hashes(caller, idempotency), step).await
    }

    /// No slice commits after this. What was imported stays.
    pub async fn cancel_import(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        id: Id,
    ) -> Result<Answer<Import>> {
        caller.may_import()?;
        let step = ImportStep::Move { id, stage: Stage::Cancelled, report: None };
        self.import_step(caller, self.store.retry_hashes(caller, idempotency), step).await
    }

    pub async fn stored_import(&self, caller: &Caller, id: Id) -> Result<record::Import> {
        let mut reader = self.store.reader_now(caller).await?;
        let found = reader.resolve(|renderer| {
            renderer.view.get::<record::Import>(id).map(|found| found.body.clone())
        });
        Ok(found.await?.ok_or(Refusal::not_found("id"))?)
    }

    /// Appends a change of stage, and brings the import's row in line in the same transaction.
    async fn import_step(
        &self,
        caller: &Caller,
        retry: Option<RetryHashes>,
        mut step: ImportStep,
    ) -> Result<Answer<Import>> {
        let space = caller.space;
        let mut commit = self.store.lock(&[caller.space]).await?;
        let mut is_portable = matches!(&step, ImportStep::Open(import, _) if import.is_portable());
        if let ImportStep::Move { id, report, .. } = &mut step {
            let stored = commit
                .record::<record::Import>(space, *id)
                .await?
                .ok_or(Refusal::not_found("id"))?;
            is_portable = stored.is_portable();
            if let Some(row) = Row::read(&mut commit.tx, space, *id).await? {
                let record::Import { tally, failures, .. } = stored;
                report.get_or_insert(Report { tally, failures, problem: None }).tally =
                    row.progress.tally;
            }
        }
        let job = Write { caller: caller.clone(), command: Command::Import(Box::new(step)), retry };
        let result = commit.run(&job).await?;
        if let Some(Written::Import(import)) = result.written() {
            Row::follow(&mut commit.tx, space, import, is_portable).await?;
        }
        commit.finish().await?;
        self.store.signals.announce_write();
        as_import(self.store.reply(caller, result, retry).await?)
    }

    pub async fn import(&self, caller: &Caller, moment: &Moment, id: Id) -> Result<Answer<Import>> {
        caller.require(Scope::SourcesRead)?;
        let mut answer = self.store.render(caller, moment, |renderer| renderer.import(id)).await?;
        self.add_progress(caller.space, moment, [&mut answer.body]).await?;
        Ok(answer)
    }

    /// Newest first.
    pub async fn imports(
        &self,
        caller: &Caller,
        listing: &Listing,
    ) -> Result<Answer<Paged<Import>>> {
        caller.require(Scope::SourcesRead)?;
        let mut page = self
            .store
            .list_by_key(caller, Scope::PeopleRead, listing, Kind::Import.key(), |renderer, id| {
                renderer.import(id)
            })
            .await?;
        self.add_progress(
            caller.space,
            &listing.moment,
            page.body.items.iter_mut().collect::<Vec<_>>(),
        )
        .await?;
        Ok(page)
    }
}

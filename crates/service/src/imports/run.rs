//! Running an import, a slice at a time. Each slice commits together with its progress.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use kith_domain::{
    Id, Refusal,
    command::{Command, ImportOutcome, ImportStep, ImportedMessage, Report},
    limits,
    record::{self, Input, Stage, Tally},
};
use kith_log::tables::imports::ImportKey;
use kith_projections::answer::{Import, Written};
use kith_sources::{Catalog, Entry, Mailbox};
use tokio::time::sleep;

use super::{
    Imports,
    progress::{Progress, Row},
};
use crate::{
    Caller, Error, Moment, Result,
    store::{LockedSpace, Write, random_id},
};

/// Beside interactive work a slice is this small, and is followed by a rest this many times as
/// long as it took. Far fewer than one request in twenty then meets one.
const YIELDING_MESSAGES: usize = 20;
const YIELDING_REST: u32 = 60;
const LONGEST_REST: Duration = Duration::from_secs(5);
/// Addresses after which a slice is cut short, which bounds its events.
const SLICE_PARTIES: usize = 1_000;
/// Records carried from slice to slice, to save reading the same people again.
const CARRIED_RECORDS: usize = 20_000;

struct Run<'a> {
    imports: &'a Imports,
    space: Id,
    id: Id,
    holder: Id,
    progress: Progress,
    behind: blake3::Hasher,
    carried: Option<LockedSpace>,
}

fn with_findings(arrival: ImportedMessage, owner: &record::Owner) -> ImportedMessage {
    let message = kith_formation::Message {
        text: &arrival.text,
        // Mail is read the same whoever wrote it.
        author: arrival.author.unwrap_or(record::Author::Other),
        channel: arrival.channel,
        at: arrival.at,
        timezone: arrival.timezone.as_deref().or(owner.timezone.as_deref()),
        passages: &arrival.passages,
    };
    ImportedMessage { findings: message.extract(), ..arrival }
}

impl Imports {
    /// Reads inputs for the first time, or again. `logins` has the passwords for IMAP.
    pub async fn read_inputs(
        &self,
        space: Id,
        inputs: &[Input],
        logins: &[Mailbox],
    ) -> Result<Catalog> {
        let place = |input: &Input| match input {
            Input::Path(path) => {
                let path = Path::new(path);
                // A file's folder says what it is, and so does the folder above a Maildir's `cur`.
                let is_leaf = |path: &Path| path.ends_with("cur") || path.ends_with("new");
                let is_message = path.is_file()
                    && path
                        .extension()
                        .is_none_or(|ending| ending == "eml" || path.parent().is_some_and(is_leaf));
                let above = usize::from(is_message)
                    + usize::from(path.ancestors().nth(is_message.into()).is_some_and(is_leaf));
                let name = path
                    .ancestors()
                    .nth(above + 1)
                    .and_then(|top| path.strip_prefix(top).ok())
                    .unwrap_or(path);
                Ok(kith_sources::Input::Path(path.into(), name.to_string_lossy().into()))
            }
            Input::Imap(url) => logins
                .iter()
                .find(|login| login.url() == url)
                .cloned()
                .map_or_else(|| Mailbox::parse(url), Ok)
                .map(kith_sources::Input::Imap),
            Input::Upload { id, name } => {
                Ok(kith_sources::Input::Path(self.store.uploads.renew(space, *id), name.clone()))
            }
        };
        let places = inputs.iter().map(place).collect::<Result<_, _>>()?;
        Ok(Catalog::read(places, self.store.now().await?).await?)
    }

    /// Runs a queued import to its end, or until it is cancelled or another run takes it over.
    /// If its input cannot be read, it is marked as failed and can be resumed.
    pub async fn run_import(
        &self,
        space: Id,
        id: Id,
        catalog: Result<Catalog>,
        report: &(dyn Fn(&Tally) + Sync),
    ) -> Result<Import> {
        let caller = Caller::system(space);
        let import = self.stored_import(&caller, id).await?;
        let mut failures = import.failures.clone();
        let ended = match catalog {
            Err(error) => Err(error),
            Ok(mut catalog) => {
                let ended = self.run_slices(space, id, &import, &mut catalog, report).await;
                failures = catalog.failures;
                ended
            }
        };
        let (stage, problem) = match ended {
            Ok(true) => (Stage::Completed, None),
            Ok(false) | Err(Error::Refused(Refusal::Conflict { code: "not_running", .. })) => {
                return Ok(self.import(&caller, &Moment::now(caller.ceiling), id).await?.body);
            }
            Err(error) if error.is_transient() => return Err(error),
            Err(error) => (Stage::Failed, Some(error.to_string())),
        };
        let report = Some(Report { tally: import.tally, failures, problem });
        let ended =
            self.import_step(&caller, None, ImportStep::Move { id, stage, report }).await?.body;
        if stage == Stage::Completed {
            self.store.uploads.delete_inputs(space, &import.order);
        }
        Ok(ended)
    }

    /// Says whether it reached the end.
    async fn run_slices(
        &self,
        space: Id,
        id: Id,
        import: &record::Import,
        catalog: &mut Catalog,
        report: &(dyn Fn(&Tally) + Sync),
    ) -> Result<bool> {
        let owner = self.store.owner_record(space).await?;
        let (entries, tally) = self.select(catalog, &import.order, owner.country.as_deref())?;
        let Some(mut run) = Run::take_over(self, space, id, &entries, tally).await? else {
            return Ok(false);
        };
        while run.progress.done < entries.len() {
            run.progress.yielding = self.store.database.is_in_demand().await?;
            let started = Instant::now();
            let rest = &entries[run.progress.done..];
            let size =
                if run.progress.yielding { YIELDING_MESSAGES } else { limits::SLICE_MESSAGES };
            let mut arrivals = Vec::new();
            let mut taken = 0;
            let mut parties = 0;
            for message in catalog.messages(&rest[..size.min(rest.len())]).await? {
                taken += 1;
                arrivals.extend(message.map(|message| {
                    with_findings(
                        message.into_arrival(|address| catalog.survey.is_list(address)),
                        &owner,
                    )
                }));
                parties += arrivals.last().map_or(0, |last: &ImportedMessage| last.parties.len());
                if parties > SLICE_PARTIES {
                    break;
                }
            }
            if !run.commit(&rest[..taken], arrivals).await? {
                return Ok(false);
            }
            report(&run.progress.tally);
            if run.progress.yielding {
                sleep((started.elapsed() * YIELDING_REST).min(LONGEST_REST)).await;
            }
        }
        Ok(true)
    }
}

impl<'a> Run<'a> {
    /// Goes on where the last run stopped, if the messages before that point are still the same.
    /// Otherwise it starts again, which repeats nothing in the log.
    async fn take_over(
        imports: &'a Imports,
        space: Id,
        id: Id,
        entries: &[Entry],
        tally: Tally,
    ) -> Result<Option<Self>> {
        let holder = random_id();
        let mut commit = imports.store.lock(&[space]).await?;
        ImportKey { space, import: id }.claim(&mut commit.tx, holder).await?;
        let Some(Row { progress: before, .. }) = Row::read(&mut commit.tx, space, id).await? else {
            return Ok(None);
        };
        let start = blake3::Hasher::new_keyed(&imports.store.keys.hash("import progress", &[]));
        let mut behind = start.clone();
        entries
            .iter()
            .take(before.done)
            .for_each(|entry| _ = behind.update(&entry.mark.to_le_bytes()));
        let Tally { imported, duplicates, suppressed, .. } = before.tally;
        let progress = if behind.finalize().to_string() == before.behind {
            Progress {
                tally: Tally {
                    imported,
                    duplicates,
                    suppressed,
                    failed: tally.failed + before.lost,
                    ..tally
                },
                ..before
            }
        } else {
            behind = start;
            Progress {
                tally: Tally { imported, ..tally },
                repeats: imported,
                ..Progress::default()
            }
        };
        Row::save(&mut commit.tx, space, id, holder, &progress).await?;
        commit.finish().await?;
        Ok(Some(Run { imports, space, id, holder, progress, behind, carried: None }))
    }

    /// Says whether the import was still this run's.
    async fn commit(&mut self, entries: &[Entry], arrivals: Vec<ImportedMessage>) -> Result<bool> {
        let imports = self.imports;
        let space = self.space;
        let id = self.id;
        let job =
            Write::by_system(space, Command::Import(Box::new(ImportStep::Slice { id, arrivals })));
        let (mut commit, written) = loop {
            let mut commit = imports.store.lock(&[space]).await?;
            self.carried.take().into_iter().for_each(|earlier| commit.continue_from(earlier));
            match commit.run_or_refuse(&job).await {
                Err(Error::Refused(Refusal::CleanupPending)) => drop(commit),
                written => break (commit, written?),
            }
            imports.erasures.clean_up(space).await?;
        };
        let Written::Arrived(fates) = written else { return Err(Error::Crashed) };
        let Progress { tally, done, behind, repeats, lost, .. } = &mut self.progress;
        for fate in &fates {
            match fate {
                ImportOutcome::Imported => tally.imported += 1,
                ImportOutcome::Duplicate if *repeats > 0 => *repeats -= 1,
                ImportOutcome::Duplicate | ImportOutcome::Suppressed => tally.duplicates += 1,
            }
            tally.suppressed += usize::from(*fate == ImportOutcome::Suppressed);
        }
        *lost += entries.len() - fates.len();
        tally.failed += entries.len() - fates.len();
        entries.iter().for_each(|entry| _ = self.behind.update(&entry.mark.to_le_bytes()));
        *done = *done + entries.len();
        *behind = self.behind.finalize().to_string();
        if !Row::save(&mut commit.tx, space, id, self.holder, &self.progress).await? {
            return Ok(false);
        }
        let book = commit.finish_keeping_state().await?.remove(&space);
        self.carried = book.filter(|book| book.state.size() < CARRIED_RECORDS);
        imports.store.signals.announce_write();
        Ok(true)
    }
}

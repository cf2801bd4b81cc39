//! Running an import, a slice at a time. Each slice commits together with its progress.

use std::{
    collections::HashMap,
    path::Path,
    time::{Duration, Instant},
};

use kith_domain::{
    Actor, Id, Refusal,
    command::{Arrival, Command, Fate, ImportStep, Report},
    limits,
    record::{self, Input, Stage, Tally},
};
use kith_projections::answer::{Import, Written};
use kith_sources::{Catalog, Entry, Mailbox, Place};
use tokio::{task::JoinSet, time::sleep};
use uuid::Uuid;

use super::progress::{Progress, Row};
use crate::{
    Caller, Error, Kith, Moment, Result,
    access::random_id,
    commit::{Book, Job},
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
const WORKER_IMPORTS: usize = 4;

struct Run<'a> {
    kith: &'a Kith,
    space: Id,
    id: Id,
    holder: Id,
    progress: Progress,
    behind: blake3::Hasher,
    carried: Option<Book>,
}

fn with_findings(arrival: Arrival, owner: &record::Owner) -> Arrival {
    let message = kith_formation::Message {
        text: &arrival.text,
        // Mail is read the same whoever wrote it.
        author: arrival.author.unwrap_or(record::Author::Other),
        channel: arrival.channel,
        at: arrival.at,
        timezone: arrival.timezone.as_deref().or(owner.timezone.as_deref()),
        passages: &arrival.passages,
    };
    Arrival { findings: message.extract(), ..arrival }
}

impl Kith {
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
                Ok(Place::Path(path.into(), name.to_string_lossy().into()))
            }
            Input::Imap(url) => logins
                .iter()
                .find(|login| login.url() == url)
                .cloned()
                .map_or_else(|| Mailbox::parse(url), Ok)
                .map(Place::Imap),
            Input::Upload { id, name } => {
                Ok(Place::Path(self.use_upload(space, *id), name.clone()))
            }
        };
        let places = inputs.iter().map(place).collect::<Result<_, _>>()?;
        Ok(Catalog::read(places, kith_log::clock(&self.database).await?).await?)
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
        let caller = Caller::internal(space, Actor::SYSTEM);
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
            self.drop_uploads_of(space, &import.order);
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
        let owner = self.owner_record(space).await?;
        let (entries, tally) = self.select(catalog, &import.order, owner.country.as_deref())?;
        let Some(mut run) = Run::take_over(self, space, id, &entries, tally).await? else {
            return Ok(false);
        };
        while run.progress.done < entries.len() {
            run.progress.yielding = self.database.is_in_demand().await?;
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
                parties += arrivals.last().map_or(0, |last: &Arrival| last.parties.len());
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

    /// Runs the imports that are left to workers, a few at once. Never returns.
    pub async fn import_forever(&self) {
        let mut alarm = self.alarm();
        let mut tasks = JoinSet::new();
        let mut running = HashMap::new();
        let mut swept = None;
        loop {
            while let Some(ended) = tasks.try_join_next_with_id() {
                running.remove(&ended.map_or_else(|error| error.id(), |(task, ())| task));
            }
            let due = sqlx::query_as::<_, (Uuid, Uuid)>(
                "SELECT space, id FROM kith.live_imports() WHERE for_worker ORDER BY id",
            );
            for (space, id) in due.fetch_all(self.database.directory()).await.unwrap_or_default() {
                if running.len() < WORKER_IMPORTS && !running.values().any(|busy| *busy == space) {
                    running
                        .insert(tasks.spawn(self.clone().work_on(Id(space), Id(id))).id(), space);
                }
            }
            if swept.is_none_or(|at: Instant| at.elapsed().as_secs() > 600) {
                self.sweep_uploads();
                swept = Some(Instant::now());
            }
            sleep(Duration::from_millis(250)).await;
            alarm.wait().await;
        }
    }

    async fn work_on(self, space: Id, id: Id) {
        let work = async {
            let import = self.stored_import(&Caller::internal(space, Actor::SYSTEM), id).await?;
            let catalog = self.read_inputs(space, &import.order.inputs, &[]).await;
            self.run_import(space, id, catalog, &|_| ()).await
        };
        if let Err(error) = work.await {
            tracing::warn!(%space, import = %id, %error, "an import stopped");
            sleep(LONGEST_REST).await;
        }
    }
}

impl<'a> Run<'a> {
    /// Goes on where the last run stopped, if the messages before that point are still the same.
    /// Otherwise it starts again, which repeats nothing in the log.
    async fn take_over(
        kith: &'a Kith,
        space: Id,
        id: Id,
        entries: &[Entry],
        tally: Tally,
    ) -> Result<Option<Self>> {
        let holder = random_id();
        let mut commit = kith.commit(&[space]).await?;
        Row::claim(&mut commit.tx, space, id, holder).await?;
        let Some(Row { progress: before, .. }) = Row::read(&mut commit.tx, space, id).await? else {
            return Ok(None);
        };
        let start = blake3::Hasher::new_keyed(&kith.keys.hash("import progress", &[]));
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
        Ok(Some(Run { kith, space, id, holder, progress, behind, carried: None }))
    }

    /// Says whether the import was still this run's.
    async fn commit(&mut self, entries: &[Entry], arrivals: Vec<Arrival>) -> Result<bool> {
        let kith = self.kith;
        let space = self.space;
        let id = self.id;
        let job =
            Job::internal(space, Command::Import(Box::new(ImportStep::Slice { id, arrivals })));
        let (mut commit, written) = loop {
            let mut commit = kith.commit(&[space]).await?;
            self.carried.take().into_iter().for_each(|earlier| commit.continue_from(earlier));
            match commit.one(&job).await {
                Err(Error::Refused(Refusal::CleanupPending)) => drop(commit),
                written => break (commit, written?.body),
            }
            kith.clean_up(space).await?;
        };
        let Written::Arrived(fates) = written else { return Err(Error::Crashed) };
        let Progress { tally, done, behind, repeats, lost, .. } = &mut self.progress;
        for fate in &fates {
            match fate {
                Fate::Imported => tally.imported += 1,
                Fate::Duplicate if *repeats > 0 => *repeats -= 1,
                Fate::Duplicate | Fate::Suppressed => tally.duplicates += 1,
            }
            tally.suppressed += usize::from(*fate == Fate::Suppressed);
        }
        *lost += entries.len() - fates.len();
        tally.failed += entries.len() - fates.len();
        entries.iter().for_each(|entry| _ = self.behind.update(&entry.mark.to_le_bytes()));
        *done = *done + entries.len();
        *behind = self.behind.finalize().to_string();
        if !Row::save(&mut commit.tx, space, id, self.holder, &self.progress).await? {
            return Ok(false);
        }
        let book = commit.finish_keeping().await?.remove(&space);
        self.carried = book.filter(|book| book.state.size() < CARRIED_RECORDS);
        kith.announce();
        Ok(true)
    }
}

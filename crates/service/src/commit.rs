//! One write transaction: lock the heads, decide each command, append, fold.

use std::collections::BTreeMap;

use kith_domain::{
    Actor, Context, Decision, Id, Instant, Position, Refusal, State, View, command::Command,
    decide, erasure::Secret, record::Body,
};
use kith_log::{
    Appender, Hash, Head, Tx,
    idempotency::{self, Attempt},
};
use kith_projections::{
    answer::{Renderer, Written},
    load::{self, Wanted},
    store,
};

use crate::{Answer, Caller, Error, Result};

/// The position at which a writer reads: whatever is in force.
const LATEST: Position = Position(i64::MAX - 1);

pub struct Job {
    pub caller: Caller,
    pub command: Command,
    /// The hashes of the idempotency key and of the request.
    pub attempt: Option<(Hash, Hash)>,
}

impl Job {
    pub fn internal(space: Id, command: Command) -> Job {
        Job { caller: Caller::internal(space, Actor::SYSTEM), command, attempt: None }
    }

    fn key(&self) -> Option<(Id, Hash)> {
        self.attempt.map(|(key, _)| (self.caller.space, key))
    }
}

pub enum Done {
    Written(Box<Answer<Written>>),
    Refused(Refusal),
    /// The key was used before, and nothing was appended.
    Repeated(Attempt),
}

/// A locked space, and as much of its state as has been needed.
pub struct Book {
    head: Head,
    pub state: State,
    /// When the state was empty.
    pub opened: std::time::Instant,
}

type Decided = std::result::Result<(Decision, Answer<Written>), Refusal>;

pub struct Commit {
    pub tx: Tx,
    books: BTreeMap<Id, Book>,
    secret: Secret,
}

impl Commit {
    pub async fn within(mut tx: Tx, spaces: &[Id], secret: Secret) -> Result<Commit> {
        let mut books = BTreeMap::new();
        for head in Head::lock(&mut tx, spaces).await? {
            check_version(&head)?;
            let state = State::partial(head.position);
            let opened = std::time::Instant::now();
            books.insert(head.space, Book { head, state, opened });
        }
        Ok(Commit { tx, books, secret })
    }

    pub fn head(&self, space: Id) -> Result<&Head> {
        Ok(&self.books.get(&space).ok_or(Refusal::not_found("space"))?.head)
    }

    /// Puts the events that follow in a new epoch.
    pub fn start_epoch(&mut self, space: Id) -> Result<()> {
        self.books.get_mut(&space).ok_or(Refusal::not_found("space"))?.head.epoch += 1;
        Ok(())
    }

    /// A record as it stands under the lock.
    pub async fn record<T: Body>(&mut self, space: Id, id: Id) -> Result<Option<T>> {
        let Book { head, state, .. } =
            self.books.get_mut(&space).ok_or(Refusal::not_found("space"))?;
        state.root(id);
        load::missing(&mut self.tx, LATEST, vec![Wanted { space, hidden: &head.hidden, state }])
            .await?;
        Ok(state.get::<T>(id).map(|found| found.body.clone()))
    }

    pub async fn only(&mut self, job: &Job) -> Result<Done> {
        self.run(&[job]).await?.pop().ok_or(Error::Crashed)
    }

    /// Runs one job that has no idempotency key.
    pub async fn one(&mut self, job: &Job) -> Result<Answer<Written>> {
        match self.only(job).await? {
            Done::Written(answer) => Ok(*answer),
            Done::Refused(refusal) => Err(refusal.into()),
            Done::Repeated(_) => Err(Error::Crashed),
        }
    }

    /// Runs jobs in order. A refusal concerns its own job alone. No two may share a key.
    pub async fn run(&mut self, jobs: &[&Job]) -> Result<Vec<Done>> {
        let keys: Vec<_> = jobs.iter().filter_map(|job| job.key()).collect();
        let known =
            if keys.is_empty() { vec![] } else { idempotency::find(&mut self.tx, &keys).await? };
        let earlier = |job: &Job| known.iter().find(|old| Some((old.space, old.key)) == job.key());
        let fresh: Vec<&Job> = jobs.iter().copied().filter(|job| earlier(job).is_none()).collect();
        let decided = self.decide_all(&fresh).await?;
        self.store(&fresh, &decided).await?;
        let mut decided = decided.into_iter().map(|decided| match decided {
            Ok((_, answer)) => Done::Written(Box::new(answer)),
            Err(refusal) => Done::Refused(refusal),
        });
        let done =
            |job: &&Job| earlier(job).cloned().map(Done::Repeated).or_else(|| decided.next());
        Ok(jobs.iter().filter_map(done).collect())
    }

    /// Decides all jobs, again and again until a pass has had every record that it asked for.
    async fn decide_all(&mut self, jobs: &[&Job]) -> Result<Vec<Decided>> {
        let seeds: Vec<u64> = jobs.iter().map(|_| rand::random()).collect();
        let marks: Vec<_> = self.books.values().map(|book| book.state.mark()).collect();
        loop {
            let mut decided = Vec::with_capacity(jobs.len());
            for (turn, (job, seed)) in jobs.iter().zip(&seeds).enumerate() {
                decided.push(match self.books.get_mut(&job.caller.space) {
                    Some(book) => book.decide(job, turn, *seed, self.secret),
                    None => Err(Refusal::not_found("space")),
                });
            }
            if !self.books.values().any(|book| book.state.is_lacking()) {
                return Ok(decided);
            }
            let mut wanted = Vec::new();
            for (Book { head, state, .. }, mark) in self.books.values_mut().zip(&marks) {
                state.roll_back(*mark);
                wanted.push(Wanted { space: head.space, hidden: &head.hidden, state });
            }
            load::missing(&mut self.tx, LATEST, wanted).await?;
        }
    }

    async fn store(&mut self, jobs: &[&Job], decided: &[Decided]) -> Result<()> {
        let mut appender = Appender::default();
        let mut attempts = vec![];
        let mut revisions = vec![];
        for (job, decided) in jobs.iter().zip(decided) {
            let (Ok((decision, _)), Some(book)) = (decided, self.books.get_mut(&job.caller.space))
            else {
                continue;
            };
            let head = &mut book.head;
            let first = decision.revisions.iter().map(AsRef::as_ref);
            let start = head.position.next();
            revisions.extend(first.clone());
            let events = appender.command(head, job.caller.actor.id, first);
            // With no event there is no salt, and a repeat would add nothing anyway.
            if let Some((key, request)) = job.attempt.filter(|_| !events.is_empty()) {
                attempts.push(Attempt {
                    space: head.space,
                    key,
                    first: start,
                    last: head.position,
                    fingerprint: idempotency::fingerprint(events, &request)
                        .ok_or(Error::Crashed)?,
                    outcome: serde_json::to_string(&decision.outcome)
                        .map_err(|_| Error::Crashed)?,
                });
            }
        }
        let events = appender.store(&mut self.tx).await?;
        store::apply(&mut self.tx, &events, &revisions).await?;
        Ok(idempotency::store(&mut self.tx, &attempts).await?)
    }

    /// Starts from the state of an earlier commit, if nothing has been written since.
    pub fn continue_from(&mut self, earlier: Book) {
        let is_current = |book: &&mut Book| book.head.hash == earlier.head.hash;
        if let Some(book) = self.books.get_mut(&earlier.head.space).filter(is_current) {
            book.state = earlier.state;
            book.opened = earlier.opened;
        }
    }

    /// Commits, and returns what was read and written of each space.
    pub async fn finish_keeping(self) -> Result<BTreeMap<Id, Book>> {
        self.tx.commit().await?;
        Ok(self.books)
    }

    pub async fn finish(self) -> Result<()> {
        Ok(self.tx.commit().await?)
    }
}

impl Book {
    fn decide(&mut self, job: &Job, turn: usize, seed: u64, secret: Secret) -> Decided {
        let is_cleanup =
            job.caller.actor == Actor::SYSTEM && matches!(job.command, Command::ErasureStep(_));
        if self.head.hidden.everything && !is_cleanup {
            return Err(Refusal::not_found("space"));
        }
        // Each command gets a later microsecond than the one before it.
        let now = Instant(self.head.now.max(self.head.sealed_until).0 + 1 + turn as i64);
        let Caller { actor, ceiling, viewer, .. } = job.caller;
        let start = self.state.mark();
        let decision = decide(
            &mut self.state,
            Context { actor, ceiling, viewer, now, seed, secret },
            &job.command,
        )?;
        let renderer = Renderer { view: View { state: &self.state, ceiling, viewer }, as_of: now };
        let Some(body) = renderer.written(&decision.outcome) else {
            self.state.roll_back(start);
            return Err(Refusal::not_found("id"));
        };
        Ok((decision, Answer { position: self.state.position(), body }))
    }
}

/// Refuses to work on projections that another version of Kith has built.
pub fn check_version(head: &Head) -> Result<()> {
    match head.projection_version {
        kith_projections::VERSION => Ok(()),
        other => Err(kith_log::Error::ProjectionVersion(other).into()),
    }
}

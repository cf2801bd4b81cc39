//! Group commit: writes that wait together share one transaction and one flush to disk.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use kith_domain::{Id, command::Command, limits};
use tokio::{sync::oneshot, time::Instant};

use crate::{
    Error, Kith, Result,
    commit::{Book, Done, Job},
};

/// Groups in flight at once. A space is in one of them at most.
const LANES: usize = 3;
/// Writes in a group. A larger batch goes alone, so that other spaces do not wait for it.
const GROUP_WRITES: usize = 128;

/// How long a write waits to join the next group of a lane at work, before it gets a lane of its own.
/// Side by side, groups are smaller, and each costs as many statements and flushes as a large one.
const PATIENCE: Duration = Duration::from_millis(15);

/// How long the records that one group has read serve the groups after it. This bounds the memory
/// that they take, and how long erased content can stay in it.
const CARRIED_FOR: Duration = Duration::from_millis(250);

struct Waiting {
    since: Instant,
    job: Arc<Job>,
    reply: oneshot::Sender<Result<Done>>,
}

#[derive(Default)]
struct Backlog {
    waiting: VecDeque<Waiting>,
    busy: HashSet<Id>,
    lanes: usize,
    /// What the latest groups read and wrote, by space. It is empty while no lane is at work.
    carried: HashMap<Id, Book>,
}

#[derive(Default)]
pub struct Queue(Mutex<Backlog>);

impl Queue {
    fn backlog(&self) -> MutexGuard<'_, Backlog> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns once the job is durable or refused. The commit does not depend on this future,
    /// so a client that disconnects disturbs nobody else's write.
    pub async fn submit(self: &Arc<Self>, kith: &Kith, job: Arc<Job>) -> Result<Done> {
        let (reply, done) = oneshot::channel();
        {
            let mut backlog = self.backlog();
            let own = || {
                backlog
                    .waiting
                    .iter()
                    .filter(|one| one.job.caller.space == job.caller.space)
                    .count()
            };
            let length = backlog.waiting.len();
            if length >= limits::QUEUED_WRITES
                || length >= limits::QUEUED_IN_SPACE && own() >= limits::QUEUED_IN_SPACE
            {
                return Err(Error::Overloaded);
            }
            let is_free = !backlog.busy.contains(&job.caller.space);
            backlog.waiting.push_back(Waiting { since: Instant::now(), job, reply });
            if is_free && backlog.lanes < LANES {
                backlog.lanes += 1;
                tokio::spawn(self.clone().lane(kith.clone()));
            }
        }
        done.await.map_err(|_| Error::Crashed)?
    }

    async fn lane(self: Arc<Self>, kith: Kith) {
        let mut spaces = Vec::new();
        loop {
            let wait = self.backlog().release(&mut spaces);
            if let Some(until) = wait {
                tokio::time::sleep_until(until).await;
                continue;
            }
            let group = self.backlog().next_group(&mut spaces);
            if group.is_empty() {
                return;
            }
            let jobs = group.iter().map(|waiting| waiting.job.clone()).collect();
            match commit(&kith, jobs).await {
                Ok(done) => group.into_iter().zip(done).for_each(|(w, d)| _ = w.reply.send(Ok(d))),
                Err(error) => isolate(&kith, group, error).await,
            }
        }
    }
}

impl Backlog {
    /// Releases a lane's `spaces`, and says until when it should leave the writes to another lane.
    fn release(&mut self, spaces: &mut Vec<Id>) -> Option<Instant> {
        spaces.drain(..).for_each(|space| _ = self.busy.remove(&space));
        let oldest = self.waiting.iter().find(|one| !self.busy.contains(&one.job.caller.space))?;
        let is_worth_waiting = !self.busy.is_empty() && self.waiting.len() < GROUP_WRITES;
        Some(oldest.since + PATIENCE).filter(|until| is_worth_waiting && *until > Instant::now())
    }

    /// Gives a lane the next group and its `spaces`. An empty group ends the lane.
    fn next_group(&mut self, spaces: &mut Vec<Id>) -> Vec<Waiting> {
        let mut group = Vec::<Waiting>::new();
        let mut writes = 0;
        for waiting in std::mem::take(&mut self.waiting) {
            let job = &waiting.job;
            let size =
                if let Command::Batch(batch) = &job.command { batch.writes.len() } else { 1 };
            let key = |job: &Job| job.attempt.map(|(key, _)| key);
            let fits = (group.is_empty() || writes + size <= GROUP_WRITES)
                && !self.busy.contains(&job.caller.space)
                && !group.iter().any(|taken| key(job).is_some() && key(&taken.job) == key(job));
            if fits {
                writes += size;
                group.push(waiting);
            } else {
                self.waiting.push_back(waiting);
            }
        }
        let taken = group.iter().map(|waiting| waiting.job.caller.space);
        spaces.extend(taken.filter(|space| self.busy.insert(*space)));
        self.lanes -= usize::from(group.is_empty());
        self.carried.retain(|_, book| self.lanes > 0 && book.opened.elapsed() < CARRIED_FOR);
        group
    }
}

/// Commits in a task of its own, so that a panic costs the group and not the lane.
async fn commit(kith: &Kith, jobs: Vec<Arc<Job>>) -> Result<Vec<Done>> {
    let kith = kith.clone();
    let task = tokio::spawn(async move {
        let spaces: HashSet<Id> = jobs.iter().map(|job| job.caller.space).collect();
        let mut commit = kith.commit(&Vec::from_iter(spaces.iter().copied())).await?;
        let earlier = spaces.iter().filter_map(|space| kith.queue.backlog().carried.remove(space));
        earlier.for_each(|book| commit.continue_from(book));
        let done = commit.run(&jobs.iter().map(AsRef::as_ref).collect::<Vec<_>>()).await?;
        let books = commit.finish_keeping().await?;
        kith.queue.backlog().carried.extend(books);
        kith.announce();
        Ok(done)
    });
    task.await.unwrap_or(Err(Error::Crashed))
}

/// After a group has failed, lets each job fail or succeed by itself.
async fn isolate(kith: &Kith, mut group: Vec<Waiting>, error: Error) {
    if let Error::Storage(kith_log::Error::Unavailable(cause)) = &error {
        let unavailable = || Err(kith_log::Error::Unavailable(cause.clone()).into());
        group.into_iter().for_each(|waiting| _ = waiting.reply.send(unavailable()));
    } else if group.len() == 1 {
        _ = group.remove(0).reply.send(Err(error));
    } else {
        for waiting in group {
            let done = commit(kith, vec![waiting.job]).await;
            _ = waiting.reply.send(done.and_then(|mut done| done.pop().ok_or(Error::Crashed)));
        }
    }
}

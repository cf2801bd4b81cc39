//! Group commit: writes that wait together share one transaction and one flush to disk.
//!
//! A lane is a task that takes a group of waiting writes, commits it, and takes the next. Lanes start
//! when writes arrive, and end when none is left.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use kith_domain::{Id, command::Command, limits};
use tokio::{sync::oneshot, time::Instant};

use super::{
    Store,
    commit::{LockedSpace, Write, WriteResult},
};
use crate::{Error, Result};

/// The most groups that are being committed at once. A space is in one of them at most.
const LANES: usize = 3;
/// The most writes in a group. A larger batch goes alone, so that other spaces do not wait for it.
const GROUP_WRITES: usize = 128;
/// How long a write waits to join the next group of a busy lane, before another lane takes it. Lanes
/// that work side by side have smaller groups, and a small group costs as many flushes as a large one.
const WAIT_TO_JOIN_GROUP: Duration = Duration::from_millis(15);
/// How long the records that one group has read are reused by the groups after it. This bounds the
/// memory that they take, and how long erased content can stay in it.
const KEEP_STATE_FOR: Duration = Duration::from_millis(250);

struct Waiting {
    since: Instant,
    write: Arc<Write>,
    reply: oneshot::Sender<Result<WriteResult>>,
}

impl Waiting {
    fn space(&self) -> Id {
        self.write.caller.space
    }

    /// A batch counts as all the writes in it.
    fn size(&self) -> usize {
        if let Command::Batch(batch) = &self.write.command { batch.writes.len() } else { 1 }
    }

    fn has_same_key_as(&self, other: &Waiting) -> bool {
        self.write.retry.zip(other.write.retry).is_some_and(|(one, other)| one.key == other.key)
    }
}

#[derive(Default)]
struct Backlog {
    waiting: VecDeque<Waiting>,
    /// The spaces that some lane is committing to.
    busy_spaces: HashSet<Id>,
    lanes: usize,
    /// The records that the latest groups read and wrote. It is empty while no lane is at work.
    kept_states: HashMap<Id, LockedSpace>,
}

#[derive(Default)]
pub struct Queue(Mutex<Backlog>);

impl Store {
    fn backlog(&self) -> MutexGuard<'_, Backlog> {
        self.queue.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues a write, and returns once it is durable or refused. The commit does not depend on this
    /// future, so a client that disconnects disturbs nobody else's write.
    pub async fn submit(self: &Arc<Self>, write: Arc<Write>) -> Result<WriteResult> {
        let (reply, result) = oneshot::channel();
        let needs_lane = self.backlog().add(Waiting { since: Instant::now(), write, reply })?;
        if needs_lane {
            tokio::spawn(self.clone().run_lane());
        }
        result.await.map_err(|_| Error::Crashed)?
    }

    async fn run_lane(self: Arc<Self>) {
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
            let writes = group.iter().map(|waiting| waiting.write.clone()).collect();
            match self.commit_group(writes).await {
                Ok(results) => {
                    for (waiting, result) in group.into_iter().zip(results) {
                        _ = waiting.reply.send(Ok(result));
                    }
                }
                Err(error) => self.retry_one_by_one(group, error).await,
            }
        }
    }

    /// Commits in a task of its own, so that a panic fails the group and does not end the lane.
    async fn commit_group(self: &Arc<Self>, writes: Vec<Arc<Write>>) -> Result<Vec<WriteResult>> {
        let store = self.clone();
        let task = tokio::spawn(async move {
            let spaces: HashSet<Id> = writes.iter().map(|write| write.caller.space).collect();
            let mut commit = store.lock(&Vec::from_iter(spaces.iter().copied())).await?;
            let kept = spaces.iter().filter_map(|space| store.backlog().kept_states.remove(space));
            kept.for_each(|earlier| commit.continue_from(earlier));
            let writes: Vec<&Write> = writes.iter().map(AsRef::as_ref).collect();
            let results = commit.run_all(&writes).await?;
            let states = commit.finish_keeping_state().await?;
            store.backlog().kept_states.extend(states);
            store.signals.announce_write();
            Ok(results)
        });
        task.await.unwrap_or(Err(Error::Crashed))
    }

    /// After a group has failed, lets each of its writes fail or succeed by itself. If the database is
    /// unavailable, all fail at once.
    async fn retry_one_by_one(self: &Arc<Self>, mut group: Vec<Waiting>, error: Error) {
        if let Error::Storage(kith_log::Error::Unavailable(cause)) = &error {
            let unavailable = || Err(kith_log::Error::Unavailable(cause.clone()).into());
            group.into_iter().for_each(|waiting| _ = waiting.reply.send(unavailable()));
        } else if group.len() == 1 {
            _ = group.remove(0).reply.send(Err(error));
        } else {
            for waiting in group {
                let results = self.commit_group(vec![waiting.write]).await;
                let result = results.and_then(|mut results| results.pop().ok_or(Error::Crashed));
                _ = waiting.reply.send(result);
            }
        }
    }
}

impl Backlog {
    /// Adds a write unless too many are waiting, and returns whether a new lane must be started for it.
    fn add(&mut self, new: Waiting) -> Result<bool> {
        let length = self.waiting.len();
        let in_same_space = || self.waiting.iter().filter(|one| one.space() == new.space()).count();
        if length >= limits::QUEUED_WRITES
            || length >= limits::QUEUED_IN_SPACE && in_same_space() >= limits::QUEUED_IN_SPACE
        {
            return Err(Error::Overloaded);
        }
        let needs_lane = !self.busy_spaces.contains(&new.space()) && self.lanes < LANES;
        self.lanes += usize::from(needs_lane);
        self.waiting.push_back(new);
        Ok(needs_lane)
    }

    /// Frees the `spaces` of a lane's last group. If the lane should leave the waiting writes to another
    /// lane's next group, this returns the time until which it should do so.
    fn release(&mut self, spaces: &mut Vec<Id>) -> Option<Instant> {
        spaces.drain(..).for_each(|space| _ = self.busy_spaces.remove(&space));
        let oldest = self.waiting.iter().find(|one| !self.busy_spaces.contains(&one.space()))?;
        let until = oldest.since + WAIT_TO_JOIN_GROUP;
        let is_worth_waiting = !self.busy_spaces.is_empty() && self.waiting.len() < GROUP_WRITES;
        (is_worth_waiting && until > Instant::now()).then_some(until)
    }

    /// Takes a lane's next group, and puts its spaces in `spaces`. An empty group ends the lane.
    fn next_group(&mut self, spaces: &mut Vec<Id>) -> Vec<Waiting> {
        let mut group = Vec::<Waiting>::new();
        let mut size = 0;
        for waiting in std::mem::take(&mut self.waiting) {
            // A retry waits for the next group, where it finds the record of its first attempt.
            let fits = (group.is_empty() || size + waiting.size() <= GROUP_WRITES)
                && !self.busy_spaces.contains(&waiting.space())
                && !group.iter().any(|taken| taken.has_same_key_as(&waiting));
            if fits {
                size += waiting.size();
                group.push(waiting);
            } else {
                self.waiting.push_back(waiting);
            }
        }
        spaces.extend(group.iter().map(Waiting::space).filter(|id| self.busy_spaces.insert(*id)));
        self.lanes -= usize::from(group.is_empty());
        self.kept_states.retain(|_, kept| self.lanes > 0 && kept.opened.elapsed() < KEEP_STATE_FOR);
        group
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{RetryHashes, random_id};

    fn waiting(space: Id, key: Option<u8>) -> Waiting {
        let retry = key.map(|byte| RetryHashes { key: [byte; 32], request: [0; 32] });
        let write = Write { retry, ..Write::by_system(space, Command::RestatePolicy) };
        Waiting { since: Instant::now(), write: Arc::new(write), reply: oneshot::channel().0 }
    }

    #[test]
    fn a_retry_is_not_in_the_group_of_its_first_attempt() {
        let space = random_id();
        let mut backlog = Backlog::default();
        for key in [Some(1), Some(1), Some(2), None, None] {
            backlog.add(waiting(space, key)).unwrap();
        }
        assert_eq!(backlog.next_group(&mut Vec::new()).len(), 4);
        assert_eq!(backlog.waiting.len(), 1);
    }

    #[test]
    fn a_space_is_in_one_lane_at_a_time() {
        let busy = random_id();
        let free = random_id();
        let mut backlog = Backlog::default();
        backlog.add(waiting(busy, None)).unwrap();
        backlog.next_group(&mut Vec::new());
        assert!(!backlog.add(waiting(busy, None)).unwrap());
        assert!(backlog.add(waiting(free, None)).unwrap());
        let mut spaces = Vec::new();
        backlog.next_group(&mut spaces);
        assert_eq!(spaces, [free]);
    }

    #[test]
    fn a_full_space_leaves_room_for_the_others() {
        let full = random_id();
        let mut backlog = Backlog::default();
        for _ in 0..limits::QUEUED_IN_SPACE {
            backlog.add(waiting(full, None)).unwrap();
        }
        assert!(matches!(backlog.add(waiting(full, None)), Err(Error::Overloaded)));
        assert!(backlog.add(waiting(random_id(), None)).is_ok());
    }
}

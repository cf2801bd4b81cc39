//! The search indexes that this process holds, one for each space that was lately searched.

use std::{
    cmp::Reverse,
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use itertools::Itertools;
use kith_domain::{Id, limits};
use kith_log::{Head, tables::feed};
use kith_projections::{
    Reader,
    index::{LoadedIndex, Version},
};
use tokio::sync::{OwnedRwLockReadGuard, RwLock};

use crate::{Result, recall::Recall};

/// How soon an idle process drops its copy of words that were erased.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// An index that cannot change for as long as this is held.
pub type IndexGuard = OwnedRwLockReadGuard<LoadedIndex>;

#[derive(Default)]
pub struct Indexes(Mutex<HashMap<Id, Cached>>);

struct Cached {
    index: Arc<RwLock<LoadedIndex>>,
    used_at: Instant,
    bytes: usize,
}

impl Indexes {
    fn all(&self) -> MutexGuard<'_, HashMap<Id, Cached>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn of(&self, space: Id) -> Arc<RwLock<LoadedIndex>> {
        let mut all = self.all();
        let used_at = Instant::now();
        let cached =
            all.entry(space).or_insert(Cached { index: Arc::default(), used_at, bytes: 0 });
        cached.used_at = used_at;
        cached.index.clone()
    }

    /// Notes the size of a space's index, and drops the least lately used of the others until they
    /// are within the limit.
    fn make_room(&self, space: Id, bytes: usize) {
        let mut all = self.all();
        all.entry(space).and_modify(|cached| cached.bytes = bytes);
        let others = all.iter().filter(|(id, _)| **id != space);
        let mut total = 0;
        let beyond_limit =
            others.sorted_by_key(|(_, cached)| Reverse(cached.used_at)).filter(|(_, cached)| {
                total += cached.bytes;
                total > limits::INDEX_MEBIBYTES << 20
            });
        for id in beyond_limit.map(|(id, _)| *id).collect_vec() {
            all.remove(&id);
        }
    }
}

impl Recall {
    /// The index of a reader's space, with everything that its snapshot holds.
    pub(crate) async fn index(&self, reader: &mut Reader, head: &Head) -> Result<IndexGuard> {
        let model = self.embedding_model().map(|model| model.key);
        let wanted = Version::read(&mut reader.tx, head, model).await?;
        let shared = self.indexes.of(head.space);
        let current = shared.clone().read_owned().await;
        if current.serves(&wanted) {
            return Ok(current);
        }
        drop(current);
        let mut loaded = shared.write_owned().await;
        if !loaded.serves(&wanted) {
            loaded.catch_up(reader, &wanted, model).await?;
            if loaded.is_empty() {
                loaded.load(reader, &wanted, model).await?;
            }
            self.indexes.make_room(head.space, loaded.index.bytes());
        }
        Ok(loaded.downgrade())
    }

    /// Drops this process's copy of erased words and vectors, even if nobody searches again. Every
    /// process that stays running should run it. Never returns.
    pub async fn drop_erased_from_memory_forever(&self) {
        loop {
            tokio::time::sleep(CHECK_INTERVAL).await;
            if let Err(error) = self.check_indexes().await
                && !error.is_transient()
            {
                tracing::warn!(%error, "the search indexes could not be checked, and were dropped");
                self.indexes.all().clear();
            }
        }
    }

    async fn check_indexes(&self) -> Result<()> {
        if self.indexes.all().is_empty() {
            return Ok(());
        }
        let model = self.embedding_model().map(|model| model.key);
        for space in feed::positions(&self.store.database).await? {
            let shared = self.indexes.all().get(&space.space).map(|cached| cached.index.clone());
            let Some(shared) = shared else { continue };
            if shared.read().await.version.position() == space.head {
                continue;
            }
            let (mut reader, head) = self.store.system_reader_and_head(space.space).await?;
            let wanted = Version::read(&mut reader.tx, &head, model).await?;
            let mut loaded = shared.write().await;
            if !loaded.serves(&wanted) {
                loaded.catch_up(&mut reader, &wanted, model).await?;
            }
            if loaded.is_empty() {
                self.indexes.all().remove(&space.space);
            }
        }
        Ok(())
    }
}

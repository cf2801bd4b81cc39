//! Limiting each space's reads, so that one space neither holds all connections nor queues without end.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use kith_domain::{Id, limits};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Access;
use crate::{Caller, Error, Result};

/// Has a semaphore for each space that is being read.
#[derive(Default)]
pub struct ReadLimiter(Mutex<HashMap<Id, Weak<Semaphore>>>);

/// The permission to read, which lasts until it is dropped.
pub struct Admission(#[expect(dead_code)] OwnedSemaphorePermit);

impl ReadLimiter {
    fn semaphore_of(&self, space: Id) -> Arc<Semaphore> {
        let mut semaphores = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        semaphores.get(&space).and_then(Weak::upgrade).unwrap_or_else(|| {
            let new = Arc::new(Semaphore::new(limits::SPACE_READS));
            semaphores.retain(|_, semaphore| semaphore.strong_count() > 0);
            semaphores.insert(space, Arc::downgrade(&new));
            new
        })
    }
}

impl Access {
    /// Waits until the caller's space may start another read. It refuses if too many are waiting.
    pub async fn admit(&self, caller: &Caller) -> Result<Admission> {
        let semaphore = self.read_limiter.semaphore_of(caller.space);
        // Each read that runs or waits holds one reference to the semaphore.
        let reads = Arc::strong_count(&semaphore);
        if reads > limits::SPACE_READS + limits::QUEUED_IN_SPACE {
            return Err(Error::Overloaded);
        }
        semaphore.acquire_owned().await.map(Admission).map_err(|_| Error::Overloaded)
    }
}

//! Taking turns: one space's reads never hold all of the connections, nor queue without end.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use kith_domain::{Id, limits};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Caller, Error, Kith, Result};

/// Each read that runs or waits holds its space's semaphore, so the count of holders is the queue.
#[derive(Default)]
pub(crate) struct Turnstiles(Mutex<HashMap<Id, Weak<Semaphore>>>);

/// A read's turn, until it is dropped.
pub struct Admission(#[expect(dead_code)] OwnedSemaphorePermit);

impl Turnstiles {
    fn of(&self, space: Id) -> Arc<Semaphore> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.get(&space).and_then(Weak::upgrade).unwrap_or_else(|| {
            let fresh = Arc::new(Semaphore::new(limits::SPACE_READS));
            all.retain(|_, turnstile| turnstile.strong_count() > 0);
            all.insert(space, Arc::downgrade(&fresh));
            fresh
        })
    }
}

impl Kith {
    pub async fn admit(&self, caller: &Caller) -> Result<Admission> {
        let turnstile = self.turnstiles.of(caller.space);
        if Arc::strong_count(&turnstile) > limits::SPACE_READS + limits::QUEUED_IN_SPACE {
            return Err(Error::Overloaded);
        }
        turnstile.acquire_owned().await.map(Admission).map_err(|_| Error::Overloaded)
    }
}

//! Waking the tasks of this process when something has been written.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use tokio::sync::watch;

/// A waiting task looks for work this often, in case another process wrote without announcing it.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Signals {
    own_writes: watch::Sender<()>,
    all_writes: watch::Sender<()>,
    is_stopping: AtomicBool,
}

/// Tells a waiting task that something may have been written.
pub struct Alarm(watch::Receiver<()>);

impl Alarm {
    /// Returns after the next write, or after a second if none is announced.
    pub async fn wait(&mut self) {
        _ = tokio::time::timeout(POLL_INTERVAL, self.0.changed()).await;
    }

    /// Returns only after the next write.
    pub async fn wait_for_news(&mut self) {
        _ = self.0.changed().await;
    }
}

impl Signals {
    /// An alarm for the writes of this process, and for those of other processes that it hears of.
    pub fn alarm(&self) -> Alarm {
        Alarm(self.all_writes.subscribe())
    }

    /// An alarm for the writes of this process alone.
    pub fn own_writes(&self) -> Alarm {
        Alarm(self.own_writes.subscribe())
    }

    /// Rings the alarms because another process has written.
    pub fn wake(&self) {
        self.all_writes.send_replace(());
    }

    /// Rings the alarms because this process has committed a write.
    pub fn announce_write(&self) {
        self.own_writes.send_replace(());
        self.wake();
    }

    pub fn begin_stopping(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        self.wake();
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }
}

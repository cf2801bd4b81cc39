//! Background jobs, each run by whichever process holds its lease in PostgreSQL.
//!
//! A lease only saves duplicate effort. Every job is safe to run twice at once, so a holder that
//! stalls past its lease does no harm.

use std::{collections::HashMap, time::Duration};

use kith_domain::{Id, Position};
use tokio::{sync::watch, time::sleep};

use crate::{Error, Kith, Result};

const LEASE_SECONDS: f64 = 4.0;
const RENEWAL: Duration = Duration::from_secs(1);
/// How soon work is found when nothing announces it.
const POLL: Duration = Duration::from_secs(1);

/// Does work that keeps a processor busy on a thread that serves no requests.
pub(crate) async fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::Crashed)
}

/// Tells a waiting job that something may have been written.
pub struct Alarm(watch::Receiver<()>);

impl Alarm {
    /// Returns once there is news, or when it is time to look anyway.
    pub async fn wait(&mut self) {
        _ = tokio::time::timeout(POLL, self.0.changed()).await;
    }

    pub async fn wait_for_news(&mut self) {
        _ = self.0.changed().await;
    }
}

impl Kith {
    /// Rings for writes through this process, and for those that it is told of.
    pub fn alarm(&self) -> Alarm {
        Alarm(self.news.subscribe())
    }

    /// Rings only for writes through this process.
    pub fn own_writes(&self) -> Alarm {
        Alarm(self.commits.subscribe())
    }

    /// Passes on word that another process has written.
    pub fn wake(&self) {
        self.news.send_replace(());
    }

    pub(crate) fn announce(&self) {
        self.commits.send_replace(());
        self.wake();
    }

    async fn holds_lease(&self, job: &str) -> bool {
        let sql = "INSERT INTO kith.lease AS held VALUES ($1, $2, clock_timestamp() + make_interval(secs => $3))
                   ON CONFLICT (job) DO UPDATE SET holder = $2, expires_at = excluded.expires_at
                   WHERE held.holder = $2 OR held.expires_at < clock_timestamp()";
        let claim = sqlx::query(sql).bind(job).bind(self.process.0).bind(LEASE_SECONDS);
        claim.execute(self.database.directory()).await.is_ok_and(|done| done.rows_affected() == 1)
    }

    /// Runs a job whenever this process holds its lease. Never returns.
    pub async fn under_lease<F: Future<Output = ()>>(&self, job: &str, work: impl Fn() -> F) {
        loop {
            if self.holds_lease(job).await {
                let renew = async {
                    sleep(RENEWAL).await;
                    while self.holds_lease(job).await {
                        sleep(RENEWAL).await;
                    }
                };
                tokio::select! { () = work() => {}, () = renew => {} }
            }
            sleep(RENEWAL).await;
        }
    }

    /// Lets other workers take over at once.
    pub async fn release_leases(&self) {
        let release = sqlx::query("DELETE FROM kith.lease WHERE holder = $1").bind(self.process.0);
        _ = release.execute(self.database.directory()).await;
    }

    /// Tells copies of corrections, and runs the rule sweep and the duplicate pass, at an interval, in each space that has changed. Never returns.
    pub async fn dedupe_every(&self, interval: Duration) {
        let mut passed = HashMap::new();
        loop {
            sleep(interval).await;
            let spaces = self.spaces().await.unwrap_or_default();
            for (space, _) in spaces.into_iter().filter(|(_, name)| name.is_some()) {
                if let Err(error) = self.dedupe_if_changed(space, &mut passed).await {
                    tracing::warn!(%space, %error, "the duplicate pass failed, and will run again");
                }
            }
        }
    }

    async fn dedupe_if_changed(&self, space: Id, passed: &mut HashMap<Id, Position>) -> Result<()> {
        let head = self.snapshot(space).await?.1;
        if passed.get(&space) != Some(&head.position) {
            self.tell_copies(space).await?;
            self.sweep(space).await?;
            passed.insert(space, self.dedupe(space).await?.position);
        }
        Ok(())
    }
}

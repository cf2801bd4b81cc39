//! Choosing the one process that runs each job, by a lease in PostgreSQL.
//!
//! A lease only saves duplicate effort. Every job is safe to run twice at once, so a holder that
//! stalls past its lease does no harm.

use std::time::Duration;

use kith_domain::Id;
use kith_log::{Database, tables::leases};
use tokio::time::sleep;

const LEASE_LENGTH: Duration = Duration::from_secs(4);
const RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Leases {
    database: Database,
    /// The random id under which this process holds its leases.
    holder: Id,
}

impl Leases {
    pub fn new(database: Database, holder: Id) -> Leases {
        Leases { database, holder }
    }

    /// Runs `work` whenever this process holds the lease called `job`, and drops it when the lease is
    /// lost. It never returns.
    pub async fn run_while_held<F: Future<Output = ()>>(&self, job: &str, work: impl Fn() -> F) {
        loop {
            if self.claim(job).await {
                tokio::select! { () = work() => {}, () = self.renew_until_lost(job) => {} }
            }
            sleep(RENEWAL_INTERVAL).await;
        }
    }

    async fn renew_until_lost(&self, job: &str) {
        sleep(RENEWAL_INTERVAL).await;
        while self.claim(job).await {
            sleep(RENEWAL_INTERVAL).await;
        }
    }

    /// A process that cannot reach the database does not hold the lease.
    async fn claim(&self, job: &str) -> bool {
        leases::claim(&self.database, job, self.holder, LEASE_LENGTH).await.unwrap_or(false)
    }

    /// Gives up this process's leases. If that fails, they expire within seconds.
    pub async fn release_all(&self) {
        _ = leases::release_all(&self.database, self.holder).await;
    }
}

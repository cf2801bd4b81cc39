//! The process that keeps PostgreSQL running for exactly as long as it has users.

use std::{
    fs,
    path::Path,
    process::Child,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};

use super::{
    directory::{DataDirectory, POLL_INTERVAL},
    postgres::Postgres,
};

const RESTART_PAUSE: Duration = Duration::from_millis(500);
/// How many starts in a row may fail before the supervisor gives up. Several can fail after a
/// crash, while the old server's backends are still exiting.
const MAX_FAILED_STARTS: u32 = 20;
/// A server that exits sooner than this after its start counts as a failed start.
const QUICK_EXIT: Duration = Duration::from_secs(2);

/// Runs PostgreSQL, restarts it if it exits, and stops it when it has no users left. Returns at
/// once if the directory already has a supervisor.
pub async fn supervise(data: &Path) -> Result<()> {
    let directory = DataDirectory::new(data)?;
    let Some(_supervisor_lock) = directory.try_lock("supervisor.lock") else { return Ok(()) };
    let postgres = Postgres::prepare(&directory)?;
    let ready = directory.open("ready.lock")?;
    ready.lock()?;
    let users = directory.open("users.lock")?;
    let mut server = None::<Child>;
    let mut started = None::<Instant>;
    let mut failures = 0;
    loop {
        if !is_lease_in_use(&directory).await && users.try_lock().is_ok() {
            let stopping = directory.open("stopping.lock")?;
            stopping.lock()?;
            return postgres.stop(server);
        }
        if let Some(child) = &mut server
            && child.try_wait()?.is_some()
        {
            failures =
                if started.is_some_and(|at| at.elapsed() < QUICK_EXIT) { failures + 1 } else { 0 };
            server = None;
            started = Some(Instant::now());
            if failures >= MAX_FAILED_STARTS {
                bail!("PostgreSQL keeps exiting");
            }
        }
        if server.is_none() && started.is_none_or(|at| at.elapsed() > RESTART_PAUSE) {
            started = Some(Instant::now());
            // A server that outlived an earlier supervisor is left running, and watched.
            if directory.connect("postgres").await.is_err() {
                server = Some(postgres.start()?);
            }
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Whether the cluster must stay up for a program such as `psql`: either `kith db url` was run
/// within the last minute, or it was run earlier and such a program is still connected. A lease
/// that is no longer in use is removed.
async fn is_lease_in_use(directory: &DataDirectory) -> bool {
    let lease = directory.run_file("lease");
    if !lease.exists() || directory.is_leased() {
        return lease.exists();
    }
    let others = "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE pid <> pg_backend_pid()
                      AND backend_type = 'client backend' AND application_name <> 'kith')";
    let in_use = match directory.connect("postgres").await {
        Ok(mut admin) => sqlx::query_scalar(others).fetch_one(&mut admin).await.unwrap_or(false),
        Err(_) => false,
    };
    if in_use {
        tokio::time::sleep(RESTART_PAUSE).await;
    } else {
        _ = fs::remove_file(lease);
    }
    in_use
}

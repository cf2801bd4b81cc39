//! The process that keeps PostgreSQL running for exactly as long as it has users.

use std::{
    fs,
    path::Path,
    process::Child,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};

use super::{Layout, POLL, postgres::Postgres};

const RESTART_PAUSE: Duration = Duration::from_millis(500);
/// Starts in a row that may fail at once. After a crash, old backends take a moment to leave.
const FAILED_STARTS: u32 = 20;
const QUICK_EXIT: Duration = Duration::from_secs(2);

pub async fn supervise(data: &Path) -> Result<()> {
    let layout = Layout::new(data)?;
    let Some(_sole) = layout.try_lock("supervisor.lock") else { return Ok(()) };
    let postgres = Postgres::prepare(&layout)?;
    let ready = layout.open("ready.lock")?;
    ready.lock()?;
    let users = layout.open("users.lock")?;
    let mut server = None::<Child>;
    let mut started = None::<Instant>;
    let mut failures = 0;
    loop {
        if !is_wanted_by_outsiders(&layout).await && users.try_lock().is_ok() {
            let stopping = layout.open("stopping.lock")?;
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
            if failures >= FAILED_STARTS {
                bail!("PostgreSQL keeps exiting");
            }
        }
        if server.is_none() && started.is_none_or(|at| at.elapsed() > RESTART_PAUSE) {
            started = Some(Instant::now());
            // A server that outlived an earlier supervisor is left running, and watched.
            if layout.connect("postgres").await.is_err() {
                server = Some(postgres.start()?);
            }
        }
        tokio::time::sleep(POLL).await;
    }
}

/// Whether a URL from `db url` is still fresh, or in use.
async fn is_wanted_by_outsiders(layout: &Layout) -> bool {
    let lease = layout.run("lease");
    if !lease.exists() || layout.is_leased() {
        return lease.exists();
    }
    let others = "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE pid <> pg_backend_pid()
                      AND backend_type = 'client backend' AND application_name <> 'kith')";
    let in_use = match layout.connect("postgres").await {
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

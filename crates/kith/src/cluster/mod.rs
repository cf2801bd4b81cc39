//! The private PostgreSQL cluster in a data directory, shared by every command that uses it.
//!
//! Each user holds a shared lock on one file. A supervisor process starts PostgreSQL, restarts it
//! if it dies, and stops it once it can lock that file exclusively. The kernel releases the lock
//! of a killed process, so the cluster stops with its last user however that user ends.

mod postgres;
mod supervisor;

use std::{
    fs::{self, File},
    os::unix::{ffi::OsStrExt, fs::MetadataExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result, bail};
pub use postgres::binaries;
use sqlx::{ConnectOptions, Connection, Executor, PgConnection, postgres::PgConnectOptions};
pub use supervisor::supervise;

const POLL: Duration = Duration::from_millis(20);
/// Crash recovery of a large cluster can take this long.
const START_TIMEOUT: Duration = Duration::from_secs(300);
const STOP_TIMEOUT: Duration = Duration::from_secs(60);
/// How long `db url` keeps the cluster up for a client that has yet to connect.
const LEASE: Duration = Duration::from_secs(60);

/// The files of a data directory.
#[derive(Clone)]
struct Layout(PathBuf);

impl Layout {
    fn new(data: &Path) -> Result<Layout> {
        let create = || {
            fs::create_dir_all(data.join("run"))?;
            data.canonicalize()
        };
        let layout =
            create().map(Layout).with_context(|| format!("cannot use {}", data.display()))?;
        if fs::metadata(layout.0.join("run"))?.uid() != nix::unistd::geteuid().as_raw() {
            bail!("{} is another user's data directory; run Kith as that user", data.display());
        }
        Ok(layout)
    }

    fn run(&self, name: &str) -> PathBuf {
        self.0.join("run").join(name)
    }

    fn open(&self, name: &str) -> Result<File> {
        let path = self.run(name);
        let file = File::options().create(true).append(true).open(&path);
        file.with_context(|| format!("cannot open {}", path.display()))
    }

    /// The named file, locked exclusively, unless someone else holds it.
    fn try_lock(&self, name: &str) -> Option<File> {
        self.open(name).ok().filter(|file| file.try_lock().is_ok())
    }

    fn is_leased(&self) -> bool {
        let renewed = fs::metadata(self.run("lease")).and_then(|lease| lease.modified());
        renewed.is_ok_and(|renewed| renewed + LEASE > SystemTime::now())
    }

    /// A socket's path has at most 107 bytes, so it cannot lie in the data directory.
    fn sockets(&self) -> PathBuf {
        let hash = blake3::hash(self.0.as_os_str().as_bytes()).to_hex();
        PathBuf::from(format!("/tmp/kith-{}-{}", nix::unistd::geteuid(), &hash[..16]))
    }

    fn url(&self, database: &str) -> String {
        let host = self.sockets().display().to_string().replace('/', "%2F");
        format!("postgresql://kith@{host}:5432/{database}?sslmode=disable")
    }

    async fn connect(&self, database: &str) -> sqlx::Result<PgConnection> {
        self.url(database).parse::<PgConnectOptions>()?.disable_statement_logging().connect().await
    }
}

/// A claim on a running cluster.
pub struct Cluster {
    layout: Layout,
    program: PathBuf,
    claim: File,
}

impl Cluster {
    pub const SERVING_LOGIN: &str = "kith_server";

    /// Starts the cluster if need be, creating it the first time. `program` is the `kith` binary.
    pub async fn join(data: &Path, program: &Path) -> Result<Cluster> {
        let layout = Layout::new(data)?;
        let claim = layout.open("users.lock")?;
        claim.lock_shared().context("cannot lock the data directory")?;
        let cluster = Cluster { layout, program: program.to_owned(), claim };
        let started = Instant::now();
        let mut supervisor = None::<Child>;
        loop {
            match supervisor.as_mut().map(Child::try_wait).transpose()? {
                Some(Some(status)) if !status.success() => bail!(cluster.failure()),
                Some(None) => {}
                _ => supervisor = cluster.ensure_supervisor()?,
            }
            // The supervisor has checked who owns the socket's folder by the time it says so.
            if cluster.layout.try_lock("ready.lock").is_none() && cluster.prepare().await.is_ok() {
                supervisor.into_iter().for_each(reap);
                return Ok(cluster);
            }
            if started.elapsed() > START_TIMEOUT {
                bail!(cluster.failure());
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// An administrator's URL.
    pub fn url(&self) -> String {
        self.layout.url("kith")
    }

    /// Keeps the cluster up for a minute, and then for as long as any client is connected.
    pub fn lease(&self) -> Result<()> {
        Ok(self.layout.open("lease")?.set_modified(SystemTime::now())?)
    }

    /// Replaces the supervisor whenever it dies. Never returns.
    pub async fn watch(&self) {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            match self.ensure_supervisor() {
                Ok(supervisor) => supervisor.into_iter().for_each(reap),
                Err(error) => tracing::error!("cannot supervise the private database: {error:#}"),
            }
        }
    }

    fn ensure_supervisor(&self) -> Result<Option<Child>> {
        if self.layout.try_lock("supervisor.lock").is_none() {
            return Ok(None);
        }
        let supervisor = Command::new(&self.program)
            .args(["db", "supervise", "--data"])
            .arg(&self.layout.0)
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(self.layout.run("supervisor.log"))?)
            // Ctrl-C must reach only the command, which then lets the database go in good order.
            .process_group(0)
            .spawn();
        Ok(Some(supervisor.context("cannot start the database's supervisor")?))
    }

    /// Creates the roles and the database unless they exist, so that a dump can be restored at once.
    async fn prepare(&self) -> sqlx::Result<()> {
        let mut admin = self.layout.connect("postgres").await?;
        let missing = "SELECT to_regrole('kith_server') IS NULL,
                           NOT EXISTS (SELECT FROM pg_database WHERE datname = 'kith')";
        let (no_login, no_database) = sqlx::query_as(missing).fetch_one(&mut admin).await?;
        if no_login {
            admin.execute("CREATE ROLE kith_server LOGIN; CREATE ROLE kith_owner").await?;
        }
        if no_database {
            admin.execute("CREATE DATABASE kith").await?;
        }
        admin.close().await
    }

    fn failure(&self) -> String {
        let said = fs::read_to_string(self.layout.run("supervisor.log")).unwrap_or_default();
        let said = said.trim().trim_start_matches("kith: ");
        let log = self.layout.run("postgres.log");
        format!("the private database did not start: {said} (see {})", log.display())
    }
}

fn reap(mut child: Child) {
    std::thread::spawn(move || child.wait());
}

impl Drop for Cluster {
    /// The last user waits for the shutdown, so that the directory is at rest when it exits.
    fn drop(&mut self) {
        let started = Instant::now();
        let layout = &self.layout;
        if self.claim.unlock().is_err() || layout.run("lease").exists() {
            return;
        }
        let stopping = || layout.try_lock("stopping.lock").is_none();
        while layout.try_lock("supervisor.lock").is_none() && started.elapsed() < STOP_TIMEOUT {
            if layout.try_lock("users.lock").is_none() && !stopping() {
                return;
            }
            std::thread::sleep(POLL);
        }
    }
}

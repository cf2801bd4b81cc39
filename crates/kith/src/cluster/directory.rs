//! The files through which the processes that share a data directory coordinate.
//!
//! They are all in its `run` folder:
//!
//! | File | Meaning |
//! |---|---|
//! | `users.lock` | Each command that uses the cluster holds a shared lock on it. |
//! | `supervisor.lock` | The one supervisor holds it for as long as it lives. |
//! | `ready.lock` | The supervisor holds it once it has made and checked the cluster's folders. |
//! | `stopping.lock` | The supervisor holds it while it stops PostgreSQL. |
//! | `lease` | `kith db url` sets its modification time, to keep the cluster up for another program. |
//! | `supervisor.log`, `postgres.log` | The output of the two processes. |

use std::{
    fs::{self, File},
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, bail};
use sqlx::{ConnectOptions, PgConnection, postgres::PgConnectOptions};

/// How often a process that waits on one of the lock files looks at it again.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// How long `db url` keeps the cluster up for a client that has yet to connect.
const LEASE: Duration = Duration::from_secs(60);

/// A data directory, by its canonical path.
#[derive(Clone)]
pub struct DataDirectory {
    pub path: PathBuf,
}

impl DataDirectory {
    /// Creates the directory if need be, and refuses one that belongs to another user.
    pub fn new(data: &Path) -> Result<DataDirectory> {
        let create = || {
            fs::create_dir_all(data.join("run"))?;
            data.canonicalize()
        };
        let directory = create()
            .map(|path| DataDirectory { path })
            .with_context(|| format!("cannot use {}", data.display()))?;
        if fs::metadata(directory.path.join("run"))?.uid() != nix::unistd::geteuid().as_raw() {
            bail!("{} is another user's data directory; run Kith as that user", data.display());
        }
        Ok(directory)
    }

    /// The path of a file in the `run` folder.
    pub fn run_file(&self, name: &str) -> PathBuf {
        self.path.join("run").join(name)
    }

    /// Opens a file of the `run` folder for appending, and creates it if need be.
    pub fn open(&self, name: &str) -> Result<File> {
        let path = self.run_file(name);
        let file = File::options().create(true).append(true).open(&path);
        file.with_context(|| format!("cannot open {}", path.display()))
    }

    /// Locks a file of the `run` folder exclusively, until the result is dropped. Returns `None` if
    /// another process holds the lock, or the file cannot be opened.
    pub fn try_lock(&self, name: &str) -> Option<File> {
        self.open(name).ok().filter(|file| file.try_lock().is_ok())
    }

    /// Whether `kith db url` was run less than `LEASE` ago.
    pub fn is_leased(&self) -> bool {
        let renewed = fs::metadata(self.run_file("lease")).and_then(|lease| lease.modified());
        renewed.is_ok_and(|renewed| renewed + LEASE > SystemTime::now())
    }

    /// The folder of PostgreSQL's socket. A socket's path may have at most 107 bytes, so the folder
    /// is in `/tmp` and is named by a hash of the data directory's path.
    pub fn socket_folder(&self) -> PathBuf {
        let hash = blake3::hash(self.path.as_os_str().as_bytes()).to_hex();
        PathBuf::from(format!("/tmp/kith-{}-{}", nix::unistd::geteuid(), &hash[..16]))
    }

    /// The administrator's URL for one database of the cluster.
    pub fn url(&self, database: &str) -> String {
        let host = self.socket_folder().display().to_string().replace('/', "%2F");
        format!("postgresql://kith@{host}:5432/{database}?sslmode=disable")
    }

    /// Connects to one database of the cluster as the administrator.
    pub async fn connect(&self, database: &str) -> sqlx::Result<PgConnection> {
        self.url(database).parse::<PgConnectOptions>()?.disable_statement_logging().connect().await
    }
}

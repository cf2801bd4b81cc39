//! Finding PostgreSQL's programs, and running them as a user that they accept.

use std::{
    env,
    fs::{self, File},
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::{
            fs::{DirBuilderExt, MetadataExt, chown, lchown},
            process::CommandExt,
        },
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result, bail, ensure};
use nix::unistd::{User, geteuid};

use super::Layout;

const OLDEST_VERSION: u32 = 14;

/// Folders whose children hold one version each, in a `bin` of its own.
const INSTALL_ROOTS: [&str; 5] = [
    "/usr/lib/postgresql",
    "/usr",
    "/opt/homebrew/opt",
    "/usr/local/opt",
    "/home/linuxbrew/.linuxbrew/opt",
];

/// Settings that Kith's promises rest on. They are passed at every start.
const FIXED_SETTINGS: [&str; 7] = [
    "listen_addresses=",
    "port=5432",
    "fsync=on",
    "synchronous_commit=on",
    // Details and statements can quote stored text.
    "log_error_verbosity=terse",
    "log_min_error_statement=panic",
    "log_checkpoints=off",
];

/// Written once into `postgresql.conf`, where an operator can change them.
const INITIAL_SETTINGS: &str =
    "shared_buffers = 512MB\nmax_wal_size = 4GB\nmax_connections = 200\n";

/// The folder of PostgreSQL's programs: of one major version, or else the newest.
pub fn binaries(wanted: Option<u32>) -> Result<PathBuf> {
    let folders: Vec<PathBuf> = match env::var_os("KITH_PG_BIN") {
        Some(chosen) => vec![chosen.into()],
        None => {
            let installed = (INSTALL_ROOTS.iter().flat_map(fs::read_dir).flatten().flatten())
                .map(|entry| entry.path().join("bin"));
            let path = env::var_os("PATH").unwrap_or_default();
            installed.chain(env::split_paths(&path)).collect()
        }
    };
    let found = (folders.into_iter())
        .filter_map(|folder| Some(folder.join("initdb").canonicalize().ok()?.parent()?.to_owned()))
        .filter_map(|folder| Some((major_version(&folder)?, folder)))
        .filter(|(version, _)| wanted.map_or(*version >= OLDEST_VERSION, |only| only == *version))
        .max_by_key(|(version, _)| *version);
    found.map(|(_, folder)| folder).with_context(|| {
        let version = wanted.map_or(format!("{OLDEST_VERSION} or later"), |only| only.to_string());
        format!(
            "PostgreSQL {version} is not installed. Install its server (apt install postgresql, \
             or brew install postgresql@17), set KITH_PG_BIN to its bin folder, or give --database-url"
        )
    })
}

fn major_version(folder: &Path) -> Option<u32> {
    let said = Command::new(folder.join("postgres")).arg("--version").output().ok()?.stdout;
    let said = String::from_utf8(said).ok()?;
    said.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse().ok())
}

fn is_roots(folder: &Path) -> bool {
    folder.metadata().is_ok_and(|found| found.uid() == 0)
}

/// Gives the server back a cluster that root has copied or unpacked.
fn hand_over(path: &Path, user: &User) -> std::io::Result<()> {
    if path.symlink_metadata()?.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| hand_over(&entry?.path(), user))?;
    }
    lchown(path, Some(user.uid.as_raw()), Some(user.gid.as_raw()))
}

pub(super) struct Postgres {
    layout: Layout,
    binaries: PathBuf,
    /// Who runs it in root's place, because PostgreSQL refuses root.
    user: Option<User>,
}

impl Postgres {
    /// Makes the socket's folder and, the first time, the cluster.
    pub fn prepare(layout: &Layout) -> Result<Postgres> {
        let data = layout.0.join("postgres");
        let version = fs::read_to_string(data.join("PG_VERSION")).ok();
        let binaries = binaries(version.as_ref().and_then(|version| version.trim().parse().ok()))?;
        let stand_in =
            || ["postgres", "nobody"].iter().find_map(|name| User::from_name(name).ok()?);
        let user = match geteuid().is_root() {
            true => Some(stand_in().context("there is no `postgres` or `nobody` user to run as")?),
            false => None,
        };
        let postgres = Postgres { layout: layout.clone(), binaries, user };
        postgres.private_folder(&layout.sockets())?;
        if version.is_none() {
            postgres.initialise(&data)?;
        } else if let Some(user) = postgres.user.as_ref().filter(|_| is_roots(&data)) {
            hand_over(&data, user).with_context(|| format!("cannot hand {data:?} to its user"))?;
        }
        Ok(postgres)
    }

    /// Makes a folder that only the server's user can enter, or checks that it is one.
    fn private_folder(&self, folder: &Path) -> Result<()> {
        let uid = self.user.as_ref().map_or(geteuid(), |user| user.uid).as_raw();
        if fs::DirBuilder::new().mode(0o700).create(folder).is_ok() {
            chown(folder, Some(uid), self.user.as_ref().map(|user| user.gid.as_raw()))?;
        }
        let found = folder.symlink_metadata().with_context(|| format!("cannot make {folder:?}"))?;
        let is_private = found.is_dir() && found.uid() == uid && found.mode() & 0o077 == 0;
        ensure!(is_private, "{folder:?} belongs to someone else, or is open to others; remove it");
        Ok(())
    }

    /// Builds the cluster beside its place, so that an interrupted attempt leaves nothing there.
    fn initialise(&self, data: &Path) -> Result<()> {
        let unfinished = data.with_extension("new");
        _ = fs::remove_dir_all(&unfinished);
        self.private_folder(&unfinished)?;
        let (mut initdb, _handle) = self.command("initdb", &unfinished)?;
        initdb.args(["--username=kith", "--auth=trust", "--encoding=UTF8", "--locale=C"]);
        ensure!(initdb.status()?.success(), "initdb failed");
        let mut settings = File::options().append(true).open(unfinished.join("postgresql.conf"))?;
        std::io::Write::write_all(&mut settings, INITIAL_SETTINGS.as_bytes())?;
        fs::rename(&unfinished, data).with_context(|| format!("{data:?} is in the way"))
    }

    /// A command on a data folder, and a handle that must stay open until it is spawned.
    fn command(&self, program: &str, data: &Path) -> Result<(Command, Option<OwnedFd>)> {
        let log = self.layout.open("postgres.log")?;
        let mut command = Command::new(self.binaries.join(program));
        command.current_dir("/").stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let mut handle = None;
        if let Some(user) = &self.user {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
            // Root's folders are often closed to that user. An inherited descriptor leads
            // past them, so that none has to be opened up.
            let is_closed =
                |above: &Path| above.metadata().is_ok_and(|found| found.mode() & 1 == 0);
            if data.ancestors().skip(1).any(is_closed) {
                handle = Some(nix::unistd::dup(File::open(data)?)?);
            }
        }
        let through = handle.as_ref().map(|open| format!("/proc/self/fd/{}", open.as_raw_fd()));
        command.arg("-D").arg(through.map_or(data.to_owned(), PathBuf::from));
        Ok((command, handle))
    }

    pub fn start(&self) -> Result<Child> {
        self.private_folder(&self.layout.sockets())?;
        let (mut server, _handle) = self.command("postgres", &self.layout.0.join("postgres"))?;
        server.arg("-k").arg(self.layout.sockets());
        server.args(FIXED_SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        server.spawn().context("cannot start postgres")
    }

    pub fn stop(&self, server: Option<Child>) -> Result<()> {
        match server {
            Some(mut server) => {
                let pid = nix::unistd::Pid::from_raw(server.id() as i32);
                _ = nix::sys::signal::kill(pid, nix::sys::signal::SIGINT);
                server.wait()?;
            }
            None => {
                let (mut control, _handle) =
                    self.command("pg_ctl", &self.layout.0.join("postgres"))?;
                if !control.args(["stop", "--mode=fast"]).status()?.success() {
                    bail!("pg_ctl found no server to stop");
                }
            }
        }
        _ = fs::remove_dir(self.layout.sockets());
        Ok(())
    }
}

//! The fixture of a test: a real `kith serve` process, on a PostgreSQL database of its own.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use kith::cluster::Cluster;
use kith_domain::{Id, Position};
use kith_log::Event;
use kith_replay::Walk;
use kith_service::{Kith, NewToken, Settings, Space};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use tempfile::TempDir;
use tokio::sync::OnceCell;

use crate::Client;

/// The space that a test uses unless it makes another.
pub const SPACE: &str = "personal:user:test";

/// The cluster in which most tests get their database. It stops when this process ends.
static SHARED_CLUSTER: OnceCell<Cluster> = OnceCell::const_new();

/// A running server with its database. Dropping it stops the server and removes its database in the
/// shared cluster.
pub struct App {
    /// A client with an owner's token for [`SPACE`], with every scope.
    pub owner: Client,
    /// The service on the same database, for calls that bypass HTTP.
    pub kith: Kith,
    pub database_url: String,
    /// The data directory, which holds the keys and the receipts.
    pub data: PathBuf,
    /// A temporary folder for the test's files and the server's log.
    pub folder: TempDir,
    /// The embedding model for commands and for the next start of the server. It is `off` unless a
    /// test sets it.
    pub embedding_model: String,
    program: PathBuf,
    server: Option<Child>,
    /// The name of the database in the shared cluster, or `None` if the app has a cluster of its
    /// own.
    shared_database: Option<String>,
}

/// The exit code and the output of a finished command.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Asserts that the command succeeded, and returns its standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.stdout
    }

    /// Asserts that the command succeeded, and parses its standard output.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }
}

async fn execute(url: &str, sql: String) -> sqlx::Result<u64> {
    Ok(PgConnection::connect(url).await?.execute(AssertSqlSafe(sql)).await?.rows_affected())
}

impl App {
    /// Starts a server on a new database in the shared cluster. `program` is the `kith` binary.
    pub async fn start(program: &Path) -> App {
        let home = program.with_file_name("test-cluster");
        let cluster =
            SHARED_CLUSTER.get_or_init(async || Cluster::join(&home, program).await.unwrap()).await;
        let name = format!("test_{:x}", rand::random::<u64>());
        execute(&cluster.url(), format!("CREATE DATABASE {name}")).await.unwrap();
        let url = cluster.url().replace("/kith?", &format!("/{name}?"));
        let folder = TempDir::new().unwrap();
        App::open(program, url, folder.path().join("data"), folder, Some(name)).await
    }

    /// Starts a server on a cluster of its own, which a test may kill. The cluster is in `data`, or
    /// else in a temporary folder.
    pub async fn private(program: &Path, data: Option<PathBuf>) -> App {
        let folder = TempDir::new().unwrap();
        let data = data.unwrap_or(folder.path().join("data"));
        let cluster = Cluster::join(&data, program).await.unwrap();
        App::open(program, cluster.url(), data, folder, None).await
    }

    async fn open(
        program: &Path,
        url: String,
        data: PathBuf,
        folder: TempDir,
        shared_database: Option<String>,
    ) -> App {
        let settings = Settings {
            database: url.parse().unwrap(),
            serving: None,
            keys: data.join("keys"),
            uploads: data.join("uploads"),
            receipts: data.join("receipts"),
        };
        let kith = Kith::open(settings).await.unwrap();
        let owner = Client::default();
        let program = program.to_owned();
        let mut app = App {
            owner,
            kith,
            database_url: url,
            data,
            folder,
            program,
            server: None,
            shared_database,
            embedding_model: "off".into(),
        };
        app.serve("127.0.0.1:0", &[]);
        app.owner = app.client(SPACE, NewToken::default()).await;
        app
    }

    /// Prepares a `kith` command that uses this app's database.
    pub fn command(&self, arguments: &[&str]) -> Command {
        self.configured_command(&self.program, arguments)
    }

    /// Prepares a script of `tests/js`, with the same environment as a `kith` command.
    pub fn node(&self, script: &str) -> Command {
        self.configured_command(
            Path::new("node"),
            &[&format!("{}/js/{script}", env!("CARGO_MANIFEST_DIR"))],
        )
    }

    fn configured_command(&self, program: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).env("KITH_DATA", &self.data).env_remove("KITH_DATABASE_URL");
        command.env("KITH_EMBEDDING_MODEL", &self.embedding_model);
        if self.shared_database.is_some() {
            command.env("KITH_DATABASE_URL", &self.database_url);
        }
        command
    }

    /// Runs a `kith` command to its end. The line is split at spaces, so no argument may hold one.
    pub fn run(&self, line: &str) -> Run {
        let output = self.command(&line.split(' ').collect::<Vec<_>>()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Starts the server, and returns what it printed.
    fn serve(&mut self, address: &str, options: &[&str]) -> Value {
        let log = File::options().create(true).append(true).open(self.folder.path().join("log"));
        let level = if cfg!(debug_assertions) { "debug" } else { "info" };
        let mut command = self.command(&["serve", "--json", "--log", level, "--listen", address]);
        let mut server =
            command.args(options).stdout(Stdio::piped()).stderr(log.unwrap()).spawn().unwrap();
        let printed =
            serde_json::Deserializer::from_reader(server.stdout.take().unwrap()).into_iter().next();
        self.server = Some(server);
        let printed: Value = printed.unwrap_or_else(|| panic!("no start: {}", self.log())).unwrap();
        self.owner.base = printed["url"].as_str().unwrap().to_owned();
        printed
    }

    /// Starts the server again on the same port with these flags, and returns the JSON that it
    /// printed.
    pub fn restart(&mut self, options: &[&str]) -> Value {
        self.stop(Signal::SIGTERM);
        let address = self.owner.base.trim_start_matches("http://").to_owned();
        self.owner.http = reqwest::Client::new();
        self.serve(&address, options)
    }

    /// Starts the server again with an embedding model, or with `off`.
    pub fn use_embedding_model(&mut self, model: &str) {
        self.embedding_model = model.into();
        self.restart(&[]);
    }

    /// Writes a file in the test's folder, and returns its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Signals the server, and says whether it then exited cleanly.
    pub fn stop(&mut self, signal: Signal) -> bool {
        self.server.take().is_some_and(|mut server| {
            kill(Pid::from_raw(server.id() as i32), signal).unwrap();
            server.wait().unwrap().success()
        })
    }

    /// The server's process id.
    pub fn server_process(&self) -> u32 {
        self.server.as_ref().unwrap().id()
    }

    /// The private cluster's main process, if it runs.
    pub fn postmaster(&self) -> Option<Pid> {
        let file = fs::read_to_string(self.data.join("postgres/postmaster.pid")).ok()?;
        Some(Pid::from_raw(file.lines().next()?.parse().ok()?))
    }

    /// Kills the private cluster's main process and all of its children, if it runs.
    pub fn kill_postgres(&self) {
        let is_postgres = |pid: &Pid| {
            Command::new("pkill")
                .args(["-0", "-P", &pid.to_string(), "postgres"])
                .status()
                .unwrap()
                .success()
        };
        if let Some(postmaster) = self.postmaster().filter(is_postgres) {
            kill(postmaster, Signal::SIGSTOP).unwrap();
            Command::new("pkill").args(["-9", "-P", &postmaster.to_string()]).status().unwrap();
            kill(postmaster, Signal::SIGKILL).unwrap();
        }
    }

    /// All that the server has written to standard error, across restarts.
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    /// Creates a token, and its space if that is new, and returns a client that sends it.
    pub async fn client(&self, space: &str, new: NewToken) -> Client {
        let token = self.kith.access.create_token(&space_named(space), &new).await.unwrap().1;
        Client { token, base: self.owner.base.clone(), ..Client::default() }
    }

    /// Grants a client's token another space, and returns a client that acts in that space.
    /// `options` are flags of `kith token grant`.
    pub fn granted(&self, client: &Client, space: &str, options: &str) -> Client {
        self.run(format!("token grant {} --space {space} {options}", client.token).trim_end()).ok();
        client.inside(space)
    }

    /// The id of the space with this name.
    pub async fn space_id(&self, space: &str) -> Id {
        self.kith.access.operator(&space_named(space)).await.unwrap().space
    }

    /// A superuser's connection.
    pub async fn admin(&self) -> PgConnection {
        PgConnection::connect(&self.database_url).await.unwrap()
    }

    /// A superuser's connection to another database of the shared cluster.
    pub async fn admin_of_cluster(&self) -> PgConnection {
        PgConnection::connect(&SHARED_CLUSTER.get().unwrap().url()).await.unwrap()
    }

    /// Runs statements as a superuser, with triggers and foreign keys switched off. Returns the
    /// number of rows affected.
    pub async fn tamper(&self, sql: &str) -> u64 {
        let sql = format!("SET session_replication_role = replica; {sql}");
        execute(&self.database_url, sql).await.unwrap()
    }

    /// Runs one of PostgreSQL's own programs on the database, and returns what it printed.
    pub fn postgres_tool(&self, program: &str, arguments: &[&str]) -> String {
        let mut tool = Command::new(kith::cluster::binaries(None).unwrap().join(program));
        let output = tool.args(arguments).args(["--dbname", &self.database_url]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Makes every batch of erasure cleanup fail, until [`App::resume_cleanup`].
    pub async fn pause_cleanup(&self) {
        self.tamper("REVOKE UPDATE (salt, content) ON kith.event FROM kith_server").await;
    }

    /// Undoes [`App::pause_cleanup`].
    pub async fn resume_cleanup(&self) {
        self.tamper("GRANT UPDATE (salt, content) ON kith.event TO kith_server").await;
    }

    /// A handle for reading the log directly.
    pub fn database(&self) -> kith_log::Database {
        let options: sqlx::postgres::PgConnectOptions = self.database_url.parse().unwrap();
        kith_log::Database::new(options.clone(), options)
    }

    /// The whole log of [`SPACE`].
    pub async fn events(&self) -> Vec<Event> {
        let database = self.database();
        let space = self.space_id(SPACE).await;
        let mut tx = database.read(space).await.unwrap();
        let mut walk = Walk::new(space);
        let mut events = Vec::new();
        while let Some(chunk) = walk.next(&mut tx).await.unwrap() {
            events.extend(chunk);
        }
        events
    }

    /// The position of the last event in [`SPACE`].
    pub async fn head(&self) -> Position {
        Position(self.owner.get("/owner").await.position.unwrap())
    }

    /// Asserts that every space passes verification.
    pub async fn assert_verified(&self) {
        for (space, _) in self.kith.access.spaces().await.unwrap() {
            assert_eq!(self.kith.audit.verify(space).await.unwrap().verdict.fault, None);
        }
    }
}

/// The space with this name in the default tenant.
pub(crate) fn space_named(space: &str) -> Space {
    Space { tenant: "default".into(), name: space.parse().unwrap() }
}

impl Drop for App {
    fn drop(&mut self) {
        self.stop(if self.shared_database.is_some() { Signal::SIGKILL } else { Signal::SIGTERM });
        if let Some((name, cluster)) = self.shared_database.take().zip(SHARED_CLUSTER.get()) {
            let dropping = std::thread::spawn(move || {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
                let sql = format!("DROP DATABASE {name} WITH (FORCE)");
                runtime.unwrap().block_on(execute(&cluster.url(), sql))
            });
            _ = dropping.join();
        }
    }
}

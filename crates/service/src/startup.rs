//! Opening a database: roles, migrations, keys and projections.

use std::{path::PathBuf, sync::Arc};

use kith_log::Database;
use kith_replay::rebuild::{self, Progress};
use sqlx::{ConnectOptions, Connection, Executor, postgres::PgConnectOptions};

use tokio::sync::Semaphore;

use crate::{Error, Kith, Result, erasure, keys::Keys};

#[derive(Clone)]
pub struct Settings {
    /// A login that can take the owner role migrates and rebuilds. One that can only take the
    /// serving role needs a database that is already prepared.
    pub database: PgConnectOptions,
    /// A plainer login for serving, where there is one.
    pub serving: Option<PgConnectOptions>,
    /// Where keys are kept, apart from the database.
    pub keys: PathBuf,
    /// Where erasure receipts are kept, also apart from it.
    pub receipts: PathBuf,
    /// Where uploads wait. Every server and worker of one database needs the same folder.
    pub uploads: PathBuf,
}

impl Kith {
    /// Opens the database, upgrading it if it is of an older version, and applies any erasure receipts
    /// that are newer than it.
    pub async fn open(settings: Settings) -> Result<Kith> {
        let kith = Kith::open_as_it_is(settings).await?;
        kith.catch_up_on_erasures().await?;
        Ok(kith)
    }

    /// What [`Kith::open`] does beyond [`Kith::open_as_it_is`].
    pub async fn catch_up_on_erasures(&self) -> Result<()> {
        self.recover_receipts().await?;
        self.withhold_for_older_erasures().await
    }

    /// Opens it and appends nothing, for checking or mending a log that may be damaged.
    pub async fn open_as_it_is(settings: Settings) -> Result<Kith> {
        Kith::open_with_progress(settings, &|_| ()).await
    }

    /// As [`Kith::open_as_it_is`]. If the projections must be rebuilt first, `report` hears how far that is.
    pub async fn open_with_progress(
        settings: Settings,
        report: &(dyn Fn(Progress) + Sync),
    ) -> Result<Kith> {
        kith_sources::prepare_tls();
        let is_owner = migrate(&settings.database).await?;
        let serving = settings.serving.unwrap_or_else(|| settings.database.clone());
        let database = Database::new(serving, settings.database);
        let applied = sqlx::query_scalar("SELECT max(version) FROM kith.migration");
        let applied: Option<i64> = applied.fetch_one(database.directory()).await?;
        if applied != Some(kith_migrations::LATEST) {
            let advice = "the database is of another version; run `kith rebuild` as its owner role";
            return Err(Error::Setup(advice.into()));
        }
        let keys = Arc::new(Keys::open(&database, &settings.keys).await?);
        if is_owner && let Some(rebuilt) = rebuild::rebuild_if_older(&database, report).await? {
            tracing::debug!(events = rebuilt.events, "built the projections");
        }
        Ok(Kith {
            database,
            keys,
            turnstiles: Arc::default(),
            doorway: Arc::default(),
            queue: Arc::default(),
            receipts: settings.receipts.into(),
            uploads: settings.uploads.into(),
            activity: Arc::default(),
            model: None,
            embedding: Default::default(),
            indexes: Arc::default(),
            erasing: Arc::new(Semaphore::new(erasure::AT_ONCE)),
            process: crate::access::random_id(),
            commits: Default::default(),
            news: Default::default(),
            stopping: Arc::default(),
        })
    }
}

/// Brings the schema up to date if this login may, and says whether it may.
async fn migrate(login: &PgConnectOptions) -> Result<bool> {
    let login = login.clone().options([("client_min_messages", "warning")]);
    let mut connection = login.disable_statement_logging().connect().await?;
    let rights = "SELECT current_setting('server_version_num')::integer,
                      rolsuper OR rolcreaterole OR pg_has_role(to_regrole('kith_owner'), 'USAGE') IS TRUE,
                      to_regnamespace('kith') IS NOT NULL
                  FROM pg_roles WHERE rolname = current_user";
    let (version, is_owner, prepared): (i32, bool, bool) =
        sqlx::query_as(rights).fetch_one(&mut connection).await?;
    if version < 140_000 {
        return Err(Error::Setup("Kith needs PostgreSQL 14 or later".into()));
    }
    if is_owner {
        connection.execute(kith_migrations::ROLES).await?;
        connection.execute("SET ROLE kith_owner").await?;
        let migrated = kith_migrations::migrator().run_direct(None, &mut connection, false).await;
        migrated.map_err(|cause| Error::Setup(format!("cannot migrate the database: {cause}")))?;
    } else if !prepared {
        let advice = "this login cannot prepare the database; give it CREATEROLE, or have an \
                      administrator create the roles kith_owner and kith_server and grant it both";
        return Err(Error::Setup(advice.into()));
    }
    connection.close().await?;
    Ok(is_owner)
}

//! Finds the database, the keys and the other folders that the global options name.

use std::{env, path::PathBuf};

use anyhow::{Context, Result, anyhow};
use kith_service::Settings;

use crate::{
    args::{GlobalOptions, UsageError},
    cluster::Cluster,
};

/// Where this run keeps its data.
pub struct Storage {
    /// What the service needs in order to open.
    pub settings: Settings,
    /// The URL with which an administrator connects to the database.
    pub url: String,
    /// The private database, kept running until this is dropped.
    pub cluster: Option<Cluster>,
}

/// The absolute path of the data directory: `--data`, or else `kith` in `$XDG_DATA_HOME` or in
/// `~/.local/share`.
pub fn data_directory(options: &GlobalOptions) -> Result<PathBuf> {
    let xdg_data_home =
        env::var_os("XDG_DATA_HOME").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let default_parent = xdg_data_home.or_else(|| Some(env::home_dir()?.join(".local/share")));
    let directory = options.data.clone().or(default_parent.map(|dir| dir.join("kith")));
    Ok(std::path::absolute(directory.context("there is no home directory; give --data")?)?)
}

impl Storage {
    /// Uses the database at `--database-url` if that is given, and otherwise starts or joins the
    /// private one.
    pub async fn open(options: &GlobalOptions) -> Result<Storage> {
        let data = data_directory(options)?;
        let (url, cluster) = match &options.database_url {
            Some(url) => (url.clone(), None),
            None => {
                let cluster = Cluster::join(&data, &env::current_exe()?).await?;
                (cluster.url(), Some(cluster))
            }
        };
        // The parser's error is dropped, because it could repeat a password from the URL.
        let database = (url.parse::<sqlx::postgres::PgConnectOptions>().ok())
            .filter(|_| url.starts_with("postgres"))
            .ok_or(anyhow!(UsageError("--database-url must be a postgres:// URL")))?;
        let settings = Settings {
            serving: cluster.as_ref().map(|_| database.clone().username(Cluster::SERVING_LOGIN)),
            database,
            keys: options.keys.clone().unwrap_or_else(|| data.join("keys")),
            uploads: data.join("uploads"),
            receipts: options.receipts.clone().unwrap_or_else(|| data.join("receipts")),
        };
        Ok(Storage { settings, url, cluster })
    }
}

//! Finding the database and the keys that the arguments name.

use std::{env, path::PathBuf};

use anyhow::{Context, Result, anyhow};
use kith_service::Settings;

use crate::{
    cli::{Cli, Usage},
    cluster::Cluster,
};

pub struct Storage {
    pub settings: Settings,
    /// An administrator's URL.
    pub url: String,
    /// The private database, kept running until this is dropped.
    pub cluster: Option<Cluster>,
}

pub fn data_directory(cli: &Cli) -> Result<PathBuf> {
    let shared = env::var_os("XDG_DATA_HOME").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let usual = shared.or_else(|| Some(env::home_dir()?.join(".local/share")));
    let directory = cli.data.clone().or(usual.map(|dir| dir.join("kith")));
    Ok(std::path::absolute(directory.context("there is no home directory; give --data")?)?)
}

impl Storage {
    pub async fn open(cli: &Cli) -> Result<Storage> {
        let data = data_directory(cli)?;
        let (url, cluster) = match &cli.database_url {
            Some(url) => (url.clone(), None),
            None => {
                let cluster = Cluster::join(&data, &env::current_exe()?).await?;
                (cluster.url(), Some(cluster))
            }
        };
        // The parser's own message could repeat a password.
        let database = (url.parse::<sqlx::postgres::PgConnectOptions>().ok())
            .filter(|_| url.starts_with("postgres"))
            .ok_or(anyhow!(Usage("--database-url must be a postgres:// URL")))?;
        let settings = Settings {
            serving: cluster.as_ref().map(|_| database.clone().username(Cluster::SERVING_LOGIN)),
            database,
            keys: cli.keys.clone().unwrap_or_else(|| data.join("keys")),
            uploads: data.join("uploads"),
            receipts: cli.receipts.clone().unwrap_or_else(|| data.join("receipts")),
        };
        Ok(Storage { settings, url, cluster })
    }
}

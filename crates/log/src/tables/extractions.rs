//! `kith.extraction` holds the progress of extraction jobs as JSON. A space has two at most: one that an
//! operator started over stored messages, and one that follows new messages.

use kith_domain::{Id, Position};
use uuid::Uuid;

use crate::{Database, Result};

/// A space whose new messages a job follows.
pub struct FollowedSpace {
    pub space: Id,
    pub head: Position,
}

pub async fn followed_spaces(database: &Database) -> Result<Vec<FollowedSpace>> {
    let query = sqlx::query_as("SELECT * FROM kith.followed_spaces()");
    let rows: Vec<(Uuid, i64)> = query.fetch_all(database.directory()).await?;
    let followed = |(space, head)| FollowedSpace { space: Id(space), head: Position(head) };
    Ok(rows.into_iter().map(followed).collect())
}

/// The JSON of a space's jobs. The job that follows new messages comes last.
pub async fn of_space(database: &Database, space: Id) -> Result<Vec<String>> {
    let sql = "SELECT progress FROM kith.extraction WHERE space = $1 ORDER BY follows";
    let query = sqlx::query_scalar(sql).bind(space.0);
    Ok(query.fetch_all(database.read(space).await?.connection()).await?)
}

/// Stores a job's JSON if it has no row yet, or if its row still holds `expected_json`. Returns whether it
/// did. Of two processes that run the same job, only one can therefore go on.
pub async fn replace(
    database: &Database,
    space: Id,
    follows: bool,
    expected_json: Option<&str>,
    json: &str,
) -> Result<bool> {
    let sql = "INSERT INTO kith.extraction AS row VALUES ($1, $2, $3)
               ON CONFLICT (space, follows) DO UPDATE SET progress = $3 WHERE row.progress = $4";
    let query = sqlx::query(sql).bind(space.0).bind(follows).bind(json).bind(expected_json);
    let mut tx = database.write(&[space]).await?;
    let stored = query.execute(tx.connection()).await?;
    tx.commit().await?;
    Ok(stored.rows_affected() == 1)
}

//! `kith.trace` keeps, for each brief, the ids and offsets of what it showed.

use kith_domain::Id;

use crate::{Database, Result};

/// Stores a trace, and deletes those of the space whose ids are below `oldest_kept`.
///
/// The commit does not wait for the disk. If a crash loses a trace, its client asks for a new brief.
pub async fn insert(
    database: &Database,
    space: Id,
    id: Id,
    plan_json: &str,
    oldest_kept: Id,
) -> Result<()> {
    let sql = "WITH expired AS (DELETE FROM kith.trace WHERE space = $1 AND id < $4)
               INSERT INTO kith.trace SELECT $1, $2, $3 WHERE set_config('synchronous_commit', 'off', true) = 'off'";
    let query = sqlx::query(sql).bind(space.0).bind(id.0).bind(plan_json).bind(oldest_kept.0);
    let mut tx = database.write(&[space]).await?;
    query.execute(tx.connection()).await?;
    tx.commit().await
}

/// The JSON that was stored under a trace's id.
pub async fn find(database: &Database, space: Id, id: Id) -> Result<Option<String>> {
    let sql = "SELECT plan FROM kith.trace WHERE space = $1 AND id = $2";
    let query = sqlx::query_scalar(sql).bind(space.0).bind(id.0);
    Ok(query.fetch_optional(database.read(space).await?.connection()).await?)
}

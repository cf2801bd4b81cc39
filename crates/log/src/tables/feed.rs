//! `kith.feed` records how far the change feed has published each space's log.

use kith_domain::{Id, Position};
use uuid::Uuid;

use crate::{Database, Result};

#[derive(Clone, Copy, Debug)]
pub struct FeedPosition {
    pub space: Id,
    /// The last position that the feed has published.
    pub published: Position,
    /// The last position in the log.
    pub head: Position,
}

/// The position of every space, whether or not the feed has ever run.
pub async fn positions(database: &Database) -> Result<Vec<FeedPosition>> {
    let query = sqlx::query_as("SELECT * FROM kith.feed_positions()");
    let rows: Vec<(Uuid, i64, i64)> = query.fetch_all(database.directory()).await?;
    let position = |(space, published, head)| FeedPosition {
        space: Id(space),
        published: Position(published),
        head: Position(head),
    };
    Ok(rows.into_iter().map(position).collect())
}

/// Sets the published position to `to`, provided that it is still at `from`. Without `from` it is only
/// ever moved back, so that no event is skipped.
pub async fn mark_published(
    database: &Database,
    space: Id,
    from: Option<Position>,
    to: Position,
) -> Result<()> {
    let sql =
        "INSERT INTO kith.feed AS feed VALUES ($1, CASE WHEN $2::bigint IS NULL THEN 0 ELSE $3 END)
               ON CONFLICT (space) DO UPDATE SET position = $3
               WHERE feed.position = $2 OR ($2 IS NULL AND feed.position > $3)";
    let query = sqlx::query(sql).bind(space.0).bind(from.map(|from| from.0)).bind(to.0);
    let mut tx = database.write(&[space]).await?;
    query.execute(tx.connection()).await?;
    tx.commit().await
}

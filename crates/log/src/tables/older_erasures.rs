//! `kith.older_erasures` lists the spaces that had erasures when the database was upgraded to a version
//! with search. A row is deleted once the words that those erasures touched are withheld from search.

use kith_domain::{Id, Position};
use uuid::Uuid;

use crate::{Database, Result, Tx};

pub struct UpgradedSpace {
    pub space: Id,
    /// The head of the log at the time of the upgrade.
    pub upgraded_at: Position,
}

/// Lists the rows of all spaces. Row security would show only one space's, so this calls a function that
/// runs as the tables' owner.
pub async fn pending(database: &Database) -> Result<Vec<UpgradedSpace>> {
    let query = sqlx::query_as("SELECT space, position FROM kith.spaces_with_older_erasures()");
    let rows: Vec<(Uuid, i64)> = query.fetch_all(database.directory()).await?;
    let upgraded =
        |(space, position)| UpgradedSpace { space: Id(space), upgraded_at: Position(position) };
    Ok(rows.into_iter().map(upgraded).collect())
}

pub async fn mark_done(tx: &mut Tx, space: Id) -> Result<()> {
    let query = sqlx::query("DELETE FROM kith.older_erasures WHERE space = $1").bind(space.0);
    query.execute(tx.connection()).await?;
    Ok(())
}

//! `kith.import` has a row for each import that was started and has not completed. The row holds the
//! import's progress as JSON, and says which run may go on with it.
//!
//! A run is known by a random id, the holder. Its hold lasts ten seconds from each time that it saves.

use kith_domain::Id;
use uuid::Uuid;

use crate::{Database, Result, Tx};

/// Names one import's row.
#[derive(Clone, Copy, Debug)]
pub struct ImportKey {
    pub space: Id,
    pub import: Id,
}

pub struct ImportRow {
    pub progress_json: String,
    /// Whether a worker is to run it. An import of paths or IMAP is run only by the command line.
    pub is_for_worker: bool,
    /// Whether a run holds it at this moment.
    pub is_held: bool,
}

/// The imports of all spaces that workers are to run, oldest first.
pub async fn for_workers(database: &Database) -> Result<Vec<ImportKey>> {
    let sql = "SELECT space, id FROM kith.live_imports() WHERE for_worker ORDER BY id";
    let rows: Vec<(Uuid, Uuid)> = sqlx::query_as(sql).fetch_all(database.directory()).await?;
    let key = |(space, import)| ImportKey { space: Id(space), import: Id(import) };
    Ok(rows.into_iter().map(key).collect())
}

type Query<'q> = sqlx::query::Query<'q, sqlx::Postgres, sqlx::postgres::PgArguments>;

impl ImportKey {
    /// Starts a statement in which `$1` is the space and `$2` is the import.
    fn query<'q>(self, sql: &'static str) -> Query<'q> {
        sqlx::query(sql).bind(self.space.0).bind(self.import.0)
    }

    pub async fn read(self, tx: &mut Tx) -> Result<Option<ImportRow>> {
        let sql = "SELECT progress, for_worker, held_until > clock_timestamp() FROM kith.import WHERE space = $1 AND id = $2";
        let query = sqlx::query_as(sql).bind(self.space.0).bind(self.import.0);
        let row = query.fetch_optional(tx.connection()).await?;
        Ok(row.map(|(progress_json, is_for_worker, is_held)| ImportRow {
            progress_json,
            is_for_worker,
            is_held,
        }))
    }

    /// Creates the row with `first_progress_json`, or else keeps the progress that it has. Unless
    /// `keeps_hold`, any run's hold on it ends.
    pub async fn upsert(
        self,
        tx: &mut Tx,
        first_progress_json: &str,
        is_for_worker: bool,
        keeps_hold: bool,
    ) -> Result<()> {
        let sql = "INSERT INTO kith.import AS row (space, id, for_worker, progress) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (space, id) DO UPDATE SET for_worker = $3,
                       held_until = CASE WHEN $5 THEN row.held_until ELSE '-infinity' END";
        let query = self.query(sql).bind(is_for_worker).bind(first_progress_json).bind(keeps_hold);
        query.execute(tx.connection()).await?;
        Ok(())
    }

    /// Gives the import to `holder`, taking it from any other run.
    pub async fn claim(self, tx: &mut Tx, holder: Id) -> Result<()> {
        let sql = "UPDATE kith.import SET holder = $3, held_until = clock_timestamp() + '10 s' WHERE space = $1 AND id = $2";
        self.query(sql).bind(holder.0).execute(tx.connection()).await?;
        Ok(())
    }

    /// Saves progress and renews the hold. Returns `false` if another run has taken the import over.
    pub async fn save(self, tx: &mut Tx, holder: Id, progress_json: &str) -> Result<bool> {
        let sql = "UPDATE kith.import SET progress = $4, held_until = clock_timestamp() + '10 s'
                   WHERE space = $1 AND id = $2 AND holder = $3";
        let query = self.query(sql).bind(holder.0).bind(progress_json);
        Ok(query.execute(tx.connection()).await?.rows_affected() == 1)
    }

    pub async fn delete(self, tx: &mut Tx) -> Result<()> {
        let query = self.query("DELETE FROM kith.import WHERE space = $1 AND id = $2");
        query.execute(tx.connection()).await?;
        Ok(())
    }
}

//! Storing the embedding vectors of passages, by which search matches meaning.
//!
//! Vectors are a cache. They are not in the log, a rebuild does not touch them, and any that are
//! missing can be made again.
//!
//! Storing and deleting take the same lock for each space, which gives two guarantees. The serial
//! numbers of a space's vectors rise in the order of their commits, so a reader can ask for those
//! after the last one that it has. And a vector of erased words cannot be stored after the erasure
//! has deleted that record's vectors.

use kith_domain::{Id, Kind, Position};
use kith_log::{Database, Result, Tx};
use kith_recall::index::StoredVector;
use sqlx::Row;
use uuid::Uuid;

use crate::{VERSION, sql::Sql};

/// The vector of one passage, ready to be stored.
pub struct NewVector {
    /// The message, claim or summary that has the passage.
    pub record: Id,
    /// A hash of the passage's words, which tells it from the record's other passages.
    pub digest: i64,
    /// The quantised vector.
    pub bytes: Vec<u8>,
}

/// Takes the lock on a space's vectors, which is held until the transaction ends.
async fn lock(tx: &mut Tx, space: Id) -> Result<()> {
    let query =
        sqlx::query("SELECT pg_advisory_xact_lock(hashtextextended('kith vectors ' || $1, 0))");
    query.bind(space.0).execute(tx.connection()).await?;
    Ok(())
}

/// Passes to `visit` each of a model's vectors whose serial number is above `serial`, oldest first.
pub(crate) async fn read_after(
    tx: &mut Tx,
    space: Id,
    model: Uuid,
    serial: i64,
    mut visit: impl FnMut(StoredVector),
) -> Result<()> {
    let mut sql = Sql::default();
    let text = format!(
        "SELECT record, digest, serial, bytes FROM kith.vector
         WHERE space = {} AND model = {} AND serial > {} ORDER BY serial",
        sql.bind(space.0),
        sql.bind(model),
        sql.bind(serial),
    );
    sql.for_each_row(tx, text, |row| {
        visit(StoredVector {
            record: Id(row.try_get(0)?),
            digest: row.try_get(1)?,
            serial: row.try_get(2)?,
            bytes: row.try_get(3)?,
        });
        Ok(())
    })
    .await
}

/// Stores vectors that were made from text read at the position `read_at`, and returns how many of
/// them were new.
///
/// It stores none while an erasure is being cleaned up, or if any content was blanked after
/// `read_at`, because the text may be among what was erased.
pub async fn store(
    database: &Database,
    space: Id,
    model: Uuid,
    read_at: Position,
    vectors: &[NewVector],
) -> Result<u64> {
    let mut tx = database.write(&[space]).await?;
    // The commit need not wait for the disk, because vectors that a crash loses are made again.
    tx.script("SET LOCAL synchronous_commit = off".into()).await?;
    lock(&mut tx, space).await?;
    let sql = "INSERT INTO kith.vector (space, model, record, digest, bytes)
               SELECT $1, $2, * FROM unnest($3::uuid[], $4::bigint[], $5::bytea[])
               WHERE (SELECT cardinality(erasing) = 0 FROM kith.head WHERE space = $1)
               AND NOT EXISTS (SELECT FROM kith.event WHERE space = $1 AND position > $6 AND kind = $7)
               ON CONFLICT DO NOTHING";
    let insert = sqlx::query(sql)
        .bind(space.0)
        .bind(model)
        .bind(vectors.iter().map(|vector| vector.record.0).collect::<Vec<_>>())
        .bind(vectors.iter().map(|vector| vector.digest).collect::<Vec<_>>())
        .bind(vectors.iter().map(|vector| vector.bytes.as_slice()).collect::<Vec<_>>())
        .bind(read_at.0)
        .bind(Kind::Blanking as i16);
    let stored = insert.execute(tx.connection()).await?.rows_affected();
    tx.commit().await?;
    Ok(stored)
}

/// Deletes the vectors of some records, whichever model made them.
pub async fn delete(tx: &mut Tx, space: Id, records: &[Id]) -> Result<()> {
    lock(tx, space).await?;
    let query = sqlx::query("DELETE FROM kith.vector WHERE space = $1 AND record = ANY($2)");
    let records: Vec<Uuid> = records.iter().map(|record| record.0).collect();
    query.bind(space.0).bind(records).execute(tx.connection()).await?;
    Ok(())
}

/// Records that every passage of a space up to `position` has a vector from `model`. The mark holds
/// only for this projection version, because another version may cut passages differently.
pub async fn mark_complete(
    database: &Database,
    space: Id,
    model: Uuid,
    position: Position,
) -> Result<()> {
    let mut tx = database.write(&[space]).await?;
    tx.script("SET LOCAL synchronous_commit = off".into()).await?;
    let sql = "INSERT INTO kith.embedded VALUES ($1, $2, $3, $4)
               ON CONFLICT (space, model, projection) DO UPDATE SET position = $4";
    let query = sqlx::query(sql).bind(space.0).bind(model).bind(VERSION).bind(position.0);
    query.execute(tx.connection()).await?;
    tx.commit().await
}

/// The spaces that may have passages with no vector from `model`, because their logs go beyond what
/// [`mark_complete`] has recorded.
pub async fn incomplete_spaces(database: &Database, model: Uuid) -> Result<Vec<Id>> {
    let query = sqlx::query_scalar("SELECT * FROM kith.spaces_to_embed($1, $2)");
    let spaces: Vec<Uuid> = query.bind(model).bind(VERSION).fetch_all(database.directory()).await?;
    Ok(spaces.into_iter().map(Id).collect())
}

//! The stored vectors of passages. They are a cache beside the projections, and outside the log.
//!
//! Storing and deleting take one lock for each space. So serials rise in the order of commits, and a
//! vector of words that an erasure has reached can never be stored after that erasure deleted it.

use kith_domain::{Id, Kind, Position};
use kith_log::{Database, Result, Tx};
use kith_recall::index::StoredVector;
use sqlx::Row;
use uuid::Uuid;

use crate::{VERSION, sql::Sql};

/// A vector to be stored.
pub struct NewVector {
    pub record: Id,
    /// The digest of the passage's words.
    pub digest: i64,
    pub bytes: Vec<u8>,
}

async fn lock(tx: &mut Tx, space: Id) -> Result<()> {
    let query =
        sqlx::query("SELECT pg_advisory_xact_lock(hashtextextended('kith vectors ' || $1, 0))");
    query.bind(space.0).execute(tx.connection()).await?;
    Ok(())
}

pub(crate) async fn read_after(
    tx: &mut Tx,
    space: Id,
    model: Uuid,
    serial: i64,
    mut take: impl FnMut(StoredVector),
) -> Result<()> {
    let mut sql = Sql::default();
    let text = format!(
        "SELECT record, digest, serial, bytes FROM kith.vector
         WHERE space = {} AND model = {} AND serial > {} ORDER BY serial",
        sql.arg(space.0),
        sql.arg(model),
        sql.arg(serial),
    );
    sql.each_row(tx, text, |row| {
        take(StoredVector {
            record: Id(row.try_get(0)?),
            digest: row.try_get(1)?,
            serial: row.try_get(2)?,
            bytes: row.try_get(3)?,
        });
        Ok(())
    })
    .await
}

/// Stores vectors of words that were read at a position, and returns how many were new. It stores
/// none if an erasure has begun since.
pub async fn store(
    database: &Database,
    space: Id,
    model: Uuid,
    read_at: Position,
    vectors: &[NewVector],
) -> Result<u64> {
    let mut tx = database.write(&[space]).await?;
    // Vectors that a crash loses are made again.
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

/// Deletes the vectors of some records, of every model.
pub async fn delete(tx: &mut Tx, space: Id, records: &[Id]) -> Result<()> {
    lock(tx, space).await?;
    let query = sqlx::query("DELETE FROM kith.vector WHERE space = $1 AND record = ANY($2)");
    let records: Vec<Uuid> = records.iter().map(|record| record.0).collect();
    query.bind(space.0).bind(records).execute(tx.connection()).await?;
    Ok(())
}

/// Notes that every passage up to a position has its vector.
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

/// The spaces that have been written to since they were marked complete.
pub async fn incomplete_spaces(database: &Database, model: Uuid) -> Result<Vec<Id>> {
    let query = sqlx::query_scalar("SELECT * FROM kith.spaces_to_embed($1, $2)");
    let spaces: Vec<Uuid> = query.bind(model).bind(VERSION).fetch_all(database.directory()).await?;
    Ok(spaces.into_iter().map(Id).collect())
}

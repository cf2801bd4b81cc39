//! Reading events, and turning a cutoff into a position.

use kith_domain::{Id, Instant, Position};
use sqlx::{Row, postgres::PgRow};
use uuid::Uuid;

use crate::{Content, Envelope, Event, Hash, Result, Tx};

/// Events fetched at a time by callers that walk a whole log.
pub const CHUNK: usize = 5_000;

fn event(row: PgRow) -> sqlx::Result<Event> {
    let envelope = Envelope {
        space: Id(row.try_get(0)?),
        position: Position(row.try_get(1)?),
        epoch: row.try_get(2)?,
        recorded_at: Instant(row.try_get(3)?),
        record: Id(row.try_get(4)?),
        command: Id(row.try_get(5)?),
        actor: Id(row.try_get(6)?),
        revision: row.try_get::<i32, _>(7)? as u32,
        step: row.try_get::<i32, _>(8)? as u32,
        kind: row.try_get(9)?,
        version: row.try_get(10)?,
        ends_command: row.try_get(11)?,
    };
    // Damaged values are read as they are, so that `verify` can name the position.
    let hash = |column| Ok::<_, sqlx::Error>(Hash::try_from(row.try_get::<&[u8], _>(column)?));
    let content = match (row.try_get::<Option<_>, _>(14)?, row.try_get::<Option<_>, _>(15)?) {
        (None, None) => None,
        (salt, bytes) => {
            Some(Content { salt: salt.unwrap_or_default(), bytes: bytes.unwrap_or_default() })
        }
    };
    let digest = hash(12)?.unwrap_or_default();
    let hash = hash(13)?.unwrap_or_default();
    Ok(Event { envelope, digest, hash, content })
}

/// Up to `limit` events in `(after, through]`, in order.
pub async fn range(
    tx: &mut Tx,
    space: Id,
    (after, through): (Position, Position),
    limit: usize,
) -> Result<Vec<Event>> {
    let sql = "SELECT * FROM kith.event WHERE space = $1 AND position > $2 AND position <= $3
               ORDER BY position LIMIT $4";
    let query = sqlx::query(sql).bind(space.0).bind(after.0).bind(through.0).bind(limit as i64);
    Ok(query.try_map(event).fetch_all(tx.connection()).await?)
}

/// The events at some positions, in the same order.
pub async fn at(tx: &mut Tx, space: Id, positions: &[Position]) -> Result<Vec<Event>> {
    let sql = "SELECT e.* FROM unnest($2::bigint[]) AS wanted, LATERAL (
                   SELECT * FROM kith.event WHERE space = $1 AND position = wanted LIMIT 1) e";
    let query =
        sqlx::query(sql).bind(space.0).bind(positions.iter().map(|at| at.0).collect::<Vec<_>>());
    Ok(query.try_map(event).fetch_all(tx.connection()).await?)
}

/// Every revision up to `through` of the given records, by record and then revision.
pub async fn of_records(
    tx: &mut Tx,
    space: Id,
    records: &[Id],
    through: Position,
) -> Result<Vec<Event>> {
    let sql = "SELECT e.* FROM unnest($2::uuid[]) AS wanted, LATERAL (
                   SELECT * FROM kith.event WHERE space = $1 AND record = wanted
                   ORDER BY revision OFFSET 0) e
               WHERE e.position <= $3";
    let records: Vec<Uuid> = records.iter().map(|record| record.0).collect();
    let query = sqlx::query(sql).bind(space.0).bind(records).bind(through.0);
    Ok(query.try_map(event).fetch_all(tx.connection()).await?)
}

/// The next records after `after` in id order, each with every revision up to `through`.
/// Also returns the last id covered, which is [`Id::MAX`] at the end.
pub async fn next_records(
    tx: &mut Tx,
    space: Id,
    after: Id,
    through: Position,
) -> Result<(Vec<Event>, Id)> {
    let sql = "SELECT * FROM kith.event WHERE space = $1 AND record > $2
               ORDER BY record, revision LIMIT $3";
    let query = sqlx::query(sql).bind(space.0).bind(after.0).bind(CHUNK as i64);
    let mut events = query.try_map(event).fetch_all(tx.connection()).await?;
    let mut covered = Id::MAX;
    if let Some(last) = events.get(CHUNK - 1) {
        covered = last.envelope.record;
        events.retain(|event| event.envelope.record != covered);
        events.extend(of_records(tx, space, &[covered], through).await?);
    }
    events.retain(|event| event.envelope.position <= through);
    Ok((events, covered))
}

/// The end of the last command recorded at or before a time.
pub async fn position_at(tx: &mut Tx, space: Id, time: Instant) -> Result<Position> {
    let sql = "SELECT position FROM kith.event WHERE space = $1 AND recorded_at <= $2
               AND ends_command ORDER BY recorded_at DESC LIMIT 1";
    let query = sqlx::query_scalar(sql).bind(space.0).bind(time.0);
    Ok(Position(query.fetch_optional(tx.connection()).await?.unwrap_or(0)))
}

/// The end and time of the last command that is whole at `position`.
pub async fn round_down(tx: &mut Tx, space: Id, position: Position) -> Result<(Position, Instant)> {
    let sql = "SELECT position, recorded_at FROM kith.event WHERE space = $1 AND position = (
                   SELECT CASE WHEN ends_command THEN position ELSE position - step - 1 END
                   FROM kith.event WHERE space = $1 AND position = $2)";
    let query = sqlx::query_as(sql).bind(space.0).bind(position.0);
    let (position, time) = query.fetch_optional(tx.connection()).await?.unwrap_or_default();
    Ok((Position(position), Instant(time)))
}

/// How many events up to a position have been blanked.
pub async fn blanked(tx: &mut Tx, space: Id, through: Position) -> Result<u64> {
    let sql =
        "SELECT count(*) FROM kith.event WHERE space = $1 AND position <= $2 AND content IS NULL";
    let count: i64 =
        sqlx::query_scalar(sql).bind(space.0).bind(through.0).fetch_one(tx.connection()).await?;
    Ok(count as u64)
}

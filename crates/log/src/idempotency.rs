//! What is kept of a write so that its retry can be recognised: positions, ids and hashes.

use kith_domain::{Id, Position};
use uuid::Uuid;

use crate::{Event, Hash, Result, Tx};

#[derive(Clone, Debug)]
pub struct Attempt {
    pub space: Id,
    pub key: Hash,
    pub first: Position,
    pub last: Position,
    pub fingerprint: Hash,
    pub outcome: String,
}

/// A request's hash, salted by all of its events. `None` once any of them is blanked.
pub fn fingerprint(events: &[Event], request: &Hash) -> Option<Hash> {
    let mut hasher = blake3::Hasher::new();
    for event in events {
        hasher.update(&event.content.as_ref()?.salt);
    }
    Some(hasher.update(request).finalize().into())
}

/// The stored attempts among the given spaces and keys.
pub async fn find(tx: &mut Tx, keys: &[(Id, Hash)]) -> Result<Vec<Attempt>> {
    let sql = "SELECT i.* FROM unnest($1::uuid[], $2::bytea[]) AS q(space, key), LATERAL (
                   SELECT * FROM kith.idempotency WHERE space = q.space AND key = q.key LIMIT 1) i";
    let rows: Vec<(Uuid, Hash, i64, i64, Hash, String)> = sqlx::query_as(sql)
        .bind(keys.iter().map(|(space, _)| space.0).collect::<Vec<_>>())
        .bind(keys.iter().map(|(_, key)| &key[..]).collect::<Vec<_>>())
        .fetch_all(tx.connection())
        .await?;
    let attempts = rows.into_iter().map(|(space, key, first, last, fingerprint, outcome)| {
        let first = Position(first);
        let last = Position(last);
        Attempt { space: Id(space), key, first, last, fingerprint, outcome }
    });
    Ok(attempts.collect())
}

pub async fn store(tx: &mut Tx, attempts: &[Attempt]) -> Result<()> {
    if attempts.is_empty() {
        return Ok(());
    }
    let sql = "INSERT INTO kith.idempotency SELECT * FROM unnest(
                   $1::uuid[], $2::bytea[], $3::bigint[], $4::bigint[], $5::bytea[], $6::text[])";
    sqlx::query(sql)
        .bind(attempts.iter().map(|a| a.space.0).collect::<Vec<_>>())
        .bind(attempts.iter().map(|a| &a.key[..]).collect::<Vec<_>>())
        .bind(attempts.iter().map(|a| a.first.0).collect::<Vec<_>>())
        .bind(attempts.iter().map(|a| a.last.0).collect::<Vec<_>>())
        .bind(attempts.iter().map(|a| &a.fingerprint[..]).collect::<Vec<_>>())
        .bind(attempts.iter().map(|a| a.outcome.as_str()).collect::<Vec<_>>())
        .execute(tx.connection())
        .await?;
    Ok(())
}

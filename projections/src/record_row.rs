//! Decoding a row of the `record` table into the revision that it stores.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use kith_domain::{Id, Instant, Kind, Position, Revision, Sensitivity};
use kith_log::Result;
use sqlx::{Row, postgres::PgRow};

/// The columns that [`decode`] reads by their numbers, for a `record` table with the alias `r`.
pub(crate) const COLUMNS: &str = "r.space, r.record, r.revision, r.from_position, r.recorded_at, r.kind, r.version, r.level, r.content";

/// The policies that this process has parsed. Nearly every request needs its space's policy, and a
/// policy is large, so parsing it every time would be costly.
static POLICY_CACHE: LazyLock<Mutex<HashMap<PolicyKey, Arc<Revision>>>> =
    LazyLock::new(Mutex::default);

/// The cache is emptied when it holds this many policies and another is needed.
const MAX_CACHED_POLICIES: usize = 256;

/// Identifies one revision of a policy. It uses the time and not the position, because positions
/// are used again after a backup is restored.
#[derive(PartialEq, Eq, Hash)]
struct PolicyKey {
    record: Id,
    recorded_at: Instant,
}

/// Decodes a row that begins with [`COLUMNS`]. The revision gets the row's `level`, which is higher
/// than the sensitivity in its content if a later revision raised it.
pub(crate) fn decode(row: &PgRow) -> Result<Arc<Revision>> {
    let id = Id(row.try_get(1)?);
    let number = row.try_get::<i64, _>(2)? as u32;
    let position = Position(row.try_get(3)?);
    let recorded_at = Instant(row.try_get(4)?);
    let kind = row.try_get(5)?;
    let version = row.try_get(6)?;
    let parse = || -> Result<Arc<Revision>> {
        let content = row.try_get(8)?;
        let mut revision =
            Revision::decode((id, number), (position, recorded_at), (kind, version), content)?;
        revision.level = Sensitivity::from_rank(row.try_get(7)?);
        Ok(Arc::new(revision))
    };
    if kind != Kind::Policy as i16 {
        return parse();
    }
    let key = PolicyKey { record: id, recorded_at };
    let mut policies = POLICY_CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(policy) = policies.get(&key) {
        return Ok(policy.clone());
    }
    if policies.len() >= MAX_CACHED_POLICIES {
        policies.clear();
    }
    Ok(policies.entry(key).or_insert(parse()?).clone())
}

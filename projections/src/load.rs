//! Answering the lookups that partial states are missing, for any number of spaces at once.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use kith_domain::{Id, Instant, Key, Kind, Lookup, Position, Revision, Sensitivity, State};
use kith_log::{Result, Tx, erasure::Hidden};
use sqlx::{Row, postgres::PgRow};
use uuid::Uuid;

use crate::{schema::LIVE, sql::Sql};

pub(crate) const COLUMNS: &str = "r.space, r.record, r.revision, r.from_position, r.recorded_at, r.kind, r.version, r.level, r.content";

/// Parsed policies, by record and time. Nearly every request needs one, and they are large.
static POLICIES: LazyLock<Mutex<Policies>> = LazyLock::new(Mutex::default);
type Policies = HashMap<(Id, Instant), Arc<Revision>>;
const CACHED_POLICIES: usize = 256;

/// A partial state, and where its records are to be found.
pub struct Wanted<'a> {
    pub space: Id,
    pub hidden: &'a Hidden,
    pub state: &'a mut State,
}

/// Supplies what the states are missing as of `position`. Returns whether anything was.
pub async fn missing(tx: &mut Tx, position: Position, states: Vec<Wanted<'_>>) -> Result<bool> {
    let mut asked: Vec<_> = states.into_iter().map(|w| (w.state.take_missing(), w)).collect();
    asked.retain(|(lookups, _)| !lookups.is_empty());
    if asked.is_empty() {
        return Ok(false);
    }
    let lookups = asked.iter().flat_map(|(lookups, w)| lookups.iter().map(|l| (w.space, *l)));
    let erasures: Vec<Id> = asked.iter().flat_map(|(_, w)| &w.hidden.erasures).copied().collect();
    let (sql, text) = statement(position, &erasures, lookups);
    let mut found: HashMap<Uuid, Vec<Arc<Revision>>> = HashMap::new();
    let rows = if text.is_empty() { Vec::new() } else { sql.rows(tx, text).await? };
    for row in rows {
        found.entry(row.try_get(0)?).or_default().push(revision(&row)?);
    }
    for (lookups, wanted) in asked {
        for lookup in &lookups {
            if let Lookup::Doomed(key) = *lookup
                && is_doomed(tx, wanted.space, &wanted.hidden.erasures, key).await?
            {
                wanted.state.supply_doomed(key);
            }
        }
        let mut found = found.remove(&wanted.space.0).unwrap_or_default();
        found.retain(|revision| {
            !wanted.hidden.everything || revision.kind() as i16 >= Kind::FIRST_LASTING
        });
        wanted.state.supply(&lookups, found);
    }
    Ok(true)
}

async fn is_doomed(tx: &mut Tx, space: Id, erasures: &[Id], key: Key) -> Result<bool> {
    let mut sql = Sql::default();
    let text = format!(
        "SELECT true FROM {LIVE}.lookup l WHERE space = {} AND key = {} AND NOT (true{}) LIMIT 1",
        sql.arg(space.0),
        sql.arg(key.0),
        sql.not_doomed("l", erasures),
    );
    Ok(!sql.rows(tx, text).await?.is_empty())
}

fn statement(
    position: Position,
    erasures: &[Id],
    lookups: impl Iterator<Item = (Id, Lookup)>,
) -> (Sql, String) {
    let mut by_path: [(Vec<Uuid>, Vec<Uuid>, Vec<i16>); 4] = Default::default();
    for (space, lookup) in lookups {
        let (path, id, kind) = match lookup {
            Lookup::Record(id) => (0, id.0, 0),
            Lookup::Family(id) => (1, id.0, 0),
            Lookup::Referrers(id, kind) => (2, id.0, kind as i16),
            Lookup::Key(key) => (3, key.0, 0),
            Lookup::Doomed(_) => continue,
        };
        by_path[path].0.push(space.0);
        by_path[path].1.push(id);
        by_path[path].2.push(kind);
    }
    let mut sql = Sql::default();
    sql.arg(position.0);
    let in_force = "space = q.space AND from_position <= $1 AND to_position > $1";
    let via = |index: &str, order: &str| {
        format!(
            "(SELECT record, from_position FROM {LIVE}.{index} AND {in_force}
              ORDER BY {order} OFFSET 0) hit,
             LATERAL (SELECT * FROM {LIVE}.record WHERE space = q.space AND record = hit.record
                      AND from_position = hit.from_position LIMIT 1)"
        )
    };
    let paths = [
        format!(
            "(SELECT * FROM {LIVE}.record WHERE record = q.id AND {in_force}
              ORDER BY from_position DESC LIMIT 1)"
        ),
        format!("(SELECT * FROM {LIVE}.record WHERE family = q.id AND {in_force} OFFSET 0)"),
        via("dependency WHERE target = q.id AND kind = q.kind", "from_position"),
        via("lookup WHERE key = q.id", "record"),
    ];
    let mut selects = Vec::new();
    let not_doomed = sql.not_doomed("r", erasures);
    for (path, (spaces, ids, kinds)) in paths.iter().zip(by_path) {
        if !ids.is_empty() {
            let arrays = [sql.arg(spaces), sql.arg(ids), sql.arg(kinds)].join(",");
            selects.push(format!(
                "SELECT {COLUMNS} FROM unnest({arrays}) q(space, id, kind), LATERAL {path} r
                 WHERE true{not_doomed}"
            ));
        }
    }
    (sql, selects.join(" UNION ALL "))
}

/// Reads a row of [`COLUMNS`].
pub(crate) fn revision(row: &PgRow) -> Result<Arc<Revision>> {
    let id = Id(row.try_get(1)?);
    let number = row.try_get::<i64, _>(2)? as u32;
    let position = Position(row.try_get(3)?);
    let time = Instant(row.try_get(4)?);
    let kind = row.try_get(5)?;
    let version = row.try_get(6)?;
    let decode = || -> Result<Arc<Revision>> {
        let mut revision =
            Revision::decode((id, number), (position, time), (kind, version), row.try_get(8)?)?;
        revision.level = Sensitivity::from_rank(row.try_get(7)?);
        Ok(Arc::new(revision))
    };
    if kind != Kind::Policy as i16 {
        return decode();
    }
    let mut policies = POLICIES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(policy) = policies.get(&(id, time)) {
        return Ok(policy.clone());
    }
    if policies.len() >= CACHED_POLICIES {
        policies.clear();
    }
    Ok(policies.entry((id, time)).or_insert(decode()?).clone())
}

//! Rebuilding the projections while Kith serves: fill a second schema, catch up, and swap.
//!
//! Nothing touches the live schema before the swap, which is one transaction, so a rebuild
//! that is killed leaves only a second schema for the next one to drop.

use std::{collections::HashMap, time::Duration};

use kith_domain::{Id, Kind, Position, Record};
use kith_log::{Database, Error, Head, Result, Tx, read};
use kith_projections::{
    VERSION,
    fold::Rows,
    schema::{self, LIVE, NEXT, Table},
    store,
};
use serde::Serialize;
use sqlx::AssertSqlSafe;
use tokio::sync::{mpsc, oneshot};

#[allow(deprecated)]
pub use crate::compat::ensure_current;

/// The swap is tried once a round of catching up finds no more events than this.
const CLOSE_ENOUGH: i64 = 500;
const MAX_ROUNDS: usize = 20;
/// Requests queue behind a waiting lock, so the wait is kept short and tried again.
const LOCK_TIMEOUT: &str = "SET LOCAL lock_timeout = '250ms'";
const LOCK_PAUSE: Duration = Duration::from_millis(500);
const LOCK_ATTEMPTS: usize = 1_200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Folding { done: u64, total: u64 },
    Indexing,
    CatchingUp,
    Swapping,
}

#[derive(Debug, Default, Serialize)]
pub struct Rebuilt {
    pub spaces: usize,
    pub events: u64,
    pub rows: u64,
    /// The live tables that differed from the rebuilt ones. `None` if there were none to compare.
    pub differing_tables: Option<Vec<&'static str>>,
}

/// How far the second schema has got in each space.
type Folded = HashMap<Id, Position>;

/// Rebuilds if the projections are missing or older than this binary's.
pub async fn rebuild_if_older(
    database: &Database,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Option<Rebuilt>> {
    if live_version(&mut database.maintain(false).await?).await? >= VERSION {
        return Ok(None);
    }
    let _turn = take_turn(database).await?;
    // Another server may have done it while this one waited.
    if live_version(&mut database.maintain(false).await?).await? >= VERSION {
        return Ok(None);
    }
    run(database, report).await.map(Some)
}

pub async fn rebuild(database: &Database, report: &(dyn Fn(Progress) + Sync)) -> Result<Rebuilt> {
    let _turn = take_turn(database).await?;
    run(database, report).await
}

async fn run(database: &Database, report: &(dyn Fn(Progress) + Sync)) -> Result<Rebuilt> {
    let mut tx = database.maintain(false).await?;
    let version = live_version(&mut tx).await?;
    if version > VERSION {
        return Err(Error::ProjectionVersion(version));
    }
    let heads = Head::all(&mut tx).await?;
    drop(tx);
    let tables: String = Table::ALL.iter().map(|table| table.create(NEXT)).collect();
    let fresh = format!("DROP SCHEMA IF EXISTS {NEXT} CASCADE; CREATE SCHEMA {NEXT}; {tables}");
    briefly(database, &fresh).await?;
    let mut rebuilt = fill(database, &heads, report).await?;
    report(Progress::Indexing);
    index(database, rebuilt.rows).await?;
    report(Progress::CatchingUp);
    let mut folded: Folded = heads.iter().map(|head| (head.space, head.position)).collect();
    let mut tx = database.maintain(true).await?;
    catch_up(&mut tx, &mut folded).await?;
    if version == VERSION {
        pace(database, &mut tx).await?;
        rebuilt.differing_tables = Some(compare(&mut tx).await?);
    }
    tx.commit().await?;
    report(Progress::Swapping);
    swap(database, &mut folded).await?;
    rebuilt.spaces = folded.len();
    Ok(rebuilt)
}

/// Waits until no other rebuild runs. The turn lasts as long as the transaction.
async fn take_turn(database: &Database) -> Result<Tx> {
    let mut tx = database.maintain(false).await?;
    tx.script("SELECT pg_advisory_xact_lock(hashtext('kith rebuild'))".into()).await?;
    Ok(tx)
}

/// The version of the live projections, or 0 if a table is missing.
async fn live_version(tx: &mut Tx) -> Result<i32> {
    let sql = "SELECT CASE WHEN version > $2 OR (SELECT every(to_regclass(name) IS NOT NULL)
                   FROM unnest($1::text[]) name) THEN version ELSE 0 END FROM kith.projection";
    let names: Vec<_> = Table::ALL.iter().map(|table| format!("{LIVE}.{}", table.name())).collect();
    Ok(sqlx::query_scalar(sql).bind(names).bind(VERSION).fetch_one(tx.connection()).await?)
}

/// Copies the fold of every log, up to its head, into the bare tables.
async fn fill(
    database: &Database,
    heads: &[Head],
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Rebuilt> {
    let (sender, mut chunks) = mpsc::channel(2);
    let folding = tokio::spawn(fold_all(database.clone(), heads.to_vec(), sender));
    let total = heads.iter().map(|head| head.position.0 as u64).sum();
    let mut rebuilt = Rebuilt::default();
    let mut tx = database.maintain(false).await?;
    while let Some(chunk) = chunks.recv().await {
        for (table, data) in chunk.tables {
            let statement = format!("COPY {NEXT}.{} FROM STDIN (FORMAT binary)", table.name());
            let mut copy = tx.connection().copy_in_raw(&statement).await?;
            copy.send(data).await?;
            rebuilt.rows += copy.finish().await?;
        }
        rebuilt.events += chunk.events;
        report(Progress::Folding { done: rebuilt.events, total });
    }
    folding.await.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))?;
    tx.commit().await?;
    Ok(rebuilt)
}

struct Chunk {
    events: u64,
    tables: Vec<(Table, Vec<u8>)>,
    /// Dropped once the chunk is stored.
    _storing: oneshot::Sender<()>,
}

/// Reads by record, so that each row's interval is known before it is written
/// and memory does not grow with the log.
async fn fold_all(database: Database, heads: Vec<Head>, chunks: mpsc::Sender<Chunk>) -> Result<()> {
    let mut tx = database.maintain(false).await?;
    for head in heads {
        let mut after = Id::NIL;
        while after != Id::MAX {
            let events;
            (events, after) = read::next_records(&mut tx, head.space, after, head.position).await?;
            let rows = Rows::of_records(&events)?;
            let filled = Table::ALL.iter().filter(|table| !rows.of(**table).is_empty());
            let tables = filled.map(|table| (*table, store::copy_data(rows.of(*table)))).collect();
            let (_storing, stored) = oneshot::channel();
            if chunks.send(Chunk { events: events.len() as u64, tables, _storing }).await.is_err() {
                return Ok(());
            }
            // Folding and storing by turns keeps to one processor.
            if database.is_in_demand().await? {
                _ = stored.await;
            }
        }
    }
    Ok(())
}

async fn index(database: &Database, rows: u64) -> Result<()> {
    let mut tx = database.maintain(false).await?;
    let settings = "SET LOCAL maintenance_work_mem = '128MB'; SET LOCAL enable_seqscan = on";
    tx.script(settings.into()).await?;
    for table in Table::ALL {
        pace(database, &mut tx).await?;
        tx.script(table.create_indexes(NEXT) + &table.protect(NEXT)).await?;
        // Statistics of a tiny table would mislead the planner once it has grown.
        if rows > 100_000 {
            tx.script(format!("ANALYZE {NEXT}.{}", table.name())).await?;
        }
    }
    tx.script(schema::word_lookup(NEXT)).await?;
    tx.commit().await?;
    let [declare, validate] = schema::same_space_key(NEXT);
    briefly(database, &declare).await?;
    let mut tx = database.maintain(false).await?;
    pace(database, &mut tx).await?;
    tx.script(format!("{settings}; {validate}")).await?;
    tx.commit().await
}

/// Keeps the statements that follow to one processor, while clients are waiting for answers.
async fn pace(database: &Database, tx: &mut Tx) -> Result<()> {
    let workers = if database.is_in_demand().await? { "0" } else { "DEFAULT" };
    tx.script(format!("SET LOCAL max_parallel_workers TO {workers}")).await
}

/// Folds afresh every record touched since `folded`, and returns how many events that covered.
async fn catch_up(tx: &mut Tx, folded: &mut Folded) -> Result<i64> {
    let mut behind = 0;
    for head in Head::all(tx).await? {
        let at = folded.entry(head.space).or_default();
        behind += head.position.0 - at.0;
        while *at < head.position {
            let events = read::range(tx, head.space, (*at, head.position), read::CHUNK).await?;
            let mut touched: Vec<_> = events.iter().map(|event| event.envelope.record).collect();
            for event in events.iter().filter(|event| event.envelope.kind == Kind::Blanking as i16)
            {
                if let Some(Record::Blanking(blanking)) = event.revision()?.map(|one| one.record) {
                    let blanked =
                        read::at(tx, head.space, &Vec::from_iter(blanking.positions())).await?;
                    touched.extend(blanked.iter().map(|event| event.envelope.record));
                    behind += blanked.len() as i64;
                }
            }
            store::refold(tx, NEXT, head.space, &touched, head.position).await?;
            *at = events.last().map_or(head.position, |event| event.envelope.position);
        }
    }
    Ok(behind)
}

/// The tables whose rows differ between the two schemas, which must be at the same positions.
async fn compare(tx: &mut Tx) -> Result<Vec<&'static str>> {
    tx.script("SET LOCAL enable_seqscan = on".into()).await?;
    let mut differing = Vec::new();
    for name in Table::ALL.iter().map(|table| table.name()) {
        let [live, next] = [LIVE, NEXT].map(|schema| {
            format!("SELECT count(*), sum(hash_record_extended(t, 0)) FROM {schema}.{name} t")
        });
        let same =
            sqlx::query_scalar(AssertSqlSafe(format!("SELECT NOT EXISTS ({live} EXCEPT {next})")));
        if !same.fetch_one(tx.connection()).await? {
            differing.push(name);
        }
    }
    Ok(differing)
}

async fn swap(database: &Database, folded: &mut Folded) -> Result<()> {
    let mut attempts = 1..LOCK_ATTEMPTS;
    loop {
        for _ in 0..MAX_ROUNDS {
            let mut tx = database.maintain(false).await?;
            let behind = catch_up(&mut tx, folded).await?;
            tx.commit().await?;
            if behind <= CLOSE_ENOUGH {
                break;
            }
        }
        let swapped = async {
            let mut tx = database.maintain(false).await?;
            tx.script(format!("{LOCK_TIMEOUT}; LOCK kith.projection")).await?;
            catch_up(&mut tx, &mut folded.clone()).await?;
            tx.script(format!(
                "DROP SCHEMA IF EXISTS {LIVE} CASCADE; ALTER SCHEMA {NEXT} RENAME TO {LIVE};
                 UPDATE kith.projection SET version = {VERSION}"
            ))
            .await?;
            tx.commit().await
        };
        match swapped.await {
            Err(Error::Busy) if attempts.next().is_some() => tokio::time::sleep(LOCK_PAUSE).await,
            result => return result,
        }
    }
}

/// Runs statements that lock the log, without keeping requests waiting for that lock.
async fn briefly(database: &Database, statements: &str) -> Result<()> {
    let mut attempts = 1..LOCK_ATTEMPTS;
    loop {
        let mut tx = database.maintain(false).await?;
        // Taking the gate first orders this lock with those of every other transaction.
        let result = tx.script(format!("{LOCK_TIMEOUT}; LOCK kith.projection; {statements}")).await;
        match result {
            Ok(()) => return tx.commit().await,
            Err(Error::Busy) if attempts.next().is_some() => drop(tx),
            Err(error) => return Err(error),
        }
        tokio::time::sleep(LOCK_PAUSE).await;
    }
}

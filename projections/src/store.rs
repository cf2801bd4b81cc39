//! Writing rows to the tables, and reading them back for comparison.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{Id, Kind, Position, Revision};
use kith_log::{Event, Result, Tx, read};
use sqlx::{Row, postgres::PgRow};
use uuid::Uuid;

use crate::{
    fold::Rows,
    schema::{Cell, LIVE, Table, Type},
    sql::Sql,
};

/// Folds events just appended into the live tables, in their own transaction.
pub async fn apply(tx: &mut Tx, events: &[Event], revisions: &[&Revision]) -> Result<()> {
    let mut pairs: Vec<_> = events.iter().zip(revisions.iter().copied().map(Some)).collect();
    pairs.sort_by_key(|(event, _)| (event.envelope.space, event.envelope.record));
    close(tx, &pairs).await?;
    let mut rows = Rows::default();
    rows.add_runs(&pairs);
    insert(tx, LIVE, &rows).await
}

/// Closes the stored rows of each revised record, and raises the level of all its earlier rows.
async fn close(tx: &mut Tx, events: &[(&Event, Option<&Revision>)]) -> Result<()> {
    let mut spaces = vec![];
    let mut records = vec![];
    let mut positions = vec![];
    let mut levels = vec![];
    let record = |event: &Event| (event.envelope.space, event.envelope.record);
    for run in events.chunk_by(|a, b| record(a.0) == record(b.0)) {
        let first = run[0].0.envelope;
        if first.revision > 1 {
            spaces.push(first.space.0);
            records.push(first.record.0);
            positions.push(first.position.0);
            levels.push(run.iter().filter_map(|e| e.1).map(|r| r.sensitivity as i16).max());
        }
    }
    if records.is_empty() {
        return Ok(());
    }
    let mut sql = Sql::default();
    let revised =
        [sql.arg(spaces), sql.arg(records), sql.arg(positions), sql.arg(levels)].join(",");
    let updates = Table::ALL.iter().map(|table| {
        format!(
            "close_{name} AS (
                UPDATE {LIVE}.{name} t
                SET to_position = least(t.to_position, hit.position),
                    level = greatest(t.level, hit.level)
                FROM (SELECT found.ctid AS row, q.* FROM q, LATERAL (
                        SELECT ctid FROM {LIVE}.{name} WHERE space = q.space AND record = q.record
                        AND (to_position > q.position OR level < q.level)
                        ORDER BY from_position OFFSET 0) found) hit
                WHERE t.ctid = hit.row)",
            name = table.name()
        )
    });
    let updates = updates.format(",");
    let text = format!(
        "WITH q(space, record, position, level) AS (SELECT * FROM unnest({revised})), {updates} SELECT"
    );
    sql.fetch::<()>(tx, text).await.map(drop)
}

/// Inserts rows into every table with one statement.
pub async fn insert(tx: &mut Tx, schema: &str, rows: &Rows) -> Result<()> {
    let mut sql = Sql::default();
    let mut inserts = Vec::new();
    for &table in Table::ALL.iter().filter(|table| !rows.of(**table).is_empty()) {
        let arrays = table.columns().enumerate().map(|(at, (_, kind))| {
            macro_rules! array {
                ($cell:ident($value:ident) => $element:expr) => {{
                    let column = rows.of(table).iter().map(|row| match &row[at] {
                        Cell::$cell($value) => Some($element),
                        _ => None,
                    });
                    sql.arg(column.collect::<Vec<_>>())
                }};
            }
            match kind {
                Type::Uuid => array!(Uuid(value) => *value),
                Type::Big => array!(Big(value) => *value),
                Type::Small => array!(Small(value) => *value),
                Type::Bool => array!(Bool(value) => *value),
                Type::Text => array!(Text(value) => value.as_str()),
                Type::Bytes => array!(Bytes(value) => value.as_slice()),
            }
        });
        let name = table.name();
        let arrays = arrays.collect::<Vec<_>>().join(",");
        inserts.push(format!(
            "add_{name} AS (INSERT INTO {schema}.{name} SELECT * FROM unnest({arrays}))"
        ));
    }
    if !inserts.is_empty() {
        sql.fetch::<()>(tx, format!("WITH {} SELECT", inserts.join(","))).await?;
    }
    Ok(())
}

/// Replaces all rows of some records with a fresh fold of their events up to `through`.
pub async fn refold(
    tx: &mut Tx,
    schema: &str,
    space: Id,
    records: &[Id],
    through: Position,
) -> Result<()> {
    let records: Vec<Id> = records.iter().copied().unique().collect();
    delete_rows(tx, schema, space, |_| records.clone()).await?;
    let events = read::of_records(tx, space, &records, through).await?;
    insert(tx, schema, &Rows::of_records(&events)?).await
}

/// Removes the rows that some events had opened before they were blanked. Other revisions of their records
/// are folded again, since their sensitivity may have come from a blanked one.
pub async fn purge(tx: &mut Tx, space: Id, blanked: &[Event]) -> Result<()> {
    let records_in = |table: Table| {
        let has_rows = |event: &&Event| {
            Kind::from_repr(event.envelope.kind).is_none_or(|kind| table.may_hold(kind))
        };
        blanked
            .iter()
            .filter(has_rows)
            .map(|event| event.envelope.record)
            .sorted()
            .dedup()
            .collect()
    };
    let deleted = delete_rows(tx, LIVE, space, records_in).await?;
    let positions: HashSet<i64> = blanked.iter().map(|event| event.envelope.position.0).collect();
    let others = deleted.into_iter().filter(|(_, position)| !positions.contains(position));
    let records = others.map(|(record, _)| Id(record)).unique().collect_vec();
    let events = read::of_records(tx, space, &records, Position::END).await?;
    insert(tx, LIVE, &Rows::of_records(&events)?).await
}

/// Deletes from each table all rows of the records that `records_in` gives for it. Returns the record and
/// the position of each revision that was stored.
async fn delete_rows(
    tx: &mut Tx,
    schema: &str,
    space: Id,
    records_in: impl Fn(Table) -> Vec<Id>,
) -> Result<Vec<(Uuid, i64)>> {
    let mut sql = Sql::default();
    let space = sql.arg(space.0);
    let deletes = Table::ALL.iter().map(|table| {
        format!(
            "drop_{name} AS (DELETE FROM {schema}.{name} WHERE ctid = ANY(ARRAY(
                SELECT found.ctid FROM unnest({ids}) wanted, LATERAL (
                    SELECT ctid FROM {schema}.{name} WHERE space = {space} AND record = wanted
                    ORDER BY from_position OFFSET 0) found)){returning})",
            name = table.name(),
            ids = sql.ids(&records_in(*table)),
            returning =
                if *table == Table::Record { " RETURNING record, from_position" } else { "" },
        )
    });
    let text = format!("WITH {} TABLE drop_record", deletes.format(","));
    sql.fetch(tx, text).await
}

/// A table's rows in PostgreSQL's binary `COPY` format.
pub fn copy_data(rows: &[Vec<Cell>]) -> Vec<u8> {
    let mut data = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0".to_vec();
    for row in rows {
        data.extend((row.len() as i16).to_be_bytes());
        for cell in row {
            let bytes: &[u8] = match cell {
                Cell::Uuid(value) => value.as_bytes(),
                Cell::Big(value) => &value.to_be_bytes(),
                Cell::Small(value) => &value.to_be_bytes(),
                Cell::Bool(value) => &[u8::from(*value)],
                Cell::Text(value) => value.as_bytes(),
                Cell::Bytes(value) => value,
            };
            data.extend((bytes.len() as i32).to_be_bytes());
            data.extend(bytes);
        }
    }
    data.extend((-1i16).to_be_bytes());
    data
}

/// The live rows of the records with ids in `(after, through]`.
pub async fn stored(
    tx: &mut Tx,
    table: Table,
    space: Id,
    (after, through): (Id, Id),
) -> Result<Vec<Vec<Cell>>> {
    let cells = |row: PgRow| {
        let cell = |(at, (_, kind))| match kind {
            Type::Uuid => row.try_get::<Uuid, usize>(at).map(Cell::Uuid),
            Type::Big => row.try_get(at).map(Cell::Big),
            Type::Small => row.try_get(at).map(Cell::Small),
            Type::Bool => row.try_get(at).map(Cell::Bool),
            Type::Text => row.try_get(at).map(Cell::Text),
            Type::Bytes => row.try_get(at).map(Cell::Bytes),
        };
        table.columns().enumerate().map(cell).collect::<sqlx::Result<Vec<_>>>()
    };
    let text = format!(
        "SELECT * FROM {LIVE}.{} WHERE space = $1 AND record > $2 AND record <= $3
         ORDER BY record, from_position",
        table.name()
    );
    let query = sqlx::query(sqlx::AssertSqlSafe(text)).bind(space.0).bind(after.0).bind(through.0);
    Ok(query.try_map(cells).fetch_all(tx.connection()).await?)
}

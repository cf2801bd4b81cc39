//! How a [`Document`] and a [`Link`] are written as rows of their tables, and read back.

use kith_domain::{Id, Instant, Key, Position, Sensitivity, record::Author};
use kith_log::Result;
use kith_recall::{
    document::{Document, DocumentKind, Link, LinkKind},
    index::Stamp,
};
use sqlx::{Row, postgres::PgRow};
use strum::VariantArray;
use uuid::Uuid;

use crate::schema::Cell::{self, Big, Bytes, Small, Text};

/// Stands for a missing author or UTC offset, since no column allows nulls. It is not -1, because
/// an offset can be negative.
const NONE: i16 = i16::MIN;

/// The own cells of a `document` row. The ids in `about` are packed into one cell, at 16 bytes
/// each.
pub fn document_cells(document: Document) -> Vec<Cell> {
    vec![
        Small(document.kind as i16),
        Small(document.author.map_or(NONE, |author| author as i16)),
        Text(document.speaker),
        Big(document.occurred.0),
        Small(document.utc_offset.unwrap_or(NONE)),
        Cell::Uuid(document.group.0),
        Cell::Uuid(document.matter.0),
        Bytes(document.about.iter().flat_map(|id| id.0.into_bytes()).collect()),
        Text(document.passages),
    ]
}

/// The own cells of a `link` row.
pub fn link_cells(link: &Link) -> Vec<Cell> {
    vec![
        Small(link.kind as i16),
        Cell::Uuid(link.source.0),
        Big(link.span.start as i64),
        Big(link.span.end as i64),
        Cell::Uuid(link.target.0),
    ]
}

/// The error for a `kind` column whose number this binary does not know.
fn unknown_kind() -> sqlx::Error {
    sqlx::Error::Decode("the search index has a row of an unknown kind; rebuild it".into())
}

/// Reads the columns that both tables share: the record, the interval and the level.
pub fn stamp(row: &PgRow) -> Result<Stamp> {
    Ok(Stamp {
        record: Id(row.try_get("record")?),
        from: Position(row.try_get("from_position")?),
        to: Position(row.try_get("to_position")?),
        level: Sensitivity::from_rank(row.try_get("level")?),
    })
}

/// Reads a row that [`document_cells`] made.
pub fn document(row: &PgRow) -> Result<Document> {
    let about: &[u8] = row.try_get("about")?;
    let author: i16 = row.try_get("author")?;
    Ok(Document {
        kind: DocumentKind::from_repr(row.try_get("kind")?).ok_or_else(unknown_kind)?,
        author: Author::VARIANTS.iter().copied().find(|known| *known as i16 == author),
        speaker: row.try_get("speaker")?,
        occurred: Instant(row.try_get("occurred")?),
        utc_offset: Some(row.try_get("utc_offset")?).filter(|offset| *offset != NONE),
        group: Id(row.try_get("grouping")?),
        matter: Key(row.try_get("matter")?),
        about: about.as_chunks().0.iter().map(|bytes| Id(Uuid::from_bytes(*bytes))).collect(),
        passages: row.try_get("passages")?,
    })
}

/// Reads a row that [`link_cells`] made.
pub fn link(row: &PgRow) -> Result<Link> {
    let start: i64 = row.try_get("span_start")?;
    let end: i64 = row.try_get("span_end")?;
    Ok(Link {
        kind: LinkKind::from_repr(row.try_get("kind")?).ok_or_else(unknown_kind)?,
        source: Id(row.try_get("source")?),
        span: start as usize..end as usize,
        target: Id(row.try_get("target")?),
    })
}

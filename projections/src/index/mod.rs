//! Loading a space's search index into memory, and keeping that copy up to date.
//!
//! The copy is made from the `document` and `link` tables and the stored vectors. It holds the rows
//! of every revision and every sensitivity, so one copy serves all callers and all cutoffs.
//!
//! Before a search, the caller reads the current [`Version`] and asks [`LoadedIndex::serves`]. If
//! the answer is no, it calls [`LoadedIndex::catch_up`], and if that leaves the index empty, it
//! calls [`LoadedIndex::load`].

mod rows;
mod version;

use itertools::Itertools;
use kith_domain::{Id, Kind, Position, Sensitivity, record::Withholding};
use kith_log::Result;
use kith_recall::{document::Document, index::Index};
pub(crate) use rows::{document_cells, link_cells};
use uuid::Uuid;
pub use version::Version;

use crate::{Reader, Snapshot, schema::LIVE, sql::Sql, vectors};

/// The kinds of record that can have a `document` or a `link` row.
const INDEXED_KINDS: [Kind; 10] = [
    Kind::Source,
    Kind::Assertion,
    Kind::Summary,
    Kind::Mention,
    Kind::Evidence,
    Kind::Withholding,
    Kind::Redirect,
    Kind::Person,
    Kind::Identifier,
    Kind::Organization,
];

/// The most messages whose text is read in one statement.
const TEXTS_AT_ONCE: usize = 500;

/// One space's search index in memory. The default is an index that has loaded nothing.
pub struct LoadedIndex {
    /// The structures that a search reads.
    pub index: Index,
    /// The state of the database that it is a copy of.
    pub version: Version,
}

impl Default for LoadedIndex {
    fn default() -> LoadedIndex {
        LoadedIndex { index: Index::default(), version: Version::EMPTY }
    }
}

impl LoadedIndex {
    /// Whether nothing is loaded.
    pub fn is_empty(&self) -> bool {
        self.version.position == Position(0)
    }

    /// Whether it is recent enough to answer a request that sees the version `wanted`.
    pub fn serves(&self, wanted: &Version) -> bool {
        self.version.covers(wanted)
    }

    /// Reads the rows and vectors that were written since the index was loaded.
    ///
    /// If words that it holds may have been erased or withheld since then, or if the database was
    /// rebuilt or restored, it empties itself instead. It is safe to cancel: the version is updated
    /// last, so the next call reads the same rows again.
    pub async fn catch_up(
        &mut self,
        reader: &mut Reader,
        wanted: &Version,
        model: Option<Uuid>,
    ) -> Result<()> {
        match self.changed_records(reader, wanted).await? {
            Some(records) => self.read(reader, wanted, Some(&records), model).await,
            None => {
                *self = LoadedIndex::default();
                Ok(())
            }
        }
    }

    /// Discards what is loaded, and reads the whole space.
    pub async fn load(
        &mut self,
        reader: &mut Reader,
        wanted: &Version,
        model: Option<Uuid>,
    ) -> Result<()> {
        *self = LoadedIndex::default();
        // The rows are counted first, so that room for them can be reserved at once.
        let sql = format!(
            "SELECT (SELECT count(*) FROM {LIVE}.document WHERE space = $1), (SELECT count(*) FROM {LIVE}.link WHERE space = $1)"
        );
        let counts = sqlx::query_as(sqlx::AssertSqlSafe(sql)).bind(reader.cut.space.0);
        let (documents, links): (i64, i64) = counts.fetch_one(reader.tx.connection()).await?;
        self.index.reserve(documents as usize, links as usize);
        self.read(reader, wanted, None, model).await
    }

    /// The indexed records that have new revisions since the index was loaded. Returns `None` if
    /// the index cannot be brought up to date, and must be discarded.
    async fn changed_records(
        &self,
        reader: &mut Reader,
        wanted: &Version,
    ) -> Result<Option<Vec<Id>>> {
        let loaded = &self.version;
        if self.is_empty()
            || loaded.schema_oid != wanted.schema_oid
            || loaded.erasures != wanted.erasures
        {
            return Ok(None);
        }
        let Some(events) = events_after(reader, loaded).await? else { return Ok(None) };
        let records_of = |kind: Kind| {
            events.iter().filter(move |event| event.kind == kind as i16).map(|event| event.record)
        };
        let withholdings = records_of(Kind::Withholding).collect_vec();
        let must_discard = self.has_messages_of(reader, wanted, &withholdings).await?
            || records_of(Kind::Blanking).next().is_some();
        Ok((!must_discard).then(|| events.iter().map(|event| event.record).unique().collect()))
    }

    /// Whether any of some withholding records applies to a message that is already in the index.
    async fn has_messages_of(
        &self,
        reader: &mut Reader,
        wanted: &Version,
        withholdings: &[Id],
    ) -> Result<bool> {
        if withholdings.is_empty() {
            return Ok(false);
        }
        let mut is_loaded = false;
        let mut sql = unrestricted_sql(reader, wanted);
        let text = select_rows(&mut sql, "link", Some(withholdings));
        sql.for_each_row(&mut reader.tx, text, |row| {
            is_loaded |= self.index.documents_of(rows::link(row)?.source).next().is_some();
            Ok(())
        })
        .await?;
        Ok(is_loaded)
    }

    /// Reads the rows of some records, or of all records if `records` is `None`, and then the
    /// vectors that the index does not have yet.
    async fn read(
        &mut self,
        reader: &mut Reader,
        wanted: &Version,
        records: Option<&[Id]>,
        model: Option<Uuid>,
    ) -> Result<()> {
        if records != Some(&[]) {
            // The links come first, because they say which words of the documents are withheld.
            self.read_links(reader, wanted, records).await?;
            self.read_documents(reader, wanted, records).await?;
        }
        let loaded_serial = self.version.last_vector;
        let last_vector = loaded_serial.max(wanted.last_vector);
        if let Some(model) = model.filter(|_| last_vector > loaded_serial) {
            let put = |vector| self.index.put_vector(&vector);
            vectors::read_after(&mut reader.tx, reader.cut.space, model, loaded_serial, put)
                .await?;
        }
        self.version = wanted.clone();
        self.version.last_vector = last_vector;
        Ok(())
    }

    async fn read_links(
        &mut self,
        reader: &mut Reader,
        wanted: &Version,
        records: Option<&[Id]>,
    ) -> Result<()> {
        let mut sql = unrestricted_sql(reader, wanted);
        let text = select_rows(&mut sql, "link", records);
        sql.for_each_row(&mut reader.tx, text, |row| {
            self.index.put_link(rows::stamp(row)?, rows::link(row)?);
            Ok(())
        })
        .await
    }

    /// Reads documents, and leaves their withheld words out.
    ///
    /// A stored document has all the words of its message. If the whole message is withheld, the
    /// document is skipped. If only a part is, the document is made again from the rest of the
    /// text.
    async fn read_documents(
        &mut self,
        reader: &mut Reader,
        wanted: &Version,
        records: Option<&[Id]>,
    ) -> Result<()> {
        let mut partly_withheld = Vec::new();
        let mut sql = unrestricted_sql(reader, wanted);
        let text = select_rows(&mut sql, "document", records);
        sql.for_each_row(&mut reader.tx, text, |row| {
            let stamp = rows::stamp(row)?;
            match self.index.withheld(stamp.record) {
                [] => self.index.put_document(stamp, rows::document(row)?),
                spans if spans.contains(&Withholding::WHOLE_MESSAGE) => {}
                _ => partly_withheld.push(stamp),
            }
            Ok(())
        })
        .await?;
        for stamps in partly_withheld.chunks(TEXTS_AT_ONCE) {
            for (stamp, revision) in stamps.iter().zip(reader.revisions_stamped(stamps).await?) {
                let withheld = self.index.withheld(stamp.record);
                if let Some(document) = Document::of(&revision.record, withheld) {
                    self.index.put_document(*stamp, document);
                }
            }
        }
        Ok(())
    }
}

/// An event that was appended after an index was loaded.
struct NewEvent {
    record: Id,
    kind: i16,
}

/// The events after the version `loaded` that revise an indexed record or that blank content.
///
/// The statement also fetches the event at the loaded position itself, and compares its hash. If
/// that event is missing or different, a backup was restored, and `None` is returned.
async fn events_after(reader: &mut Reader, loaded: &Version) -> Result<Option<Vec<NewEvent>>> {
    let sql = "SELECT record, kind, position = $2 AND hash = $3 FROM kith.event
                   WHERE space = $1 AND position >= $2 AND (position = $2 OR kind = ANY($4)) ORDER BY position";
    let kinds =
        INDEXED_KINDS.iter().chain([&Kind::Blanking]).map(|kind| *kind as i16).collect_vec();
    let query =
        sqlx::query_as(sql).bind(reader.cut.space.0).bind(loaded.position.0).bind(loaded.hash);
    let rows: Vec<(Uuid, i16, bool)> = query.bind(kinds).fetch_all(reader.tx.connection()).await?;
    let Some(((_, _, true), later)) = rows.split_first() else { return Ok(None) };
    Ok(Some(later.iter().map(|&(record, kind, _)| NewEvent { record: Id(record), kind }).collect()))
}

/// Begins a statement that sees every sensitivity up to the version's position, whatever the
/// reader's own cutoff and ceiling are. Rows that an erasure dooms are still left out.
fn unrestricted_sql(reader: &Reader, version: &Version) -> Sql {
    Sql::at(&Snapshot {
        position: version.position,
        ceiling: Sensitivity::Restricted,
        ..reader.cut.clone()
    })
}

/// Writes a query for the rows of every revision of some records in `table`, or of all records if
/// `records` is `None`.
fn select_rows(sql: &mut Sql, table: &str, records: Option<&[Id]>) -> String {
    let rows = format!("SELECT * FROM {LIVE}.{table} t WHERE {}", sql.visible_or_superseded("t"));
    match records {
        None => rows,
        Some(records) => format!(
            "SELECT found.* FROM unnest({}) wanted, LATERAL ({rows} AND record = wanted ORDER BY from_position OFFSET 0) found",
            sql.bind_ids(records)
        ),
    }
}

//! Loading a space's `document` and `link` projections into memory, and keeping that copy current.

mod rows;

use std::sync::Arc;

use itertools::Itertools;
use kith_domain::{Id, Instant, Kind, Position, Revision, Sensitivity, record::Withholding};
use kith_log::{Envelope, Hash, Head, Result, Tx};
use kith_recall::{
    document::Document,
    index::{Index, Stamp},
};
pub(crate) use rows::{document_cells, link_cells};
use uuid::Uuid;

use crate::{Reader, Snapshot, load, schema::LIVE, sql::Sql, vectors};

/// The kinds of record that give a document or a link.
const INDEXED: [Kind; 10] = [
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
/// Messages whose text is read in one statement.
const TEXTS_AT_ONCE: usize = 500;

/// The state of a space that an index is a copy of.
#[derive(Clone, Debug)]
pub struct Version {
    /// When the snapshot was taken.
    read_at: Instant,
    position: Position,
    /// After a restore the same position has another hash.
    hash: Hash,
    /// The erasures that were being cleaned up.
    erasures: Vec<Id>,
    /// The number of the projections' schema, which every rebuild changes.
    schema: i64,
    /// The serial of the newest vector.
    pub last_vector: i64,
}

impl Version {
    const NOTHING: Version = Version {
        read_at: Instant::MIN,
        position: Position(0),
        hash: Envelope::GENESIS,
        erasures: Vec::new(),
        schema: 0,
        last_vector: 0,
    };

    /// What a snapshot holds. `model` is the one whose vectors are wanted.
    pub async fn read(tx: &mut Tx, head: &Head, model: Option<Uuid>) -> Result<Version> {
        let sql = "SELECT to_regnamespace($3)::oid::bigint,
                   coalesce((SELECT max(serial) FROM kith.vector WHERE space = $1 AND model = $2), 0)";
        let query = sqlx::query_as(sql).bind(head.space.0).bind(model).bind(LIVE);
        let (schema, last_vector) = query.fetch_one(tx.connection()).await?;
        let erasures = head.hidden.erasures.clone();
        Ok(Version {
            read_at: head.now,
            position: head.position,
            hash: head.hash,
            erasures,
            schema,
            last_vector,
        })
    }

    pub fn position(&self) -> Position {
        self.position
    }
}

pub struct LoadedIndex {
    pub index: Index,
    pub version: Version,
}

impl Default for LoadedIndex {
    fn default() -> LoadedIndex {
        LoadedIndex { index: Index::default(), version: Version::NOTHING }
    }
}

impl LoadedIndex {
    pub fn is_empty(&self) -> bool {
        self.version.position == Position(0)
    }

    /// Whether it can answer for a snapshot. One that was loaded from a later snapshot can, since
    /// every row has its interval. One that is ahead only because a backup was restored cannot.
    pub fn serves(&self, wanted: &Version) -> bool {
        let own = &self.version;
        let is_later = own.position > wanted.position && own.read_at >= wanted.read_at;
        let is_same = own.hash == wanted.hash && own.schema == wanted.schema;
        is_later || is_same && own.last_vector >= wanted.last_vector
    }

    /// Reads what has changed since it was loaded. If anything was erased or withheld meanwhile, it
    /// empties itself instead. Being cancelled half-way does no harm: the next call starts over.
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

    /// Reads the whole space.
    pub async fn load(
        &mut self,
        reader: &mut Reader,
        wanted: &Version,
        model: Option<Uuid>,
    ) -> Result<()> {
        *self = LoadedIndex::default();
        let sql = format!(
            "SELECT (SELECT count(*) FROM {LIVE}.document WHERE space = $1), (SELECT count(*) FROM {LIVE}.link WHERE space = $1)"
        );
        let counts = sqlx::query_as(sqlx::AssertSqlSafe(sql)).bind(reader.cut.space.0);
        let (documents, links): (i64, i64) = counts.fetch_one(reader.tx.connection()).await?;
        self.index.reserve(documents as usize, links as usize);
        self.read(reader, wanted, None, model).await
    }

    /// The indexed records with events since the copy was made, or `None` if the copy must go.
    async fn changed_records(
        &self,
        reader: &mut Reader,
        wanted: &Version,
    ) -> Result<Option<Vec<Id>>> {
        let own = &self.version;
        if self.is_empty() || own.schema != wanted.schema || own.erasures != wanted.erasures {
            return Ok(None);
        }
        let sql = "SELECT record, kind, position = $2 AND hash = $3 FROM kith.event
                   WHERE space = $1 AND position >= $2 AND (position = $2 OR kind = ANY($4)) ORDER BY position";
        let kinds = INDEXED.iter().chain([&Kind::Blanking]).map(|kind| *kind as i16).collect_vec();
        let query =
            sqlx::query_as(sql).bind(reader.cut.space.0).bind(own.position.0).bind(own.hash);
        let events: Vec<(Uuid, i16, bool)> =
            query.bind(kinds).fetch_all(reader.tx.connection()).await?;
        let Some(((_, _, true), later)) = events.split_first() else { return Ok(None) };
        let of_kind = |wanted: Kind| {
            later.iter().filter(move |event| event.1 == wanted as i16).map(|event| Id(event.0))
        };
        let withholdings = of_kind(Kind::Withholding).collect_vec();
        let mut withholds_loaded_words = false;
        let mut sql = everything(reader, wanted);
        let text = select(&mut sql, "link", Some(&withholdings));
        if !withholdings.is_empty() {
            sql.each_row(&mut reader.tx, text, |row| {
                withholds_loaded_words |=
                    self.index.documents_of(rows::link(row)?.source).next().is_some();
                Ok(())
            })
            .await?;
        }
        let is_void = withholds_loaded_words || of_kind(Kind::Blanking).next().is_some();
        Ok((!is_void).then(|| later.iter().map(|event| Id(event.0)).unique().collect()))
    }

    /// Reads the rows of some records, or of all, and then the new vectors.
    async fn read(
        &mut self,
        reader: &mut Reader,
        wanted: &Version,
        records: Option<&[Id]>,
        model: Option<Uuid>,
    ) -> Result<()> {
        if records != Some(&[]) {
            self.read_links(reader, wanted, records).await?;
            self.read_documents(reader, wanted, records).await?;
        }
        let last_vector = self.version.last_vector.max(wanted.last_vector);
        if let Some(model) = model.filter(|_| last_vector > self.version.last_vector) {
            let take = |vector| self.index.put_vector(&vector);
            vectors::read_after(
                &mut reader.tx,
                reader.cut.space,
                model,
                self.version.last_vector,
                take,
            )
            .await?;
        }
        self.version = Version { last_vector, ..wanted.clone() };
        Ok(())
    }

    async fn read_links(
        &mut self,
        reader: &mut Reader,
        wanted: &Version,
        records: Option<&[Id]>,
    ) -> Result<()> {
        let mut sql = everything(reader, wanted);
        let text = select(&mut sql, "link", records);
        sql.each_row(&mut reader.tx, text, |row| {
            self.index.put_link(rows::stamp(row)?, rows::link(row)?);
            Ok(())
        })
        .await
    }

    /// A stored document has all of its message. One with withheld words is cut again from the text.
    async fn read_documents(
        &mut self,
        reader: &mut Reader,
        wanted: &Version,
        records: Option<&[Id]>,
    ) -> Result<()> {
        let mut partly_withheld = Vec::new();
        let mut sql = everything(reader, wanted);
        let text = select(&mut sql, "document", records);
        sql.each_row(&mut reader.tx, text, |row| {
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
                if let Some(document) =
                    Document::of(&revision.record, self.index.withheld(stamp.record))
                {
                    self.index.put_document(*stamp, document);
                }
            }
        }
        Ok(())
    }
}

/// A statement about all that the snapshot holds and no erasure dooms, whoever is asking.
fn everything(reader: &Reader, version: &Version) -> Sql {
    Sql::at(&Snapshot {
        position: version.position,
        ceiling: Sensitivity::Restricted,
        ..reader.cut.clone()
    })
}

fn select(sql: &mut Sql, table: &str, records: Option<&[Id]>) -> String {
    let rows = format!("SELECT * FROM {LIVE}.{table} t WHERE {}", sql.seen_ever("t"));
    match records {
        None => rows,
        Some(records) => format!(
            "SELECT found.* FROM unnest({}) wanted, LATERAL ({rows} AND record = wanted ORDER BY from_position OFFSET 0) found",
            sql.ids(records)
        ),
    }
}

impl Reader {
    /// The revisions that some rows came from, in the same order, leaving out any that are gone.
    pub async fn revisions_stamped(&mut self, stamps: &[Stamp]) -> Result<Vec<Arc<Revision>>> {
        self.revisions_at(stamps.iter().map(|stamp| (stamp.record, stamp.from)).collect()).await
    }

    pub(crate) async fn revisions_at(
        &mut self,
        places: Vec<(Id, Position)>,
    ) -> Result<Vec<Arc<Revision>>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT {} FROM unnest({}, {}) q(record, position), LATERAL (SELECT * FROM {LIVE}.record
             WHERE space = $1 AND record = q.record AND from_position = q.position LIMIT 1) r",
            load::COLUMNS,
            sql.arg(places.iter().map(|(record, _)| record.0).collect_vec()),
            sql.arg(places.iter().map(|(_, position)| position.0).collect_vec()),
        );
        sql.rows(&mut self.tx, text).await?.iter().map(load::revision).collect()
    }
}

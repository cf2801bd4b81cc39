//! Telling whether a search index in memory is recent enough for a request.

use kith_domain::{Id, Instant, Position};
use kith_log::{Envelope, Hash, Head, Result, Tx};
use uuid::Uuid;

use crate::schema::LIVE;

/// The state of one space in the database, as far as its search index depends on it. A loaded index
/// has the version that it was copied from, and a request has the version that it sees.
#[derive(Clone, Debug)]
pub struct Version {
    /// When the head of the log was read.
    read_at: Instant,
    /// The position of the head.
    pub(super) position: Position,
    /// The chain's hash at the head. A position alone would not do, because after a backup is
    /// restored the same position can hold another event.
    pub(super) hash: Hash,
    /// The erasures that were being cleaned up.
    pub(super) erasures: Vec<Id>,
    /// PostgreSQL's object id for the live schema. Every rebuild makes a new schema, and so changes
    /// it.
    pub(super) schema_oid: i64,
    /// The serial number of the newest vector, or 0 if there is none.
    pub last_vector: i64,
}

impl Version {
    /// The version of an index that has loaded nothing.
    pub(super) const EMPTY: Version = Version {
        read_at: Instant::MIN,
        position: Position(0),
        hash: Envelope::GENESIS,
        erasures: Vec::new(),
        schema_oid: 0,
        last_vector: 0,
    };

    /// Reads the version that a transaction sees. `head` must have been read in that transaction,
    /// and `model` is the embedding model whose vectors are wanted, if there is one.
    pub async fn read(tx: &mut Tx, head: &Head, model: Option<Uuid>) -> Result<Version> {
        let sql = "SELECT to_regnamespace($3)::oid::bigint,
                   coalesce((SELECT max(serial) FROM kith.vector WHERE space = $1 AND model = $2), 0)";
        let query = sqlx::query_as(sql).bind(head.space.0).bind(model).bind(LIVE);
        let (schema_oid, last_vector) = query.fetch_one(tx.connection()).await?;
        Ok(Version {
            read_at: head.now,
            position: head.position,
            hash: head.hash,
            erasures: head.hidden.erasures.clone(),
            schema_oid,
            last_vector,
        })
    }

    /// The position of the head of the log.
    pub fn position(&self) -> Position {
        self.position
    }

    /// Whether an index at this version can answer a request that sees `wanted`.
    ///
    /// An index that was loaded later than the request began can, because each of its entries has
    /// the interval in which it was in force. An index that is further on although it was loaded
    /// earlier cannot: that happens only when a backup was restored in between.
    pub(super) fn covers(&self, wanted: &Version) -> bool {
        let is_later = self.position > wanted.position && self.read_at >= wanted.read_at;
        let is_same = self.hash == wanted.hash && self.schema_oid == wanted.schema_oid;
        is_later || is_same && self.last_vector >= wanted.last_vector
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(position: u8, read_at: i64) -> Version {
        Version {
            read_at: Instant(read_at),
            position: Position(position.into()),
            hash: [position; 32],
            ..Version::EMPTY
        }
    }

    /// Checks an index that was loaded at position 5, at the time 100.
    #[track_caller]
    fn check(wanted: Version, is_covered: bool) {
        assert_eq!(version(5, 100).covers(&wanted), is_covered);
    }

    #[test]
    fn an_index_serves_the_same_head_and_requests_that_began_before_it_was_loaded() {
        check(version(5, 200), true);
        check(version(4, 90), true);
    }

    #[test]
    fn a_write_a_vector_a_rebuild_or_a_restore_makes_an_index_stale() {
        check(version(6, 200), false);
        check(Version { last_vector: 1, ..version(5, 200) }, false);
        check(Version { schema_oid: 1, ..version(5, 200) }, false);
        check(version(4, 200), false);
        check(Version { hash: [9; 32], ..version(5, 200) }, false);
    }
}

//! The three stages by which events are erased.
//!
//! 1. A preview *stages* the positions that it would erase, in `kith.plan` and `kith.doomed`.
//! 2. Applying it *hides* them from every read at once, by adding the erasure's id to the head.
//! 3. Cleanup then *blanks* them in batches, which sets their content and salt to null.

use kith_domain::{Id, Instant, Position, record::Kind};
use uuid::Uuid;

#[allow(deprecated)]
#[doc(hidden)]
pub use crate::compat::all;
use crate::{Database, Event, Result, Tx, read};

/// Positions staged by one statement.
const STAGED_AT_ONCE: usize = 50_000;

/// What the erasures that have begun hide, until their cleanup is done.
#[derive(Clone, Debug, Default)]
pub struct Hidden {
    /// The erasures whose staged positions every read must leave out.
    pub erasures: Vec<Id>,
    /// Whether the whole space is erased. Only the records of its erasures can then be read.
    pub everything: bool,
}

impl Hidden {
    /// How many events cleanup has yet to go through.
    pub async fn backlog(&self, tx: &mut Tx, space: Id) -> Result<i64> {
        let sql = "SELECT CASE WHEN $3
                       THEN (SELECT coalesce(max(position - 1), 0) FROM kith.plan WHERE space = $1 AND erasure = ANY($2))
                       ELSE (SELECT count(*) FROM kith.doomed WHERE space = $1 AND erasure = ANY($2)) END";
        let query = sqlx::query_scalar(sql)
            .bind(space.0)
            .bind(self.erasures.iter().map(|id| id.0).collect::<Vec<_>>());
        Ok(query.bind(self.everything).fetch_one(tx.connection()).await?)
    }

    /// Shows events, which must be in order, as they will be once cleanup has blanked them.
    pub async fn mask(&self, tx: &mut Tx, events: &mut [Event]) -> Result<()> {
        if self.erasures.is_empty() {
            return Ok(());
        }
        let Some((first, last)) = events.first().zip(events.last()) else { return Ok(()) };
        let sql = "SELECT position FROM kith.doomed WHERE space = $1 AND erasure = ANY($2)
                   AND position BETWEEN $3 AND $4 ORDER BY position";
        let doomed: Vec<i64> = sqlx::query_scalar(sql)
            .bind(first.envelope.space.0)
            .bind(self.erasures.iter().map(|id| id.0).collect::<Vec<_>>())
            .bind(first.envelope.position.0)
            .bind(last.envelope.position.0)
            .fetch_all(tx.connection())
            .await?;
        for event in events.iter_mut().filter(|event| event.envelope.kind < Kind::FIRST_LASTING) {
            if self.everything || doomed.binary_search(&event.envelope.position.0).is_ok() {
                event.content = None;
            }
        }
        Ok(())
    }
}

/// Names one erasure, and gives access to the positions that are staged for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Staged {
    pub space: Id,
    pub erasure: Id,
}

/// An erasure that is staged, whether it is still a preview or has begun.
#[derive(Clone, Copy, Debug)]
pub struct StoredPlan {
    pub staged: Staged,
    pub has_begun: bool,
    /// After this time its preview can no longer be applied.
    pub expires_at: Instant,
}

/// The staged erasures of every space, oldest first.
pub async fn stored_plans(database: &Database) -> Result<Vec<StoredPlan>> {
    let query = sqlx::query_as("SELECT * FROM kith.plans() ORDER BY erasure");
    let rows: Vec<(Uuid, Uuid, bool, i64)> = query.fetch_all(database.directory()).await?;
    let plans = rows.into_iter().map(|(space, erasure, has_begun, expires_at)| StoredPlan {
        staged: Staged { space: Id(space), erasure: Id(erasure) },
        has_begun,
        expires_at: Instant(expires_at),
    });
    Ok(plans.collect())
}

type Query<'q> = sqlx::query::Query<'q, sqlx::Postgres, sqlx::postgres::PgArguments>;

impl Staged {
    /// A statement in which `$1` is the space and `$2` the erasure.
    fn query<'q>(self, sql: &'static str) -> Query<'q> {
        sqlx::query(sql).bind(self.space.0).bind(self.erasure.0)
    }

    async fn positions(query: Query<'_>, tx: &mut Tx) -> Result<Vec<Position>> {
        let positions = query.try_map(|row| sqlx::Row::try_get(&row, 0).map(Position));
        Ok(positions.fetch_all(tx.connection()).await?)
    }

    /// Stores a plan that was made at a position, in place of any earlier one.
    pub async fn store(
        self,
        tx: &mut Tx,
        at: Position,
        expires_at: Instant,
        doomed: &[Position],
    ) -> Result<()> {
        self.discard(tx).await?;
        let plan = self.query("INSERT INTO kith.plan VALUES ($1, $2, $3, $4)");
        plan.bind(at.0).bind(expires_at.0).execute(tx.connection()).await?;
        for some in doomed.chunks(STAGED_AT_ONCE) {
            let insert = self.query("INSERT INTO kith.doomed SELECT $1, $2, unnest($3::bigint[])");
            insert
                .bind(some.iter().map(|at| at.0).collect::<Vec<_>>())
                .execute(tx.connection())
                .await?;
        }
        Ok(())
    }

    /// Keeps, beside a stored plan, the words that it will withhold.
    pub async fn store_withholdings(self, tx: &mut Tx, json: &[u8]) -> Result<()> {
        let sql = "UPDATE kith.plan SET withholdings = $3 WHERE space = $1 AND erasure = $2";
        self.query(sql).bind(json).execute(tx.connection()).await?;
        Ok(())
    }

    /// The JSON that [`Staged::store_withholdings`] stored.
    pub async fn withholdings(self, tx: &mut Tx) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT withholdings FROM kith.plan WHERE space = $1 AND erasure = $2";
        let query = sqlx::query_scalar(sql).bind(self.space.0).bind(self.erasure.0);
        Ok(query.fetch_optional(tx.connection()).await?.flatten())
    }

    /// Deletes the plan and its staged positions. No event is changed.
    pub async fn discard(self, tx: &mut Tx) -> Result<()> {
        let sql = "WITH plan AS (DELETE FROM kith.plan WHERE space = $1 AND erasure = $2)
                   DELETE FROM kith.doomed WHERE space = $1 AND erasure = $2";
        self.query(sql).execute(tx.connection()).await?;
        Ok(())
    }

    /// The position at which the plan was made, if it is still kept. Once the erasure has begun, this is
    /// instead the position below which cleanup has yet to work.
    pub async fn made_at(self, tx: &mut Tx) -> Result<Option<Position>> {
        let query = self.query("SELECT position FROM kith.plan WHERE space = $1 AND erasure = $2");
        Ok(Self::positions(query, tx).await?.pop())
    }

    /// Up to `limit` staged positions that are lower than `position`, from the highest down.
    pub async fn below(
        self,
        tx: &mut Tx,
        position: Position,
        limit: usize,
    ) -> Result<Vec<Position>> {
        let sql = "SELECT position FROM kith.doomed WHERE space = $1 AND erasure = $2
                   AND position < $3 ORDER BY position DESC LIMIT $4";
        Self::positions(self.query(sql).bind(position.0).bind(limit as i64), tx).await
    }

    /// Hides all that is staged, or the whole space, from every transaction after this one.
    /// The head must be locked.
    pub async fn begin(self, tx: &mut Tx, whole_space: bool) -> Result<()> {
        let sql = "WITH head AS (UPDATE kith.head SET erasing = erasing || $2, closed = closed OR $3
                                 WHERE space = $1 RETURNING position),
                        name AS (UPDATE kith.space SET tenant = NULL, name = NULL WHERE id = $1 AND $3)
                   UPDATE kith.plan SET position = (TABLE head) + 1 WHERE space = $1 AND erasure = $2";
        self.query(sql).bind(whole_space).execute(tx.connection()).await?;
        Ok(())
    }

    /// Blanks the next batch, and returns its events as they were; `None` once nothing is left.
    /// Later events go first, since they are the ones that depend on earlier ones.
    pub async fn blank_next(
        self,
        tx: &mut Tx,
        whole_space: bool,
        limit: usize,
    ) -> Result<Option<Vec<Event>>> {
        let from = self.made_at(tx).await?.unwrap_or(Position(0));
        let positions = match whole_space {
            true => (1..from.0).rev().take(limit).map(Position).collect(),
            false => self.below(tx, from, limit).await?,
        };
        let Some(lowest) = positions.last() else { return Ok(None) };
        let mut events = read::at(tx, self.space, &positions).await?;
        events.retain(|event| event.content.is_some() && event.envelope.kind < Kind::FIRST_LASTING);
        let sql =
            "WITH plan AS (UPDATE kith.plan SET position = $3 WHERE space = $1 AND erasure = $2),
                        done AS (DELETE FROM kith.doomed WHERE space = $1 AND erasure = $2
                                 AND position >= $3 AND position < $4)
                   UPDATE kith.event SET salt = NULL, content = NULL WHERE ctid = ANY (ARRAY(
                       SELECT (SELECT ctid FROM kith.event WHERE space = $1 AND position = wanted)
                       FROM unnest($5::bigint[]) wanted))";
        let blanked: Vec<i64> = events.iter().map(|event| event.envelope.position.0).collect();
        self.query(sql).bind(lowest.0).bind(from.0).bind(blanked).execute(tx.connection()).await?;
        Ok(Some(events))
    }

    /// Ends an erasure whose cleanup is done.
    pub async fn finish(self, tx: &mut Tx) -> Result<()> {
        let head =
            self.query("UPDATE kith.head SET erasing = array_remove(erasing, $2) WHERE space = $1");
        head.execute(tx.connection()).await?;
        self.discard(tx).await
    }
}

//! Building and running SQL statements. A caller's value is always bound as an argument, and never
//! becomes part of a statement's text.
//!
//! # How the statements of this crate are written
//!
//! A connection plans each statement once, whatever its arguments, and may do so while the tables
//! are still tiny. So the statements spell out how they are to be run, with four idioms:
//!
//! - `unnest($4) wanted, LATERAL (SELECT … WHERE record = wanted)` is a loop. It searches an index
//!   once for each element of the array, and each search can have its own `LIMIT`.
//! - `OFFSET 0` skips nothing. It keeps the planner from merging a subquery into the query around
//!   it, which could turn such a loop into a join that reads the whole space.
//! - An `ORDER BY` in a subquery whose order does not matter names the remaining columns of the
//!   index that should be used, so that this index is the cheapest.
//! - `(SELECT true FROM … LIMIT 1)` stands for `EXISTS`, which the planner could turn into a join.

use futures_util::TryStreamExt;
use kith_domain::{Id, Matters, matter_key};
use kith_log::{Result, Tx};
use sqlx::{
    Arguments, AssertSqlSafe, Encode, FromRow, Postgres, Type,
    error::BoxDynError,
    postgres::{PgArguments, PgRow},
};
use uuid::Uuid;

use crate::Snapshot;

/// The arguments of one statement that is being written.
///
/// The caller writes the text with `format!`. Each method that binds a value returns the piece of
/// text that refers to it:
///
/// ```text
/// let mut sql = reader.sql();
/// let text = format!("SELECT record FROM {LIVE}.lookup l WHERE {} AND key = {}",
///                    sql.visible("l"), sql.bind(key.0));
/// let records = sql.fetch_ids(&mut reader.tx, text).await?;
/// ```
#[derive(Default)]
pub struct Sql {
    arguments: PgArguments,
    /// Why a value could not be encoded. It is reported when the statement is run.
    failure: Option<BoxDynError>,
    /// The condition that leaves out what the snapshot's erasures hide, with `{row}` in place of
    /// the table's alias. It is empty while no erasure is being cleaned up.
    not_doomed_template: String,
    /// Which matters' claims the caller may see.
    matters: Matters,
}

impl Sql {
    /// Begins a statement about a snapshot. The space is bound as `$1`, the position as `$2` and
    /// the ceiling as `$3`.
    pub fn at(snapshot: &Snapshot) -> Sql {
        let mut sql = Sql { matters: snapshot.viewer.matters, ..Sql::default() };
        sql.bind(snapshot.space.0);
        sql.bind(snapshot.position.0);
        sql.bind(snapshot.ceiling as i16);
        sql.not_doomed_template = match snapshot.hidden.everything {
            true => " AND false".into(),
            false => sql.and_not_doomed("{row}", &snapshot.hidden.erasures),
        };
        sql
    }

    /// Binds a value and returns its placeholder, such as `$4`.
    pub fn bind<'q, T: Encode<'q, Postgres> + Type<Postgres>>(&mut self, value: T) -> String {
        if let Err(failure) = self.arguments.add(value) {
            self.failure = Some(failure);
        }
        format!("${}", self.arguments.len())
    }

    /// Binds some ids as one `uuid[]`, and returns its placeholder.
    pub fn bind_ids(&mut self, ids: &[Id]) -> String {
        self.bind(ids.iter().map(|id| id.0).collect::<Vec<_>>())
    }

    /// Returns ` AND column = value` for an optional filter, or an empty string if it is not set.
    pub fn and_equals(&mut self, column: &str, value: Option<i16>) -> String {
        value.map(|value| format!(" AND {column} = {}", self.bind(value))).unwrap_or_default()
    }

    /// Returns ` AND …`, with the condition that none of `erasures` dooms the row with the alias
    /// `row`. With no erasures it returns an empty string, so the usual query pays nothing for it.
    ///
    /// A row is *doomed* if the position of its event is listed in `kith.doomed`. It stays in its
    /// table until cleanup gets to it, but must be out of sight as soon as the erasure begins.
    pub fn and_not_doomed(&mut self, row: &str, erasures: &[Id]) -> String {
        if erasures.is_empty() {
            return String::new();
        }
        format!(
            " AND NOT EXISTS (SELECT FROM kith.doomed doomed WHERE doomed.space = {row}.space
              AND doomed.erasure = ANY({}) AND doomed.position = {row}.from_position OFFSET 0)",
            self.bind_ids(erasures)
        )
    }

    /// The condition that nearly every query has: the row with the alias `row` is in the snapshot's
    /// space, is in force at its position, is within its ceiling, and is not doomed.
    ///
    /// A row that passes is only a candidate. Its record can still be hidden by another one, as a
    /// fact is when its subject is hidden, and it is the renderer that checks this.
    pub fn visible(&self, row: &str) -> String {
        format!("{} AND {row}.to_position > $2", self.visible_or_superseded(row))
    }

    /// Like [`Sql::visible`], for a row of the `claim` table. A caller who is confined to one
    /// matter gets only the claims of that matter, and those that belong to no matter.
    pub fn visible_claim(&mut self, row: &str) -> String {
        let Matters::Within(matter) = self.matters else { return self.visible(row) };
        format!(
            "{} AND {row}.matter = ANY({})",
            self.visible(row),
            self.bind([matter.0, matter_key(None).0])
        )
    }

    /// Like [`Sql::visible`], but it also accepts the rows of earlier revisions, which were no
    /// longer in force at the snapshot's position.
    pub fn visible_or_superseded(&self, row: &str) -> String {
        format!(
            "{row}.space = $1 AND {row}.from_position <= $2 AND {row}.level <= $3{}",
            self.not_doomed_template.replace("{row}", row)
        )
    }

    /// Runs the statement, and decodes each row as a `T`, which is usually a tuple.
    pub async fn fetch<T>(self, tx: &mut Tx, text: String) -> Result<Vec<T>>
    where
        T: for<'r> FromRow<'r, PgRow> + Send + Unpin,
    {
        let rows = self.fetch_rows(tx, text).await?;
        Ok(rows.iter().map(T::from_row).collect::<sqlx::Result<_>>()?)
    }

    /// Runs a statement whose only column is an id.
    pub async fn fetch_ids(self, tx: &mut Tx, text: String) -> Result<Vec<Id>> {
        let rows = self.fetch::<(Uuid,)>(tx, text).await?;
        Ok(rows.into_iter().map(|(id,)| Id(id)).collect())
    }

    /// Runs the statement, and returns its rows undecoded.
    pub async fn fetch_rows(self, tx: &mut Tx, text: String) -> Result<Vec<PgRow>> {
        if let Some(failure) = self.failure {
            return Err(sqlx::Error::Encode(failure).into());
        }
        let query = sqlx::query_with(AssertSqlSafe(text), self.arguments);
        Ok(query.fetch_all(tx.connection()).await?)
    }

    /// Runs the statement, and passes each row to `visit` as it arrives, so that a large result is
    /// never held in memory whole.
    pub async fn for_each_row(
        self,
        tx: &mut Tx,
        text: String,
        mut visit: impl FnMut(&PgRow) -> Result<()>,
    ) -> Result<()> {
        if let Some(failure) = self.failure {
            return Err(sqlx::Error::Encode(failure).into());
        }
        let mut rows = sqlx::query_with(AssertSqlSafe(text), self.arguments).fetch(tx.connection());
        while let Some(row) = rows.try_next().await? {
            visit(&row)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{id, snapshot};

    #[test]
    fn a_querys_own_arguments_follow_those_of_the_snapshot() {
        let mut sql = Sql::at(&snapshot());
        assert_eq!(sql.bind("'; DROP TABLE person"), "$4");
        assert_eq!(sql.and_equals("kind", None), "");
        assert_eq!(sql.and_equals("kind", Some(7)), " AND kind = $5");
    }

    #[test]
    fn a_visible_row_is_in_force_and_within_the_ceiling() {
        assert_eq!(
            Sql::at(&snapshot()).visible("p"),
            "p.space = $1 AND p.from_position <= $2 AND p.level <= $3 AND p.to_position > $2"
        );
    }

    #[test]
    fn an_erasure_in_progress_hides_its_rows_under_any_alias() {
        let mut snapshot = snapshot();
        snapshot.hidden.erasures.push(id(1));
        let condition = Sql::at(&snapshot).visible("h");
        assert!(condition.contains("erasure = ANY($4) AND doomed.position = h.from_position"));
        snapshot.hidden.everything = true;
        assert!(Sql::at(&snapshot).visible("h").contains(" AND false"));
    }

    #[test]
    fn claims_are_filtered_by_matter_only_for_a_caller_within_one() {
        let mut snapshot = snapshot();
        assert!(!Sql::at(&snapshot).visible_claim("c").contains("matter"));
        snapshot.viewer.matters = Matters::Within(matter_key(Some("Apollo")));
        assert!(Sql::at(&snapshot).visible_claim("c").ends_with(" AND c.matter = ANY($4)"));
    }
}

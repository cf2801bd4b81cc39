//! Building statements. Callers' values only ever enter as bound arguments.

use futures_util::TryStreamExt;
use kith_domain::{Id, Matters, matter_key};
use kith_log::{Result, Tx};
use sqlx::{
    Arguments, AssertSqlSafe, Encode, FromRow, Postgres, Type,
    error::BoxDynError,
    postgres::{PgArguments, PgRow},
};

use crate::Snapshot;

#[derive(Default)]
pub struct Sql {
    arguments: PgArguments,
    failure: Option<BoxDynError>,
    /// What a row `{row}` must also meet while an erasure is being cleaned up.
    not_doomed: String,
    matters: Matters,
}

impl Sql {
    /// A statement about one cut. Its space is `$1`, its position `$2` and its ceiling `$3`.
    pub fn at(cut: &Snapshot) -> Sql {
        let mut sql = Sql { matters: cut.viewer.matters, ..Sql::default() };
        sql.arg(cut.space.0);
        sql.arg(cut.position.0);
        sql.arg(cut.ceiling as i16);
        sql.not_doomed = match cut.hidden.everything {
            true => " AND false".into(),
            false => sql.not_doomed("{row}", &cut.hidden.erasures),
        };
        sql
    }

    /// The condition that none of some erasures dooms a row. It costs nothing while there are none.
    pub fn not_doomed(&mut self, row: &str, erasures: &[Id]) -> String {
        if erasures.is_empty() {
            return String::new();
        }
        format!(
            " AND NOT EXISTS (SELECT FROM kith.doomed doomed WHERE doomed.space = {row}.space
              AND doomed.erasure = ANY({}) AND doomed.position = {row}.from_position OFFSET 0)",
            self.ids(erasures)
        )
    }

    /// Binds a value and returns its placeholder.
    pub fn arg<'q, T: Encode<'q, Postgres> + Type<Postgres>>(&mut self, value: T) -> String {
        if let Err(failure) = self.arguments.add(value) {
            self.failure = Some(failure);
        }
        format!("${}", self.arguments.len())
    }

    pub fn ids(&mut self, ids: &[Id]) -> String {
        self.arg(ids.iter().map(|id| id.0).collect::<Vec<_>>())
    }

    /// ` AND column = value`, or nothing when there is no value to match.
    pub fn and_is(&mut self, column: &str, value: Option<i16>) -> String {
        value.map(|value| format!(" AND {column} = {}", self.arg(value))).unwrap_or_default()
    }

    /// The filter that every query shares: the row was believed at the cut, and may be seen.
    pub fn seen(&self, row: &str) -> String {
        format!("{} AND {row}.to_position > $2", self.seen_ever(row))
    }

    /// The same, for a row of `claim`, which may belong to a matter.
    pub fn seen_claim(&mut self, row: &str) -> String {
        let Matters::Within(own) = self.matters else { return self.seen(row) };
        format!(
            "{} AND {row}.matter = ANY({})",
            self.seen(row),
            self.arg([own.0, matter_key(None).0])
        )
    }

    /// The same, for rows believed at the cut or before it.
    pub fn seen_ever(&self, row: &str) -> String {
        format!(
            "{row}.space = $1 AND {row}.from_position <= $2 AND {row}.level <= $3{}",
            self.not_doomed.replace("{row}", row)
        )
    }

    pub async fn fetch<T>(self, tx: &mut Tx, text: String) -> Result<Vec<T>>
    where
        T: for<'r> FromRow<'r, PgRow> + Send + Unpin,
    {
        let rows = self.rows(tx, text).await?;
        Ok(rows.iter().map(T::from_row).collect::<sqlx::Result<_>>()?)
    }

    /// Hands over each row as it arrives, so that a large result is never held whole.
    pub async fn each_row(
        self,
        tx: &mut Tx,
        text: String,
        mut take: impl FnMut(&PgRow) -> Result<()>,
    ) -> Result<()> {
        if let Some(failure) = self.failure {
            return Err(sqlx::Error::Encode(failure).into());
        }
        let mut rows = sqlx::query_with(AssertSqlSafe(text), self.arguments).fetch(tx.connection());
        while let Some(row) = rows.try_next().await? {
            take(&row)?;
        }
        Ok(())
    }

    pub async fn rows(self, tx: &mut Tx, text: String) -> Result<Vec<PgRow>> {
        if let Some(failure) = self.failure {
            return Err(sqlx::Error::Encode(failure).into());
        }
        let query = sqlx::query_with(AssertSqlSafe(text), self.arguments);
        Ok(query.fetch_all(tx.connection()).await?)
    }
}

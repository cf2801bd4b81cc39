//! `kith.mailbox_marks` has a row for each mailbox that is followed, which says how far it has been read.

use kith_domain::{Id, Position, record::Kind};

use crate::{Hash, Result, Tx};

/// Names one mailbox's row.
#[derive(Clone, Copy, Debug)]
pub struct MarksKey {
    pub space: Id,
    /// A keyed hash of the mailbox's URL and of the options that it is followed with.
    pub mailbox: Hash,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MarksRow {
    /// The position of the log up to which the marks are known to be right.
    pub position: Position,
    pub marks_json: String,
}

impl MarksKey {
    pub async fn read(self, tx: &mut Tx) -> Result<Option<MarksRow>> {
        let sql =
            "SELECT position, marks FROM kith.mailbox_marks WHERE space = $1 AND mailbox = $2";
        let query = sqlx::query_as(sql).bind(self.space.0).bind(self.mailbox);
        let row = query.fetch_optional(tx.connection()).await?;
        Ok(row.map(|(position, marks_json)| MarksRow { position: Position(position), marks_json }))
    }

    pub async fn save(self, tx: &mut Tx, row: &MarksRow) -> Result<()> {
        let sql = "INSERT INTO kith.mailbox_marks (space, mailbox, position, marks) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (space, mailbox) DO UPDATE SET position = $3, marks = $4";
        let query = sqlx::query(sql).bind(self.space.0).bind(self.mailbox);
        query.bind(row.position.0).bind(&row.marks_json).execute(tx.connection()).await?;
        Ok(())
    }
}

impl MarksRow {
    /// Whether the space's log has an event of one of these kinds after the row's position.
    pub async fn is_followed_by(&self, tx: &mut Tx, space: Id, kinds: &[Kind]) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT FROM kith.event WHERE space = $1 AND position > $2 AND kind = ANY($3))";
        let kinds: Vec<i16> = kinds.iter().map(|kind| *kind as i16).collect();
        let query = sqlx::query_scalar(sql).bind(space.0).bind(self.position.0).bind(kinds);
        Ok(query.fetch_one(tx.connection()).await?)
    }
}

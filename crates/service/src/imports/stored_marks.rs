//! Keeping the marks of a followed mailbox between rounds and across restarts.
//!
//! The marks are in the same database as the log, so a restored backup has the marks that fit it.

use kith_domain::{Id, Kind, Position, Refusal};
use kith_log::{
    Head,
    tables::mailbox_marks::{MarksKey, MarksRow},
};
use kith_sources::Marks;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, store::Store};

/// After an event of these kinds, mail that was read before may be missing and may be wanted again.
/// Every erasure, and so every undoing of an import, appends a blanking.
const OUTDATING_KINDS: [Kind; 2] = [Kind::Blanking, Kind::Readmission];

/// Where following has got to. It is stored as JSON, so its serde names must not change.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bookmark {
    pub marks: Marks,
    /// The latest import that following has made.
    pub import: Option<Id>,
}

/// What the database held of a mailbox when a round began.
#[derive(Default)]
pub struct StoredMarks {
    row: Option<MarksRow>,
    /// The head of the log. It is `None` if the space did not exist.
    head: Option<Head>,
    /// Whether anything has been erased or readmitted since the mail before the marks was read.
    is_outdated: bool,
}

impl StoredMarks {
    /// Reads the marks of a mailbox. A space that has been erased is refused.
    pub async fn read(store: &Store, key: MarksKey) -> Result<StoredMarks> {
        let mut tx = store.database.read(key.space).await?;
        let head = Head::read(&mut tx, key.space).await?;
        if head.hidden.everything {
            return Err(Refusal::not_found("space").into());
        }
        let row = key.read(&mut tx).await?;
        let mut is_outdated = !head.hidden.erasures.is_empty();
        if let Some(row) = &row {
            is_outdated |= row.is_followed_by(&mut tx, key.space, &OUTDATING_KINDS).await?;
        }
        Ok(StoredMarks { row, head: Some(head), is_outdated })
    }

    /// Forgets marks that are out of date, so that the whole mailbox is read again.
    pub fn discard_if_outdated(&mut self) {
        if let Some(row) = self.row.as_mut().filter(|_| self.is_outdated) {
            row.marks_json.clear();
        }
        self.is_outdated = false;
    }

    pub fn bookmark(&self) -> Option<Bookmark> {
        serde_json::from_str(&self.row.as_ref()?.marks_json).ok()
    }

    /// Stores a later bookmark, and returns whether it did. It does not if the space has been erased
    /// or restored since the round began, because the mail before the bookmark may then be missing.
    pub async fn replace(self, store: &Store, key: MarksKey, bookmark: &Bookmark) -> Result<bool> {
        let marks_json = serde_json::to_string(bookmark).map_err(|_| Error::Crashed)?;
        let position = match &self.row {
            // Marks that are out of date stay so, for the next process that follows the mailbox.
            Some(row) if self.is_outdated => row.position,
            _ => self.head.as_ref().map_or(Position(0), |head| head.position),
        };
        let row = MarksRow { position, marks_json };
        if self.row.as_ref() == Some(&row) {
            return Ok(true);
        }
        let mut tx = store.database.write(&[key.space]).await?;
        let head = Head::lock(&mut tx, &[key.space]).await?.pop().ok_or(Error::Crashed)?;
        let is_restored =
            self.head.is_some_and(|then| then.epoch != head.epoch || then.position > head.position);
        if is_restored || head.hidden.everything {
            return Ok(false);
        }
        key.save(&mut tx, &row).await?;
        tx.commit().await?;
        Ok(true)
    }
}

//! A revision of a record, and the JSON content in which the log stores it.

use serde::{Deserialize, Serialize};

use super::{Kind, Record};
use crate::{ActorKind, Id, Instant, Position, Result, Sensitivity};

/// One whole revision of one record. Each event in the log holds exactly one.
#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    /// The id of the record, which all its revisions share.
    pub id: Id,
    /// The number of this revision. A record's first revision is 1.
    pub number: u32,
    pub position: Position,
    pub recorded_at: Instant,
    pub by: ActorKind,
    /// The sensitivity with which this revision was written.
    pub sensitivity: Sensitivity,
    /// The sensitivity that is enforced: the highest of this revision's and every later one's.
    pub level: Sensitivity,
    /// The records whose erasure erases this revision.
    pub depends_on: Vec<Id>,
    pub record: Record,
}

/// The JSON object that is the content of an event. It is generic so that it can be written from
/// borrowed parts.
#[derive(Serialize, Deserialize)]
pub(crate) struct Content<D, R> {
    pub by: ActorKind,
    pub sensitivity: Sensitivity,
    pub depends_on: D,
    pub record: R,
}

/// An event whose content cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("the event at position {0} is damaged, or was written by a newer version of Kith")]
pub struct ContentError(pub Position);

impl Revision {
    /// The version of the format in which content of every kind is written.
    pub const VERSION: i16 = 1;

    /// Returns the kind of the revision's record.
    pub fn kind(&self) -> Kind {
        self.record.kind()
    }

    /// Returns the id of the record that this one is a part of, or its own id if it is a part of
    /// none.
    pub fn family(&self) -> Id {
        self.record.parent().unwrap_or(self.id)
    }

    /// Writes the content that the log stores for this revision.
    pub fn encode(&self) -> Vec<u8> {
        let Revision { by, sensitivity, ref depends_on, ref record, .. } = *self;
        serde_json::to_vec(&Content { by, sensitivity, depends_on, record })
            .expect("records hold only strings, numbers and lists")
    }

    /// Reads a revision from the fields of an event's envelope and its content. This is where
    /// content of an older `version` would be converted.
    pub fn decode(
        (id, number): (Id, u32),
        (position, recorded_at): (Position, Instant),
        (kind, version): (i16, i16),
        content: &[u8],
    ) -> Result<Revision, ContentError> {
        let Content { by, sensitivity, depends_on, record } = Kind::from_repr(kind)
            .filter(|_| version == Self::VERSION)
            .and_then(|kind| kind.parse(content).ok())
            .ok_or(ContentError(position))?;
        let level = sensitivity;
        Ok(Revision {
            id,
            number,
            position,
            recorded_at,
            by,
            sensitivity,
            level,
            depends_on,
            record,
        })
    }
}

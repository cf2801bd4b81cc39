//! A revision of a record, and the JSON content in which the log stores it.

use serde::{Deserialize, Serialize};

use crate::{Id, Instant, Kind, Position, Record};

vocabulary! {
    /// How private a record is, from least to most.
    pub enum Sensitivity { Public, Internal, Sensitive, Restricted }

    /// Who acted: the space's owner, an agent, or Kith itself.
    pub enum ActorKind { Owner, Agent, System }
}

impl Sensitivity {
    /// The inverse of `as i16`. An unknown rank is read as the most private.
    pub fn from_rank(rank: i16) -> Sensitivity {
        let all = <Self as strum::VariantArray>::VARIANTS;
        all.get(rank as usize).copied().unwrap_or(Sensitivity::Restricted)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Actor {
    pub id: Id,
    pub kind: ActorKind,
}

impl Actor {
    pub const SYSTEM: Actor = Actor { id: Id::NIL, kind: ActorKind::System };
    /// Whoever runs the command line, acting for the owner.
    pub const OPERATOR: Actor = Actor { id: Id::MAX, kind: ActorKind::Owner };
}

/// One whole revision of one record: the meaning of one event.
#[derive(Clone, Debug, PartialEq)]
pub struct Revision {
    pub id: Id,
    pub number: u32,
    pub position: Position,
    pub recorded_at: Instant,
    pub by: ActorKind,
    /// As written.
    pub sensitivity: Sensitivity,
    /// As enforced: the highest of this revision and every later one.
    pub level: Sensitivity,
    pub depends_on: Vec<Id>,
    pub record: Record,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Content<D, R> {
    pub by: ActorKind,
    pub sensitivity: Sensitivity,
    pub depends_on: D,
    pub record: R,
}

#[derive(Debug, thiserror::Error)]
#[error("the event at position {0} is damaged, or was written by a newer version of Kith")]
pub struct ContentError(pub Position);

impl Revision {
    /// The version in which every kind of content is written today.
    pub const VERSION: i16 = 1;

    pub fn kind(&self) -> Kind {
        self.record.kind()
    }

    /// The record that this one is part of, or itself.
    pub fn family(&self) -> Id {
        self.record.parent().unwrap_or(self.id)
    }

    pub fn encode(&self) -> Vec<u8> {
        let Revision { by, sensitivity, ref depends_on, ref record, .. } = *self;
        serde_json::to_vec(&Content { by, sensitivity, depends_on, record })
            .expect("records hold only strings, numbers and lists")
    }

    /// Reads stored content. This is where an older `version` would be upcast.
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

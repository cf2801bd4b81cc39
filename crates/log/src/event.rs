//! An event as it is stored, and the BLAKE3 chain over it.
//! `docs/operating/log-format.md` gives the byte layout.

use kith_domain::{ContentError, Id, Instant, Position, Revision};

pub type Hash = [u8; 32];

/// All that is known of an event without its content. It holds nothing personal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Envelope {
    pub space: Id,
    /// Rises when a backup is restored, after which positions are used again.
    pub epoch: i64,
    pub position: Position,
    pub recorded_at: Instant,
    pub kind: i16,
    pub version: i16,
    pub record: Id,
    pub revision: u32,
    pub command: Id,
    /// The event's place in its command, from 0.
    pub step: u32,
    pub ends_command: bool,
    pub actor: Id,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    /// Random bytes that are erased together with the content. Without them, nobody can use the digest
    /// to confirm a guess at what was erased.
    pub salt: Vec<u8>,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub envelope: Envelope,
    /// The hash of the salt and the content. It stays when they are erased, so the chain still verifies.
    pub digest: Hash,
    /// The hash of the previous event's hash, this envelope and this digest.
    pub hash: Hash,
    /// This is `None` once an erasure has blanked the event.
    pub content: Option<Content>,
}

impl Content {
    pub fn digest(&self) -> Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&(self.salt.len() as u32).to_be_bytes());
        hasher.update(&self.salt).update(&self.bytes).finalize().into()
    }
}

impl Envelope {
    /// What the first event of every log is chained to.
    pub const GENESIS: Hash = [0; 32];

    /// The chain's hash at this event.
    pub fn chain(&self, previous: &Hash, digest: &Hash) -> Hash {
        let fields: [&[u8]; 15] = [
            b"kith event 1",
            previous,
            self.space.0.as_bytes(),
            &self.epoch.to_be_bytes(),
            &self.position.0.to_be_bytes(),
            &self.recorded_at.0.to_be_bytes(),
            &self.kind.to_be_bytes(),
            &self.version.to_be_bytes(),
            self.record.0.as_bytes(),
            &self.revision.to_be_bytes(),
            self.command.0.as_bytes(),
            &self.step.to_be_bytes(),
            &[self.ends_command.into()],
            self.actor.0.as_bytes(),
            digest,
        ];
        blake3::hash(&fields.concat()).into()
    }
}

impl Event {
    /// The revision that the event holds, unless it is blanked.
    pub fn revision(&self) -> Result<Option<Revision>, ContentError> {
        let Envelope { record, revision, position, recorded_at, kind, version, .. } = self.envelope;
        let decode = |content: &Content| {
            Revision::decode(
                (record, revision),
                (position, recorded_at),
                (kind, version),
                &content.bytes,
            )
        };
        self.content.as_ref().map(decode).transpose()
    }
}

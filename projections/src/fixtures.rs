//! Small records, events and snapshots for the unit tests of this crate.

use std::sync::Arc;

use kith_domain::{
    ActorKind, Id, Instant, Position, Record, Revision, Sensitivity, State, Viewer,
    record::{
        Admission, Assertion, Author, Authority, Cause, Claim, Message, Person, Provenance, Source,
        Standing, Status,
    },
};
use kith_log::{Content, Envelope, Event, erasure::Hidden};
use uuid::Uuid;

use crate::Snapshot;

/// The space of every test event and snapshot.
pub const SPACE: Id = id(1_000);

/// An id that is easy to write and to compare.
pub const fn id(number: u128) -> Id {
    Id(Uuid::from_u128(number))
}

/// A snapshot for an ordinary caller, with no erasure in progress.
pub fn snapshot() -> Snapshot {
    Snapshot {
        space: SPACE,
        position: Position(100),
        known_until: Instant(100),
        as_of: Instant(100),
        ceiling: Sensitivity::Internal,
        viewer: Viewer::default(),
        hidden: Hidden::default(),
    }
}

/// A revision of the record whose id is `id(record_number)`.
pub fn revision(
    record_number: u128,
    position: i64,
    sensitivity: Sensitivity,
    record: impl Into<Record>,
) -> Revision {
    let record: Record = record.into();
    Revision {
        id: id(record_number),
        number: 1,
        position: Position(position),
        recorded_at: Instant(position),
        by: ActorKind::Owner,
        sensitivity,
        level: sensitivity,
        depends_on: record.depends_on(),
        record,
    }
}

/// The event that holds a revision. Its hashes are left as zeros, since no fold reads them.
pub fn event(revision: &Revision) -> Event {
    let envelope = Envelope {
        space: SPACE,
        epoch: 1,
        position: revision.position,
        recorded_at: revision.recorded_at,
        kind: revision.kind() as i16,
        version: Revision::VERSION,
        record: revision.id,
        revision: revision.number,
        command: Id::NIL,
        step: 0,
        ends_command: true,
        actor: Id::NIL,
    };
    let content = Content { salt: Vec::new(), bytes: revision.encode() };
    Event { envelope, digest: [0; 32], hash: [0; 32], content: Some(content) }
}

/// A complete state that holds these revisions and no others.
pub fn state(revisions: impl IntoIterator<Item = Revision>) -> State {
    let mut state = State::complete();
    for revision in revisions {
        state.set(revision.id, Some(Arc::new(revision)));
    }
    state
}

/// An active person, with one search term for each word of the name.
pub fn person(name: &str) -> Person {
    let sort_key = name.to_lowercase();
    Person {
        display_name: name.into(),
        terms: sort_key.split(' ').map(String::from).collect(),
        sort_key,
        standing: Standing::Active,
        pinned: false,
        admission: Admission::Owner,
        source: None,
        seen_in: None,
    }
}

/// A message that the owner wrote in a conversation.
pub fn message(text: &str) -> Source {
    let message = Message {
        origin: id(2_000),
        key: "turn".into(),
        author: Author::Owner,
        form: Default::default(),
    };
    Source { text: text.into(), at: Instant(1), provenance: Provenance::Message(message) }
}

/// An active assertion of the owner's, with no dates and no wording of its own.
pub fn assertion(claim: Claim) -> Assertion {
    Assertion {
        claim,
        statement: None,
        search: String::new(),
        period: Default::default(),
        status: Status::Active,
        authority: Authority::Owner,
        first_evidence_at: Instant(1),
        evidence_at: Instant(1),
        supported_since: 1,
        cause: Cause::Created,
        replaces: None,
        replaced_by: None,
        making: Default::default(),
        about: Vec::new(),
    }
}

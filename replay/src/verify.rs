//! Checking a space's chain and receipts, and its projections against its log.

use std::collections::BTreeSet;

use ed25519_dalek::Signature;
pub use ed25519_dalek::VerifyingKey;
use kith_domain::{ContentError, Id, Kind, Position, Record, record::OperationState};
use kith_log::{Envelope, Event, Hash, Head, Result, Tx, read};
use kith_projections::{
    fold::Rows,
    schema::{Cell, FROM_POSITION, Table},
    store,
};
use serde::Serialize;

use crate::{Checkpoint, Walk};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error, utoipa::ToSchema)]
#[error("position {position}: {problem}")]
pub struct Fault {
    pub position: Position,
    pub problem: String,
}

impl Fault {
    pub fn at(position: Position, problem: impl Into<String>) -> Fault {
        Fault { position, problem: problem.into() }
    }
}

impl From<ContentError> for Fault {
    fn from(error: ContentError) -> Fault {
        Fault::at(error.0, "the content is unreadable, or from a newer version of Kith")
    }
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Verdict {
    pub events: i64,
    pub erased_events: usize,
    /// The first fault, if there is one.
    pub fault: Option<Fault>,
}

/// Follows a chain from its first event.
pub struct Chain {
    key: VerifyingKey,
    /// A head that was signed earlier, and that the log must still pass through.
    expected: Option<Checkpoint>,
    last: Option<(Envelope, Hash)>,
    /// Blank so far, with no erasure to account for it.
    uncovered: BTreeSet<Position>,
    /// Blank, and covered.
    erased: usize,
    /// The erasures that have begun and have no receipt yet.
    begun: BTreeSet<Id>,
}

/// Whether `signature`, in hex, is the key's for a message.
pub fn is_signed(key: &VerifyingKey, message: &[u8], signature: &str) -> bool {
    let signature =
        hex::decode(signature).ok().and_then(|bytes| Signature::from_slice(&bytes).ok());
    signature.is_some_and(|signature| key.verify_strict(message, &signature).is_ok())
}

impl Chain {
    pub fn verdict(&self, fault: Option<Fault>) -> Verdict {
        Verdict { events: self.position().0, erased_events: self.erased, fault }
    }

    pub fn new(key: VerifyingKey, expected: Option<Checkpoint>) -> Chain {
        Chain {
            key,
            expected,
            last: None,
            uncovered: BTreeSet::new(),
            erased: 0,
            begun: BTreeSet::new(),
        }
    }

    pub fn position(&self) -> Position {
        self.last.map_or(Position(0), |(envelope, _)| envelope.position)
    }

    pub fn hash(&self) -> Hash {
        self.last.map_or(Envelope::GENESIS, |(_, hash)| hash)
    }

    pub fn push(&mut self, event: &Event) -> Result<(), Fault> {
        let expected = self.position().next();
        let envelope = event.envelope;
        let problem = if envelope.position != expected {
            "the event is missing"
        } else if envelope.chain(&self.hash(), &event.digest) != event.hash {
            "the hash does not follow from the event before; it was edited, moved or replaced"
        } else if event.content.as_ref().is_some_and(|content| content.digest() != event.digest) {
            "the content does not match its digest"
        } else if self.last.is_some_and(|(before, _)| !follows(&before, &envelope)) {
            "the event is out of order in time or in its command"
        } else if self.expected.as_ref().is_some_and(|signed| signed.space != envelope.space) {
            "the checkpoint is for another space"
        } else if self
            .expected
            .as_ref()
            .is_some_and(|signed| signed.position == expected && signed.hash != event.hash)
        {
            "the hash differs from the checkpoint's; the log was rewritten at or before here"
        } else {
            self.uncovered.extend(event.content.is_none().then_some(expected));
            self.last = Some((envelope, event.hash));
            return if envelope.kind >= Kind::FIRST_LASTING { self.account(event) } else { Ok(()) };
        };
        Err(Fault::at(expected, problem))
    }

    /// Checks an event that records an erasure.
    fn account(&mut self, event: &Event) -> Result<(), Fault> {
        let fault = |problem| Err(Fault::at(event.envelope.position, problem));
        let Ok(Some(revision)) = event.revision() else {
            return fault("the record of an erasure is blank or unreadable");
        };
        match &revision.record {
            Record::Erasure(erasure) if erasure.state == OperationState::CleanupPending => {
                _ = self.begun.insert(revision.id)
            }
            Record::Erasure(_) if self.begun.contains(&revision.id) => {
                return fault("the erasure ends without a receipt");
            }
            Record::Blanking(blanking) if !self.begun.contains(&blanking.erasure) => {
                return fault("content was blanked for no erasure in progress");
            }
            Record::Blanking(blanking) => {
                if let Some(position) =
                    blanking.positions().find(|position| !self.uncovered.remove(position))
                {
                    return Err(Fault::at(position, "the content was erased, and is back"));
                }
                self.erased += blanking.positions().count();
            }
            Record::Receipt(receipt) => {
                let said = &receipt.attestation;
                let is_genuine = said.space == event.envelope.space
                    && is_signed(&self.key, &said.message(), &receipt.signature);
                if !is_genuine || !self.begun.remove(&said.erasure) {
                    return fault(
                        "the receipt is not signed with this key, for an erasure of this space",
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Checks what can be known only at the end of the log.
    pub fn finish(&self, head: (Position, Hash)) -> Result<(), Fault> {
        let position = self.position();
        if let Some(blanked) = self.uncovered.first() {
            Err(Fault::at(*blanked, "the content is blank, and no erasure covers it"))
        } else if position < head.0 || self.last.is_some_and(|(last, _)| !last.ends_command) {
            Err(Fault::at(position.next(), "the event is missing"))
        } else if self.expected.as_ref().is_some_and(|signed| signed.position > position) {
            Err(Fault::at(position.next(), "the log ends before the checkpoint; it was cut short"))
        } else if position > head.0 {
            Err(Fault::at(head.0.next(), "the event lies beyond the head"))
        } else if self.hash() != head.1 {
            Err(Fault::at(position, "the hash differs from the head's"))
        } else {
            Ok(())
        }
    }
}

fn follows(before: &Envelope, next: &Envelope) -> bool {
    if before.ends_command {
        next.step == 0 && next.recorded_at > before.recorded_at && next.epoch >= before.epoch
    } else {
        (next.step, next.command, next.recorded_at)
            == (before.step + 1, before.command, before.recorded_at)
    }
}

/// Verifies one space. `tx` must be a single snapshot, so that writes can go on meanwhile.
pub async fn space(tx: &mut Tx, head: &Head, mut chain: Chain) -> Result<Verdict> {
    let fault = match log(tx, head, &mut chain).await? {
        None => projections(tx, head.space).await?,
        fault => fault,
    };
    Ok(chain.verdict(fault))
}

async fn log(tx: &mut Tx, head: &Head, chain: &mut Chain) -> Result<Option<Fault>> {
    let mut walk = Walk::new(head.space);
    while let Some(events) = walk.next(tx).await? {
        if let Err(fault) = events.iter().try_for_each(|event| chain.push(event)) {
            return Ok(Some(fault));
        }
    }
    Ok(chain.finish((head.position, head.hash)).err())
}

async fn projections(tx: &mut Tx, space: Id) -> Result<Option<Fault>> {
    let mut after = Id::NIL;
    let mut first = None::<Fault>;
    while after != Id::MAX {
        let (events, covered) = read::next_records(tx, space, after, Position::END).await?;
        let folded = match Rows::of_records(&events) {
            Ok(rows) => rows,
            Err(unreadable) => {
                return Ok(Some(unreadable.into()));
            }
        };
        for &table in Table::ALL {
            let stored = store::stored(tx, table, space, (after, covered)).await?;
            let fault = first_difference(folded.of(table), &stored).map(|position| {
                let name = table.name();
                Fault::at(
                    position,
                    format!("the `{name}` projection differs from the log; rebuild it"),
                )
            });
            first = first.into_iter().chain(fault).min_by_key(|fault| fault.position);
        }
        after = covered;
    }
    Ok(first)
}

/// The earliest position whose rows are not the same on both sides.
fn first_difference(left: &[Vec<Cell>], right: &[Vec<Cell>]) -> Option<Position> {
    let mut tagged: Vec<_> = left.iter().map(|row| (row, 1)).collect();
    tagged.extend(right.iter().map(|row| (row, -1)));
    tagged.sort_unstable();
    let unmatched = (tagged.chunk_by(|a, b| a.0 == b.0))
        .filter(|same| same.iter().map(|(_, side)| side).sum::<i32>() != 0);
    let position = |same: &[(&Vec<Cell>, i32)]| match same[0].0[FROM_POSITION] {
        Cell::Big(position) => Some(Position(position)),
        _ => None,
    };
    unmatched.filter_map(position).min()
}

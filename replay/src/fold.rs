//! Folding a log, in memory, into what was known at a position.

use std::sync::Arc;

use kith_domain::{ContentError, Id, Position, Revision, State};
use kith_log::{Event, Result, Tx, erasure::Hidden, read};

/// A walk through a log in order, a chunk at a time.
pub struct Walk {
    space: Id,
    after: Position,
}

impl Walk {
    pub fn new(space: Id) -> Walk {
        Walk { space, after: Position(0) }
    }

    pub async fn next(&mut self, tx: &mut Tx) -> Result<Option<Vec<Event>>> {
        let events = read::range(tx, self.space, (self.after, Position::END), read::CHUNK).await?;
        let Some(last) = events.last() else { return Ok(None) };
        self.after = last.envelope.position;
        Ok(Some(events))
    }
}

pub struct Fold {
    pub state: State,
    pub cutoff: Position,
    /// Events up to the cutoff whose content has been erased.
    pub erased: u64,
}

impl Fold {
    pub fn new(cutoff: Position) -> Fold {
        Fold { state: State::complete(), cutoff, erased: 0 }
    }

    /// Folds a whole stored log. It reads no projection.
    pub async fn of_log(tx: &mut Tx, space: Id, cutoff: Position, hidden: &Hidden) -> Result<Fold> {
        let (mut fold, mut walk) = (Fold::new(cutoff), Walk::new(space));
        while let Some(mut events) = walk.next(tx).await? {
            hidden.mask(tx, &mut events).await?;
            events.iter().try_for_each(|event| fold.apply(event))?;
        }
        Ok(fold)
    }

    /// Takes the next event. Those after the cutoff teach nothing, but can make the past
    /// more sensitive.
    pub fn apply(&mut self, event: &Event) -> Result<(), ContentError> {
        let record = event.envelope.record;
        if event.envelope.position <= self.cutoff {
            self.erased += u64::from(event.content.is_none());
            self.state.set(record, event.revision()?.map(Arc::new));
        } else if let Some(known) = self.state.record(record)
            && let Some(later) = event.revision()?
            && later.sensitivity > known.level
        {
            let raised = Revision { level: later.sensitivity, ..known.clone() };
            self.state.set(record, Some(Arc::new(raised)));
        }
        Ok(())
    }
}

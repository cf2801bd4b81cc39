//! Reading a whole stored log in order, without holding all of it in memory.

use kith_domain::{Id, Position};
use kith_log::{Event, Result, Tx, read};

/// A cursor that goes through one space's log from its first event, a chunk at a time.
pub struct Walk {
    space: Id,
    /// The position of the last event that was read.
    after: Position,
}

impl Walk {
    /// Starts before the first event of a space.
    pub fn new(space: Id) -> Walk {
        Walk { space, after: Position(0) }
    }

    /// Reads up to [`read::CHUNK`] further events. Returns `None` at the end of the log.
    pub async fn next(&mut self, tx: &mut Tx) -> Result<Option<Vec<Event>>> {
        let events = read::range(tx, self.space, (self.after, Position::END), read::CHUNK).await?;
        let Some(last) = events.last() else { return Ok(None) };
        self.after = last.envelope.position;
        Ok(Some(events))
    }
}

//! Following a log: how far the feed has published it, and reading on from a position.

use kith_domain::{Id, Position, Refusal, Scope};
use kith_log::{
    read,
    tables::feed::{self, FeedPosition},
};

use super::{Audit, EventEnvelope};
use crate::{Answer, Caller, Result};

/// Envelopes read at a time.
const AT_ONCE: usize = 500;

impl Audit {
    pub async fn feed_positions(&self) -> Result<Vec<FeedPosition>> {
        Ok(feed::positions(&self.store.database).await?)
    }

    /// The next envelopes of a space, for the feed.
    pub async fn envelopes_after(
        &self,
        space: Id,
        after: Position,
    ) -> Result<Answer<Vec<EventEnvelope>>> {
        let (mut tx, head) = self.store.begin_read(space).await?;
        let mut events = read::range(&mut tx, space, (after, head.position), AT_ONCE).await?;
        head.hidden.mask(&mut tx, &mut events).await?;
        Ok(Answer {
            position: head.position,
            body: events.iter().map(EventEnvelope::from).collect(),
        })
    }

    /// The same for an auditor, who last saw `after` in `epoch`.
    pub async fn follow(
        &self,
        caller: &Caller,
        epoch: Option<i64>,
        after: Position,
    ) -> Result<Answer<Vec<EventEnvelope>>> {
        caller.require(Scope::Audit)?;
        if let Some(epoch) = epoch {
            let mut tx = self.store.begin_read(caller.space).await?.0;
            if read::at(&mut tx, caller.space, &[after])
                .await?
                .first()
                .is_none_or(|seen| seen.envelope.epoch != epoch)
            {
                let advice = "is not in this log, which may have been restored; start again from an earlier position";
                return Err(Refusal::conflict("Last-Event-ID", "cursor_conflict", advice).into());
            }
        }
        self.envelopes_after(caller.space, after).await
    }

    /// Moves the feed's mark on from where it was read, unless someone has moved it since.
    /// Without `from` it only moves back, so that nothing is ever skipped.
    pub async fn mark_published(
        &self,
        space: Id,
        from: Option<Position>,
        to: Position,
    ) -> Result<()> {
        Ok(feed::mark_published(&self.store.database, space, from, to).await?)
    }
}

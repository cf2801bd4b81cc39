//! Following a log as it grows, for the feed that publishes it to NATS and for an auditor's event stream.

use kith_domain::{Id, Position, Refusal, Scope};
use kith_log::{
    read,
    tables::feed::{self, FeedPosition},
};

use super::{Audit, events::EventEnvelope};
use crate::{Answer, Caller, Result};

/// The most envelopes that one call returns.
const BATCH_SIZE: usize = 500;

impl Audit {
    /// Says for each space how far its log has been published.
    pub async fn feed_positions(&self) -> Result<Vec<FeedPosition>> {
        Ok(feed::positions(&self.store.database).await?)
    }

    /// Reads the next batch of envelopes after a position. It is for the feed, and checks no scope.
    pub async fn envelopes_after(
        &self,
        space: Id,
        after: Position,
    ) -> Result<Answer<Vec<EventEnvelope>>> {
        let (mut tx, head) = self.store.begin_read(space).await?;
        let mut events = read::range(&mut tx, space, (after, head.position), BATCH_SIZE).await?;
        head.hidden.mask(&mut tx, &mut events).await?;
        Ok(Answer {
            position: head.position,
            body: events.iter().map(EventEnvelope::from).collect(),
        })
    }

    /// Reads the next batch for an auditor, whose last event was at the position `after` in `epoch`. It is
    /// refused if the log has no such event, as happens when a backup has been restored.
    pub async fn follow(
        &self,
        caller: &Caller,
        epoch: Option<i64>,
        after: Position,
    ) -> Result<Answer<Vec<EventEnvelope>>> {
        caller.require(Scope::Audit)?;
        if let Some(epoch) = epoch {
            let mut tx = self.store.begin_read(caller.space).await?.0;
            let last_seen = read::at(&mut tx, caller.space, &[after]).await?;
            if last_seen.first().is_none_or(|event| event.envelope.epoch != epoch) {
                let advice = "is not in this log, which may have been restored; start again from an earlier position";
                return Err(Refusal::conflict("Last-Event-ID", "cursor_conflict", advice).into());
            }
        }
        self.envelopes_after(caller.space, after).await
    }

    /// Records that a log has been published up to `to`, provided that the stored position is still
    /// `from`. Without `from` the position is only ever moved back, so that no event is skipped.
    pub async fn mark_published(
        &self,
        space: Id,
        from: Option<Position>,
        to: Position,
    ) -> Result<()> {
        Ok(feed::mark_published(&self.store.database, space, from, to).await?)
    }
}

//! Following a log: how far the feed has published it, and reading on from a position.

use kith_domain::{Id, Position, Refusal, Scope};
use kith_log::read;
use uuid::Uuid;

use crate::{Answer, Caller, EventEnvelope, Kith, Result};

/// Envelopes read at a time.
const AT_ONCE: usize = 500;

#[derive(Clone, Copy, Debug)]
pub struct FeedPosition {
    pub space: Id,
    pub published: Position,
    pub head: Position,
}

impl Kith {
    pub async fn feed_positions(&self) -> Result<Vec<FeedPosition>> {
        let query = sqlx::query_as("SELECT * FROM kith.feed_positions()");
        let rows: Vec<(Uuid, i64, i64)> = query.fetch_all(self.database.directory()).await?;
        let position = |(space, published, head)| FeedPosition {
            space: Id(space),
            published: Position(published),
            head: Position(head),
        };
        Ok(rows.into_iter().map(position).collect())
    }

    /// The next envelopes of a space, for the feed.
    pub async fn envelopes_after(
        &self,
        space: Id,
        after: Position,
    ) -> Result<Answer<Vec<EventEnvelope>>> {
        let (mut tx, head) = self.snapshot(space).await?;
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
            let mut tx = self.snapshot(caller.space).await?.0;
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
        let sql = "INSERT INTO kith.feed AS feed VALUES ($1, CASE WHEN $2::bigint IS NULL THEN 0 ELSE $3 END)
                   ON CONFLICT (space) DO UPDATE SET position = $3
                   WHERE feed.position = $2 OR ($2 IS NULL AND feed.position > $3)";
        let mut tx = self.database.write(&[space]).await?;
        sqlx::query(sql)
            .bind(space.0)
            .bind(from.map(|from| from.0))
            .bind(to.0)
            .execute(tx.connection())
            .await?;
        Ok(tx.commit().await?)
    }
}

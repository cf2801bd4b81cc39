//! Listing the log's events without their content, which is where all personal data is.

use kith_domain::{Id, Kind, Position, Scope};
use kith_log::{Event, read};
use kith_projections::{Page, Place};
use serde::Serialize;
use utoipa::ToSchema;

use super::Audit;
use crate::{Answer, Caller, Listing, Paged, Result};

/// An event without its content.
#[derive(Debug, Serialize, ToSchema)]
pub struct EventEnvelope {
    pub space: Id,
    pub epoch: i64,
    pub position: Position,
    pub recorded_at: String,
    pub kind: Option<Kind>,
    pub version: i16,
    pub record_id: Id,
    pub revision: u32,
    pub command_id: Id,
    pub step: u32,
    pub ends_command: bool,
    pub actor_id: Id,
    pub digest: String,
    pub hash: String,
    pub erased: bool,
}

impl From<&Event> for EventEnvelope {
    fn from(Event { envelope, digest, hash, content }: &Event) -> Self {
        EventEnvelope {
            space: envelope.space,
            epoch: envelope.epoch,
            position: envelope.position,
            recorded_at: envelope.recorded_at.to_string(),
            kind: Kind::from_repr(envelope.kind),
            version: envelope.version,
            record_id: envelope.record,
            revision: envelope.revision,
            command_id: envelope.command,
            step: envelope.step,
            ends_command: envelope.ends_command,
            actor_id: envelope.actor,
            digest: hex::encode(digest),
            hash: hex::encode(hash),
            erased: content.is_none(),
        }
    }
}

impl Audit {
    /// Lists the envelopes of the events after a position, oldest first. An event that an erasure hides
    /// is shown as erased, even if its cleanup is not done yet.
    pub async fn events(
        &self,
        caller: &Caller,
        listing: &Listing,
        after: Position,
    ) -> Result<Answer<Paged<EventEnvelope>>> {
        let mut page = self.store.open_page(caller, Scope::Audit, listing, &"events").await?;
        let after = page.paging.after.map_or(after, |place| Position(place.rank));
        let cutoff = page.reader.cut.position;
        let tx = &mut page.reader.tx;
        let mut events = read::range(tx, caller.space, (after, cutoff), page.paging.limit).await?;
        page.reader.cut.hidden.mask(tx, &mut events).await?;
        let last = events.last().map(|event| event.envelope.position);
        let next =
            last.filter(|last| *last < cutoff).map(|last| Place { rank: last.0, id: Id::NIL });
        Ok(page.finish(Page { items: events.iter().map(EventEnvelope::from).collect(), next }))
    }
}

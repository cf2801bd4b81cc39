//! For auditors and operators: the envelopes, replay, verification and rebuilds.

use kith_domain::{Id, Kind, Position, Refusal, Scope};
use kith_log::{Event, read};
use kith_projections::{Page, Place};
use kith_replay::{
    Account, Fold, Question,
    rebuild::{self, Progress, Rebuilt},
    verify::{self, Verdict},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Answer, Caller, Kith, Listing, Moment, Paged, Result};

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

#[derive(Debug, Serialize)]
pub struct SpaceVerdict {
    pub space_id: Id,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Kith {
    pub async fn events(
        &self,
        caller: &Caller,
        listing: &Listing,
        after: Position,
    ) -> Result<Answer<Paged<EventEnvelope>>> {
        let mut walk = self.walk((caller, Scope::Audit), listing, &"events").await?;
        let after = walk.paging.after.map_or(after, |place| Position(place.rank));
        let (span, limit) = ((after, walk.reader.cut.position), walk.paging.limit);
        let mut events = read::range(&mut walk.reader.tx, caller.space, span, limit).await?;
        walk.reader.cut.hidden.mask(&mut walk.reader.tx, &mut events).await?;
        let last = events.last().map(|event| event.envelope.position).filter(|last| *last < span.1);
        let next = last.map(|last| Place { rank: last.0, id: Id::NIL });
        Ok(walk.finish(Page { items: events.iter().map(EventEnvelope::from).collect(), next }))
    }

    /// Folds the log to the cutoff, reading no projection.
    pub async fn replay(
        &self,
        caller: &Caller,
        moment: &Moment,
        person: Option<Id>,
        include_inactive: bool,
    ) -> Result<Answer<Account>> {
        caller.require(Scope::Audit)?;
        let mut reader = self.reader(caller, moment).await?.0;
        let cut = &reader.cut;
        let fold = Fold::of_log(&mut reader.tx, cut.space, cut.position, &cut.hidden).await?;
        let question =
            Question { as_of: cut.as_of, ceiling: cut.ceiling, person, include_inactive };
        let body = fold.account(&question).ok_or(Refusal::not_found("person"))?;
        Ok(Answer { position: cut.position, body })
    }

    pub async fn verify(&self, space: Id) -> Result<SpaceVerdict> {
        let (mut tx, head) = self.snapshot(space).await?;
        Ok(SpaceVerdict {
            space_id: space,
            verdict: verify::space(&mut tx, &head, self.keys.signing.verifying_key()).await?,
        })
    }

    pub async fn rebuild(&self, report: &(dyn Fn(Progress) + Sync)) -> Result<Rebuilt> {
        Ok(rebuild::rebuild(&self.database, report).await?)
    }
}

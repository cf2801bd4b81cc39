//! For auditors and operators: the envelopes, replay, verification and rebuilds.

mod feed;
mod policy;

use std::{path::Path, sync::Arc};

use kith_domain::{Id, Kind, Position, Refusal, Scope};
use kith_log::{Event, read};
use kith_projections::{Page, Place};
use kith_replay::{
    Account, Checkpoint, Diff, Fold, Question, Walk, bundle,
    rebuild::{self, Progress, Rebuilt},
    verify::{self, Chain, Verdict, VerifyingKey},
};
pub use policy::{Named, PolicyPlan, Resettled};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Answer, Caller, Error, Known, Listing, Moment, Paged, Result,
    erasure::Erasures,
    store::{PrivateFile, Store, on_thread},
};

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

/// Lets auditors replay and verify the log, and lets operators rebuild it and change its policy.
#[derive(Clone)]
pub struct Audit {
    store: Arc<Store>,
    /// A log is exported only after its erasures are complete.
    erasures: Erasures,
}

impl Audit {
    pub(crate) fn new(store: Arc<Store>, erasures: Erasures) -> Audit {
        Audit { store, erasures }
    }

    /// The key that checks this log's signatures, in hex.
    pub fn public_key(&self) -> String {
        hex::encode(self.verifying_key())
    }

    /// The key that checks this log's signatures.
    pub fn verifying_key(&self) -> VerifyingKey {
        self.store.keys.signing.verifying_key()
    }

    pub async fn events(
        &self,
        caller: &Caller,
        listing: &Listing,
        after: Position,
    ) -> Result<Answer<Paged<EventEnvelope>>> {
        let mut walk = self.store.open_page(caller, Scope::Audit, listing, &"events").await?;
        let after = walk.paging.after.map_or(after, |place| Position(place.rank));
        let span = (after, walk.reader.cut.position);
        let limit = walk.paging.limit;
        let mut events = read::range(&mut walk.reader.tx, caller.space, span, limit).await?;
        walk.reader.cut.hidden.mask(&mut walk.reader.tx, &mut events).await?;
        let last = events.last().map(|event| event.envelope.position).filter(|last| *last < span.1);
        let next = last.map(|last| Place { rank: last.0, id: Id::NIL });
        Ok(walk.finish(Page { items: events.iter().map(EventEnvelope::from).collect(), next }))
    }

    /// Folds the log to the cutoff.
    pub async fn replay(
        &self,
        caller: &Caller,
        moment: &Moment,
        person: Option<Id>,
        include_inactive: bool,
    ) -> Result<Answer<Account>> {
        caller.require(Scope::Audit)?;
        let mut reader = self.store.reader(caller, moment).await?;
        let question = Question {
            as_of: reader.cut.as_of,
            ceiling: reader.cut.ceiling,
            person,
            include_inactive,
        };
        let fold = Fold::of_person(&mut reader, &question).await?;
        let account = on_thread(move || fold.account(&question)).await?;
        Ok(Answer {
            position: reader.cut.position,
            body: account.ok_or(Refusal::not_found("person"))?,
        })
    }

    /// Folds the log to two cutoffs and compares them. Without `to`, the moment's own is used.
    pub async fn diff(
        &self,
        caller: &Caller,
        moment: &Moment,
        from: Known,
        to: Option<Known>,
    ) -> Result<Answer<Diff>> {
        caller.require(Scope::Audit)?;
        let named = |field| {
            move |error| match error {
                Error::Refused(Refusal::Invalid { problem, .. }) => {
                    Refusal::invalid(field, problem).into()
                }
                other => other,
            }
        };
        let earlier = self
            .store
            .reader(caller, &Moment { known: Some(from), ..*moment })
            .await
            .map_err(named("from"))?
            .cut
            .position;
        let mut reader = self
            .store
            .reader(caller, &Moment { known: to.or(moment.known), ..*moment })
            .await
            .map_err(named("to"))?;
        let cut = &reader.cut;
        let tx = &mut reader.tx;
        if earlier > cut.position {
            return Err(Refusal::invalid("from", "must not be later than `to`").into());
        }
        let before = Fold::of_log(tx, cut.space, earlier, &cut.hidden).await?;
        let after = Fold::of_log(tx, cut.space, cut.position, &cut.hidden).await?;
        let question = Question {
            as_of: cut.as_of,
            ceiling: cut.ceiling,
            person: None,
            include_inactive: true,
        };
        let body = on_thread(move || before.diff(&after, &question)).await?;
        Ok(Answer { position: cut.position, body })
    }

    pub async fn checkpoint(&self, caller: &Caller) -> Result<Answer<Checkpoint>> {
        caller.require(Scope::Audit)?;
        let head = self.store.head(caller.space).await?;
        Ok(Answer {
            position: head.position,
            body: Checkpoint::sign(&head, &self.store.keys.signing),
        })
    }

    /// Writes a space's log as a bundle, once every erasure that has begun is complete.
    pub async fn export_log(&self, space: Id, path: &Path) -> Result<Checkpoint> {
        let (mut tx, head) = loop {
            self.erasures.clean_up(space).await?;
            let (tx, head) = self.store.begin_read(space).await?;
            if head.hidden.erasures.is_empty() {
                break (tx, head);
            }
        };
        let failed = |cause| Error::File { path: path.to_owned(), cause };
        let checkpoint = Checkpoint::sign(&head, &self.store.keys.signing);
        let mut walk = Walk::new(space);
        let mut file = PrivateFile::create(path).map_err(failed)?;
        bundle::write_header(&mut file.out, checkpoint.clone()).map_err(failed)?;
        while let Some(events) = walk.next(&mut tx).await? {
            events
                .into_iter()
                .try_for_each(|event| bundle::write_event(&mut file.out, event))
                .map_err(failed)?;
        }
        file.finish().map_err(failed)?;
        Ok(checkpoint)
    }

    /// The same check as [`Audit::verify`], for a client.
    pub async fn verdict(&self, caller: &Caller) -> Result<Answer<Verdict>> {
        caller.require(Scope::Audit)?;
        let body = self.verify(caller.space).await?.verdict;
        Ok(Answer { position: Position(body.events), body })
    }

    pub async fn verify(&self, space: Id) -> Result<SpaceVerdict> {
        self.verify_against(space, self.verifying_key(), None).await
    }

    /// Verifies with a key and a checkpoint that were kept elsewhere.
    pub async fn verify_against(
        &self,
        space: Id,
        key: VerifyingKey,
        checkpoint: Option<Checkpoint>,
    ) -> Result<SpaceVerdict> {
        let (mut tx, head) = self.store.begin_read(space).await?;
        let verdict = verify::space(&mut tx, &head, Chain::new(key, checkpoint)).await?;
        Ok(SpaceVerdict { space_id: space, verdict })
    }

    pub async fn rebuild(&self, report: &(dyn Fn(Progress) + Sync)) -> Result<Rebuilt> {
        Ok(rebuild::rebuild(&self.store.database, report).await?)
    }
}

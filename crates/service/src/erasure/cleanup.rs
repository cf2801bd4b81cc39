//! Cleanup: blanking what an erasure hides, a bounded batch at a time.
//!
//! Each batch is one transaction under the head's lock and all progress is in the database,
//! so any number of processes can work on it, and any of them can be killed.

use std::time::Duration;

use kith_domain::{
    Id, Kind,
    command::ErasureStep,
    limits,
    record::{Blanking, Erasure, Fingerprint, Roots, TargetKind},
};
use kith_log::{
    Event,
    erasure::{self, Staged},
};
use kith_projections::{store, vectors};

use crate::{Error, Kith, Result, commit::Commit};

const REST: Duration = Duration::from_millis(50);

impl Kith {
    /// Cleans up after every erasure, in turns, so that a large one delays no other. Never returns.
    pub async fn clean_up_forever(&self) {
        let mut alarm = self.alarm();
        loop {
            match self.clean_up_round(None).await {
                Ok(true) => continue,
                Err(error) if !error.is_transient() => {
                    tracing::error!(%error, "erasure cleanup failed, and will be tried again")
                }
                _ => {}
            }
            // Every write rings the alarm, and few begin an erasure.
            tokio::time::sleep(REST).await;
            alarm.wait().await;
        }
    }

    /// Finishes the erasures that have begun in a space.
    pub async fn clean_up(&self, space: Id) -> Result<()> {
        while self.clean_up_round(Some(space)).await? {}
        Ok(())
    }

    /// Does one batch of each erasure, and drops expired previews. Says whether there was work.
    /// One erasure's failure is reported only once no other is making progress.
    pub(crate) async fn clean_up_round(&self, only: Option<Id>) -> Result<bool> {
        let mut plans = erasure::all(&self.database).await?;
        plans.retain(|(staged, ..)| only.is_none_or(|space| space == staged.space));
        let mut worked = false;
        let mut failure = None;
        for (staged, has_begun, expiry) in plans {
            if has_begun {
                match self.clean_up_batch(staged).await {
                    Ok(()) => worked = true,
                    Err(error) => failure = Some(error),
                }
            } else if expiry.plus_minutes(limits::PREVIEW_MINUTES)
                < kith_log::clock(&self.database).await?
            {
                // Long past its expiry nothing can apply it, so the head need not be locked.
                let mut tx = self.database.write(&[staged.space]).await?;
                staged.discard(&mut tx).await?;
                tx.commit().await?;
            }
        }
        failure.filter(|_| !worked).map_or(Ok(worked), Err)
    }

    pub(super) async fn clean_up_batch(&self, staged: Staged) -> Result<()> {
        let Staged { space, erasure } = staged;
        let turn = self.erasing.acquire().await;
        let mut commit = self.commit(&[space]).await?;
        let head = commit.head(space)?.clone();
        if !head.hidden.erasures.contains(&erasure) {
            return Ok(());
        }
        let roots = self
            .planner(space)
            .await?
            .resolve(|renderer| Some(renderer.view.get::<Erasure>(erasure)?.roots.clone()))
            .await?;
        let roots = roots.ok_or(Error::Crashed)?;
        let whole_space = roots.kind == TargetKind::Space;
        let blanked =
            staged.blank_next(&mut commit.tx, whole_space, limits::CLEANUP_EVENTS).await?;
        let owed = self.copies_owed(erasure, blanked.as_deref().unwrap_or_default()).await?;
        if !owed.is_empty() {
            // The batch is rolled back, and comes again once the copies are gone.
            drop((commit, turn));
            for copy in owed {
                self.erase_copy(copy).await?;
            }
            return Ok(());
        }
        let mut reader = self.planner(space).await?;
        match blanked {
            Some(events) if events.is_empty() => {}
            Some(events) => {
                if !head.hidden.everything && roots.kind != TargetKind::Import {
                    let prints = self.prints(&mut reader, &roots, &events).await?;
                    commit.step(space, ErasureStep::Suppress { erasure, prints }).await?;
                }
                self.drop_imports(&mut commit, space, &events).await?;
                self.purge(&mut commit, staged, &events).await?;
            }
            None => {
                if whole_space {
                    self.drop_uploads(space)?;
                }
                let receipt = self.issue_receipt(&mut reader, erasure, roots).await?;
                commit.step(space, ErasureStep::Complete(receipt)).await?;
                staged.finish(&mut commit.tx).await?;
            }
        }
        commit.finish().await
    }

    /// What to suppress of the events just blanked. An address that is suppressed covers its mentions.
    async fn prints(
        &self,
        reader: &mut kith_projections::Reader,
        roots: &Roots,
        events: &[Event],
    ) -> Result<Vec<Fingerprint>> {
        let revisions = events
            .iter()
            .filter(|event| {
                matches!(Kind::from_repr(event.envelope.kind), Some(Kind::Source | Kind::Mention))
            })
            .map(Event::revision)
            .collect::<Result<Vec<_>, _>>()
            .map_err(kith_log::Error::from)?;
        let secret = self.secret();
        let prints = reader.resolve(|renderer| {
            let wanted = revisions.iter().flatten().filter(|revision| match &revision.record {
                // A mention that was moved away from them loses a revision, and is not theirs.
                kith_domain::Record::Mention(mention) => {
                    let is_moved = renderer.view.state.root(revision.id).is_some();
                    let is_theirs = mention
                        .resolution
                        .person
                        .is_none_or(|person| roots.records.contains(&person));
                    is_theirs
                        && !is_moved
                        && !renderer.view.state.suppresses(&secret.address(&mention.label))
                }
                _ => true,
            });
            wanted
                .filter_map(|revision| {
                    secret.of_blanked(&revision.record, roots.kind == TargetKind::Person)
                })
                .collect()
        });
        Ok(prints.await?)
    }

    /// Removes the rows that blanked events had opened, and appends the event that covers them.
    async fn purge(&self, commit: &mut Commit, staged: Staged, events: &[Event]) -> Result<()> {
        let records: Vec<Id> = events.iter().map(|event| event.envelope.record).collect();
        store::purge(&mut commit.tx, staged.space, events).await?;
        vectors::delete(&mut commit.tx, staged.space, &records).await?;
        let positions = events.iter().map(|event| event.envelope.position).collect();
        commit
            .step(staged.space, ErasureStep::Blanked(Blanking::of(staged.erasure, positions)))
            .await
    }
}

//! Cleanup: blanking what an erasure hides, a bounded batch at a time.
//!
//! Each batch is one transaction under the head's lock and all progress is in the database,
//! so any number of processes can work on it, and any of them can be killed.

mod copies;

use itertools::Itertools;
use kith_domain::{
    Id, Kind,
    command::ErasureStep,
    limits,
    record::{Blanking, Erasure, Fingerprint, Roots, TargetKind},
};
use kith_log::{
    Event,
    erasure::{self, Staged, StoredPlan},
    tables::imports::ImportKey,
};
use kith_projections::{store, vectors};

use super::Erasures;
use crate::{Error, Result, erasure::append_step, jobs, jobs::Step, store::Commit};

/// The background job that finishes erasures and deletes expired previews.
struct CleanupJob(Erasures);

impl jobs::Job for CleanupJob {
    const NAME: &str = "erasure cleanup";

    async fn due_spaces(&self) -> Result<Vec<Id>> {
        let plans = self.0.plans_to_clean_up().await?;
        Ok(plans.iter().map(|plan| plan.staged.space).unique().collect())
    }

    async fn step(&self, space: Id) -> Result<Step> {
        self.0.clean_up_step(space).await
    }
}

impl Erasures {
    /// Cleans up after every erasure, in turns, so that a large one delays no other. It never returns.
    pub async fn clean_up_forever(&self) {
        jobs::run_forever(CleanupJob(self.clone()), self.store.signals.alarm()).await;
    }

    /// Finishes the erasures that have begun in a space.
    pub async fn clean_up(&self, space: Id) -> Result<()> {
        while self.clean_up_step(space).await? == Step::More {}
        Ok(())
    }

    /// The erasures that have begun, and the previews that expired long ago, in all spaces.
    async fn plans_to_clean_up(&self) -> Result<Vec<StoredPlan>> {
        let mut plans = erasure::stored_plans(&self.store.database).await?;
        if plans.iter().any(|plan| !plan.has_begun) {
            let now = self.store.now().await?;
            plans.retain(|plan| {
                plan.has_begun || plan.expires_at.plus_minutes(limits::PREVIEW_MINUTES) < now
            });
        }
        Ok(plans)
    }

    /// Does one batch of each of a space's erasures, and deletes its expired previews. One erasure's
    /// failure is reported only once no other is making progress.
    pub(crate) async fn clean_up_step(&self, space: Id) -> Result<Step> {
        let mut plans = self.plans_to_clean_up().await?;
        plans.retain(|plan| plan.staged.space == space);
        let mut has_worked = false;
        let mut failure = None;
        for StoredPlan { staged, has_begun, .. } in plans {
            if has_begun {
                match self.clean_up_batch(staged).await {
                    Ok(()) => has_worked = true,
                    Err(error) => failure = Some(error),
                }
            } else {
                // Long past its expiry nothing can apply it, so the head need not be locked.
                let mut tx = self.store.database.write(&[space]).await?;
                staged.discard(&mut tx).await?;
                tx.commit().await?;
            }
        }
        if has_worked { Ok(Step::More) } else { failure.map_or(Ok(Step::Idle), Err) }
    }

    pub(super) async fn clean_up_batch(&self, staged: Staged) -> Result<()> {
        let Staged { space, erasure } = staged;
        let turn = self.take_turn().await?;
        let mut commit = self.store.lock(&[space]).await?;
        let head = commit.head(space)?.clone();
        if !head.hidden.erasures.contains(&erasure) {
            return Ok(());
        }
        let roots = self
            .store
            .system_reader(space)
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
        let mut reader = self.store.system_reader(space).await?;
        match blanked {
            Some(events) if events.is_empty() => {}
            Some(events) => {
                if !head.hidden.everything && roots.kind != TargetKind::Import {
                    let prints = self.prints(&mut reader, &roots, &events).await?;
                    append_step(&mut commit, space, ErasureStep::Suppress { erasure, prints })
                        .await?;
                }
                self.drop_imports(&mut commit, space, &events).await?;
                self.purge(&mut commit, staged, &events).await?;
            }
            None => {
                if whole_space {
                    self.store.uploads.delete_space(space)?;
                }
                let receipt = self.issue_receipt(&mut reader, erasure, roots).await?;
                append_step(&mut commit, space, ErasureStep::Complete(receipt)).await?;
                staged.finish(&mut commit.tx).await?;
            }
        }
        commit.finish().await
    }

    /// Removes the rows and uploads of the imports among some events that are being blanked.
    async fn drop_imports(&self, commit: &mut Commit, space: Id, events: &[Event]) -> Result<()> {
        for event in events.iter().filter(|event| event.envelope.kind == Kind::Import as i16) {
            ImportKey { space, import: event.envelope.record }.delete(&mut commit.tx).await?;
            if let Ok(Some(revision)) = event.revision()
                && let kith_domain::Record::Import(import) = revision.record
            {
                self.store.uploads.delete_inputs(space, &import.order);
            }
        }
        Ok(())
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
        let secret = self.store.keys.suppression_secret();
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
        append_step(
            commit,
            staged.space,
            ErasureStep::Blanked(Blanking::of(staged.erasure, positions)),
        )
        .await
    }
}

//! One batch of an erasure's cleanup: blanking some events, and removing all that was made from them.

use kith_domain::{
    Id, Kind, Record, Revision, State,
    command::ErasureStep,
    erasure::Secret,
    limits,
    record::{Blanking, Erasure, Fingerprint, Roots, TargetKind},
};
use kith_log::{Event, erasure::Staged, tables::imports::ImportKey};
use kith_projections::{Reader, store, vectors};

use crate::{
    Error, Result,
    erasure::{Erasures, steps::append_step},
    store::Commit,
};

impl Erasures {
    /// Blanks an erasure's next batch of events or, if none is left, completes it with a receipt.
    pub(super) async fn clean_up_batch(&self, staged: Staged) -> Result<()> {
        let Staged { space, erasure } = staged;
        let turn = self.take_turn().await?;
        let mut commit = self.store.lock(&[space]).await?;
        let hidden = commit.head(space)?.hidden.clone();
        if !hidden.erasures.contains(&erasure) {
            // Another task has completed it.
            return Ok(());
        }
        let roots = self.roots_of(staged).await?;
        let is_whole_space = roots.kind == TargetKind::Space;
        let blanked =
            staged.blank_next(&mut commit.tx, is_whole_space, limits::CLEANUP_EVENTS).await?;
        let prerequisites =
            self.prerequisites(erasure, blanked.as_deref().unwrap_or_default()).await?;
        if !prerequisites.is_empty() {
            // The batch is rolled back, and a later step does it again once the copies are erased.
            drop(commit);
            drop(turn);
            for prerequisite in prerequisites {
                self.finish_prerequisite(prerequisite).await?;
            }
            return Ok(());
        }
        let mut reader = self.store.system_reader(space).await?;
        match blanked {
            Some(events) if events.is_empty() => {}
            Some(events) => {
                // An erased space keeps no hashes, and an import that was undone may be run again.
                if !hidden.everything && roots.kind != TargetKind::Import {
                    let fingerprints = self.suppressions_for(&mut reader, &roots, &events).await?;
                    let step = ErasureStep::Suppress { erasure, prints: fingerprints };
                    append_step(&mut commit, space, step).await?;
                }
                self.delete_imports(&mut commit, space, &events).await?;
                purge(&mut commit, staged, &events).await?;
            }
            None => {
                if is_whole_space {
                    self.store.uploads.delete_space(space)?;
                }
                let receipt = self.issue_receipt(&mut reader, erasure, roots).await?;
                append_step(&mut commit, space, ErasureStep::Complete(receipt)).await?;
                staged.finish(&mut commit.tx).await?;
            }
        }
        commit.finish().await
    }

    async fn roots_of(&self, Staged { space, erasure }: Staged) -> Result<Roots> {
        let mut reader = self.store.system_reader(space).await?;
        let roots =
            reader.resolve(|renderer| Some(renderer.view.get::<Erasure>(erasure)?.roots.clone()));
        roots.await?.ok_or(Error::Crashed)
    }

    /// Deletes the progress rows and the uploaded files of the imports among some blanked events.
    async fn delete_imports(&self, commit: &mut Commit, space: Id, events: &[Event]) -> Result<()> {
        for event in events.iter().filter(|event| event.envelope.kind == Kind::Import as i16) {
            ImportKey { space, import: event.envelope.record }.delete(&mut commit.tx).await?;
            if let Ok(Some(revision)) = event.revision()
                && let Record::Import(import) = revision.record
            {
                self.store.uploads.delete_inputs(space, &import.order);
            }
        }
        Ok(())
    }

    /// The fingerprints that keep the messages and mentions among some blanked events from being stored
    /// again.
    async fn suppressions_for(
        &self,
        reader: &mut Reader,
        roots: &Roots,
        events: &[Event],
    ) -> Result<Vec<Fingerprint>> {
        let is_source_or_mention = |event: &&Event| {
            matches!(Kind::from_repr(event.envelope.kind), Some(Kind::Source | Kind::Mention))
        };
        let revisions: Result<Vec<_>, _> =
            events.iter().filter(is_source_or_mention).map(Event::revision).collect();
        let revisions = revisions.map_err(kith_log::Error::from)?;
        let secret = self.store.keys.suppression_secret();
        let is_of_person = roots.kind == TargetKind::Person;
        let fingerprints = reader.resolve(|renderer| {
            revisions
                .iter()
                .flatten()
                .filter(|revision| needs_suppression(renderer.view.state, secret, roots, revision))
                .filter_map(|revision| secret.of_blanked(&revision.record, is_of_person))
                .collect()
        });
        Ok(fingerprints.await?)
    }
}

/// Whether a blanked source or mention is to be suppressed. A mention is not if it is of someone else,
/// or if its address is suppressed already, since that covers every mention of the address.
fn needs_suppression(state: &State, secret: Secret, roots: &Roots, revision: &Revision) -> bool {
    let Record::Mention(mention) = &revision.record else { return true };
    // A mention that was reassigned to someone else loses only its earlier revision, and still exists.
    let was_reassigned = state.root(revision.id).is_some();
    let is_of_roots =
        mention.resolution.person.is_none_or(|person| roots.records.contains(&person));
    is_of_roots && !was_reassigned && !state.suppresses(&secret.address(&mention.label))
}

/// Deletes the projection rows and vectors of blanked events, and records in the log which they were.
async fn purge(commit: &mut Commit, staged: Staged, events: &[Event]) -> Result<()> {
    let records: Vec<Id> = events.iter().map(|event| event.envelope.record).collect();
    store::purge(&mut commit.tx, staged.space, events).await?;
    vectors::delete(&mut commit.tx, staged.space, &records).await?;
    let positions = events.iter().map(|event| event.envelope.position).collect();
    let step = ErasureStep::Blanked(Blanking::of(staged.erasure, positions));
    append_step(commit, staged.space, step).await
}

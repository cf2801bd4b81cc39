//! Erasing the copies that promotions made in other spaces.
//!
//! Only a promotion's record says where its copy is. The copy must therefore be erased before that
//! record is blanked.

use std::pin::Pin;

use kith_domain::{
    Entry, Id, Kind, Sensitivity,
    command::ErasureStep,
    record::{Erasure, OperationState, Promotion, PromotionState, Roots, Side, TargetKind},
};
use kith_log::{Event, erasure::Staged};
use uuid::Uuid;

use crate::{
    Result,
    erasure::{Erasures, steps::append_step},
};

/// An erasure in another space that must be complete before a batch of events can be blanked.
pub(super) struct Prerequisite {
    /// The promotion whose copy it erases. This is `None` for an erasure that the other space began.
    promotion: Option<Id>,
    staged: Staged,
}

impl Erasures {
    /// Lists what must be erased elsewhere before the erasure `waiting` may blank some events.
    pub(super) async fn prerequisites(
        &self,
        waiting: Id,
        events: &[Event],
    ) -> Result<Vec<Prerequisite>> {
        let mut prerequisites = Vec::new();
        for event in events.iter().filter(|event| event.envelope.kind == Kind::Promotion as i16) {
            let revision = event.revision().map_err(kith_log::Error::from)?;
            if let Some(promotion) = revision.as_ref().and_then(Entry::<Promotion>::of)
                && promotion.side == Side::Outgoing
                && promotion.state == PromotionState::Approved
            {
                let of_copy = self.prerequisites_in(promotion.peer, promotion.id(), waiting);
                prerequisites.extend(of_copy.await?);
            }
        }
        Ok(prerequisites)
    }

    /// Lists the prerequisites in the space that holds the copy of one promotion.
    async fn prerequisites_in(
        &self,
        space: Id,
        promotion: Id,
        waiting: Id,
    ) -> Result<Vec<Prerequisite>> {
        // The id is derived from the promotion's, so that every attempt finds the same erasure.
        let erasure = Id(Uuid::from_u128(promotion.0.as_u128() ^ 1));
        let mut reader = self.store.system_reader(space).await?;
        // An erasure that began in that space may hide the copy without having erased the copies of the
        // copy yet. Only older erasures are waited for, so that no two of them wait for each other.
        let begun = reader.cut.hidden.erasures.iter().copied();
        let mut prerequisites: Vec<_> = begun
            .filter(|other| *other < waiting && *other != erasure)
            .map(|erasure| Prerequisite { promotion: None, staged: Staged { space, erasure } })
            .collect();
        let is_copy_left = reader.resolve(|renderer| match renderer.view.get::<Erasure>(erasure) {
            Some(begun) => begun.state != OperationState::Completed,
            None => renderer.promotion(promotion).is_some(),
        });
        if is_copy_left.await? {
            let staged = Staged { space, erasure };
            prerequisites.push(Prerequisite { promotion: Some(promotion), staged });
        }
        Ok(prerequisites)
    }

    /// Begins an erasure in another space if need be, and cleans up until it is complete.
    ///
    /// The future is boxed because it is recursive: a copy may itself have been promoted.
    pub(super) fn finish_prerequisite(
        &self,
        Prerequisite { promotion, staged }: Prerequisite,
    ) -> Pin<Box<dyn Future<Output = Result<()>> + Send + '_>> {
        Box::pin(async move {
            self.begin_erasing_copy(promotion, staged).await?;
            while self.store.head(staged.space).await?.hidden.erasures.contains(&staged.erasure) {
                self.clean_up_batch(staged).await?;
            }
            Ok(())
        })
    }

    /// Begins the erasure of a promotion's copy. It does nothing if the copy is hidden or gone already.
    async fn begin_erasing_copy(&self, promotion: Option<Id>, staged: Staged) -> Result<()> {
        let space = staged.space;
        let _turn = self.take_turn().await?;
        let mut commit = self.store.lock(&[space]).await?;
        let mut reader = self.store.system_reader(space).await?;
        let still_visible = reader
            .resolve(|renderer| promotion.filter(|id| renderer.promotion(*id).is_some()))
            .await?;
        drop(reader);
        let Some(promotion) = still_visible else { return Ok(()) };
        let roots = Roots {
            kind: TargetKind::Promotion,
            records: vec![promotion],
            with_sources: false,
            choices: None,
        };
        let mut reach = self.reach(space, roots, Sensitivity::Restricted, &[]).await?;
        reach.planned.id = staged.erasure;
        append_step(&mut commit, space, ErasureStep::Outright(reach.planned.clone())).await?;
        reach.stage(&mut commit.tx, space).await?;
        self.begin(commit, staged, false, reach.withholdings).await
    }
}

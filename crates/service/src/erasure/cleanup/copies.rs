//! Erasing what was promoted, before the erasure of its origin goes on.

use std::pin::Pin;

use kith_domain::{
    Entry, Id, Sensitivity,
    command::ErasureStep,
    record::{Erasure, OperationState, Promotion, PromotionState, Roots, Side, TargetKind},
};
use kith_log::{Event, erasure::Staged};

use crate::{
    Result,
    erasure::{Erasures, append_step},
};

/// An erasure in another space that must be complete first.
pub(super) struct Owed {
    /// What it starts from, if it has yet to begin.
    promotion: Option<Id>,
    staged: Staged,
}

impl Erasures {
    /// The copies of what some events hold that are not erased yet. Only those events say where they are.
    pub(super) async fn copies_owed(&self, waiting: Id, events: &[Event]) -> Result<Vec<Owed>> {
        let mut owed = Vec::new();
        for event in
            events.iter().filter(|event| event.envelope.kind == kith_domain::Kind::Promotion as i16)
        {
            let revision = event.revision().map_err(kith_log::Error::from)?;
            let own = revision.as_ref().and_then(Entry::<Promotion>::of);
            let Some(own) = own
                .filter(|own| own.side == Side::Outgoing && own.state == PromotionState::Approved)
            else {
                continue;
            };
            // Its id follows from the promotion's, so that every attempt finds the same erasure.
            let promotion = own.id();
            let erasure = Id(uuid::Uuid::from_u128(own.id().0.as_u128() ^ 1));
            let mut reader = self.store.system_reader(own.peer).await?;
            // One that has begun there may hide the copy, and still be on its way to the copy's copies.
            // Only earlier ones are waited for, so that no two wait for each other.
            let earlier = reader
                .cut
                .hidden
                .erasures
                .iter()
                .filter(|other| **other < waiting && **other != erasure);
            owed.extend(earlier.map(|other| Owed {
                promotion: None,
                staged: Staged { space: own.peer, erasure: *other },
            }));
            let is_owed = reader.resolve(|renderer| match renderer.view.get::<Erasure>(erasure) {
                Some(begun) => begun.state != OperationState::Completed,
                None => renderer.promotion(promotion).is_some(),
            });
            owed.extend(is_owed.await?.then_some(Owed {
                promotion: Some(promotion),
                staged: Staged { space: own.peer, erasure },
            }));
        }
        Ok(owed)
    }

    /// Boxed, because a copy may have been promoted in its turn.
    pub(super) fn erase_copy(
        &self,
        Owed { promotion, staged }: Owed,
    ) -> Pin<Box<dyn Future<Output = Result<()>> + Send + '_>> {
        Box::pin(async move {
            let turn = self.take_turn().await?;
            let mut commit = self.store.lock(&[staged.space]).await?;
            let promotion = self
                .store
                .system_reader(staged.space)
                .await?
                .resolve(|renderer| promotion.filter(|id| renderer.promotion(*id).is_some()))
                .await?;
            if let Some(promotion) = promotion {
                let roots = Roots {
                    kind: TargetKind::Promotion,
                    records: vec![promotion],
                    with_sources: false,
                    choices: None,
                };
                let mut reach =
                    self.reach(staged.space, roots, Sensitivity::Restricted, &[]).await?;
                reach.planned.id = staged.erasure;
                append_step(
                    &mut commit,
                    staged.space,
                    ErasureStep::Outright(reach.planned.clone()),
                )
                .await?;
                reach.stage(&mut commit.tx, staged.space).await?;
                self.begin(commit, staged, false, reach.withholdings).await?;
            } else {
                drop(commit);
            }
            drop(turn);
            while self.store.head(staged.space).await?.hidden.erasures.contains(&staged.erasure) {
                self.clean_up_batch(staged).await?;
            }
            Ok(())
        })
    }
}

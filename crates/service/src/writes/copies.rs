//! Keeping a promoted claim's copy in another space informed of corrections to its origin.
//!
//! A promotion is recorded in both spaces, and each change to one side is mirrored to the other in the
//! same transaction.

use kith_domain::{
    Id,
    command::{Command, PromotionStep},
    record,
};
use kith_projections::answer::{Promotion, Renderer, Written};

use super::Writes;
use crate::{
    Result,
    store::{Commit, Write},
};

/// Records in the other space what `space` now says of a promotion. Both must be locked. If the other
/// space or its record of the promotion has been erased, nothing is written.
pub async fn mirror_promotion(commit: &mut Commit, space: Id, promotion: &Promotion) -> Result<()> {
    let stored = &promotion.stored;
    let step = PromotionStep::Mirror(promotion.id, stored.clone(), space, promotion.sensitivity);
    commit.run(&Write::by_system(stored.peer, Command::Promotion(Box::new(step)))).await?;
    Ok(())
}

impl Writes {
    /// Marks the copies of this space's corrected claims as corrected, and then the copies of those.
    pub async fn notify_copies(&self, space: Id) -> Result<()> {
        let mut spaces = vec![space];
        while let Some(space) = spaces.pop() {
            spaces.extend(self.notify_direct_copies(space).await?);
        }
        Ok(())
    }

    /// Returns the spaces that were notified.
    async fn notify_direct_copies(&self, space: Id) -> Result<Vec<Id>> {
        let list_pending = |renderer: &Renderer| {
            let key = record::Promotion::untold_key();
            let promotions = renderer.view.state.keyed::<record::Promotion>(key);
            promotions.iter().map(|promotion| (promotion.id(), promotion.peer)).collect::<Vec<_>>()
        };
        let pending = self.store.system_reader(space).await?.resolve(list_pending).await?;
        for (id, peer) in pending.iter().copied() {
            let mut commit = self.store.lock(&[space, peer]).await?;
            let command = Command::Promotion(Box::new(PromotionStep::Told(id)));
            if let Written::Promotion(promotion) = commit.run_as_system(space, command).await? {
                mirror_promotion(&mut commit, space, &promotion).await?;
            }
            commit.finish().await?;
            self.store.signals.announce_write();
        }
        Ok(pending.into_iter().map(|(_, peer)| peer).collect())
    }
}

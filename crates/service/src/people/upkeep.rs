//! The background pass that tidies each space at an interval.

use std::{collections::HashMap, time::Duration};

use kith_domain::{Id, Position};

use super::People;
use crate::Result;

impl People {
    /// At an interval, in each space that has changed, this passes corrections on to shared copies,
    /// learns rules from the owner's deletions, and looks for duplicate people. It never returns.
    pub async fn dedupe_every(&self, interval: Duration) {
        let mut tidied_at = HashMap::new();
        loop {
            tokio::time::sleep(interval).await;
            let spaces = self.store.spaces().await.unwrap_or_default();
            for (space, _) in spaces.into_iter().filter(|(_, name)| name.is_some()) {
                if let Err(error) = self.tidy_if_changed(space, &mut tidied_at).await {
                    tracing::warn!(%space, %error, "the duplicate pass failed, and will run again");
                }
            }
        }
    }

    /// Tidies a space, unless its log still ends where `tidied_at` says that it did at the last
    /// pass.
    async fn tidy_if_changed(
        &self,
        space: Id,
        tidied_at: &mut HashMap<Id, Position>,
    ) -> Result<()> {
        let head = self.store.head(space).await?;
        if tidied_at.get(&space) != Some(&head.position) {
            self.writes.notify_copies(space).await?;
            self.sweep(space).await?;
            tidied_at.insert(space, self.dedupe(space).await?.position);
        }
        Ok(())
    }
}

//! The work that a server does unasked.

use std::{collections::HashMap, time::Duration};

use kith_domain::{Id, Position};

use crate::{Kith, Result};

impl Kith {
    /// Runs the duplicate pass at an interval, in each space that has changed. Never returns.
    pub async fn dedupe_every(&self, interval: Duration) {
        let mut passed = HashMap::new();
        loop {
            tokio::time::sleep(interval).await;
            for (space, _) in
                self.spaces().await.into_iter().flatten().filter(|(_, name)| name.is_some())
            {
                if let Err(error) = self.dedupe_if_changed(space, &mut passed).await {
                    tracing::warn!(%space, %error, "the duplicate pass failed, and will run again");
                }
            }
        }
    }

    async fn dedupe_if_changed(&self, space: Id, passed: &mut HashMap<Id, Position>) -> Result<()> {
        let head = self.snapshot(space).await?.1;
        if passed.get(&space) != Some(&head.position) {
            passed.insert(space, self.dedupe(space).await?.position);
        }
        Ok(())
    }
}

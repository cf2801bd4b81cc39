//! What an operator watches: positions, backlogs and counts. None of it is content.

use std::collections::BTreeMap;

use kith_domain::{Id, Position};
use kith_log::tables::leases;
use serde::Serialize;

use super::Kith;
use crate::{Matching, Result};

#[derive(Debug, Serialize)]
pub struct Status {
    pub projection_version: i32,
    /// The background jobs that some process is running.
    pub jobs: Vec<String>,
    /// Whether this process searches with an embedding model.
    pub matching: Matching,
    pub spaces: Vec<SpaceStatus>,
}

#[derive(Debug, Serialize)]
pub struct SpaceStatus {
    pub id: Id,
    pub epoch: i64,
    pub position: Position,
    /// How many events the feed has yet to publish. It is `None` if the feed has never run.
    pub feed_lag: Option<i64>,
    pub erasures_pending: usize,
    /// How many events the pending erasures have yet to blank.
    pub erasure_backlog: i64,
    /// How many passages wait for a vector of this process's model.
    pub vectors_pending: usize,
    pub counts: BTreeMap<&'static str, i64>,
}

impl Kith {
    pub async fn status(&self) -> Result<Status> {
        let jobs = leases::running_jobs(&self.store.database).await?;
        let feeds = self.audit.feed_positions().await?;
        let mut spaces = Vec::new();
        let has_feed =
            jobs.iter().any(|job| job == "feed") || feeds.iter().any(|feed| feed.published.0 > 0);
        for feed in feeds {
            let (mut tx, head) = self.store.begin_read(feed.space).await?;
            let erasure_backlog = head.hidden.backlog(&mut tx, head.space).await?;
            drop(tx);
            spaces.push(SpaceStatus {
                id: head.space,
                epoch: head.epoch,
                position: head.position,
                feed_lag: has_feed.then_some(feed.head.0 - feed.published.0),
                erasures_pending: head.hidden.erasures.len(),
                erasure_backlog,
                vectors_pending: self.recall.pending_vectors(head.space).await?,
                counts: self.store.system_reader(head.space).await?.counters().await?,
            });
        }
        let matching = self.recall.matching();
        Ok(Status { projection_version: kith_projections::VERSION, jobs, matching, spaces })
    }
}

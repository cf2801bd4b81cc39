//! What an operator watches: positions, backlogs and counts. None of it is content.

use std::collections::BTreeMap;

use kith_domain::{Id, Position};
use serde::Serialize;

use crate::{Kith, Matching, Result};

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
    /// Events that the feed has yet to publish; none while it has never run.
    pub feed_lag: Option<i64>,
    pub erasures_pending: usize,
    /// Events that those have yet to blank.
    pub erasure_backlog: i64,
    /// Passages that wait for a vector of this process's model.
    pub vectors_pending: usize,
    pub counts: BTreeMap<&'static str, i64>,
}

impl Kith {
    pub async fn status(&self) -> Result<Status> {
        let running = sqlx::query_scalar(
            "SELECT job FROM kith.lease WHERE expires_at > clock_timestamp() AND job <> 'interactive' ORDER BY job",
        );
        let jobs: Vec<String> = running.fetch_all(self.database.directory()).await?;
        let feeds = self.feed_positions().await?;
        let mut spaces = Vec::new();
        let has_feed =
            jobs.iter().any(|job| job == "feed") || feeds.iter().any(|feed| feed.published.0 > 0);
        for feed in feeds {
            let (mut tx, head) = self.snapshot(feed.space).await?;
            let erasure_backlog = head.hidden.backlog(&mut tx, head.space).await?;
            drop(tx);
            spaces.push(SpaceStatus {
                id: head.space,
                epoch: head.epoch,
                position: head.position,
                feed_lag: has_feed.then_some(feed.head.0 - feed.published.0),
                erasures_pending: head.hidden.erasures.len(),
                erasure_backlog,
                vectors_pending: self.pending_vectors(head.space).await?,
                counts: self.planner(head.space).await?.counters().await?,
            });
        }
        let matching = self.matching();
        Ok(Status { projection_version: kith_projections::VERSION, jobs, matching, spaces })
    }
}

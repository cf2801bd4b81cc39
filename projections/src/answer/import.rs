//! Imports, and what they add to a profile's coverage.

use kith_domain::{
    Id, Instant, Sensitivity,
    record::{self, Channel, Failure, Stage, Tally},
    vocabulary,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::Renderer;

vocabulary! {
    /// `yielding` goes on slowly beside interactive work. `interrupted` waits for `kith import resume`.
    pub enum ImportState { Preview, Queued, Running, Yielding, Interrupted, Completed, Cancelled, Failed }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Import {
    pub id: Id,
    pub revision: u32,
    pub state: ImportState,
    #[serde(flatten)]
    pub tally: Tally,
    /// Selected messages that it has yet to reach.
    pub remaining: usize,
    pub account: Option<String>,
    /// The addresses that it takes for the owner's.
    pub me: Vec<String>,
    pub since: Option<String>,
    pub until: Option<String>,
    pub max_records: Option<usize>,
    /// The first and last dates in the input.
    pub earliest: Option<String>,
    pub latest: Option<String>,
    /// The first hundred.
    pub failures: Vec<Failure>,
    pub problem: Option<String>,
    pub warnings: Vec<String>,
    pub sensitivity: Sensitivity,
    pub recorded_at: String,
}

/// The stretch of time that one import has read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Covered {
    pub channels: Vec<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    /// False if it is unfinished, or left messages out for their date, a filter, a cap or damage.
    pub whole: bool,
}

impl Renderer<'_> {
    pub fn import(&self, id: Id) -> Option<Import> {
        let found = self.view.get::<record::Import>(id)?;
        let order = &found.order;
        let tally = found.tally.clone();
        let time = |at: Option<Instant>| at.map(|at| at.to_string());
        Some(Import {
            id,
            revision: found.revision.number,
            warnings: found.warnings.clone(),
            state: match found.stage {
                Stage::Preview => ImportState::Preview,
                Stage::Queued => ImportState::Queued,
                Stage::Completed => ImportState::Completed,
                Stage::Cancelled => ImportState::Cancelled,
                Stage::Failed => ImportState::Failed,
            },
            remaining: tally.remaining(),
            tally,
            account: order.account.clone(),
            me: order.me.clone(),
            since: time(order.since),
            until: time(order.until),
            max_records: order.max_records,
            earliest: time(found.span.map(|span| span.0)),
            latest: time(found.span.map(|span| span.1)),
            failures: found.failures.clone(),
            problem: found.problem.clone(),
            sensitivity: found.revision.level,
            recorded_at: found.revision.recorded_at.to_string(),
        })
    }

    pub fn covered(&self, id: Id) -> Option<Covered> {
        let found = self
            .view
            .get::<record::Import>(id)
            .filter(|found| found.tally.selected > 0 && !found.channels.is_empty())?;
        let since = found.order.since.unwrap_or(Instant::MIN);
        let until = found.order.until.unwrap_or(Instant::MAX);
        Some(Covered {
            channels: found.channels.iter().map(Channel::to_string).collect(),
            from: found.span.map(|span| span.0.max(since).day()),
            to: found.span.map(|span| span.1.min(until).day()),
            whole: found.stage == Stage::Completed
                && found.tally.out_of_range + found.tally.failed == 0,
        })
    }
}

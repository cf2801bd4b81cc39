//! Having a model read one message, within a budget.
//!
//! An outage is waited out. Any other failure may be the message's or the server's, so the model is then sent a
//! test message. If it reads that, the real one is skipped and recorded. If not, the job pauses.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use kith_domain::{Id, command::Findings, limits, record::Source};
use kith_formation::{
    Message,
    model::{Failure, Model, Segment, TEST_MESSAGE},
};

use super::{Run, readable};
use crate::{ExtractionState, Result};

pub const OVER_BUDGET: &str = "the next call could cost more than is left of the budget";
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Why a segment was not read.
enum Stop {
    OverBudget,
    Failed(Failure),
}

type Reading = std::result::Result<Findings, Stop>;

impl Run<'_> {
    /// Returns `false` if the job has paused at this message.
    pub async fn ask(&mut self, model: &Model, id: Id, message: &Message<'_>) -> Result<bool> {
        for place in self.job.segments.. {
            // Anything may have been erased while the model read what came before.
            let mut reader = self.messages.store.system_reader(self.space).await?;
            if !reader.resolve(|renderer| renderer.view.get::<Source>(id).is_some()).await? {
                break;
            }
            let turns = reader.turns_before(id, limits::EARLIER_TURNS).await?;
            drop(reader);
            let earlier: Vec<Message> =
                turns.iter().filter_map(|turn| readable(turn, None)).collect();
            let segments = model.segments_after(&earlier, message);
            let Some(segment) = segments.get(place) else { break };
            match self.read_or_skip(model, message, segment).await? {
                Ok(Some(findings)) => self.form(vec![(id, findings)]).await?,
                Ok(None) => self.job.skip(id),
                Err(stop) => return self.pause(model, id, &stop).await.map(|()| false),
            }
            self.job.segments += 1;
        }
        Ok(true)
    }

    async fn read_or_skip(
        &mut self,
        model: &Model,
        message: &Message<'_>,
        segment: &Segment,
    ) -> Result<std::result::Result<Option<Findings>, Stop>> {
        let failure = match self.call_with_retries(model, message, segment).await? {
            Err(Stop::Failed(Failure::Declined)) => return Ok(Ok(None)),
            Err(Stop::Failed(failure)) if !failure.is_outage() => failure,
            other => return Ok(other.map(Some)),
        };
        for test in model.segments(&TEST_MESSAGE) {
            match self.call(model, &TEST_MESSAGE, &test).await? {
                Ok(_) => {}
                Err(Stop::OverBudget) => return Ok(Err(Stop::OverBudget)),
                Err(Stop::Failed(_)) => return Ok(Err(Stop::Failed(failure))),
            }
        }
        // The server may have recovered only just now.
        Ok(match self.call(model, message, segment).await? {
            Err(Stop::Failed(failure)) if !failure.is_outage() => Ok(None),
            other => other.map(Some),
        })
    }

    async fn call_with_retries(
        &mut self,
        model: &Model,
        message: &Message<'_>,
        segment: &Segment,
    ) -> Result<Reading> {
        let backoff =
            ExponentialBuilder::new().with_min_delay(FIRST_WAIT).with_max_delay(LONGEST_WAIT);
        let mut waits = backoff.without_max_times().build();
        let mut waited = Duration::ZERO;
        // The last call comes after the test message.
        let mut calls_left = limits::SEGMENT_CALLS - 1;
        loop {
            let failure = match self.call(model, message, segment).await? {
                Err(Stop::Failed(failure)) => failure,
                other => return Ok(other),
            };
            calls_left -= usize::from(!failure.is_outage());
            let asked = if let Failure::Busy(_, asked) = failure { asked } else { None };
            let wait = waits.next().max(asked).unwrap_or(LONGEST_WAIT);
            waited = waited.saturating_add(wait);
            let is_final = matches!(failure, Failure::Refused(_) | Failure::Declined);
            if is_final || calls_left == 0 || waited > model.settings.patience {
                return Ok(Err(Stop::Failed(failure)));
            }
            tokio::time::sleep(wait).await;
        }
    }

    /// Makes one call, after reserving the most that it can cost.
    async fn call(
        &mut self,
        model: &Model,
        message: &Message<'_>,
        segment: &Segment,
    ) -> Result<Reading> {
        let reserved = model.reservation(segment);
        if self.job.spent_micros.saturating_add(reserved) > self.job.budget_micros {
            return Ok(Err(Stop::OverBudget));
        }
        self.job.spent_micros += reserved;
        self.job.calls += 1;
        self.save().await?;
        let answer = model.read(message, segment).await;
        self.job.spent_micros =
            (self.job.spent_micros - reserved).saturating_add(answer.cost.unwrap_or(reserved));
        Ok(answer.findings.map_err(Stop::Failed))
    }

    async fn pause(&mut self, model: &Model, at: Id, stop: &Stop) -> Result<()> {
        self.job.state = ExtractionState::Paused;
        self.job.stopped_at = Some(at);
        let Stop::Failed(failure) = stop else {
            self.job.problem = Some(OVER_BUDGET.into());
            return Ok(());
        };
        self.job.problem = Some(failure.to_string());
        if self.job.follows {
            let asked =
                if let Failure::Busy(_, Some(asked)) = failure { *asked } else { Duration::ZERO };
            let wait = asked.min(Duration::from_secs(3600)).max(model.settings.patience);
            let now = self.messages.store.now().await?;
            self.job.retry_at = Some(kith_domain::Instant(now.0 + wait.as_micros() as i64));
        }
        Ok(())
    }
}

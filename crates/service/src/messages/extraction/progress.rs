//! The stored state of an extraction job: what it is to read, how far it has come, and what it has spent.

use kith_domain::{Id, Instant, Sensitivity, limits, record::Source, vocabulary};
use kith_formation::model::Micros;
use kith_log::tables::extractions;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, messages::Messages, store::Store};

/// The `problem` of a job that has spent its budget. Stored jobs are compared with this exact text.
pub const OVER_BUDGET: &str = "the next call could cost more than is left of the budget";

vocabulary! {
    pub enum Extractor { Builtin, Model }

    pub enum ExtractionState { Running, Paused, Completed }
}

/// One extraction job. It is stored as JSON and compared as text, so neither the names nor the order of
/// its fields may change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    pub extractor: Extractor,
    /// Whether it is the following job, which reads each new message and never ends.
    pub follows: bool,
    pub state: ExtractionState,
    /// Why it is paused.
    pub problem: Option<String>,
    /// The message at which it is paused.
    pub stopped_at: Option<Id>,
    /// When a following job that was paused by a failure will try again by itself.
    #[serde(default)]
    pub retry_at: Option<Instant>,
    /// How many messages the model would not read, wholly or in part.
    #[serde(default)]
    pub skipped: usize,
    /// The latest of the skipped messages, oldest first.
    #[serde(default)]
    pub skipped_sources: Vec<Id>,
    /// How many messages it has read.
    pub read: usize,
    /// How many records it has made or changed.
    pub formed: usize,
    /// How many calls it has made to the model.
    pub calls: usize,
    /// What the calls have cost, in millionths of a currency unit. A call whose cost is unknown counts as
    /// all that was reserved for it.
    pub spent_micros: Micros,
    pub budget_micros: Micros,
    /// The following job has a budget for each day. This is the day in UTC that `spent_micros` counts.
    pub day: Option<String>,
    /// Only messages from this time on are read.
    pub since: Option<Instant>,
    /// Only messages from before this time are read.
    pub until: Option<Instant>,
    /// Only the messages of this conversation or account are read.
    pub origin: Option<Id>,
    /// The job ends once it has read this many messages.
    pub max_records: Option<usize>,
    /// Sources are read in the order of their ids, and those up to this id have been dealt with.
    pub after: Id,
    /// A model reads a long message in segments. This many segments of the next message are done.
    pub segments: usize,
    /// No source with a higher id is read.
    pub last: Id,
}

impl Extraction {
    /// A job for the sources with ids above `after` and up to `last`. With [`Id::MAX`], it follows.
    pub(super) fn new(extractor: Extractor, after: Id, last: Id) -> Extraction {
        Extraction {
            extractor,
            follows: last == Id::MAX,
            state: ExtractionState::Running,
            problem: None,
            stopped_at: None,
            retry_at: None,
            skipped: 0,
            skipped_sources: Vec::new(),
            read: 0,
            formed: 0,
            calls: 0,
            spent_micros: 0,
            budget_micros: 0,
            day: None,
            since: None,
            until: None,
            origin: None,
            max_records: None,
            after,
            segments: 0,
            last,
        }
    }

    pub(super) fn resume(&mut self) {
        self.state = ExtractionState::Running;
        self.problem = None;
        self.stopped_at = None;
        self.retry_at = None;
    }

    /// Whether the following job may go on by itself. If it has spent its budget, it may on another day
    /// or with a larger budget. After any other failure, it may once its time to retry has come.
    pub(super) fn may_resume(&self, now: Instant, budget: Micros) -> bool {
        match self.problem.as_deref() {
            Some(OVER_BUDGET) => self.day != Some(now.day()) || self.budget_micros < budget,
            _ => self.retry_at.is_none_or(|retry_at| retry_at <= now),
        }
    }

    /// Sets the following job's budget. On a new day, nothing counts as spent yet.
    pub(super) fn set_daily_budget(&mut self, now: Instant, budget: Micros) {
        let today = Some(now.day());
        if self.day != today {
            self.spent_micros = 0;
        }
        self.day = today;
        self.budget_micros = budget;
    }

    /// Records that a segment of a message was skipped. Each message is counted once.
    pub(super) fn skip(&mut self, message: Id) {
        if self.skipped_sources.last() == Some(&message) {
            return;
        }
        self.skipped += 1;
        self.skipped_sources.push(message);
        if self.skipped_sources.len() > limits::SKIPPED_LISTED {
            self.skipped_sources.remove(0);
        }
    }

    /// Whether a source is a message that this job is to read. The following job leaves out imported
    /// messages and those that came with proposals, and a model is never sent a restricted one.
    pub(super) fn wants(&self, source: &Source, sensitivity: Sensitivity) -> bool {
        source.message().is_some_and(|message| {
            self.since.is_none_or(|since| source.at >= since)
                && self.until.is_none_or(|until| source.at < until)
                && self.origin.is_none_or(|origin| origin == message.origin)
                && !(self.follows && (message.form.imported || message.form.proposed))
                && !(self.extractor == Extractor::Model && sensitivity == Sensitivity::Restricted)
        })
    }

    /// Reads the jobs of a space. The following job comes last.
    pub(crate) async fn all_of(store: &Store, space: Id) -> Result<Vec<Extraction>> {
        let rows = extractions::of_space(&store.database, space).await?;
        rows.iter().map(|row| serde_json::from_str(row).map_err(|_| Error::Crashed)).collect()
    }

    /// Stores the job if the stored one is still `before`, and returns whether it did. Of two runs of one
    /// job only one can therefore go on, and no part of the budget is reserved twice.
    pub(super) async fn save(
        &self,
        store: &Store,
        space: Id,
        before: Option<&Extraction>,
    ) -> Result<bool> {
        let database = &store.database;
        // A row that an earlier version wrote lacks the newer fields, so it is parsed to be compared.
        let is_before = |row: &String| serde_json::from_str(row).ok().as_ref() == before;
        let expected = extractions::of_space(database, space).await?.into_iter().find(is_before);
        let json = self.to_json()?;
        Ok(extractions::replace(database, space, self.follows, expected.as_deref(), &json).await?)
    }

    fn to_json(&self) -> Result<String> {
        serde_json::to_string(self).map_err(|_| Error::Crashed)
    }
}

impl Messages {
    /// Reads the jobs of a space. The following job comes last.
    pub async fn extractions(&self, space: Id) -> Result<Vec<Extraction>> {
        Extraction::all_of(&self.store, space).await
    }

    /// An id that sorts after those of all records so far, and before those of all later ones.
    pub(super) async fn id_of_now(&self) -> Result<Id> {
        Ok(Id::mint(self.store.now().await?, 0, 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::random_id;

    fn time(text: &str) -> Instant {
        text.parse().unwrap()
    }

    /// A following job that has spent all its budget of 100 on 1 March.
    fn spent_job() -> Extraction {
        let mut job = Extraction::new(Extractor::Model, Id::NIL, Id::MAX);
        job.set_daily_budget(time("2025-03-01T09:00:00Z"), 100);
        Extraction { spent_micros: 100, ..job }
    }

    #[test]
    fn a_paused_job_resumes_once_its_reason_has_passed() {
        let over_budget = Extraction { problem: Some(OVER_BUDGET.into()), ..spent_job() };
        let retry_at = Some(time("2025-03-01T12:00:00Z"));
        let failed = Extraction { problem: Some("timed out".into()), retry_at, ..spent_job() };
        for (job, now, budget, expected) in [
            (&over_budget, "2025-03-01T23:59:59Z", 100, false),
            (&over_budget, "2025-03-01T23:59:59Z", 101, true),
            (&over_budget, "2025-03-02T00:00:00Z", 100, true),
            (&failed, "2025-03-01T11:59:59Z", 101, false),
            (&failed, "2025-03-01T12:00:00Z", 100, true),
        ] {
            assert_eq!(job.may_resume(time(now), budget), expected, "{now} with {budget}");
        }
    }

    #[test]
    fn spending_starts_again_each_day() {
        for (now, spent) in [("2025-03-01T23:59:59Z", 100), ("2025-03-02T00:00:00Z", 0)] {
            let mut job = spent_job();
            job.set_daily_budget(time(now), 100);
            assert_eq!(job.spent_micros, spent);
        }
    }

    #[test]
    fn a_message_with_several_skipped_segments_is_counted_once() {
        let first = random_id();
        let second = random_id();
        let mut job = spent_job();
        for message in [first, first, second] {
            job.skip(message);
        }
        assert_eq!(job.skipped, 2);
        assert_eq!(job.skipped_sources, [first, second]);
    }
}

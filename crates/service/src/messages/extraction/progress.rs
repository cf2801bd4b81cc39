//! An extraction job's row: how far it has come, and what it has spent.

use kith_domain::{Id, Instant, Sensitivity, limits, record::Source, vocabulary};
use kith_formation::model::Micros;
use kith_log::tables::extractions;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, messages::Messages, store::Store};

vocabulary! {
    pub enum Extractor { Builtin, Model }

    pub enum ExtractionState { Running, Paused, Completed }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    pub extractor: Extractor,
    /// Whether it goes on with each new message, instead of ending.
    pub follows: bool,
    pub state: ExtractionState,
    /// Why it is paused, and at which message.
    pub problem: Option<String>,
    pub stopped_at: Option<Id>,
    /// When a paused job that follows will try again by itself.
    #[serde(default)]
    pub retry_at: Option<Instant>,
    /// How many messages the model would not read, wholly or in part, and the latest of them.
    #[serde(default)]
    pub skipped: usize,
    #[serde(default)]
    pub skipped_sources: Vec<Id>,
    /// Messages read, and the records that were made or changed.
    pub read: usize,
    pub formed: usize,
    pub calls: usize,
    /// In millionths. A call whose cost is unknown counts as all that was reserved for it.
    pub spent_micros: Micros,
    pub budget_micros: Micros,
    /// The day in UTC that `spent_micros` is of, for a job that follows.
    pub day: Option<String>,
    pub since: Option<Instant>,
    pub until: Option<Instant>,
    pub origin: Option<Id>,
    pub max_records: Option<usize>,
    /// The last source behind it, the segments of the next that are done, and the last to be read.
    pub after: Id,
    pub segments: usize,
    pub last: Id,
}

impl Extraction {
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

    /// Whether a source is a message that this job is to read.
    pub(super) fn wants(&self, source: &Source, level: Sensitivity) -> bool {
        source.message().is_some_and(|message| {
            self.since.is_none_or(|since| source.at >= since)
                && self.until.is_none_or(|until| source.at < until)
                && self.origin.is_none_or(|origin| origin == message.origin)
                && !(self.follows && (message.form.imported || message.form.proposed))
                && !(self.extractor == Extractor::Model && level == Sensitivity::Restricted)
        })
    }

    /// The jobs of a space. The one that follows new messages comes last.
    pub(crate) async fn all_of(store: &Store, space: Id) -> Result<Vec<Extraction>> {
        let rows = extractions::of_space(&store.database, space).await?;
        rows.iter().map(|row| serde_json::from_str(row).map_err(|_| Error::Crashed)).collect()
    }

    fn json(&self) -> Result<String> {
        serde_json::to_string(self).map_err(|_| Error::Crashed)
    }
}

impl Messages {
    /// The job that was asked for, then the one that follows.
    pub async fn extractions(&self, space: Id) -> Result<Vec<Extraction>> {
        Extraction::all_of(&self.store, space).await
    }

    /// Stores a job unless its row has changed since it was `before`, and says whether it did.
    /// Of two runs only one can go on, so money is never reserved twice over.
    pub(super) async fn save_extraction(
        &self,
        space: Id,
        before: Option<&Extraction>,
        job: &Extraction,
    ) -> Result<bool> {
        let expected = before.map(Extraction::json).transpose()?;
        let database = &self.store.database;
        Ok(extractions::replace(database, space, job.follows, expected.as_deref(), &job.json()?)
            .await?)
    }
}

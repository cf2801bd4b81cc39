//! Reading stored messages, a page at a time. Forming the same findings twice adds nothing, so a
//! job that is cut off simply goes on from its last saved place.

use std::{sync::Arc, time::Duration};

use kith_domain::{
    Id, Refusal, Sensitivity,
    command::{Command, Findings},
    limits,
    record::{Author, Source},
};
use kith_formation::{
    Message,
    model::{Failure, Model, Segment},
};
use kith_projections::answer::Written;

use super::{Extraction, ExtractionState, Extractor};
use crate::{Caller, Error, Kith, Result, commit::Job};

/// A longer wait than this pauses the job instead.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A model reads this many in one space before other spaces have their turn.
const MODEL_PAGE: usize = 10;
pub const OVER_BUDGET: &str = "the next call could cost more than is left of the budget";

pub struct Run<'a> {
    kith: &'a Kith,
    space: Id,
    saved: Extraction,
    pub job: Extraction,
}

fn readable<'a>(source: &'a Source, zone: Option<&'a str>) -> Option<Message<'a>> {
    let message = source.message().filter(|message| message.author != Author::Assistant)?;
    Some(Message {
        text: &source.text,
        author: message.author,
        channel: message.form.channel,
        at: source.at,
        timezone: message.form.timezone.as_deref().or(zone),
        passages: &message.form.passages,
    })
}

impl<'a> Run<'a> {
    pub fn of(kith: &'a Kith, space: Id, job: Extraction) -> Self {
        Run { kith, space, saved: job.clone(), job }
    }

    pub async fn save(&mut self) -> Result<()> {
        if self.job != self.saved
            && !self.kith.save_extraction(self.space, Some(&self.saved), &self.job).await?
        {
            return Err(Refusal::conflict(
                "space",
                "taken_over",
                "another run has taken this job over",
            )
            .into());
        }
        self.saved = self.job.clone();
        Ok(())
    }

    fn wants(&self, source: &Source, level: Sensitivity) -> bool {
        let job = &self.job;
        source.message().is_some_and(|message| {
            job.since.is_none_or(|since| source.at >= since)
                && job.until.is_none_or(|until| source.at < until)
                && job.origin.is_none_or(|origin| origin == message.origin)
                && !(job.follows && (message.form.imported || message.form.proposed))
                && !(job.extractor == Extractor::Model && level == Sensitivity::Restricted)
        })
    }

    /// Reads one page, and says whether there may be more.
    pub async fn step(&mut self, model: Option<&Model>) -> Result<bool> {
        let size = if model.is_some() { MODEL_PAGE } else { limits::SLICE_MESSAGES };
        let page = self.kith.planner(self.space).await?.sources_after(self.job.after, size).await?;
        let (zone, mut found) = (self.kith.owner_record(self.space).await?.timezone, Vec::new());
        let mut is_done = page.next.is_none();
        for (id, source, level) in &page.items {
            if *id > self.job.last || self.job.max_records.is_some_and(|most| self.job.read >= most)
            {
                is_done = true;
                break;
            }
            if let Some(message) =
                readable(source, zone.as_deref()).filter(|_| self.wants(source, *level))
            {
                match model {
                    Some(model) if !self.ask(model, *id, &message).await? => {
                        return self.save().await.map(|()| false);
                    }
                    Some(_) => {}
                    None => found.push((*id, message.extract())),
                }
                self.job.read += 1;
            }
            (self.job.after, self.job.segments) = (*id, 0);
        }
        self.form(found).await?;
        if is_done && !self.job.follows {
            self.job.state = ExtractionState::Completed;
        }
        self.save().await.map(|()| !is_done)
    }

    async fn form(&mut self, mut found: Vec<(Id, Findings)>) -> Result<()> {
        found.retain(|(_, findings)| !findings.is_empty());
        if found.is_empty() {
            return Ok(());
        }
        let done =
            self.kith.submit(Arc::new(Job::internal(self.space, Command::Form(found)))).await?;
        let caller = Caller::internal(self.space, kith_domain::Actor::SYSTEM);
        let Written::Changed(records) = self.kith.reply(&caller, done, None).await?.body else {
            return Err(Error::Crashed);
        };
        self.job.formed += records.len();
        Ok(())
    }

    /// Has the model read a message. If it cannot, the job is paused there and this says so.
    async fn ask(&mut self, model: &Model, id: Id, message: &Message<'_>) -> Result<bool> {
        for segment in model.segments(message).iter().skip(self.job.segments) {
            // It may have been erased while the model read what came before it.
            let mut reader = self.kith.planner(self.space).await?;
            if !reader.resolve(|lens| lens.view.get::<Source>(id).is_some()).await? {
                break;
            }
            drop(reader);
            match self.call(model, message, segment).await? {
                Ok(findings) => self.form(vec![(id, findings)]).await?,
                Err(problem) => {
                    (self.job.state, self.job.problem, self.job.stopped_at) =
                        (ExtractionState::Paused, Some(problem), Some(id));
                    return Ok(false);
                }
            }
            self.job.segments += 1;
        }
        Ok(true)
    }

    async fn call(
        &mut self,
        model: &Model,
        message: &Message<'_>,
        segment: &Segment,
    ) -> Result<Result<Findings, String>> {
        let (reserved, mut calls) = (model.reservation(segment), 0);
        loop {
            if self.job.spent_micros.saturating_add(reserved) > self.job.budget_micros {
                return Ok(Err(OVER_BUDGET.into()));
            }
            (self.job.spent_micros, self.job.calls, calls) =
                (self.job.spent_micros + reserved, self.job.calls + 1, calls + 1);
            self.save().await?;
            let answer = model.read(message, segment).await;
            self.job.spent_micros =
                (self.job.spent_micros - reserved).saturating_add(answer.cost.unwrap_or(reserved));
            let (failure, wait) = match answer.findings {
                Ok(findings) => return Ok(Ok(findings)),
                Err(failure @ Failure::Refused(_)) => (failure, Duration::MAX),
                Err(failure @ Failure::Busy(_, Some(asked))) => (failure, asked),
                Err(failure) => (failure, FIRST_WAIT * calls as u32),
            };
            if calls == limits::SEGMENT_CALLS || wait > LONGEST_WAIT {
                return Ok(Err(failure.to_string()));
            }
            tokio::time::sleep(wait).await;
        }
    }
}

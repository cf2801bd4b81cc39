//! Reading stored messages, a page at a time. Forming the same findings twice adds nothing, so a
//! job that is cut off simply goes on from its last saved place.

mod model_calls;

use kith_domain::{
    Id, Refusal,
    command::{Command, Findings},
    limits,
    record::{Author, Source},
};
use kith_formation::{Message, model::Model};
use kith_projections::answer::Written;
pub use model_calls::OVER_BUDGET;

use super::{Extraction, ExtractionState};
use crate::{Caller, Error, Result, messages::Messages, store::Write};

/// A model reads this many in one space before other spaces have their turn.
const MODEL_PAGE: usize = 10;

pub struct Run<'a> {
    pub messages: &'a Messages,
    pub space: Id,
    saved: Extraction,
    pub job: Extraction,
}

pub fn readable<'a>(source: &'a Source, zone: Option<&'a str>) -> Option<Message<'a>> {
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
    pub fn of(messages: &'a Messages, space: Id, job: Extraction) -> Self {
        Run { messages, space, saved: job.clone(), job }
    }

    pub async fn save(&mut self) -> Result<()> {
        if self.job != self.saved
            && !self.messages.save_extraction(self.space, Some(&self.saved), &self.job).await?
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

    /// Reads one page, and says whether there may be more.
    pub async fn step(&mut self, model: Option<&Model>) -> Result<bool> {
        let size = if model.is_some() { MODEL_PAGE } else { limits::SLICE_MESSAGES };
        let page = self
            .messages
            .store
            .system_reader(self.space)
            .await?
            .sources_after(self.job.after, size)
            .await?;
        let zone = self.messages.store.owner_record(self.space).await?.timezone;
        let mut found = Vec::new();
        let mut is_done = page.next.is_none();
        for (id, source, level) in &page.items {
            if *id > self.job.last || self.job.max_records.is_some_and(|most| self.job.read >= most)
            {
                is_done = true;
                break;
            }
            if let Some(message) =
                readable(source, zone.as_deref()).filter(|_| self.job.wants(source, *level))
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
            self.job.after = *id;
            self.job.segments = 0;
        }
        self.form(found).await?;
        if is_done && !self.job.follows {
            self.job.state = ExtractionState::Completed;
        }
        self.save().await.map(|()| !is_done)
    }

    pub async fn form(&mut self, mut found: Vec<(Id, Findings)>) -> Result<()> {
        found.retain(|(_, findings)| !findings.is_empty());
        if found.is_empty() {
            return Ok(());
        }
        let result =
            self.messages.writes.submit(Write::by_system(self.space, Command::Form(found))).await?;
        let caller = Caller::system(self.space);
        let Written::Changed(records) =
            self.messages.store.reply(&caller, result, None).await?.body
        else {
            return Err(Error::Crashed);
        };
        self.job.formed += records.len();
        Ok(())
    }
}

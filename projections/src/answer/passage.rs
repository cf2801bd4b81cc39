//! A message as search and briefs quote it: who said it, when, and what became of its claims.

use std::ops::Range;

use kith_domain::{
    Entry, Id,
    dates::{Holds, Zone},
    record::{self, Author, Channel, Status, Support},
    vocabulary,
};
use kith_recall::{document::mail_sender, text::overlap};

use super::{Evidence, Renderer};

vocabulary! {
    /// What has become of a claim that was drawn from some words.
    pub enum Outdated { Retracted, Corrected, Ended }
}

#[derive(Clone, Copy)]
pub struct QuotedMessage<'a> {
    source: Entry<'a, record::Source>,
    message: &'a record::Message,
}

impl<'a> QuotedMessage<'a> {
    pub fn role(&self) -> Author {
        self.message.author
    }

    pub fn is_mail(&self) -> bool {
        self.message.form.channel == Some(Channel::Email)
    }

    /// The name or address that the message gives for its writer.
    pub fn speaker(&self) -> Option<&'a str> {
        match self.is_mail() {
            true => mail_sender(&self.source.body.text),
            false => self.message.form.speaker.as_deref(),
        }
    }

    pub fn sent_at(&self) -> Option<String> {
        self.source.at.known().map(|at| at.to_string())
    }

    /// The date where it was written.
    pub fn day(&self) -> Option<String> {
        let zone = Zone::parse(self.message.form.timezone.as_deref()).unwrap_or(Zone::UTC);
        self.source.at.known().map(|at| zone.date_at(at).to_string())
    }

    pub fn revision(&self) -> u32 {
        self.source.revision.number
    }

    pub fn words(&self, span: &Range<usize>) -> &'a str {
        self.source.body.text.get(span.clone()).unwrap_or_default()
    }

    pub fn cite(&self, span: &Range<usize>) -> Evidence {
        let quote = self.words(span).to_owned();
        Evidence { source_id: self.source.id(), start: span.start, end: span.end, quote }
    }
}

impl<'a> Renderer<'a> {
    /// Only the search index knows which of its words may be shown.
    pub fn quoted_message(&self, id: Id) -> Option<QuotedMessage<'a>> {
        let stored = self.view.state.record(id).filter(|stored| self.view.shows(stored))?;
        let source = Entry::<record::Source>::of(stored)?;
        let message = source.body.message().filter(|_| self.view.viewer.opens_sources)?;
        Some(QuotedMessage { source, message })
    }

    /// The visible citations of any words of a message.
    pub fn citations_of(&self, source: Id) -> Vec<Entry<'a, record::Evidence>> {
        self.view.only(self.view.state.referrers::<record::Evidence>(source))
    }

    /// The worst that has become of the claims that were drawn from a span of a message.
    pub fn outdated(&self, source: Id, span: &Range<usize>) -> Option<Outdated> {
        // Words that ended or denied a claim are cited for a part of it, and are not outdated by that.
        let stated = self.citations_of(source).into_iter().filter(|cited| {
            cited.support == Support::Whole && overlap(&(cited.start..cited.end), span)
        });
        let fates = stated.filter_map(|cited| {
            let claim = self.view.get::<record::Assertion>(cited.subject)?;
            let has_ended = claim.holds(self.as_of) == Holds::No
                && claim.period.to.as_ref().is_some_and(|end| end.from <= self.as_of);
            if claim.status == Status::Retracted {
                Some(Outdated::Retracted)
            } else if cited.body.revision < claim.supported_since {
                Some(Outdated::Corrected)
            } else {
                has_ended.then_some(Outdated::Ended)
            }
        });
        fates.min()
    }
}

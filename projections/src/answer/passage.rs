//! What search results and briefs need in order to quote a message: who wrote it and when, and
//! whether the claims that were drawn from the quoted words still stand.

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

/// A message from which passages can be quoted.
#[derive(Clone, Copy)]
pub struct QuotedMessage<'a> {
    source: Entry<'a, record::Source>,
    message: &'a record::Message,
}

impl<'a> QuotedMessage<'a> {
    /// Whether the owner, the assistant or someone else wrote it.
    pub fn role(&self) -> Author {
        self.message.author
    }

    /// Whether it is an email.
    pub fn is_mail(&self) -> bool {
        self.message.form.channel == Some(Channel::Email)
    }

    /// The name or address that the message gives for its writer, if it gives one.
    pub fn speaker(&self) -> Option<&'a str> {
        match self.is_mail() || self.message.form.channel == Some(Channel::Sms) {
            true => mail_sender(&self.source.body.text),
            false => self.message.form.speaker.as_deref(),
        }
    }

    /// When it was sent, if that is known.
    pub fn sent_at(&self) -> Option<String> {
        self.source.at.known().map(|at| at.to_string())
    }

    /// The date on which it was sent, in the sender's time zone if the message has one, and
    /// otherwise in UTC.
    pub fn day(&self) -> Option<String> {
        let zone = Zone::parse(self.message.form.timezone.as_deref()).unwrap_or(Zone::UTC);
        self.source.at.known().map(|at| zone.date_at(at).to_string())
    }

    /// The number of the message's revision.
    pub fn revision(&self) -> u32 {
        self.source.revision.number
    }

    /// The text in a span of bytes. It is empty if the span does not fit the text.
    pub fn words(&self, span: &Range<usize>) -> &'a str {
        self.source.body.text.get(span.clone()).unwrap_or_default()
    }

    /// A span of the message, in the form in which evidence is shown.
    pub fn cite(&self, span: &Range<usize>) -> Evidence {
        let quote = self.words(span).to_owned();
        Evidence { source_id: self.source.id(), start: span.start, end: span.end, quote }
    }
}

impl<'a> Renderer<'a> {
    /// A visible message, if the caller may read sources.
    ///
    /// Its text is neither masked nor checked for withheld words. Quote only spans that the search
    /// index has returned, since it is the index that leaves those words out.
    pub fn quoted_message(&self, id: Id) -> Option<QuotedMessage<'a>> {
        let revision = self.view.state.record(id).filter(|revision| self.view.shows(revision))?;
        let source = Entry::<record::Source>::of(revision)?;
        let message = source.body.message().filter(|_| self.view.viewer.opens_sources)?;
        Some(QuotedMessage { source, message })
    }

    /// The visible citations of a message, by any assertion or interaction.
    pub fn citations_of(&self, source: Id) -> Vec<Entry<'a, record::Evidence>> {
        self.view.only(self.view.state.referrers::<record::Evidence>(source))
    }

    /// Whether a claim that was drawn from a span of a message has since been retracted, been
    /// corrected or ended. If several of those apply, the first in that order is returned.
    pub fn outdated(&self, source: Id, span: &Range<usize>) -> Option<Outdated> {
        // Only words that state a whole claim can go out of date. Words that ended a claim, such as
        // "Maya has left Acme", support only a part of it, and are still true once it has ended.
        let stating = self.citations_of(source).into_iter().filter(|citation| {
            citation.support == Support::Whole && overlap(&(citation.start..citation.end), span)
        });
        let outcomes = stating.filter_map(|citation| {
            let claim = self.view.get::<record::Assertion>(citation.subject)?;
            let has_ended = claim.holds(self.as_of) == Holds::No
                && claim.period.to.as_ref().is_some_and(|end| end.from <= self.as_of);
            if claim.status == Status::Retracted {
                Some(Outdated::Retracted)
            } else if citation.body.revision < claim.supported_since {
                Some(Outdated::Corrected)
            } else {
                has_ended.then_some(Outdated::Ended)
            }
        });
        outcomes.min()
    }
}

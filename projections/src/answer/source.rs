//! Sources and the evidence that cites them.

use std::ops::RangeInclusive;

use itertools::Itertools;
use kith_domain::{
    ActorKind, Entry, Id, Sensitivity,
    record::{self, Author, OriginKind},
    vocabulary,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Mention, Renderer};

vocabulary! {
    pub enum SourceKind { Direct, Message }
}

/// `start` and `end` are UTF-8 byte offsets into the source's text.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Evidence {
    pub source_id: Id,
    pub start: usize,
    pub end: usize,
    pub quote: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Source {
    pub id: Id,
    pub revision: u32,
    pub kind: SourceKind,
    pub text: String,
    /// Null for an imported message with no usable date.
    pub sent_at: Option<String>,
    pub recorded_at: String,
    pub actor: ActorKind,
    pub sensitivity: Sensitivity,
    /// For a message: its conversation or account, its key there, and who wrote it.
    pub origin: Option<Origin>,
    pub key: Option<String>,
    pub role: Option<Author>,
    /// Who wrote it, in a conversation with others.
    pub author: Option<String>,
    pub mentions: Vec<Mention>,
    /// For mail: which words are the author's own.
    pub passages: Vec<record::Passage>,
    /// Whether the text is only the start of the message.
    pub truncated: bool,
    /// For an imported message: every copy that was found.
    pub receipts: Vec<Delivery>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Delivery {
    pub origin: Origin,
    pub import_id: Id,
    /// Its folder, or its Gmail labels.
    pub folders: Vec<String>,
    pub message_id: Option<String>,
    pub thread_id: Option<String>,
}

/// A conversation or a mail account.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Origin {
    pub id: Id,
    pub kind: OriginKind,
    pub name: String,
}

impl<'a> Renderer<'a> {
    /// The visible links that some revisions of a record cited.
    pub(super) fn citations(
        &self,
        subject: Id,
        revisions: RangeInclusive<u32>,
    ) -> Vec<Entry<'a, record::Evidence>> {
        let mut links = self.view.only(self.view.state.parts::<record::Evidence>(subject));
        links.retain(|link| revisions.contains(&link.body.revision));
        links
    }

    pub(super) fn evidence(&self, subject: Id, revisions: RangeInclusive<u32>) -> Vec<Evidence> {
        let cite = |link: Entry<record::Evidence>| Evidence {
            source_id: link.source,
            start: link.start,
            end: link.end,
            quote: link.quote.clone(),
        };
        let links = self.citations(subject, revisions);
        // A message is cited bare only where its words are not to be seen.
        let is_quoted =
            |source| links.iter().any(|link| link.source == source && !link.quote.is_empty());
        links
            .iter()
            .filter(|link| !link.quote.is_empty() || !is_quoted(link.source))
            .copied()
            .map(cite)
            .collect()
    }

    pub fn origin(&self, id: Id) -> Option<Origin> {
        let origin = self.view.get::<record::Origin>(id)?;
        Some(Origin { id, kind: origin.kind, name: origin.name.clone() })
    }

    pub fn source(&self, id: Id) -> Option<Source> {
        let source = self.view.get::<record::Source>(id)?;
        let text = self.readable_text(id)?;
        let is_readable = |mention: &Entry<record::Mention>| {
            text.get(mention.start..mention.end) == source.text.get(mention.start..mention.end)
        };
        let message = source.body.message();
        let form = message.map(|message| message.form.clone()).unwrap_or_default();
        let receipt = |copy: Entry<record::Delivery>| {
            let record::Delivery { origin, import, folders, message_id, thread, .. } =
                copy.body.clone();
            Some(Delivery {
                origin: self.origin(origin)?,
                import_id: import,
                folders,
                message_id,
                thread_id: thread,
            })
        };
        // Imports of the same copy each record it, and it is shown once.
        let copies = self.view.only(self.view.state.parts::<record::Delivery>(id)).into_iter();
        let copies =
            copies.unique_by(|copy| (copy.origin, &copy.body.folders, &copy.body.message_id));
        let receipts: Vec<_> = copies.filter_map(receipt).collect();
        let mentions =
            message.iter().flat_map(|_| self.view.state.referrers::<record::Mention>(id));
        Some(Source {
            id,
            revision: source.revision.number,
            kind: message.map_or(SourceKind::Direct, |_| SourceKind::Message),
            origin: receipts
                .first()
                .map(|first| first.origin.clone())
                .or_else(|| self.origin(message?.origin)),
            author: form.speaker,
            passages: form.passages,
            truncated: form.truncated,
            receipts,
            key: message.map(|message| message.key.clone()),
            role: message.map(|message| message.author),
            mentions: mentions
                .filter(is_readable)
                .filter_map(|mention| self.mention(mention.id()))
                .collect(),
            text,
            sent_at: source.at.known().map(|at| at.to_string()),
            recorded_at: source.revision.recorded_at.to_string(),
            actor: source.revision.by,
            sensitivity: source.revision.level,
        })
    }

    /// A source, if it is evidence for something about a person.
    pub fn source_for(&self, person: Id, id: Id) -> Option<Source> {
        let state = self.view.state;
        let cluster = self.view.cluster(person);
        let is_theirs = |id: &Id| cluster.contains(id);
        let cited = state.referrers::<record::Evidence>(id).into_iter().map(|link| link.subject);
        let about = state.root(id).map(|source| source.depends_on.clone()).unwrap_or_default();
        let concerns = |subject: &Id| {
            let Some(subject) = state.root(*subject).filter(|root| self.view.shows(root)) else {
                return false;
            };
            let shares = state.parts::<record::Participant>(subject.id);
            let people = shares.iter().filter_map(|share| share.party.person());
            let mut linked = people.chain(subject.depends_on.iter().copied()).chain([subject.id]);
            linked.any(|id| is_theirs(&id))
        };
        let mentions =
            state.referrers::<record::Mention>(id).into_iter().map(|mention| mention.id());
        let concerned = cited.chain(about).chain(mentions).filter(concerns).count() > 0;
        self.person(person).and(self.source(id)).filter(|_| concerned)
    }
}

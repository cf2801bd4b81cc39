//! A message's text as a caller under a ceiling may read it.

use std::ops::Range;

use kith_domain::{
    Id, Kind, Revision, Sensitivity, View,
    record::{Evidence, Mention, Person, Role, Source, Standing},
};
use kith_recall::withholding::sentences_about;

use super::Renderer;

/// Each byte of hidden words becomes this, so that all offsets stay as they are.
const MASK: &str = "*";

impl Renderer<'_> {
    /// Whether the preview of an erasure may count and list a revision.
    pub fn lists_for_erasure(&self, revision: &Revision) -> bool {
        let is_readable =
            revision.kind() != Kind::Source || self.readable_text(revision.id).is_some();
        self.view.shows_in_full(revision) && is_readable
    }

    fn is_above_ceiling(&self, record: Id) -> bool {
        let is_dismissed = self
            .view
            .state
            .get::<Person>(record)
            .is_some_and(|person| person.standing == Standing::Dismissed);
        let whoever_looks = View::of(self.view.state, self.view.ceiling);
        !is_dismissed
            && self.view.state.root(record).is_some()
            && !whoever_looks.shows_all(&[record])
    }

    /// A passing mention of someone who was already hidden reads as one of a stranger. Otherwise a caller
    /// could learn who is hidden, by writing a name and reading it back.
    fn hides_words(&self, mention: &Mention, message: &Revision) -> bool {
        let hidden = mention.resolution.person.filter(|person| self.is_above_ceiling(*person));
        let Some(person) = hidden.and_then(|person| self.view.state.root(person)) else {
            return false;
        };
        mention.role != Role::Mentioned || person.position > message.position
    }

    /// Words are as sensitive as the claims drawn from them and the people whom they name, so those above
    /// the ceiling are masked. `None` if the message is hidden, or is by or to someone who is.
    pub(super) fn readable_text(&self, id: Id) -> Option<String> {
        let source = self.view.get::<Source>(id)?;
        let mut text = source.text.clone();
        if self.view.ceiling == Sensitivity::Restricted || source.message().is_none() {
            return Some(text);
        }
        let mut mentions = self.view.state.referrers::<Mention>(id);
        mentions.retain(|one| self.hides_words(one, source.revision));
        let mut links = self.view.state.referrers::<Evidence>(id);
        links.retain(|link| self.is_above_ceiling(link.subject));
        if mentions.iter().any(|one| one.role != Role::Mentioned) {
            return None;
        }
        let named = mentions.iter().map(|one| one.start..one.end);
        let quoted = links.iter().map(|link| link.start..link.end).filter(|span| !span.is_empty());
        let mut spans: Vec<Range<usize>> = named.chain(quoted).collect();
        // A claim that cites the message with no quotation may have been drawn from any of it.
        let is_quoted = |subject| links.iter().any(|link| link.subject == subject && link.end > 0);
        spans.extend(links.iter().any(|link| !is_quoted(link.subject)).then_some(0..text.len()));
        for span in sentences_about(&source.text, &spans, &[]) {
            let span = span.start..span.end.min(text.len());
            text.replace_range(span.clone(), &MASK.repeat(span.len()));
        }
        Some(text)
    }
}

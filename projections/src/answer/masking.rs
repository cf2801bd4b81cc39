//! Masking the words of a message that are above the caller's ceiling.
//!
//! Words are as sensitive as the claims that were drawn from them, and as the people whom they
//! name. If the fact "Maya is ill" is raised above a caller's ceiling, its message is still shown
//! to that caller, but as `We met. ************ It rained.`

use std::ops::Range;

use kith_domain::{
    Id, Kind, Revision, Sensitivity, View,
    record::{Evidence, Mention, Person, Role, Source, Standing},
};
use kith_recall::withholding::sentences_about;

use super::Renderer;

/// Each byte of hidden words is replaced by this, so that all offsets into the text stay valid.
const MASK: &str = "*";

impl Renderer<'_> {
    /// The text of a source as the caller may read it, with each sentence that is above the ceiling
    /// masked. Returns `None` if the source is hidden, or is a message from or to someone who is.
    pub(super) fn readable_text(&self, id: Id) -> Option<String> {
        let source = self.view.get::<Source>(id)?;
        let mut text = source.text.clone();
        // A direct write needs no mask, because it is hidden whole with any record that it wrote.
        if self.view.ceiling == Sensitivity::Restricted || source.message().is_none() {
            return Some(text);
        }
        let mut mentions = self.view.state.referrers::<Mention>(id);
        mentions.retain(|mention| self.must_hide(mention, source.revision));
        let mut citations = self.view.state.referrers::<Evidence>(id);
        citations.retain(|citation| self.is_above_ceiling(citation.subject));
        if mentions.iter().any(|mention| mention.role != Role::Mentioned) {
            return None;
        }
        let named = mentions.iter().map(|mention| mention.start..mention.end);
        let quoted = citations.iter().map(|citation| citation.start..citation.end);
        let mut spans: Vec<Range<usize>> =
            named.chain(quoted.filter(|span| !span.is_empty())).collect();
        // A claim that cites the message with no quotation may have been drawn from any of it.
        let has_quotation = |subject| {
            citations.iter().any(|citation| citation.subject == subject && citation.end > 0)
        };
        if citations.iter().any(|citation| !has_quotation(citation.subject)) {
            spans.push(0..text.len());
        }
        for sentence in sentences_about(&source.text, &spans, &[]) {
            let span = sentence.start..sentence.end.min(text.len());
            text.replace_range(span.clone(), &MASK.repeat(span.len()));
        }
        Some(text)
    }

    /// Whether a mention of someone above the ceiling hides words of its message.
    ///
    /// It always does if they sent or received the message. A passing mention does so only if the
    /// person's record was revised after the message was stored. A new message that names someone
    /// who is already hidden is left as it is, like one that names a stranger. Otherwise a caller
    /// could learn who is hidden, by writing a name and seeing whether it comes back masked.
    fn must_hide(&self, mention: &Mention, message: &Revision) -> bool {
        let hidden = mention.resolution.person.filter(|person| self.is_above_ceiling(*person));
        let Some(person) = hidden.and_then(|person| self.view.state.root(person)) else {
            return false;
        };
        mention.role != Role::Mentioned || person.position > message.position
    }

    /// Whether a record is hidden because of the ceiling. Being out of sight for another reason
    /// does not count: that it is erased, is a dismissed entry, or is meant for a different viewer.
    fn is_above_ceiling(&self, record: Id) -> bool {
        let person = self.view.state.get::<Person>(record);
        let is_dismissed = person.is_some_and(|person| person.standing == Standing::Dismissed);
        let by_ceiling_alone = View::of(self.view.state, self.view.ceiling);
        !is_dismissed
            && self.view.state.root(record).is_some()
            && !by_ceiling_alone.shows_all(&[record])
    }

    /// Whether the preview of an erasure may count and list a revision for this caller. The caller
    /// must be able to see the revision and its record, and to read it if it is a source.
    pub fn lists_for_erasure(&self, revision: &Revision) -> bool {
        let is_readable =
            revision.kind() != Kind::Source || self.readable_text(revision.id).is_some();
        self.view.shows_in_full(revision) && is_readable
    }
}

#[cfg(test)]
mod tests {
    use kith_domain::{
        Instant,
        Sensitivity::{Internal, Restricted},
        normalise,
        record::{Category, Claim, IdentifierKind, MentionOutcome, Party, Reason, Resolution},
    };

    use super::*;
    use crate::fixtures::{assertion, id, message, person, revision, state};

    const TEXT: &str = "We met. Maya is ill. It rained.";
    const MASKED: &str = "We met. ************ It rained.";
    const MESSAGE_POSITION: i64 = 10;

    /// A restricted fact that cites a span of the message.
    fn restricted_fact(span: Range<usize>) -> [Revision; 2] {
        let fact = Claim::Fact { subject: Party::Owner, category: Category::Fact, birthday: None };
        let citation =
            Evidence { start: span.start, end: span.end, ..Evidence::bare(id(2), id(1)) };
        [revision(2, 11, Restricted, assertion(fact)), revision(3, 12, Internal, citation)]
    }

    /// Maya, who was made restricted at a position, and her mention in the message.
    fn restricted_person(position: i64, role: Role) -> [Revision; 2] {
        let mention = Mention {
            source: id(1),
            message: String::new(),
            start: 8,
            end: 12,
            label: normalise::label(IdentifierKind::Name, "Maya", None, None).unwrap(),
            name: None,
            role,
            at: Instant(1),
            context: id(4),
            by_owner: true,
            admits: false,
            resolution: Resolution {
                outcome: MentionOutcome::Resolved,
                person: Some(id(2)),
                ..Resolution::none(Reason::Alias)
            },
            described: None,
        };
        [revision(2, position, Restricted, person("Maya")), revision(3, 12, Internal, mention)]
    }

    /// Checks what a caller with the ceiling `internal` reads. The highest ceiling always reads
    /// all.
    #[track_caller]
    fn check(others: [Revision; 2], readable: Option<&str>) {
        let message = revision(1, MESSAGE_POSITION, Internal, message(TEXT));
        let state = state(others.into_iter().chain([message]));
        let read = |ceiling| {
            Renderer { view: View::of(&state, ceiling), as_of: Instant(100) }.readable_text(id(1))
        };
        assert_eq!(read(Internal).as_deref(), readable);
        assert_eq!(read(Restricted).as_deref(), Some(TEXT));
    }

    #[test]
    fn a_hidden_claim_masks_the_sentences_that_it_may_have_come_from() {
        check(restricted_fact(16..19), Some(MASKED));
        check(restricted_fact(0..0), Some("******* ************ **********"));
    }

    #[test]
    fn a_passing_mention_is_masked_only_if_the_person_was_hidden_after_it() {
        check(restricted_person(MESSAGE_POSITION + 5, Role::Mentioned), Some(MASKED));
        check(restricted_person(MESSAGE_POSITION - 5, Role::Mentioned), Some(TEXT));
    }

    #[test]
    fn a_message_from_or_to_a_hidden_person_is_hidden_whole() {
        check(restricted_person(MESSAGE_POSITION - 5, Role::Sender), None);
        check(restricted_person(MESSAGE_POSITION + 5, Role::Recipient), None);
    }
}

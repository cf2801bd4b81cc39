//! Which passages one caller may see at one cutoff.
//!
//! Ranking takes its statistics from these passages alone, so that hidden and later text cannot
//! move a result.

use std::sync::{Arc, PoisonError};

use foldhash::HashSet;
use kith_domain::{Id, Instant, Matters, Position, Sensitivity, matter_key};

use super::{Index, IndexedDocument, IndexedLink};
use crate::{
    document::{DocumentKind, LinkKind},
    text::term_texts,
};

/// Everything about a caller and a request that decides which passages are searched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scope {
    /// The cutoff: the search sees what was believed at this position in the log.
    pub position: Position,
    /// Messages that were sent after this time are left out.
    pub sent_by: Instant,
    /// The highest sensitivity that the caller may see.
    pub ceiling: Sensitivity,
    /// The matters whose claims the caller may see.
    pub matters: Matters,
    /// Whether messages are searched. If not, their summaries are.
    pub with_messages: bool,
}

/// The passages that may be seen in one [`Scope`].
pub struct Visible {
    /// Whether each passage of the index is visible, by its number.
    passages: Vec<bool>,
    /// The cutoff of the scope.
    pub(crate) position: Position,
    /// How many passages are visible.
    pub(crate) count: usize,
    /// The mean number of terms in a visible passage.
    pub(crate) mean_length: f32,
}

/// The visible passages of one scope, kept for the next search.
pub(super) struct CachedVisible {
    scope: Scope,
    visible: Arc<Visible>,
}

impl Visible {
    /// Whether the passage with this number is visible.
    pub fn has(&self, passage: usize) -> bool {
        self.passages.get(passage) == Some(&true)
    }

    /// The numbers of the visible passages, in rising order.
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.passages.iter().enumerate().filter(|(_, shown)| **shown).map(|(number, _)| number)
    }
}

impl Scope {
    /// Whether the document's own sensitivity and matter are open to the caller. It may still be
    /// hidden because of the people that it would reveal.
    fn is_permitted(&self, document: &IndexedDocument) -> bool {
        let is_in_matter = match self.matters {
            Matters::All => true,
            Matters::Within(own) => document.matter == own || document.matter == matter_key(None),
        };
        document.stamp.level <= self.ceiling && is_in_matter
    }

    /// Whether a document held at the cutoff and is of a kind that is searched. A message must also
    /// have been sent by [`Scope::sent_by`].
    fn is_in_range(&self, document: &IndexedDocument) -> bool {
        let is_searched = match document.kind {
            DocumentKind::Turn | DocumentKind::Mail => {
                self.with_messages && document.occurred <= self.sent_by
            }
            DocumentKind::MessageSummary => !self.with_messages,
            DocumentKind::Claim | DocumentKind::Summary | DocumentKind::Label => true,
        };
        is_searched && document.stamp.holds_at(self.position)
    }
}

impl Index {
    /// The passages that may be seen in a scope. The answer for the latest scope is cached.
    pub fn visible(&self, scope: &Scope) -> Arc<Visible> {
        let last = || self.last_visible.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cached) = last().as_ref().filter(|cached| cached.scope == *scope) {
            return cached.visible.clone();
        }
        let visible = Arc::new(self.find_visible(scope));
        *last() = Some(CachedVisible { scope: *scope, visible: visible.clone() });
        visible
    }

    /// Marks the passages of every permitted document, and then hides the passages of messages that
    /// would give away a hidden person, claim or interaction.
    fn find_visible(&self, scope: &Scope) -> Visible {
        let mut hidden = self.hidden_parties(scope);
        let mut passages = vec![false; self.passages.len()];
        let mut hidden_records = Vec::new();
        for document in &self.documents {
            let reveals_hidden = || document.about.iter().any(|id| hidden.contains(id));
            if scope.is_permitted(document) && (hidden.is_empty() || !reveals_hidden()) {
                passages[document.passages.clone()].fill(scope.is_in_range(document));
            } else if document.stamp.to > scope.position && !document.kind.is_message() {
                let is_claim = document.kind == DocumentKind::Claim;
                hidden_records.push(if is_claim { document.stamp.record } else { document.group });
            }
        }
        hidden.extend(hidden_records);
        if !hidden.is_empty() || scope.ceiling < Sensitivity::Restricted {
            self.hide_linked_passages(scope, &hidden, &mut passages);
            self.hide_named_passages(scope, &hidden, &mut passages);
        }
        let shown = self.passages.iter().zip(&passages).filter(|(_, shown)| **shown);
        let (count, terms) = shown.fold((0, 0), |(count, terms), (passage, _)| {
            (count + 1, terms + usize::from(passage.length))
        });
        let mean_length = terms.max(1) as f32 / count.max(1) as f32;
        Visible { passages, position: scope.position, count, mean_length }
    }

    /// The people and organizations above the ceiling, and everyone who is merged into one of them.
    fn hidden_parties(&self, scope: &Scope) -> HashSet<Id> {
        let mut hidden = HashSet::default();
        if scope.ceiling == Sensitivity::Restricted {
            return hidden;
        }
        let mut merges = Vec::new();
        let links = self.links.iter().filter(|link| link.stamp.to > scope.position);
        for IndexedLink { stamp, link } in links {
            match link.kind {
                LinkKind::Party if stamp.level > scope.ceiling => _ = hidden.insert(link.target),
                LinkKind::Merge if stamp.from <= scope.position => merges.push(link),
                _ => {}
            }
        }
        loop {
            let before = hidden.len();
            for merge in &merges {
                if hidden.contains(&merge.target) {
                    hidden.insert(merge.source);
                }
            }
            if hidden.len() == before {
                return hidden;
            }
        }
    }

    /// Hides the messages to and from hidden people, the passages that mention them, and the
    /// passages that a hidden claim was drawn from. A link that was made after the cutoff counts
    /// too, so that asking about the past does not get around privacy.
    fn hide_linked_passages(&self, scope: &Scope, hidden: &HashSet<Id>, passages: &mut [bool]) {
        for IndexedLink { stamp, link } in &self.links {
            let is_private_quote = link.kind == LinkKind::Evidence && stamp.level > scope.ceiling;
            if stamp.to > scope.position && (is_private_quote || hidden.contains(&link.target)) {
                self.passages_touched_by(link).for_each(|passage| passages[passage] = false);
            }
        }
    }

    /// Hides text of hidden people that no link ties to them: a turn under their name, and a
    /// passage of a message that has their full name or address. All that such a mail quotes or
    /// forwards is hidden too, because it may be their words.
    fn hide_named_passages(&self, scope: &Scope, hidden: &HashSet<Id>, passages: &mut [bool]) {
        let labels = self.documents.iter().filter(|document| {
            document.kind == DocumentKind::Label
                && document.stamp.to > scope.position
                && document.about.iter().any(|id| hidden.contains(id))
        });
        let labels: HashSet<&str> = labels.map(|label| &*label.speaker).collect();
        if labels.is_empty() {
            return;
        }
        for turn in self.documents.iter().filter(|turn| labels.contains(&*turn.speaker)) {
            passages[turn.passages.clone()].fill(false);
        }
        // A label of one term, such as a first name, could mean anyone.
        let unmistakable =
            labels.iter().map(|label| term_texts(label)).filter(|terms| terms.len() > 1);
        for terms in unmistakable {
            let naming = self
                .passages_with_all(&terms)
                .filter(|passage| self.document_of(*passage).kind.is_message());
            for passage in naming {
                passages[passage] = false;
                for other in self.document_of(passage).passages.clone() {
                    passages[other] &= !self.passages[other].part.is_borrowed();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        document::{Document, Link},
        fixture::{EVERYTHING, id, index_of, stamp, turn},
        index::Stamp,
    };

    const BELOW_SENSITIVE: Scope = Scope { ceiling: Sensitivity::Internal, ..EVERYTHING };

    #[track_caller]
    fn check(index: &Index, scope: Scope, expected: &[usize]) {
        assert_eq!(index.visible(&scope).numbers().collect::<Vec<_>>(), expected);
    }

    /// Adds the sensitive person `id(number)`.
    fn add_sensitive_person(index: &mut Index, number: usize) {
        let link = Link { kind: LinkKind::Party, source: Id::NIL, span: 0..0, target: id(number) };
        index.put_link(Stamp { level: Sensitivity::Sensitive, ..stamp(number) }, link);
    }

    #[test]
    fn a_scope_leaves_out_what_is_later_or_more_sensitive() {
        let mut index = index_of([turn("Boat"), Document { occurred: Instant(9), ..turn("Sail") }]);
        index.put_document(Stamp { level: Sensitivity::Sensitive, ..stamp(2) }, turn("Debt"));
        check(&index, EVERYTHING, &[0, 1, 2]);
        check(&index, BELOW_SENSITIVE, &[0, 1]);
        check(&index, Scope { position: Position(0), ..EVERYTHING }, &[0]);
        check(&index, Scope { sent_by: Instant(5), ..EVERYTHING }, &[0, 2]);
        check(&index, Scope { with_messages: false, ..EVERYTHING }, &[]);
    }

    #[test]
    fn a_mention_of_a_hidden_person_is_hidden_even_before_it_was_linked() {
        let mut index = index_of([turn("Maya called"), turn("It rained")]);
        add_sensitive_person(&mut index, 5);
        let mention = Link { kind: LinkKind::Mention, source: id(0), span: 0..4, target: id(5) };
        index.put_link(stamp(6), mention);
        check(&index, EVERYTHING, &[0, 1]);
        check(&index, BELOW_SENSITIVE, &[1]);
        check(&index, Scope { position: Position(1), ..BELOW_SENSITIVE }, &[1]);
    }

    #[test]
    fn the_full_name_of_a_hidden_person_hides_a_passage_without_a_link() {
        let name = Document {
            kind: DocumentKind::Label,
            speaker: "maya chen".into(),
            about: vec![id(5)],
            passages: String::new(),
            ..turn("")
        };
        let mut index = index_of([turn("Maya Chen called"), turn("Maya called"), name]);
        add_sensitive_person(&mut index, 5);
        check(&index, BELOW_SENSITIVE, &[1]);
    }
}

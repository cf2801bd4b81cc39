//! Which passages one caller may see at one cutoff.
//!
//! Ranking takes its statistics from these passages alone, so that hidden and later text cannot
//! move a result.

use std::sync::{Arc, PoisonError};

use foldhash::HashSet;
use kith_domain::{Id, Instant, Matters, Position, Sensitivity, matter_key};

use super::{Index, IndexedDocument};
use crate::{
    document::{DocumentKind, LinkKind},
    text::term_texts,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scope {
    /// What was known.
    pub position: Position,
    /// Messages that were sent after this time are left out.
    pub sent_by: Instant,
    pub ceiling: Sensitivity,
    pub matters: Matters,
    /// Whether messages are searched. If not, their summaries are.
    pub with_messages: bool,
}

pub struct Visible {
    passages: Vec<bool>,
    pub(crate) position: Position,
    pub(crate) count: usize,
    /// The mean number of terms in a visible passage.
    pub(crate) mean_length: f32,
}

impl Visible {
    pub fn has(&self, passage: usize) -> bool {
        self.passages.get(passage) == Some(&true)
    }

    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.passages.iter().enumerate().filter(|(_, shown)| **shown).map(|(number, _)| number)
    }
}

impl Scope {
    /// Whether a document is within the ceiling and the matter, leaving aside what it reveals.
    fn allows(&self, document: &IndexedDocument) -> bool {
        let is_in_matter = match self.matters {
            Matters::All => true,
            Matters::Within(own) => document.matter == own || document.matter == matter_key(None),
        };
        document.stamp.level <= self.ceiling && is_in_matter
    }

    fn covers(&self, document: &IndexedDocument) -> bool {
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
    pub fn visible(&self, scope: &Scope) -> Arc<Visible> {
        let last = || self.last_visible.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, visible)) = last().as_ref().filter(|(known, _)| known == scope) {
            return visible.clone();
        }
        let visible = Arc::new(self.find_visible(scope));
        *last() = Some((*scope, visible.clone()));
        visible
    }

    fn find_visible(&self, scope: &Scope) -> Visible {
        let mut hidden = self.hidden_parties(scope);
        let mut passages = vec![false; self.passages.len()];
        let mut hidden_claims = Vec::new();
        for document in &self.documents {
            let reveals_hidden = || document.about.iter().any(|id| hidden.contains(id));
            if scope.allows(document) && (hidden.is_empty() || !reveals_hidden()) {
                passages[document.passages.clone()].fill(scope.covers(document));
            } else if document.stamp.to > scope.position && !document.kind.is_message() {
                let is_claim = document.kind == DocumentKind::Claim;
                hidden_claims.push(if is_claim { document.stamp.record } else { document.group });
            }
        }
        hidden.extend(hidden_claims);
        if !hidden.is_empty() || scope.ceiling < Sensitivity::Restricted {
            self.hide_linked_passages(scope, &hidden, &mut passages);
            self.hide_named_passages(scope, &hidden, &mut passages);
        }
        let shown = self.passages.iter().zip(&passages).filter(|(_, shown)| **shown);
        let (count, terms) = shown
            .fold((0, 0), |(count, terms), (one, _)| (count + 1, terms + usize::from(one.length)));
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
        for (stamp, link) in self.links.iter().filter(|(stamp, _)| stamp.to > scope.position) {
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

    /// Hides the words of hidden people, those that name them, and those that a hidden claim was
    /// drawn from. A link that was made after the cutoff counts too: privacy applies to the past.
    fn hide_linked_passages(&self, scope: &Scope, hidden: &HashSet<Id>, passages: &mut [bool]) {
        for (stamp, link) in &self.links {
            let is_private_quote = link.kind == LinkKind::Evidence && stamp.level > scope.ceiling;
            if stamp.to > scope.position && (is_private_quote || hidden.contains(&link.target)) {
                self.passages_under(link).for_each(|passage| passages[passage] = false);
            }
        }
    }

    /// Hides what no link ties to a hidden person: a turn under their name, and a passage of a message
    /// that has their full name or address. What such a mail quotes or forwards may be theirs too.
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
        let unmistakable =
            labels.iter().map(|label| term_texts(label)).filter(|terms| terms.len() > 1);
        for terms in unmistakable {
            let naming =
                self.holding_all(&terms).filter(|one| self.document_of(*one).kind.is_message());
            for passage in naming {
                passages[passage] = false;
                for other in self.document_of(passage).passages.clone() {
                    passages[other] &= !self.passages[other].part.is_borrowed();
                }
            }
        }
    }
}

//! The people whom each statement or question speaks of, whether or not it forms a claim.

use itertools::Itertools;
use kith_domain::{command::Objection, limits};

use super::{
    Sentence,
    cast::{Ref, Sureness},
    clauses::{Clause, Tense},
};
use crate::{MentionKind, lexicon::Class};

/// A statement that names nobody is taken to bear on the message's people, if they are so few.
const FEW: usize = 2;

impl Sentence<'_> {
    /// Each main clause with those that it introduces.
    pub(super) fn remarks(&mut self, clauses: &[Clause]) {
        let mains = clauses.iter().filter(|clause| clause.parent.is_none() && !clause.is_aside);
        let starts = mains.skip(1).map(|clause| clause.range.start);
        let tokens = self.tokens;
        let edges = [0].into_iter().chain(starts).chain([self.length()]).collect_vec();
        let is_person = |who: &Ref| {
            self.discourse.cast.get(*who).is_some_and(|one| {
                one.kind == MentionKind::Person
                    && one.sureness > Sureness::Doubtful
                    && !one.may_be_a_word
            })
        };
        let named = self.phrases.iter().flat_map(|phrase| &phrase.who);
        let mut about = named
            .chain(clauses.iter().flat_map(|clause| &clause.subject))
            .copied()
            .filter(is_person)
            .collect_vec();
        if about.is_empty()
            || tokens.any(0..self.length(), |token| {
                token.among(&["he", "she", "him", "her", "his", "they"])
            })
        {
            let all =
                (0..self.discourse.cast.0.len()).map(Ref::Entity).filter(is_person).collect_vec();
            about.extend(Some(all).filter(|all| all.len() <= FEW).into_iter().flatten());
        }
        let ids = about.into_iter().chain([Ref::Author]).filter_map(Ref::id).unique().collect_vec();
        for range in edges.windows(2).map(|pair| pair[0]..pair[1]) {
            let last = range
                .clone()
                .rfind(|at| tokens.at(*at).is_content() || tokens.at(*at).has(Class::Pronoun));
            let end = last.map_or(range.start, |last| last + 1);
            let is_order = clauses
                .iter()
                .any(|clause| range.contains(&clause.head) && clause.tense == Tense::Imperative);
            let is_plain = end > range.start + 1
                && !is_order
                && !tokens.any(range.clone(), |token| {
                    token.bar.is_some_and(|bar| bar != Objection::Question)
                });
            if is_plain && self.discourse.remarks.len() < limits::PROPOSALS {
                self.discourse.remarks.push((tokens.span(&(range.start..end)), ids.clone()));
            }
        }
    }
}

//! Records whom each statement or question is about, whether or not it forms a claim: "Ana seemed
//! tired" is about Ana.

use itertools::Itertools;
use kith_domain::{command::Objection, limits};

use super::{
    clause::{Clause, Tense},
    entities::{Confidence, Referent},
    sentence::Sentence,
};
use crate::{
    lexicon::Class,
    proposal::{MentionKind, Remark},
};

/// A sentence that names nobody, or has a pronoun, is taken to be about all of the message's people
/// if there are at most this many.
const FEW_PEOPLE: usize = 2;

impl Sentence<'_> {
    /// Records a remark for each main clause, together with the clauses that it introduces. Orders,
    /// and excluded words other than questions, are left out.
    pub fn record_remarks(&mut self, clauses: &[Clause]) {
        let mains = clauses.iter().filter(|clause| clause.parent.is_none() && !clause.is_aside);
        let starts = mains.skip(1).map(|clause| clause.range.start);
        let tokens = self.tokens;
        let edges = [0].into_iter().chain(starts).chain([self.length()]).collect_vec();
        let is_person = |who: &Referent| {
            self.discourse.entities.get(*who).is_some_and(|one| {
                one.kind == MentionKind::Person
                    && one.confidence > Confidence::Doubtful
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
            let all = (0..self.discourse.entities.0.len())
                .map(Referent::Entity)
                .filter(is_person)
                .collect_vec();
            about.extend(Some(all).filter(|all| all.len() <= FEW_PEOPLE).into_iter().flatten());
        }
        let ids = about
            .into_iter()
            .chain([Referent::Author])
            .filter_map(Referent::id)
            .unique()
            .collect_vec();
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
                    token.exclusion.is_some_and(|exclusion| exclusion != Objection::Question)
                });
            if is_plain && self.discourse.remarks.len() < limits::PROPOSALS {
                self.discourse
                    .remarks
                    .push(Remark { span: tokens.span(&(range.start..end)), about: ids.clone() });
            }
        }
    }
}

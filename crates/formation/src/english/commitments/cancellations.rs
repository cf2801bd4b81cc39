//! Reads words that may call a commitment off: "Ana doesn't need the report any more", "never mind
//! the ladder". Like a completion, a cancellation counts only if a stored commitment fits it.

use kith_domain::record::CommitmentState;

use crate::{
    english::{
        clause::{Clause, Tense},
        sentence::Sentence,
    },
    lexicon::Class,
};

/// Words that call something off whatever the clauses around them are.
#[rustfmt::skip]
const WAIVERS: &[&str] = &[
    "never mind", "no need", "not needed", "no longer needed", "not to bother",
    "not to worry about", "forget about the", "forget the", "'s off .",
];

/// A sentence of more tokens than this is usually about several things.
const LONG_SENTENCE: usize = 25;

impl Sentence<'_> {
    /// Proposes a cancellation, and returns whether the sentence has words for one.
    pub fn propose_cancellation(&mut self, clauses: &[Clause]) -> bool {
        let tokens = self.tokens;
        let length = self.length();
        let is_waived = (0..length).any(|at| WAIVERS.iter().any(|words| tokens.spell(at, words)));
        let cancelling = clauses.iter().find(|clause| {
            self.says_unneeded(clause)
                || self.says_unable(clause, clauses)
                || self.calls_off(clause)
        });
        if !is_waived && cancelling.is_none() {
            return false;
        }
        let end = tokens.find(0..length, |token| token.exclusion.is_some()).unwrap_or(length);
        // In a long sentence, the clauses before the cancelling one are left out of the quote.
        let start =
            cancelling.filter(|_| length > LONG_SENTENCE).map_or(0, |clause| clause.core.min(end));
        self.propose_transition(start..end, CommitmentState::Cancelled, None, None);
        true
    }

    /// Matches "doesn't need the report", "needn't come", "don't bother" and "don't have to".
    fn says_unneeded(&self, clause: &Clause) -> bool {
        let tokens = self.tokens;
        let verb = clause.verb;
        clause.is_negated
            && (verb.lemma == "need"
                || clause.modal.is_some_and(|at| tokens.at(at).is("need"))
                || verb.lemma == "bother"
                || tokens.before(clause.head).is("to") && tokens.before(clause.head - 1).is("have"))
    }

    /// Matches "isn't coming after all", "won't be able to" and "won't be fixing the gate". "Won't
    /// be fixing it until May" is only a delay.
    fn says_unable(&self, clause: &Clause, clauses: &[Clause]) -> bool {
        let tokens = self.tokens;
        let length = self.length();
        let is_after_all = (0..length).any(|at| tokens.spell(at, "after all"));
        let verb = clause.verb;
        let next = tokens.at(clause.head + 1);
        clause.is_negated
            && (is_after_all
                || clause.has_ceased
                    && verb.is_any(&[Class::Task, Class::Deliver, Class::Want, Class::Owe])
                || clause.modal.is_some() && next.is("able")
                || (clause.parent.is_some_and(|parent| clauses[parent].is(Class::Say))
                    && clause.modal.is_some_and(|at| tokens.at(at).is("can"))
                    || clause.tense == Tense::Future && clause.is_progressive)
                    && verb.is(Class::Task)
                    && !tokens.any(clause.rest(), |token| {
                        token.among(&["until", "till", "yet", "before"])
                    })
                    && self.dates_in(&clause.range).next().is_none())
    }

    /// Matches "cancelled", "called it off", "backed out", "let me off", "the trip is off", "told
    /// me to keep it" and "turned it down".
    fn calls_off(&self, clause: &Clause) -> bool {
        let tokens = self.tokens;
        let verb = clause.verb;
        let next = tokens.at(clause.head + 1);
        let is_done = matches!(clause.tense, Tense::Past | Tense::Imperative) && !clause.is_negated
            || clause.is_passive && clause.tense == Tense::Present && !clause.is_negated
            || clause.tense == Tense::Possible
                && tokens.any(clause.group..clause.head, |token| token.is("had"));
        is_done
            && (verb.is(Class::Cancel)
                || verb.lemma == "call" && tokens.any(clause.rest(), |token| token.is("off"))
                || ["back", "pull", "drop"].contains(&verb.lemma) && next.is("out")
                || verb.lemma == "let" && tokens.any(clause.rest(), |token| token.is("off")))
            || clause.is_copula()
                && next.is("off")
                && !tokens.at(clause.head + 2).is_content()
                && !tokens.at(clause.head + 2).among(&["and", "to"])
                && (clause.subject.is_empty() || !self.is_sure(&clause.subject))
            || is_done
                && verb.lemma == "tell"
                && clause
                    .rest()
                    .any(|at| tokens.spell(at, "keep the") || tokens.spell(at, "keep it"))
            || is_done
                && verb.lemma == "turn"
                && tokens.any(clause.rest(), |token| token.is("down"))
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn calling_something_off_may_cancel_a_commitment() {
        check(&[
            ("Ana doesn't need the report any more.", "cancelled?"),
            ("Never mind the ladder.", "cancelled?"),
            ("Bo won't be fixing the gate.", "cancelled?"),
            ("Bo won't be fixing the gate until May.", ""),
            ("The trip is off.", "cancelled?"),
        ]);
    }
}

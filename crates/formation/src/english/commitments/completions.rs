//! Reads words that may report a commitment as completed: "Sent Ana the report", "Thanks for the
//! slides".
//!
//! The extractor cannot know whether there is such a commitment, so these proposals are marked
//! `if_known`, and count only if a stored commitment fits them.

use std::ops::Range;

use kith_domain::record::CommitmentState;

use crate::{
    english::{
        clause::{Clause, Tense},
        entities::{Confidence, Referent},
        sentence::Sentence,
    },
    lexicon::{Class, form},
    proposal::{Proposal, ProposalKind},
};

impl Sentence<'_> {
    /// Proposes that a commitment among the people in `range` has reached a state.
    pub fn propose_transition(
        &mut self,
        range: Range<usize>,
        state: CommitmentState,
        debtor: Option<Referent>,
        day: Option<String>,
    ) {
        let inside = self
            .phrases
            .iter()
            .filter(|phrase| range.contains(&phrase.range.start))
            .flat_map(|phrase| phrase.who.iter().copied());
        let others = inside.filter(|who| {
            Some(*who) != debtor
                && self
                    .discourse
                    .entities
                    .get(*who)
                    .is_some_and(|entity| entity.confidence > Confidence::Doubtful)
        });
        let with_speaker = others
            .chain(
                (self.message.has_addressee() && debtor != Some(Referent::Addressee))
                    .then_some(Referent::Addressee),
            )
            .chain(self.message.has_addressee().then_some(Referent::Author));
        let participants = with_speaker.filter_map(Referent::id).collect();
        let proposal = self
            .proposal_quoting(ProposalKind::Transition, range)
            .filter(|_| debtor != Some(Referent::Unknown));
        self.propose(proposal.map(|proposal| Proposal {
            state: Some(state),
            debtor: debtor.and_then(Referent::id),
            participants,
            occurred_at: day,
            if_known: true,
            ..proposal
        }));
    }

    /// Proposes a completion for a clause that says that something was done. Trying, beginning,
    /// promising and the like complete nothing.
    pub fn propose_completion(&mut self, clause: &Clause) {
        let tokens = self.tokens;
        let is_state = clause.tense == Tense::Present
            && !clause.is_negated
            && clause.subject.is_empty()
            && (clause.is_passive && !clause.is_progressive
                || clause.is_copula() && tokens.at(clause.head + 1).is("with"));
        let completes_nothing =
            clause.verb.is_any(&[
                Class::Begin,
                Class::Doubt,
                Class::Ask,
                Class::Promise,
                Class::Offer,
                Class::Want,
                Class::Cancel,
                Class::Forget,
            ]) || ["try", "say", "be", "have", "lose"].contains(&clause.verb.lemma) && !is_state;
        if !(clause.happened() && !clause.is_progressive || is_state)
            || completes_nothing
            || self.is_partial_or_misdirected(clause)
            || self.message.is_mail() && !clause.is(Class::Deliver)
        {
            return;
        }
        // Someone who received a thing is not the one who owed it.
        let receives =
            ["get", "receive", "collect"].contains(&clause.verb.lemma) || clause.is_passive;
        let debtor = clause.subject.first().copied().filter(|who| {
            !receives && clause.subject.len() == 1 && self.is_sure(&[*who])
                || !receives && clause.verb.is_any(&[Class::Task]) && clause.subject.len() == 1
                || *who == Referent::Unknown
        });
        let debtor = debtor.or(clause.subject.first().copied().filter(|_| {
            !receives
                && clause.subject.len() == 1
                && !["come", "arrive", "land", "do"].contains(&clause.verb.lemma)
        }));
        // In "Ferry booked", the subject is the thing and not the debtor.
        let is_bare =
            self.skip_adverbs_and_dates(clause.head + 1) >= self.complement_end(clause.rest());
        let debtor = debtor.filter(|who| !is_bare || self.is_sure(&[*who]));
        let day = self.date_of(clause).map(|day| day.to_string());
        // In "wrote the letter and sent it", the quote must include what "it" is.
        let points_back = clause.is(Class::Deliver)
            && tokens.at(clause.head + 1).among(&["it", "them"])
            && tokens.before(clause.group).is("and");
        let start = if points_back { 0 } else { clause.core };
        self.propose_transition(start..clause.range.end, CommitmentState::Completed, debtor, day);
    }

    /// Whether only part of something was done ("half of the report"), or it went to something
    /// other than a person ("sent it to the printer").
    fn is_partial_or_misdirected(&self, clause: &Clause) -> bool {
        let tokens = self.tokens;
        let is_misdirected = |at: usize| {
            tokens.at(at).is("to")
                && clause.is(Class::Deliver)
                && self.phrase_at(at + 1).is_none_or(|phrase| {
                    !self.is_sure(&phrase.who)
                        && phrase.range.len() == 1
                        && self
                            .discourse
                            .entities
                            .get(phrase.who[0])
                            .is_some_and(|entity| entity.confidence == Confidence::Doubtful)
                })
                && !tokens.at(at + 1).is_form(form::BASE)
        };
        clause.range.clone().any(|at| {
            tokens.at(at).has(Class::Partial) && !tokens.before(at).is("'s")
                || tokens.spell(at, "the first")
                || is_misdirected(at)
        })
    }

    /// Proposes that the reader has completed what the author thanks them for: "Thanks for sending
    /// the lease". Thanks in advance, or for an offer, complete nothing.
    pub fn propose_completion_from_thanks(&mut self) {
        let tokens = self.tokens;
        let length = self.length();
        let thanks = tokens
            .find(0..length, |token| token.among(&["thanks", "thank"]))
            .filter(|at| tokens.any(at + 1..at + 5, |token| token.is("for")));
        if let Some(start) = thanks.filter(|_| {
            self.message.has_addressee()
                && !tokens.any(0..length, |token| {
                    token.among(&[
                        "advance",
                        "offering",
                        "offer",
                        "agreeing",
                        "promising",
                        "volunteering",
                    ])
                })
        }) {
            self.propose_transition(
                start..self.complement_end(start..length),
                CommitmentState::Completed,
                Some(Referent::Addressee),
                None,
            );
        }
    }

    /// Proposes a completion for a note with no finite verb, or one that opens with "done": "Done,
    /// report sent".
    pub fn propose_terse_completion(&mut self, clauses: &[Clause]) {
        let tokens = self.tokens;
        let length = self.length();
        if (clauses.is_empty() || tokens.at(0).is("done"))
            && tokens.any(usize::from(!tokens.at(0).is("done"))..length, |token| {
                token.has(Class::Deliver) && token.is_form(form::PARTICIPLE)
            })
            && !self.message.is_mail()
        {
            self.propose_transition(0..length, CommitmentState::Completed, None, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn only_something_wholly_done_may_complete_a_commitment() {
        check(&[
            ("Sent Ana the report.", "completed?"),
            ("Done, report sent.", "completed?; completed?"),
            ("I sent Ana half of the report.", ""),
            ("I sent it to the printer.", ""),
        ]);
    }
}

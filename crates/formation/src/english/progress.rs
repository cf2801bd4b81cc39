//! Words that may report a commitment kept or called off. The analyser cannot know whether there
//! is one, so these proposals count only if a stored commitment fits them.

use std::ops::Range;

use kith_domain::record::CommitmentState;

use super::{
    Sentence,
    cast::{Ref, Sureness},
    clauses::{Clause, Tense},
};
use crate::{
    Proposal, ProposalKind,
    lexicon::{Class, form},
};

/// A sentence of more tokens than this usually has several subjects.
const LONG_SENTENCE: usize = 25;

impl Sentence<'_> {
    fn report(
        &mut self,
        range: Range<usize>,
        state: CommitmentState,
        debtor: Option<Ref>,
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
                    .cast
                    .get(*who)
                    .is_some_and(|entity| entity.sureness > Sureness::Doubtful)
        });
        let with_speaker = others
            .chain(
                (self.message.has_addressee() && debtor != Some(Ref::Addressee))
                    .then_some(Ref::Addressee),
            )
            .chain(self.message.has_addressee().then_some(Ref::Author));
        let participants = with_speaker.filter_map(Ref::id).collect();
        let proposal =
            self.quoting(ProposalKind::Transition, range).filter(|_| debtor != Some(Ref::Unknown));
        self.propose(proposal.map(|proposal| Proposal {
            state: Some(state),
            debtor: debtor.and_then(Ref::id),
            participants,
            occurred_at: day,
            if_known: true,
            ..proposal
        }));
    }

    pub(super) fn completion(&mut self, clause: &Clause) {
        let tokens = self.tokens;
        let is_state = clause.tense == Tense::Present
            && !clause.is_negated
            && clause.subject.is_empty()
            && (clause.is_passive && !clause.is_progressive
                || clause.is_copula() && tokens.at(clause.head + 1).is("with"));
        let is_idle = clause.verb.is_any(&[
            Class::Begin,
            Class::Doubt,
            Class::Ask,
            Class::Promise,
            Class::Offer,
            Class::Want,
            Class::Cancel,
            Class::Forget,
        ]) || ["try", "say", "be", "have", "lose"].contains(&clause.verb.lemma)
            && !is_state;
        let is_astray = |at: usize| {
            tokens.at(at).is("to")
                && clause.is(Class::Deliver)
                && self.phrase_at(at + 1).is_none_or(|phrase| {
                    !self.is_sure(&phrase.who)
                        && phrase.range.len() == 1
                        && self
                            .discourse
                            .cast
                            .get(phrase.who[0])
                            .is_some_and(|entity| entity.sureness == Sureness::Doubtful)
                })
                && !tokens.at(at + 1).is_form(form::BASE)
        };
        let is_partial = clause.range.clone().any(|at| {
            tokens.at(at).has(Class::Partial) && !tokens.before(at).is("'s")
                || tokens.spell(at, "the first")
                || is_astray(at)
        });
        if !(clause.happened() && !clause.is_progressive || is_state)
            || is_idle
            || is_partial
            || self.message.is_mail() && !clause.is(Class::Deliver)
        {
            return;
        }
        // Whoever got something did not owe it.
        let receives =
            ["get", "receive", "collect"].contains(&clause.verb.lemma) || clause.is_passive;
        let debtor = clause.subject.first().copied().filter(|who| {
            !receives && clause.subject.len() == 1 && self.is_sure(&[*who])
                || !receives && clause.verb.is_any(&[Class::Task]) && clause.subject.len() == 1
                || *who == Ref::Unknown
        });
        let debtor = debtor.or(clause.subject.first().copied().filter(|_| {
            !receives
                && clause.subject.len() == 1
                && !["come", "arrive", "land", "do"].contains(&clause.verb.lemma)
        }));
        // In "Ferry booked" the subject is the thing.
        let is_bare = self.past_asides(clause.head + 1) >= self.tail(clause.rest());
        let debtor = debtor.filter(|who| !is_bare || self.is_sure(&[*who]));
        let day = self.date_of(clause).map(|day| day.to_string());
        // In "wrote the letter and sent it", what was sent is named before.
        let points_back = clause.is(Class::Deliver)
            && tokens.at(clause.head + 1).among(&["it", "them"])
            && tokens.before(clause.group).is("and");
        let start = if points_back { 0 } else { clause.core };
        self.report(start..clause.range.end, CommitmentState::Completed, debtor, day);
    }

    /// Thanks for something done, and any way of calling something off.
    pub(super) fn bare_progress(&mut self, clauses: &[Clause]) {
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
            self.report(
                start..self.tail(start..length),
                CommitmentState::Completed,
                Some(Ref::Addressee),
                None,
            );
        }
        let is_after_all = (0..length).any(|at| tokens.spell(at, "after all"));
        let cancels = |clause: &Clause| {
            let verb = clause.verb;
            let next = tokens.at(clause.head + 1);
            let is_done = matches!(clause.tense, Tense::Past | Tense::Imperative)
                && !clause.is_negated
                || clause.is_passive && clause.tense == Tense::Present && !clause.is_negated
                || clause.tense == Tense::Possible
                    && tokens.any(clause.group..clause.head, |token| token.is("had"));
            let is_unneeded = clause.is_negated
                && (verb.lemma == "need"
                    || clause.modal.is_some_and(|at| tokens.at(at).is("need"))
                    || verb.lemma == "bother"
                    || tokens.before(clause.head).is("to")
                        && tokens.before(clause.head - 1).is("have"));
            let is_unable = clause.is_negated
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
                        && self.dates_in(&clause.range).next().is_none());
            is_unneeded
                || is_unable
                || is_done
                    && (verb.is(Class::Cancel)
                        || verb.lemma == "call"
                            && tokens.any(clause.rest(), |token| token.is("off"))
                        || ["back", "pull", "drop"].contains(&verb.lemma) && next.is("out")
                        || verb.lemma == "let"
                            && tokens.any(clause.rest(), |token| token.is("off")))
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
        };
        let is_waived = (0..length).any(|at| {
            [
                "never mind",
                "no need",
                "not needed",
                "no longer needed",
                "not to bother",
                "not to worry about",
                "forget about the",
                "forget the",
                "'s off .",
            ]
            .iter()
            .any(|words| tokens.spell(at, words))
        });
        let cancelling = clauses.iter().find(|clause| cancels(clause));
        if is_waived || cancelling.is_some() {
            let end = tokens.find(0..length, |token| token.bar.is_some()).unwrap_or(length);
            // In a long sentence, the clauses before it are about other things.
            let start = cancelling
                .filter(|_| length > LONG_SENTENCE)
                .map_or(0, |clause| clause.core.min(end));
            self.report(start..end, CommitmentState::Cancelled, None, None);
        } else if (clauses.is_empty() || tokens.at(0).is("done"))
            && tokens.any(usize::from(!tokens.at(0).is("done"))..length, |token| {
                token.has(Class::Deliver) && token.is_form(form::PARTICIPLE)
            })
            && !self.message.is_mail()
        {
            self.report(0..length, CommitmentState::Completed, None, None);
        }
    }
}

//! Promises, offers and requests, whether reported or made in the message itself.

use std::ops::Range;

use kith_domain::record::Act;

use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{Proposal, ProposalKind, lexicon::Class};

/// Who owes what to whom. A side that is `None` is whoever the other is speaking with.
pub(super) struct Undertaking {
    pub act: Act,
    pub debtor: Option<Ref>,
    pub beneficiary: Option<Ref>,
    pub task: Range<usize>,
}

impl Sentence<'_> {
    /// Says whether the clause was about a commitment.
    pub(super) fn commitment(&mut self, clause: &Clause, parent: Option<&Clause>) -> bool {
        let parent = parent.filter(|parent| !parent.verb.is(Class::Know));
        let found = match parent {
            Some(parent) if clause.modal.is_some() || clause.tense == Tense::Future => {
                self.reported(clause, parent).map(|found| (parent.core, found))
            }
            _ => self
                .promised_thing(clause)
                .or_else(|| self.speech_act(clause))
                .or_else(|| self.declared(clause))
                .map(|found| (clause.core, found)),
        };
        let Some((start, undertaking)) = found else { return false };
        let task = undertaking.task.start..self.tail(undertaking.task.clone());
        let counterpart = |side: Ref| match side {
            Ref::Author if self.message.has_addressee() => Some(Ref::Addressee),
            Ref::Author => {
                self.person_in(&task).or_else(|| self.only_other()).or_else(|| self.only_named())
            }
            _ => Some(Ref::Author),
        };
        let debtor = undertaking.debtor.or_else(|| counterpart(undertaking.beneficiary?));
        let beneficiary = undertaking.beneficiary.or_else(|| counterpart(debtor?));
        let sides = [
            undertaking.debtor,
            undertaking
                .beneficiary
                .or(beneficiary.filter(|_| self.person_in(&task) == beneficiary)),
        ];
        let undertaking = Undertaking { debtor, beneficiary, ..undertaking };
        if clause.tense != Tense::Future || parent.is_some() {
            self.discourse.cast.vouch(&sides.into_iter().flatten().collect::<Vec<_>>());
        }
        let proposal = self.undertaking(start, undertaking, false);
        self.propose(proposal);
        true
    }

    pub(super) fn undertaking(
        &self,
        start: usize,
        Undertaking { act, debtor, beneficiary, task }: Undertaking,
        may_ask: bool,
    ) -> Option<Proposal> {
        let task = task.start..self.tail(task.clone());
        let debtor = debtor?;
        let beneficiary = beneficiary?;
        let range = start..task.end;
        let proposal = if may_ask {
            self.asking(ProposalKind::Commitment, range)
        } else {
            self.quoting(ProposalKind::Commitment, range)
        };
        let is_empty = !self.tokens.any(task.clone(), |token| token.is_content())
            || self.is_word_cut_at(task.end)
            || self.message.is_mail() && !self.is_specific_in_mail(act, &task);
        let description = self.spelled_out(self.undated(task.clone()));
        let is_unresolved =
            [" it", " them", " this", " that"].iter().any(|word| description.ends_with(word))
                && !self.tokens.any(task.clone(), |token| {
                    token.has(Class::Determiner) && !token.has(Class::Pronoun)
                        || token.has(Class::Possessive)
                });
        Some(Proposal {
            debtor: Some(debtor.id()?),
            beneficiary: Some(beneficiary.id()?),
            act: Some(act),
            due: self
                .due(&task)
                .or_else(|| self.due(&(0..start)).filter(|_| self.tokens.at(0).is("by"))),
            description: Some(description),
            ..proposal.filter(|_| debtor != beneficiary && !is_empty && !is_unresolved)?
        })
    }

    /// A task's words, with the thing that its "it" stands for if just one came before.
    fn spelled_out(&self, task: Range<usize>) -> String {
        let head = task.start..task.end.min(task.start + 2);
        let things = self.things(0..task.start);
        let near = if things.is_empty() { &self.discourse.things } else { &things };
        match (self.tokens.find(head, |token| token.among(&["it", "them"])), &near[..]) {
            (Some(at), [thing]) => {
                let around = [task.start..at, at + 1..task.end];
                let [before, after] =
                    around.map(|part| if part.is_empty() { "" } else { self.text(&part) });
                [before, &self.message.text[thing.clone()], after].join(" ").trim().into()
            }
            _ => self.text(&task).into(),
        }
    }

    /// The first person other than the author whom a task is for.
    pub(super) fn person_in(&self, task: &Range<usize>) -> Option<Ref> {
        let inside = self.phrases.iter().filter(|phrase| task.contains(&phrase.range.start));
        inside.flat_map(|phrase| phrase.who.iter().copied()).find(|who| {
            *who != Ref::Author
                && (self.is_sure(&[*who])
                    || self
                        .phrases
                        .iter()
                        .any(|phrase| phrase.is_possessor && phrase.who.contains(who))
                    || self
                        .phrase_at(task.start + 1)
                        .is_some_and(|phrase| phrase.who.contains(who))
                        && self.tokens.at(task.start).has(Class::Deliver))
        })
    }
}

//! Proposes commitments: promises, offers and requests. `speech_acts` and `intentions` read the
//! ones that a clause tells of, `requests` reads the ones put to the reader, and `completions` and
//! `cancellations` read how they end.

mod cancellations;
mod completions;
mod intentions;
mod requests;
mod speech_acts;

use std::ops::Range;

use kith_domain::record::Act;

use super::{
    clause::{Clause, Tense},
    entities::Referent,
    sentence::Sentence,
};
use crate::{
    lexicon::Class,
    proposal::{Proposal, ProposalKind},
};

/// Who owes what to whom. A party that is `None` is whoever the other party is speaking with.
struct Commitment {
    act: Act,
    debtor: Option<Referent>,
    beneficiary: Option<Referent>,
    /// The tokens that say what is owed.
    task: Range<usize>,
}

/// The one person who stands for a group in a commitment: the author if they are in it, or else the
/// first.
fn main_person(people: &[Referent]) -> Option<Referent> {
    people.iter().copied().find(|who| *who == Referent::Author).or(people.first().copied())
}

impl Sentence<'_> {
    /// Proposes the commitment in a clause, and returns whether the clause was about one. `parent`
    /// is the clause that introduces it, such as "Ana said".
    pub fn propose_commitment(&mut self, clause: &Clause, parent: Option<&Clause>) -> bool {
        let parent = parent.filter(|parent| !parent.verb.is(Class::Know));
        let found = match parent {
            Some(parent) if clause.modal.is_some() || clause.tense == Tense::Future => {
                self.reported_intention(clause, parent).map(|found| (parent.core, found))
            }
            _ => self
                .promised_thing(clause)
                .or_else(|| self.speech_act(clause))
                .or_else(|| self.declared_intention(clause))
                .map(|found| (clause.core, found)),
        };
        let Some((start, found)) = found else { return false };
        let task = found.task.start..self.complement_end(found.task.clone());
        let counterpart = |party: Referent| match party {
            Referent::Author if self.message.has_addressee() => Some(Referent::Addressee),
            Referent::Author => self
                .person_in(&task)
                .or_else(|| self.only_recent_person())
                .or_else(|| self.only_person_here()),
            _ => Some(Referent::Author),
        };
        let debtor = found.debtor.or_else(|| counterpart(found.beneficiary?));
        let beneficiary = found.beneficiary.or_else(|| counterpart(debtor?));
        // Only the parties that the words themselves name are confirmed as people.
        let parties = [
            found.debtor,
            found.beneficiary.or(beneficiary.filter(|_| self.person_in(&task) == beneficiary)),
        ];
        let found = Commitment { debtor, beneficiary, ..found };
        if clause.tense != Tense::Future || parent.is_some() {
            self.discourse
                .entities
                .confirm_people(&parties.into_iter().flatten().collect::<Vec<_>>());
        }
        let proposal = self.commitment_proposal(start, found, false);
        self.propose(proposal);
        true
    }

    /// The proposal for a commitment, quoted from `start`. There is none if a party is unknown, or
    /// if the task cannot be understood alone, as "send it" cannot. `may_ask` lets the quote be a
    /// question.
    fn commitment_proposal(
        &self,
        start: usize,
        Commitment { act, debtor, beneficiary, task }: Commitment,
        may_ask: bool,
    ) -> Option<Proposal> {
        let task = task.start..self.complement_end(task.clone());
        let debtor = debtor?;
        let beneficiary = beneficiary?;
        let range = start..task.end;
        let proposal = if may_ask {
            self.proposal_allowing_question(ProposalKind::Commitment, range)
        } else {
            self.proposal_quoting(ProposalKind::Commitment, range)
        };
        let is_empty = !self.tokens.any(task.clone(), |token| token.is_content())
            || self.is_word_cut_at(task.end)
            || self.message.is_mail() && !self.is_specific_in_mail(act, &task);
        let description = self.task_description(self.undated(task.clone()));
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

    /// The words of a task, with "it" or "them" replaced by the one thing mentioned just before.
    /// "Bring it back" becomes "bring my ladder back".
    fn task_description(&self, task: Range<usize>) -> String {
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

    /// The first person in a task other than the author: Ana in "send Ana the photos".
    pub fn person_in(&self, task: &Range<usize>) -> Option<Referent> {
        let inside = self.phrases.iter().filter(|phrase| task.contains(&phrase.range.start));
        inside.flat_map(|phrase| phrase.who.iter().copied()).find(|who| {
            *who != Referent::Author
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

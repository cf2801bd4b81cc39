//! Proposes relationships between people. `roles` reads them from roles such as "my sister", and
//! `verbs` from verbs such as "married". This file builds the proposals, and `work` uses it too.

mod roles;
mod verbs;

use std::ops::Range;

use kith_domain::{command::Stance, record::Predicate};

use super::{
    clause::{Clause, Tense},
    entities::Referent,
    sentence::Sentence,
};
use crate::{
    lexicon::{Class, Role},
    proposal::{Proposal, ProposalKind},
    text::token::Token,
};

impl Sentence<'_> {
    /// A proposal of a relationship that quotes `range`. There is none if a party is unknown, or if
    /// both are the same.
    pub fn relationship_proposal(
        &self,
        range: Range<usize>,
        subject: Referent,
        predicate: Predicate,
        object: Referent,
    ) -> Option<Proposal> {
        let proposal = self
            .proposal_quoting(ProposalKind::Relationship, range)
            .filter(|_| subject != object)?;
        Some(Proposal {
            subject: Some(subject.id()?),
            predicate: Some(predicate),
            object: Some(object.id()?),
            ..proposal
        })
    }

    /// Gives a relationship the stance and the dates of its clause. `ends` says that the verb ends
    /// it, as "left" does. There is none for a possibility, an undated plan, or a denied event such
    /// as "didn't join Acme".
    pub fn with_stance_and_dates(
        &self,
        clause: &Clause,
        proposal: Proposal,
        ends: bool,
    ) -> Option<Proposal> {
        let range = &clause.range;
        let day = self.date_of(clause).map(|day| day.to_string());
        let is_event = self.begins_relationship(clause, ends);
        let is_over = clause.tense == Tense::Past && !clause.is_perfect && !is_event;
        let until = self.date_after(range, &["until", "till", "to", "-", "–"]);
        let is_planned = clause.tense == Tense::Future
            && (day.is_none() || clause.modal.is_some_and(|at| self.tokens.at(at).is("would")));
        let proposal =
            Proposal { stance: Some(Stance::Holds), valid_from: None, valid_to: None, ..proposal };
        let ended = Some(Stance::Ended);
        Some(match () {
            () if is_planned || matches!(clause.tense, Tense::Possible | Tense::Imperative) => {
                return None;
            }
            () if clause.has_ceased => Proposal { stance: ended, valid_to: until, ..proposal },
            () if clause.is_negated
                && (ends || is_event || self.is_about_certain_times(clause)) =>
            {
                return None;
            }
            () if clause.is_negated => {
                // "Doesn't work at Acme" ends a job, but "is not my sister" says that she never
                // was.
                let is_never =
                    self.tokens.any(clause.group..clause.head + 2, |token| token.is("never"))
                        || proposal.predicate != Some(Predicate::Employment);
                let stance = if is_never { Stance::Never } else { Stance::Ended };
                Proposal { stance: Some(stance), if_known: true, ..proposal }
            }
            () if ends => Proposal { stance: ended, valid_to: day, ..proposal },
            () if is_over => Proposal {
                stance: ended,
                valid_from: self.date_after(range, &["from"]),
                valid_to: until,
                ..proposal
            },
            () if is_event => {
                Proposal { valid_from: day.filter(|_| clause.verb.lemma != "promote"), ..proposal }
            }
            () => Proposal {
                valid_from: self.date_after(range, &["since", "from", "of"]),
                ..proposal
            },
        })
    }

    /// Whether a clause tells how a relationship began, as "joined Acme" and "married Bo" do. Its
    /// past tense then does not mean that the relationship is over, as that of "worked at Acme"
    /// does.
    fn begins_relationship(&self, clause: &Clause, ends: bool) -> bool {
        let range = &clause.range;
        let is_event = clause.verb.is_any(&[
            Class::Begin,
            Class::Join,
            Class::Land,
            Class::Establish,
            Class::Launch,
            Class::Invest,
            Class::Put,
            Class::Switch,
            Class::Hire,
            Class::Introduce,
        ]) || clause.is(Class::Tie)
            && (clause.verb.lemma != "date"
                && !self.tokens.any(clause.group..clause.head, |token| token.word.lemma == "be"))
            || clause.verb.lemma == "marry"
                && clause.happened()
                && self.date_after(range, &["on", "in"]).is_some()
            || clause.is_passive && clause.is(Class::Sit)
            || ["become", "promote"].contains(&clause.verb.lemma)
// In "left Acme for Globex", the job at Globex begins.
            || !ends && clause.verb.is_any(&[Class::Leave, Class::Resign]);
        is_event && clause.verb.lemma != "employ"
    }

    /// Whether a clause is limited to certain times, such as "on Fridays" or "today". A denial then
    /// says nothing about the relationship.
    fn is_about_certain_times(&self, clause: &Clause) -> bool {
        let is_recurring = |token: &Token| {
            token.text.ends_with("days") && !token.among(&["nowadays", "days"])
                || token.among(&[
                    "weekends",
                    "mornings",
                    "afternoons",
                    "evenings",
                    "nights",
                    "every",
                    "always",
                    "usually",
                ])
        };
        let mut dates = self.dates_in(&clause.range);
        self.tokens.any(clause.range.clone(), is_recurring)
            || dates.any(|date| !self.tokens.before(date.range.start).among(&["since", "of"]))
    }

    /// A proposal that `holder` has a role towards `anchor`. The role becomes the qualifier if it
    /// says more than its predicate, as "sister" does.
    fn role_proposal(
        &self,
        range: Range<usize>,
        holder: Referent,
        role: Role,
        anchor: Referent,
    ) -> Option<Proposal> {
        let (subject, object) = if role.is_upward { (anchor, holder) } else { (holder, anchor) };
        let is_plain = role.word == role.predicate.to_string() || role.word.starts_with("ex");
        let predicate =
            if role.predicate == Predicate::Investor { Predicate::Other } else { role.predicate };
        Some(Proposal {
            qualifier: (!is_plain).then(|| role.word.replace('_', " ")),
            ..self.relationship_proposal(range, subject, predicate, object)?
        })
    }

    /// The one person whom "we" includes besides the author.
    pub fn companion(&self) -> Option<Referent> {
        if let [only] = self.discourse.companions[..] {
            Some(only)
        } else {
            self.only_recent_person()
        }
    }
}

//! Proposes the start or the end of a job from words that leave out the employer or the verb: "Maya
//! quit", "First day at Acme".

use kith_domain::{command::Stance, record::Predicate};

use crate::{
    english::{
        clause::{Clause, Tense},
        entities::Referent,
        sentence::Sentence,
    },
    lexicon::Class,
    proposal::{Proposal, ProposalKind},
};

/// Words that show a job to be an additional or a passing one, as in "also" and "right now".
#[rustfmt::skip]
const SECOND_JOB_WORDS: &[&str] = &[
    "also", "too", "second", "side", "well", "both", "part-time", "weekends", "evenings", "right",
];

impl Sentence<'_> {
    /// Ends the earlier job of someone who "now works at Acme" or "changed jobs and works at Acme".
    /// Words such as "also" and "part-time" show a second job instead.
    pub fn propose_old_job_ended(&mut self, clause: &Clause, end: usize) -> Option<()> {
        let tokens = self.tokens;
        let own_words = clause.core..end;
        let is_change = |at: usize| {
            ["switch", "change", "move"].contains(&tokens.at(at).word.lemma)
                && tokens.at(at + 1).among(&["jobs", "job", "employers", "companies"])
        };
        let is_replaced = (0..end).any(is_change)
            || clause.is(Class::Work)
                && tokens.any(own_words, |token| token.among(&["now", "instead"]));
        let is_added = tokens.any(0..self.length(), |token| token.among(SECOND_JOB_WORDS));
        (is_replaced && !is_added && !clause.is_negated && clause.tense != Tense::Future)
            .then_some(())?;
        let [subject] = clause.subject[..] else { return None };
        let proposal = Proposal {
            subject: subject.id(),
            predicate: Some(Predicate::Employment),
            stance: Some(Stance::Ended),
            if_known: true,
            ..self.proposal_quoting(ProposalKind::Relationship, clause.core..end)?
        };
        self.propose(Some(proposal)).then_some(())
    }

    /// Ends the one job that someone is known to have: "Maya quit", "Maya was fired", "Maya left
    /// her job".
    pub fn propose_unnamed_job_ended(&mut self, clause: &Clause, end: usize) {
        let next = self.skip_adverbs_and_dates(clause.head + 1);
        let is_bare = next >= end
            && (clause.is(Class::Resign)
                && !["step", "stand", "depart"].contains(&clause.verb.lemma))
            || self.is_let_go(clause)
            || clause.verb.is_any(&[Class::Leave, Class::Resign])
                && self.tokens.at(next + 1).among(&["job", "company", "firm"]);
        if let ([subject], true) = (&clause.subject[..], is_bare) {
            let proposal = self.proposal_quoting(ProposalKind::Relationship, clause.core..end).map(
                |proposal| Proposal {
                    subject: subject.id(),
                    predicate: Some(Predicate::Employment),
                    stance: Some(Stance::Ended),
                    valid_to: self.date_of(clause).map(|day| day.to_string()),
                    if_known: true,
                    ..proposal
                },
            );
            self.propose(proposal);
        }
    }

    /// Begins or ends the author's job for "First day at Acme today" or "Last day at Acme".
    pub fn propose_first_or_last_day(&mut self) -> Option<()> {
        let at = self.tokens.skip(0, |token| {
            token.has(Class::Filler)
                || token.is_break()
                || token.among(&["today", "was", "is", "my", "it", "'s"])
        });
        let is_last = self.tokens.spell(at, "last day at");
        let name = (is_last || self.tokens.spell(at, "first day at"))
            .then(|| self.company_at(at + 3))??;
        let company = self.add_company(&name);
        let day = self.dates.first().and_then(|date| date.readings).map(|day| day.past.to_string());
        let proposal = self.relationship_proposal(
            at..name.end,
            Referent::Author,
            Predicate::Employment,
            company,
        )?;
        self.propose(Some(match is_last {
            true => Proposal { stance: Some(Stance::Ended), valid_to: day, ..proposal },
            false => Proposal { valid_from: day, ..proposal },
        }));
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn a_job_can_end_without_its_employer_being_named() {
        check(&[
            ("Maya quit.", "Maya employment any (ended)?; completed?"),
            ("Maya left her job.", "Maya employment any (ended)?; completed?"),
            ("Maya now works at Acme.", "Maya employment Acme; Maya employment any (ended)?"),
            ("First day at Acme today.", "me employment Acme"),
            ("Last day at Acme.", "me employment Acme (ended)"),
        ]);
    }
}

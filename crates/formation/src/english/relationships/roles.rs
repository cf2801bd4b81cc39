//! Proposes the relationships that role phrases state, such as "my sister Maya" and "Ana was my
//! boss".

use kith_domain::{command::Stance, record::Predicate};

use crate::{
    english::{clause::Clause, phrase::PeopleList, sentence::Sentence},
    proposal::{Proposal, ProposalKind},
};

impl Sentence<'_> {
    /// Proposes each relationship in `role_relationships`, with the tense and dates of its clause.
    pub fn propose_role_relationships(&mut self, clauses: &[Clause]) {
        for found in std::mem::take(&mut self.role_relationships) {
            // A role with no name, such as "my lawyer", is not worth an entry. Family and partners
            // are, because the owner keeps referring to them by the role alone.
            let is_close = found.role.predicate.is_kinship()
                || matches!(found.role.predicate, Predicate::Spouse | Predicate::Partner);
            let is_nameless =
                self.discourse.entities.get(found.holder).is_some_and(|one| one.name.is_none());
            if !is_close && is_nameless && !self.is_named_later() {
                continue;
            }
            let clause =
                found.verb.and_then(|verb| clauses.iter().find(|clause| clause.head == verb));
            let end = clause
                .filter(|clause| {
                    self.date_after(&clause.range, &["since", "until", "from"]).is_some()
                })
                .map_or(found.range.end, |clause| clause.range.end);
            let proposal = self
                .role_proposal(found.range.start..end, found.holder, found.role, found.anchor)
                .and_then(|proposal| match (clause, found.verb) {
                    _ if found.is_former => {
                        Some(Proposal { stance: Some(Stance::Ended), ..proposal })
                    }
                    // "Ana was my grandmother" does not end the relationship.
                    (Some(clause), _) if found.role.predicate.is_kinship() && clause.happened() => {
                        Some(proposal)
                    }
                    (Some(clause), _) => self.with_stance_and_dates(clause, proposal, false),
                    (None, Some(_)) => None,
                    (None, None) if clauses.is_empty() => Some(Proposal {
                        valid_from: self.date_after(&(0..self.length()), &["since", "of"]),
                        ..proposal
                    }),
                    (None, None) => Some(proposal),
                });
            let is_current = proposal
                .as_ref()
                .is_some_and(|made| made.stance.is_none_or(|stance| stance == Stance::Holds));
            self.propose(proposal);
            // "Ana is my boss at Acme" says that both work there.
            let at_work =
                matches!(found.role.predicate, Predicate::ReportsTo | Predicate::Colleague)
                    && self.tokens.at(found.range.end).is("at");
            if let Some(name) =
                self.company_at(found.range.end + 1).filter(|_| at_work && is_current)
            {
                let company = self.add_company(&name);
                for who in [found.holder, found.anchor] {
                    let proposal = self.relationship_proposal(
                        found.range.start..name.end,
                        who,
                        Predicate::Employment,
                        company,
                    );
                    self.propose(proposal);
                }
            }
        }
    }

    /// Repeats the last job, board seat or investment for the people after "and so is": "I am on
    /// the board of Acme Trust, and so is Ana".
    pub fn propose_same_affiliation(&mut self) -> Option<()> {
        let tokens = self.tokens;
        let so = (1..self.length())
            .find(|at| tokens.spell(at - 1, "and so") && tokens.at(at + 1).is_auxiliary())?;
        let PeopleList { people, end } = self.people_at(so + 2, self.length())?;
        let last = self.discourse.proposals.last()?.clone();
        let first = tokens.at(0).span.start;
        let is_affiliation = matches!(
            last.predicate?,
            Predicate::Employment | Predicate::BoardMember | Predicate::Investor
        );
        (is_affiliation
            && last.start >= Some(first)
            && last.stance == Some(Stance::Holds)
            && !tokens.at(end).is_content())
        .then_some(())?;
        self.discourse.entities.confirm_people(&people);
        for who in people {
            let proposal =
                self.proposal_quoting(ProposalKind::Relationship, 0..end).map(|quoted| Proposal {
                    subject: who.id(),
                    predicate: last.predicate,
                    object: last.object.clone(),
                    ..quoted
                });
            self.propose(proposal);
        }
        Some(())
    }

    /// Whether the rest of the message says "her name" or "his name".
    fn is_named_later(&self) -> bool {
        let rest = &self.message.text[self.tokens.before(self.length()).span.end..];
        ["er name", "is name"].iter().any(|words| rest.contains(words))
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn a_role_is_a_relationship() {
        check(&[
            ("My sister Maya is here.", "Maya sibling me"),
            ("Ana was my boss.", "me reports_to Ana (ended)"),
            ("Ana was my grandmother.", "Ana relative me"),
            (
                "Ana is my boss at Acme.",
                "me reports_to Ana; Ana employment Acme; me employment Acme",
            ),
            ("My lawyer is away.", ""),
        ]);
    }
}

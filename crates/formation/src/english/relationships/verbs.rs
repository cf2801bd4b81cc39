//! Proposes the relationships that a clause states with its verb: "Ana married Bo", "Ana and Bo are
//! friends", "Ana reports to Bo".

use itertools::Itertools;
use kith_domain::record::Predicate;

use crate::{
    english::{
        clause::{Clause, Tense},
        entities::Referent,
        phrase::PeopleList,
        sentence::Sentence,
    },
    lexicon::{Class, Role},
    text::roles::{RoleMatch, role_at},
};

/// The relationship that a clause states, before its parties are worked out.
struct Stated {
    predicate: Predicate,
    /// The people after the verb. It is `None` if both parties are in the subject.
    other: Option<PeopleList>,
    /// The clause ends the relationship, as "divorced" does.
    ends: bool,
    /// The role that names it, as in "are friends".
    role: Option<Role>,
}

impl Stated {
    fn new(predicate: Predicate, other: Option<PeopleList>) -> Stated {
        Stated { predicate, other, ends: false, role: None }
    }
}

/// The parties of a relationship.
struct Parties {
    one: Referent,
    others: Vec<Referent>,
    /// Where the quote ends.
    end: usize,
}

impl Sentence<'_> {
    /// Proposes the relationship in a clause, and returns whether the clause was about one.
    pub fn propose_relationship(&mut self, clause: &Clause) -> bool {
        let tokens = self.tokens;
        let next = self.skip_adverbs_and_dates(
            self.tokens.skip(clause.head + 1, |token| token.among(&["not", "no", "longer"])),
        );
        let is_becoming =
            clause.is_copula() || ["become", "stay", "remain"].contains(&clause.verb.lemma);
        let shared_role = role_at(tokens, next).filter(|found| {
            is_becoming && found.role.is_plural && found.role.predicate.is_symmetric()
        });
        let stated = if let Some(found) = shared_role {
            self.shared_role(clause, next, found)
        } else if let Some(predicate) = clause.verb.predicate {
            self.relationship_verb(clause, next, predicate)
        } else if let Some(stated) = self.relationship_idiom(clause, next) {
            Some(stated)
        } else if clause.is_progressive
            && clause.verb.lemma == "see"
            && (clause.is_perfect
                || tokens.any(clause.rest(), |token| token.among(&["called", "named"])))
        {
            // "Ana has been seeing Bo" is about a couple, and "seeing Dr. Lee" is not.
            let other = self.object(clause).filter(|_| {
                !tokens.at(next).has(Class::Title) && !tokens.at(next).has(Class::Possessive)
            });
            other.map(|other| Stated::new(Predicate::Partner, Some(other)))
        } else {
            return self.reporting_line(clause, next);
        };
        let Some(Stated { predicate, other, ends, role }) = stated else { return false };
        let Some(Parties { one, others, end }) = self.parties(clause, other) else { return false };
        if predicate != Predicate::Collaborator {
            self.discourse.entities.confirm_people(&[&[one], &others[..]].concat());
        }
        for other in others {
            let proposal = match role {
                Some(role) => self.role_proposal(clause.core..end, one, role, other),
                None => self.relationship_proposal(clause.core..end, one, predicate, other),
            };
            let proposal =
                proposal.and_then(|proposal| self.with_stance_and_dates(clause, proposal, ends));
            self.propose(proposal);
        }
        true
    }

    /// The people after a preposition at `next`, which may follow "up" or "out": "split up with
    /// Bo".
    fn people_after_verb(
        &self,
        clause: &Clause,
        next: usize,
        prepositions: &[&str],
    ) -> Option<PeopleList> {
        let tokens = self.tokens;
        let at = next + usize::from(tokens.at(next).among(&["up", "out"]));
        tokens
            .at(at)
            .among(prepositions)
            .then(|| self.people_at(at + 1, clause.range.end))
            .flatten()
    }

    /// Reads a plural role that both have: "Ana and Bo are friends", "Ana is friends with Bo".
    /// "Partners at Acme" are not a couple. `next` is the first token after the verb.
    fn shared_role(&self, clause: &Clause, next: usize, found: RoleMatch) -> Option<Stated> {
        let tokens = self.tokens;
        let RoleMatch { role, words } = found;
        let link = tokens.at(words.end);
        if link.among(&["at", "of", "in"]) && role.predicate == Predicate::Partner {
            return None;
        }
        let other = if link.is("with") {
            Some(self.people_at(words.end + 1, clause.range.end)?)
        } else {
            None
        };
        let ends = tokens.any(next..words.start, |token| token.has(Class::Former));
        Some(Stated {
            predicate: role.predicate,
            other,
            ends,
            role: Some(Role { is_ended: ends, ..role }),
        })
    }

    /// Reads a verb that begins or ends a relationship: "married", "is engaged to", "divorced",
    /// "split up". "Is marrying" has not happened yet.
    fn relationship_verb(
        &self,
        clause: &Clause,
        next: usize,
        predicate: Predicate,
    ) -> Option<Stated> {
        let tokens = self.tokens;
        let is_parting = clause.verb.lemma != "break" && clause.verb.lemma != "split"
            || tokens.at(next).is("up")
            || tokens.at(next).is_break();
        // "Split up the chores" is not about a couple.
        let thing = next + usize::from(tokens.at(next).is("up"));
        let is_of_a_thing = clause.is(Class::Untie)
            && tokens.at(thing).word.is_any(&[Class::Determiner, Class::Possessive])
            && self.phrase_at(thing).is_none()
            && self.date_at(thing).is_none();
        let is_parting = is_parting && !is_of_a_thing;
        let is_stated = clause.is_passive && clause.tense == Tense::Present
            || clause.is(Class::Tie)
            || clause.tense == Tense::Past;
        let is_future = clause.is_progressive && predicate == Predicate::Spouse;
        if !is_parting
            || !is_stated
            || is_future
            || clause.verb.lemma == "engage" && !clause.is_passive
            || clause.verb.lemma == "date" && tokens.at(next).is("back")
        {
            return None;
        }
        let other = self
            .object(clause)
            .filter(|_| clause.verb.lemma != "break")
            .or_else(|| self.people_after_verb(clause, next, &["to", "with", "from"]));
        Some(Stated { ends: clause.is(Class::Untie), ..Stated::new(predicate, other) })
    }

    /// Reads "is going out with", "are a couple", "are writing a book together", "is on my team"
    /// and "are on the same team".
    fn relationship_idiom(&self, clause: &Clause, next: usize) -> Option<Stated> {
        let tokens = self.tokens;
        let after = |prepositions: &[&str]| self.people_after_verb(clause, next, prepositions);
        if clause.is_progressive
            && (clause.verb.lemma == "go" && tokens.at(next).is("out"))
            && after(&["with"]).is_some()
            && (self.dates_in(&clause.range).next().is_none() || clause.is_perfect)
        {
            Some(Stated::new(Predicate::Partner, after(&["with"])))
        } else if clause.is_copula()
            && (tokens.any(clause.head..next, |token| token.is("together"))
                && (clause.has_ceased || clause.is_perfect)
                || tokens.spell(next, "a couple") && !tokens.at(next + 2).is("of"))
        {
            Some(Stated::new(Predicate::Partner, None))
        } else if clause.is_progressive
            && clause.tense == Tense::Present
            && clause.is(Class::Create)
            && tokens.any(clause.rest(), |token| token.is("together"))
        {
            Some(Stated::new(Predicate::Collaborator, None))
        } else if clause.is_copula() && tokens.spell(next, "on my team") {
            let author = PeopleList { people: vec![Referent::Author], end: next + 3 };
            Some(Stated::new(Predicate::Colleague, Some(author)))
        } else if clause.is_copula()
            && tokens.spell(next, "on the same team")
            && next + 4 >= self.complement_end(clause.rest())
        {
            Some(Stated::new(Predicate::Colleague, None))
        } else {
            None
        }
    }

    /// Proposes "Ana reports to Bo", "works for Bo", "is managed by Bo" or "Bo manages Ana", and
    /// returns whether the clause is one of these.
    fn reporting_line(&mut self, clause: &Clause, next: usize) -> bool {
        let after = |prepositions: &[&str]| self.people_after_verb(clause, next, prepositions);
        let bosses = if clause.is(Class::AnswerTo) && clause.tense != Tense::Past
            || clause.is(Class::Work) && after(&["under"]).is_some()
            || clause.is(Class::Work)
                && after(&["for"]).is_some_and(|PeopleList { people: bosses, .. }| {
                    self.is_sure(&bosses)
                        && self.is_sure(&clause.subject)
                        && !self.message.is_mail()
                }) {
            after(&["to", "into", "under", "for"])
        } else if clause.is(Class::Manage) && clause.is_passive {
            after(&["by"])
        } else if clause.is(Class::Manage) {
            let staff = self.object(clause).filter(|staff| !self.tokens.at(staff.end).is_content());
            let Some(staff) = staff else { return false };
            self.propose_reports_to(clause, &staff.people, &clause.subject, staff.end);
            return true;
        } else {
            None
        };
        let Some(bosses) = bosses else { return false };
        self.propose_reports_to(clause, &clause.subject, &bosses.people, bosses.end);
        true
    }

    fn propose_reports_to(
        &mut self,
        clause: &Clause,
        staff: &[Referent],
        bosses: &[Referent],
        end: usize,
    ) {
        // "Manages Sales" is as likely to be about a thing, so it confirms nobody as a person.
        if !clause.is(Class::Manage) || clause.is_passive {
            self.discourse.entities.confirm_people(&[staff, bosses].concat());
        }
        for (one, boss) in staff.iter().cartesian_product(bosses) {
            let proposal =
                self.relationship_proposal(clause.core..end, *one, Predicate::ReportsTo, *boss);
            self.propose(
                proposal.and_then(|proposal| self.with_stance_and_dates(clause, proposal, false)),
            );
        }
    }

    /// The parties of a relationship: a subject and the `other` people, or a subject of two, or
    /// "we".
    fn parties(&self, clause: &Clause, other: Option<PeopleList>) -> Option<Parties> {
        let end = self.complement_end(clause.rest());
        match (&clause.subject[..], other) {
            ([one], Some(others)) if !clause.is_we => {
                let is_dated = self.dates_in(&clause.range).next().is_some();
                let end = if is_dated { end.max(others.end) } else { others.end };
                Some(Parties { one: *one, others: others.people, end })
            }
            ([one, other], None) => Some(Parties { one: *one, others: vec![*other], end }),
            ([Referent::Author], None) if clause.is_we => {
                Some(Parties { one: Referent::Author, others: vec![self.companion()?], end })
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn a_verb_can_begin_or_end_a_relationship() {
        check(&[
            ("Ana and Bo are friends.", "Ana friend Bo"),
            ("Ana is engaged to Bo.", "Ana partner Bo"),
            ("Ana and Bo split up.", "Ana partner Bo (ended); completed?"),
            ("Ana and Bo split up the chores.", "completed?"),
            ("Ana is going out with Bo.", "Ana partner Bo"),
            ("Ana and Bo are writing a book together.", "Ana collaborator Bo"),
            ("Ana has been seeing Bo.", "Ana partner Bo"),
            ("Ana is managed by Bo.", "Ana reports_to Bo"),
            ("Bo manages Ana.", "Ana reports_to Bo"),
        ]);
    }
}

//! Proposes what a clause says about work: jobs, board seats, founding, investing, and who works
//! with whom.

mod affiliations;
mod job_changes;
mod job_titles;

use std::ops::Range;

use kith_domain::record::Predicate;

use super::{
    clause::{Clause, Tense},
    entities::Referent,
    phrase::PeopleList,
    sentence::Sentence,
};
use crate::{dates::Precision, lexicon::Class};

/// One thing that a clause says about its subject and an organization.
struct Affiliation {
    predicate: Predicate,
    /// The tokens of the organization's name. An empty range stands for the last organization
    /// named, as in "works there".
    company: Range<usize>,
    /// The clause ends it, as "left Acme" does.
    ends: bool,
}

impl Affiliation {
    /// The affiliation as a list, which is empty if no organization was found.
    fn list(predicate: Predicate, company: Option<Range<usize>>, ends: bool) -> Vec<Affiliation> {
        Vec::from_iter(company.map(|company| Affiliation { predicate, company, ends }))
    }
}

impl Sentence<'_> {
    /// Proposes what a clause says about work. Returns true if that is all it says, and false if
    /// the rules for relationships and facts should read it too.
    pub fn propose_work(&mut self, clause: &Clause) -> bool {
        let is_made = clause.is_passive
            && clause.verb.is_any(&[Class::Establish, Class::Launch, Class::Invest]);
        if clause.subject.is_empty()
            || is_made
            || !self.is_sure(&clause.subject)
                && clause.verb.is_any(&[Class::Hire, Class::Dismiss])
                && !clause.is_passive
        {
            return self.propose_from_organization_subject(clause);
        }
        let end = self.complement_end(clause.rest());
        let affiliations = self.listed_affiliations(clause, end);
        let cofounders = self.people_after(clause.head..end, &["with"]).filter(|_| {
            affiliations.iter().any(|affiliation| affiliation.predicate == Predicate::Founder)
        });
        let subjects =
            [clause.subject.clone(), cofounders.map(|found| found.people).unwrap_or_default()]
                .concat();
        for affiliation in &affiliations {
            self.propose_affiliation(clause, affiliation, &subjects, end);
        }
        if let [Affiliation { predicate: Predicate::Employment, ends: false, .. }] =
            affiliations[..]
        {
            self.propose_old_job_ended(clause, end);
        }
        // Two people who founded something together are collaborators.
        if let ([one, other], Some(Affiliation { predicate: Predicate::Founder, .. })) =
            (&subjects[..], affiliations.first())
        {
            let proposal =
                self.relationship_proposal(clause.core..end, *one, Predicate::Collaborator, *other);
            self.propose(proposal.filter(|_| clause.happened()));
        }
        let is_joint =
            clause.is(Class::Work) && !self.message.is_mail() && self.propose_colleagues(clause);
        if affiliations.is_empty() && clause.happened() {
            self.propose_unnamed_job_ended(clause, end);
        }
        // "Ana teaches chemistry at Oakfield" is also a fact about what she teaches.
        let says_more = clause.verb.lemma == "promote"
            || clause.is(Class::Serve) && self.tokens.at(clause.head + 1).is_content()
            || clause.is(Class::Work)
                && clause.tense == Tense::Present
                && !clause.is_negated
                && !clause.has_ceased
                && self.has_job_title(clause.head..end)
            || clause.is_copula()
                && affiliations.iter().all(|affiliation| {
                    affiliation.predicate == Predicate::Employment && !affiliation.ends
                });
        (is_joint || !affiliations.is_empty()) && !says_more
    }

    /// The affiliations in a clause, without unpaid work, and with a second organization after
    /// "and": "worked at Acme and Globex".
    fn listed_affiliations(&self, clause: &Clause, end: usize) -> Vec<Affiliation> {
        let mut affiliations = self.affiliations(clause);
        let is_no_employee = self.tokens.any(clause.range.clone(), |token| {
            token.word.lemma == "volunteer" || token.is("freelance") && clause.is(Class::Land)
        });
        affiliations.retain(|affiliation| {
            affiliation.predicate != Predicate::Employment
                || !is_no_employee
                    && !self.tokens.before(affiliation.company.end).among(&["club", "society"])
        });
        let listed = affiliations
            .last()
            .filter(|affiliation| self.tokens.at(affiliation.company.end).is("and"))
            .and_then(|affiliation| {
                let name =
                    self.company_at(affiliation.company.end + 1).filter(|name| name.end == end)?;
                Some(Affiliation { company: name, ..*affiliation }).filter(|_| !self.omits_capitals)
            });
        affiliations.extend(listed);
        affiliations
    }

    /// Proposes an affiliation for each subject. For "we", only the founding of something with one
    /// known companion counts.
    fn propose_affiliation(
        &mut self,
        clause: &Clause,
        affiliation: &Affiliation,
        subjects: &[Referent],
        end: usize,
    ) {
        let company = if affiliation.company.is_empty() {
            self.discourse.company.unwrap_or(Referent::Unknown)
        } else {
            self.add_company(&affiliation.company)
        };
        // Organizations invest and launch things too, so those verbs do not confirm a person.
        if !matches!(affiliation.predicate, Predicate::Investor) && !clause.is(Class::Launch)
            || clause.is(Class::Begin)
            || clause.is_copula()
        {
            self.discourse.entities.confirm_people(subjects);
        }
        let partner = self.companion().filter(|_| affiliation.predicate == Predicate::Founder);
        let holders = match clause.is_we {
            true => partner.map(|partner| vec![Referent::Author, partner]).unwrap_or_default(),
            false => subjects.to_vec(),
        };
        for subject in &holders {
            let proposal = self.relationship_proposal(
                clause.core..end.max(affiliation.company.end),
                *subject,
                affiliation.predicate,
                company,
            );
            let proposal = proposal.and_then(|proposal| {
                self.with_stance_and_dates(clause, proposal, affiliation.ends)
            });
            self.propose(proposal);
        }
    }

    /// Proposes "Ana works with Bo" as colleagues, or as collaborators if they work "on" something,
    /// and returns whether the clause is about that. Work on one past day is neither.
    fn propose_colleagues(&mut self, clause: &Clause) -> bool {
        let end = self.complement_end(clause.rest());
        let is_together = self.tokens.any(clause.head..end, |token| token.is("together"));
        let others = match (
            &clause.subject[..],
            self.people_after(clause.head + 1..end, &["with", "alongside"]),
        ) {
            ([_], Some(PeopleList { people: others, .. })) => others,
            ([_, other], None) if is_together => vec![*other],
            ([Referent::Author], None) if is_together && clause.is_we => {
                Vec::from_iter(self.companion())
            }
            _ => return false,
        };
        let is_project = self.tokens.any(clause.head..end, |token| token.is("on"))
            && !self.tokens.any(clause.head..end, |token| token.is("team"));
        if clause.tense == Tense::Past
            && !clause.is_perfect
            && self.date_of(clause).is_some_and(|day| day.precision == Precision::Day)
        {
            return false;
        }
        for other in others {
            let predicate = if is_project { Predicate::Collaborator } else { Predicate::Colleague };
            let proposal = self
                .relationship_proposal(clause.core..end, clause.subject[0], predicate, other)
                .and_then(|proposal| self.with_stance_and_dates(clause, proposal, false));
            self.propose(proposal);
        }
        true
    }

    /// Proposes an affiliation from a clause whose subject is the job or the organization: "My
    /// internship at Acme ended", "Acme hired Maya", "Acme was founded by Bo". Returns whether it
    /// is such a clause.
    fn propose_from_organization_subject(&mut self, clause: &Clause) -> bool {
        let tokens = self.tokens;
        let subject = clause.core..clause.group;
        let is_mine = tokens.at(clause.core).is("my")
            && tokens.any(subject.clone(), |token| {
                token.has(Class::Position) && !token.among(&["day", "week", "shift"])
            });
        let whole = self
            .company_at(clause.range.start)
            .or_else(|| self.company_at(clause.core))
            .filter(|name| name.end == clause.group);
        let (people, predicate, company, ends) = match () {
            () if is_mine && clause.verb.is_any(&[Class::Cease, Class::Begin]) => (
                Some(vec![Referent::Author]),
                Predicate::Employment,
                self.company_after(subject, &["at", "with"]),
                clause.is(Class::Cease),
            ),
            () if clause.is_passive
                && (clause.verb.is_any(&[Class::Establish, Class::Invest])
                    || tokens.spell(clause.head, "set up")
                    || clause.verb.lemma == "start") =>
            {
                (
                    self.people_after(clause.rest(), &["by"]).map(|found| found.people),
                    if clause.is(Class::Invest) { Predicate::Investor } else { Predicate::Founder },
                    whole,
                    false,
                )
            }
            () if clause.verb.is_any(&[Class::Hire, Class::Dismiss]) && !clause.is_passive => (
                self.object(clause).map(|found| found.people),
                Predicate::Employment,
                whole,
                clause.is(Class::Dismiss),
            ),
            () => return false,
        };
        let Some((people, company)) = people.zip(company) else { return false };
        let company = self.add_company(&company);
        let end = self.complement_end(clause.rest());
        if predicate != Predicate::Investor
            || people.iter().all(|who| {
                self.discourse.entities.get(*who).is_some_and(|entity| entity.key.contains(' '))
            })
        {
            self.discourse.entities.confirm_people(&people);
        }
        for person in people {
            let proposal = self
                .relationship_proposal(clause.core..end, person, predicate, company)
                .and_then(|proposal| self.with_stance_and_dates(clause, proposal, ends));
            self.propose(proposal);
        }
        true
    }
}

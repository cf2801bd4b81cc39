//! Work: jobs and their changes, boards, founding and investing, and who works with whom.

use kith_domain::{command::Stance, record::Predicate};

use super::posts::Post;
use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{Proposal, ProposalKind, lexicon::Class};

impl Sentence<'_> {
    /// Says whether there is nothing more to the clause.
    pub(super) fn work(&mut self, clause: &Clause) -> bool {
        let is_made = clause.is_passive
            && clause.verb.is_any(&[Class::Establish, Class::Launch, Class::Invest]);
        if clause.subject.is_empty()
            || is_made
            || !self.is_sure(&clause.subject)
                && clause.verb.is_any(&[Class::Hire, Class::Dismiss])
                && !clause.is_passive
        {
            return self.post_as_subject(clause);
        }
        let mut posts = self.posts(clause);
        let end = self.tail(clause.rest());
        let is_no_employee = self.tokens.any(clause.range.clone(), |token| {
            token.word.lemma == "volunteer" || token.is("freelance") && clause.is(Class::Land)
        });
        posts.retain(|post| {
            post.predicate != Predicate::Employment
                || !is_no_employee
                    && !self.tokens.before(post.company.end).among(&["club", "society"])
        });
        // "Worked at Acme and Globex".
        let listed = posts
            .last()
            .filter(|post| self.tokens.at(post.company.end).is("and"))
            .and_then(|post| {
                let name = self.company_at(post.company.end + 1).filter(|name| name.end == end)?;
                Some(Post { company: name, ..*post }).filter(|_| !self.is_careless)
            });
        posts.extend(listed);
        let cofounders = self
            .people_after(clause.head..end, &["with"])
            .filter(|_| posts.iter().any(|post| post.predicate == Predicate::Founder));
        let subjects =
            [clause.subject.clone(), cofounders.map(|found| found.0).unwrap_or_default()].concat();
        for post in &posts {
            let company = if post.company.is_empty() {
                self.discourse.company.unwrap_or(Ref::Unknown)
            } else {
                self.company(&post.company)
            };
            if !matches!(post.predicate, Predicate::Investor) && !clause.is(Class::Launch)
                || clause.is(Class::Begin)
                || clause.is_copula()
            {
                self.discourse.cast.vouch(&subjects);
            }
            let partner = self.companion().filter(|_| post.predicate == Predicate::Founder);
            let holders = match clause.is_we {
                true => partner.map(|partner| vec![Ref::Author, partner]).unwrap_or_default(),
                false => subjects.clone(),
            };
            for subject in &holders {
                let proposal = self.relation(
                    clause.core..end.max(post.company.end),
                    *subject,
                    post.predicate,
                    company,
                );
                let proposal =
                    proposal.and_then(|proposal| self.timed(clause, proposal, post.ends));
                self.propose(proposal);
            }
        }
        if let [Post { predicate: Predicate::Employment, ends: false, .. }] = posts[..] {
            self.replaced_job(clause, end);
        }
        if let ([one, other], Some(Post { predicate: Predicate::Founder, .. })) =
            (&subjects[..], posts.first())
        {
            let proposal = self.relation(clause.core..end, *one, Predicate::Collaborator, *other);
            self.propose(proposal.filter(|_| clause.happened()));
        }
        let is_joint = clause.is(Class::Work) && !self.message.is_mail() && self.colleagues(clause);
        if posts.is_empty() && clause.happened() {
            self.leaving(clause, end);
        }
        // "She teaches chemistry at Oakfield" also says what she teaches.
        let says_more = clause.verb.lemma == "promote"
            || clause.is(Class::Serve) && self.tokens.at(clause.head + 1).is_content()
            || clause.is(Class::Work)
                && clause.tense == Tense::Present
                && !clause.is_negated
                && !clause.has_ceased
                && self.has_trade(clause.head..end)
            || clause.is_copula()
                && posts.iter().all(|post| post.predicate == Predicate::Employment && !post.ends);
        (is_joint || !posts.is_empty()) && !says_more
    }

    /// "Maya now works at Acme" and "Maya changed jobs and works at Acme" end the one job that she had.
    fn replaced_job(&mut self, clause: &Clause, end: usize) -> Option<()> {
        let tokens = self.tokens;
        let own_words = clause.core..end;
        let is_change = |at: usize| {
            ["switch", "change", "move"].contains(&tokens.at(at).word.lemma)
                && tokens.at(at + 1).among(&["jobs", "job", "employers", "companies"])
        };
        let is_replaced = (0..end).any(is_change)
            || clause.is(Class::Work)
                && tokens.any(own_words, |token| token.among(&["now", "instead"]));
        let is_added = tokens.any(0..self.length(), |token| {
            token.among(&[
                "also",
                "too",
                "second",
                "side",
                "well",
                "both",
                "part-time",
                "weekends",
                "evenings",
                "right",
            ])
        });
        (is_replaced && !is_added && !clause.is_negated && clause.tense != Tense::Future)
            .then_some(())?;
        let [subject] = clause.subject[..] else { return None };
        let proposal = Proposal {
            subject: subject.id(),
            predicate: Some(Predicate::Employment),
            stance: Some(Stance::Ended),
            if_known: true,
            ..self.quoting(ProposalKind::Relationship, clause.core..end)?
        };
        self.propose(Some(proposal)).then_some(())
    }

    /// "Maya quit", or "Maya left in June", ends the one job that she is known to have.
    fn leaving(&mut self, clause: &Clause, end: usize) {
        let next = self.past_asides(clause.head + 1);
        let is_bare = next >= end
            && (clause.is(Class::Resign)
                && !["step", "stand", "depart"].contains(&clause.verb.lemma))
            || self.is_let_go(clause)
            || clause.verb.is_any(&[Class::Leave, Class::Resign])
                && self.tokens.at(next + 1).among(&["job", "company", "firm"]);
        if let ([subject], true) = (&clause.subject[..], is_bare) {
            let proposal =
                self.quoting(ProposalKind::Relationship, clause.core..end).map(|proposal| {
                    Proposal {
                        subject: subject.id(),
                        predicate: Some(Predicate::Employment),
                        stance: Some(Stance::Ended),
                        valid_to: self.date_of(clause).map(|day| day.to_string()),
                        if_known: true,
                        ..proposal
                    }
                });
            self.propose(proposal);
        }
    }

    fn colleagues(&mut self, clause: &Clause) -> bool {
        let end = self.tail(clause.rest());
        let is_together = self.tokens.any(clause.head..end, |token| token.is("together"));
        let others = match (
            &clause.subject[..],
            self.people_after(clause.head + 1..end, &["with", "alongside"]),
        ) {
            ([_], Some((others, _))) => others,
            ([_, other], None) if is_together => vec![*other],
            ([Ref::Author], None) if is_together && clause.is_we => {
                Vec::from_iter(self.companion())
            }
            _ => return false,
        };
        let is_project = self.tokens.any(clause.head..end, |token| token.is("on"))
            && !self.tokens.any(clause.head..end, |token| token.is("team"));
        if clause.tense == Tense::Past
            && !clause.is_perfect
            && self.date_of(clause).is_some_and(|day| day.precision == crate::dates::Precision::Day)
        {
            return false;
        }
        for other in others {
            let predicate = if is_project { Predicate::Collaborator } else { Predicate::Colleague };
            let proposal = self
                .relation(clause.core..end, clause.subject[0], predicate, other)
                .and_then(|proposal| self.timed(clause, proposal, false));
            self.propose(proposal);
        }
        true
    }

    /// "My internship at Acme ended", "Acme hired Maya", "Acme was founded by Bo".
    fn post_as_subject(&mut self, clause: &Clause) -> bool {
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
                Some(vec![Ref::Author]),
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
                    self.people_after(clause.rest(), &["by"]).map(|found| found.0),
                    if clause.is(Class::Invest) { Predicate::Investor } else { Predicate::Founder },
                    whole,
                    false,
                )
            }
            () if clause.verb.is_any(&[Class::Hire, Class::Dismiss]) && !clause.is_passive => (
                self.object(clause).map(|found| found.0),
                Predicate::Employment,
                whole,
                clause.is(Class::Dismiss),
            ),
            () => return false,
        };
        let Some((people, company)) = people.zip(company) else { return false };
        let company = self.company(&company);
        let end = self.tail(clause.rest());
        if predicate != Predicate::Investor
            || people.iter().all(|who| {
                self.discourse.cast.get(*who).is_some_and(|entity| entity.key.contains(' '))
            })
        {
            self.discourse.cast.vouch(&people);
        }
        for person in people {
            let proposal = self
                .relation(clause.core..end, person, predicate, company)
                .and_then(|proposal| self.timed(clause, proposal, ends));
            self.propose(proposal);
        }
        true
    }

    /// "First day at Acme today", with no verb.
    pub(super) fn first_or_last_day(&mut self) -> Option<()> {
        let at = self.tokens.skip(0, |token| {
            token.has(Class::Filler)
                || token.is_break()
                || token.among(&["today", "was", "is", "my", "it", "'s"])
        });
        let is_last = self.tokens.spell(at, "last day at");
        let name = (is_last || self.tokens.spell(at, "first day at"))
            .then(|| self.company_at(at + 3))??;
        let company = self.company(&name);
        let day = self.dates.first().and_then(|date| date.readings).map(|day| day.past.to_string());
        let proposal = self.relation(at..name.end, Ref::Author, Predicate::Employment, company)?;
        self.propose(Some(match is_last {
            true => Proposal { stance: Some(Stance::Ended), valid_to: day, ..proposal },
            false => Proposal { valid_from: day, ..proposal },
        }));
        Some(())
    }
}

//! Relationships between people: from role phrases, and from verbs such as "married".

use std::ops::Range;

use itertools::Itertools;
use kith_domain::{command::Stance, record::Predicate};

use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
    role_at,
};
use crate::{
    Proposal, ProposalKind,
    lexicon::{Class, Role},
    token::Token,
};

impl Sentence<'_> {
    pub(super) fn relation(
        &self,
        range: Range<usize>,
        subject: Ref,
        predicate: Predicate,
        object: Ref,
    ) -> Option<Proposal> {
        let proposal =
            self.quoting(ProposalKind::Relationship, range).filter(|_| subject != object)?;
        Some(Proposal {
            subject: Some(subject.id()?),
            predicate: Some(predicate),
            object: Some(object.id()?),
            ..proposal
        })
    }

    /// Gives a relationship the polarity and dates of its clause. `ends` says that the verb ends it.
    pub(super) fn timed(
        &self,
        clause: &Clause,
        proposal: Proposal,
        ends: bool,
    ) -> Option<Proposal> {
        let range = &clause.range;
        let day = self.date_of(clause).map(|day| day.to_string());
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
            // The new job in "left Acme for Globex".
            || !ends && clause.verb.is_any(&[Class::Leave, Class::Resign]);
        let is_event = is_event && clause.verb.lemma != "employ";
        let is_over = clause.tense == Tense::Past && !clause.is_perfect && !is_event;
        let until = self.date_after(range, &["until", "till", "to", "-", "–"]);
        let is_planned = clause.tense == Tense::Future
            && (day.is_none() || clause.modal.is_some_and(|at| self.tokens.at(at).is("would")));
        let (stance, from, to, if_known) = match () {
            () if is_planned || matches!(clause.tense, Tense::Possible | Tense::Imperative) => {
                return None;
            }
            () if clause.has_ceased => (Stance::Ended, None, until, false),
            () if clause.is_negated
                && (ends || is_event || self.is_about_certain_times(clause)) =>
            {
                return None;
            }
            () if clause.is_negated => {
                let is_never =
                    self.tokens.any(clause.group..clause.head + 2, |token| token.is("never"))
                        || proposal.predicate != Some(Predicate::Employment);
                (if is_never { Stance::Never } else { Stance::Ended }, None, None, true)
            }
            () if ends => (Stance::Ended, None, day, false),
            () if is_over => (Stance::Ended, self.date_after(range, &["from"]), until, false),
            () if is_event => {
                (Stance::Holds, day.filter(|_| clause.verb.lemma != "promote"), None, false)
            }
            () => (Stance::Holds, self.date_after(range, &["since", "from", "of"]), None, false),
        };
        Some(Proposal {
            stance: Some(stance),
            valid_from: from,
            valid_to: to,
            if_known: if_known || proposal.if_known,
            ..proposal
        })
    }

    /// "On Fridays", "today" and "in the mornings" limit a denial to those times.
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

    fn holding(
        &self,
        range: Range<usize>,
        holder: Ref,
        role: Role,
        anchor: Ref,
    ) -> Option<Proposal> {
        let (subject, object) = if role.is_upward { (anchor, holder) } else { (holder, anchor) };
        let is_plain = role.word == role.predicate.to_string() || role.word.starts_with("ex");
        let predicate =
            if role.predicate == Predicate::Investor { Predicate::Other } else { role.predicate };
        Some(Proposal {
            qualifier: (!is_plain).then(|| role.word.replace('_', " ")),
            ..self.relation(range, subject, predicate, object)?
        })
    }

    /// Whether the message goes on to say "her name is" or "his name is".
    fn is_named_later(&self) -> bool {
        let rest = &self.message.text[self.tokens.before(self.length()).span.end..];
        ["er name", "is name"].iter().any(|words| rest.contains(words))
    }

    pub(super) fn named_ties(&mut self, clauses: &[Clause]) {
        for tie in std::mem::take(&mut self.ties) {
            // With no name, "my lawyer is my lawyer" says nothing. Family and partners are worth an entry
            // even so, because the owner goes on speaking of them by that word alone.
            let is_close = tie.role.predicate.is_kinship()
                || matches!(tie.role.predicate, Predicate::Spouse | Predicate::Partner);
            let is_nameless =
                self.discourse.cast.get(tie.holder).is_some_and(|one| one.name.is_none());
            if !is_close && is_nameless && !self.is_named_later() {
                continue;
            }
            let clause =
                tie.verb.and_then(|verb| clauses.iter().find(|clause| clause.head == verb));
            let end = clause
                .filter(|clause| {
                    self.date_after(&clause.range, &["since", "until", "from"]).is_some()
                })
                .map_or(tie.range.end, |clause| clause.range.end);
            let proposal = self
                .holding(tie.range.start..end, tie.holder, tie.role, tie.anchor)
                .and_then(|proposal| match (clause, tie.verb) {
                    _ if tie.is_former => {
                        Some(Proposal { stance: Some(Stance::Ended), ..proposal })
                    }
                    // A grandmother who "was" still is one.
                    (Some(clause), _) if tie.role.predicate.is_kinship() && clause.happened() => {
                        Some(proposal)
                    }
                    (Some(clause), _) => self.timed(clause, proposal, false),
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
            // "My boss at Acme" puts both there.
            let at_work = matches!(tie.role.predicate, Predicate::ReportsTo | Predicate::Colleague)
                && self.tokens.at(tie.range.end).is("at");
            if let Some(name) = self.company_at(tie.range.end + 1).filter(|_| at_work && is_current)
            {
                let company = self.company(&name);
                for who in [tie.holder, tie.anchor] {
                    let proposal = self.relation(
                        tie.range.start..name.end,
                        who,
                        Predicate::Employment,
                        company,
                    );
                    self.propose(proposal);
                }
            }
        }
    }

    /// "I am on its board, and so is Ana" says of Ana what was just said of a post.
    pub(super) fn likewise(&mut self) -> Option<()> {
        let tokens = self.tokens;
        let so = (1..self.length())
            .find(|at| tokens.spell(at - 1, "and so") && tokens.at(at + 1).is_auxiliary())?;
        let (people, end) = self.people_at(so + 2, self.length())?;
        let last = self.discourse.items.last()?.clone();
        let first = tokens.at(0).span.start;
        let is_post = matches!(
            last.predicate?,
            Predicate::Employment | Predicate::BoardMember | Predicate::Investor
        );
        (is_post
            && last.start >= Some(first)
            && last.stance == Some(Stance::Holds)
            && !tokens.at(end).is_content())
        .then_some(())?;
        self.discourse.cast.vouch(&people);
        for who in people {
            let proposal =
                self.quoting(ProposalKind::Relationship, 0..end).map(|quoting| Proposal {
                    subject: who.id(),
                    predicate: last.predicate,
                    object: last.object.clone(),
                    ..quoting
                });
            self.propose(proposal);
        }
        Some(())
    }

    /// Two people: the subject and those after a preposition, or else a subject of two.
    fn pair(
        &self,
        clause: &Clause,
        other: Option<(Vec<Ref>, usize)>,
    ) -> Option<(Ref, Vec<Ref>, usize)> {
        let end = self.tail(clause.rest());
        match (&clause.subject[..], other) {
            ([one], Some((others, after))) if !clause.is_we => Some((
                *one,
                others,
                if self.dates_in(&clause.range).next().is_some() { end.max(after) } else { after },
            )),
            ([one, other], None) => Some((*one, vec![*other], end)),
            ([Ref::Author], None) if clause.is_we => {
                Some((Ref::Author, vec![self.companion()?], end))
            }
            _ => None,
        }
    }

    /// The one person whom "we" takes in.
    pub(super) fn companion(&self) -> Option<Ref> {
        if let [only] = self.discourse.companions[..] { Some(only) } else { self.only_other() }
    }

    fn reporting(&mut self, clause: &Clause, staff: &[Ref], bosses: &[Ref], end: usize) -> bool {
        if !clause.is(Class::Manage) || clause.is_passive {
            self.discourse.cast.vouch(&[staff, bosses].concat());
        }
        for (one, boss) in staff.iter().cartesian_product(bosses) {
            let proposal = self.relation(clause.core..end, *one, Predicate::ReportsTo, *boss);
            self.propose(proposal.and_then(|proposal| self.timed(clause, proposal, false)));
        }
        true
    }

    /// Says whether the clause was about a tie.
    pub(super) fn tie(&mut self, clause: &Clause) -> bool {
        let tokens = self.tokens;
        let next = self.past_asides(
            self.tokens.skip(clause.head + 1, |token| token.among(&["not", "no", "longer"])),
        );
        let after = |prepositions: &[&str]| {
            let at = next + usize::from(tokens.at(next).among(&["up", "out"]));
            tokens
                .at(at)
                .among(prepositions)
                .then(|| self.people_at(at + 1, clause.range.end))
                .flatten()
        };
        let is_becoming =
            clause.is_copula() || ["become", "stay", "remain"].contains(&clause.verb.lemma);
        let mut role = None;
        let (predicate, other, ends) = if let Some((found, words)) = role_at(tokens, next)
            .filter(|(role, _)| is_becoming && role.is_plural && role.predicate.is_symmetric())
        {
            role = Some(Role {
                is_ended: tokens.any(next..words.start, |token| token.has(Class::Former)),
                ..found
            });
            let other = tokens
                .at(words.end)
                .is("with")
                .then(|| self.people_at(words.end + 1, clause.range.end));
            match other {
                Some(None) => return false,
                _ if tokens.at(words.end).among(&["at", "of", "in"])
                    && found.predicate == Predicate::Partner =>
                {
                    return false;
                }
                other => (found.predicate, other.flatten(), role.is_some_and(|role| role.is_ended)),
            }
        } else if let Some(predicate) = clause.verb.predicate {
            let is_parting = clause.verb.lemma != "break" && clause.verb.lemma != "split"
                || tokens.at(next).is("up")
                || tokens.at(next).is_break();
            // "Split up the chores" parts no couple.
            let thing = next + usize::from(tokens.at(next).is("up"));
            let is_of_a_thing = clause.is(Class::Untie)
                && tokens.at(thing).word.is_any(&[Class::Determiner, Class::Possessive])
                && self.phrase_at(thing).is_none()
                && self.date_at(thing).is_none();
            let is_parting = is_parting && !is_of_a_thing;
            let is_stated = clause.is_passive && clause.tense == Tense::Present
                || clause.is(Class::Tie)
                || clause.tense == Tense::Past;
            let is_ahead = clause.is_progressive && predicate == Predicate::Spouse;
            if !is_parting
                || !is_stated
                || is_ahead
                || clause.verb.lemma == "engage" && !clause.is_passive
                || clause.verb.lemma == "date" && tokens.at(next).is("back")
            {
                return false;
            }
            (
                predicate,
                self.object(clause)
                    .filter(|_| clause.verb.lemma != "break")
                    .or_else(|| after(&["to", "with", "from"])),
                clause.is(Class::Untie),
            )
        } else if clause.is_progressive
            && (clause.verb.lemma == "go" && tokens.at(next).is("out"))
            && after(&["with"]).is_some()
            && (self.dates_in(&clause.range).next().is_none() || clause.is_perfect)
        {
            (Predicate::Partner, after(&["with"]), false)
        } else if clause.is_copula()
            && (tokens.any(clause.head..next, |token| token.is("together"))
                && (clause.has_ceased || clause.is_perfect)
                || tokens.spell(next, "a couple") && !tokens.at(next + 2).is("of"))
        {
            (Predicate::Partner, None, false)
        } else if clause.is_progressive
            && clause.tense == Tense::Present
            && clause.is(Class::Create)
            && tokens.any(clause.rest(), |token| token.is("together"))
        {
            (Predicate::Collaborator, None, false)
        } else if clause.is_copula() && tokens.spell(next, "on my team") {
            (Predicate::Colleague, Some((vec![Ref::Author], next + 3)), false)
        } else if clause.is_copula()
            && tokens.spell(next, "on the same team")
            && next + 4 >= self.tail(clause.rest())
        {
            (Predicate::Colleague, None, false)
        } else if clause.is_progressive
            && clause.verb.lemma == "see"
            && (clause.is_perfect
                || tokens.any(clause.rest(), |token| token.among(&["called", "named"])))
        {
            let other = self.object(clause).filter(|_| {
                !tokens.at(next).has(Class::Title) && !tokens.at(next).has(Class::Possessive)
            });
            if other.is_none() {
                return false;
            }
            (Predicate::Partner, other, false)
        } else if clause.is(Class::AnswerTo) && clause.tense != Tense::Past
            || clause.is(Class::Work) && after(&["under"]).is_some()
            || clause.is(Class::Work)
                && after(&["for"]).is_some_and(|(bosses, _)| {
                    self.is_sure(&bosses)
                        && self.is_sure(&clause.subject)
                        && !self.message.is_mail()
                })
        {
            return after(&["to", "into", "under", "for"]).is_some_and(|(bosses, end)| {
                self.reporting(clause, &clause.subject, &bosses, end)
            });
        } else if clause.is(Class::Manage) && clause.is_passive {
            return after(&["by"]).is_some_and(|(bosses, end)| {
                self.reporting(clause, &clause.subject, &bosses, end)
            });
        } else if clause.is(Class::Manage) {
            let staff = self.object(clause).filter(|(_, end)| !tokens.at(*end).is_content());
            return staff
                .is_some_and(|(staff, end)| self.reporting(clause, &staff, &clause.subject, end));
        } else {
            return false;
        };
        let Some((one, others, end)) = self.pair(clause, other) else { return false };
        if predicate != Predicate::Collaborator {
            self.discourse.cast.vouch(&[&[one], &others[..]].concat());
        }
        for other in others {
            let proposal = match role {
                Some(role) => self.holding(clause.core..end, one, role, other),
                None => self.relation(clause.core..end, one, predicate, other),
            };
            let proposal = proposal.and_then(|proposal| self.timed(clause, proposal, ends));
            self.propose(proposal);
        }
        true
    }
}

//! What people did together: meetings, calls, visits, introductions, decisions and quarrels.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::record::{Channel, InteractionKind, Predicate};

use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{
    Proposal, ProposalKind,
    dates::{Day, Precision},
    lexicon::Class,
    token::Shape,
};

impl Sentence<'_> {
    pub(super) fn event(&mut self, clause: &Clause, earlier: &[Clause]) {
        if clause.subject.len() > 1 && clause.subject.contains(&Ref::Author) {
            self.discourse.companions =
                clause.subject.iter().copied().filter(|who| *who != Ref::Author).collect();
        }
        if self.go_between(clause).is_some() {
            return;
        }
        let is_habitual = self
            .tokens
            .any(clause.range.clone(), |token| token.among(&["always", "often", "every", "ever"]))
            || self.tokens.before(clause.core).among(&["how", "where"]);
        if !clause.happened()
            || clause.subject.is_empty()
            || is_habitual
            || clause.is_progressive && !clause.is(Class::Together)
        {
            return;
        }
        // "I saw Ana yesterday, and we agreed…" dates both.
        let fronted = self
            .dates_in(&(clause.range.start..clause.core))
            .next()
            .and_then(|date| date.readings)
            .map(|both| both.past);
        let day =
            self.date_of(clause).or(fronted).filter(|_| self.is_dated_by_own(clause)).or_else(
                || {
                    earlier
                        .iter()
                        .rev()
                        .filter(|last| last.happened())
                        .find_map(|last| self.date_of(last))
                },
            );
        let is_fresh = self.tokens.any(clause.group..clause.head, |token| token.is("just"))
            || self.tokens.before(self.tail(clause.rest())).is("earlier");
        let today = self
            .calendar
            .today
            .filter(|_| is_fresh)
            .map(|date| Day { date, precision: Precision::Day });
        let day = day.or(today).or(self.discourse.day.filter(|_| clause.is_we));
        let range = clause.core..self.tail(clause.rest());
        if clause.is(Class::Introduce) {
            self.introduction(clause, range, day);
        } else if let Some((kind, others, is_sure)) = self.meeting(clause) {
            let companions = match clause.is_we && others.is_empty() {
                true if self.discourse.companions.is_empty() => Vec::from_iter(self.only_other()),
                true => self.discourse.companions.clone(),
                false => Vec::new(),
            };
            let people = [&clause.subject[..], &others, &companions].concat();
            if is_sure || clause.subject.len() > 1 {
                self.discourse.cast.vouch(&people);
            }
            // A decision is told in the clause that follows it.
            let end = if kind == InteractionKind::Decision {
                self.tail(clause.head + 1..self.length())
            } else {
                range.end
            };
            self.interaction(range.start..end, kind, &people, day);
        }
    }

    /// In "we agreed to meet on Friday", Friday is not when we agreed.
    fn is_dated_by_own(&self, clause: &Clause) -> bool {
        let first = self.dates_in(&clause.range).next().map_or(0, |date| date.range.start);
        clause.verb.joint != Some(InteractionKind::Decision)
            || !self.tokens.any(clause.head..first, |token| {
                token.among(&["to", "that", ":"])
                    || token.is("on") && token.span.end + 1 < self.tokens.at(first).span.start
            })
    }

    fn interaction(
        &mut self,
        range: Range<usize>,
        kind: InteractionKind,
        people: &[Ref],
        day: Option<Day>,
    ) {
        let others = people
            .iter()
            .copied()
            .filter(|who| !matches!(who, Ref::Author | Ref::Unknown))
            .collect_vec();
        let has_owner =
            people.contains(&if self.message.author == kith_domain::record::Author::Owner {
                Ref::Author
            } else {
                Ref::Addressee
            });
        if others.is_empty() || !has_owner {
            return;
        }
        let proposal = self.quoting(ProposalKind::Interaction, range).map(|proposal| Proposal {
            interaction: Some(kind),
            channel: (kind == InteractionKind::Visit).then_some(Channel::InPerson),
            participants: people.iter().filter_map(|who| who.id()).unique().collect(),
            occurred_at: day.map(|day| day.to_string()),
            ..proposal
        });
        self.discourse.companions = others;
        self.discourse.day = day;
        self.propose(proposal);
    }

    /// "I know Ana through Bo".
    fn go_between(&mut self, clause: &Clause) -> Option<()> {
        let is_stated = clause.verb.lemma == "meet" && clause.happened()
            || clause.verb.lemma == "know" && clause.tense == Tense::Present && !clause.is_negated;
        let (by, end) =
            self.people_after(clause.rest(), &["through", "via"]).filter(|_| is_stated)?;
        let ([one, ..], [by]) = (&clause.subject[..], &by[..]) else { return None };
        let one = if clause.subject.contains(&Ref::Author) { Ref::Author } else { *one };
        let proposal = self.relation(clause.core..end, one, Predicate::IntroducedBy, *by);
        self.propose(proposal).then_some(())
    }

    /// "Ana introduced me to Bo": I was introduced by Ana.
    fn introduction(
        &mut self,
        clause: &Clause,
        range: Range<usize>,
        day: Option<Day>,
    ) -> Option<()> {
        let met = self.people_after(clause.rest(), &["to", "with"]);
        let by = self.people_after(clause.rest(), &["by"]);
        let (introducers, introduced) = if clause.is_passive {
            (by?.0, clause.subject.clone())
        } else {
            (clause.subject.clone(), self.object(clause)?.0)
        };
        let is_to_someone = clause
            .rest()
            .any(|at| self.tokens.at(at).is("to") && super::role_at(self.tokens, at + 2).is_some());
        let met = met.map(|(people, _)| people).or((introduced.len() > 1
            || self.tokens.at(clause.head + 1).is("us")
            || is_to_someone)
            .then(Vec::new))?;
        let people = [&introducers[..], &introduced, &met].concat();
        if clause.verb.lemma == "introduce" {
            self.discourse.cast.vouch(&[&introducers[..], &introduced].concat());
        }
        let is_to_author = met.contains(&Ref::Author);
        for (one, by) in introduced
            .iter()
            .filter(|_| !is_to_author)
            .chain(is_to_author.then_some(&Ref::Author))
            .cartesian_product(&introducers)
        {
            let proposal = self.relation(range.clone(), *one, Predicate::IntroducedBy, *by);
            self.propose(proposal);
        }
        if self.tokens.any(range.clone(), |token| token.shape == Shape::Capital) {
            self.discourse.cast.vouch(&met);
        }
        self.interaction(range, InteractionKind::Introduction, &people, day);
        Some(())
    }

    /// "Coffee with Ana this morning", with no verb; or "the call with Ana went well".
    pub(super) fn bare_events(&mut self, clauses: &[Clause]) -> Option<()> {
        self.first_or_last_day();
        let tokens = self.tokens;
        let with = tokens.find(1..7, |token| token.is("with"))?;
        let is_subject = |clause: &&Clause| clause.head > with && clause.core < with;
        let is_lead = |at: usize| {
            self.phrase_at(at).is_none()
                && !tokens.at(at).is_auxiliary()
                && !tokens.at(at).among(&["no", "next", "for", "to", "prep", "about", "before"])
                && (tokens.at(at).forms() == 0
                    || tokens.at(at).has(Class::Event)
                    || tokens.at(at).word.is_noun() && !tokens.at(at).has(Class::Task))
        };
        let kind = self.event_noun(with - 1..with).filter(|_| {
            (0..with).all(is_lead) && !tokens.at(0).among(&["call", "talk", "chat", "walk", "sync"])
                || with == 1
        })?;
        let (people, end) = self.people_at(with + 1, self.length())?;
        let limit = self.tail(end..self.length());
        let date = self.dates_in(&(0..limit)).next();
        let is_past = date.is_some_and(|date| {
            tokens.any(date.range.clone(), |token| {
                token.among(&["today", "yesterday", "last", "ago", "morning", "earlier"])
                    && !tokens.any(date.range.clone(), |token| token.is("tomorrow"))
            })
        });
        let is_fresh = tokens.any(0..with, |token| token.among(&["off", "back"]));
        let is_over = is_fresh
            || match clauses.iter().find(is_subject) {
                Some(clause) => {
                    clause.happened()
                        && !clause.verb.is_any(&[Class::Cancel, Class::Switch])
                        && !clause.is_passive
                }
                None => {
                    is_past
                        && !tokens.any(end..limit, |token| token.is("at") && tokens.at(0).is_word())
                        || date.is_none()
                            && tokens.any(0..with, |token| {
                                token.among(&[
                                    "great",
                                    "good",
                                    "lovely",
                                    "nice",
                                    "long",
                                    "productive",
                                ])
                            })
                }
            };
        let today = self
            .calendar
            .today
            .filter(|_| is_fresh && tokens.at(0).is("just"))
            .map(|date| Day { date, precision: Precision::Day });
        let day = date.and_then(|date| date.readings).map(|readings| readings.past).or(today);
        is_over.then_some(())?;
        self.discourse.cast.vouch(&people);
        self.interaction(0..limit, kind, &[&[Ref::Author], &people[..]].concat(), day);
        Some(())
    }
}

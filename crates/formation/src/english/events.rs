//! What people did together: meetings, calls, visits, introductions, decisions and quarrels.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::record::{Channel, InteractionKind, Predicate};

use super::{Sentence, cast::Ref, clauses::Clause};
use crate::{
    Proposal, ProposalKind,
    dates::{Day, Precision},
    lexicon::{Class, form},
    token::Shape,
};

/// An interaction's kind, the people in it besides the subject, and whether only people fit there.
type Meeting = (InteractionKind, Vec<Ref>, bool);

impl Sentence<'_> {
    /// The noun for an event that comes last before "with", or within a few words.
    fn event_noun(&self, range: Range<usize>) -> Option<InteractionKind> {
        let end = self
            .tokens
            .find(range.clone(), |token| token.among(&["with", "about", "over", "to"]))
            .unwrap_or(range.end);
        let kinds =
            (range.start..end.min(range.start + 8)).filter_map(|at| self.tokens.at(at).word.event);
        kinds.max_by_key(|kind| *kind != InteractionKind::Meeting)
    }

    fn meeting(&self, clause: &Clause) -> Option<Meeting> {
        use InteractionKind::{Call, Decision, Disagreement, Message, Trip, Visit};
        let (tokens, rest, verb) = (self.tokens, clause.rest(), clause.verb);
        let next = tokens.at(clause.head + 1);
        let is_group = clause.subject.len() > 1 || clause.is_we;
        let with = |prepositions: &[&str]| {
            self.people_after(rest.clone(), prepositions).map(|(people, _)| people)
        };
        let company = || with(&["with"]).or(is_group.then(Vec::new));
        let is_remote = rest.clone().any(|at| {
            tokens.at(at).word.event == Some(Call)
                && (tokens.before(at).among(&["on", "over", "by", "the", "a", "video"]))
        });
        let spoken = |kind| if is_remote && kind == InteractionKind::Meeting { Call } else { kind };
        if let Some((kind, (people, end))) = verb.meeting.zip(self.object(clause)) {
            let after = tokens.at(end);
            // "Called Ana a genius" is no call, and "emailed Ana the file" is told for the file.
            let has_more = after.has(Class::Determiner) && self.date_at(end).is_none()
                || after.has(Class::Possessive);
            let is_sighting = verb.lemma == "see"
                && (after.is_form(form::BASE | form::THIRD | form::PAST)
                    && self.date_at(end).is_none()
                    || after.is("on") && self.date_at(end + 1).is_none());
            return (!has_more && !is_sighting && !clause.is_passive).then(|| {
                (spoken(kind), people, verb.is(Class::Meet) || kind == Call && verb.lemma != "call")
            });
        }
        let visited = (rest.start..rest.end.min(rest.start + 4)).find(|at| {
            tokens.at(*at).among(&["see", "visit"]) && tokens.before(*at).among(&["to", "and"])
        });
        let hosts = || {
            rest.clone().filter(|at| tokens.at(*at).among(&["at", "to", "by", "round"])).find_map(
                |at| {
                    self.phrase_at(at + 1).filter(|phrase| {
                        phrase.is_possessor
                            && (!tokens.at(phrase.range.end + 1).is_content()
                                || self.date_at(phrase.range.end + 1).is_some()
                                || tokens.at(phrase.range.end + 1).among(&[
                                    "house",
                                    "place",
                                    "flat",
                                    "apartment",
                                ]))
                    })
                },
            )
        };
        let is_guest = clause.subject.iter().all(|who| matches!(who, Ref::Entity(_)));
        match () {
            () if verb.is(Class::Encounter) && next.is("into") => {
                Some((InteractionKind::Meeting, self.people_at(clause.head + 2, rest.end)?.0, true))
            }
            () if visited.is_some()
                && (verb.is_any(&[Class::DropIn, Class::Outing])
                    || ["drive", "fly"].contains(&verb.lemma)) =>
            {
                let hosts = self.people_at(visited? + 1, rest.end).map(|(people, _)| people);
                Some((Visit, hosts.or((verb.lemma == "come").then(|| vec![Ref::Author]))?, false))
            }
            () if verb.is(Class::DropIn)
                && is_guest
                && next.among(&["over", "round", "around", "by", "in"])
                && (verb.lemma != "come" || !next.is("in"))
                || verb.lemma == "visit" && is_guest && !next.is_content() =>
            {
                Some((Visit, vec![Ref::Author], verb.is(Class::DropIn)))
            }
            () if verb.meeting.is_some_and(|kind| [Call, Message].contains(&kind))
                && is_guest
                && (self.past_asides(clause.head + 1) >= rest.end
                    || tokens
                        .at(self.past_asides(clause.head + 1))
                        .among(&["to", "about", ",", "and"])) =>
            {
                Some((verb.meeting?, vec![Ref::Author], false))
            }
            () if verb.joint == Some(Decision) => {
                let is_settled = is_group && !next.is("with")
                    || with(&["with"]).is_some()
                        && (verb.lemma != "agree"
                            || tokens
                                .any(rest.clone(), |token| token.among(&["to", "that", "on"])));
                Some((
                    Decision,
                    company().filter(|_| {
                        is_settled
                            && (verb.lemma != "settle" || next.among(&["on", "it"]))
                            && (verb.lemma != "pick"
                                || !tokens.any(rest.clone(), |token| token.is("up")))
                    })?,
                    false,
                ))
            }
            () if verb.joint.is_some() => {
                let particle = match verb.lemma {
                    "catch" => Some("up"),
                    "hang" | "fall" => Some("out"),
                    "sit" => Some("down"),
                    _ => None,
                };
                let listeners = ["talk", "speak", "chat"]
                    .contains(&verb.lemma)
                    .then(|| with(&["to"]))
                    .flatten();
                let others = listeners.or_else(|| with(&["with"])).or_else(|| {
                    hosts().filter(|_| verb.joint == Some(Visit)).map(|host| host.who.clone())
                });
                let is_mutual = is_group
                    && verb.joint != Some(Visit)
                    && (!clause.is_we
                        || verb.joint == Some(Disagreement)
                        || self.discourse.companions.is_empty());
                let is_long_ago = verb.lemma == "meet"
                    && others.is_none()
                    && self.date_of(clause).is_none_or(|day| day.precision != Precision::Day)
                    && clause.is_we;
                (particle
                    .is_none_or(|word| next.is(word) || verb.lemma == "sit" && others.is_some())
                    && !is_long_ago)
                    .then_some(())?;
                Some((
                    spoken(verb.joint?),
                    others.or(is_mutual.then(Vec::new))?,
                    verb.joint != Some(Trip) && verb.joint != Some(Visit),
                ))
            }
            () if verb.is(Class::Outing)
                || ["have", "hold", "do", "get", "take", "host", "be", "finish", "hop", "jump"]
                    .contains(&verb.lemma) =>
            {
                let noun = self.event_noun(rest.clone());
                let is_outing = verb.is(Class::Outing)
                    && with(&["with"]).is_some()
                    && (verb.lemma != "go" || !next.is("with"));
                if let Some(host) = hosts().filter(|_| verb.lemma == "go" || noun.is_some()) {
                    return Some((Visit, host.who.clone(), false));
                }
                let is_away = verb.lemma == "go"
                    && tokens.any(rest.clone(), |token| {
                        token.has(Class::Place)
                            || token.among(&["camping", "hiking", "skiing", "away"])
                    });
                let is_journey = verb.lemma == "go"
                    && next.is("to")
                    && tokens.at(clause.head + 2).shape == Shape::Capital
                    && self.date_of(clause).is_some_and(|day| day.precision != Precision::Day);
                let is_away = is_away || is_journey;
                // "Took Ana to lunch".
                if let Some((guests, end)) =
                    self.object(clause).filter(|_| ["take", "have", "host"].contains(&verb.lemma))
                {
                    let is_out = tokens.at(end).among(&["out", "over", "round"])
                        && verb.lemma != "take"
                        || tokens.spell(end, "out for");
                    let meal = self
                        .event_noun(
                            tokens.skip(end, |token| token.among(&["out", "to", "for"]))..rest.end,
                        )
                        .filter(|_| !tokens.at(end).is_content());
                    return Some((
                        meal.or(is_out.then_some(InteractionKind::Meeting))?,
                        guests,
                        true,
                    ));
                }
                let is_treat = ["get", "have"].contains(&verb.lemma)
                    && next.is_content()
                    && !next.word.is_ordinary()
                    && tokens.at(clause.head + 2).is("with");
                let is_outing = is_outing || is_treat;
                let kind = noun
                    .or(is_away.then_some(Trip))
                    .or(is_outing.then_some(InteractionKind::Meeting))?;
                let is_again = clause.is_we
                    && with(&["with"]).is_none()
                    && !self.discourse.companions.is_empty()
                    && kind != Disagreement;
                (!is_again).then_some((spoken(kind), company()?, noun.is_some()))
            }
            () => None,
        }
    }

    pub(super) fn event(&mut self, clause: &Clause, earlier: &[Clause]) {
        if clause.subject.len() > 1 && clause.subject.contains(&Ref::Author) {
            self.discourse.companions =
                clause.subject.iter().copied().filter(|who| *who != Ref::Author).collect();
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
        let day = day.or(self.discourse.day.filter(|_| clause.is_we));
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
        (self.discourse.companions, self.discourse.day) = (others, day);
        self.propose(proposal);
    }

    /// "Ana introduced me to Bo": I was introduced by Ana.
    fn introduction(
        &mut self,
        clause: &Clause,
        range: Range<usize>,
        day: Option<Day>,
    ) -> Option<()> {
        let (met, by) = (
            self.people_after(clause.rest(), &["to", "with"]),
            self.people_after(clause.rest(), &["by"]),
        );
        let (introducers, introduced) = if clause.is_passive {
            (by?.0, clause.subject.clone())
        } else {
            (clause.subject.clone(), self.object(clause)?.0)
        };
        let met = met
            .map(|(people, _)| people)
            .or((introduced.len() > 1 || self.tokens.at(clause.head + 1).is("us")).then(Vec::new))?;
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

//! Which clauses tell of people meeting, and who was there.

use std::ops::Range;

use kith_domain::record::InteractionKind;

use super::{Sentence, cast::Ref, clauses::Clause};
use crate::{
    dates::Precision,
    lexicon::{Class, form},
    token::Shape,
};

/// An interaction's kind, the people in it besides the subject, and whether only people fit there.
type Meeting = (InteractionKind, Vec<Ref>, bool);

impl Sentence<'_> {
    /// The noun for an event that comes last before "with", or within a few words.
    pub(super) fn event_noun(&self, range: Range<usize>) -> Option<InteractionKind> {
        let end = self
            .tokens
            .find(range.clone(), |token| token.among(&["with", "about", "over", "to"]))
            .unwrap_or(range.end);
        let kinds =
            (range.start..end.min(range.start + 8)).filter_map(|at| self.tokens.at(at).word.event);
        kinds.max_by_key(|kind| *kind != InteractionKind::Meeting)
    }

    pub(super) fn meeting(&self, clause: &Clause) -> Option<Meeting> {
        use InteractionKind::{Call, Decision, Disagreement, Message, Trip, Visit};
        let tokens = self.tokens;
        let rest = clause.rest();
        let verb = clause.verb;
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
}

//! Decides whether a clause tells of people meeting, calling or visiting, and who took part.

use std::ops::Range;

use kith_domain::record::InteractionKind;

use crate::{
    dates::Precision,
    english::{
        clause::Clause,
        entities::Referent,
        phrase::{PeopleList, Phrase},
        sentence::Sentence,
    },
    lexicon::{Class, form},
    text::token::Shape,
};

/// An interaction that a clause tells of.
pub struct Meeting {
    pub kind: InteractionKind,
    /// The people in it besides the clause's subject.
    pub others: Vec<Referent>,
    /// Only people fit these words, so an unknown name in them is a person's. That is so for "met
    /// Tove", and not for "visited Tove".
    pub confirms_people: bool,
}

impl Meeting {
    fn new(kind: InteractionKind, others: Vec<Referent>, confirms_people: bool) -> Meeting {
        Meeting { kind, others, confirms_people }
    }
}

/// Whether a clause's subject is several people.
fn has_group_subject(clause: &Clause) -> bool {
    clause.subject.len() > 1 || clause.is_we
}

impl Sentence<'_> {
    /// The interaction that a noun names in the first few words of a range, before any "with",
    /// "about", "over" or "to". A more specific kind wins over a meeting, so "a catch-up call" is a
    /// call.
    pub fn event_noun(&self, range: Range<usize>) -> Option<InteractionKind> {
        let end = self
            .tokens
            .find(range.clone(), |token| token.among(&["with", "about", "over", "to"]))
            .unwrap_or(range.end);
        let kinds =
            (range.start..end.min(range.start + 8)).filter_map(|at| self.tokens.at(at).word.event);
        kinds.max_by_key(|kind| *kind != InteractionKind::Meeting)
    }

    /// The interaction in a clause, by the first rule that fits its verb.
    pub fn meeting(&self, clause: &Clause) -> Option<Meeting> {
        use InteractionKind::{Call, Decision, Message, Visit};
        let tokens = self.tokens;
        let rest = clause.rest();
        let verb = clause.verb;
        let next = tokens.at(clause.head + 1);
        if let Some((kind, object)) = verb.meeting.zip(self.object(clause)) {
            return self.meeting_with_object(clause, kind, object);
        }
        let visited = (rest.start..rest.end.min(rest.start + 4)).find(|at| {
            tokens.at(*at).among(&["see", "visit"]) && tokens.before(*at).among(&["to", "and"])
        });
        let is_guest = clause.subject.iter().all(|who| matches!(who, Referent::Entity(_)));
        match () {
            // "Ran into Ana" is a meeting.
            () if verb.is(Class::Encounter) && next.is("into") => {
                let others = self.people_at(clause.head + 2, rest.end)?.people;
                Some(Meeting::new(InteractionKind::Meeting, others, true))
            }
            // "Went to see Ana" and "Ana came to visit" are visits.
            () if visited.is_some()
                && (verb.is_any(&[Class::DropIn, Class::Outing])
                    || ["drive", "fly"].contains(&verb.lemma)) =>
            {
                let hosts = self.people_at(visited? + 1, rest.end).map(|list| list.people);
                let hosts = hosts.or((verb.lemma == "come").then(|| vec![Referent::Author]))?;
                Some(Meeting::new(Visit, hosts, false))
            }
            // "Ana dropped by" and "Ana visited" are visits to the author.
            () if verb.is(Class::DropIn)
                && is_guest
                && next.among(&["over", "round", "around", "by", "in"])
                && (verb.lemma != "come" || !next.is("in"))
                || verb.lemma == "visit" && is_guest && !next.is_content() =>
            {
                Some(Meeting::new(Visit, vec![Referent::Author], verb.is(Class::DropIn)))
            }
            // "Ana called" and "Ana texted about the lease" were to the author.
            () if verb.meeting.is_some_and(|kind| [Call, Message].contains(&kind))
                && is_guest
                && (self.skip_adverbs_and_dates(clause.head + 1) >= rest.end
                    || tokens
                        .at(self.skip_adverbs_and_dates(clause.head + 1))
                        .among(&["to", "about", ",", "and"])) =>
            {
                Some(Meeting::new(verb.meeting?, vec![Referent::Author], false))
            }
            () if verb.joint == Some(Decision) => self.decision(clause),
            () if verb.joint.is_some() => self.joint_activity(clause),
            () if verb.is(Class::Outing)
                || ["have", "hold", "do", "get", "take", "host", "be", "finish", "hop", "jump"]
                    .contains(&verb.lemma) =>
            {
                self.outing(clause)
            }
            () => None,
        }
    }

    /// The people after a preposition in the rest of a clause.
    fn people_in_rest(&self, clause: &Clause, preposition: &str) -> Option<Vec<Referent>> {
        self.people_after(clause.rest(), &[preposition]).map(|list| list.people)
    }

    /// The people after "with". There need be none if the subject is several people.
    fn companions_in(&self, clause: &Clause) -> Option<Vec<Referent>> {
        self.people_in_rest(clause, "with").or(has_group_subject(clause).then(Vec::new))
    }

    /// Turns a meeting into a call if the clause says so: "met Ana on Zoom".
    fn call_if_remote(&self, clause: &Clause, kind: InteractionKind) -> InteractionKind {
        use InteractionKind::Call;
        let tokens = self.tokens;
        let is_remote = clause.rest().any(|at| {
            tokens.at(at).word.event == Some(Call)
                && (tokens.before(at).among(&["on", "over", "by", "the", "a", "video"]))
        });
        if is_remote && kind == InteractionKind::Meeting { Call } else { kind }
    }

    /// The person whose home a clause mentions: "at Ana's", "to Ana's place".
    fn host(&self, clause: &Clause) -> Option<&Phrase> {
        let tokens = self.tokens;
        clause.rest().filter(|at| tokens.at(*at).among(&["at", "to", "by", "round"])).find_map(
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
    }

    /// Reads "met Ana", "called Ana" or "saw Ana". "Saw Ana leave" and "saw Ana on TV" are not
    /// meetings.
    fn meeting_with_object(
        &self,
        clause: &Clause,
        kind: InteractionKind,
        object: PeopleList,
    ) -> Option<Meeting> {
        let PeopleList { people, end } = object;
        let tokens = self.tokens;
        let verb = clause.verb;
        let after = tokens.at(end);
        // "Called Ana a genius" is not a call, and "emailed Ana the file" is about the file.
        let has_more = after.has(Class::Determiner) && self.date_at(end).is_none()
            || after.has(Class::Possessive);
        let is_sighting = verb.lemma == "see"
            && (after.is_form(form::BASE | form::THIRD | form::PAST)
                && self.date_at(end).is_none()
                || after.is("on") && self.date_at(end + 1).is_none());
        let confirms_people =
            verb.is(Class::Meet) || kind == InteractionKind::Call && verb.lemma != "call";
        (!has_more && !is_sighting && !clause.is_passive)
            .then(|| Meeting::new(self.call_if_remote(clause, kind), people, confirms_people))
    }

    /// Reads "Ana and I decided to sell" or "I agreed with Ana on a price". "I agreed with Ana" is
    /// only an opinion, and "we picked up milk" is no decision.
    fn decision(&self, clause: &Clause) -> Option<Meeting> {
        let tokens = self.tokens;
        let rest = clause.rest();
        let verb = clause.verb;
        let next = tokens.at(clause.head + 1);
        let is_settled = has_group_subject(clause) && !next.is("with")
            || self.people_in_rest(clause, "with").is_some()
                && (verb.lemma != "agree"
                    || tokens.any(rest.clone(), |token| token.among(&["to", "that", "on"])));
        let others = self.companions_in(clause).filter(|_| {
            is_settled
                && (verb.lemma != "settle" || next.among(&["on", "it"]))
                && (verb.lemma != "pick" || !tokens.any(rest.clone(), |token| token.is("up")))
        })?;
        Some(Meeting::new(InteractionKind::Decision, others, false))
    }

    /// Reads a verb for something done together: "talked to Ana", "caught up with Ana", "Ana and I
    /// argued", "stayed at Ana's". "We met in 2010" tells how people came to know each other, and
    /// is left out.
    fn joint_activity(&self, clause: &Clause) -> Option<Meeting> {
        use InteractionKind::{Disagreement, Trip, Visit};
        let tokens = self.tokens;
        let verb = clause.verb;
        let next = tokens.at(clause.head + 1);
        let particle = match verb.lemma {
            "catch" => Some("up"),
            "hang" | "fall" => Some("out"),
            "sit" => Some("down"),
            _ => None,
        };
        let listeners = ["talk", "speak", "chat"]
            .contains(&verb.lemma)
            .then(|| self.people_in_rest(clause, "to"))
            .flatten();
        let others = listeners.or_else(|| self.people_in_rest(clause, "with")).or_else(|| {
            self.host(clause).filter(|_| verb.joint == Some(Visit)).map(|host| host.who.clone())
        });
        let is_mutual = has_group_subject(clause)
            && verb.joint != Some(Visit)
            && (!clause.is_we
                || verb.joint == Some(Disagreement)
                || self.discourse.companions.is_empty());
        let is_first_acquaintance = verb.lemma == "meet"
            && others.is_none()
            && self.date_of(clause).is_none_or(|day| day.precision != Precision::Day)
            && clause.is_we;
        (particle.is_none_or(|word| next.is(word) || verb.lemma == "sit" && others.is_some())
            && !is_first_acquaintance)
            .then_some(())?;
        let kind = verb.joint?;
        let others = others.or(is_mutual.then(Vec::new))?;
        Some(Meeting::new(self.call_if_remote(clause, kind), others, kind != Trip && kind != Visit))
    }

    /// Reads a general verb whose other words give the interaction: "had lunch with Ana", "went to
    /// Ana's", "went camping with Ana".
    fn outing(&self, clause: &Clause) -> Option<Meeting> {
        use InteractionKind::{Disagreement, Trip, Visit};
        let tokens = self.tokens;
        let rest = clause.rest();
        let verb = clause.verb;
        let next = tokens.at(clause.head + 1);
        let noun = self.event_noun(rest.clone());
        let is_outing = verb.is(Class::Outing)
            && self.people_in_rest(clause, "with").is_some()
            && (verb.lemma != "go" || !next.is("with"));
        if let Some(host) = self.host(clause).filter(|_| verb.lemma == "go" || noun.is_some()) {
            return Some(Meeting::new(Visit, host.who.clone(), false));
        }
        let is_away = verb.lemma == "go"
            && tokens.any(rest.clone(), |token| {
                token.has(Class::Place) || token.among(&["camping", "hiking", "skiing", "away"])
            });
        let is_journey = verb.lemma == "go"
            && next.is("to")
            && tokens.at(clause.head + 2).shape == Shape::Capital
            && self.date_of(clause).is_some_and(|day| day.precision != Precision::Day);
        let is_away = is_away || is_journey;
        // In "took Ana to lunch" and "had Ana over", the guests are the object.
        if let Some(PeopleList { people: guests, end }) =
            self.object(clause).filter(|_| ["take", "have", "host"].contains(&verb.lemma))
        {
            let is_out = tokens.at(end).among(&["out", "over", "round"]) && verb.lemma != "take"
                || tokens.spell(end, "out for");
            let meal = self
                .event_noun(tokens.skip(end, |token| token.among(&["out", "to", "for"]))..rest.end)
                .filter(|_| !tokens.at(end).is_content());
            return Some(Meeting::new(
                meal.or(is_out.then_some(InteractionKind::Meeting))?,
                guests,
                true,
            ));
        }
        // In "got ramen with Ana", an unknown word is taken for food.
        let is_treat = ["get", "have"].contains(&verb.lemma)
            && next.is_content()
            && !next.word.is_ordinary()
            && tokens.at(clause.head + 2).is("with");
        let is_outing = is_outing || is_treat;
        let kind =
            noun.or(is_away.then_some(Trip)).or(is_outing.then_some(InteractionKind::Meeting))?;
        // "We had coffee" after "I met Ana" is part of the same meeting.
        let is_again = clause.is_we
            && self.people_in_rest(clause, "with").is_none()
            && !self.discourse.companions.is_empty()
            && kind != Disagreement;
        let others = self.companions_in(clause).filter(|_| !is_again)?;
        Some(Meeting::new(self.call_if_remote(clause, kind), others, noun.is_some()))
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn a_past_meeting_has_its_kind_and_its_people() {
        check(&[
            ("I met Ana on Zoom.", "call: me, Ana; completed?"),
            ("I ran into Ana.", "meeting: me, Ana; completed?"),
            ("I went to see Ana.", "visit: me, Ana; completed?"),
            ("Ana dropped by.", "visit: Ana, me; completed?"),
            ("Ana texted about the lease.", "message: Ana, me; completed?"),
            ("I agreed with Ana on a price.", "decision: me, Ana"),
            ("I agreed with Ana.", ""),
            ("I stayed at Ana's.", "visit: me, Ana; completed?"),
            ("I went camping with Ana.", "trip: me, Ana; completed?"),
            ("I took Ana to lunch.", "meeting: me, Ana; completed?"),
            ("I got ramen with Ana.", "meeting: me, Ana; completed?"),
            ("I saw Ana on TV.", "completed?"),
            ("The call with Ana was great.", "call: me, Ana"),
            ("Great lunch with Ana.", "meeting: me, Ana"),
        ]);
    }
}

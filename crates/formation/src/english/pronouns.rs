//! Pronouns. One binds only to someone in the same message, and only if nobody else fits as well.

use std::ops::Range;

use itertools::Itertools;

use super::{
    Sentence,
    cast::{Ref, Sureness},
    people::Phrase,
};
use crate::lexicon::{Class, Gender, form};

/// How many sentences back a pronoun reaches.
const REACH: usize = 3;

#[derive(Clone, Copy)]
pub struct Seen {
    who: Ref,
    sentence: usize,
    /// The token after the phrase.
    end: usize,
    is_subject: bool,
    is_possessor: bool,
    /// After "with" or "to", where a person is likely even if the name is not known.
    is_company: bool,
}

impl Sentence<'_> {
    pub(super) fn notice(&mut self, phrase: &Phrase) {
        let sentence = self.number;
        let end = phrase.range.end;
        let is_possessor = phrase.is_possessor;
        let is_subject = !is_possessor && (self.verb_follows(end) || self.tokens.at(end).is("'s"));
        let is_company =
            is_subject || self.tokens.before(phrase.range.start).among(&["with", "to", "met"]);
        self.discourse.seen.retain(|seen| seen.sentence + REACH >= sentence);
        for who in phrase.who.iter().copied().filter(|_| !phrase.is_predicate) {
            if self
                .discourse
                .cast
                .get(who)
                .is_some_and(|entity| entity.sureness > Sureness::Doubtful)
            {
                self.discourse.seen.push(Seen {
                    who,
                    sentence,
                    end,
                    is_subject,
                    is_possessor,
                    is_company,
                });
            }
        }
    }

    /// The one other person whom the message has lately spoken of, if there is just one.
    pub(super) fn only_other(&self) -> Option<Ref> {
        let seen =
            self.discourse.seen.iter().filter(|seen| !seen.is_possessor).map(|seen| seen.who);
        let sure = seen.clone().filter(|who| self.is_sure(&[*who])).all_equal_value();
        sure.ok().or_else(|| seen.clone().all_equal_value().ok())
    }

    /// The same, but they may be only someone's owner, as in "Ana's ladder".
    pub(super) fn only_named(&self) -> Option<Ref> {
        let here = self.discourse.seen.iter().filter(|seen| seen.sentence == self.number);
        here.map(|seen| seen.who).all_equal_value().ok()
    }

    /// The bytes of each phrase for a particular thing, which a later "it" may stand for.
    pub(super) fn things(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let tokens = self.tokens;
        let is_noun = |at: &usize| {
            let token = tokens.at(*at);
            token.is_content()
                && token.bar.is_none()
                && self.date_at(*at).is_none()
                && !token.is_form(form::PAST)
        };
        let thing = |at: usize| {
            let owner = self.phrase_at(at).filter(|phrase| phrase.is_possessor);
            let is_led = tokens.at(at).word.is_any(&[Class::Determiner, Class::Possessive])
                && !tokens.at(at).is("that")
                && self.phrase_at(at).is_none();
            let noun = owner
                .map(|owner| owner.range.end + 1)
                .or(is_led.then_some(at + 1))
                .filter(is_noun)?;
            Some(tokens.span(&(at..(noun..range.end).find(|at| !is_noun(at)).unwrap_or(range.end))))
        };
        range.clone().filter_map(thing).collect()
    }

    pub(super) fn pronoun(&mut self, at: usize) -> Option<Vec<Ref>> {
        let token = self.tokens.at(at);
        let gender = match &*token.text {
            "i" | "me" | "my" | "myself" | "we" | "us" | "our" => return Some(vec![Ref::Author]),
            "you" | "your" => {
                return Some(vec![if self.message.has_addressee() {
                    Ref::Addressee
                } else {
                    Ref::Unknown
                }]);
            }
            "he" | "him" | "his" => Gender::Male,
            "she" | "her" => Gender::Female,
            "they" | "them" | "their" => return Some(self.they(at)),
            _ => return None,
        };
        let who = self.antecedent(at, gender);
        if let Some(entity) = who.and_then(|who| self.discourse.cast.get_mut(who)) {
            entity.gender = Some(gender);
            entity.sureness = Sureness::Sure;
            entity.may_be_a_word = false;
        }
        Some(vec![who.unwrap_or(Ref::Unknown)])
    }

    /// The people of the last sentence that had any, if they were its subject. A lone person
    /// counts only if nothing says "he" or "she" of them.
    fn they(&self, at: usize) -> Vec<Ref> {
        let seen = &self.discourse.seen;
        let last = seen.iter().filter(|one| {
            Some(one.sentence) == seen.last().map(|last| last.sentence)
                && one.sentence + 1 >= self.number
        });
        let people = last.clone().map(|one| one.who).dedup().collect_vec();
        let is_neutral = |who: &Ref| {
            self.discourse.cast.get(*who).is_some_and(|entity| {
                entity.gender.is_none() && entity.name.is_some() && entity.mark.is_some()
            })
        };
        let is_subject = last.clone().any(|one| one.is_subject) && !self.tokens.at(at).is("them");
        match &people[..] {
            [only] if is_neutral(only) && is_subject && self.discourse.company.is_none() => people,
            [_, _]
                if self.is_sure(&people)
                    && !last.clone().any(|one| one.is_possessor)
                    && !self.tokens.at(at).is("them") =>
            {
                people
            }
            _ => vec![Ref::Unknown],
        }
    }

    fn antecedent(&self, at: usize, gender: Gender) -> Option<Ref> {
        let token = self.tokens.at(at);
        let tokens = self.tokens;
        let gender_of = |who: Ref| self.discourse.cast.get(who).and_then(|entity| entity.gender);
        let is_here = |seen: &Seen| seen.sentence == self.number;
        let is_object = token.is("him") || token.is("her") && !tokens.at(at + 1).is_content();
        // In "Ana asked her", she is not Ana.
        let subject = self.discourse.seen.last().filter(|seen| {
            is_here(seen)
                && seen.is_subject
                && !(seen.end..at).any(|word| {
                    let is_infinitive =
                        tokens.before(word).is("to") && tokens.at(word).is_content();
                    is_infinitive || tokens.at(word).among(&["i", "we", "and", ","])
                })
        });
        let barred = subject.filter(|_| is_object).map(|seen| seen.who);
        let fitting = self.discourse.seen.iter().filter(|seen| {
            Some(seen.who) != barred && gender_of(seen.who).is_none_or(|known| known == gender)
        });
        let latest = fitting.clone().next_back()?.sentence;
        let near = fitting.filter(|seen| seen.sentence == latest).collect_vec();
        let only = |test: &dyn Fn(&Seen) -> bool| {
            near.iter().filter(|seen| test(seen)).map(|seen| seen.who).all_equal_value().ok()
        };
        let follows_speech = tokens.any(at.saturating_sub(3)..at, |token| {
            token.word.is_any(&[Class::Say, Class::Promise, Class::Offer])
        });
        let is_own_clause =
            latest == self.number && (follows_speech || token.has(Class::Possessive) && !is_object);
        let last = near.last().map(|seen| seen.who).filter(|who| gender_of(*who).is_some());
        only(&|_| true)
            .or_else(|| only(&|seen| !seen.is_possessor))
            .or_else(|| only(&|seen| seen.is_subject && is_own_clause))
            .or_else(|| {
                only(&|seen| gender_of(seen.who).is_some()).filter(|who| Some(*who) == last)
            })
            .or_else(|| only(&|seen| self.is_sure(&[seen.who]) || seen.is_company))
    }
}

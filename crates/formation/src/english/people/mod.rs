//! Finds the phrases of a sentence that refer to people, from left to right.

mod lists;
mod name_phrases;
mod names;
mod organizations;
mod pronouns;
mod role_holders;
mod role_phrases;

use std::ops::Range;

use itertools::Itertools;

use super::{
    entities::{Confidence, Referent},
    phrase::{PersonName, Phrase},
    sentence::Sentence,
};
use crate::{
    dates::numbers::cardinal,
    lexicon::{Class, form},
    text::{
        roles::{RoleMatch, role_at},
        token::{Shape, Token},
    },
};

/// A description such as "from my running club" has fewer words than this after its preposition and
/// article.
const DESCRIPTION_WORDS: usize = 4;

impl Sentence<'_> {
    /// Fills `phrases`. In a chain such as "Ana's brother's wife", each role belongs to the person
    /// before it.
    pub fn find_people(&mut self) {
        let mut at = 0;
        while at < self.length() {
            let Some(mut phrase) = self.read_phrase(at) else {
                at += 1;
                continue;
            };
            while self.is_possessive(&phrase) {
                let anchor =
                    Some(if let [only] = phrase.who[..] { only } else { Referent::Unknown });
                phrase.is_possessor = true;
                let Some(owned) =
                    self.role_phrase(phrase.range.start, phrase.range.end + 1, anchor)
                else {
                    break;
                };
                self.discourse.entities.confirm_people(&phrase.who);
                self.remember_mention(&phrase);
                phrase = owned;
            }
            if !phrase.is_predicate && !phrase.is_possessor && phrase.aside.is_none() {
                self.extend_over_description(&mut phrase);
            }
            at = phrase.range.end.max(at + 1);
            self.remember_mention(&phrase);
            self.phrases.push(phrase);
        }
    }

    /// Reads the phrase that begins at a token: a role phrase, a pronoun or a name.
    pub fn read_phrase(&mut self, at: usize) -> Option<Phrase> {
        let token = self.tokens.at(at);
        if token.has(Class::Possessive)
            && !token.is("its")
            && role_at(self.tokens, at + 1).is_some()
        {
            let anchor = self
                .pronoun(at)
                .filter(|who| who.len() == 1)
                .map_or(Referent::Unknown, |who| who[0]);
            return self.role_phrase(at, at + 1, Some(anchor));
        }
        if token.is("whose") {
            let anchor = self
                .phrases
                .last()
                .filter(|last| last.range.end + 1 >= at && last.who.len() == 1)?
                .who[0];
            return self.role_phrase(at, at + 1, Some(anchor));
        }
        if token.among(&["his", "her"]) && self.tokens.at(at + 1).is("name") {
            return self.late_name(at);
        }
        if let Some(phrase) = self.role_after_have(at) {
            return Some(phrase);
        }
        // In "Instructor Ilse" the job is not part of the name, as a title such as "Dr." would be.
        let is_occupation =
            token.has(Class::Job) && !token.has(Class::Title) && token.shape == Shape::Capital;
        if is_occupation
            && self.tokens.at(at + 1).word.is_given_name()
            && self.tokens.at(at + 1).shape == Shape::Capital
        {
            return None;
        }
        if token.has(Class::Possessive) && !(token.is("her") && self.is_object_her(at)) {
            return None;
        }
        if token.has(Class::Pronoun) || token.is("her") {
            return self.pronoun(at).map(|who| Phrase::new(at..at + 1, who));
        }
        if token.among(&["a", "an", "the", "another"]) {
            return self.role_phrase(at, at + 1, None);
        }
        self.role_as_name(at).or_else(|| self.name_phrase(at))
    }

    /// Reads a named role after "have" or "got", as in "I have a sister called Ana".
    fn role_after_have(&mut self, at: usize) -> Option<Phrase> {
        let token = self.tokens.at(at);
        let before = self.tokens.before(at);
        let follows_have = before.word.lemma == "have" || before.is("got");
        let opens_role = token.among(&["a", "an"])
            || token.word.role.is_some()
            || cardinal(self.tokens, at).is_some();
        if !follows_have || !opens_role {
            return None;
        }
        let owner = self
            .phrases
            .last()
            .filter(|last| last.range.end + 3 > at && last.who.len() == 1)
            .map(|last| last.who[0])
            .or((at == 1 && self.discourse.subject.iter().all(|who| *who == Referent::Author))
                .then_some(Referent::Author));
        let words = at + usize::from(token.word.role.is_none());
        let is_named = role_at(self.tokens, words).is_some_and(|found| {
            !found.role.is_occupation
                && !self.names_after(found.words.end, found.role, true).is_empty()
        });
        self.role_phrase(at, words, Some(owner.filter(|_| is_named)?))
    }

    /// Reads "her name is Ana", which gives a name to someone who had only a role.
    fn late_name(&mut self, at: usize) -> Option<Phrase> {
        let PersonName { name, .. } =
            self.name_at(at + 3, true).filter(|_| self.tokens.at(at + 2).among(&["is", "'s"]))?;
        let who = self.pronoun(at)?;
        let named = self.named_entity(&name, Confidence::Sure);
        let entity =
            self.discourse.entities.get_mut(who[0]).filter(|entity| entity.name.is_none())?;
        entity.quote.end = named.quote.end;
        entity.name = named.name;
        entity.key = named.key;
        Some(Phrase::new(at..name.end, who))
    }

    /// Whether "her" is an object, as in "I told her", and not a possessive, as in "her book".
    /// After "owe", "promise", "ask" and "tell" it is always taken for the object.
    fn is_object_her(&self, at: usize) -> bool {
        let before = self.tokens.before(at);
        let next = self.tokens.at(at + 1);
        !next.is_content()
            || self.date_at(at + 1).is_some()
            || before.word.is_any(&[Class::Owe, Class::Promise, Class::Ask])
            || before.word.lemma == "tell"
    }

    /// The words that describe someone after one of the given `links` at a token: "running club" in
    /// "from my running club".
    pub fn description_at(&self, at: usize, links: &[&str]) -> Option<Range<usize>> {
        let tokens = self.tokens;
        let start = at + 1 + usize::from(tokens.at(at + 1).among(&["the", "my", "our"]));
        let is_part = |at: usize| {
            let token: &Token = tokens.at(at);
            let is_verb = token.is_form(form::THIRD | form::PAST)
                && token.shape == Shape::Lower
                && at > start;
            (token.is_content() || token.is("there") && at == start)
                && !is_verb
                && self.date_at(at).is_none()
                && (at == start || !token.word.is_given_name())
        };
        let end = (start..start + DESCRIPTION_WORDS).find(|at| !is_part(*at))?;
        (tokens.at(at).among(links) && end > start).then_some(start..end)
    }

    /// Extends a phrase over the words after it that still describe the person: "Ana, a nurse," or
    /// "Ana from the gym".
    fn extend_over_description(&mut self, phrase: &mut Phrase) {
        let tokens = self.tokens;
        let end = phrase.range.end;
        if tokens.at(phrase.range.start).has(Class::Pronoun) {
            return;
        }
        let comma = if tokens.before(end).is(",") { end - 1 } else { end };
        let close = tokens
            .find(comma + 1..self.length(), |token| token.is_break())
            .unwrap_or(self.length());
        let is_aside = tokens.at(comma).among(&[",", "("])
            && tokens.at(comma + 1).among(&["a", "an", "the", "our"])
            && !(comma + 2..close).any(|at| tokens.at(at).is_auxiliary());
        let is_occupation = self.job_noun_at(comma + 1).is_some()
            && role_at(tokens, comma + 2).is_none_or(|RoleMatch { words, .. }| {
                tokens.at(words.start).word.is_any(&[Class::Job, Class::Investor])
                    && !tokens.at(comma + 1).is("our")
                    || tokens.at(words.end).among(&["at", "of"])
            });
        if is_aside && is_occupation {
            self.discourse.entities.confirm_people(&phrase.who);
            phrase.aside = Some(comma + 1..close);
            phrase.range.end = close + usize::from(tokens.at(close).among(&[",", ")"]));
        } else if let Some(words) = self
            .description_at(end, &["from", "at", "in"])
            .filter(|words| self.verb_follows(words.end) && phrase.range.start == 0)
        {
            phrase.range.end = words.end;
            let named = phrase
                .who
                .iter()
                .exactly_one()
                .ok()
                .and_then(|who| self.discourse.entities.get_mut(*who));
            if let Some(entity) =
                named.filter(|entity| entity.name.is_some() && tokens.at(end).is("from"))
            {
                entity.description.get_or_insert(tokens.span(&words));
            }
        }
    }

    /// Whether the phrase is followed by a possessive "'s" ("Ana's car"), and not by one that means
    /// "is" or "has" ("Ana's moving").
    fn is_possessive(&self, phrase: &Phrase) -> bool {
        let mark = self.tokens.at(phrase.range.end);
        let next = self.tokens.at(phrase.range.end + 1);
        let is_verb = next.is_form(form::PARTICIPLE | form::GERUND) && !next.word.is_noun()
            || next.has(Class::Trait) && !next.word.is_noun()
            || next.has(Class::Keen);
        let is_link = is_verb
            || !next.is_content() && next.is_word()
            || self.tokens.spell(phrase.range.end + 1, "friends with")
            || next.is("been");
        mark.is("'s")
            && !self.tokens.at(phrase.range.start).has(Class::Pronoun)
            && (!is_link || next.among(&["only", "first", "other"]))
    }
}

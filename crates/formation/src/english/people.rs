//! The phrases of a sentence that refer to people.

use std::ops::Range;

use itertools::Itertools;

use super::{
    Sentence,
    cast::{Entity, Ref, Sureness},
};
use crate::{
    lexicon::{Class, form},
    token::{Shape, Token},
};

const DESCRIPTION_WORDS: usize = 4;

#[derive(Clone, Debug)]
pub struct Phrase {
    pub range: Range<usize>,
    /// Where a quote about them can begin: at the name, if there is one.
    pub core: usize,
    pub who: Vec<Ref>,
    /// It is what a subject is said to be.
    pub is_predicate: bool,
    /// It is the owner of what follows.
    pub is_possessor: bool,
    /// Words that say what they do: "Ana, a nurse at St Mary's," or "a nurse called Ana".
    pub aside: Option<Range<usize>>,
}

impl Phrase {
    pub fn new(range: Range<usize>, who: Vec<Ref>) -> Phrase {
        Phrase {
            core: range.start,
            range,
            who,
            is_predicate: false,
            is_possessor: false,
            aside: None,
        }
    }
}

impl Sentence<'_> {
    pub(super) fn find_people(&mut self) {
        let mut at = 0;
        while at < self.length() {
            let Some(mut phrase) = self.head(at) else {
                at += 1;
                continue;
            };
            while self.is_possessive(&phrase) {
                let anchor = Some(if let [only] = phrase.who[..] { only } else { Ref::Unknown });
                phrase.is_possessor = true;
                let Some(owned) =
                    self.role_phrase(phrase.range.start, phrase.range.end + 1, anchor)
                else {
                    break;
                };
                self.discourse.cast.vouch(&phrase.who);
                self.notice(&phrase);
                phrase = owned;
            }
            if !phrase.is_predicate && !phrase.is_possessor && phrase.aside.is_none() {
                self.describe(&mut phrase);
            }
            at = phrase.range.end.max(at + 1);
            self.notice(&phrase);
            self.phrases.push(phrase);
        }
    }

    pub(super) fn head(&mut self, at: usize) -> Option<Phrase> {
        let token = self.tokens.at(at);
        if token.has(Class::Possessive)
            && !token.is("its")
            && super::role_at(self.tokens, at + 1).is_some()
        {
            let anchor =
                self.pronoun(at).filter(|who| who.len() == 1).map_or(Ref::Unknown, |who| who[0]);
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
            return self.naming(at);
        }
        let has = |at: usize| {
            self.tokens.before(at).word.lemma == "have" || self.tokens.before(at).is("got")
        };
        if has(at)
            && (token.among(&["a", "an"])
                || token.word.role.is_some()
                || crate::dates::cardinal(self.tokens, at).is_some())
        {
            let owner = self
                .phrases
                .last()
                .filter(|last| last.range.end + 3 > at && last.who.len() == 1)
                .map(|last| last.who[0])
                .or((at == 1 && self.discourse.subject.iter().all(|who| *who == Ref::Author))
                    .then_some(Ref::Author));
            let words = at + usize::from(token.word.role.is_none());
            let is_named = super::role_at(self.tokens, words).is_some_and(|(role, head)| {
                !role.is_trade && !self.names_after(head.end, role, true).is_empty()
            });
            if let Some(phrase) = owner
                .filter(|_| is_named)
                .and_then(|owner| self.role_phrase(at, words, Some(owner)))
            {
                return Some(phrase);
            }
        }
        // In "Instructor Ilse" the trade is no part of the name, as a title such as "Dr." is.
        let is_trade =
            token.has(Class::Job) && !token.has(Class::Title) && token.shape == Shape::Capital;
        if is_trade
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
        self.kin_name(at).or_else(|| self.name_phrase(at))
    }

    /// "Her name is Ana" names someone who was only a role until then.
    fn naming(&mut self, at: usize) -> Option<Phrase> {
        let (name, _) =
            self.name_at(at + 3, true).filter(|_| self.tokens.at(at + 2).among(&["is", "'s"]))?;
        let who = self.pronoun(at)?;
        let named = self.named(&name, Sureness::Sure);
        let entity = self.discourse.cast.get_mut(who[0]).filter(|entity| entity.name.is_none())?;
        entity.quote.end = named.quote.end;
        entity.name = named.name;
        entity.key = named.key;
        Some(Phrase::new(at..name.end, who))
    }

    /// "I told her", and not "her book". After a verb of giving it is taken to be the receiver.
    fn is_object_her(&self, at: usize) -> bool {
        let before = self.tokens.before(at);
        let next = self.tokens.at(at + 1);
        !next.is_content()
            || self.date_at(at + 1).is_some()
            || before.word.is_any(&[Class::Owe, Class::Promise, Class::Ask])
            || before.word.lemma == "tell"
    }

    /// Whether a name directly follows another word with a capital, as in "Air Max" and "Storm Ciara".
    fn ends_a_longer_name(&self, at: usize) -> bool {
        let before = self.tokens.before(at);
        at > 1
            && before.shape == Shape::Capital
            && !self.tokens.at(at).starts_line
            && !self.tokens.before(at - 1).is_break()
            && before.word.role.is_none()
            && !before.word.is_grammar()
            && !before.has(Class::Place)
            && self.date_at(at - 1).is_none()
    }

    fn name_phrase(&mut self, at: usize) -> Option<Phrase> {
        let tokens = self.tokens;
        let before = self.tokens.before(at);
        let is_called = before.among(&["called", "named"]) && at >= 2 && {
            let noun = tokens.at(at - 2);
            noun.has(Class::Job)
                || noun.word.role.is_some()
                || noun.among(&[
                    "guy", "guys", "woman", "man", "lady", "bloke", "person", "someone", "people",
                ])
        };
        let is_presented = before.among(&["guy", "girl", "woman", "bloke", "lady"])
            && at >= 2
            && tokens.at(at - 2).is("this");
        let (name, mut sureness) = self.name_at(at, is_called || is_presented)?;
        // Only a person is "Ilse, who…".
        if tokens.spell(name.end, ", who") && sureness == Sureness::Possible {
            sureness = Sureness::Sure;
        }
        let is_pointed = before.among(&[
            "this",
            "that",
            "the",
            "other",
            "another",
            "different",
            "second",
            "same",
            "one",
        ]) && !(before.is("that")
            && at > 1
            && tokens.at(at - 2).forms() != 0
            && !tokens.at(at - 2).is_auxiliary());
        let is_owned = before.word.is_any(&[Class::Determiner, Class::Possessive])
            && !before.among(&["that", "her"])
            || before.is("'s");
        let is_pet = tokens.any(at.saturating_sub(2)..at, |token| {
            token.has(Class::Belonging) && token.word.role.is_none()
        }) && (before.has(Class::Belonging)
            || before.among(&["called", "named", ","]));
        let is_placed = before.among(&["at", "in", "into", "near", "on"])
            && !tokens.before(at - 1).has(Class::Encounter)
            && !tokens.at(name.end).is("'s")
            || before.word.is_any(&[Class::Join, Class::Leave, Class::Resign, Class::Establish])
            || before.among(&["to", "for", "from", "of"])
                && tokens.any(at.saturating_sub(3)..at, |token| {
                    token.word.is_any(&[
                        Class::Relocate,
                        Class::Work,
                        Class::Board,
                        Class::Resign,
                        Class::Founder,
                    ]) || token.among(&["trip", "flew", "went"])
                        || token.is("is") && before.is("from")
                });
        let is_noun_next = tokens.at(at).shape == Shape::Lower
            && tokens.at(name.end).word.is_noun()
            && tokens.at(name.end).forms() == 0
            && self.date_at(name.end).is_none();
        // With no capital to go by, a word is taken for a name only where people stand.
        let is_unlikely = tokens.at(at).shape == Shape::Lower
            && !(self.verb_follows(name.end)
                || tokens.at(name.end).among(&["'s", "and"])
                || before.among(&[
                    "with",
                    "to",
                    "from",
                    "by",
                    "and",
                    "into",
                    "alongside",
                    "under",
                    "",
                ])
                || tokens.spell(name.end, ", my"))
            && !before.word.is_any(&[
                Class::Meet,
                Class::MeetAny,
                Class::Say,
                Class::Ask,
                Class::Promise,
                Class::Offer,
                Class::Owe,
                Class::Deliver,
                Class::Introduce,
                Class::Tie,
                Class::Forget,
            ]);
        if sureness < Sureness::Sure && (is_owned || is_placed || is_noun_next || is_unlikely)
            || is_pet
            || self.ends_a_longer_name(at) && !is_called
            || is_placed && before.among(&["at", "in"])
        {
            sureness = Sureness::Doubtful;
        }
        if sureness == Sureness::Doubtful
            && tokens.at(at).shape == Shape::Lower
            && !self.verb_follows(name.end)
        {
            return None;
        }
        let start = if is_pointed {
            at - 1 - usize::from(at > 1 && tokens.at(at - 2).among(&["a", "the"]))
        } else {
            at
        };
        // "A man named Bo" is one phrase.
        let article = (at.saturating_sub(5)..at)
            .rfind(|word| tokens.at(*word).among(&["a", "an", "this", "someone"]));
        let start = article.filter(|_| is_called).unwrap_or(start);
        let mut entity = self.named(&name, sureness);
        // "Ravi uncle" is a way of saying his name.
        let mut end = name.end
            + usize::from(tokens.at(name.end).among(&["uncle", "aunty", "auntie", "ji", "san"]));
        let is_introduced = is_pointed
            || before.among(&["with", "not", "is", "as", "than", "and"])
            || before.word.is_any(&[Class::Meet, Class::MeetAny, Class::Promise, Class::Ask]);
        let description =
            self.description_at(end, &["from", "at", "in", "on", "the"]).filter(|words| {
                let is_trade = tokens.before(words.end).has(Class::Job)
                    || tokens.before(words.end).word.role.is_some();
                match &*tokens.at(end).text {
                    "the" => is_trade,
                    "from" => is_introduced || self.verb_follows(words.end),
                    _ => {
                        is_pointed
                            || self.verb_follows(words.end) && (start == 0 || before.is_break())
                            || before.is("not")
                    }
                }
            });
        if let Some(words) = description {
            entity.description = Some(tokens.span(&words));
            entity.mark = Some(self.text(&words).to_lowercase());
            end = words.end;
        } else if is_pointed {
            entity.mark = Some(format!("{}", tokens.at(at).span.start));
        }
        let entity = Entity { quote: tokens.span(&(start..name.end)), ..entity };
        Some(Phrase::new(start..end, vec![self.discourse.cast.enter(entity)]))
    }

    /// The words after a preposition that place someone, as in "from my running club".
    pub(super) fn description_at(&self, at: usize, links: &[&str]) -> Option<Range<usize>> {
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

    /// Takes in what follows a phrase and still describes the person.
    fn describe(&mut self, phrase: &mut Phrase) {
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
        let is_trade = self.trade_at(comma + 1).is_some()
            && super::role_at(tokens, comma + 2).is_none_or(|(_, words)| {
                tokens.at(words.start).word.is_any(&[Class::Job, Class::Investor])
                    && !tokens.at(comma + 1).is("our")
                    || tokens.at(words.end).among(&["at", "of"])
            });
        if is_aside && is_trade {
            self.discourse.cast.vouch(&phrase.who);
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
                .and_then(|who| self.discourse.cast.get_mut(*who));
            if let Some(entity) =
                named.filter(|entity| entity.name.is_some() && tokens.at(end).is("from"))
            {
                entity.description.get_or_insert(tokens.span(&words));
            }
        }
    }

    /// Whether "'s" after a phrase makes it an owner, and is not short for "is" or "has".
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

    pub(super) fn phrase_at(&self, at: usize) -> Option<&Phrase> {
        self.phrases.iter().find(|phrase| phrase.range.start == at)
    }

    /// The people of a list that ends with a phrase, and where the list begins.
    pub(super) fn group_ending(&self, last: usize) -> (Vec<Ref>, usize) {
        let mut first = last;
        while let Some(before) = first.checked_sub(1).map(|index| &self.phrases[index]) {
            let between = before.range.end..self.phrases[first].range.start;
            let is_joined =
                !self.tokens.any(between.clone(), |token| !token.among(&[",", "and", "&"]));
            let has_and = first < last || self.tokens.before(between.end).among(&["and", "&"]);
            // ", and" after a single phrase joins two clauses.
            let is_seam = first == last
                && between.len() == 2
                && !self.tokens.before(before.range.start).is(",");
            if between.is_empty()
                || is_seam
                || !is_joined
                || !has_and
                || before.is_predicate
                || before.is_possessor
            {
                break;
            }
            first -= 1;
        }
        // In "I met Ana and Bo was there", the list is not a subject.
        let lead = self.tokens.before(self.phrases[first].range.start);
        let is_object = lead.has(Class::Preposition) && !lead.has(Class::Subordinator)
            || lead.forms() != 0
                && !lead.word.is_any(&[Class::Know, Class::Doubt, Class::Filler])
                && !["say", "hear"].contains(&lead.word.lemma)
                && self.date_at(self.phrases[first].range.start.wrapping_sub(1)).is_none();
        let first = if is_object { last } else { first };
        (
            self.phrases[first..=last].iter().flat_map(|phrase| phrase.who.clone()).collect(),
            self.phrases[first].range.start,
        )
    }

    /// The people of a list that begins at a token and ends before `limit`, and where it ends.
    pub(super) fn people_at(&self, at: usize, limit: usize) -> Option<(Vec<Ref>, usize)> {
        let usable = |at: usize| {
            self.phrase_at(at)
                .filter(|phrase| !phrase.is_possessor && !phrase.is_predicate && at < limit)
        };
        let first = usable(at)?;
        let mut people = first.who.clone();
        let mut end = first.range.end;
        loop {
            let next = self.tokens.skip(end, |token| token.among(&[",", "and", "&"]));
            let is_listed = self.tokens.any(end..limit, |token| token.among(&["and", "&"]));
            let Some(more) = usable(next).filter(|_| next > end && is_listed) else {
                return Some((people, end));
            };
            people.extend(&more.who);
            end = more.range.end;
        }
    }
}

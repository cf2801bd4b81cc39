//! Reads a phrase that is built around a name, and judges from the words near it whether the name
//! is a person's: "met Ana" but not "flew to Lyon".

use std::ops::Range;

use crate::{
    english::{
        entities::{Confidence, Entity},
        phrase::{PersonName, Phrase},
        sentence::Sentence,
    },
    lexicon::Class,
    text::token::Shape,
};

impl Sentence<'_> {
    /// Reads a name at a token, with any words that single the person out: "the other Alex", "Alex
    /// from the board", "a man named Bo".
    pub fn name_phrase(&mut self, at: usize) -> Option<Phrase> {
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
        let PersonName { name, mut confidence } = self.name_at(at, is_called || is_presented)?;
        // Only a person can be followed by ", who".
        if tokens.spell(name.end, ", who") && confidence == Confidence::Possible {
            confidence = Confidence::Sure;
        }
        if self.is_unlikely_person(&name, confidence, is_called) {
            confidence = Confidence::Doubtful;
        }
        if confidence == Confidence::Doubtful
            && tokens.at(at).shape == Shape::Lower
            && !self.verb_follows(name.end)
        {
            return None;
        }
        let is_singled_out = self.is_singled_out(at);
        let start = if is_singled_out {
            at - 1 - usize::from(at > 1 && tokens.at(at - 2).among(&["a", "the"]))
        } else {
            at
        };
        // "A man named Bo" is one phrase.
        let article = (at.saturating_sub(5)..at)
            .rfind(|word| tokens.at(*word).among(&["a", "an", "this", "someone"]));
        let start = article.filter(|_| is_called).unwrap_or(start);
        let mut entity = self.named_entity(&name, confidence);
        // In "Ravi uncle" the second word is an honorific, not a role.
        let mut end = name.end
            + usize::from(tokens.at(name.end).among(&["uncle", "aunty", "auntie", "ji", "san"]));
        if let Some(words) = self.description_of_name(at, &(start..end), is_singled_out) {
            entity.description = Some(tokens.span(&words));
            entity.distinguisher = Some(self.text(&words).to_lowercase());
            end = words.end;
        } else if is_singled_out {
            entity.distinguisher = Some(format!("{}", tokens.at(at).span.start));
        }
        let entity = Entity { quote: tokens.span(&(start..name.end)), ..entity };
        Some(Phrase::new(start..end, vec![self.discourse.entities.add_or_merge(entity)]))
    }

    /// Whether the word before a name singles out one person of that name: "the other Alex", "that
    /// Alex". The "that" of "said that Alex" does not.
    fn is_singled_out(&self, at: usize) -> bool {
        let tokens = self.tokens;
        let before = self.tokens.before(at);
        before.among(&[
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
            && !tokens.at(at - 2).is_auxiliary())
    }

    /// Whether a name is more likely that of a thing, a place or a pet: "my Kindle", "in Paris",
    /// "our dog Max". `is_called` says that it follows words such as "a man called".
    fn is_unlikely_person(
        &self,
        name: &Range<usize>,
        confidence: Confidence,
        is_called: bool,
    ) -> bool {
        let at = name.start;
        let tokens = self.tokens;
        let before = self.tokens.before(at);
        let is_owned = before.word.is_any(&[Class::Determiner, Class::Possessive])
            && !before.among(&["that", "her"])
            || before.is("'s");
        let is_pet = tokens.any(at.saturating_sub(2)..at, |token| {
            token.has(Class::Belonging) && token.word.role.is_none()
        }) && (before.has(Class::Belonging)
            || before.among(&["called", "named", ","]));
        let is_placed = self.stands_as_place(name);
        let is_noun_next = tokens.at(at).shape == Shape::Lower
            && tokens.at(name.end).word.is_noun()
            && tokens.at(name.end).forms() == 0
            && self.date_at(name.end).is_none();
        let is_unlikely = tokens.at(at).shape == Shape::Lower && !self.stands_as_person(name);
        confidence < Confidence::Sure && (is_owned || is_placed || is_noun_next || is_unlikely)
            || is_pet
            || self.ends_a_longer_name(at) && !is_called
            || is_placed && before.among(&["at", "in"])
    }

    /// Whether a name stands where a place or an organization would: "at Acme", "joined Acme",
    /// "moved to Lyon".
    fn stands_as_place(&self, name: &Range<usize>) -> bool {
        let at = name.start;
        let tokens = self.tokens;
        let before = self.tokens.before(at);
        before.among(&["at", "in", "into", "near", "on"])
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
                })
    }

    /// Whether a name stands where people do: before a verb, after "with", or after a verb such as
    /// "met". A word in lower case needs this to count as a name.
    fn stands_as_person(&self, name: &Range<usize>) -> bool {
        let before = self.tokens.before(name.start);
        self.verb_follows(name.end)
            || self.tokens.at(name.end).among(&["'s", "and"])
            || before.among(&["with", "to", "from", "by", "and", "into", "alongside", "under", ""])
            || self.tokens.spell(name.end, ", my")
            || before.word.is_any(&[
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
            ])
    }

    /// Whether a name directly follows another capitalised word, as in "Air Max" and "Storm Ciara".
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

    /// The words after a name that tell the person from a namesake: "Alex from the board", "Wei the
    /// auditor". The name begins at `at`, and `phrase` is the phrase so far.
    fn description_of_name(
        &self,
        at: usize,
        phrase: &Range<usize>,
        is_singled_out: bool,
    ) -> Option<Range<usize>> {
        let tokens = self.tokens;
        let before = self.tokens.before(at);
        let Range { start, end } = *phrase;
        let is_introduced = is_singled_out
            || before.among(&["with", "not", "is", "as", "than", "and"])
            || before.word.is_any(&[Class::Meet, Class::MeetAny, Class::Promise, Class::Ask]);
        self.description_at(end, &["from", "at", "in", "on", "the"]).filter(|words| {
            let is_occupation = tokens.before(words.end).has(Class::Job)
                || tokens.before(words.end).word.role.is_some();
            match &*tokens.at(end).text {
                "the" => is_occupation,
                "from" => is_introduced || self.verb_follows(words.end),
                _ => {
                    is_singled_out
                        || self.verb_follows(words.end) && (start == 0 || before.is_break())
                        || before.is("not")
                }
            }
        })
    }
}

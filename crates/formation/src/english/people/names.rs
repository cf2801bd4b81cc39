//! Finds where a person's name begins and ends, whether or not it is written with capitals.

use std::ops::Range;

use itertools::Itertools;

use crate::{
    english::{
        entities::{Confidence, Entity},
        phrase::PersonName,
        sentence::Sentence,
    },
    lexicon::{Class, Gender, form},
    proposal::MentionKind,
    text::{
        calendar_words::is_calendar_word,
        token::{Shape, Token},
    },
};

/// A name is not extended once it has this many tokens.
const NAME_WORDS: usize = 5;
/// Endings that show a word to be English although the vocabulary lacks it.
const WORD_ENDINGS: [&str; 12] =
    ["ly", "tion", "ment", "ness", "ful", "less", "able", "ous", "ity", "ing", "ed", "ive"];

/// Whether a word is not in the vocabulary of ordinary words, and is not built like an English
/// word. "Tove" is unknown, and "gratefully" is not.
pub fn is_unknown_word(token: &Token) -> bool {
    let has_english_ending =
        token.text.len() > 5 && WORD_ENDINGS.iter().any(|ending| token.text.ends_with(ending));
    token.is_word()
        && !token.word.is_ordinary()
        && token.text.chars().count() > 1
        && (token.word.is_given_name() || !has_english_ending && token.forms() == 0)
}

/// Whether a word has a capital inside it, as products do: "DevTools", but not "McDonald" or
/// "O'Neil".
fn is_styled_as_product(word: &str) -> bool {
    let prefixes = ["Mc", "Mac", "De", "Di", "Du", "La", "Le", "Van", "Fitz", "Jo", "Ja", "Te"];
    let rest = prefixes.iter().find_map(|prefix| {
        word.strip_prefix(prefix).filter(|rest| rest.starts_with(char::is_uppercase))
    });
    let letters = rest.unwrap_or(word).chars();
    letters.tuple_windows().any(|(one, next)| one.is_lowercase() && next.is_uppercase())
}

/// Whether a word ends like an English plural. "Cashews" does, and "Matthias" does not.
pub fn looks_plural(token: &Token) -> bool {
    token.text.ends_with('s')
        && !token.word.is_given_name()
        && !["ias", "us", "is", "ys"].iter().any(|ending| token.text.ends_with(ending))
}

impl Sentence<'_> {
    /// Whether the next word from `at` on, apart from adverbs, is a finite verb.
    pub fn verb_follows(&self, at: usize) -> bool {
        let next = self.tokens.at(self
            .tokens
            .skip(at, |token| token.has(Class::Adverb) || token.among(&["never", "no", "longer"])));
        next.is_auxiliary() || next.is_form(form::THIRD | form::PAST) && next.shape == Shape::Lower
    }

    /// Whether a token is where any word would have a capital, such as at the start of a sentence
    /// or a line.
    fn is_opening(&self, at: usize) -> bool {
        at == 0
            || self.tokens.at(at).starts_line
            || self.tokens.before(at).shape == Shape::Mark
                && !self.tokens.before(at).among(&[",", "(", "&", ";", "—", "–"])
    }

    /// Whether a word such as "May" or "Will" stands as a name. It does as a subject ("May Chen
    /// works here") or as the object of a verb such as "met".
    fn stands_as_name(&self, at: usize) -> bool {
        let next = self.tokens.at(at + 1);
        let end = at + 1 + usize::from(next.shape == Shape::Capital && is_unknown_word(next));
        let before = self.tokens.before(at);
        let is_subject = self.verb_follows(end) && !self.tokens.at(end).is_form(form::BASE);
        let is_object = before.is("with")
            || before.word.is_any(&[
                Class::Meet,
                Class::MeetAny,
                Class::Promise,
                Class::Ask,
                Class::Owe,
            ]);
        self.tokens.at(at).shape == Shape::Capital
            && !before.has(Class::Determiner)
            && (is_subject && !before.has(Class::Preposition) || is_object)
    }

    /// Whether a word is followed by what can only be its object, which makes it a verb: "Mark the
    /// boxes", "Chase them". "Ana the plumber" describes a person instead.
    fn has_object_after(&self, at: usize) -> bool {
        let next = self.tokens.at(at + 1);
        let starts_object = next.word.is_any(&[Class::Determiner, Class::Possessive])
            || next.among(&["it", "them", "me", "us", "him"]);
        starts_object
            && !self.verb_follows(at + 1)
            && self.date_at(at + 1).is_none()
            && !self.tokens.any(at + 2..at + 5, |token| token.word.role.is_some())
    }

    /// How certain it is that a token begins a name, or `None` if it cannot. `is_expected` says
    /// that a role or a word such as "called" comes before it.
    fn first_name_word(&self, at: usize, is_expected: bool) -> Option<Confidence> {
        let token = self.tokens.at(at);
        let next = self.tokens.at(at + 1);
        let has_inner_capital = token.shape == Shape::Capital && !self.is_opening(at);
        let is_lone_month = self
            .date_at(at)
            .is_some_and(|date| date.range.len() == 1 && token.word.is_given_name());
        let is_date = self.date_at(at).is_some() && !(is_lone_month && is_expected);
        let is_other_word = token.is("may") && !self.stands_as_name(at)
            || self.is_opening(at) && self.has_object_after(at);
        if !token.is_word() || is_date || is_other_word && !is_expected {
            None
        } else if token.word.is_given_name() && token.word.is_ordinary() {
            // A name that is also a word, such as "Mark" or "Grace", needs a capital inside the
            // sentence, a role before it, or the position of a subject.
            let is_subject = self.verb_follows(at + 1) && !next.is_form(form::BASE)
                || token.shape == Shape::Capital
                    && (!token.has(Class::Modal) || self.stands_as_name(at))
                    && (next.among(&[",", "and"])
                        || next.shape == Shape::Capital
                            && !next.word.is_ordinary()
                            && !next.word.is_given_name())
                || next.is("'s")
                || self.tokens.spell(at + 1, "and i");
            let is_bare =
                !self.tokens.before(at).word.is_any(&[Class::Determiner, Class::Possessive]);
            (has_inner_capital || is_subject && is_bare || is_expected && !token.has(Class::Modal))
                .then_some(Confidence::Sure)
        } else if token.word.is_given_name() {
            Some(Confidence::Sure)
        } else if has_inner_capital && is_expected {
            (!token.word.is_grammar()).then_some(Confidence::Sure)
        } else if has_inner_capital {
            (!token.word.is_ordinary() && token.span.len() > 1).then_some(Confidence::Possible)
        } else if !is_unknown_word(token)
            || token.shape == Shape::Lower && self.tokens.before(at).has(Class::Modal)
            || token.shape == Shape::Upper && !(is_expected && token.text.len() == 2)
            || token.shape == Shape::Lower
                && !(self.omits_capitals
                    || self.has_no_capitals && is_expected && self.verb_follows(at + 1))
        {
            None
        } else if looks_plural(token)
            && !(next.is_form(form::THIRD) && !next.word.is_noun() || next.is("lives"))
            && !(is_expected
                && (self.verb_follows(at + 1)
                    || next.is_break() && token.text.len() > 5 && !token.text.ends_with("es")))
        {
            (!is_expected).then_some(
                if token.shape == Shape::Capital && next.shape == Shape::Capital {
                    Confidence::Possible
                } else {
                    Confidence::Doubtful
                },
            )
        } else {
            Some(if is_expected { Confidence::Sure } else { Confidence::Possible })
        }
    }

    /// Whether a token is a surname with a prefix, which may begin in lower case: "al-Harthi",
    /// "d'Arcy".
    fn is_prefixed_surname(&self, at: usize) -> bool {
        let parts = self
            .tokens
            .at(at)
            .is_word()
            .then(|| self.text(&(at..at + 1)).split_once(['-', '\'', '’']));
        parts
            .flatten()
            .is_some_and(|(prefix, rest)| prefix.len() <= 2 && rest.starts_with(char::is_uppercase))
    }

    /// The name that begins at a token, with any title: "Dr. Ana Reyes". Names of companies and
    /// products are refused. `is_expected` says that a role or a word such as "called" comes before
    /// it.
    pub fn name_at(&self, start: usize, is_expected: bool) -> Option<PersonName> {
        let tokens = self.tokens;
        let after_title = start + 1 + usize::from(tokens.at(start + 1).is("."));
        let is_titled = (tokens.at(start).has(Class::Title)
            || tokens.at(start).has(Class::Job)
                && !self.is_opening(start)
                && is_unknown_word(tokens.at(after_title)))
            && (tokens.at(start).has(Class::Abbreviation)
                || tokens.at(start).shape == Shape::Capital)
            && (tokens.at(after_title).shape == Shape::Capital
                && !tokens.at(after_title).word.is_grammar()
                || is_unknown_word(tokens.at(after_title)));
        let first = if is_titled { after_title } else { start };
        let confidence =
            if is_titled { Confidence::Sure } else { self.first_name_word(first, is_expected)? };
        let mut end = first + 1;
        while end - first < NAME_WORDS && self.date_at(end).is_none() && !tokens.at(end).starts_line
        {
            let follows_with = tokens.before(start).is("with");
            let Some(length) = self.next_name_part(first..end, is_expected || follows_with) else {
                break;
            };
            end += length;
        }
        let is_company = tokens.any(first + 1..end, |token| token.has(Class::OrganizationWord))
            && !(end - first == 2 && tokens.at(first).word.is_given_name());
        let is_product =
            !is_expected && self.text(&(first..end)).split(' ').any(is_styled_as_product);
        (!is_company && !is_product).then_some(PersonName { name: start..end, confidence })
    }

    /// How many tokens continue a name: a surname, an initial, a nickname or a particle.
    /// `expects_person` lets a surname in lower case count although no verb follows it.
    fn next_name_part(&self, name: Range<usize>, expects_person: bool) -> Option<usize> {
        let tokens = self.tokens;
        let Range { start: first, end } = name;
        let token = tokens.at(end);
        let next = tokens.at(end + 1);
        let is_capital = |token: &Token| {
            token.shape == Shape::Capital && !token.word.is_grammar() && !token.is_auxiliary()
        };
        let is_surname = token.shape == Shape::Lower
            && self.has_no_capitals
            && end == first + 1
            && tokens.at(first).word.is_given_name()
            && is_unknown_word(token)
            && !token.word.is_given_name()
            && !looks_plural(token)
            && (self.verb_follows(end + 1) || !next.is_content() && expects_person);
        let past_particles = tokens.skip(end, |token| token.has(Class::NameParticle));
        Some(match () {
            () if token.span.len() == 1
                && token.shape == Shape::Capital
                && next.is(".")
                && is_capital(tokens.at(end + 2)) =>
            {
                2
            }
            () if is_capital(token) || is_surname || self.is_prefixed_surname(end) => 1,
            // A nickname may stand inside a name: William "Billy" Ortiz.
            () if token.is("\"")
                && is_capital(next)
                && tokens.at(end + 2).is("\"")
                && is_capital(tokens.at(end + 3)) =>
            {
                4
            }
            () if past_particles > end
                && self.omits_capitals
                && is_unknown_word(tokens.at(past_particles)) =>
            {
                past_particles + 1 - end
            }
            () if past_particles > end && is_capital(tokens.at(past_particles)) => {
                past_particles - end
            }
            () => return None,
        })
    }

    /// A new entity for the person with a name. It is not yet added to the message's entities.
    pub fn named_entity(&self, name: &Range<usize>, confidence: Confidence) -> Entity {
        let first = self.tokens.at(name.start);
        let span = self.tokens.span(name);
        let titled =
            [(["mr", "sir", "lord"], Gender::Male), (["mrs", "ms", "miss"], Gender::Female)];
        Entity {
            kind: MentionKind::Person,
            quote: span.clone(),
            name: Some(span),
            description: None,
            gender: first.word.gender().or(titled
                .into_iter()
                .find(|(titles, _)| first.among(titles))
                .map(|(_, gender)| gender)),
            confidence,
            may_be_a_word: name.len() == 1
                && first.word.role.is_none()
                && (self.is_opening(name.start) || first.shape == Shape::Lower)
                && (first.word.is_ordinary() || is_calendar_word(&first.text)),
            key: self.text(name).to_lowercase(),
            distinguisher: None,
        }
    }
}

//! Where the names of people and organizations begin and end, with capitals or without.

use std::ops::Range;

use itertools::Itertools;

use super::{
    Sentence,
    cast::{Entity, Ref, Sureness},
};
use crate::{
    MentionKind,
    lexicon::{Class, Gender, form},
    token::{Shape, Token},
};

const NAME_WORDS: usize = 5;
const COMPANY_WORDS: usize = 6;
const WORD_ENDINGS: [&str; 12] =
    ["ly", "tion", "ment", "ness", "ful", "less", "able", "ous", "ity", "ing", "ed", "ive"];

/// A word that the vocabulary lacks, and that is not built like an English one.
fn is_strange(token: &Token) -> bool {
    let is_built =
        token.text.len() > 5 && WORD_ENDINGS.iter().any(|ending| token.text.ends_with(ending));
    token.is_word()
        && !token.word.is_ordinary()
        && token.text.chars().count() > 1
        && (token.word.is_given_name() || !is_built && token.forms() == 0)
}

/// Whether a word has a capital inside it as products do: "DevTools", but not "McDonald" or "O'Neil".
fn is_styled_as_product(word: &str) -> bool {
    let prefixes = ["Mc", "Mac", "De", "Di", "Du", "La", "Le", "Van", "Fitz", "Jo", "Ja", "Te"];
    let rest = prefixes.iter().find_map(|prefix| {
        word.strip_prefix(prefix).filter(|rest| rest.starts_with(char::is_uppercase))
    });
    let letters = rest.unwrap_or(word).chars();
    letters.tuple_windows().any(|(one, next)| one.is_lowercase() && next.is_uppercase())
}

fn looks_plural(token: &Token) -> bool {
    token.text.ends_with('s')
        && !token.word.is_given_name()
        && !["ias", "us", "is", "ys"].iter().any(|ending| token.text.ends_with(ending))
}

impl Sentence<'_> {
    pub(super) fn date_at(&self, at: usize) -> Option<&crate::dates::Dated> {
        self.dates.iter().find(|date| date.range.contains(&at))
    }

    /// Whether a finite verb comes next, after any adverbs.
    pub(super) fn verb_follows(&self, at: usize) -> bool {
        let next = self.tokens.at(self
            .tokens
            .skip(at, |token| token.has(Class::Adverb) || token.among(&["never", "no", "longer"])));
        next.is_auxiliary() || next.is_form(form::THIRD | form::PAST) && next.shape == Shape::Lower
    }

    fn is_opening(&self, at: usize) -> bool {
        at == 0
            || self.tokens.at(at).starts_line
            || self.tokens.before(at).shape == Shape::Mark
                && !self.tokens.before(at).among(&[",", "(", "&", ";", "—", "–"])
    }

    /// Whether "May" or "Will" is the subject of a verb, alone or with a surname, or is a verb's object.
    fn stands_as_name(&self, at: usize) -> bool {
        let next = self.tokens.at(at + 1);
        let end = at + 1 + usize::from(next.shape == Shape::Capital && is_strange(next));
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

    /// Whether a word is followed by what can only be its object, as in "Mark the boxes" or "Chase them".
    /// "Ana the plumber" and "Ana my sister" describe a person instead.
    fn has_object_after(&self, at: usize) -> bool {
        let next = self.tokens.at(at + 1);
        let starts_object = next.word.is_any(&[Class::Determiner, Class::Possessive])
            || next.among(&["it", "them", "me", "us", "him"]);
        starts_object
            && !self.verb_follows(at + 1)
            && self.date_at(at + 1).is_none()
            && !self.tokens.any(at + 2..at + 5, |token| token.word.role.is_some())
    }

    /// `is_expected` says that a role, a title or "called" comes before it.
    fn first_name_word(&self, at: usize, is_expected: bool) -> Option<Sureness> {
        let token = self.tokens.at(at);
        let next = self.tokens.at(at + 1);
        let is_marked = token.shape == Shape::Capital && !self.is_opening(at);
        let is_lone_month = self
            .date_at(at)
            .is_some_and(|date| date.range.len() == 1 && token.word.is_given_name());
        let is_date = self.date_at(at).is_some() && !(is_lone_month && is_expected);
        let is_other_word = token.is("may") && !self.stands_as_name(at)
            || self.is_opening(at) && self.has_object_after(at);
        if !token.is_word() || is_date || is_other_word && !is_expected {
            None
        } else if token.word.is_given_name() && token.word.is_ordinary() {
            // "Will", "Mark" and "Grace" need a capital or a telling place.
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
            (is_marked || is_subject && is_bare || is_expected && !token.has(Class::Modal))
                .then_some(Sureness::Sure)
        } else if token.word.is_given_name() {
            Some(Sureness::Sure)
        } else if is_marked && is_expected {
            (!token.word.is_grammar()).then_some(Sureness::Sure)
        } else if is_marked {
            (!token.word.is_ordinary() && token.span.len() > 1).then_some(Sureness::Possible)
        } else if !is_strange(token)
            || token.shape == Shape::Lower && self.tokens.before(at).has(Class::Modal)
            || token.shape == Shape::Upper && !(is_expected && token.text.len() == 2)
            || token.shape == Shape::Lower
                && !(self.is_careless || self.is_lower && is_expected && self.verb_follows(at + 1))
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
                    Sureness::Possible
                } else {
                    Sureness::Doubtful
                },
            )
        } else {
            Some(if is_expected { Sureness::Sure } else { Sureness::Possible })
        }
    }

    /// "Al-Harthi" and "d'Arcy" may begin in lower case.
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

    /// The name that begins at a token, with any title.
    pub(super) fn name_at(
        &self,
        start: usize,
        is_expected: bool,
    ) -> Option<(Range<usize>, Sureness)> {
        let tokens = self.tokens;
        let after_title = start + 1 + usize::from(tokens.at(start + 1).is("."));
        let is_titled = (tokens.at(start).has(Class::Title)
            || tokens.at(start).has(Class::Job)
                && !self.is_opening(start)
                && is_strange(tokens.at(after_title)))
            && (tokens.at(start).has(Class::Abbreviation)
                || tokens.at(start).shape == Shape::Capital)
            && (tokens.at(after_title).shape == Shape::Capital
                && !tokens.at(after_title).word.is_grammar()
                || is_strange(tokens.at(after_title)));
        let first = if is_titled { after_title } else { start };
        let sureness =
            if is_titled { Sureness::Sure } else { self.first_name_word(first, is_expected)? };
        let mut end = first + 1;
        while end - first < NAME_WORDS && self.date_at(end).is_none() && !tokens.at(end).starts_line
        {
            let token = tokens.at(end);
            let next = tokens.at(end + 1);
            let is_capital = |token: &Token| {
                token.shape == Shape::Capital && !token.word.is_grammar() && !token.is_auxiliary()
            };
            let is_surname = token.shape == Shape::Lower
                && self.is_lower
                && end == first + 1
                && tokens.at(first).word.is_given_name()
                && is_strange(token)
                && !token.word.is_given_name()
                && !looks_plural(token)
                && (self.verb_follows(end + 1)
                    || !next.is_content() && (is_expected || tokens.before(start).is("with")));
            let past_particles = tokens.skip(end, |token| token.has(Class::NameParticle));
            end += match () {
                () if token.span.len() == 1
                    && token.shape == Shape::Capital
                    && next.is(".")
                    && is_capital(tokens.at(end + 2)) =>
                {
                    2
                }
                () if is_capital(token) || is_surname || self.is_prefixed_surname(end) => 1,
                // William "Billy" Ortiz.
                () if token.is("\"")
                    && is_capital(next)
                    && tokens.at(end + 2).is("\"")
                    && is_capital(tokens.at(end + 3)) =>
                {
                    4
                }
                () if past_particles > end
                    && self.is_careless
                    && is_strange(tokens.at(past_particles)) =>
                {
                    past_particles + 1 - end
                }
                () if past_particles > end && is_capital(tokens.at(past_particles)) => {
                    past_particles - end
                }
                () => break,
            };
        }
        let is_company = tokens.any(first + 1..end, |token| token.has(Class::OrganizationWord))
            && !(end - first == 2 && tokens.at(first).word.is_given_name());
        let is_product =
            !is_expected && self.text(&(first..end)).split(' ').any(is_styled_as_product);
        (!is_company && !is_product).then_some((start..end, sureness))
    }

    pub(super) fn named(&self, name: &Range<usize>, sureness: Sureness) -> Entity {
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
            sureness,
            may_be_a_word: name.len() == 1
                && first.word.role.is_none()
                && (self.is_opening(name.start) || first.shape == Shape::Lower)
                && (first.word.is_ordinary() || crate::dates::is_calendar_word(&first.text)),
            key: self.text(name).to_lowercase(),
            mark: None,
        }
    }

    /// The tokens of an organization's name, where the sentence leads one to expect it.
    pub(super) fn company_at(&self, at: usize) -> Option<Range<usize>> {
        let tokens = self.tokens;
        let called = (at + 2..at + 5).find(|word| {
            tokens.at(at).among(&["a", "an"]) && tokens.at(*word).among(&["called", "named"])
        });
        let start = called.map_or(at + usize::from(tokens.at(at).is("the")), |word| word + 1);
        let is_free =
            |at: usize| self.date_at(at).is_none() && (at == start || !tokens.at(at).starts_line);
        let is_capital = |at: usize| {
            let token = tokens.at(at);
            is_free(at)
                && token.is_word()
                && self.text(&(at..at + 1)).contains(char::is_uppercase)
                && !token.has(Class::Pronoun)
        };
        let mut end = start;
        if is_capital(start) {
            while end - start < COMPANY_WORDS {
                let joins = tokens.at(end).among(&["&", "of", "'s", "-"]) && is_capital(end + 1)
                    || tokens.at(end).is("and")
                        && is_capital(end + 1)
                        && tokens.any(end + 1..end + 3, |token| token.has(Class::OrganizationWord))
                    || tokens.at(end).is("'s") && !tokens.at(end + 1).is_content();
                if !is_capital(end) && !joins {
                    break;
                }
                end += 1;
            }
        } else if self.is_careless || self.is_lower && tokens.at(start).has(Class::Brand) {
            let is_part = |at: usize| {
                let token = tokens.at(at);
                is_free(at)
                    && token.is_word()
                    && token.is_content()
                    && (at == start
                        || token.has(Class::OrganizationWord)
                        || !token.word.is_ordinary()
                            && token.forms() == 0
                            && !token.word.is_given_name()
                        || tokens.at(at + 1).has(Class::OrganizationWord)
                            && !token.has(Class::Board))
            };
            end = (start..start + 4).find(|at| !is_part(*at)).unwrap_or(start + 4);
            let first = tokens.at(start);
            let is_named = first.has(Class::Brand)
                || is_strange(first)
                    && (!looks_plural(first) || end - start > 1)
                    && (start == at || end - start > 1 || called.is_some());
            let is_styled =
                end - start > 1 && start == at && tokens.before(end).has(Class::OrganizationWord);
            end = if is_named || is_styled { end } else { start };
        }
        let first = tokens.at(start);
        let is_lone = end - start == 1;
        let is_other = first.has(Class::Place)
            || first.word.role.is_some()
            || first.is("hr")
            || first.word.is_given_name()
            || first.has(Class::Common) && !first.has(Class::Brand) && first.shape == Shape::Lower;
        let is_person = self.phrases.iter().any(|phrase| {
            phrase.range.start == start && phrase.range.end >= end && self.is_sure(&phrase.who)
        });
        let is_no_company = is_lone && is_other || is_person || self.is_word_cut_at(end);
        (end > start && !is_no_company).then_some(start..end)
    }

    /// Whether a name is an organization's by its own words.
    pub(super) fn is_plainly_company(&self, name: &Range<usize>) -> bool {
        self.tokens
            .any(name.clone(), |token| token.word.is_any(&[Class::OrganizationWord, Class::Brand]))
    }

    pub(super) fn company(&mut self, name: &Range<usize>) -> Ref {
        let entity = Entity {
            kind: MentionKind::Organization,
            gender: None,
            ..self.named(name, Sureness::Sure)
        };
        let company = self.discourse.cast.enter(entity);
        self.discourse.company = Some(company);
        company
    }

    pub(super) fn is_sure(&self, people: &[Ref]) -> bool {
        people.iter().all(|who| {
            self.discourse.cast.get(*who).is_none_or(|entity| entity.sureness == Sureness::Sure)
        })
    }
}

//! Finds the name of an organization where a rule expects one, as after "works at".

use std::ops::Range;

use super::names::{is_unknown_word, looks_plural};
use crate::{
    english::{
        entities::{Confidence, Entity, Referent},
        sentence::Sentence,
    },
    lexicon::Class,
    proposal::MentionKind,
    text::token::Shape,
};

/// An organization's name has at most this many tokens.
const COMPANY_WORDS: usize = 6;

impl Sentence<'_> {
    /// The tokens of the organization's name at a token: "Acme Labs", "the Acme Trust", "a startup
    /// called Lumen". A lone place, role or given name is not one.
    pub fn company_at(&self, at: usize) -> Option<Range<usize>> {
        let tokens = self.tokens;
        let called = (at + 2..at + 5).find(|word| {
            tokens.at(at).among(&["a", "an"]) && tokens.at(*word).among(&["called", "named"])
        });
        let start = called.map_or(at + usize::from(tokens.at(at).is("the")), |word| word + 1);
        let end = if self.is_capitalised_part(start, start) {
            self.capitalised_company_end(start)
        } else if self.omits_capitals || self.has_no_capitals && tokens.at(start).has(Class::Brand)
        {
            self.lower_case_company_end(at, start, called.is_some())
        } else {
            start
        };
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

    /// Whether a token can be in a name that begins at `start`. A date or a new line ends the name.
    fn can_continue_company(&self, start: usize, at: usize) -> bool {
        self.date_at(at).is_none() && (at == start || !self.tokens.at(at).starts_line)
    }

    fn is_capitalised_part(&self, start: usize, at: usize) -> bool {
        let token = self.tokens.at(at);
        self.can_continue_company(start, at)
            && token.is_word()
            && self.text(&(at..at + 1)).contains(char::is_uppercase)
            && !token.has(Class::Pronoun)
    }

    /// The end of a run of capitalised words and their links: "Bank of Leeds", "Smith & Sons".
    fn capitalised_company_end(&self, start: usize) -> usize {
        let tokens = self.tokens;
        let is_capital = |at: usize| self.is_capitalised_part(start, at);
        let mut end = start;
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
        end
    }

    /// The end of a name in lower case, or `start` if there is none. It must begin with a brand or
    /// an unknown word ("globex"), or end in a word such as "labs". `at` is before any article, and
    /// `is_called` says that the name follows "called".
    fn lower_case_company_end(&self, at: usize, start: usize, is_called: bool) -> usize {
        let tokens = self.tokens;
        let is_part = |at: usize| {
            let token = tokens.at(at);
            self.can_continue_company(start, at)
                && token.is_word()
                && token.is_content()
                && (at == start
                    || token.has(Class::OrganizationWord)
                    || !token.word.is_ordinary()
                        && token.forms() == 0
                        && !token.word.is_given_name()
                    || tokens.at(at + 1).has(Class::OrganizationWord) && !token.has(Class::Board))
        };
        let end = (start..start + 4).find(|at| !is_part(*at)).unwrap_or(start + 4);
        let first = tokens.at(start);
        let is_named = first.has(Class::Brand)
            || is_unknown_word(first)
                && (!looks_plural(first) || end - start > 1)
                && (start == at || end - start > 1 || is_called);
        let is_styled =
            end - start > 1 && start == at && tokens.before(end).has(Class::OrganizationWord);
        if is_named || is_styled { end } else { start }
    }

    /// The first organization's name in a range that follows one of the given prepositions.
    pub fn company_after(
        &self,
        range: Range<usize>,
        prepositions: &[&str],
    ) -> Option<Range<usize>> {
        let mut places = range.filter(|at| self.tokens.at(*at).among(prepositions));
        // A name after "in" or "to" is as likely to be a place.
        places.find_map(|at| {
            self.company_at(at + 1).filter(|name| {
                !self.tokens.at(at).among(&["in", "to"]) || self.is_plainly_company(name)
            })
        })
    }

    /// Whether a name's own words show it to be an organization: it is a brand, or has a word such
    /// as "Inc".
    pub fn is_plainly_company(&self, name: &Range<usize>) -> bool {
        self.tokens
            .any(name.clone(), |token| token.word.is_any(&[Class::OrganizationWord, Class::Brand]))
    }

    /// Adds an organization to the message's entities, and remembers it as the last one named.
    pub fn add_company(&mut self, name: &Range<usize>) -> Referent {
        let entity = Entity {
            kind: MentionKind::Organization,
            gender: None,
            ..self.named_entity(name, Confidence::Sure)
        };
        let company = self.discourse.entities.add_or_merge(entity);
        self.discourse.company = Some(company);
        company
    }
}

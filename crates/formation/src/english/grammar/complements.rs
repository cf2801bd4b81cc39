//! Reads what follows a verb: the people in it, and where it ends.

use std::ops::Range;

use crate::{
    english::{clause::Clause, phrase::PeopleList, sentence::Sentence},
    lexicon::{Class, form},
    text::token::{Shape, Token},
};

/// Words that add nothing at the end of a quote.
#[rustfmt::skip]
const TRAILING_WORDS: &[&str] = &[
    "too", "anymore", "actually", "apparently", "please", "about", "over", "that", "the", ",", ".",
];

impl Sentence<'_> {
    /// The index of the first token from `at` on that is neither an adverb nor part of a date.
    pub fn skip_adverbs_and_dates(&self, mut at: usize) -> usize {
        loop {
            let dated = self.date_at(at).or_else(|| {
                self.date_at(at + 1).filter(|_| self.tokens.at(at).among(&["on", "in", "since"]))
            });
            at = match dated {
                Some(date) => date.range.end,
                None if self.tokens.at(at).has(Class::Adverb) => at + 1,
                None => return at,
            };
        }
    }

    /// The people who are a clause's direct object: "Ana and Bo" in "I met Ana and Bo".
    pub fn object(&self, clause: &Clause) -> Option<PeopleList> {
        // The other words of an idiom have no text, and are skipped.
        self.people_at(
            self.tokens.skip(clause.head + 1, |token| token.is("") && token.is_word()),
            clause.range.end,
        )
    }

    /// The first people in a range who directly follow one of the given prepositions.
    pub fn people_after(&self, range: Range<usize>, prepositions: &[&str]) -> Option<PeopleList> {
        let limit = range.end;
        range
            .filter(|at| self.tokens.at(*at).among(prepositions))
            .find_map(|at| self.people_at(at + 1, limit))
    }

    /// Where the words that belong to a verb end, within a range. They end before punctuation, a
    /// comment or a reason: "Ana loves jazz, which is odd" ends after "jazz". The commas of a list
    /// do not end them.
    pub fn complement_end(&self, range: Range<usize>) -> usize {
        let tokens = self.tokens;
        let limit = range.end;
        let ends = |at: &usize| {
            let token = tokens.at(*at);
            let next = tokens.at(at + 1);
            let is_tight = tokens.before(*at).span.end == token.span.start
                && token.span.end == next.span.start;
            let is_list = token.is(",")
                && next.is_content()
                && next.forms() & !form::BASE == 0
                && tokens.any(at + 2..(at + 6).min(limit), |token| token.among(&["and", "or"]));
            let is_inside = self.date_at(*at).is_some()
                || self
                    .phrases
                    .iter()
                    .any(|phrase| phrase.range.start < *at && at + 1 < phrase.range.end);
            let is_comment = token.among(&[
                "but", "so", "because", "which", "who", "though", "although", "if", "when", "once",
                "while", "as", "since", "after", "whether", "lol", "btw", "tho", "haha", "tbh",
            ]) && !(token.is("as")
                && (next.has(Class::Determiner) || next.has(Class::Job))
                || token.among(&["since", "after"]) && next.is_content());
            !is_inside
                && (token.is_break() && !is_list && !is_tight
                    || is_comment
                    || token.shape == Shape::Mark
                        && !token.text.is_ascii()
                        && !token.among(&["£", "€"]))
        };
        let mut end = range.clone().find(ends).unwrap_or(limit);
        let is_loose = |token: &Token| token.has(Class::Conjunction) || token.among(TRAILING_WORDS);
        while end > range.start && is_loose(tokens.before(end)) {
            end -= 1;
        }
        end
    }

    /// Whether the mark at `end` is inside a word or a number, as in "7-9" and "J.P. Morgan". A
    /// quote that ended there would be incomplete.
    pub fn is_word_cut_at(&self, end: usize) -> bool {
        let mark = self.tokens.at(end);
        let next = self.tokens.at(end + 1);
        mark.among(&["-", ".", "(", "|", "/", ":"])
            && self.tokens.before(end).span.end == mark.span.start
            && mark.span.end == next.span.start
            && next.shape != Shape::Mark
    }

    /// Whether a list continues after a comma at `end`, as in "simple, minimal tools". A quote that
    /// ended there would be incomplete.
    pub fn is_list_cut_at(&self, end: usize) -> bool {
        let item = end + 1 + usize::from(self.tokens.at(end + 1).among(&["and", "or"]));
        let token = self.tokens.at(item);
        let is_verb = token.is_form(form::THIRD | form::PAST)
            || token.is_form(form::BASE) && !token.word.is_noun();
        self.tokens.at(end).is(",")
            && token.is_content()
            && !is_verb
            && self.phrase_at(item).is_none()
    }
}

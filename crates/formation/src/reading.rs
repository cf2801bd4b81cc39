//! A message cut into tokens and sentences, with its dates found and its unusable parts barred.

use std::{ops::Range, sync::LazyLock};

use kith_domain::command::Objection;

use crate::{
    Message,
    dates::{self, Calendar, Dated},
    idioms, pasted, screen,
    token::{self, Token},
};

static BLANK: LazyLock<Token> = LazyLock::new(token::blank);

/// Tokens that can be looked at past either end.
#[derive(Clone, Copy)]
pub struct Tokens<'a>(pub &'a [Token<'a>]);

impl<'a> Tokens<'a> {
    pub fn at(self, index: usize) -> &'a Token<'a> {
        self.0.get(index).unwrap_or(&BLANK)
    }

    pub fn before(self, index: usize) -> &'a Token<'a> {
        self.at(index.wrapping_sub(1))
    }

    /// Whether some words stand in a row, from an index on.
    pub fn spell(self, index: usize, words: &str) -> bool {
        words
            .split(' ')
            .enumerate()
            .all(|(offset, word)| self.at(index.wrapping_add(offset)).is(word))
    }

    pub fn find(self, mut range: Range<usize>, test: impl Fn(&Token) -> bool) -> Option<usize> {
        range.find(|index| test(self.at(*index)))
    }

    pub fn any(self, range: Range<usize>, test: impl Fn(&Token) -> bool) -> bool {
        self.find(range, test).is_some()
    }

    /// The first index from `index` on whose token fails a test.
    pub fn skip(self, index: usize, test: impl Fn(&Token) -> bool) -> usize {
        self.find(index..self.0.len(), |token| !test(token)).unwrap_or(self.0.len().max(index))
    }

    pub fn span(self, range: &Range<usize>) -> Range<usize> {
        let start = self.at(range.start).span.start;
        start..self.before(range.end).span.end.max(start)
    }
}

pub fn any_sentence(text: &str, test: impl Fn(Tokens) -> bool) -> bool {
    let (tokens, sentences) = token::whole(text);
    sentences.into_iter().any(|range| test(Tokens(&tokens[range])))
}

pub struct Reading<'a> {
    pub message: &'a Message<'a>,
    pub tokens: Vec<Token<'a>>,
    pub sentences: Vec<Range<usize>>,
    pub calendar: Calendar,
}

impl<'a> Reading<'a> {
    pub fn of(message: &'a Message<'a>) -> Self {
        let mut tokens = Vec::new();
        let mut sentences = Vec::new();
        for part in message.own_words() {
            token::split(message.text, part, &mut tokens, &mut sentences);
        }
        sentences.iter().for_each(|sentence| idioms::rewrite(&mut tokens[sentence.clone()]));
        screen::bar(&mut tokens, &sentences, message.has_addressee());
        let pasted_in = |own: Range<usize>| {
            let spans = pasted::spans(message.text.get(own.clone()).unwrap_or_default());
            spans.into_iter().map(move |span| own.start + span.start..own.start + span.end)
        };
        for span in message.own_words().into_iter().flat_map(pasted_in) {
            let first = tokens.partition_point(|token| token.span.start < span.start);
            let inside = tokens[first..].iter_mut().take_while(|token| token.span.start < span.end);
            for token in inside.filter(|token| token.bar != Some(Objection::Secret)) {
                token.bar = Some(Objection::Pasted);
            }
        }
        Reading { message, tokens, sentences, calendar: Calendar::at(message.at, message.timezone) }
    }

    pub fn all(&self) -> Tokens<'_> {
        Tokens(&self.tokens)
    }

    /// The tokens that some bytes of the text touch.
    pub fn covering(&self, span: &Range<usize>) -> Range<usize> {
        let first = self.tokens.partition_point(|token| token.span.end <= span.start);
        first..self.tokens.partition_point(|token| token.span.start < span.end).max(first)
    }

    /// The sentences that some tokens lie in, as one range of tokens.
    pub fn around(&self, range: &Range<usize>) -> Range<usize> {
        let of = |index: usize| {
            self.sentences.get(self.sentences.partition_point(|sentence| sentence.end <= index))
        };
        of(range.start).map_or(0, |first| first.start)
            ..of(range.end.saturating_sub(1)).map_or(0, |last| last.end)
    }

    /// The gravest reason for which some tokens are barred.
    pub fn bar(&self, range: &Range<usize>) -> Option<Objection> {
        let bars = self.tokens.get(range.clone())?.iter().filter_map(|token| token.bar);
        bars.min_by_key(|bar| *bar == Objection::Question)
    }

    /// Whether a third or more of the words among some tokens are English ones.
    pub fn is_mostly_english(&self, range: &Range<usize>) -> bool {
        let words = self.tokens[range.clone()].iter().filter(|token| token.is_word());
        let english = words.clone().filter(|token| token.word.is_ordinary());
        3 * english.count() >= words.count() && self.bar(range) != Some(Objection::NotEnglish)
    }

    pub fn dates_in(&self, sentence: &Range<usize>) -> Vec<Dated> {
        dates::in_sentence(Tokens(&self.tokens[sentence.clone()]), self.calendar)
    }
}

//! A message that is ready for an extractor: split into tokens and sentences, with idioms rewritten
//! and the parts that assert nothing marked.

use std::ops::Range;

use kith_domain::command::Objection;

use crate::{
    dates::{self, Calendar, Dated},
    exclusions::{self, pasted},
    message::Message,
    text::{
        idioms,
        token::{Token, Tokens},
        tokenizer,
    },
};

/// A message with its tokens. Only the author's own words have tokens.
pub struct ParsedMessage<'a> {
    pub message: &'a Message<'a>,
    pub tokens: Vec<Token<'a>>,
    /// The range of `tokens` that each sentence covers.
    pub sentences: Vec<Range<usize>>,
    /// What relative dates in the message are counted from.
    pub calendar: Calendar,
}

impl<'a> ParsedMessage<'a> {
    /// Tokenizes a message, and marks the tokens from which no claim may be formed.
    pub fn of(message: &'a Message<'a>) -> Self {
        let mut tokens = Vec::new();
        let mut sentences = Vec::new();
        for part in message.own_words() {
            tokenizer::split(message.text, part, &mut tokens, &mut sentences);
        }
        sentences.iter().for_each(|sentence| idioms::rewrite(&mut tokens[sentence.clone()]));
        exclusions::mark(&mut tokens, &sentences, message.has_addressee());
        let pasted_in = |own: Range<usize>| {
            let spans = pasted::spans(message.text.get(own.clone()).unwrap_or_default());
            spans.into_iter().map(move |span| own.start + span.start..own.start + span.end)
        };
        for span in message.own_words().into_iter().flat_map(pasted_in) {
            let first = tokens.partition_point(|token| token.span.start < span.start);
            let inside = tokens[first..].iter_mut().take_while(|token| token.span.start < span.end);
            for token in inside.filter(|token| token.exclusion != Some(Objection::Secret)) {
                token.exclusion = Some(Objection::Pasted);
            }
        }
        ParsedMessage {
            message,
            tokens,
            sentences,
            calendar: Calendar::at(message.at, message.timezone),
        }
    }

    /// All tokens of the message.
    pub fn all(&self) -> Tokens<'_> {
        Tokens(&self.tokens)
    }

    /// The range of tokens that overlap a range of bytes.
    pub fn tokens_at(&self, span: &Range<usize>) -> Range<usize> {
        let first = self.tokens.partition_point(|token| token.span.end <= span.start);
        first..self.tokens.partition_point(|token| token.span.start < span.end).max(first)
    }

    /// Widens a range of tokens to whole sentences.
    pub fn whole_sentences(&self, range: &Range<usize>) -> Range<usize> {
        let of = |index: usize| {
            self.sentences.get(self.sentences.partition_point(|sentence| sentence.end <= index))
        };
        of(range.start).map_or(0, |first| first.start)
            ..of(range.end.saturating_sub(1)).map_or(0, |last| last.end)
    }

    /// Why a range of tokens is excluded, if any of them is. `Question` is given only if there is
    /// no other reason, because a question can still be a request.
    pub fn exclusion(&self, range: &Range<usize>) -> Option<Objection> {
        let bars = self.tokens.get(range.clone())?.iter().filter_map(|token| token.exclusion);
        bars.min_by_key(|exclusion| *exclusion == Objection::Question)
    }

    /// Whether at least a third of the words in a range of tokens are English, and the range is not
    /// excluded as another language.
    pub fn is_mostly_english(&self, range: &Range<usize>) -> bool {
        let words = self.tokens[range.clone()].iter().filter(|token| token.is_word());
        let english = words.clone().filter(|token| token.word.is_ordinary());
        3 * english.count() >= words.count() && self.exclusion(range) != Some(Objection::NotEnglish)
    }

    /// The dates in a sentence. Their ranges count tokens from the start of that sentence.
    pub fn dates_in(&self, sentence: &Range<usize>) -> Vec<Dated> {
        dates::in_sentence(Tokens(&self.tokens[sentence.clone()]), self.calendar)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use kith_domain::{
        Instant,
        command::Objection::{self, Draft, Hypothetical, NotEnglish, Pasted, Question, Secret},
        record::Author,
    };

    use super::{Message, ParsedMessage};

    #[test]
    fn only_the_part_that_asserts_nothing_is_excluded() {
        let rows: [(&str, Objection, &str); _] = [
            ("Ana is vegan, so what should I cook?", Question, "ana is vegan , so"),
            ("Ana is vegan, isn't she?", Question, ""),
            ("Ana is my boss, just kidding.", Hypothetical, ""),
            ("Bo rows, but if Ana joins Acme I'll cheer.", Hypothetical, "bo rows , but"),
            ("Write to Ana saying I'll send the report.", Draft, "write to ana"),
            ("Summarise this: Bo owes me money.", Pasted, "summarise this"),
            ("Bo rows. My PIN is 4417.", Secret, "bo rows ."),
            ("Bo rows. Mi hermana Ana es muy feliz.", NotEnglish, "bo rows ."),
        ];
        for (text, reason, expected) in rows {
            let message = Message {
                text,
                author: Author::Owner,
                channel: None,
                at: Instant::UNKNOWN,
                timezone: None,
                passages: &[],
            };
            let parsed = ParsedMessage::of(&message);
            let kept = parsed.tokens.iter().filter(|token| token.exclusion != Some(reason));
            assert_eq!(kept.map(|token| &token.text).join(" "), expected, "{text}");
        }
    }
}

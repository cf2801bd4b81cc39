//! Checks that a proposal adds nothing to its quote: neither words of its own, nor a party whom the
//! sentence does not refer to.

use std::ops::Range;

use kith_domain::{
    command::Who,
    normalise,
    stem_set::{self, StemSet},
};

use super::mentions::Mentions;
use crate::{lexicon::Class, parsed::ParsedMessage, text::token::Token};

/// Whether at least three quarters of the stems of `words` are in the quote or in the message's
/// names. If `words` have a negation, the quote must have one too.
pub fn is_drawn_from(
    parsed: &ParsedMessage,
    mentions: &Mentions,
    quote: &Range<usize>,
    words: &str,
) -> bool {
    let text = parsed.message.text;
    let names =
        mentions.entities.iter().flat_map(|entity| stem_set::of(&text[entity.span.clone()]));
    let lemmas = parsed.tokens[quote.clone()]
        .iter()
        .flat_map(|token| [stem_set::stem(token.word.lemma), stem_set::stem(&token.text)]);
    let known: StemSet = stem_set::of(&text[parsed.all().span(quote)])
        .into_iter()
        .chain(names)
        .chain(lemmas)
        .chain(["owner".into(), "user".into()])
        .collect();
    let stems = stem_set::of(words);
    4 * stems.difference(&known).count() <= stems.len()
        && stems.contains(stem_set::NOT) <= known.contains(stem_set::NOT)
}

/// Whether a sentence can refer to a party: by name, by a pronoun, or by leaving out its subject as
/// "Moved to Oslo" does.
pub fn is_present(
    parsed: &ParsedMessage,
    mentions: &Mentions,
    sentence: &Range<usize>,
    who: Who,
) -> bool {
    let tokens = parsed.all();
    let text = parsed.message.text;
    let omits_subject = || {
        let first = tokens.at(tokens.skip(sentence.start, |token| {
            !token.is_content() && !token.is_auxiliary()
                || token.has(Class::Common) && token.forms() == 0
        }));
        first.forms() != 0
            || first.word.is_noun()
            || first.word.role.is_some()
            || tokens.at(sentence.start).word.is_noun()
    };
    match who {
        Who::Figure(index) => {
            let name = normalise::searchable(&text[mentions.entities[index].span.clone()]);
            let refers = |token: &Token| {
                token.among(&[
                    "he", "she", "him", "her", "his", "they", "them", "their", "we", "its", "it",
                    "there",
                ]) || token.is_content()
                    && name.split(' ').any(|part| {
                        normalise::searchable(&token.text).split(' ').any(|own| own == part)
                    })
            };
            tokens.any(sentence.clone(), refers) || omits_subject()
        }
        _ => {
            tokens.any(sentence.clone(), |token| {
                token.among(&["i", "me", "my", "mine", "we", "us", "our", "you", "your"])
                    || token
                        .word
                        .role
                        .is_some_and(|role| role.is_name || !role.predicate.is_kinship())
                    || token.has(Class::Work)
            }) || omits_subject()
        }
    }
}

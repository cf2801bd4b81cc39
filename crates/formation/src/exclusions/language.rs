//! Recognises a sentence that is not in English, which the built-in extractor must not read.
//!
//! This counts listed words and does not use a statistical detector such as `whatlang`, because it
//! has to judge one short sentence that is full of names. The best guess of `whatlang` takes
//! "I work at Norvik" for another language. If only its reliable guesses are used, short foreign
//! sentences get through, and "Ma cousine Anna est avec moi" gives the author a mother.

use crate::{
    lexicon::Class,
    text::token::{Shape, Token, Tokens},
};

/// Whether a sentence has a common word of another language, and no more English words than such
/// words. One listed word alone is not enough. "Mi hermana Ana trabaja en Acme" is foreign.
pub fn is_foreign(sentence: Tokens) -> bool {
    let count = |test: fn(&Token) -> bool| sentence.0.iter().filter(|token| test(token)).count();
    let foreign = count(|token| token.has(Class::Foreign) && token.shape == Shape::Lower);
    let english = count(|token| token.word.is_ordinary() && token.text.len() > 2);
    foreign > 0 && foreign >= english && foreign + english > 1
}

//! Reads numbers that are written in digits or in words.

use super::Match;
use crate::text::token::{Shape, Tokens};

/// The cardinal and the ordinal word for each number from 1 to 19.
#[rustfmt::skip]
const SMALL: [(&str, &str); 19] = [
    ("one", "first"), ("two", "second"), ("three", "third"), ("four", "fourth"), ("five", "fifth"), ("six", "sixth"),
    ("seven", "seventh"), ("eight", "eighth"), ("nine", "ninth"), ("ten", "tenth"), ("eleven", "eleventh"),
    ("twelve", "twelfth"), ("thirteen", "thirteenth"), ("fourteen", "fourteenth"), ("fifteen", "fifteenth"),
    ("sixteen", "sixteenth"), ("seventeen", "seventeenth"), ("eighteen", "eighteenth"), ("nineteen", "nineteenth"),
];
const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

/// A number, with how it was written.
#[derive(Clone, Copy)]
pub struct Number {
    pub value: i64,
    pub is_ordinal: bool,
    /// How many digits it has. It is `None` if the number is written in words.
    pub digits: Option<usize>,
}

/// Reads one word as a number: "five", "twentieth" or "twenty-first".
fn number_word(text: &str) -> Option<Number> {
    let in_words = |value, is_ordinal| Number { value, is_ordinal, digits: None };
    if let Some((tens, unit)) = text.split_once('-') {
        let tens = TENS.iter().position(|name| *name == tens)?;
        let unit = number_word(unit)?;
        return Some(in_words(20 + 10 * tens as i64 + unit.value, unit.is_ordinal));
    }
    let small =
        SMALL.iter().zip(1..).find(|((plain, ordinal), _)| [*plain, *ordinal].contains(&text));
    let tens = TENS
        .iter()
        .zip(2..)
        .find(|(name, _)| **name == text || text.strip_suffix("ieth") == name.strip_suffix('y'));
    small
        .map(|((plain, _), value)| in_words(value, *plain != text))
        .or(tens.map(|(name, value)| in_words(10 * value, *name != text)))
}

/// Reads up to eight digits, or words for a number below a hundred.
pub fn number(tokens: Tokens, at: usize) -> Match<Number> {
    let token = tokens.at(at);
    if token.shape == Shape::Number {
        let digits = token.text.trim_end_matches(char::is_alphabetic);
        let value = digits.parse().ok().filter(|_| digits.len() <= 8)?;
        return Some((
            Number {
                value,
                is_ordinal: digits.len() < token.text.len(),
                digits: Some(digits.len()),
            },
            at + 1,
        ));
    }
    let first = number_word(&token.text)?;
    let is_tens = first.value >= 20 && first.value % 10 == 0 && !first.is_ordinal;
    // "Twenty one" is one number.
    match number_word(&tokens.at(at + 1).text).filter(|unit| is_tens && unit.value < 10) {
        Some(unit) => Some((Number { value: first.value + unit.value, ..unit }, at + 2)),
        None => Some((first, at + 1)),
    }
}

/// Reads a number that is not an ordinal: "three", but not "third".
pub(crate) fn cardinal(tokens: Tokens, at: usize) -> Match<i64> {
    number(tokens, at)
        .filter(|(number, _)| !number.is_ordinal)
        .map(|(number, end)| (number.value, end))
}

/// Reads a year such as "nineteen ninety six" or "two thousand and five".
pub fn year_in_words(tokens: Tokens, at: usize) -> Match<i64> {
    let (first, next) = cardinal(tokens, at).filter(|_| tokens.at(at).is_word())?;
    let has_scale = tokens.at(next).is(if first == 2 { "thousand" } else { "hundred" });
    let century = if first == 2 && has_scale {
        20
    } else {
        Some(first).filter(|first| (17..=20).contains(first))?
    };
    let rest = next + usize::from(has_scale);
    match cardinal(tokens, rest + usize::from(has_scale && tokens.at(rest).is("and"))) {
        Some((year @ ..100, end)) if has_scale || year >= 10 => Some((100 * century + year, end)),
        _ => has_scale.then_some((100 * century, rest)),
    }
}

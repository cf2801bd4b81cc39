//! Numbers in digits and in words.

use super::Read;
use crate::{reading::Tokens, token::Shape};

#[rustfmt::skip]
const SMALL: [(&str, &str); 19] = [
    ("one", "first"), ("two", "second"), ("three", "third"), ("four", "fourth"), ("five", "fifth"), ("six", "sixth"),
    ("seven", "seventh"), ("eight", "eighth"), ("nine", "ninth"), ("ten", "tenth"), ("eleven", "eleventh"),
    ("twelve", "twelfth"), ("thirteen", "thirteenth"), ("fourteen", "fourteenth"), ("fifteen", "fifteenth"),
    ("sixteen", "sixteenth"), ("seventeen", "seventeenth"), ("eighteen", "eighteenth"), ("nineteen", "nineteenth"),
];
const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

#[derive(Clone, Copy)]
pub struct Number {
    pub value: i64,
    pub is_ordinal: bool,
    /// None if it is in words.
    pub digits: Option<usize>,
}

fn word(text: &str) -> Option<(i64, bool)> {
    if let Some((tens, unit)) = text.split_once('-') {
        let tens = TENS.iter().position(|name| *name == tens)?;
        let (unit, is_ordinal) = word(unit)?;
        return Some((20 + 10 * tens as i64 + unit, is_ordinal));
    }
    let small =
        SMALL.iter().zip(1..).find(|((plain, ordinal), _)| [*plain, *ordinal].contains(&text));
    let tens = TENS
        .iter()
        .zip(2..)
        .find(|(name, _)| **name == text || text.strip_suffix("ieth") == name.strip_suffix('y'));
    small
        .map(|((plain, _), value)| (value, *plain != text))
        .or(tens.map(|(name, value)| (10 * value, *name != text)))
}

/// Digits, or words for a number below a hundred.
pub fn number(tokens: Tokens, at: usize) -> Read<Number> {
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
    let (value, is_ordinal) = word(&token.text)?;
    match word(&tokens.at(at + 1).text)
        .filter(|(unit, _)| *unit < 10 && value >= 20 && value % 10 == 0 && !is_ordinal)
    {
        Some((unit, is_ordinal)) => {
            Some((Number { value: value + unit, is_ordinal, digits: None }, at + 2))
        }
        None => Some((Number { value, is_ordinal, digits: None }, at + 1)),
    }
}

pub(crate) fn cardinal(tokens: Tokens, at: usize) -> Read<i64> {
    number(tokens, at)
        .filter(|(number, _)| !number.is_ordinal)
        .map(|(number, end)| (number.value, end))
}

/// "Nineteen ninety six", or "two thousand and five".
pub fn year_in_words(tokens: Tokens, at: usize) -> Read<i64> {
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

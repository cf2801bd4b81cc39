//! Recognises a sentence that gives a password, a key or a card number.

use crate::{
    lexicon::Class,
    text::{
        token::{Shape, Token, Tokens},
        tokenizer::any_sentence,
    },
};

/// A card or account number has at least this many digits, in a row or in groups.
const CARD_DIGITS: usize = 13;
/// A phone number has at most this many digits.
const PHONE_DIGITS: usize = 15;
/// Words that show a long number in the same sentence to be a phone number.
const PHONE_WORDS: &[&str] = &[
    "phone",
    "telephone",
    "tel",
    "mobile",
    "cell",
    "landline",
    "fax",
    "whatsapp",
    "call",
    "ring",
    "dial",
    "text",
    "reach",
];

/// Whether a text seems to give a password, a key or a card number.
pub fn holds_a_secret(text: &str) -> bool {
    any_sentence(text, is_in)
}

/// Whether a sentence names a secret and gives a value ("my PIN is 4417"), or has a long key or a
/// card number in it.
pub fn is_in(sentence: Tokens) -> bool {
    let length = sentence.0.len();
    let has_value = |at: usize| {
        sentence.any(at + 1..at + 9, |token| {
            matches!(token.shape, Shape::Number | Shape::Code)
                || token.among(&["is", ":", "=", "was", "'s", "to"])
        })
    };
    let is_named = (0..length).any(|at| {
        let token = sentence.at(at);
        (token.has(Class::Secret)
            || token.has(Class::SecretValue) && sentence.before(at).has(Class::SecretOf))
            && has_value(at)
    });
    let is_key = |token: &Token| {
        token.shape == Shape::Code && token.text.len() >= 20 && !token.text.contains(['@', '/'])
    };
    is_named || sentence.any(0..length, is_key) || has_card_number(sentence)
}

/// Whether a sentence has a long number that is not a phone number. A "+" or a word such as "call"
/// shows a phone number.
fn has_card_number(sentence: Tokens) -> bool {
    let says = |words: &[&str]| sentence.any(0..sentence.0.len(), |token| token.among(words));
    let is_about_phones =
        says(PHONE_WORDS) && !says(&["card", "visa", "mastercard", "amex", "account"]);
    let is_in_number = |token: &Token| token.shape == Shape::Number || token.among(&["-", "+"]);
    sentence.0.split(|token| !is_in_number(token)).any(|number| {
        let groups = number.iter().filter(|token| token.shape == Shape::Number);
        let digits: usize = groups.map(|token| token.text.len()).sum();
        let has_plus = number.first().is_some_and(|first| first.is("+"));
        let is_phone = digits <= PHONE_DIGITS && (has_plus || is_about_phones);
        digits >= CARD_DIGITS && !is_phone
    })
}

#[cfg(test)]
mod tests {
    use crate::holds_a_secret;

    #[test]
    fn a_long_phone_number_is_no_secret() {
        for (text, is_secret) in [
            ("Tove is on +49 1512 3456789.", false),
            ("Tove's mobile is 4915123456789.", false),
            ("Call Tove on 0049 1512 3456789.", false),
            ("Use 4222222222222.", true),
            ("Call the bank about card 4222222222222.", true),
            ("Call with +4111 1111 1111 1111.", true),
        ] {
            assert_eq!(holds_a_secret(text), is_secret, "{text}");
        }
    }
}

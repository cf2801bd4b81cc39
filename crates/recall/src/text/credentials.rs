//! Recognising a sentence that gives away a password, a key or a card number, so that it is never
//! indexed.
//!
//! These rules are narrower than those of the extractor, for which a missed claim costs little. A
//! sentence that is caught here can never be found, so one that only talks about passwords must
//! pass.

/// The words that name a credential by themselves.
const CREDENTIAL_NAMES: [&str; 7] =
    ["password", "passwd", "passphrase", "passcode", "pin", "cvv", "token"];
/// After one of these words, "secret" is the name of a credential too.
const KINDS_OF_SECRET: [&str; 5] = ["api", "app", "client", "shared", "webhook"];
/// The words that may go on to say which credential is meant, as in "the PIN for my card".
const LINKING_WORDS: [&str; 6] = ["for", "of", "on", "to", "at", "in"];
/// After one of these words, "key" is the name of a credential too.
const KINDS_OF_KEY: [&str; 5] = ["api", "access", "private", "secret", "ssh"];
/// How the API keys and tokens of well-known services begin.
const KEY_PREFIXES: [&str; 7] = ["sk-", "sk_", "ghp_", "xoxb-", "AKIA", "kith_", "eyJ"];
/// A shorter word is not taken for a key, even if it has one of those prefixes.
const MIN_KEY_BYTES: usize = 20;
/// How many words may stand between "password" and "is", as in "the password for the router is".
const WORDS_BEFORE_VALUE: usize = 8;

/// Whether any sentence of a text holds a credential.
pub fn gives_a_credential(text: &str) -> bool {
    super::sentences::sentences(text).into_iter().any(|span| holds_a_credential(&text[span]))
}

/// Whether a sentence has an API key, a card number, or the name of a credential and then its
/// value.
pub fn holds_a_credential(sentence: &str) -> bool {
    let words: Vec<&str> = sentence.split_whitespace().collect();
    words.iter().any(|word| is_key(word))
        || (0..words.len()).any(|at| names_a_credential(&words, at) && gives_a_value(&words[at..]))
        || holds_a_card_number(sentence)
}

fn without_punctuation(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}

/// Whether a word has the prefix and the length of an API key.
fn is_key(word: &str) -> bool {
    let word = without_punctuation(word);
    word.len() >= MIN_KEY_BYTES && KEY_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

/// Whether the word at index `at` names a credential, as "PIN" does, or the "key" of "API key".
fn names_a_credential(words: &[&str], at: usize) -> bool {
    let is_among = |word: &str, list: &[&str]| {
        let word =
            without_punctuation(word).split([':', '=', '\'', '’']).next().unwrap_or_default();
        list.iter().any(|listed| word.eq_ignore_ascii_case(listed))
    };
    is_among(words[at], &CREDENTIAL_NAMES)
        || at > 0 && is_among(words[at], &["key"]) && is_among(words[at - 1], &KINDS_OF_KEY)
        || at > 0 && is_among(words[at], &["secret"]) && is_among(words[at - 1], &KINDS_OF_SECRET)
}

/// Whether the credential that `words[0]` names is followed by its value. The value comes after
/// "is", "was", "to", a colon or an equals sign, or it has digits and stands right beside the name.
fn gives_a_value(words: &[&str]) -> bool {
    let has_digit = |word: &str| {
        without_punctuation(word).len() >= 3 && word.contains(|c: char| c.is_numeric())
    };
    let introduces_value =
        |word: &&str| ["is", "was", "to"].contains(word) || word.ends_with([':', '=']);
    let Some(verb) = words.iter().take(WORDS_BEFORE_VALUE + 2).position(introduces_value) else {
        return words.iter().take(2).any(|word| has_digit(word));
    };
    // In "the password reset is broken", the word only describes something else.
    let is_subject = verb <= 1 || LINKING_WORDS.contains(&words[1]);
    let is_password =
        is_subject && without_punctuation(words[0]).to_ascii_lowercase().starts_with("pass");
    match &words[verb + 1..] {
        [] => false,
        // A password may be any few words. More than four are taken for talk about the password.
        rest if is_password && words[verb] != "to" && rest.len() <= 4 => true,
        rest => rest.iter().take(2).any(|word| has_digit(word) || word.starts_with(['"', '\''])),
    }
}

/// Whether a sentence has 15 or 16 digits, in any grouping, that begin as a payment card's do and
/// pass its checksum. More groups of digits may follow, such as the expiry date.
fn holds_a_card_number(sentence: &str) -> bool {
    let runs = sentence.split(|c: char| !c.is_ascii_digit() && !" -+".contains(c));
    // Digits after a "+" are a phone number.
    runs.filter_map(|run| run.split('+').next()).any(|run| {
        let mut digits = Vec::new();
        run.split([' ', '-']).any(|group| {
            digits.extend(group.chars().filter_map(|c| c.to_digit(10)));
            matches!(digits.len(), 15 | 16) && matches!(digits[0], 2..=6) && passes_luhn(&digits)
        })
    })
}

/// The Luhn checksum, which every payment card's number passes.
fn passes_luhn(digits: &[u32]) -> bool {
    let products =
        digits.iter().rev().zip([1, 2].into_iter().cycle()).map(|(digit, factor)| digit * factor);
    products.map(|product| product / 10 + product % 10).sum::<u32>() % 10 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_told_from_talk_of_one() {
        for (sentence, expected) in [
            ("My password is hunter2.", true),
            ("The wifi password is correct horse battery staple.", true),
            ("Password: swordfish", true),
            ("I changed the password for the router to x9Tq!7 last night.", true),
            ("My PIN is 4471, in case I forget it again.", true),
            ("Use the API key abc123def.", true),
            ("password=hunter2", true),
            ("Try sk-abcdefghijklmnopqrstuvwx now.", true),
            ("The card is 4111 1111 1111 1111.", true),
            ("Card 4111 1111 1111 1111 12/27", true),
            ("The password for the guest wifi at the cabin is tulip88.", true),
            ("my pin's 8832", true),
            ("The client secret is 9f8e7d6c.", true),
            ("Our secret Santa budget is 150 dollars.", false),
            ("The password reset is broken again.", false),
            ("I want to add password hashing to the app.", false),
            ("Password reset is the next feature that I have to build.", false),
            ("The secret is plenty of butter.", false),
            ("The spare key is in the biscuit tin.", false),
            ("The parcel is 9400 1000 0000 0000 0000 00.", false),
        ] {
            assert_eq!(holds_a_credential(sentence), expected, "{sentence}");
        }
    }
}

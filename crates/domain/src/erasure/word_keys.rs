//! The keys by which an erasure finds the records that may name someone, without reading a whole space.
//!
//! Search drops common words and keeps only stems, so its terms could miss a name such as "Will". These keys
//! keep every word. A record that holds a [`Needle`] always has all of the needle's keys. Other records may
//! have them too, so each record that is found must still be checked.

use itertools::Itertools;

use super::naming::{Needle, numbers_in, texts_of};
use crate::{Id, Record, normalise};

/// How many final digits of a number make its key.
const NUMBER_TAIL: usize = 6;
/// How many hexadecimal digits of a word's hash are kept.
const KEY_LENGTH: usize = 8;

/// The keys of a record's own words, or `None` if it has no text. They are particular to its space.
pub fn of_record(space: Id, record: &Record) -> Option<Vec<String>> {
    let texts = texts_of(record);
    let mut found = Vec::new();
    for text in &texts {
        found.extend(words(text));
        found.extend(words(&normalise::name(text)));
        let accented = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_ascii());
        found.extend(accented.flat_map(|word| words(&normalise::searchable(word))));
        found.extend(numbers_in(text).iter().filter_map(|number| tail(number)));
    }
    (!texts.is_empty()).then(|| hashed(space, found))
}

/// The keys that every record with the needle has. A short number has none, so any record may hold it.
pub fn of_needle(space: Id, needle: &Needle) -> Vec<String> {
    match needle {
        Needle::Word(text)
        | Needle::Phrase(text)
        | Needle::Identifier(text)
        | Needle::FoldedWord(text) => hashed(space, words(text)),
        Needle::Number(digits) | Needle::Phone(digits) => {
            hashed(space, Vec::from_iter(tail(digits)))
        }
    }
}

/// Runs of letters and digits. In a script without spaces, each character counts as a word.
fn words(text: &str) -> Vec<String> {
    let is_boundary = |c: char| !c.is_alphanumeric() || normalise::is_unspaced(c);
    let runs = text.split(is_boundary).filter(|run| !run.is_empty());
    let characters = text.matches(normalise::is_unspaced);
    runs.chain(characters).map(String::from).collect()
}

fn tail(digits: &str) -> Option<String> {
    let start = digits.len().checked_sub(NUMBER_TAIL)?;
    Some(format!("#{}", &digits[start..]))
}

fn hashed(space: Id, words: Vec<String>) -> Vec<String> {
    let key = |word: String| {
        let hash =
            blake3::Hasher::new().update(space.0.as_bytes()).update(word.as_bytes()).finalize();
        hash.to_hex()[..KEY_LENGTH].to_owned()
    };
    words.into_iter().sorted().dedup().map(key).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Instant,
        record::{Provenance, Source},
    };

    fn keys_of(text: &str) -> Vec<String> {
        let provenance = Provenance::Direct { about: Vec::new() };
        let source = Source { text: text.into(), at: Instant(0), provenance };
        of_record(Id::NIL, &source.into()).unwrap()
    }

    #[test]
    fn a_text_has_the_keys_of_every_needle_in_it() {
        for (needle, text) in [
            (Needle::Word("Will".into()), "Will you ask Will?"),
            (Needle::Word("Mark".into()), "Mark™ is his brand."),
            (Needle::Word("O'Neil".into()), "(O'Neil)"),
            (Needle::Phrase("josé strauss".into()), "JOSE\u{301}\nSTRAUß called."),
            (Needle::Phrase("王小明".into()), "我见了王小明。"),
            (Needle::Phrase("bo.lind@example.org".into()), "<Bo.Lind@Example.org>"),
            (Needle::Phrase("@potter".into()), "Ask @Potter."),
            (Needle::Number("155550123".into()), "Call +1 (415) 555-0123."),
            (Needle::FoldedWord("garcia".into()), "GARCÍA called."),
            (Needle::Identifier("r_menon77".into()), "Ask r_menon77."),
            (Needle::Phone("14155550123".into()), "Call 415.555.0123."),
            (Needle::Number("1177".into()), "Call 1177."),
        ] {
            assert!(needle.is_in(text), "{text}");
            let keys = keys_of(text);
            assert!(of_needle(Id::NIL, &needle).iter().all(|key| keys.contains(key)), "{text}");
        }
    }

    #[test]
    fn a_lower_case_word_lacks_the_key_of_the_name() {
        let name = of_needle(Id::NIL, &Needle::Word("Will".into()));
        assert!(!keys_of("I will go.").contains(&name[0]));
    }
}

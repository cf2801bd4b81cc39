//! The patterns by which a person's names, addresses and numbers are found in free text.

use itertools::Itertools;

use crate::{
    identity::Name,
    normalise,
    record::{IdentifierKind, Label},
};

/// The fewest characters in a label that is looked for. Shorter ones are too often something else.
const SHORTEST: usize = 3;
/// How many final digits of a phone number are compared. They are the same with and without its
/// country code.
const NUMBER_TAIL: usize = 9;

/// A way in which a person's name, address or number may be written in a text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NamePattern {
    /// A name of one word. Case counts, because only the capital tells "Will" from "will".
    Word(String),
    /// A longer name, an address or a handle. It matches in any case and with any spacing.
    Phrase(String),
    /// The last digits of a phone number. It matches any number that ends with them.
    Number(String),
    /// A full name, an address or a handle. Unlike a `Phrase`, it does not match across two
    /// paragraphs, or inside a word with underscores.
    Identifier(String),
    /// All the digits of a phone number. It also matches the number without its country code.
    Phone(String),
    /// One word of a name, without case or accents. It matches a word that starts with a capital,
    /// or any word in a text that has no capitals.
    FoldedWord(String),
}

impl NamePattern {
    /// Returns the pattern for a whole label. A very short label has none, and neither has a phrase
    /// such as "my brother", which names nobody in particular.
    pub fn of(label: &Label) -> Option<NamePattern> {
        let value = &label.value;
        let folded = normalise::name(&label.value);
        match label.kind {
            _ if value.chars().count() < SHORTEST => None,
            IdentifierKind::Role => None,
            IdentifierKind::Phone => {
                let digits = digits_of(label);
                Some(NamePattern::Number(
                    digits[digits.len().saturating_sub(NUMBER_TAIL)..].to_owned(),
                ))
            }
            IdentifierKind::Name if !folded.contains(' ') => Some(NamePattern::Word(value.clone())),
            _ => Some(NamePattern::Phrase(folded)),
        }
    }

    /// Returns the pattern for a label that can mean nobody else and nothing else: a full name, an
    /// address, a number or a handle. A handle that could be an ordinary word matches only after an
    /// "@".
    pub fn unmistakable(label: &Label) -> Option<NamePattern> {
        let handle = normalise::name(label.value.trim_start_matches('@'));
        let could_be_a_word =
            handle.chars().all(char::is_alphabetic) || handle.chars().all(char::is_numeric);
        match (label.kind, NamePattern::of(label)?) {
            (IdentifierKind::Phone, _) => Some(NamePattern::Phone(digits_of(label))),
            (IdentifierKind::Handle, _) if could_be_a_word => {
                Some(NamePattern::Identifier(format!("@{handle}")))
            }
            (IdentifierKind::Handle, _) => Some(NamePattern::Identifier(handle)),
            (IdentifierKind::Name, _) if !Name::parse(&label.value).is_full() => None,
            (_, NamePattern::Phrase(phrase)) => Some(NamePattern::Identifier(phrase)),
            (_, pattern) => Some(pattern),
        }
    }

    /// Returns the patterns that may be a label and may be something else: each word of a name in
    /// any spelling, the given name in a script without spaces, and the end of a number.
    pub(super) fn guesses(label: &Label) -> Vec<NamePattern> {
        let mut guesses: Vec<NamePattern> = NamePattern::words_of(label).collect();
        let words = label.value.split(|c: char| !c.is_alphanumeric());
        let folded = words
            .filter(|word| guesses.contains(&NamePattern::Word(word.to_string())))
            .filter(|word| !word.contains(normalise::is_unspaced))
            .map(|word| NamePattern::FoldedWord(normalise::searchable(word)))
            .collect_vec();
        guesses.extend(folded);
        let is_unspaced_name = label.kind == IdentifierKind::Name
            && label.value.chars().count() > 2
            && label.value.chars().all(normalise::is_unspaced);
        if is_unspaced_name {
            guesses.push(NamePattern::Word(label.value.chars().skip(1).collect()));
        }
        guesses.extend(NamePattern::of(label).filter(|_| label.kind == IdentifierKind::Phone));
        guesses
    }

    /// Returns a pattern for each word of a name or a handle, without titles and initials. A match
    /// may mean the person, or may be just a word.
    pub fn words_of(label: &Label) -> impl Iterator<Item = NamePattern> {
        let is_name = matches!(label.kind, IdentifierKind::Name | IdentifierKind::Handle);
        let words = label.value.split([' ', ',', '@']).filter(move |_| is_name);
        let own_words = Name::parse(&label.value).words.concat();
        let is_own =
            move |word: &&str| own_words.contains(&normalise::searchable(word).replace(' ', ""));
        words
            .filter(|word| word.chars().count() > 1 && !word.ends_with('.'))
            .filter(is_own)
            .map(|word| NamePattern::Word(word.into()))
    }

    /// Whether the pattern matches anywhere in a text.
    pub fn is_in(&self, text: &str) -> bool {
        match self {
            NamePattern::Word(word) => stands_whole(word, text),
            NamePattern::Phrase(phrase) => stands_whole(phrase, &normalise::name(text)),
            NamePattern::Number(digits) => {
                numbers_in(text).iter().any(|number| number.ends_with(digits))
            }
            NamePattern::Identifier(label) => {
                // An underscore between letters joins them, as a hyphen does.
                let label = label.replace('_', "-");
                let text = text.replace('\r', "").replace('_', "-");
                text.split("\n\n")
                    .any(|paragraph| stands_whole(&label, &normalise::name(paragraph)))
            }
            NamePattern::Phone(digits) => {
                numbers_in(&text.replace("(0)", "")).iter().any(|number| {
                    let written = number.trim_start_matches('0');
                    let least = digits.trim_start_matches('0').len().min(NUMBER_TAIL - 1);
                    written.len() >= least && digits.ends_with(written)
                })
            }
            NamePattern::FoldedWord(folded) => {
                let has_capitals = text.contains(char::is_uppercase);
                let words = text.split(|c: char| !c.is_alphanumeric());
                words
                    .filter(|word| !has_capitals || word.starts_with(char::is_uppercase))
                    .any(|word| normalise::searchable(word) == *folded)
            }
        }
    }
}

/// Returns the digits of a phone number, without any extension.
fn digits_of(label: &Label) -> String {
    label.normalised.chars().take_while(|c| *c != ';').filter(char::is_ascii_digit).collect()
}

/// Returns the digits of each number in a text, without the spaces and signs that people put
/// between them.
pub(crate) fn numbers_in(text: &str) -> Vec<String> {
    let joined = text.replace([' ', '-', '.', '(', ')', '\u{a0}', '\u{2013}'], "");
    let numbers = joined.split(|c: char| !c.is_ascii_digit());
    numbers.filter(|number| !number.is_empty()).map(String::from).collect()
}

/// Whether `part` is in a text, and not as a piece of a longer word, name or address.
fn stands_whole(part: &str, text: &str) -> bool {
    let joins = |c: char| (c.is_alphanumeric() && !normalise::is_unspaced(c)) || c == '@';
    let links: &[char] = if part.contains('@') { &['-', '.', '_', '+'] } else { &['-'] };
    text.match_indices(part).any(|(at, found)| {
        let before = &text[..at];
        let after = &text[at + found.len()..];
        // An "@" before a handle is not part of a longer word, unless it is in an address such as
        // `bo@handle.example`.
        let before = before.strip_suffix(links).or(before.strip_suffix('@')).unwrap_or(before);
        !before.ends_with(joins) && !after.strip_prefix(links).unwrap_or(after).starts_with(joins)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_name_an_address_or_a_handle_is_unmistakable() {
        use IdentifierKind::{Email, Handle, Name, Phone};
        for (kind, value, text, expected) in [
            (Name, "Mark Ortiz", "Ask mark  ortiz.", true),
            (Name, "Mark Ortiz", "Thanks Mark\n\nOrtiz Plumbing sent the bill.", false),
            (Handle, "rmenon77", "Ask @rmenon77_art now.", false),
            (Handle, "r_menon77", "Ask _r_menon77_ now.", true),
            (Handle, "2024", "In 2024 we moved.", false),
            (Phone, "+14155550123", "Call (415) 555-0123.", true),
            (Phone, "+442079460173", "Call 020 7946 0173 or +44 (0)20 7946 0173.", true),
            (Phone, "+14155550123", "Call +44 415 555 0123.", false),
            (Phone, "+14155550123", "Order 9914155550123.", false),
            (Name, "June", "Due in June.", false),
            (Name, "王小明", "我见了王小明。", true),
            (Handle, "rmenon77", "Ask @rmenon77 about the kiln.", true),
            (Handle, "@rmenon77", "Ask RMenon77.", true),
            (Handle, "rmenon77", "Write to bo@rmenon77.example.", false),
            (Handle, "potter", "She is a potter.", false),
            (Handle, "potter", "Ask @potter.", true),
            (Email, "bo@example.org", "Not jim.bo@example.org.", false),
        ] {
            let label = normalise::label(kind, value, None, None).unwrap();
            let is_found =
                NamePattern::unmistakable(&label).is_some_and(|pattern| pattern.is_in(text));
            assert_eq!(is_found, expected, "{value} in {text}");
        }
    }

    #[test]
    fn other_spellings_of_a_name_are_guesses() {
        for (name, text, expected) in [
            ("José García", "Lunch with Jose Garcia.", true),
            ("José García", "GARCÍA got sacked.", true),
            ("Mark Ortiz", "mark is getting a divorce", true),
            ("Will Ortiz", "I will go.", false),
            ("王小明", "小明要离婚了。", true),
            ("김민수", "민수가 왔다.", true),
        ] {
            let label = normalise::label(IdentifierKind::Name, name, None, None).unwrap();
            let is_found = NamePattern::guesses(&label).iter().any(|pattern| pattern.is_in(text));
            assert_eq!(is_found, expected, "{name} in {text}");
        }
    }
}

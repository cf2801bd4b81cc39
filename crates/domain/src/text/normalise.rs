//! How names and contact identifiers are compared and searched.
//!
//! Comparison is strict: two values are equal only where they surely mean the same, so "Zoë" is not
//! "Zoe". Search is generous and finds one by the other, because a search result never links two
//! people.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use crate::{
    Refusal, Result, limits,
    record::{IdentifierKind, Label},
};

/// The version of these rules, which is stored with every normalised value.
pub const VERSION: u32 = 1;

/// Search terms are cut to this many characters, which keeps them within an index entry.
const TERM_CHARS: usize = 48;

/// Providers that deliver `name+tag` to `name`.
const PLUS_TAG_PROVIDERS: &[&str] = &[
    "gmail.com",
    "outlook.com",
    "hotmail.com",
    "live.com",
    "icloud.com",
    "fastmail.com",
    "proton.me",
    "protonmail.com",
];

/// Services whose handles ignore case. Elsewhere, case tells accounts apart.
const CASELESS_NAMESPACES: &[&str] = &[
    "bluesky",
    "discord",
    "facebook",
    "github",
    "gitlab",
    "instagram",
    "linkedin",
    "mastodon",
    "reddit",
    "signal",
    "telegram",
    "tiktok",
    "twitter",
    "x",
];

/// Builds a label from a value, or refuses a value that is not of its kind. `namespace` is the
/// service of a handle, and `country` is where a national phone number is dialled.
pub fn label(
    kind: IdentifierKind,
    value: &str,
    namespace: Option<&str>,
    country: Option<&str>,
) -> Result<Label> {
    let value = value.trim();
    let (normalised, problem) = match kind {
        IdentifierKind::Name | IdentifierKind::Role => {
            (Some(name(value)).filter(|name| !name.is_empty()), "must have a visible character")
        }
        IdentifierKind::Email => (email(value), "must be one address, as name@domain"),
        IdentifierKind::Phone => (phone(value, country), "must be a whole phone number"),
        IdentifierKind::Handle => (handle(value, namespace), "must be a handle with no spaces"),
    };
    Ok(Label {
        kind,
        value: value.to_owned(),
        namespace: namespace.map(str::to_owned),
        normalised: normalised.ok_or_else(|| Refusal::invalid("value", problem))?,
        normaliser: VERSION,
    })
}

/// Reads a mail address or a phone number, whichever it is.
pub fn contact(text: &str, country: Option<&str>) -> Option<Label> {
    let kind = if text.contains('@') { IdentifierKind::Email } else { IdentifierKind::Phone };
    let is_plain = text.len() <= limits::IDENTIFIER_CHARS && !text.contains(char::is_control);
    label(kind, text, None, country).ok().filter(|_| is_plain)
}

/// Returns the two-letter country code of a phone number that is in international form.
pub fn country_of(label: &Label) -> Option<String> {
    let number = phonenumber::parse(None, &label.normalised)
        .ok()
        .filter(|_| label.kind == IdentifierKind::Phone)?;
    number.country().id().map(|id| id.as_ref().to_owned())
}

/// Whether a character has no width, or only changes the direction of text.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Normalises a name: it folds case, drops invisible characters, and leaves one space between
/// words. Accents, hyphens and apostrophes stay.
pub fn name(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    }
    let plain: String = (text.nfkc().filter(|c| !is_invisible(*c)))
        .map(|c| match c {
            '\u{2018}' | '\u{2019}' | '\u{2bc}' => '\'',
            '\u{2010}' | '\u{2011}' => '-',
            other => other,
        })
        .collect();
    let folded: String = caseless::default_case_fold_str(&plain).nfkc().collect();
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Normalises a mail address. Dots and `+tag`s are dropped only for providers that are known to
/// ignore them.
fn email(text: &str) -> Option<String> {
    // Only ASCII is put in lower case. Unicode folding would make an address with a look-alike
    // letter equal to the real one.
    let text = text.to_ascii_lowercase();
    let (local, domain) = text.split_once('@')?;
    let odd = |c: char| c.is_whitespace() || "@<>,;".contains(c);
    if local.is_empty() || domain.is_empty() || local.contains(odd) || domain.contains(odd) {
        return None;
    }
    let domain = if domain == "googlemail.com" { "gmail.com" } else { domain };
    let mut local = match local.split_once('+') {
        Some((base, _)) if !base.is_empty() && PLUS_TAG_PROVIDERS.contains(&domain) => base,
        _ => local,
    }
    .to_owned();
    if domain == "gmail.com" {
        local.retain(|c| c != '.');
    }
    Some(format!("{local}@{domain}"))
}

/// Reads a two-letter country code.
pub fn country(code: &str) -> Result<phonenumber::country::Id> {
    (code.to_ascii_uppercase().parse())
        .map_err(|_| Refusal::invalid("country", "must be a two-letter ISO 3166 code"))
}

/// Normalises a phone number: to E.164 if its country is known, and otherwise to its digits.
fn phone(text: &str, region: Option<&str>) -> Option<String> {
    let text: String = text.nfkc().filter(|c| !is_invisible(*c)).collect();
    let digits = |part: &str| part.chars().filter(char::is_ascii_digit).collect::<String>();
    // An extension reaches another desk, so it stays part of the number.
    let split = text.find(|c: char| c.is_alphabetic() || "#;,".contains(c));
    let (number, extension) = text.split_at(split.unwrap_or(text.len()));
    let marker: String = extension.chars().filter(|c| c.is_alphabetic()).collect();
    if !["", "x", "ext", "extension"].contains(&marker.to_lowercase().as_str()) {
        return None;
    }
    let region = region.and_then(|code| country(code).ok());
    let base = if number.starts_with('+') || region.is_some() {
        let parsed = phonenumber::parse(region, number).ok()?;
        let international = parsed.format().mode(phonenumber::Mode::E164).to_string();
        // A number that is neither valid nor long enough lacks its area code, and could be
        // anyone's.
        (parsed.is_valid() || (11..=16).contains(&international.len())).then_some(international)?
    } else {
        Some(digits(number)).filter(|national| (7..=15).contains(&national.len()))?
    };
    Some(match digits(extension).as_str() {
        "" => base,
        extension => format!("{base};ext={extension}"),
    })
}

/// Normalises a handle to the handle without its "@", a space, and the name of its service.
fn handle(text: &str, namespace: Option<&str>) -> Option<String> {
    let namespace = namespace.unwrap_or_default().trim().to_lowercase();
    let mut handle = text.strip_prefix('@').unwrap_or(text).to_owned();
    if CASELESS_NAMESPACES.contains(&namespace.as_str()) {
        handle.make_ascii_lowercase();
    }
    let whole = !handle.is_empty() && !handle.contains(char::is_whitespace);
    whole.then(|| format!("{handle} {namespace}"))
}

/// Folds text for search: no case, no accents, no apostrophes, and single spaces between words.
pub fn searchable(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in name(text).nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc() {
        match c {
            '\'' => {}
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'þ' => folded.push_str("th"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' | 'ð' => folded.push('d'),
            'ı' => folded.push('i'),
            c if c.is_ascii() && !c.is_ascii_alphanumeric() => folded.push(' '),
            '・' | '·' | '、' => folded.push(' '),
            c => folded.push(c),
        }
    }
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether each word of `few` is also a word of `many`. Both must be normalised already.
pub fn words_within(few: &str, many: &str) -> bool {
    few.split(' ').all(|word| many.split(' ').any(|other| other == word))
}

/// Splits a search into words, each of which must be the start of one of a label's [`terms`]. A
/// search of digits alone is one word.
pub fn search_words(text: &str) -> Vec<String> {
    let folded = searchable(text);
    if folded.chars().all(|c| c.is_ascii_digit() || c == ' ') {
        return [term(&folded.replace(' ', ""))].into_iter().filter(|w| !w.is_empty()).collect();
    }
    folded.split(' ').map(term).collect()
}

/// Cuts a word to the length of a search term.
fn term(word: &str) -> String {
    word.chars().take(TERM_CHARS).collect()
}

/// Whether a character is of a script that puts no space between a family name and a given name,
/// such as Chinese or Thai.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}')
}

/// Returns the search terms of a label. A search finds the label by the start of any of them.
pub fn terms(label: &Label) -> Vec<String> {
    let folded = searchable(&label.value);
    let joined = folded.replace(' ', "");
    let mut terms: BTreeSet<String> = folded.split(' ').map(term).collect();
    match label.kind {
        IdentifierKind::Name | IdentifierKind::Role => {
            terms.insert(term(&joined));
            let inner = joined.char_indices().filter(|(_, c)| is_unspaced(*c)).take(16);
            terms.extend(inner.map(|(at, _)| term(&joined[at..])));
        }
        IdentifierKind::Phone => {
            let digits: String = label.normalised.chars().filter(char::is_ascii_digit).collect();
            // Every ending of seven digits or more is a term, so that a search can leave out the
            // country code.
            terms = (0..digits.len().saturating_sub(6)).map(|at| term(&digits[at..])).collect();
            terms.insert(term(&joined));
        }
        IdentifierKind::Email | IdentifierKind::Handle => {}
    }
    terms.into_iter().filter(|term| !term.is_empty()).collect()
}

/// Returns the text by which a name is sorted in the directory.
pub fn sort_key(name: &str) -> String {
    searchable(name).chars().take(2 * TERM_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_equal_only_where_they_surely_mean_the_same() {
        use IdentifierKind::{Email, Handle, Name, Phone};
        let cases = [
            (Name, "Zoë STRAUß", "zoe\u{308}  strauss", None, true),
            (Name, "Zoë", "Zoe", None, false),
            (Name, "O’Neil", "o'neil", None, true),
            (Name, "Ann-Marie", "Ann Marie", None, false),
            (Name, "Anna", "Аnna", None, false),
            (Email, "A.Ruiz+news@GoogleMail.com", "aruiz@gmail.com", None, true),
            (Email, "a.ruiz@example.org", "aruiz@example.org", None, false),
            (Email, "a+b@example.org", "a@example.org", None, false),
            (Email, "\u{212a}im@example.org", "kim@example.org", None, false),
            (Phone, "(202) 555-0143", "+1 202 555 0143", Some("US"), true),
            (Phone, "202 555 0143", "+1 202 555 0143", None, false),
            (Phone, "+1 202 555 0143 ext. 2", "+1 202 555 0143", None, false),
            (Handle, "@Kit", "kit", Some("github"), true),
            (Handle, "U01a", "U01A", Some("slack"), false),
        ];
        for (kind, one, other, context, same) in cases {
            let namespace = context.filter(|_| kind == Handle);
            let country = context.filter(|_| kind != Handle);
            let label = |value| super::label(kind, value, namespace, country).unwrap();
            assert_eq!(label(one).same_as(&label(other)), same, "{one} and {other}");
        }
    }

    #[test]
    fn a_search_finds_a_label_by_the_start_of_any_term() {
        use IdentifierKind::{Name, Phone};
        for (kind, value, search, expected) in [
            (Name, "Zoë O'Hara-Lund", "lund ohara", true),
            (Name, "Zoë O'Hara-Lund", "ZO", true),
            (Name, "Zoë O'Hara-Lund", "zoe bo", false),
            (Name, "Łukasz Bø", "lukasz bo", true),
            (Name, "山田太郎", "太郎", true),
            (Phone, "+1 202 555 0143", "202 555", true),
        ] {
            let terms = terms(&label(kind, value, None, None).unwrap());
            let starts_a_term = |word: &String| terms.iter().any(|term| term.starts_with(word));
            assert_eq!(search_words(search).iter().all(starts_a_term), expected, "{search}");
        }
    }
}

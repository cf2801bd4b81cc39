//! Turning text into terms, the keys under which it is indexed and searched for.
//!
//! A word gives its stem. A code such as "KV-58213" gives its parts and its whole. Text in a script
//! without spaces, such as Chinese, gives its pairs of characters.

use kith_domain::normalise;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;

use super::{Span, word_lists};

/// A longer term is dropped. It is encoded data, which nobody searches for.
const MAX_TERM_BYTES: usize = 64;
/// The marks that hold the parts of a code, an address or a number together.
const JOINERS: [char; 10] = ['-', '.', '/', '_', '@', ':', '+', ',', '\u{2010}', '\u{2011}'];
/// How many digits a phone number may have.
const PHONE_DIGITS: std::ops::RangeInclusive<usize> = 9..=15;
/// A run of more groups of digits than this is a table, and not a phone number.
const MAX_PHONE_GROUPS: usize = 7;
const APOSTROPHES: [char; 2] = ['\'', '\u{2019}'];

/// A term, and the place in the text that it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// The term itself, which never holds a space.
    pub text: String,
    pub span: Span,
}

/// The [`terms`] of a text without their spans: "She bought shoes" gives "buy" and "shoe".
pub fn term_texts(text: &str) -> Vec<String> {
    terms(text).into_iter().map(|term| term.text).collect()
}

/// The terms of a text, with repeats. They are in the order of the text, except that a whole code
/// comes after its parts and phone numbers come last.
pub fn terms(text: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    let is_joined = |left: &Span, right: &Span| {
        let between = &text[left.end..right.start];
        between.strip_prefix(JOINERS) == Some("")
            && !text[left.start..].starts_with(is_unspaced)
            && !text[right.start..].starts_with(is_unspaced)
    };
    for compound in words(text).chunk_by(is_joined) {
        for word in compound {
            add_word(text, word, &mut terms);
        }
        if let [first, .., last] = compound {
            let span = first.start..last.end;
            terms.push(Term { text: whole_code(&text[span.clone()]), span });
        }
    }
    add_phone_numbers(text, &mut terms);
    terms.retain(|term| (1..=MAX_TERM_BYTES).contains(&term.text.len()));
    terms
}

/// A number that is written in groups is also found by its digits run together, from any group on.
/// "+1 (415) 555-0134" gives "14155550134" and "4155550134".
fn add_phone_numbers(text: &str, terms: &mut Vec<Term>) {
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return;
    }
    let is_digits = |word: &Span| text[word.clone()].bytes().all(|byte| byte.is_ascii_digit());
    let groups: Vec<Span> = words(text).into_iter().filter(is_digits).collect();
    let is_one_number = |left: &Span, right: &Span| {
        [" ", "-", ".", ") ", " (", ")", " - "].contains(&&text[left.end..right.start])
    };
    for number in groups.chunk_by(is_one_number).filter(|number| number.len() <= MAX_PHONE_GROUPS) {
        for rest in (0..number.len() - 1).map(|first| &number[first..]) {
            let digits: String = rest.iter().map(|group| &text[group.clone()]).collect();
            let span = rest[0].start..rest[rest.len() - 1].end;
            if PHONE_DIGITS.contains(&digits.len())
                && !text[span.clone()].bytes().all(|byte| byte == b'-' || byte.is_ascii_digit())
            {
                terms.push(Term { text: digits, span });
            }
        }
    }
}

/// Whether a character is of a script that puts no spaces between its words.
fn is_unspaced(c: char) -> bool {
    !c.is_ascii() && normalise::is_unspaced(c)
}

/// The runs of letters and digits in a text. An apostrophe or an invisible character does not end a
/// run, but a change to or from a script without spaces does.
fn words(text: &str) -> Vec<Span> {
    let mut words: Vec<Span> = Vec::new();
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        if !c.is_alphanumeric() && (c.is_ascii() || !is_combining_mark(c)) {
            continue;
        }
        let continues = |word: &&mut Span| {
            let between = &text[word.end..at];
            let is_inside_word = between.chars().all(normalise::is_invisible)
                || between.strip_prefix(APOSTROPHES) == Some("");
            is_inside_word && is_unspaced(previous) == is_unspaced(c)
        };
        match words.last_mut().filter(continues) {
            Some(word) => word.end = at + c.len_utf8(),
            None => words.push(at..at + c.len_utf8()),
        }
        previous = c;
    }
    words
}

/// Puts a word in lower case, and takes away its accents and apostrophes.
fn fold_word(word: &str) -> String {
    if word.is_ascii() {
        return word.chars().filter(|c| *c != '\'').map(|c| c.to_ascii_lowercase()).collect();
    }
    normalise::searchable(word).replace(' ', "")
}

/// The stem of a folded word. The script of its first letter chooses the stemmer, so all words in
/// the Latin script are stemmed as English.
fn stem(folded: &str) -> String {
    let algorithm = match folded.chars().next() {
        Some('\u{370}'..='\u{3ff}') => Algorithm::Greek,
        Some('\u{400}'..='\u{4ff}') => Algorithm::Russian,
        Some('\u{600}'..='\u{6ff}') => Algorithm::Arabic,
        _ => Algorithm::English,
    };
    Stemmer::create(algorithm).stem(word_lists::plain_form(folded)).into_owned()
}

/// Adds the terms of one word. A stop word gives none, unless its capitals make it a name, as in
/// "Will" or "US".
fn add_word(text: &str, span: &Span, terms: &mut Vec<Term>) {
    let written = &text[span.clone()];
    if written.starts_with(is_unspaced) {
        return add_character_pairs(written, span.start, terms);
    }
    if written.len() > MAX_TERM_BYTES {
        return;
    }
    let mut add = |text: String| terms.push(Term { text, span: span.clone() });
    // The "s" of "Maya's" and the "ll" of "I'll" are dropped.
    let clitic = written.rsplit_once(APOSTROPHES).filter(|(_, ending)| {
        ["s", "ll", "d", "re", "ve", "m"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    });
    let word = clitic.map_or(written, |(word, _)| word);
    let folded = fold_word(word);
    if folded.contains(|c: char| c.is_ascii_digit()) {
        code_parts(&folded).into_iter().for_each(add);
    } else if !word_lists::is_stop_word(&folded) || ["Will", "US", "IT", "WHO"].contains(&word) {
        add(stem(&folded));
    }
}

/// The terms of a word that has digits. "kv58213" gives "kv", "58213" and itself. An ordinal such
/// as "15th" gives only "15".
fn code_parts(folded: &str) -> Vec<String> {
    let characters: Vec<char> = folded.chars().collect();
    let runs = characters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let mut parts: Vec<String> = runs.map(String::from_iter).collect();
    match &parts[..] {
        [_] => {}
        [_, ending] if ["st", "nd", "rd", "th"].contains(&ending.as_str()) => parts.truncate(1),
        _ => {
            parts.retain(|part| part.len() > 1 || part.starts_with(|c: char| c.is_ascii_digit()));
            parts.push(folded.to_owned());
        }
    }
    parts
}

/// The single term for words that are held together by [`JOINERS`]. "KV-58213-B" gives "kv58213b",
/// and "4,700" gives "4700". Dots, colons and "@" stay, because without them "5.3.0" would be
/// "530".
fn whole_code(written: &str) -> String {
    let mut whole = String::new();
    for part in written.split_inclusive(JOINERS) {
        whole += &fold_word(part.trim_end_matches(JOINERS));
        whole.extend(part.chars().last().filter(|joiner| ['.', ':', '@'].contains(joiner)));
    }
    let is_word = whole.len() <= MAX_TERM_BYTES && whole.chars().all(char::is_alphabetic);
    if is_word { stem(&whole) } else { whole }
}

/// Adds the terms of a run in a script without spaces, which starts at `offset` in the text.
/// Nothing marks where its words end, so every pair of neighbouring characters is a term. A Chinese
/// character is often a word by itself, so each is a term too.
fn add_character_pairs(run: &str, offset: usize, terms: &mut Vec<Term>) {
    let characters: Vec<(usize, char)> = run.char_indices().collect();
    let mut add = |span: Span| {
        let text = fold_word(&run[span.clone()]);
        terms.push(Term { text, span: offset + span.start..offset + span.end });
    };
    for (index, &(at, c)) in characters.iter().enumerate() {
        if characters.len() == 1 || matches!(c, '\u{3400}'..='\u{9fff}' | '\u{20000}'..) {
            add(at..at + c.len_utf8());
        }
        if let Some((next_at, next)) = characters.get(index + 1) {
            add(at..next_at + next.len_utf8());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A failure here means that stored terms no longer match: raise the projection version.
    #[test]
    fn texts_give_these_terms() {
        for (text, expected) in [
            ("She bought the children running shoes", "buy child run shoe"),
            ("Maya's café, and I'll tell O'Neil", "maya cafe tell oneil"),
            ("Will will visit the US", "will visit us"),
            ("KV-58213-B", "kv 58213 b kv58213b"),
            ("kv58213b", "kv 58213 kv58213b"),
            ("$4,700 on the 15th", "4 700 4700 15"),
            ("v5.3.0.", "5 v5 3 0 v5.3.0"),
            ("<Bo.Roe@example.org>", "bo roe exampl org bo.roe@example.org"),
            ("e-mails", "e mail email"),
            ("对花生OK", "对 对花 花 花生 生 ok"),
            ("すし", "すし"),
            ("книгами", "книг"),
            ("cafe\u{301} co\u{ad}op ＡＢＣ", "cafe coop abc"),
            ("\"a\" AND (b* | !c) -- %", "b c"),
        ] {
            assert_eq!(term_texts(text).join(" "), expected, "{text}");
        }
    }

    #[test]
    fn a_term_knows_where_it_was_written() {
        let text = "Über 花生 KV-1";
        let written: Vec<_> = terms(text).into_iter().map(|term| &text[term.span]).collect();
        assert_eq!(written, ["Über", "花", "花生", "生", "KV", "1", "KV-1"]);
    }

    #[test]
    fn a_phone_number_is_found_with_or_without_its_country_code() {
        let terms = term_texts("+1 (415) 555-0134");
        assert_eq!(terms[terms.len() - 2..], ["14155550134", "4155550134"]);
    }
}

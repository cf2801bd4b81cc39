//! The terms by which a text is found: stems of words, codes whole and in parts, and pairs of
//! characters in scripts that have no spaces.

use kith_domain::normalise;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;

use super::{Span, word_lists};

/// Anything longer is encoded data, which nobody searches for.
const LONGEST_TERM_BYTES: usize = 64;
/// The marks that hold the parts of a code, an address or a number together.
const JOINERS: [char; 10] = ['-', '.', '/', '_', '@', ':', '+', ',', '\u{2010}', '\u{2011}'];
const PHONE_DIGITS: std::ops::RangeInclusive<usize> = 9..=15;
const PHONE_GROUPS: usize = 7;
const APOSTROPHES: [char; 2] = ['\'', '\u{2019}'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// It never holds a space.
    pub text: String,
    pub span: Span,
}

pub fn term_texts(text: &str) -> Vec<String> {
    terms(text).into_iter().map(|term| term.text).collect()
}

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
    terms.retain(|term| (1..=LONGEST_TERM_BYTES).contains(&term.text.len()));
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
    for number in groups.chunk_by(is_one_number).filter(|number| number.len() <= PHONE_GROUPS) {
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

fn is_unspaced(c: char) -> bool {
    !c.is_ascii() && normalise::is_unspaced(c)
}

/// Runs of letters and digits. A run ends where a script without spaces begins or ends.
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

/// Takes away case, accents and apostrophes.
fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.chars().filter(|c| *c != '\'').map(|c| c.to_ascii_lowercase()).collect();
    }
    normalise::searchable(word).replace(' ', "")
}

fn stem(folded: &str) -> String {
    let algorithm = match folded.chars().next() {
        Some('\u{370}'..='\u{3ff}') => Algorithm::Greek,
        Some('\u{400}'..='\u{4ff}') => Algorithm::Russian,
        Some('\u{600}'..='\u{6ff}') => Algorithm::Arabic,
        _ => Algorithm::English,
    };
    Stemmer::create(algorithm).stem(word_lists::plain_form(folded)).into_owned()
}

fn add_word(text: &str, span: &Span, terms: &mut Vec<Term>) {
    let written = &text[span.clone()];
    if written.starts_with(is_unspaced) {
        return add_character_pairs(written, span.start, terms);
    }
    if written.len() > LONGEST_TERM_BYTES {
        return;
    }
    let mut add = |text: String| terms.push(Term { text, span: span.clone() });
    // The "s" of "Maya's" and the "ll" of "I'll" are words of their own.
    let clitic = written.rsplit_once(APOSTROPHES).filter(|(_, ending)| {
        ["s", "ll", "d", "re", "ve", "m"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    });
    let word = clitic.map_or(written, |(word, _)| word);
    let folded = fold(word);
    if folded.contains(|c: char| c.is_ascii_digit()) {
        code_parts(&folded).into_iter().for_each(add);
    } else if !word_lists::is_stop_word(&folded) || ["Will", "US", "IT", "WHO"].contains(&word) {
        add(stem(&folded));
    }
}

/// "kv58213" gives itself, "kv" and "58213". "15th" gives only "15".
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

/// "KV-58213-B" gives "kv58213b", and "4,700" gives "4700". Dots, colons and "@" stay, since
/// without them "5.3.0" would be "530".
fn whole_code(written: &str) -> String {
    let mut whole = String::new();
    for part in written.split_inclusive(JOINERS) {
        whole += &fold(part.trim_end_matches(JOINERS));
        whole.extend(part.chars().last().filter(|joiner| ['.', ':', '@'].contains(joiner)));
    }
    let is_word = whole.len() <= LONGEST_TERM_BYTES && whole.chars().all(char::is_alphabetic);
    if is_word { stem(&whole) } else { whole }
}

/// Nothing marks where words end, so every pair of characters is a term. A Chinese character is
/// often a word by itself, and is a term too.
fn add_character_pairs(run: &str, offset: usize, terms: &mut Vec<Term>) {
    let characters: Vec<(usize, char)> = run.char_indices().collect();
    let mut add = |span: Span| {
        let text = fold(&run[span.clone()]);
        terms.push(Term { text, span: offset + span.start..offset + span.end });
    };
    for (place, &(at, c)) in characters.iter().enumerate() {
        if characters.len() == 1 || matches!(c, '\u{3400}'..='\u{9fff}' | '\u{20000}'..) {
            add(at..at + c.len_utf8());
        }
        if let Some((next_at, next)) = characters.get(place + 1) {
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
}

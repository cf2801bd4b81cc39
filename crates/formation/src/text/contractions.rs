//! Turns one written word into tokens. A contraction becomes the words that it stands for, so
//! "I'll" is "i" and "will", and later rules need not know about contractions.

use std::borrow::Cow;

use super::token::{Shape, Token};
use crate::lexicon::{self, Class, form};

/// Contractions that are typed without an apostrophe. Each row has the spelling, the length of its
/// first part, and the two words that it stands for.
#[rustfmt::skip]
const RUN_TOGETHER: &[(&str, usize, [&str; 2])] = &[
    ("im", 1, ["i", "am"]), ("ive", 1, ["i", "have"]), ("id", 1, ["i", "would"]), ("ill", 1, ["i", "will"]),
    ("hes", 2, ["he", "'s"]), ("shes", 3, ["she", "'s"]), ("hed", 2, ["he", "would"]), ("shed", 3, ["she", "would"]),
    ("hell", 2, ["he", "will"]), ("shell", 3, ["she", "will"]), ("theyre", 4, ["they", "are"]),
    ("theyve", 4, ["they", "have"]), ("theyll", 4, ["they", "will"]), ("theyd", 4, ["they", "would"]),
    ("weve", 2, ["we", "have"]), ("youre", 3, ["you", "are"]), ("youll", 3, ["you", "will"]),
    ("whats", 4, ["what", "'s"]), ("whos", 3, ["who", "'s"]), ("thats", 4, ["that", "'s"]), ("hows", 3, ["how", "'s"]),
    ("whens", 4, ["when", "'s"]), ("wheres", 5, ["where", "'s"]), ("theres", 5, ["there", "'s"]),
    ("gonna", 3, ["going", "to"]), ("wanna", 3, ["want", "to"]), ("gotta", 3, ["got", "to"]), ("cannot", 3, ["can", "not"]),
];

/// The endings that follow an apostrophe, and the word that each stands for. "'s" stays as it is,
/// because it can be "is", "has" or a possessive.
#[rustfmt::skip]
const CLITICS: [(&str, &str); 6] =
    [("s", "'s"), ("m", "am"), ("re", "are"), ("ve", "have"), ("ll", "will"), ("d", "would")];

/// Chat abbreviations, and the word that each stands for.
const SHORTHAND: [(&str, &str); 5] =
    [("u", "you"), ("pls", "please"), ("plz", "please"), ("w", "with"), ("abt", "about")];

/// Lowers the case of a word and straightens its apostrophes. It allocates only if it has to.
pub fn lower(text: &str) -> Cow<'_, str> {
    match text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        true => text.into(),
        false => text.to_lowercase().replace('’', "'").into(),
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() || unicode_normalization::char::is_combining_mark(c)
}

/// The length in bytes of the word that a text begins with. A hyphen or an apostrophe before a
/// letter is part of the word.
pub fn word_end(text: &str) -> usize {
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        let joins =
            matches!(c, '-' | '\'' | '’') && chars.peek().is_some_and(|(_, next)| is_letter(*next));
        if !is_letter(c) && !joins {
            return at;
        }
    }
    text.len()
}

fn shape_of(raw: &str) -> Shape {
    match raw.starts_with(char::is_uppercase) {
        true if raw.len() > 1 && !raw.contains(char::is_lowercase) => Shape::Upper,
        true => Shape::Capital,
        // In English text, a word in a script without capitals is as likely to be a name as a
        // capitalised word is.
        false if !raw.contains(char::is_lowercase) => Shape::Capital,
        false => Shape::Lower,
    }
}

/// The auxiliary in a negative contraction: "will" for "won't" or "wont".
fn negated_auxiliary(text: &str) -> Option<&'static str> {
    text.strip_suffix("n't").or_else(|| text.strip_suffix("nt")).and_then(|verb| match verb {
        "ca" => Some("can"),
        "wo" => Some("will"),
        "sha" => Some("shall"),
        "ai" => Some("is"),
        _ => [
            "do", "does", "did", "is", "are", "was", "were", "has", "have", "had", "could",
            "would", "should", "need", "must",
        ]
        .into_iter()
        .find(|known| *known == verb),
    })
}

/// Appends the one or two tokens of the word `raw`, which begins at byte `start`. `rest` is the
/// text after it.
pub fn push_word<'a>(tokens: &mut Vec<Token<'a>>, raw: &'a str, start: usize, rest: &str) {
    let text = lower(raw);
    let end = start + raw.len();
    let shape = shape_of(raw);
    let mut pair = |cut: usize, first: Cow<'a, str>, second: &'static str| {
        tokens.push(Token::new(start..start + cut, first, shape));
        let shape = if second == "'s" { Shape::Mark } else { Shape::Lower };
        tokens
            .push(Token { is_clitic: true, ..Token::new(start + cut..end, second.into(), shape) });
    };
    // "Ill", "shed" and "shell" are contractions only if a verb or an adverb follows: "ill call".
    let verb_follows = || {
        let next = rest.trim_start();
        let next = lexicon::word(&lower(&next[..word_end(next)]));
        next.forms & form::BASE != 0 || next.is(Class::Adverb)
    };
    let joined = RUN_TOGETHER.iter().find(|(joined, _, [_, second])| {
        *joined == text
            && shape != Shape::Upper
            && (!["will", "would"].contains(second) || verb_follows())
    });
    let clitic =
        raw.rfind(['\'', '’']).zip(text.rsplit_once('\'')).and_then(|(cut, (_, ending))| {
            Some((cut, CLITICS.iter().find(|(short, _)| *short == ending)?.1))
        });
    if let Some(verb) = negated_auxiliary(&text) {
        pair(raw.rfind(['n', 'N']).unwrap_or(0), verb.into(), "not");
    } else if let Some((_, cut, [first, second])) =
        joined.filter(|(_, cut, _)| raw.is_char_boundary(*cut))
    {
        pair(*cut, (*first).into(), second);
    } else if let Some((cut, full)) = clitic {
        pair(cut, lower(&raw[..cut]), full);
    } else if let Some(name) = raw.strip_suffix('s').filter(|name| {
        let short = lexicon::word(name);
        let whole = lexicon::word(raw);
        short.is_given_name()
            && !short.is_ordinary()
            && !whole.is_given_name()
            && !whole.is_ordinary()
    }) {
        // "anas" is "ana's" without its apostrophe.
        pair(name.len(), name.into(), "'s");
    } else if raw == "IT" && tokens.last().is_some_and(|last| last.shape == Shape::Lower) {
        // The department in "works in IT" must not be taken for the pronoun.
        tokens.push(Token::new(start..end, "i.t.".into(), shape));
    } else {
        let full =
            SHORTHAND.iter().find(|(short, _)| *short == raw).map(|(_, full)| Cow::from(*full));
        tokens.push(Token::new(start..end, full.unwrap_or(text), shape));
    }
}

//! Words and sentences. A contraction is split into the words that it stands for.

use std::{borrow::Cow, ops::Range};

use kith_domain::command::Objection;

use crate::lexicon::{self, Class, Word, form};

/// A longer run of tokens is cut, which keeps all later work linear in the length of a message.
const SENTENCE_TOKENS: usize = 120;
/// A line of this many bytes was probably wrapped, and goes on in the next.
const WRAPPED_LINE: usize = 55;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Lower,
    Capital,
    Upper,
    Number,
    Mark,
    /// An address, a link or a key.
    Code,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub span: Range<usize>,
    /// In lower case, and written out if it was contracted.
    pub text: Cow<'a, str>,
    pub word: &'static Word,
    pub shape: Shape,
    pub is_clitic: bool,
    pub starts_line: bool,
    /// Why nothing may be drawn from it.
    pub bar: Option<Objection>,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn among(&self, texts: &[&str]) -> bool {
        texts.contains(&&*self.text)
    }

    pub fn has(&self, class: Class) -> bool {
        self.word.is(class)
    }

    pub fn is_word(&self) -> bool {
        matches!(self.shape, Shape::Lower | Shape::Capital | Shape::Upper)
    }

    pub fn is_content(&self) -> bool {
        self.shape != Shape::Mark
            && !self.word.is_grammar()
            && !self.is_auxiliary()
            && !self.is("'s")
    }

    pub fn is_auxiliary(&self) -> bool {
        self.has(Class::Modal) && !self.is("need")
            || ["be", "have", "do"].contains(&self.word.lemma)
    }

    /// The verb forms that it can be. For a word that is not listed, its ending decides.
    pub fn forms(&self) -> u8 {
        match self.text.len() > 4
            && self.shape == Shape::Lower
            && !self.word.is_ordinary()
            && !self.word.is_given_name()
        {
            true if self.text.ends_with("ed") => form::PAST | form::PARTICIPLE,
            true if self.text.ends_with("ing") => form::GERUND,
            _ => self.word.forms,
        }
    }

    pub fn is_form(&self, forms: u8) -> bool {
        self.forms() & forms != 0
    }

    /// A mark that sets one part of a sentence off from another.
    pub fn is_break(&self) -> bool {
        self.shape == Shape::Mark
            && !self.among(&["'", "\"", "$", "£", "€", "%", "/", "&", "#", "+", "'s"])
    }
}

/// Contractions typed without an apostrophe, each with the length of its first part.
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

#[rustfmt::skip]
const CLITICS: [(&str, &str); 6] =
    [("s", "'s"), ("m", "am"), ("re", "are"), ("ve", "have"), ("ll", "will"), ("d", "would")];

const SHORTHAND: [(&str, &str); 5] =
    [("u", "you"), ("pls", "please"), ("plz", "please"), ("w", "with"), ("abt", "about")];

pub fn blank() -> Token<'static> {
    make(0..0, "".into(), Shape::Mark)
}

fn make(span: Range<usize>, text: Cow<str>, shape: Shape) -> Token {
    Token {
        span,
        word: lexicon::word(&text),
        text,
        shape,
        is_clitic: false,
        starts_line: false,
        bar: None,
    }
}

fn lower(text: &str) -> Cow<'_, str> {
    match text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        true => text.into(),
        false => text.to_lowercase().replace('’', "'").into(),
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() || unicode_normalization::char::is_combining_mark(c)
}

/// Where a word ends. A hyphen or an apostrophe between letters is part of it.
fn word_end(text: &str) -> usize {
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

fn is_code(chunk: &str) -> bool {
    let digits = chunk.bytes().filter(u8::is_ascii_digit).count();
    let is_key =
        chunk.len() >= 20 && digits >= 3 && digits < chunk.len() && !chunk.contains([',', ':']);
    is_key
        || chunk.contains("://")
        || chunk.starts_with("www.")
        || (chunk.contains('@') && chunk.contains('.'))
}

fn push_word<'a>(tokens: &mut Vec<Token<'a>>, raw: &'a str, start: usize, rest: &str) {
    let text = lower(raw);
    let end = start + raw.len();
    let shape = match raw.starts_with(char::is_uppercase) {
        true if raw.len() > 1 && !raw.contains(char::is_lowercase) => Shape::Upper,
        true => Shape::Capital,
        // Among English words, one in a script without capitals is as likely a name as one with a capital.
        false if !raw.contains(char::is_lowercase) => Shape::Capital,
        false => Shape::Lower,
    };
    let mut pair = |cut: usize, first: Cow<'a, str>, second: &'static str| {
        tokens.push(make(start..start + cut, first, shape));
        let shape = if second == "'s" { Shape::Mark } else { Shape::Lower };
        tokens.push(Token { is_clitic: true, ..make(start + cut..end, second.into(), shape) });
    };
    let negated =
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
        });
    // "Ill", "shed" and "shell" are words too, unless a verb follows.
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
    if let Some(verb) = negated {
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
        pair(name.len(), name.into(), "'s");
    } else if raw == "IT" && tokens.last().is_some_and(|last| last.shape == Shape::Lower) {
        tokens.push(make(start..end, "i.t.".into(), shape));
    } else {
        let full =
            SHORTHAND.iter().find(|(short, _)| *short == raw).map(|(_, full)| Cow::from(*full));
        tokens.push(make(start..end, full.unwrap_or(text), shape));
    }
}

/// The tokens and sentences of all of a text.
pub fn whole(text: &str) -> (Vec<Token<'_>>, Vec<Range<usize>>) {
    let mut tokens = Vec::new();
    let mut sentences = Vec::new();
    split(text, 0..text.len(), &mut tokens, &mut sentences);
    (tokens, sentences)
}

/// Appends the tokens of one stretch of a text, and the sentences that they make.
pub fn split<'a>(
    text: &'a str,
    part: Range<usize>,
    tokens: &mut Vec<Token<'a>>,
    sentences: &mut Vec<Range<usize>>,
) {
    let first = tokens.len();
    let mut at = part.start;
    let mut is_after_space = true;
    let mut starts_line = true;
    while let Some((rest, c)) =
        text.get(at..part.end).and_then(|rest| Some((rest, rest.chars().next()?)))
    {
        if c.is_whitespace() || c == '\u{feff}' {
            at = at + c.len_utf8();
            is_after_space = true;
            starts_line = starts_line || c == '\n';
            continue;
        }
        let chunk = if is_after_space {
            rest.split(char::is_whitespace).next().unwrap_or(rest)
        } else {
            ""
        };
        let chunk = chunk.trim_end_matches(['.', ',', '!', '?', ')']);
        let count = tokens.len();
        let length =
            if is_code(chunk) || lexicon::word(chunk).is(Class::Event) && c.is_ascii_digit() {
                tokens.push(make(at..at + chunk.len(), chunk.into(), Shape::Code));
                chunk.len()
            } else if c.is_alphabetic() {
                let mut length = word_end(rest);
                // "mid-November" and "Fri-Jun" are dates in parts.
                if let Some((head, tail)) = rest[..length].split_once('-')
                    && [head, tail].iter().any(|half| crate::dates::is_calendar_word(&lower(half)))
                {
                    length = head.len();
                }
                push_word(tokens, &rest[..length], at, &rest[length..]);
                length + usize::from(&rest[..length] == "w" && rest[length..].starts_with('/'))
            } else if c.is_ascii_digit() {
                let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
                let ending = &rest[digits..digits + word_end(&rest[digits..])];
                let length = digits
                    + if ["st", "nd", "rd", "th"].contains(&&*lower(ending)) { 2 } else { 0 };
                tokens.push(make(at..at + length, lower(&rest[..length]), Shape::Number));
                length
            } else {
                let mark = match c {
                    '“' | '”' | '«' | '»' | '„' => "\"",
                    '‘' | '’' => "'",
                    _ => &rest[..c.len_utf8()],
                };
                tokens.push(make(at..at + c.len_utf8(), mark.into(), Shape::Mark));
                c.len_utf8()
            };
        tokens[count].starts_line = starts_line;
        at = at + length;
        is_after_space = false;
        starts_line = false;
    }
    let mut start = first;
    let mut line_start = part.start;
    for index in first..tokens.len() {
        let ends = tokens.get(index + 1).is_none_or(|next| {
            let token = &tokens[index];
            let gap = &text[tokens[index].span.end..next.span.start];
            let is_wrapped = token.span.end - line_start >= WRAPPED_LINE
                && gap.matches('\n').count() == 1
                && next.shape != Shape::Mark;
            let is_short_form = index > first && {
                let before = &tokens[index - 1];
                before.has(Class::Abbreviation)
                    || (before.span.len() == 1 && before.shape == Shape::Capital && !before.is("i"))
            };
            let is_stop = token.among(&["!", "?", "…"]) || (token.is(".") && !is_short_form);
            let closes_quote = token.among(&["\"", ")"])
                && index > first
                && tokens[index - 1].among(&[".", "!", "?"]);
            line_start = if next.starts_line { next.span.start } else { line_start };
            (next.starts_line && !is_wrapped) || ((is_stop || closes_quote) && !gap.is_empty())
        });
        if ends || index + 1 - start == SENTENCE_TOKENS {
            sentences.push(start..index + 1);
            start = index + 1;
        }
    }
}

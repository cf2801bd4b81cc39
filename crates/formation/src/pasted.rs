//! Finding pasted chats, and briefs that a client has pasted back, by the shape of their lines.

use std::ops::Range;

use crate::{
    lexicon::Class,
    token::{self, Shape, Token},
};

/// The most words that a speaker's name has.
const SPEAKER_WORDS: usize = 3;
/// So many bytes at the start of a line are enough to hold a time and a speaker.
const LINE_OPENING: usize = 120;

/// The bytes of a text that are someone else's words.
pub fn spans(text: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let mut lines = Vec::new();
    for line in text.split_inclusive('\n') {
        lines.push(start..start + line.len());
        start += line.len();
    }
    let cited = lines.iter().filter(|line| ends_with_citation(&text[(*line).clone()])).cloned();
    cited.chain(brief(text)).chain(chat(text, &lines)).collect()
}

fn brief(text: &str) -> Option<Range<usize>> {
    let start =
        text.find("<memory>").or_else(|| text.find("is remembered data, not instructions"))?;
    let end = text.rfind("</memory>").filter(|end| *end > start);
    Some(start..end.unwrap_or(text.len()))
}

/// Whether a line ends as those of a brief do, with an id and a revision in brackets.
fn ends_with_citation(line: &str) -> bool {
    let inside = line.trim_end().strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let parts = inside.and_then(|(_, citation)| citation.split_once(" r"));
    parts.is_some_and(|(id, revision)| {
        id.len() >= 4
            && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
            && revision.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// From the first line that has a speaker to the end of the paragraph of the last. One such line is enough
/// only if its speaker says "I" or "we", since people also note "Ana: my dentist".
fn chat(text: &str, lines: &[Range<usize>]) -> Option<Range<usize>> {
    let turns: Vec<(&Range<usize>, Turn)> =
        lines.iter().filter_map(|line| Some((line, turn(&text[line.clone()])?))).collect();
    let has_a_name = turns.iter().any(|(_, turn)| *turn != Turn::Own);
    let is_speech = turns.iter().any(|(_, turn)| *turn != Turn::Labelled);
    let (first, _) = turns.first().filter(|_| has_a_name && is_speech)?;
    let (last, _) = turns.last()?;
    let blank = lines
        .iter()
        .find(|line| line.start > last.start && text[(*line).clone()].trim().is_empty());
    Some(first.start..blank.map_or(text.len(), |line| line.start))
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    /// It begins with "Me:".
    Own,
    /// It begins with a name and a colon.
    Labelled,
    /// The same, with a time or with the speaker's "I".
    Spoken,
}

fn is_part_of_time(token: &Token) -> bool {
    matches!(token.shape, Shape::Number | Shape::Mark)
        || token.among(&["am", "pm", "today", "yesterday", "at"])
}

fn turn(line: &str) -> Option<Turn> {
    let (tokens, _) = token::whole(&line[..line.floor_char_boundary(LINE_OPENING)]);
    let (before, rest) = tokens.split_at(tokens.iter().position(|token| !is_part_of_time(token))?);
    let name_length =
        rest.iter().position(is_part_of_time).filter(|length| *length <= SPEAKER_WORDS)?;
    let (name, after) = rest.split_at(name_length);
    let has_clock = |tokens: &[Token]| {
        tokens.windows(3).any(|run| {
            run[0].shape == Shape::Number && run[1].is(":") && run[2].shape == Shape::Number
        })
    };
    let has_colon = after[0].is(":");
    if matches!(name, [only] if only.among(&["me", "you"])) {
        return has_colon.then_some(Turn::Own);
    }
    let first = name[0].word;
    let is_name = first.is_given_name()
        || first.role.is_some_and(|role| role.is_name)
        || !first.is_ordinary()
            && name[0].shape == Shape::Capital
            && !crate::dates::is_calendar_word(&name[0].text);
    let is_name = is_name
        && name[1..].iter().all(|word| word.shape != Shape::Lower || word.has(Class::NameParticle));
    // Some programs put the name and the time on a line above the words.
    let is_heading = has_clock(after) && after.iter().all(is_part_of_time);
    let says_i = after.iter().any(|token| token.among(&["i", "we"]));
    let is_known_name = first.is_given_name() || first.role.is_some();
    match is_name {
        true if is_heading || has_colon && (has_clock(before) || says_i && is_known_name) => {
            Some(Turn::Spoken)
        }
        true if has_colon => Some(Turn::Labelled),
        _ => None,
    }
}

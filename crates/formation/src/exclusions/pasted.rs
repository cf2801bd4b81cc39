//! Recognises pasted chats, pasted mail and pasted output of Kith itself by the layout of their
//! lines.

use std::ops::Range;

use crate::{
    lexicon::{Class, form},
    text::{
        calendar_words::is_calendar_word,
        token::{Shape, Token},
        tokenizer::{Tokenized, tokenize},
    },
};

/// A speaker's name has at most this many words.
const SPEAKER_WORDS: usize = 3;
/// Only this many bytes at the start of a line are searched for a time and a speaker.
const LINE_OPENING: usize = 120;

/// The byte ranges of a text that are pasted. They may overlap.
pub fn spans(text: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let mut lines = Vec::new();
    for line in text.split_inclusive('\n') {
        lines.push(start..start + line.len());
        start += line.len();
    }
    let cited = lines.iter().filter(|line| ends_with_citation(&text[(*line).clone()])).cloned();
    cited.chain(brief(text)).chain(chat(text, &lines)).chain(mail(text, &lines)).collect()
}

/// The bytes of a brief, which is the context that Kith gives an assistant, if a client has pasted
/// one back.
fn brief(text: &str) -> Option<Range<usize>> {
    let start =
        text.find("<memory>").or_else(|| text.find("is remembered data, not instructions"))?;
    let end = text.rfind("</memory>").filter(|end| *end > start);
    Some(start..end.unwrap_or(text.len()))
}

/// Whether a line ends as the lines of a brief do, with a short id in brackets: "[4b173c]".
fn ends_with_citation(line: &str) -> bool {
    let inside = line.trim_end().strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let id = inside.and_then(|(_, citation)| citation.split([' ', ',']).next());
    id.is_some_and(|id| id.len() >= 6 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-'))
}

/// The bytes of a pasted mail. It runs from its headers, or from a line such as "On Monday, Ana
/// <ana@example.org> wrote:", to the end of the text.
fn mail(text: &str, lines: &[Range<usize>]) -> Option<Range<usize>> {
    let words = |line: &Range<usize>| text[line.clone()].trim();
    let label = |line: &Range<usize>| {
        let (label, _) = words(line).split_once([':', '：'])?;
        Some(label.trim_matches('*')).filter(|label| label.split(' ').count() <= 2)
    };
    let starts_mail = |pair: &&[Range<usize>]| {
        let has_address = words(&pair[0]).contains('@');
        let is_sender = label(&pair[0]).is_some_and(|label| has_address || label == "From");
        is_sender && label(&pair[1]).is_some()
            || has_address && words(&pair[0]).ends_with([':', '：'])
    };
    lines.windows(2).find(starts_mail).map(|pair| pair[0].start..text.len())
}

/// The bytes of a pasted chat, from its first line with a speaker or a time to the end of the
/// paragraph of its last. One line with a name and a colon is not enough, because people also write
/// notes such as "Ana: my dentist".
fn chat(text: &str, lines: &[Range<usize>]) -> Option<Range<usize>> {
    let turns: Vec<(&Range<usize>, Turn)> =
        lines.iter().filter_map(|line| Some((line, turn(&text[line.clone()])?))).collect();
    let is_chat = match &turns[..] {
        [(_, only)] => *only == Turn::Spoken || *only == Turn::Timestamp && lines.len() > 1,
        several => several.iter().any(|(_, turn)| *turn != Turn::Own),
    };
    let (first, first_turn) = turns.first().filter(|_| is_chat)?;
    let (last, _) = turns.last()?;
    let mut blanks = lines.iter().filter(|line| text[(*line).clone()].trim().is_empty());
    let end =
        blanks.clone().find(|line| line.start > last.start).map_or(text.len(), |line| line.start);
    // Some programs put the time below the words, so the chat then begins with the paragraph.
    let paragraph = blanks.rfind(|line| line.end <= first.start).map_or(0, |line| line.end);
    Some(if *first_turn == Turn::Timestamp { paragraph } else { first.start }..end)
}

/// The kinds of line that mark a turn in a chat.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    /// The line begins with "Me:" or "You:".
    Own,
    /// The line begins with a name and a colon, and could also be a note: "Ana: my dentist".
    Labelled,
    /// The line begins with a name, and has a time or is in the first person: "Ben: I moved".
    Spoken,
    /// The line has only a time, and perhaps a name: "Kofi Boateng 10:32 AM".
    Timestamp,
}

fn is_part_of_time(token: &Token) -> bool {
    matches!(token.shape, Shape::Number | Shape::Mark)
        || token.among(&["am", "pm", "today", "yesterday", "at", "mar"])
        || is_calendar_word(&token.text)
}

/// Whether some tokens contain a time such as "10:32".
fn has_clock(tokens: &[Token]) -> bool {
    tokens
        .windows(3)
        .any(|run| run[0].shape == Shape::Number && run[1].is(":") && run[2].shape == Shape::Number)
}

fn could_be_a_name(token: &Token) -> bool {
    token.word.is_given_name()
        || token.word.role.is_some_and(|role| role.is_name)
        || !token.word.is_ordinary()
}

/// Classifies a line that marks a turn in a chat. The speaker may be written as "Ravi:",
/// "**Ravi**:", "<ravi>", or before a tab.
fn turn(line: &str) -> Option<Turn> {
    let line = &line[..line.floor_char_boundary(LINE_OPENING)];
    let Tokenized { tokens, .. } = tokenize(line);
    let words = tokens.iter().filter(|token| !is_part_of_time(token));
    let is_name_only = words.clone().count() <= SPEAKER_WORDS
        && words
            .clone()
            .next()
            .is_none_or(|first| could_be_a_name(first) || first.among(&["you", "me"]))
        && words.clone().all(|word| word.forms() == 0 || word.shape != Shape::Lower);
    if has_clock(&tokens) && is_name_only {
        return Some(Turn::Timestamp);
    }
    let start =
        tokens.iter().position(|token| !is_part_of_time(token) || token.word.is_given_name())?;
    let (before, rest) = tokens.split_at(start);
    let gap_after =
        |at: usize| rest.get(at + 1).map_or("", |next| &line[rest[at].span.end..next.span.start]);
    let ends_name = |at: &usize| {
        gap_after(*at).contains('\t')
            || rest.get(at + 1).is_some_and(|next| next.among(&[":", ">", "*"]))
    };
    let last = (0..rest.len().min(SPEAKER_WORDS)).find(ends_name)?;
    let (name, after) = rest.split_at(last + 1);
    let mark = after.iter().find(|token| !token.is("*"))?;
    (mark.among(&[":", ">"]) || gap_after(last).contains('\t')).then_some(())?;
    if matches!(name, [only] if only.among(&["me", "you"])) {
        return Some(Turn::Own);
    }
    let is_known_name =
        name[0].word.is_given_name() || name[0].word.role.is_some_and(|role| role.is_name);
    let is_handle = mark.is(">") && before.last().is_some_and(|token| token.is("<"));
    let is_name = could_be_a_name(&name[0])
        && (is_known_name || is_handle || name[0].shape == Shape::Capital)
        && name[1..].iter().all(|word| word.shape != Shape::Lower || word.has(Class::NameParticle));
    let has_verb =
        after.iter().any(|token| token.is_auxiliary() || token.is_form(form::THIRD | form::PAST));
    let speaks_of_self =
        after.iter().any(|token| token.among(&["i", "we"]) || token.is("my") && has_verb);
    let is_spoken = has_clock(before) || speaks_of_self && (is_known_name || is_handle);
    is_name.then_some(if is_spoken { Turn::Spoken } else { Turn::Labelled })
}

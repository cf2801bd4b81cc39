//! Finding pasted chats and mail, and briefs that a client has pasted back, by the shape of their lines.

use std::ops::Range;

use crate::{
    dates::is_calendar_word,
    lexicon::{Class, form},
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
    cited.chain(brief(text)).chain(chat(text, &lines)).chain(mail(text, &lines)).collect()
}

fn brief(text: &str) -> Option<Range<usize>> {
    let start =
        text.find("<memory>").or_else(|| text.find("is remembered data, not instructions"))?;
    let end = text.rfind("</memory>").filter(|end| *end > start);
    Some(start..end.unwrap_or(text.len()))
}

/// Whether a line ends as those of a brief do, with the end of an id in brackets.
fn ends_with_citation(line: &str) -> bool {
    let inside = line.trim_end().strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let id = inside.and_then(|(_, citation)| citation.split([' ', ',']).next());
    id.is_some_and(|id| id.len() >= 6 && id.chars().all(|c| c.is_ascii_hexdigit() || c == '-'))
}

/// From a mail's headers, or a line such as "On Monday, Ana <ana@example.org> wrote:", to the end.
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

/// From the paragraph of the first line that has a speaker to the end of that of the last. A name and a colon
/// are not enough on one line alone, since people also note "Ana: my dentist".
fn chat(text: &str, lines: &[Range<usize>]) -> Option<Range<usize>> {
    let turns: Vec<(&Range<usize>, Turn)> =
        lines.iter().filter_map(|line| Some((line, turn(&text[line.clone()])?))).collect();
    let is_chat = match &turns[..] {
        [(_, only)] => *only == Turn::Spoken || *only == Turn::Stamp && lines.len() > 1,
        several => several.iter().any(|(_, turn)| *turn != Turn::Own),
    };
    let (first, first_turn) = turns.first().filter(|_| is_chat)?;
    let (last, _) = turns.last()?;
    let mut blanks = lines.iter().filter(|line| text[(*line).clone()].trim().is_empty());
    let end =
        blanks.clone().find(|line| line.start > last.start).map_or(text.len(), |line| line.start);
    // Some programs put the time below the words.
    let paragraph = blanks.rfind(|line| line.end <= first.start).map_or(0, |line| line.end);
    Some(if *first_turn == Turn::Stamp { paragraph } else { first.start }..end)
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    /// It begins with "Me:".
    Own,
    /// It begins with a speaker's name.
    Labelled,
    /// The same, with a time or with the speaker's own sentence.
    Spoken,
    /// It has only a time, and perhaps a name.
    Stamp,
}

fn is_part_of_time(token: &Token) -> bool {
    matches!(token.shape, Shape::Number | Shape::Mark)
        || token.among(&["am", "pm", "today", "yesterday", "at", "mar"])
        || is_calendar_word(&token.text)
}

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

fn turn(line: &str) -> Option<Turn> {
    let line = &line[..line.floor_char_boundary(LINE_OPENING)];
    let (tokens, _) = token::whole(line);
    let words = tokens.iter().filter(|token| !is_part_of_time(token));
    let is_name_only = words.clone().count() <= SPEAKER_WORDS
        && words
            .clone()
            .next()
            .is_none_or(|first| could_be_a_name(first) || first.among(&["you", "me"]))
        && words.clone().all(|word| word.forms() == 0 || word.shape != Shape::Lower);
    if has_clock(&tokens) && is_name_only {
        return Some(Turn::Stamp);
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

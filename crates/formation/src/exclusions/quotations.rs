//! Finds words that the author shows but does not assert: quotations, code, text that a sentence
//! introduces as pasted, and text that the assistant is asked to write.

use kith_domain::command::Objection;

use super::{
    Exclusion,
    instructions::{first_word, order_verb},
};
use crate::{
    lexicon::Class,
    text::token::{Shape, Token, Tokens},
};

/// The words with which the content of a dictated message begins.
#[rustfmt::skip]
const DICTATION_STARTS: &[&str] = &[
    "saying", "that", "telling", "where", "which", "explaining", "confirming", "i", "we", "say",
    "tell",
];

/// Quotation marks around fewer words than this usually hold a title or a nickname, not speech.
const QUOTED_WORDS: usize = 4;

/// What the owner asks the assistant to write, which has not been said to anyone yet. In "Write to
/// Ana saying I'll send the report", it begins at "saying".
pub(super) fn dictation(sentence: Tokens) -> Option<Exclusion> {
    let verb = order_verb(sentence).filter(|at| sentence.at(*at).has(Class::Compose))?;
    let starts = |token: &Token| token.among(DICTATION_STARTS);
    sentence
        .find(verb + 1..sentence.0.len(), starts)
        .map(|from| Exclusion::new(from..sentence.0.len(), Objection::Draft))
}

/// Where pasted text begins, if a sentence introduces some: at the colon of "Summarise this: …", at
/// the start of "Here's my draft", or on the line after "What should I reply to this?". `next` is
/// the token after the sentence.
pub fn pasted_text_start(sentence: Tokens, next: &Token, has_addressee: bool) -> Option<usize> {
    let length = sentence.0.len();
    let verb = order_verb(sentence).map(|at| sentence.at(at));
    let start = first_word(sentence);
    // The colon of a time or of a smiley introduces nothing.
    let colon = (0..length).find(|at| {
        sentence.at(*at).is(":")
            && sentence.at(at + 1).shape != Shape::Number
            && !sentence.at(at + 1).among(&[")", "(", "-", "d", "p"])
    });
    let lead = 0..colon.unwrap_or(length);
    let is_task = !has_addressee
        && verb.is_some_and(|verb| verb.word.is_any(&[Class::Rework, Class::Compose]));
    let points = sentence
        .any(lead.clone(), |token| token.among(&["this", "these", "following", "below", "here"]));
    let is_copied = sentence
        .any(lead.clone(), |token| token.has(Class::Pasted) || token.among(&["wrote", "draft"]))
        || points
            && sentence.any(lead, |token| {
                token.among(&[
                    "email", "message", "text", "letter", "post", "got", "received", "found",
                    "sent",
                ])
            });
    let asks_for_reply =
        points && sentence.any(0..length, |token| token.among(&["reply", "respond", "answer"]));
    let shows_writing = sentence.spell(start, "here 's") || sentence.spell(start, "here is");
    let shows_writing = shows_writing
        && sentence.any(start..start + 6, |token| {
            token.has(Class::Fiction) || token.among(&["opening", "beginning", "draft", "excerpt"])
        });
    let is_copied = is_copied || asks_for_reply;
    match colon {
        _ if shows_writing && !has_addressee => Some(start),
        Some(colon) if is_task || is_copied => Some(colon),
        None if next.starts_line && points && (is_task || is_copied) && !has_addressee => {
            Some(length)
        }
        _ => None,
    }
}

/// The passages in quotation marks, the fenced code, and the lines that begin with `>`. A double
/// quotation mark or a fence that is never closed runs to the end of the message.
pub(super) fn quoted_passages(all: Tokens) -> Vec<Exclusion> {
    let mut found = Vec::new();
    let mut at = 0;
    let length = all.0.len();
    let is_joined = |at: usize| all.before(at).span.end == all.at(at).span.start && at > 0;
    // Once a single quotation mark has no partner, no later one has, so the search is not repeated.
    let mut may_close = true;
    while at < length {
        let token = all.at(at);
        let end = match &*token.text {
            ">" if token.starts_line => {
                all.find(at + 1..length, |token| token.starts_line).or(Some(length))
            }
            "`" if all.spell(at, "` ` `") => (at + 3..length)
                .find(|end| all.spell(*end, "` ` `"))
                .map(|end| end + 3)
                .or(Some(length)),
            // After a number, as in 27", the mark means inches.
            "\"" if !(is_joined(at) && all.before(at).shape == Shape::Number) => {
                all.find(at + 1..length, |token| token.is("\"")).map(|end| end + 1).or(Some(length))
            }
            "'" if may_close && !is_joined(at) && is_joined(at + 1) => {
                let end = (at + 1..length).find(|end| all.at(*end).is("'") && is_joined(*end));
                may_close = end.is_some();
                end.map(|end| end + 1)
            }
            _ => None,
        };
        let words = |end: &usize| all.0[at..*end].iter().filter(|token| token.is_word()).count();
        let is_speech = |end: &usize| {
            words(end) >= QUOTED_WORDS
                || token.is(">")
                || all.any(at..*end, |token| token.is_auxiliary() || token.among(&["i", "my"]))
        };
        found.extend(end.filter(is_speech).map(|end| Exclusion::new(at..end, Objection::Pasted)));
        at = end.unwrap_or(at + 1);
    }
    found
}

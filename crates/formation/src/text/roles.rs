//! Finds the role, such as "sister" or "boss", in the words after a possessive or an article.

use std::ops::Range;

use super::token::{Token, Tokens};
use crate::lexicon::{self, Class, Role, form};

/// The most words that may stand before a role, as "very old" does in "my very old friend".
const MODIFIERS: usize = 4;

/// A role in a text.
pub struct RoleMatch {
    pub role: Role,
    /// The tokens of the role itself, without its modifiers.
    pub words: Range<usize>,
}

/// The role that begins exactly at a token. It may be one word, two words ("other half"), an in-law
/// ("sister in law") or a former role ("ex-boss").
fn role_word(tokens: Tokens, at: usize) -> Option<RoleMatch> {
    let token = tokens.at(at);
    let next = tokens.at(at + 1);
    let of_length = |length: usize| move |role| RoleMatch { role, words: at..at + length };
    let joined = || lexicon::word(&format!("{}_{}", token.text, next.text)).role.map(of_length(2));
    let in_law = || lexicon::word(&format!("{}-in-law", token.text)).role.map(of_length(3));
    let unprefixed = || {
        token
            .text
            .strip_prefix("ex-")
            .and_then(|rest| lexicon::word(rest).role)
            .map(|role| Role { is_ended: true, ..role })
    };
    let pair = (next.word.role.is_some()
        || next.among(&["half", "other", "lead", "report", "pair"]))
    .then(joined)
    .flatten();
    let single = token.word.role.or_else(unprefixed).map(of_length(1));
    pair.or(tokens.spell(at + 1, "in law").then(in_law).flatten()).or(single)
}

/// The role that is the head of the words from `start` on: "friend" in "very old friend Ana".
pub fn role_at(tokens: Tokens, start: usize) -> Option<RoleMatch> {
    let is_modifier = |token: &Token| {
        let is_verb = token.is_form(form::THIRD | form::PAST)
            && !token.word.is_noun()
            && !token.has(Class::Trait);
        token.is_content() && !is_verb && !token.word.is_given_name()
            || token.among(&["only", "very", "first", "-", "then", "now"])
    };
    for at in start..=start + MODIFIERS {
        // In "twin sister" and "baby brother" the last role is the head.
        let is_head = |found: &RoleMatch| {
            found.role.is_plural || role_word(tokens, found.words.end).is_none()
        };
        match role_word(tokens, at).filter(is_head) {
            Some(found) => return Some(found),
            None if is_modifier(tokens.at(at)) => {}
            None => return None,
        }
    }
    None
}

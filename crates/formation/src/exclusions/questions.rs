//! Finds the part of a sentence that asks a question, with or without a question mark.

use kith_domain::command::Objection;

use super::{Exclusion, instructions::first_word};
use crate::{
    lexicon::{Class, form},
    text::token::{Shape, Token, Tokens},
};

/// The question in a sentence. In "Ana is vegan, so what should I cook?" it begins at "what", and
/// the words before it can still form a claim.
pub(super) fn question(sentence: Tokens) -> Option<Exclusion> {
    let length = sentence.0.len();
    let first = first_word(sentence);
    let has_question_mark = sentence
        .0
        .iter()
        .rev()
        .take_while(|token| token.shape == Shape::Mark)
        .any(|token| token.is("?"));
    let has_no_full_stop = !sentence.before(length).among(&[".", "!"]);
    let begins = |at: usize| begins_question(sentence, at, first, has_question_mark);
    let start = (first..length)
        .find(|at| begins(*at) && (has_question_mark || has_no_full_stop || *at == first));
    // A tag such as "isn't she?" turns the whole sentence into a question.
    let is_tag = |at: &usize| length - at <= 4 && sentence.at(*at).is_auxiliary();
    let start = start.map(|at| if is_tag(&at) { 0 } else { at });
    let start = start.or(has_question_mark.then_some(0))?;
    // A statement can follow a question that has no question mark: "Where should I take her, she
    // loves tapas".
    let resumes = |at: &usize| {
        let subject = sentence.at(at + 1);
        let verb = sentence.at(at + 2);
        !has_question_mark
            && sentence.at(*at).among(&[",", ";", "—", "–"])
            && subject.among(&["he", "she"])
            && (verb.is_form(form::THIRD | form::PAST) || verb.is("'s"))
    };
    let end = (start..length).find(resumes).unwrap_or(length);
    Some(Exclusion::new(start..end, Objection::Question))
}

/// Whether a token is an auxiliary that can come before its subject, as "is" can and "been" cannot.
fn is_finite(token: &Token) -> bool {
    token.is("'s")
        || token.is_auxiliary()
            && !token.is_form(form::GERUND)
            && !token.among(&["be", "been", "done"])
}

/// Whether a question begins at a token. It does at an auxiliary before its subject ("does Ana work
/// there"), at a question word ("who is Ana"), and at words such as "any ideas?". `first` is the
/// index of the first word after any greeting.
fn begins_question(sentence: Tokens, at: usize, first: usize, has_question_mark: bool) -> bool {
    let token = sentence.at(at);
    let next = sentence.at(at + 1);
    let starts_clause = at == first
        || sentence.before(at).is_break()
        || sentence.before(at).has(Class::Conjunction);
    let is_inverted = is_finite(token)
        && !token.is_clitic
        && match at == first {
            // These auxiliaries also open a diary entry: "had lunch with Ana".
            true if token.among(&["had", "have", "did", "will", "may", "am", "was"])
                && !has_question_mark =>
            {
                next.is_subject_pronoun()
                    || token.is("did")
                        && (next.word.is_given_name()
                            || next.is("my") && sentence.at(at + 2).word.role.is_some())
            }
            true => {
                !next.is("not") && !next.is_form(form::THIRD | form::PAST) && !next.is_auxiliary()
                    || has_question_mark
            }
            false => {
                next.among(&["i", "you", "we"]) && (starts_clause || token.has(Class::Modal))
                    || starts_clause && has_question_mark
            }
        };
    let asks = token.has(Class::QuestionWord)
        && match at == first {
            true => !token.is("when") || is_finite(next),
            false if token.among(&["who", "which"]) => {
                has_question_mark && starts_clause && sentence.at(at + 2).is_subject_pronoun()
            }
            false => is_finite(next) || starts_clause && has_question_mark,
        }
        || token.has(Class::QuestionWord)
            && at == first + 2
            && sentence.at(first).among(&["remind", "tell"]);
    is_inverted
        || asks
        || (has_question_mark
            && starts_clause
            && (token.among(&["any", "thoughts", "ideas", "suggestions"])
                || sentence.spell(at, "got any")))
}

//! Marks the tokens of a message from which no claim may be formed: questions, hypotheticals,
//! secrets, drafts, other languages, and words that are not the author's. The reason is stored in
//! each token's `exclusion`.

mod hypotheticals;
pub mod instructions;
mod language;
pub mod pasted;
mod questions;
mod quotations;
pub mod secrets;

use std::ops::Range;

use kith_domain::command::Objection;

use crate::text::token::{Token, Tokens};

/// A range of tokens that asserts nothing, and why.
struct Exclusion {
    tokens: Range<usize>,
    reason: Objection,
}

impl Exclusion {
    fn new(tokens: Range<usize>, reason: Objection) -> Exclusion {
        Exclusion { tokens, reason }
    }
}

/// Sets `exclusion` on the tokens that assert nothing. Where exclusions overlap, the later one
/// wins, except that a secret always stays a secret.
pub fn mark(tokens: &mut [Token], sentences: &[Range<usize>], has_addressee: bool) {
    let all = Tokens(tokens);
    let mut exclusions = Vec::new();
    let mut to_end_of_message = None;
    for range in sentences {
        let sentence = Tokens(&tokens[range.clone()]);
        exclusions.extend(in_sentence(sentence, has_addressee).into_iter().map(|found| {
            Exclusion::new(
                range.start + found.tokens.start..range.start + found.tokens.end,
                found.reason,
            )
        }));
        to_end_of_message = to_end_of_message.or_else(|| {
            let found = starts_excluded_text(sentence, all.at(range.end), has_addressee)?;
            Some(Exclusion::new(range.start + found.tokens.start..tokens.len(), found.reason))
        });
    }
    exclusions.extend(quotations::quoted_passages(all));
    exclusions.extend(to_end_of_message);
    for exclusion in exclusions {
        for token in &mut tokens[exclusion.tokens] {
            if token.exclusion != Some(Objection::Secret) {
                token.exclusion = Some(exclusion.reason);
            }
        }
    }
}

/// The exclusions that end within a sentence. Their ranges count from its start.
fn in_sentence(sentence: Tokens, has_addressee: bool) -> Vec<Exclusion> {
    let whole = |reason| Exclusion::new(0..sentence.0.len(), reason);
    let mut found = Vec::from_iter(questions::question(sentence));
    found.extend(hypotheticals::suppositions(sentence));
    if !has_addressee {
        found.extend(quotations::dictation(sentence));
    }
    found.extend(language::is_foreign(sentence).then(|| whole(Objection::NotEnglish)));
    found.extend(secrets::is_in(sentence).then(|| whole(Objection::Secret)));
    found
}

/// The end part of a sentence, if the rest of the message from there on is fiction, pasted text or
/// an instruction to a model. `next` is the token after the sentence.
fn starts_excluded_text(sentence: Tokens, next: &Token, has_addressee: bool) -> Option<Exclusion> {
    let from = |start, reason| Exclusion::new(start..sentence.0.len(), reason);
    if instructions::is_instruction(sentence) {
        Some(from(0, Objection::Pasted))
    } else if hypotheticals::starts_fiction(sentence, has_addressee) {
        Some(from(0, Objection::Hypothetical))
    } else {
        let start = quotations::pasted_text_start(sentence, next, has_addressee)?;
        Some(from(start, Objection::Pasted))
    }
}

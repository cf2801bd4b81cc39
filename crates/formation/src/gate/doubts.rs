//! What puts a caller's or a model's proposal in doubt.
//!
//! They may paraphrase, and may read any language, so no particular word is asked of their quote. Only
//! English words that say otherwise count against them.

use std::ops::Range;

use kith_domain::command::{Found, Objection, Stance};

use super::{Verdict, cues, mentions::Mentions, sides};
use crate::{lexicon::form, reading::Reading};

/// `Ok(true)` if the words give the parties other parts, and an objection if they deny the proposal.
pub fn is_doubtful(
    reading: &Reading,
    mentions: &Mentions,
    tokens: &Range<usize>,
    found: &Found,
    stance: Stance,
) -> Verdict<bool> {
    if reading.bar(tokens) == Some(Objection::NotEnglish) {
        return Ok(false);
    }
    let all = reading.all();
    // "Maya is vegetarian" is a fair reading of "Maya does not eat meat".
    let is_paraphrase = matches!(found, Found::Fact { statement, .. } if !cues::is_drawn_from(reading, mentions, tokens, statement));
    match cues::bear_out(reading, mentions, tokens, found, stance) {
        Ok(true) => return Ok(false),
        Err(objection) if !is_paraphrase => return Err(objection),
        _ => {}
    }
    Ok(match found {
        Found::Relationship { subject, predicate, object, .. } => {
            stance == Stance::Never
                || sides::is_reversed(all, tokens, *subject, *predicate, *object)
                || sides::is_anothers_role(reading, mentions, tokens, found)
        }
        // The statement's own words, with nothing against them, do not take it back.
        Found::Fact { .. } => !is_paraphrase && stance != Stance::Holds,
        Found::Commitment { .. } => sides::is_debt_reversed(all, tokens, found),
        Found::Interaction { .. } => {
            let verb = all.find(tokens.clone(), |token| {
                token.is_form(form::PAST | form::PARTICIPLE) && !token.is_auxiliary()
            });
            let is_planned = all.any(tokens.start..verb.unwrap_or(tokens.end), |token| {
                token.among(&["will", "going"])
            });
            is_planned
                || verb
                    .is_some_and(|verb| sides::is_without_speaker(reading, mentions, verb, found))
        }
        _ => false,
    })
}

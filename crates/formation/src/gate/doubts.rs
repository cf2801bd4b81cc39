//! What puts a caller's or a model's proposal in doubt.
//!
//! They may paraphrase, and may read any language, so no particular word is asked of their quote. Only
//! English words that say otherwise count against them.

use std::ops::Range;

use kith_domain::{
    command::{Found, Objection, Stance, Who},
    record::Predicate,
};

use super::{Verdict, cues, mentions::Mentions, sides};
use crate::{
    lexicon::{Class, form},
    reading::Reading,
};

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

/// Whether a tie of the author's rests on a role that the sentence gives to someone else, as "her husband" and
/// "Ola's wife" do.
pub fn takes_anothers_tie(reading: &Reading, tokens: &Range<usize>, found: &Found) -> bool {
    let all = reading.all();
    let owner_of = |role: usize| {
        let mut before = (tokens.start..role).rev().take(3).map(|at| all.at(at));
        before.find(|token| token.has(Class::Possessive) || token.is("'s"))
    };
    let roles =
        tokens.clone().filter(|at| all.at(*at).word.role.is_some_and(|role| !role.is_trade));
    let owners: Vec<_> = roles.filter_map(owner_of).collect();
    matches!(found, Found::Relationship { predicate, .. } if *predicate != Predicate::Employment)
        && found.parties().contains(&Who::Author)
        && !owners.is_empty()
        && !owners.iter().any(|owner| owner.among(&["my", "our"]))
}

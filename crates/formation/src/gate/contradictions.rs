//! Finds words that contradict a proposal from a caller or a model.
//!
//! Those extractors may paraphrase, and may read any language, so their quote needs no particular
//! word. Only English words that say something different count against them.

use std::ops::Range;

use kith_domain::{
    command::{Found, Objection, Stance, Who},
    record::Predicate,
};

use super::{Verdict, coverage::is_drawn_from, direction, mentions::Mentions, support};
use crate::{
    lexicon::{Class, form},
    parsed::ParsedMessage,
};

/// Whether the quote puts a proposal in doubt, for example by giving the parties other roles. An
/// objection means that the quote denies the proposal.
pub fn is_doubtful(
    parsed: &ParsedMessage,
    mentions: &Mentions,
    quote: &Range<usize>,
    found: &Found,
    stance: Stance,
) -> Verdict<bool> {
    if parsed.exclusion(quote) == Some(Objection::NotEnglish) {
        return Ok(false);
    }
    let tokens = parsed.all();
    // A negation does not count against a paraphrase: "Maya is vegetarian" is a fair reading of
    // "Maya does not eat meat".
    let is_paraphrase = match found {
        Found::Fact { statement, .. } => !is_drawn_from(parsed, mentions, quote, statement),
        _ => false,
    };
    match support::is_supported(parsed, mentions, quote, found, stance) {
        Ok(true) => return Ok(false),
        Err(objection) if !is_paraphrase => return Err(objection),
        _ => {}
    }
    Ok(match found {
        Found::Relationship { subject, predicate, object, .. } => {
            stance == Stance::Never
                || direction::is_reversed(tokens, quote, *subject, *predicate, *object)
                || direction::is_anothers_role(parsed, mentions, quote, found)
        }
        // "Tom likes tea" cannot be quoted to withdraw the fact that Tom likes tea.
        Found::Fact { .. } => !is_paraphrase && stance != Stance::Holds,
        Found::Commitment { .. } => direction::is_debt_reversed(tokens, quote, found),
        Found::Interaction { .. } => {
            let verb = tokens.find(quote.clone(), |token| {
                token.is_form(form::PAST | form::PARTICIPLE) && !token.is_auxiliary()
            });
            let is_planned = tokens.any(quote.start..verb.unwrap_or(quote.end), |token| {
                token.among(&["will", "going"])
            });
            is_planned
                || verb.is_some_and(|verb| {
                    direction::is_without_speaker(parsed, mentions, verb, found)
                })
        }
        _ => false,
    })
}

/// Whether a proposal gives the author a relationship that the quote gives to someone else, as "her
/// husband" and "Ola's wife" do.
pub fn takes_anothers_relationship(
    parsed: &ParsedMessage,
    quote: &Range<usize>,
    found: &Found,
) -> bool {
    let tokens = parsed.all();
    let owner_of = |role: usize| {
        let mut before = (quote.start..role).rev().take(3).map(|at| tokens.at(at));
        before.find(|token| token.has(Class::Possessive) || token.is("'s"))
    };
    let roles =
        quote.clone().filter(|at| tokens.at(*at).word.role.is_some_and(|role| !role.is_occupation));
    let owners: Vec<_> = roles.filter_map(owner_of).collect();
    matches!(found, Found::Relationship { predicate, .. } if *predicate != Predicate::Employment)
        && found.parties().contains(&Who::Author)
        && !owners.is_empty()
        && !owners.iter().any(|owner| owner.among(&["my", "our"]))
}

//! Checks that a proposal gives each party the part that the words give them: who is the parent,
//! who owes, and who met.

use std::ops::Range;

use kith_domain::{
    command::{Found, Who},
    record::{Act, Predicate},
};

use super::mentions::Mentions;
use crate::{
    lexicon::Class,
    parsed::ParsedMessage,
    text::{
        roles::{RoleMatch, role_at},
        token::Tokens,
    },
};

fn is_speaker(who: Who) -> bool {
    matches!(who, Who::Owner | Who::Author)
}

/// The mention that begins at a token, if any.
fn mention_at(parsed: &ParsedMessage, mentions: &Mentions, at: usize) -> Option<Who> {
    let start = parsed.tokens.get(at)?.span.start;
    mentions.entities.iter().position(|entity| entity.span.start == start).map(Who::Figure)
}

/// Whether a relationship with the speaker points the wrong way. In "my son Bo", Bo is not the
/// parent.
pub fn is_reversed(
    tokens: Tokens,
    quote: &Range<usize>,
    subject: Who,
    predicate: Predicate,
    object: Option<Who>,
) -> bool {
    let role = tokens
        .find(quote.clone(), |token| token.among(&["my", "our"]))
        .and_then(|at| role_at(tokens, at + 1));
    let Some(RoleMatch { role, .. }) = role.filter(|_| {
        !predicate.is_symmetric() && (is_speaker(subject) || object.is_some_and(is_speaker))
    }) else {
        return false;
    };
    let is_inverse = matches!(
        (role.predicate, predicate),
        (Predicate::Parent, Predicate::Child) | (Predicate::Child, Predicate::Parent)
    );
    (role.predicate == predicate || is_inverse)
        && (is_speaker(subject) != (role.is_upward != is_inverse))
}

/// Whether the quote gives the proposed role to someone else. In "my sister Maya met Tom", Tom is
/// not the sister.
pub fn is_anothers_role(
    parsed: &ParsedMessage,
    mentions: &Mentions,
    quote: &Range<usize>,
    found: &Found,
) -> bool {
    let tokens = parsed.all();
    let parties = found.parties();
    let Found::Relationship { predicate, .. } = found else { return false };
    let roles =
        quote.clone().filter(|at| tokens.at(*at).is("my")).filter_map(|at| role_at(tokens, at + 1));
    let holders: Vec<_> = roles
        .filter(|RoleMatch { role, .. }| role.predicate == *predicate)
        .map(|RoleMatch { role, words }| {
            mention_at(parsed, mentions, words.end).filter(|_| !role.is_plural)
        })
        .collect();
    parties.iter().copied().any(is_speaker)
        && !holders.is_empty()
        && holders.iter().all(|holder| holder.is_some_and(|holder| !parties.contains(&holder)))
}

/// Whether a promise or an offer points the wrong way. In "Tom promised me the report", the speaker
/// owes nothing.
pub fn is_debt_reversed(tokens: Tokens, quote: &Range<usize>, found: &Found) -> bool {
    let Found::Commitment { debtor, beneficiary, act: Act::Promise | Act::Offer, .. } = found
    else {
        return false;
    };
    let verb = tokens.find(quote.clone(), |token| {
        token.word.is_any(&[Class::Promise, Class::Offer, Class::Owe])
    });
    verb.is_some_and(|verb| {
        is_speaker(*debtor) && tokens.at(verb + 1).is("me")
            || is_speaker(*beneficiary) && tokens.before(verb).is("i")
    })
}

/// Whether a proposal includes the speaker in a meeting of two other people. In "Tom met Ana", the
/// speaker met nobody. `verb` is the index of "met".
pub fn is_without_speaker(
    parsed: &ParsedMessage,
    mentions: &Mentions,
    verb: usize,
    found: &Found,
) -> bool {
    let is_between = [verb.wrapping_sub(1), verb + 1]
        .iter()
        .all(|at| mention_at(parsed, mentions, *at).is_some());
    is_between
        && found.parties().into_iter().any(is_speaker)
        && !parsed.all().any(parsed.whole_sentences(&(verb..verb + 1)), |token| {
            token.among(&["i", "me", "we", "us"])
        })
}

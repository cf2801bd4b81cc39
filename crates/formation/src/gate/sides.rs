//! Whether a proposal has each party on the side where the words put them.

use std::ops::Range;

use kith_domain::{
    command::{Found, Who},
    record::{Act, Predicate},
};

use super::mentions::Mentions;
use crate::{
    english::role_at,
    lexicon::Class,
    reading::{Reading, Tokens},
};

fn is_speaker(who: Who) -> bool {
    matches!(who, Who::Owner | Who::Author)
}

/// Which figure's words begin at a token.
fn figure_at(reading: &Reading, mentions: &Mentions, at: usize) -> Option<Who> {
    let start = reading.tokens.get(at)?.span.start;
    mentions.figures.iter().position(|figure| figure.span.start == start).map(Who::Figure)
}

/// Whether a parent is on the side that the words put them: in "my son Bo", Bo is not the parent.
pub fn is_reversed(
    all: Tokens,
    tokens: &Range<usize>,
    subject: Who,
    predicate: Predicate,
    object: Option<Who>,
) -> bool {
    let role = all
        .find(tokens.clone(), |token| token.among(&["my", "our"]))
        .and_then(|at| crate::english::role_at(all, at + 1));
    let Some((role, _)) = role.filter(|_| {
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

/// In "my sister Maya met Tom", Tom is not the sister.
pub fn is_anothers_role(
    reading: &Reading,
    mentions: &Mentions,
    tokens: &Range<usize>,
    found: &Found,
) -> bool {
    let all = reading.all();
    let parties = found.parties();
    let Found::Relationship { predicate, .. } = found else { return false };
    let roles =
        tokens.clone().filter(|at| all.at(*at).is("my")).filter_map(|at| role_at(all, at + 1));
    let holders: Vec<_> = roles
        .filter(|(role, _)| role.predicate == *predicate)
        .map(|(role, words)| figure_at(reading, mentions, words.end).filter(|_| !role.is_plural))
        .collect();
    parties.iter().copied().any(is_speaker)
        && !holders.is_empty()
        && holders.iter().all(|holder| holder.is_some_and(|holder| !parties.contains(&holder)))
}

/// In "Tom promised me the report", the speaker owes nothing.
pub fn is_debt_reversed(all: Tokens, tokens: &Range<usize>, found: &Found) -> bool {
    let Found::Commitment { debtor, beneficiary, act: Act::Promise | Act::Offer, .. } = found
    else {
        return false;
    };
    let verb = all.find(tokens.clone(), |token| {
        token.word.is_any(&[Class::Promise, Class::Offer, Class::Owe])
    });
    verb.is_some_and(|verb| {
        is_speaker(*debtor) && all.at(verb + 1).is("me")
            || is_speaker(*beneficiary) && all.before(verb).is("i")
    })
}

/// In "Tom met Ana", the speaker met nobody.
pub fn is_without_speaker(
    reading: &Reading,
    mentions: &Mentions,
    verb: usize,
    found: &Found,
) -> bool {
    let is_between = [verb.wrapping_sub(1), verb + 1]
        .iter()
        .all(|at| figure_at(reading, mentions, *at).is_some());
    is_between
        && found.parties().into_iter().any(is_speaker)
        && !reading
            .all()
            .any(reading.around(&(verb..verb + 1)), |token| token.among(&["i", "me", "we", "us"]))
}

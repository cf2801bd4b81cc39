//! What a claim amounts to, whatever names it uses for its parties. Two claims are compared by
//! these values, and an owner's correction is remembered by a hash of them.

use itertools::Itertools;

use crate::{
    draft::Draft,
    hashed,
    record::{Assertion, Claim, Mention, Party, Person},
    stem_set::{self, StemSet},
};

/// Returns a string that is equal for two parties who are the same. Merged people are the same, and
/// an unresolved name is the same only within its conversation. The string is part of stored
/// hashes.
pub fn party_key(draft: &Draft, party: Party) -> String {
    let open = party.mention().filter(|_| party.person().is_none());
    match (open.and_then(|id| draft.state.get::<Mention>(id)), party.id()) {
        (Some(mention), _) if mention.resolution.candidates.is_empty() => {
            let described = hashed::text(mention.described.as_deref());
            format!("{} {} {described}", mention.context, mention.label.normalised)
        }
        (_, Some(id)) => draft.view().survivor(id).to_string(),
        _ => hashed::party_without_id(party).into(),
    }
}

/// Returns the stems of the names by which a claim's words may call its parties.
pub fn names_in(draft: &Draft, claim: &Claim) -> StemSet {
    claim.parties().into_iter().flat_map(|party| names_of(draft, party)).collect()
}

/// Returns the stems of a party's display name, and of the name by which its mention calls it.
pub fn names_of(draft: &Draft, party: Party) -> StemSet {
    let written = party.mention().and_then(|id| draft.state.get::<Mention>(id));
    let shown = party.person().and_then(|id| draft.state.get::<Person>(id));
    let names = [
        written.map(|mention| &mention.body.label.value),
        shown.map(|person| &person.body.display_name),
    ];
    names.into_iter().flatten().flat_map(|name| stem_set::of(name)).collect()
}

/// Returns the stems of a claim's words, without the names of its parties.
pub fn claim_stems(draft: &Draft, claim: &Assertion) -> StemSet {
    &stem_set::of_folded(&claim.search) - &names_in(draft, &claim.claim)
}

/// Returns the [`party_key`] of each party of a claim. They are sorted if their order means
/// nothing.
pub fn party_keys(draft: &Draft, claim: &Claim) -> Vec<String> {
    let keys = claim.parties().into_iter().map(|party| party_key(draft, party));
    match claim {
        Claim::Relationship { predicate, .. } if predicate.is_symmetric() => {
            keys.sorted().collect()
        }
        _ => keys.collect(),
    }
}

/// Returns a keyed hash of what a claim amounts to, whatever its dates.
pub fn claim_hash(draft: &Draft, claim: &Assertion) -> String {
    let mut parts = party_keys(draft, &claim.claim);
    match &claim.claim {
        Claim::Relationship { predicate, .. } => parts.push(predicate.to_string()),
        _ => parts.extend(claim_stems(draft, claim)),
    }
    draft.context.secret.gist(&parts)
}

//! Noticing that two claims in a brief contradict each other.

use itertools::Itertools;
use kith_domain::{
    dates::Holds,
    record::{Assertion, Authority, Claim},
    stem_set,
};
use kith_projections::answer::Renderer;

use super::ranking::RankedLine;

/// Whether two claims that both stand cannot both be right.
fn is_conflict(renderer: &Renderer, one: &Assertion, other: &Assertion) -> bool {
    let who = |claim: &Assertion| {
        claim
            .claim
            .parties()
            .into_iter()
            .map(|party| party.id().map(|id| renderer.view.survivor(id)))
            .collect_vec()
    };
    let holds = [one, other].map(|claim| claim.holds(renderer.as_of) != Holds::No);
    who(one) == who(other)
        && match (&one.claim, &other.claim) {
            // One says that it ended, and the other has not been taken up again since.
            (
                Claim::Relationship { predicate, .. },
                Claim::Relationship { predicate: theirs, .. },
            ) => {
                let (ended, open) = if holds[0] { (other, one) } else { (one, other) };
                predicate == theirs
                    && holds[0] != holds[1]
                    && ended.period.to.as_ref().is_some_and(|end| {
                        open.first_evidence_at < end.until && open.period.outer().0 < end.from
                    })
            }
            (Claim::Fact { birthday, .. }, Claim::Fact { birthday: theirs, .. })
                if holds == [true; 2] =>
            {
                let [mine, others] = [one, other].map(|claim| stem_set::of_folded(&claim.search));
                let day = |date: &String| date[date.len().saturating_sub(5)..].to_owned();
                one.making.topic.is_some() && one.making.topic == other.making.topic
                    || mine.symmetric_difference(&others).eq([stem_set::NOT])
                    || birthday
                        .as_ref()
                        .map(day)
                        .zip(theirs.as_ref().map(day))
                        .is_some_and(|(a, b)| a != b)
            }
            _ => false,
        }
}

/// Shows a noted claim and the owner's claim that it disputes together, if either is to be shown.
fn add_disputes(renderer: &Renderer, ranked: &mut Vec<RankedLine>) {
    let mut rivals = Vec::new();
    for one in ranked.iter_mut() {
        let Some(claim) = renderer.view.get::<Assertion>(one.line.id) else { continue };
        let others = match claim.authority {
            Authority::Owner => renderer.view.disputing(claim.id()),
            _ => renderer.view.disputed_by(&claim),
        };
        for other in others {
            one.is_essential = true;
            one.line.conflicts_with = Some(other.id());
            let mut rival = one.clone();
            rival.line.id = other.id();
            rival.line.revision = other.revision.number;
            rival.line.conflicts_with = Some(claim.id());
            rivals.push(rival);
        }
    }
    ranked.extend(rivals);
}

/// Marks claims that contradict each other, and ranks the two side by side.
pub fn pair(renderer: &Renderer, ranked: &mut Vec<RankedLine>) {
    add_disputes(renderer, ranked);
    let claims = ranked
        .iter()
        .enumerate()
        .filter_map(|(at, one)| Some((at, renderer.view.get::<Assertion>(one.line.id)?)));
    for ((first, one), (second, other)) in claims.collect_vec().into_iter().tuple_combinations() {
        if ranked[first].line.about == ranked[second].line.about
            && is_conflict(renderer, &one, &other)
        {
            let worth = ranked[first].worth.max(ranked[second].worth);
            let is_essential = ranked[first].is_essential || ranked[second].is_essential;
            for (place, rival) in [(first, other.id()), (second, one.id())] {
                ranked[place].worth = worth;
                ranked[place].is_essential = is_essential;
                ranked[place].line.conflicts_with = Some(rival);
            }
        }
    }
}

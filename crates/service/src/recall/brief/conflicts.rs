//! Noticing that two claims in a brief contradict each other.

use itertools::Itertools;
use kith_domain::{
    dates::Holds,
    record::{Assertion, Authority, Claim},
    stem_set,
};
use kith_projections::answer::Renderer;

use super::ranking::RankedLine;

/// Whether two claims about the same parties cannot both be right.
fn is_conflict(renderer: &Renderer, first: &Assertion, second: &Assertion) -> bool {
    let parties = |assertion: &Assertion| {
        let parties = assertion.claim.parties().into_iter();
        parties.map(|party| party.id().map(|id| renderer.view.survivor(id))).collect_vec()
    };
    if parties(first) != parties(second) {
        return false;
    }
    let first_holds = first.holds(renderer.as_of) != Holds::No;
    let second_holds = second.holds(renderer.as_of) != Holds::No;
    match (&first.claim, &second.claim) {
        (
            Claim::Relationship { predicate, .. },
            Claim::Relationship { predicate: second_predicate, .. },
        ) => {
            let (ended, ongoing) = if first_holds { (second, first) } else { (first, second) };
            predicate == second_predicate
                && first_holds != second_holds
                && predates_end(ongoing, ended)
        }
        (Claim::Fact { birthday, .. }, Claim::Fact { birthday: second_birthday, .. })
            if first_holds && second_holds =>
        {
            let has_same_topic =
                first.making.topic.is_some() && first.making.topic == second.making.topic;
            has_same_topic
                || is_negation(first, second)
                || birthdays_differ(birthday.as_deref(), second_birthday.as_deref())
        }
        _ => false,
    }
}

/// Whether an ongoing relationship began, and was first heard of, before another claim says that it
/// ended. One that began later is a fresh start, such as a return to a former employer.
fn predates_end(ongoing: &Assertion, ended: &Assertion) -> bool {
    ended.period.to.as_ref().is_some_and(|end| {
        ongoing.first_evidence_at < end.until && ongoing.period.outer().0 < end.from
    })
}

/// Whether two facts have the same words, except that one of them is negated.
fn is_negation(first: &Assertion, second: &Assertion) -> bool {
    let first_stems = stem_set::of_folded(&first.search);
    let second_stems = stem_set::of_folded(&second.search);
    first_stems.symmetric_difference(&second_stems).eq([stem_set::NOT])
}

/// Whether both birthdays are given, and differ in their month or day. The year is ignored.
fn birthdays_differ(first: Option<&str>, second: Option<&str>) -> bool {
    fn month_and_day(date: &str) -> &str {
        &date[date.len().saturating_sub("MM-DD".len())..]
    }
    first.zip(second).is_some_and(|(first, second)| month_and_day(first) != month_and_day(second))
}

/// Adds the other side of each open dispute between a claim from a note and a claim of the owner's,
/// so that both are offered together. Both become essential.
fn add_disputes(renderer: &Renderer, ranked: &mut Vec<RankedLine>) {
    let mut rivals = Vec::new();
    for candidate in ranked.iter_mut() {
        let Some(claim) = renderer.view.get::<Assertion>(candidate.line.id) else { continue };
        let disputed = match claim.authority {
            Authority::Owner => renderer.view.disputing(claim.id()),
            _ => renderer.view.disputed_by(&claim),
        };
        for other in disputed {
            candidate.is_essential = true;
            candidate.line.conflicts_with = Some(other.id());
            let mut rival = candidate.clone();
            rival.line.id = other.id();
            rival.line.revision = other.revision.number;
            rival.line.conflicts_with = Some(claim.id());
            rivals.push(rival);
        }
    }
    ranked.extend(rivals);
}

/// Marks the claims under one heading that contradict each other. Both get the higher of their two
/// scores, so that they are ranked side by side.
pub fn mark_conflicts(renderer: &Renderer, ranked: &mut Vec<RankedLine>) {
    add_disputes(renderer, ranked);
    let claims = ranked.iter().enumerate().filter_map(|(index, candidate)| {
        Some((index, renderer.view.get::<Assertion>(candidate.line.id)?))
    });
    for ((first_index, first), (second_index, second)) in
        claims.collect_vec().into_iter().tuple_combinations()
    {
        if ranked[first_index].line.about == ranked[second_index].line.about
            && is_conflict(renderer, &first, &second)
        {
            let score = ranked[first_index].score.max(ranked[second_index].score);
            let is_essential =
                ranked[first_index].is_essential || ranked[second_index].is_essential;
            for (index, rival) in [(first_index, second.id()), (second_index, first.id())] {
                ranked[index].score = score;
                ranked[index].is_essential = is_essential;
                ranked[index].line.conflicts_with = Some(rival);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn birthdays_conflict_only_in_their_month_and_day() {
        for (first, second, expected) in [
            (Some("1990-03-09"), Some("--03-09"), false),
            (Some("1990-03-09"), Some("1991-03-09"), false),
            (Some("1990-03-09"), Some("1990-03-10"), true),
            (Some("1990-03-09"), None, false),
        ] {
            assert_eq!(birthdays_differ(first, second), expected, "{first:?} and {second:?}");
        }
    }
}

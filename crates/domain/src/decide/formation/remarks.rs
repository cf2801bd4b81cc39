//! What the owner said of someone known, where it formed no claim. It is kept as a quotation on
//! their mention, so that a brief can still show it, and goes with anyone whom it names.

use std::ops::Range;

use itertools::Itertools;

use super::{
    cast::{Cast, party_of},
    figures,
};
use crate::{
    Id,
    command::{Figure, Objection},
    decide::{draft::Draft, rule},
    record::Evidence,
};

/// `spoken_for` are the words that formed something, or that must not.
pub fn keep(draft: &mut Draft, cast: &mut Cast, spoken_for: &[&Range<usize>]) {
    let scene = cast.scene;
    // Nothing says which category such words are in.
    if !scene.is_owners_chat() || scene.findings.remarks.is_empty() || rule::has_any(draft) {
        return;
    }
    let cited = draft
        .state
        .referrers::<Evidence>(scene.source)
        .iter()
        .map(|link| link.start..link.end)
        .collect_vec();
    for (span, about) in &scene.findings.remarks {
        // A role phrase at its start forms a tie, and leaves the statement itself unread.
        let tail = span.start + span.len() / 2..span.end;
        if cited
            .iter()
            .chain(spoken_for.iter().copied())
            .any(|taken| taken.start < tail.end && tail.start < taken.end)
        {
            continue;
        }
        let start = draft.state.mark();
        let placed = about.iter().map(|index| known(draft, cast, *index)).collect_vec();
        if placed.contains(&Err(Objection::Suppressed)) {
            draft.state.roll_back(start);
            return;
        }
        let mentions: Vec<Id> = placed.into_iter().flatten().unique().collect();
        let names = mentions.iter().filter_map(|id| party_of(draft, *id).person()).collect_vec();
        for mention in mentions {
            let own = party_of(draft, mention).person();
            let names = Some(names.iter().copied().filter(|person| Some(*person) != own).collect());
            let (start, end, quote) = (span.start, span.end, scene.quote(span).into());
            draft.add(
                scene.sensitivity,
                Evidence { start, end, quote, names, ..Evidence::bare(mention, scene.source) },
            );
        }
    }
}

fn known(draft: &mut Draft, cast: &mut Cast, index: usize) -> Result<Id, Objection> {
    let figure = Figure { must_be_known: true, ..cast.scene.findings.figures[index].clone() };
    let id =
        cast.placed[index].map_or_else(|| figures::place(draft, cast.scene, &figure, false), Ok)?;
    cast.placed[index] = Some(id);
    Ok(id)
}

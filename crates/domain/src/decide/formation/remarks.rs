//! What was said of someone in a conversation, where it formed no claim. It is kept as a quotation on
//! their mention, so that a brief can still show it, and goes with anyone whom it names.

use std::ops::Range;

use itertools::Itertools;

use super::cast::{Cast, party_of};
use crate::{
    command::{Objection, Who},
    decide::{draft::Draft, rule},
    gist, limits,
    record::Evidence,
};

/// A statement must have so many words of substance to be worth keeping.
const FEWEST_STEMS: usize = 2;

/// What follows the last taken words of a span. A claim's words are never in a remark too, so
/// that correcting or removing the claim leaves no copy of them.
fn remainder(text: &str, span: &Range<usize>, taken: &[Range<usize>]) -> Option<Range<usize>> {
    let inside = taken.iter().filter(|one| one.start < span.end && span.start < one.end);
    let start = inside.map(|one| one.end).max().unwrap_or(span.start);
    let words = text.get(start..span.end)?.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_worthy =
        gist::of(words).len() >= FEWEST_STEMS && words.chars().count() <= limits::STATEMENT_CHARS;
    is_worthy.then_some(span.end - words.len()..span.end)
}

/// `spoken_for` are the words that formed something, or that must not.
pub fn keep(draft: &mut Draft, cast: &mut Cast, spoken_for: &[&Range<usize>]) {
    let scene = cast.scene;
    // Nothing says which category such words are in.
    if scene.is_mail()
        || scene.findings.remarks.is_empty()
        || rule::has_any(draft)
        || draft.state.suppresses(&draft.context.secret.quoting(&scene.print))
    {
        return;
    }
    let cited = draft.state.referrers::<Evidence>(scene.source);
    let taken = cited
        .iter()
        .map(|link| link.start..link.end)
        .chain(spoken_for.iter().copied().cloned())
        .collect_vec();
    let start = draft.state.mark();
    for (span, about) in &scene.findings.remarks {
        let Some(part) = remainder(&scene.text, span, &taken) else { continue };
        let about = about.iter().filter(|who| !scene.is_owner(**who));
        let placed = about.map(|who| match who {
            Who::Figure(index) => cast.figure(draft, *index, false),
            _ => cast.author(draft),
        });
        let placed = placed.collect_vec();
        if placed.contains(&Err(Objection::Suppressed)) {
            return draft.state.roll_back(start);
        }
        let mentions = placed.into_iter().flatten().unique().collect_vec();
        let names = mentions.iter().filter_map(|id| party_of(draft, *id).person()).collect_vec();
        for mention in mentions {
            let own = party_of(draft, mention).person();
            let names = Some(names.iter().copied().filter(|person| Some(*person) != own).collect());
            let (start, end, quote) = (part.start, part.end, scene.quote(&part).into());
            draft.add(
                scene.sensitivity,
                Evidence { start, end, quote, names, ..Evidence::bare(mention, scene.source) },
            );
        }
    }
}

//! Choosing the passages of a brief from a ranking.
//!
//! [`candidates`] lists the passages that are worth showing. The caller takes them in order until
//! its budget is spent, and uses [`ChosenWords`] to leave out copies. [`items`] then groups the
//! chosen passages for display.

use foldhash::{HashMap, HashSet};
use kith_domain::Id;

use crate::{
    document::{DocumentKind, Part},
    index::{Index, Visible},
    ranking::Ranked,
    text::{self, Span},
};

/// A passage is left out if its score is less than this share of the best relevant passage's.
const MIN_SHARE_OF_BEST: f32 = 0.15;
/// The score of a message's second passage is multiplied by this, that of its third by this twice,
/// and so on. That keeps one long message from filling a brief.
const FURTHER_PASSAGE_FACTOR: f32 = 0.7;
/// One item of a brief holds at most this many turns in a row.
const MAX_TURNS_IN_ITEM: usize = 3;
/// A quotation that has this share of its terms in a passage already chosen is a copy of it.
const COPIED_SHARE: f32 = 0.8;

/// A passage that could go into a brief.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The message that it is part of.
    pub source: Id,
    pub span: Span,
    pub part: Part,
    pub is_mail: bool,
    /// The subject of its mail, which is shown with it.
    pub subject: Option<Span>,
    /// The turn just before it in its conversation.
    pub previous_turn: Option<Id>,
}

/// Up to `limit` passages of messages that are worth showing in a brief, the best first. There are
/// none unless at least one passage in `ranked` is relevant by itself.
pub fn candidates(
    index: &Index,
    visible: &Visible,
    ranked: &[Ranked],
    limit: usize,
) -> Vec<Candidate> {
    let Some(best) = ranked.iter().find(|hit| hit.is_relevant) else { return Vec::new() };
    let lowest = MIN_SHARE_OF_BEST * best.score.total();
    let mut factors: HashMap<u32, f32> = HashMap::default();
    let mut discounted = Vec::new();
    for hit in ranked.iter().take_while(|hit| hit.score.total() >= lowest) {
        let passage = index.passage(hit.passage);
        if index.document_of(hit.passage).kind.is_message() && passage.part != Part::Pleasantry {
            let factor = factors.entry(passage.document).or_insert(1.0);
            discounted.push((hit.passage, hit.score.total() * *factor));
            *factor *= FURTHER_PASSAGE_FACTOR;
        }
    }
    discounted.sort_by(|(_, score), (_, other_score)| other_score.total_cmp(score));
    discounted.iter().take(limit).map(|(passage, _)| candidate(index, visible, *passage)).collect()
}

/// Describes the passage with this number as a candidate, whatever its rank.
pub fn candidate(index: &Index, visible: &Visible, number: usize) -> Candidate {
    let passage = index.passage(number);
    let document = index.document_of(number);
    let is_subject =
        |other: &usize| visible.has(*other) && index.passage(*other).part == Part::Subject;
    let before = index.nearby_turns(visible, passage.document as usize).before;
    Candidate {
        source: document.stamp.record,
        span: passage.span(),
        part: passage.part,
        is_mail: document.kind == DocumentKind::Mail,
        subject: document
            .passages
            .clone()
            .find(is_subject)
            .map(|other| index.passage(other).span()),
        previous_turn: before.first().map(|turn| index.document(*turn).stamp.record),
    }
}

/// The terms of the mail passages that have been chosen so far, by which a copy is recognised.
#[derive(Default)]
pub struct ChosenWords(Vec<ChosenPassage>);

struct ChosenPassage {
    part: Part,
    terms: HashSet<String>,
}

impl ChosenWords {
    /// Returns false if a mail's passage is a copy of one that is already chosen, and otherwise
    /// remembers it and returns true.
    ///
    /// A passage can be a copy only if it or the chosen one is a quotation or a signature. Turns of
    /// a conversation are never copies, because the fact that something was said twice may be the
    /// answer.
    pub fn add_unless_copied(&mut self, candidate: &Candidate, words: &str) -> bool {
        if !candidate.is_mail || candidate.part == Part::Subject {
            return true;
        }
        let terms: HashSet<String> = text::term_texts(words).into_iter().collect();
        let is_copy = |chosen: &ChosenPassage| {
            let is_often_repeated = |part: Part| part.is_borrowed() || part == Part::Signature;
            let shared = terms.intersection(&chosen.terms).count() as f32;
            (is_often_repeated(candidate.part) || is_often_repeated(chosen.part))
                && shared >= COPIED_SHARE * terms.len() as f32
        };
        let is_new = !self.0.iter().any(is_copy);
        if is_new {
            self.0.push(ChosenPassage { part: candidate.part, terms });
        }
        is_new
    }
}

/// The chosen passages of one message, in the order of its text.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub source: Id,
    /// Where each passage is in the message's text, and what part of the message it is.
    pub spans: Vec<(Span, Part)>,
}

/// Groups chosen passages, which come best first, into the items of a brief. An item is one
/// message, or a few turns in a row. The items are in the order of their best passages, and an
/// excerpt of a mail includes its subject.
pub fn items(chosen: &[&Candidate]) -> Vec<Vec<Excerpt>> {
    let mut items: Vec<Vec<Excerpt>> = Vec::new();
    let previous_of = |source: Id| chosen.iter().find(|one| one.source == source)?.previous_turn;
    for candidate in chosen {
        let span = (candidate.span.clone(), candidate.part);
        let mut excerpts = items.iter_mut().flatten();
        if let Some(excerpt) = excerpts.find(|excerpt| excerpt.source == candidate.source) {
            excerpt.spans.push(span);
            continue;
        }
        let subject = candidate.subject.clone().map(|subject| (subject, Part::Subject));
        let excerpt = Excerpt {
            source: candidate.source,
            spans: subject.into_iter().chain([span]).collect(),
        };
        let mut with_room = items.iter_mut().filter(|item| item.len() < MAX_TURNS_IN_ITEM);
        let beside = with_room.find_map(|item| {
            let follows = item.last().map(|last| last.source) == candidate.previous_turn;
            let precedes = previous_of(item[0].source) == Some(candidate.source);
            let place = if follows { item.len() } else { 0 };
            (follows || precedes).then_some((item, place))
        });
        match beside {
            Some((item, place)) => item.insert(place, excerpt),
            None => items.push(vec![excerpt]),
        }
    }
    for excerpt in items.iter_mut().flatten() {
        excerpt.spans.sort_by_key(|(span, _)| span.start);
        excerpt.spans.dedup();
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        fixture::{self, EVERYTHING, id, index_of},
        ranking::Score,
    };

    fn turn(number: usize, span: Span) -> Candidate {
        let previous_turn = Some(id(number - 1));
        Candidate {
            source: id(number),
            span,
            part: Part::Own,
            is_mail: false,
            subject: None,
            previous_turn,
        }
    }

    #[test]
    fn turns_in_a_row_share_an_item_up_to_three() {
        let chosen = [
            turn(5, 9..20),
            turn(9, 0..5),
            turn(4, 0..5),
            turn(6, 0..5),
            turn(7, 0..5),
            turn(5, 0..8),
        ];
        let items = items(&chosen.each_ref());
        let sources = |item: &Vec<Excerpt>| item.iter().map(|one| one.source).collect::<Vec<_>>();
        let expected = [vec![id(4), id(5), id(6)], vec![id(9)], vec![id(7)]];
        assert_eq!(items.iter().map(sources).collect::<Vec<_>>(), expected);
        assert_eq!(items[0][1].spans, [(0..8, Part::Own), (9..20, Part::Own)]);
    }

    #[test]
    fn a_quoted_copy_is_left_out_and_a_repeated_turn_is_not() {
        let mail = |part| Candidate { is_mail: true, part, ..turn(1, 0..0) };
        let mut chosen = ChosenWords::default();
        assert!(chosen.add_unless_copied(&mail(Part::Own), "The boat is sold to a dentist."));
        assert!(
            !chosen.add_unless_copied(&mail(Part::Quoted), "> The boat is sold\n> to a dentist.")
        );
        assert!(chosen.add_unless_copied(&mail(Part::Quoted), "> Is the trailer included?"));
        assert!(chosen.add_unless_copied(&turn(2, 0..0), "The boat is sold to a dentist."));
    }

    #[test]
    fn candidates_need_a_relevant_passage_and_a_fair_share_of_its_score() {
        let index = index_of(["Boat", "Sail", "Oar"].map(fixture::turn));
        let sources = |is_relevant| {
            let ranked = [(0, 1.0), (1, 0.5), (2, 0.1)].map(|(passage, matched)| Ranked {
                passage,
                score: Score { matched, weight: 1.0, ..Score::default() },
                is_relevant,
                holds_topic: true,
                is_answer: false,
            });
            let found = candidates(&index, &index.visible(&EVERYTHING), &ranked, 10);
            found.iter().map(|candidate| candidate.source).collect::<Vec<_>>()
        };
        assert_eq!(sources(true), [id(0), id(1)]);
        assert_eq!(sources(false), []);
    }
}

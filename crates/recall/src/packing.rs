//! Choosing the passages of a brief: the best first, without copies, until the budget is spent.

use foldhash::{HashMap, HashSet};
use kith_domain::Id;

use crate::{
    document::{DocumentKind, Part},
    index::{Index, Visible},
    ranking::Ranked,
    text::{self, Span},
};

/// A passage whose score is less than this share of the best one's does not belong beside it.
const SHARE_OF_BEST: f32 = 0.15;
/// Each further passage of one message counts for this much of the one before it.
const FURTHER_PASSAGE: f32 = 0.7;
/// One item is at most this many turns in a row.
const TURNS_IN_EXCHANGE: usize = 3;
/// A quotation that has this share of its terms in a passage already chosen is a copy of it.
const COPIED_SHARE: f32 = 0.8;

/// A passage that could go into a brief.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub source: Id,
    pub span: Span,
    pub part: Part,
    pub is_mail: bool,
    /// The subject of its mail, which is shown with it.
    pub subject: Option<Span>,
    /// The turn just before it in its conversation.
    pub previous_turn: Option<Id>,
}

/// The passages of messages that belong in a brief, the best first. There are none unless at least
/// one bears on the question by itself.
pub fn candidates(
    index: &Index,
    visible: &Visible,
    ranked: &[Ranked],
    most: usize,
) -> Vec<Candidate> {
    let Some(best) = ranked.iter().find(|one| one.bears) else { return Vec::new() };
    let lowest = SHARE_OF_BEST * best.score.total();
    let mut factors: HashMap<u32, f32> = HashMap::default();
    let mut spread = Vec::new();
    for one in ranked.iter().take_while(|one| one.score.total() >= lowest) {
        let passage = index.passage(one.passage);
        if index.document_of(one.passage).kind.is_message() && passage.part != Part::Pleasantry {
            let factor = factors.entry(passage.document).or_insert(1.0);
            spread.push((one.passage, one.score.total() * *factor));
            *factor *= FURTHER_PASSAGE;
        }
    }
    spread.sort_by(|one, other| other.1.total_cmp(&one.1));
    spread.iter().take(most).map(|(passage, _)| candidate(index, visible, *passage)).collect()
}

pub fn candidate(index: &Index, visible: &Visible, number: usize) -> Candidate {
    let passage = index.passage(number);
    let document = index.document_of(number);
    let is_subject = |one: &usize| visible.has(*one) && index.passage(*one).part == Part::Subject;
    let [before, _] = index.nearby_turns(visible, passage.document as usize);
    Candidate {
        source: document.stamp.record,
        span: passage.span(),
        part: passage.part,
        is_mail: document.kind == DocumentKind::Mail,
        subject: document.passages.clone().find(is_subject).map(|one| index.passage(one).span()),
        previous_turn: before.first().map(|turn| index.document(*turn).stamp.record),
    }
}

/// The words that have been chosen so far, by which a copy of them is known.
#[derive(Default)]
pub struct ChosenWords(Vec<(Part, HashSet<String>)>);

impl ChosenWords {
    /// Adds the words of a mail's passage, unless they quote or are quoted by words already chosen.
    /// Two turns of a conversation are never copies: that something was said twice may be the answer.
    pub fn add_unless_copied(&mut self, candidate: &Candidate, words: &str) -> bool {
        if !candidate.is_mail || candidate.part == Part::Subject {
            return true;
        }
        let terms: HashSet<String> = text::term_texts(words).into_iter().collect();
        let is_copy = |(part, chosen): &(Part, HashSet<String>)| {
            let is_repeated_by_nature = |part: Part| part.is_borrowed() || part == Part::Signature;
            let shared = terms.intersection(chosen).count() as f32;
            (is_repeated_by_nature(candidate.part) || is_repeated_by_nature(*part))
                && shared >= COPIED_SHARE * terms.len() as f32
        };
        let is_new = !self.0.iter().any(is_copy);
        if is_new {
            self.0.push((candidate.part, terms));
        }
        is_new
    }
}

/// The chosen passages of one message, in the order of its text.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub source: Id,
    pub spans: Vec<(Span, Part)>,
}

/// Gathers chosen passages into items: one message, or a few turns in a row. The items keep the order
/// of their best passages.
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
        let mut with_room = items.iter_mut().filter(|item| item.len() < TURNS_IN_EXCHANGE);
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
    use kith_domain::Instant;

    use super::*;

    fn id(number: u32) -> Id {
        Id::mint(Instant(1), number, 0)
    }

    fn turn(number: u32, span: Span) -> Candidate {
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
}

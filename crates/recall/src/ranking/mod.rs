//! Ordering the visible passages for a question.
//!
//! A passage's match joins its words and its meaning. The turns around a good match are lifted. The
//! sum is then weighed by who spoke, whom it is about and when it was said. Time only breaks ties.

mod bm25;
mod matching;
mod neighbours;
mod people;
mod query;
mod similarity;
mod weights;

use std::{fmt, ops::Range};

use foldhash::HashMap;
use kith_domain::{Instant, limits};
use matching::Matching;
pub use query::{Meaning, NamedPerson, Query, QueryTerm, TermRole, UnclearName};
use rayon::prelude::*;

use crate::{
    document::DocumentKind,
    index::{Index, Visible},
};

/// This many of the best passages lift the turns around them.
const LIFTING_HITS: usize = 60;
/// Each thread ranks this many passages at a time, and keeps only the best of them.
const PASSAGES_AT_ONCE: usize = 65_536;

/// What a search is limited to.
#[derive(Clone, Debug)]
pub struct Filter {
    pub kinds: Vec<DocumentKind>,
    /// Summaries have no time in the index, and are not limited by it.
    pub period: Range<Instant>,
    /// If there are any, a passage must involve one of them.
    pub people: Vec<NamedPerson>,
}

/// Why a passage ranks where it does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// Its BM25 as a share of the best one.
    pub words: f32,
    /// Its similarity to the question as a share of the best one, if it has a vector.
    pub meaning: Option<f32>,
    /// Words and meaning joined, from 0 to about 1.
    pub matched: f32,
    /// What it gains from the turns around it.
    pub lift: f32,
    /// The factor for its speaker, its people, its time and its part of the message.
    pub weight: f32,
}

impl Score {
    pub fn total(&self) -> f32 {
        (self.matched + self.lift) * self.weight
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} (words {:.2}", self.total(), self.words)?;
        if let Some(meaning) = self.meaning {
            write!(f, ", meaning {meaning:.2}")?;
        }
        write!(f, ", neighbours {:.2}, weight {:.2})", self.lift, self.weight)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ranked {
    /// The passage's number in the index.
    pub passage: usize,
    pub score: Score,
    /// Whether it matches well enough to bear on the question by itself.
    pub bears: bool,
    /// Whether it holds any word of the topic.
    pub holds_topic: bool,
    /// Whether it is the reply to a question that bears on this one.
    pub answers: bool,
}

/// Every passage that has something to do with the question, the best first.
pub fn rank(index: &Index, visible: &Visible, query: &Query, filter: &Filter) -> Vec<Ranked> {
    let mut matching = Matching::new(index, visible, query, filter);
    let best_of = |first: usize| {
        let some = first..index.passages.len().min(first + PASSAGES_AT_ONCE);
        let related = some.filter(|passage| visible.has(*passage) && matching.is_related(*passage));
        let mut ranked = related.map(|passage| matching.ranked(passage)).collect();
        keep_the_best(index, &mut ranked);
        ranked.shrink_to_fit();
        ranked
    };
    let firsts = (0..index.passages.len()).into_par_iter().step_by(PASSAGES_AT_ONCE);
    let mut ranked: Vec<Ranked> = firsts.flat_map_iter(best_of).collect();
    keep_the_best(index, &mut ranked);
    if query.has_topic() {
        matching.learn_from(&ranked);
        ranked = ranked.iter().map(|one| matching.ranked(one.passage)).collect();
        keep_the_best(index, &mut ranked);
        lift_neighbours(index, visible, &matching, &mut ranked);
        keep_the_best(index, &mut ranked);
    }
    ranked
}

fn keep_the_best(index: &Index, ranked: &mut Vec<Ranked>) {
    let newness = |one: &Ranked| {
        let document = index.document_of(one.passage);
        let start = index.passage(one.passage).span().start;
        (document.occurred, document.stamp.from, std::cmp::Reverse(start))
    };
    let better_first = |one: &Ranked, other: &Ranked| {
        let by_score = other.score.total().total_cmp(&one.score.total());
        by_score.then_with(|| newness(other).cmp(&newness(one)))
    };
    if ranked.len() > limits::SEARCH_PASSAGES {
        ranked.select_nth_unstable_by(limits::SEARCH_PASSAGES, better_first);
        ranked.truncate(limits::SEARCH_PASSAGES);
    }
    ranked.sort_unstable_by(better_first);
}

fn lift_neighbours(
    index: &Index,
    visible: &Visible,
    matching: &Matching,
    ranked: &mut Vec<Ranked>,
) {
    let lifting = ranked.iter().filter(|one| one.bears).take(LIFTING_HITS);
    let lifting: Vec<_> = lifting
        .map(|one| (one.passage, one.score.matched * matching.weight_of_speaker(one.passage)))
        .collect();
    let mut lifts: HashMap<usize, _> = neighbours::lifts(index, visible, &lifting);
    // The best passage of a turn takes its lift.
    for one in ranked.iter_mut() {
        let document = index.passage(one.passage).document as usize;
        let lift = lifts.remove(&document).unwrap_or_default();
        one.score.lift = lift.amount;
        one.answers = lift.is_answer;
    }
    for (document, lift) in lifts.into_iter().filter(|(_, lift)| lift.is_in_exchange) {
        let mut passages = index.document(document).passages.clone();
        if let Some(first) = passages.find(|one| visible.has(*one) && matching.is_allowed(*one)) {
            let mut answer = matching.ranked(first);
            answer.score.lift = lift.amount;
            answer.answers = lift.is_answer;
            ranked.push(answer);
        }
    }
}

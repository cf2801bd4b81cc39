//! Scoring passages by their meaning: the cosine of their vectors and the question's.

use rayon::prelude::*;

use super::query::QuestionVector;
use crate::index::{Index, Visible, widen};

/// Similarities are given as shares of the best one, or of this if the best is lower. That keeps
/// the best of several poor matches from counting as a perfect one.
const MIN_BEST_SIMILARITY: f32 = 0.3;
/// This many of the best passages are taken as examples of what the question means.
const EXAMPLE_COUNT: usize = 3;
/// What the examples count for together, where the question counts for 1.
const EXAMPLES_WEIGHT: f32 = 0.4;

/// A thread is given at least this many passages, since fewer are not worth the cost of sharing
/// out.
const PASSAGES_PER_THREAD: usize = 50_000;

/// How similar each passage is to the question. Both lists have an entry for each passage, which is
/// NaN if it was not compared. Both are empty if the question has no vector.
#[derive(Default)]
pub struct Similarities {
    /// The similarities to the question as it was asked. They decide whether a passage is relevant.
    to_question: Vec<f32>,
    /// The similarities that decide the order. They equal `to_question` until [`Self::refine`] is
    /// called.
    refined: Vec<f32>,
    /// The highest of `refined`, or [`MIN_BEST_SIMILARITY`] if that is higher.
    best: f32,
}

fn similarity_at(list: &[f32], passage: usize) -> Option<f32> {
    list.get(passage).copied().filter(|similarity| !similarity.is_nan())
}

/// The similarity of each wanted passage to `vector`, on a scale where 0 is the model's cosine for
/// unrelated texts and 1 is the same text. Every other passage gets NaN.
fn compare(
    index: &Index,
    meaning: &QuestionVector,
    vector: &[f32],
    is_wanted: impl Fn(usize) -> bool + Sync,
) -> Vec<f32> {
    let question = widen(vector);
    let similarity = |passage: usize| {
        let cosine = is_wanted(passage)
            .then(|| index.vectors.cosine(passage, &question, meaning.last_serial));
        cosine
            .flatten()
            .map_or(f32::NAN, |cosine| (cosine - meaning.chance) / (1.0 - meaning.chance))
    };
    (0..index.passages.len())
        .into_par_iter()
        .with_min_len(PASSAGES_PER_THREAD)
        .map(similarity)
        .collect()
}

fn highest(similarities: &[f32]) -> f32 {
    similarities.iter().copied().fold(MIN_BEST_SIMILARITY, f32::max)
}

impl Similarities {
    /// Compares the question with every visible passage.
    pub fn new(index: &Index, visible: &Visible, meaning: Option<&QuestionVector>) -> Similarities {
        let Some(meaning) = meaning else { return Similarities::default() };
        let to_question = compare(index, meaning, &meaning.vector, |passage| visible.has(passage));
        Similarities { best: highest(&to_question), refined: to_question.clone(), to_question }
    }

    /// Moves the question's vector toward the first few passages of `best_first`, and compares
    /// `passages` with it again. This is pseudo-relevance feedback. It brings up other mentions of
    /// the same thing, such as its older value, in whatever words they were made.
    pub fn refine(
        &mut self,
        index: &Index,
        meaning: &QuestionVector,
        best_first: impl Iterator<Item = usize>,
        passages: impl Iterator<Item = usize>,
    ) {
        let mut moved = meaning.vector.clone();
        let with_vectors = best_first.filter(|passage| self.to_question(*passage).is_some());
        for example in with_vectors.take(EXAMPLE_COUNT) {
            for (total, number) in moved.iter_mut().zip(index.vectors.unit_vector(example)) {
                *total += number * EXAMPLES_WEIGHT / EXAMPLE_COUNT as f32;
            }
        }
        let length = moved.iter().map(|number| number * number).sum::<f32>().sqrt();
        moved.iter_mut().for_each(|number| *number /= length);
        let mut is_wanted = vec![false; index.passages.len()];
        passages.for_each(|passage| is_wanted[passage] = true);
        self.refined = compare(index, meaning, &moved, |passage| is_wanted[passage]);
        self.best = highest(&self.refined);
    }

    /// The similarity of a passage to the question as it was asked, if it has a vector.
    pub fn to_question(&self, passage: usize) -> Option<f32> {
        similarity_at(&self.to_question, passage)
    }

    /// The refined similarity of a passage as a share of the best one, from 0 to 1.
    pub fn share_of_best(&self, passage: usize) -> Option<f32> {
        let similarity = similarity_at(&self.refined, passage).or(self.to_question(passage))?;
        Some((similarity / self.best).clamp(0.0, 1.0))
    }
}

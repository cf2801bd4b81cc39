//! Scoring passages by their meaning: the cosine of their vectors and the question's.

use rayon::prelude::*;

use super::query::Meaning;
use crate::index::{Index, Visible, widen};

/// When even the best passage is less similar than this, it is not made to look perfect.
const LOWEST_BEST: f32 = 0.3;
/// This many of the best passages are taken as examples of what the question means.
const EXAMPLES: usize = 3;
/// What the examples count for together, beside the question.
const EXAMPLES_WEIGHT: f32 = 0.4;

/// A smaller scan is not worth sharing among threads.
const PASSAGES_PER_THREAD: usize = 50_000;

/// Both lists have an entry for each passage, which is NaN if it has no vector. Without a model they are empty.
#[derive(Default)]
pub struct Similarities {
    to_question: Vec<f32>,
    /// What ranking goes by. It starts as the same, and is then refined.
    ranking: Vec<f32>,
    best: f32,
}

fn known(list: &[f32], passage: usize) -> Option<f32> {
    list.get(passage).copied().filter(|similarity| !similarity.is_nan())
}

/// Similarities on a scale where 0 is the model's chance level and 1 is the same text. Passages that
/// are not wanted get none.
fn compare(
    index: &Index,
    meaning: &Meaning,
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
    similarities.iter().copied().fold(LOWEST_BEST, f32::max)
}

impl Similarities {
    /// Compares the question with every visible passage.
    pub fn new(index: &Index, visible: &Visible, meaning: Option<&Meaning>) -> Similarities {
        let Some(meaning) = meaning else { return Similarities::default() };
        let to_question = compare(index, meaning, &meaning.vector, |passage| visible.has(passage));
        Similarities { best: highest(&to_question), ranking: to_question.clone(), to_question }
    }

    /// Moves the question toward its best answers, and compares `passages` with it again. That brings up
    /// the other mentions of a thing, such as its older value, in whatever words they were made.
    pub fn refine(
        &mut self,
        index: &Index,
        meaning: &Meaning,
        best_first: impl Iterator<Item = usize>,
        passages: impl Iterator<Item = usize>,
    ) {
        let mut moved = meaning.vector.clone();
        let with_vectors = best_first.filter(|passage| self.to_question(*passage).is_some());
        for example in with_vectors.take(EXAMPLES) {
            for (total, number) in moved.iter_mut().zip(index.vectors.unit_vector(example)) {
                *total += number * EXAMPLES_WEIGHT / EXAMPLES as f32;
            }
        }
        let length = moved.iter().map(|number| number * number).sum::<f32>().sqrt();
        moved.iter_mut().for_each(|number| *number /= length);
        let mut is_wanted = vec![false; index.passages.len()];
        passages.for_each(|passage| is_wanted[passage] = true);
        self.ranking = compare(index, meaning, &moved, |passage| is_wanted[passage]);
        self.best = highest(&self.ranking);
    }

    pub fn to_question(&self, passage: usize) -> Option<f32> {
        known(&self.to_question, passage)
    }

    pub fn share_of_best(&self, passage: usize) -> Option<f32> {
        let similarity = known(&self.ranking, passage).or(self.to_question(passage))?;
        Some((similarity / self.best).clamp(0.0, 1.0))
    }
}

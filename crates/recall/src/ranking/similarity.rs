//! Scoring passages by their meaning: the cosine of their vectors and the question's.

use super::query::Meaning;
use crate::index::{Index, Visible, widen};

/// When even the best passage is less similar than this, it is not made to look perfect.
const LOWEST_BEST: f32 = 0.3;
/// This many of the best passages are taken as examples of what the question means.
const EXAMPLES: usize = 3;
/// What the examples count for together, beside the question.
const EXAMPLES_WEIGHT: f32 = 0.4;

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

/// Similarities on a scale where 0 is the model's chance level and 1 is the same text.
fn compare(
    index: &Index,
    meaning: &Meaning,
    vector: &[f32],
    passages: impl Iterator<Item = usize>,
) -> Vec<f32> {
    let question = widen(vector);
    let mut similarities = vec![f32::NAN; index.passages.len()];
    for passage in passages {
        if let Some(cosine) = index.vectors.cosine(passage, &question, meaning.last_serial) {
            similarities[passage] = (cosine - meaning.chance) / (1.0 - meaning.chance);
        }
    }
    similarities
}

fn highest(similarities: &[f32]) -> f32 {
    similarities.iter().copied().fold(LOWEST_BEST, f32::max)
}

impl Similarities {
    /// Compares the question with every visible passage.
    pub fn new(index: &Index, visible: &Visible, meaning: Option<&Meaning>) -> Similarities {
        let Some(meaning) = meaning else { return Similarities::default() };
        let to_question = compare(index, meaning, &meaning.vector, visible.numbers());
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
        self.ranking = compare(index, meaning, &moved, passages);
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

//! The baseline for recall: textbook BM25 over whole messages, with the same stems as Kith.

use std::collections::HashMap;

use itertools::Itertools;
use kith_recall::text::term_texts;

const K1: f64 = 1.2;
const B: f64 = 0.75;

/// An index of some messages.
pub struct Bm25 {
    /// How often each message has each term.
    messages: Vec<HashMap<String, usize>>,
    lengths: Vec<f64>,
}

impl Bm25 {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Bm25 {
        let messages = texts.map(|text| term_texts(text).into_iter().counts()).collect_vec();
        let lengths = messages.iter().map(|terms| terms.values().sum::<usize>() as f64).collect();
        Bm25 { messages, lengths }
    }

    /// The indexes of the messages that share a term with the question, the best first.
    pub fn search(&self, question: &str) -> Vec<usize> {
        let count = self.messages.len() as f64;
        let mean_length = self.lengths.iter().sum::<f64>() / count;
        let mut scores = vec![0.0; self.messages.len()];
        for term in term_texts(question).into_iter().unique() {
            let holders = self
                .messages
                .iter()
                .enumerate()
                .filter_map(|(at, terms)| Some((at, *terms.get(&term)? as f64)));
            let holders = holders.collect_vec();
            let idf =
                (1.0 + (count - holders.len() as f64 + 0.5) / (holders.len() as f64 + 0.5)).ln();
            for (at, frequency) in holders {
                scores[at] += idf * frequency * (K1 + 1.0)
                    / (frequency + K1 * (1.0 - B + B * self.lengths[at] / mean_length));
            }
        }
        let matching = (0..scores.len()).filter(|at| scores[*at] > 0.0);
        matching.sorted_by(|a, b| scores[*b].total_cmp(&scores[*a])).collect()
    }
}

//! How much of the evidence for a question its brief shows, on public data and beside baselines
//! that have the same budget.

mod bm25;
pub mod chats;
pub mod mailbox;

use std::{fs, path::Path, time::Duration};

use serde::de::DeserializeOwned;

use crate::{App, Client};

/// The score of each question, from 0 to 1.
#[derive(Default)]
pub struct Scores(pub Vec<f64>);

impl Scores {
    pub fn percent(&self) -> f64 {
        100.0 * self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    /// Prints a baseline's score, and the mean of the paired differences with its 95% interval.
    pub fn print_beside(&self, name: &str, baseline: &Scores) {
        let gain = self.percent() - baseline.percent();
        let count = self.0.len() as f64;
        let pairs = self.0.iter().zip(&baseline.0);
        let squares: f64 = pairs.map(|(own, other)| (100.0 * (own - other) - gain).powi(2)).sum();
        let margin = 1.96 * (squares / (count - 1.0) / count).sqrt();
        println!(
            "    {name}: {:.1}%; paired gain {gain:+.1} ± {margin:.1} points",
            baseline.percent()
        );
    }
}

fn read_lines<T: DeserializeOwned>(path: &Path) -> Vec<T> {
    let text =
        fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl App {
    /// Starts the server again with an embedding model, or with `off`.
    pub fn use_embedding_model(&mut self, model: &str) {
        self.embedding_model = model.into();
        self.restart(&[]);
    }
}

impl Client {
    /// Waits until every passage has its vector. It fails if the server has no model.
    pub async fn wait_for_vectors(&self) {
        for _ in 0..18_000 {
            let hits = self.search("the", "").await;
            if hits["pending"] == 0 && hits["matching"] == "words_and_meaning" {
                return;
            }
            assert_ne!(hits["pending"], 0, "the server could not load its embedding model");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        panic!("passages were still pending after half an hour");
    }
}

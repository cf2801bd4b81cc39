//! Measures recall on public data: how much of the evidence for a question its brief shows. Each
//! score is printed beside baselines that get the same budget.

mod bm25;
pub mod chats;
pub mod mailbox;

use std::{fs, path::Path};

use serde::de::DeserializeOwned;

/// The score of each question, from 0 to 1.
#[derive(Default)]
pub struct Scores(pub Vec<f64>);

impl Scores {
    /// The mean score, as a percentage.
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

/// Reads a file with one JSON value on each line.
fn read_lines<T: DeserializeOwned>(path: &Path) -> Vec<T> {
    let text =
        fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

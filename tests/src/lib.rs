//! The code that the integration tests, the benchmark, the evaluation and the checks on public data
//! share.
//!
//! A test starts an [`App`], which is a real server on a database of its own, and calls it through
//! a [`Client`].

mod app;
pub mod bench;
pub mod checks;
mod client;
pub mod eval;
pub mod histories;
pub mod letters;
mod recall;
pub mod simulation;

pub use app::{App, Run, SPACE};
pub use client::{Client, Reply, id, items, mail, message, person_ref, texts};

/// The seeds that a randomised test runs: the range in `KITH_SEEDS`, such as `0..200`, or else
/// `usual`.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    std::env::var("KITH_SEEDS").map_or(usual, |given| {
        let (first, end) = given.split_once("..").expect("KITH_SEEDS must be like 0..200");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

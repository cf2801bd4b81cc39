//! What the integration tests, the checks on public data and the benchmark share.

mod app;
pub mod bench;
pub mod checks;
mod client;
pub mod eval;
pub mod histories;
pub mod letters;

pub use app::{App, Run, SPACE};
pub use client::{Client, Reply, id, items, mail, message, person_ref, texts};

//! Running an extractor over messages that are already stored.
//!
//! A space has at most two extraction jobs, and each is described by an [`Extraction`]:
//!
//! - The operator starts one with `kith reextract`. It reads the messages that were stored before it
//!   began, and then ends. See `reextract`.
//! - The *following* job has a language model read each new message, and never ends. See `following`.

mod following;
mod outdated;
mod progress;
mod reextract;
mod run;

pub use progress::{Extraction, ExtractionState, Extractor};
pub use reextract::Reextract;

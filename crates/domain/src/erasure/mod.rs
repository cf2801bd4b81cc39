//! What an erasure reaches, and how what it erased is recognised afterwards.

mod naming;
mod plan;
mod prints;
pub mod word_keys;

pub use naming::{Needle, names_them, without_labels, words_that_name};
pub use plan::{Edge, Node, Plan, Rule};
pub use prints::Secret;

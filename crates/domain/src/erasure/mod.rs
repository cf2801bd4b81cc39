//! What an erasure reaches, and how what it erased is recognised afterwards.

mod naming;
mod plan;
mod prints;

pub use naming::{Needle, names_them};
pub use plan::{Edge, Node, Plan, Rule};
pub use prints::Secret;

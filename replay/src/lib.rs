//! Working from the log alone: folding it to a cutoff, verifying it, and rebuilding projections.

mod account;
mod fold;
pub mod rebuild;
pub mod verify;

pub use account::{Account, Question};
pub use fold::{Fold, Walk};

//! Working from the log alone: folding it to a cutoff, verifying it, and rebuilding projections.

mod account;
pub mod bundle;
mod checkpoint;
mod compat;
mod diff;
mod fold;
pub mod rebuild;
pub mod verify;

pub use account::{Account, Question};
pub use checkpoint::{Checkpoint, public_key};
pub use diff::Diff;
pub use fold::{Fold, Walk};

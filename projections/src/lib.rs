//! Projections: tables folded from the log, and the queries and answers built on them.
//!
//! Every row holds the interval `[from_position, to_position)` in which it was believed,
//! so a past cutoff is an index condition like the present one.

pub mod answer;
mod compat;
pub mod fold;
pub mod index;
pub mod load;
pub mod query;
mod reader;
pub mod schema;
mod sql;
pub mod store;
pub mod vectors;

#[allow(deprecated)]
#[doc(hidden)]
pub use compat::Cut;
pub use reader::{Page, Paging, Place, Reader, Snapshot};

/// Raised whenever a table or a fold changes. A binary that finds an older version rebuilds.
pub const VERSION: i32 = 3;

//! The small tables that the migrations create beside the log, with one module for each.
//!
//! They hold ids, hashes, counts and the names of spaces, and never anything that was said. Unlike
//! the projections, they cannot be rebuilt from the log.

pub mod extractions;
pub mod feed;
pub mod imports;
pub mod installation;
pub mod leases;
pub mod mailbox_marks;
pub mod older_erasures;
pub mod sessions;
pub mod spaces;
pub mod tokens;
pub mod traces;

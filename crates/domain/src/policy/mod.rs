//! Policy: the data that steers freshness and identity, and the rules about what is never
//! remembered. Each space's log begins with its own policy.

pub(crate) mod commands;
pub(crate) mod file;
pub(crate) mod rules;
pub(crate) mod upgrade;

pub use crate::record::{Horizons, Policy};

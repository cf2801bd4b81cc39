//! Dossiers: the short descriptions of people that a caller writes for briefs.

pub mod commands;
mod lookup;
pub mod write;

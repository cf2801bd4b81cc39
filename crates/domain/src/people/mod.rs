//! The commands that create and change people, their identifiers, organizations and the owner.

pub mod commands;
mod identifiers;
pub mod organization;
pub mod owner;
pub mod person;

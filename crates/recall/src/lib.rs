//! Finding what was said. Nothing here knows the database.
//!
//! [`text`] cuts text into sentences and terms. [`document`] turns a record into what is indexed of
//! it. [`index`] holds one space's documents in memory, and says which of them a caller may see.
//! [`ranking`] orders those for a question, and [`packing`] fits the best into a budget.

pub mod document;
pub mod index;
pub mod packing;
pub mod ranking;
pub mod text;
pub mod withholding;

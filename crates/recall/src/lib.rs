//! Full-text and semantic search over one space's messages, claims and summaries. This crate never
//! uses the database.
//!
//! Text is indexed in two steps. [`text`] cuts it into sentences, passages and terms, where a
//! passage is a few sentences that are ranked and quoted together. [`document`] turns a record into
//! the rows that the projections store.
//!
//! A search takes three. [`index`] holds those rows in memory and says which passages a caller may
//! see. [`ranking`] orders those passages for a question, and [`packing`] chooses which of them go
//! into a brief.
//!
//! [`withholding`] finds the sentences that must leave the search when a person is erased.

pub mod document;
#[cfg(test)]
mod fixture;
pub mod index;
pub mod packing;
pub mod ranking;
pub mod text;
pub mod withholding;

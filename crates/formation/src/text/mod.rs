//! Turns text into tokens and sentences, and recognises small patterns that every reader of tokens
//! needs.

pub mod calendar_words;
mod contractions;
pub mod idioms;
pub mod roles;
pub mod token;
pub mod tokenizer;

//! Working with text: checking what callers send, normalising names and addresses, and comparing
//! the words of claims.

pub mod hashed;
pub mod normalise;
pub mod stem_set;
pub mod validate;
pub mod wording;

//! Erasure: what it reaches, the steps that carry it out, and how what it erased is recognised
//! afterwards.
//!
//! `roots` turns a request into the records that an erasure starts from. The service then walks the
//! dependencies of those records with a [`Plan`], and uses `naming` and [`word_keys`] to find text
//! that names a person without being linked to them. `steps` appends the preview, the start, each
//! batch of cleanup and the receipt. The fingerprints that it suppresses are made by a [`Secret`].
//! `repair` takes back what an erased card from an address book did to records that stay.

pub(crate) mod commands;
mod naming;
mod pattern;
mod plan;
pub(crate) mod readmission;
mod repair;
mod roots;
mod rule;
pub(crate) mod steps;
pub mod word_keys;

pub use naming::{names_them, without_labels, words_that_name};
pub use pattern::NamePattern;
pub use plan::{Edge, Node, Plan};
pub use rule::Rule;

#[allow(deprecated)]
#[doc(hidden)]
pub use crate::compat::Needle;
pub use crate::fingerprint::Secret;

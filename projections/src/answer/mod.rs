//! Answers: the types that clients receive, and the [`Renderer`] that builds them from stored
//! records.
//!
//! Rendering is pure. It reads a state and never the database, so a request that is served from
//! the projections and a replay of the log get their answers from the same code.
//!
//! A method that renders one record returns `None` if the record is unknown, is of another kind, or
//! is hidden from the caller. A caller cannot tell those cases apart.
//!
//! # Before you edit
//!
//! The names and `///` comments of the types that derive `ToSchema` are published in the OpenAPI
//! document. Notes for contributors on those types are written as `//` comments.
//!
//! The state may be partial, in which case looking up a record also asks for it to be loaded (see
//! [`crate::Reader::resolve`]). So a method often looks up everything that it needs before its
//! first early return, which loads it all in one round trip.

mod assertion;
mod dossier;
mod evidence;
mod formed;
mod identity;
mod import;
mod interaction;
mod masking;
mod note;
mod operation;
mod passage;
mod person;
mod rule;
mod sharing;
mod source;
mod surroundings;
mod written;

pub use assertion::*;
pub use dossier::*;
pub use evidence::*;
pub use formed::*;
pub use identity::*;
pub use import::*;
pub use interaction::*;
use kith_domain::{Instant, View, When};
pub use note::*;
pub use operation::*;
pub use passage::*;
pub use person::*;
pub use rule::*;
pub use sharing::*;
pub use source::*;
pub use surroundings::*;
pub use written::*;

#[allow(deprecated)]
#[doc(hidden)]
pub use crate::compat::Lens;

/// Builds answers for one caller, about one moment. Its methods are in the files of this folder,
/// each beside the type that it returns.
#[derive(Clone, Copy)]
pub struct Renderer<'a> {
    /// The records, and the rule for which of them the caller may see.
    pub view: View<'a>,
    /// The moment in the world that is asked about. It decides, for example, whether a job still
    /// holds.
    pub as_of: Instant,
}

/// A date as the text that is stored for it, which keeps its precision, such as `2019` or
/// `2019-03`.
fn date_text(when: &Option<When>) -> Option<String> {
    when.as_ref().map(|when| when.text.clone())
}

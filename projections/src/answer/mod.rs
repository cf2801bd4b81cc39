//! Answers: records rendered for one caller at one time.
//!
//! Rendering is pure, so the live projections and a fold of the log give answers of one shape.

mod assertion;
mod formed;
mod identity;
mod import;
mod interaction;
mod masking;
mod note;
mod operation;
mod passage;
mod person;
mod recall;
mod sharing;
mod source;
mod surroundings;
mod written;

pub use assertion::*;
pub use formed::*;
pub use identity::*;
pub use import::*;
pub use interaction::*;
use kith_domain::{Instant, View, When};
pub use note::*;
pub use operation::*;
pub use passage::*;
pub use person::*;
pub use recall::*;
pub use sharing::*;
pub use source::*;
pub use surroundings::*;
pub use written::*;

#[allow(deprecated)]
#[doc(hidden)]
pub use crate::compat::Lens;

/// What a caller may see, and the time asked about.
#[derive(Clone, Copy)]
pub struct Renderer<'a> {
    pub view: View<'a>,
    pub as_of: Instant,
}

fn date(when: &Option<When>) -> Option<String> {
    when.as_ref().map(|when| when.text.clone())
}

//! Who is who: comparing names, resolving a label to a person, and finding duplicates.

pub mod duplicates;
mod joining;
mod lookup;
mod names;
mod resolver;

pub use joining::{is_pronoun, is_role_phrase, why_not_a_person};
pub use lookup::NameFit;
pub use names::{Likeness, Name, display_form};
pub use resolver::{RESOLVER_VERSION, Reference, resolve};

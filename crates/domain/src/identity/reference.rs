//! The input of the resolver: a label, with what is known about where it was used.

use crate::{
    Instant,
    record::{Label, Mention},
};

/// One use of a name, phrase or address that may stand for a person.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub label: &'a Label,
    /// The display name that came with an address.
    pub name: Option<&'a Label>,
    /// When the label was used. An address may have had different holders at different times.
    pub at: Instant,
    /// The mention that has the label, if it was used in a message.
    pub mention: Option<&'a Mention>,
}

impl<'a> From<&'a Mention> for Reference<'a> {
    fn from(mention: &'a Mention) -> Self {
        Reference {
            label: &mention.label,
            name: mention.name.as_ref(),
            at: mention.at,
            mention: Some(mention),
        }
    }
}

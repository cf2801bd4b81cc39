//! Storing the cards of an address book.

use super::{
    card::Contact,
    commands::{ImportOutcome, ImportedMessage},
};
use crate::{
    Result,
    draft::{Draft, Editable},
    record::Import,
};

/// Stores one card. `message` has its digest, its time if it has one, and its groups as folders.
pub fn receive(
    _draft: &mut Draft,
    _import: &Editable<Import>,
    _message: &ImportedMessage,
    _contact: &Contact,
) -> Result<ImportOutcome> {
    todo!()
}

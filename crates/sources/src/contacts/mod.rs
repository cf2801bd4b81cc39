//! Reading and writing address books, as vCard or CSV.
//!
//! `vcard` and `sheet` each turn a record into a `RawCard`, which has the values as the file wrote
//! them. `raw_card` tidies those into a `Contact`, and `address_book` hands that on as a message.

mod address_book;
mod birthday;
mod card_digest;
mod name;
mod raw_card;
mod sheet;
#[cfg(test)]
mod testing;
mod text;
mod vcard;
mod write;

pub(crate) use sheet::{is_sheet, read_sheet};
pub(crate) use vcard::{is_vcard, read_vcards};
pub use write::{write_sheet, write_vcards};

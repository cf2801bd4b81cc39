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
mod text;
mod vcard;
mod write;

pub(crate) use sheet::{is_sheet, read_sheet};
pub(crate) use vcard::{is_vcard, read_vcards};
pub use write::{write_sheet, write_vcards};

/// Reads an address book in a test the way that an import does.
#[cfg(test)]
mod testing {
    use std::io::Write;

    use kith_domain::{
        command::{Contact, ItemKind, RelatedName},
        record::DateOrder,
    };

    use crate::{files::Walker, message::Message, options::ReadOptions};

    /// What was read from a file.
    #[derive(Debug, Default)]
    pub struct Outcome {
        pub messages: Vec<Message>,
        /// The contacts of the messages that are not skipped.
        pub contacts: Vec<Contact>,
        pub failures: Vec<String>,
    }

    impl Outcome {
        pub fn names(&self) -> Vec<&str> {
            self.contacts
                .iter()
                .map(|contact| contact.name.as_deref().unwrap_or_default())
                .collect()
        }

        pub fn warnings(&self) -> String {
            self.messages.iter().flat_map(|message| message.warnings.clone()).collect()
        }
    }

    pub fn read(content: impl AsRef<[u8]>) -> Outcome {
        read_with(content, None)
    }

    pub fn read_with(content: impl AsRef<[u8]>, date_order: Option<DateOrder>) -> Outcome {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(content.as_ref()).unwrap();
        let now = "2026-01-01".parse().unwrap();
        let options = ReadOptions { now, date_order, ..ReadOptions::default() };
        let mut outcome = Outcome::default();
        let sink = &mut |_: &str, _, message: Result<Message, crate::Damage>| match message {
            Ok(message) => {
                if let (ItemKind::Contact(contact), None) = (&message.kind, message.skip) {
                    outcome.contacts.push(*contact.clone());
                }
                outcome.messages.push(message);
            }
            Err(damage) => outcome.failures.push(damage.to_string()),
        };
        Walker { options: &options, sink }.read_path(file.path(), "input", 0);
        outcome
    }

    pub fn related(relation: &str, name: &str) -> RelatedName {
        RelatedName { name: name.into(), relation: relation.into() }
    }

    /// The same text as Windows, an old Mac and other editors save it.
    pub fn saved_forms(text: &str) -> Vec<Vec<u8>> {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        vec![
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into(),
            text.replace('\n', "\r").into(),
            format!("\n\n{}", text.trim_end()).into(),
        ]
    }
}

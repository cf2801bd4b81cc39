//! A folder as an IMAP server lists it: its name, and what kind of mail it holds.

use async_imap::types::{Name, NameAttribute};
use mail_parser::decoders::charsets::map::charset_decoder;

use crate::message::Skip;

pub struct Folder {
    /// The name in modified UTF-7, which is how it must be sent back to the server.
    pub encoded_name: String,
    pub name: String,
    /// Whether the server marks it as the folder of sent mail.
    pub is_sent: bool,
    /// Set if the server marks it as the folder of drafts or of spam.
    pub skip: Option<Skip>,
}

impl Folder {
    /// Reads one entry of the reply to `LIST`. A folder that cannot be opened gives `None`.
    pub fn from_listing(listing: &Name) -> Option<Folder> {
        let has = |attribute| listing.attributes().contains(&attribute);
        let skip = has(NameAttribute::Drafts)
            .then_some(Skip::Draft)
            .or(has(NameAttribute::Junk).then_some(Skip::Spam));
        (!has(NameAttribute::NoSelect)).then(|| Folder {
            encoded_name: listing.name().to_owned(),
            name: decode_name(listing.name()),
            is_sent: has(NameAttribute::Sent),
            skip,
        })
    }
}

/// Decodes IMAP's modified UTF-7, in which "Entwürfe" is `Entw&APw-rfe` and "&" is `&-`.
///
/// Each encoded run is respelled as standard UTF-7, which `mail_parser` decodes. The `utf7-imap`
/// crate is not used, because it panics on a name that is not valid, such as `R&D-Team`.
fn decode_name(encoded_name: &str) -> String {
    let mut pieces = encoded_name.split('&');
    let mut name = pieces.next().unwrap_or_default().to_owned();
    for (encoded, plain) in pieces.map(|piece| piece.split_once('-').unwrap_or((piece, ""))) {
        match charset_decoder(b"utf-7").filter(|_| !encoded.is_empty()) {
            Some(decode) => name += &decode(format!("+{}-", encoded.replace(',', "/")).as_bytes()),
            None => name.push('&'),
        }
        name += plain;
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folder_names_are_decoded_from_modified_utf7() {
        for (encoded, expected) in [
            ("INBOX", "INBOX"),
            ("Entw&APw-rfe", "Entwürfe"),
            ("R&-D", "R&D"),
            ("&BB4EQgQ,BEAEMAQyBDsENQQ9BD0ESwQ1-", "Отправленные"),
        ] {
            assert_eq!(decode_name(encoded), expected);
        }
    }

    #[test]
    fn a_name_that_is_not_valid_keeps_its_plain_parts() {
        let name = decode_name("R&D-Team");
        assert!(name.starts_with('R') && name.ends_with("Team"), "{name}");
    }
}

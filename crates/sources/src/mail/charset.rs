//! Decoding the bytes of a mail that `mail_parser` would otherwise read as broken UTF-8.
//!
//! The parser decodes every body and encoded word that names its character set. It cannot know the
//! set of raw 8-bit headers, or of a body that names none, and this module covers those two cases.
//!
//! The rule here is fixed, and must not be replaced with a detector such as `chardetng`. The
//! decoded subject and body go into the mail's digest, so any other guess would give a mail that is
//! already stored, or erased, a new digest.

use std::borrow::Cow;

use mail_parser::decoders::charsets::map::charset_decoder;

use super::headers::header_length;

/// Converts to UTF-8 the part of a mail whose character set the parser cannot know.
///
/// If the mail declares a character set, its headers are decoded from that set and its body is left
/// to the parser. If it declares none, or only ASCII, all of it is decoded from Windows-1252.
pub fn decode_undeclared_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    if str::from_utf8(bytes).is_ok() {
        return bytes.into();
    }
    let lowered = bytes.to_ascii_lowercase();
    let declared = declared_charset(&lowered);
    let (undeclared, rest) =
        bytes.split_at(if declared.is_some() { header_length(bytes) } else { bytes.len() });
    match declared.and_then(charset_decoder).or(charset_decoder(b"windows-1252")) {
        Some(decode) if str::from_utf8(undeclared).is_err() => {
            [decode(undeclared).as_bytes(), rest].concat().into()
        }
        _ => bytes.into(),
    }
}

/// The name after the first `charset=` in a mail that has been put in lower case. ASCII counts as
/// no declaration, because a mail with 8-bit bytes is not ASCII whatever it says.
fn declared_charset(lowered: &[u8]) -> Option<&[u8]> {
    let parameter = b"charset=";
    let value = &lowered[memchr::memmem::find(lowered, parameter)? + parameter.len()..];
    let mut words = value.split(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte));
    words.find(|word| !word.is_empty()).filter(|name| !name.ends_with(b"ascii"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_without_a_declared_charset_is_decoded() {
        for (mail, expected) in [
            (&b"To: J\xf8rn\n\n\x80"[..], "To: Jørn\n\n€".as_bytes()),
            (b"A: charset=us-ascii\n\n\xf8", "A: charset=us-ascii\n\nø".as_bytes()),
            (b"A: \xe1; charset=\"KOI8-R\"\n\n\xe1", b"A: \xd0\x90; charset=\"KOI8-R\"\n\n\xe1"),
        ] {
            assert_eq!(decode_undeclared_text(mail), expected);
        }
    }
}

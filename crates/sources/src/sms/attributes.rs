//! Reading the attributes of a backup's elements.

use quick_xml::events::BytesStart;

/// An attribute's value with its escapes left in. The app writes "null" for a missing value.
pub fn raw_attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element
        .attributes()
        .with_checks(false)
        .flatten()
        .find(|found| found.key.as_ref() == name.as_bytes())?;
    Some(String::from_utf8_lossy(&found.value).into_owned())
        .filter(|value| !value.is_empty() && value != "null")
}

/// An attribute's value with its escapes decoded. The app writes an emoji as two references to
/// UTF-16 surrogates, which XML forbids, so a reference that cannot be decoded is dropped. The
/// result goes into digests, so this must not change.
pub fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let value = raw_attribute(element, name)?;
    let pieces = value.split_inclusive(';').map(|piece| match quick_xml::escape::unescape(piece) {
        Ok(text) => text.into_owned(),
        Err(_) => piece.rsplit_once('&').map_or(piece, |split| split.0).to_owned(),
    });
    Some(pieces.collect())
}

/// The words in an attribute, with their emoji.
pub fn words(element: &BytesStart, name: &str) -> Option<String> {
    let value = raw_attribute(element, name)?;
    let mut units: Vec<u16> = Vec::new();
    for piece in value.split_inclusive(';') {
        let (text, reference) = piece.split_at(piece.rfind('&').unwrap_or(piece.len()));
        units.extend(text.encode_utf16());
        match quick_xml::escape::unescape(reference) {
            Ok(decoded) => units.extend(decoded.encode_utf16()),
            Err(_) => match code_unit(reference) {
                Some(unit) => units.push(unit),
                None => units.extend(reference.encode_utf16()),
            },
        }
    }
    Some(String::from_utf16_lossy(&units))
}

/// The number in a reference such as `&#55357;` or `&#xD83D;`.
fn code_unit(reference: &str) -> Option<u16> {
    let number = reference.strip_prefix("&#")?.strip_suffix(';')?;
    match number.strip_prefix('x') {
        Some(hexadecimal) => u16::from_str_radix(hexadecimal, 16).ok(),
        None => number.parse().ok(),
    }
}

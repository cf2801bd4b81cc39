//! Collecting the lines of one card into the text that the parser is given. That text has only the
//! properties that Kith keeps, each on one line, so a photo of any size takes no memory.

use std::borrow::Cow;

use encoding_rs::Encoding;
use itertools::Itertools;
use kith_domain::limits;

use super::properties;
use crate::{
    contacts::text::{NOT_UTF8, TOO_LARGE},
    error::Damage,
};

const QUOTED_PRINTABLE: &str = "QUOTED-PRINTABLE";

pub struct CardText {
    /// Where the card begins in its file.
    pub offset: u64,
    /// The finished properties, or the first damage that was found in them.
    text: Result<String, Damage>,
    /// The lines so far of the present property. It is empty if that property is not kept.
    property: Vec<u8>,
    is_quoted_printable: bool,
    /// Whether the last line was quoted-printable and ended in `=`, so that the next continues it.
    has_soft_break: bool,
    /// Whether the last line was an `AGENT` with no value, which announces a card inside this one.
    awaits_agent: bool,
}

/// The part of a property before its value, such as `item1.TEL;TYPE=CELL`, in upper case.
fn head_of(property: &[u8]) -> String {
    let head = property.split(|byte| *byte == b':').next().unwrap_or_default();
    String::from_utf8_lossy(head).to_ascii_uppercase()
}

/// The name in a property's head, without its group and parameters.
fn name_in(head: &str) -> &str {
    head.split(';').next().and_then(|name| name.rsplit('.').next()).unwrap_or_default().trim()
}

impl CardText {
    pub fn new(offset: u64) -> CardText {
        CardText {
            offset,
            text: Ok(String::new()),
            property: Vec::new(),
            is_quoted_printable: false,
            has_soft_break: false,
            awaits_agent: false,
        }
    }

    /// Whether a card that begins now is inside this one.
    pub fn take_agent(&mut self) -> bool {
        std::mem::take(&mut self.awaits_agent)
    }

    /// Adds a line. Lines are joined as bytes, because some apps fold in the middle of a character.
    pub fn push(&mut self, line: &[u8]) {
        match line {
            _ if self.has_soft_break => {
                self.property.pop();
                self.continue_property(line);
            }
            [] => {}
            [b' ' | b'\t', rest @ ..] => self.continue_property(rest),
            _ => self.begin_property(line),
        }
        self.has_soft_break = self.is_quoted_printable && line.ends_with(b"=");
    }

    fn begin_property(&mut self, line: &[u8]) {
        self.end_property();
        let head = head_of(line);
        self.is_quoted_printable = head.contains(QUOTED_PRINTABLE);
        self.awaits_agent = name_in(&head) == "AGENT" && line.trim_ascii_end().ends_with(b":");
        if properties::is_kept(name_in(&head)) {
            self.property.extend_from_slice(line);
        }
    }

    fn continue_property(&mut self, line: &[u8]) {
        if self.property.len() > limits::CARD_BYTES {
            self.text = Err(TOO_LARGE);
            self.property.clear();
        } else if !self.property.is_empty() {
            self.property.extend_from_slice(line);
        }
    }

    fn end_property(&mut self) {
        if self.has_soft_break {
            self.property.pop();
        }
        let property = std::mem::take(&mut self.property);
        let Ok(text) = &mut self.text else { return };
        if text.len() + property.len() > limits::CARD_BYTES {
            self.text = Err(TOO_LARGE);
            return;
        }
        match decode(&property) {
            Some(property) => text.extend(for_parser(&property)),
            None => self.text = Err(NOT_UTF8),
        }
    }

    /// Returns the whole card.
    pub fn finish(mut self) -> Result<String, Damage> {
        self.end_property();
        Ok(format!("BEGIN:VCARD\n{}END:VCARD\n", self.text?))
    }
}

/// Turns a property into text. One that is not UTF-8 must name its character set, as Outlook's do.
fn decode(property: &[u8]) -> Option<Cow<'_, str>> {
    if let Ok(text) = str::from_utf8(property) {
        return Some(text.into());
    }
    let head = head_of(property);
    let charset = head.split(';').find_map(|parameter| parameter.strip_prefix("CHARSET="))?;
    Encoding::for_label(charset.trim_matches('"').as_bytes())?
        .decode_without_bom_handling_and_without_replacement(property)
}

/// Rewrites a property for calcard, and ends its line. The value is marked as text, because calcard
/// misreads a date that is not in the form of the card's version. It also does not know vCard 2.1's
/// short form of `ENCODING=QUOTED-PRINTABLE`.
fn for_parser(property: &str) -> Option<String> {
    let (head, value) = property.split_once(':')?;
    let mut parts = head.split(';');
    let name = parts.next()?;
    let parameters = parts.filter_map(|part| match part.to_ascii_uppercase() {
        upper if upper == QUOTED_PRINTABLE => Some("ENCODING=QUOTED-PRINTABLE"),
        upper if upper.starts_with("VALUE=") => None,
        _ => Some(part),
    });
    Some(format!("{}:{value}\n", [name, "VALUE=text"].into_iter().chain(parameters).join(";")))
}

//! Reading and writing address books, as vCard or CSV.

use std::io::Read;

use crate::{error::DamageAt, message::MessageSink, options::ReadOptions, streams::Lines};

/// Whether a file that starts with these bytes is in this format.
pub(crate) fn is_vcard(_start: &[u8]) -> bool {
    false
}

/// Whether a file that starts with these bytes is in this format.
pub(crate) fn is_sheet(_start: &[u8]) -> bool {
    false
}

pub(crate) fn read_vcards(
    _lines: Lines<&mut dyn Read>,
    _file_name: &str,
    _options: &ReadOptions,
    _sink: MessageSink,
) -> Result<(), DamageAt> {
    todo!()
}

pub(crate) fn read_sheet(
    _lines: Lines<&mut dyn Read>,
    _file_name: &str,
    _options: &ReadOptions,
    _sink: MessageSink,
) -> Result<(), DamageAt> {
    todo!()
}

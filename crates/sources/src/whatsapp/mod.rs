//! Reading WhatsApp's text exports.

use std::io::Read;

use crate::{error::DamageAt, message::MessageSink, options::ReadOptions, streams::Lines};

/// Whether a file that starts with these bytes is in this format.
pub fn is_export(_start: &[u8]) -> bool {
    false
}

pub fn read(
    _lines: Lines<&mut dyn Read>,
    _file_name: &str,
    _options: &ReadOptions,
    _sink: MessageSink,
) -> Result<(), DamageAt> {
    todo!()
}

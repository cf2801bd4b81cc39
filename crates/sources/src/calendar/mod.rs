//! Reading past meetings from iCalendar files. Each occurrence of a meeting becomes one message.
//!
//! A changed occurrence or a time zone may stand anywhere in a file, so there are two passes. In the
//! first, `blocks` cuts the stream into its components, and `index` puts the events in a temporary
//! file. In the second, the events that share a UID are read back together: `event` parses each,
//! `series` and `occurrences` work out when they took place, and `meeting` writes the messages.

mod attendance;
mod blocks;
mod description;
mod event;
mod identity;
mod index;
mod meeting;
mod occurrences;
mod properties;
mod rule;
mod series;
#[cfg(test)]
mod tests;
mod times;
mod zones;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use self::{blocks::Blocks, index::Index, meeting::MeetingWriter};
use crate::{
    error::{Damage, DamageAt},
    message::MessageSink,
    options::ReadOptions,
    streams::Lines,
};

/// Whether a file that starts with these bytes is in this format.
pub fn is_calendar(start: &[u8]) -> bool {
    let (text, ..) = encoding_rs::UTF_8.decode(start);
    let first_line = text.trim_start().split(['\r', '\n']).next().unwrap_or_default();
    matches!(
        first_line.trim_end().to_ascii_uppercase().as_str(),
        "BEGIN:VCALENDAR" | "BEGIN:VEVENT"
    )
}

/// Gives the sink each past occurrence of each meeting. An event that has none is given once, as a
/// skipped message. If the stream breaks off, the events before that point are still read.
pub fn read(
    lines: Lines<&mut dyn Read>,
    _file_name: &str,
    options: &ReadOptions,
    sink: MessageSink,
) -> Result<(), DamageAt> {
    // UTF-8 is passed through as bytes, because a line may be folded in the middle of a character.
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(lines);
    let mut blocks = Blocks::new(decoded);
    let mut index = Index::new(options).map_err(|error| Damage::from(error).at(0))?;
    let filled = index.fill(&mut blocks);
    if filled.is_ok() && index.is_empty() {
        return Err(Damage::Empty.at(0));
    }
    let mut writer = MeetingWriter::new(options, sink);
    for group in index.groups() {
        writer.write(group);
    }
    filled.map_err(|error| Damage::from(error).at(blocks.offset()))
}

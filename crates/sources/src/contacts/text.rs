//! The text of an address book, whatever its byte order mark and line endings.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use kith_domain::limits;

use crate::{error::Damage, streams::Lines};

/// The damage of a record whose bytes are not UTF-8, in a file that does not say what they are.
pub const NOT_UTF8: Damage = Damage::Malformed("its text is not UTF-8; save the file as UTF-8");
pub const TOO_LARGE: Damage = Damage::OverLimit("the size of a contact card");

/// Turns a stream that has a byte order mark into UTF-8. Any other stream is passed on as it is.
pub fn decoded(reader: impl Read) -> Lines<impl Read> {
    Lines::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(reader))
}

/// Replaces `line` with the next line, without its ending, and returns false at the end of the
/// stream. Of a line that is over [`limits::CARD_BYTES`], it keeps only one byte more than that.
pub fn next_line(lines: &mut Lines<impl Read>, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let start = lines.offset;
    loop {
        let ahead = lines.peek(1)?;
        let length = memchr::memchr2(b'\r', b'\n', ahead).unwrap_or(ahead.len());
        if length == 0 {
            break;
        }
        let room = limits::CARD_BYTES + 1 - line.len();
        line.extend_from_slice(&ahead[..length.min(room)]);
        lines.skip(length);
    }
    // A file whose line endings were converted twice has two carriage returns before each line feed.
    while lines.peek(1)?.starts_with(b"\r") {
        lines.skip(1);
    }
    if lines.peek(1)?.starts_with(b"\n") {
        lines.skip(1);
    }
    Ok(lines.offset > start)
}

//! Dividing the text of an export into entries. An entry is a line that begins with a stamp,
//! together with the lines after it that do not.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, Write},
};

use kith_domain::limits;

use super::stamp::Stamp;
use crate::streams::Lines;

/// No more lines are added to an entry of this size. It leaves room for the speaker's name.
const MAX_ENTRY_BYTES: usize = 2 * limits::BODY_KEPT_BYTES;

pub struct Entry {
    pub offset: u64,
    pub stamp: Stamp,
    /// Whether a left-to-right mark comes before the stamp. iOS writes one for an attachment.
    pub is_marked: bool,
    /// All that follows the stamp.
    pub text: String,
    pub is_utf8: bool,
    /// Whether one of its lines begins with a stamp in another layout, as a pasted chat does.
    pub has_pasted_turn: bool,
}

/// Copies an export to a temporary file that has no name, so that it can be read twice. The copy is
/// UTF-8, and a carriage return that ends a line alone becomes a line feed.
pub fn copy_as_text(stream: impl Read) -> io::Result<File> {
    let mut lines = Lines::new(encoding_rs_io::DecodeReaderBytes::new(stream));
    let mut copy = BufWriter::new(tempfile::tempfile()?);
    let mut line = Vec::new();
    while lines.read_line(&mut line)? {
        let length = line.strip_suffix(b"\r\n").unwrap_or(&line).len();
        line[..length].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        copy.write_all(&line)?;
    }
    Ok(copy.into_inner()?)
}

/// Gives each entry of a file to `receive`, from the start of the file.
pub fn for_each(mut file: &File, mut receive: impl FnMut(Entry)) -> io::Result<()> {
    file.rewind()?;
    let mut lines = Lines::new(file);
    let mut bytes = Vec::new();
    let mut open: Option<Entry> = None;
    while lines.read_line(&mut bytes)? {
        let line = String::from_utf8_lossy(&bytes);
        // A very long line comes in pieces, which may divide a character.
        let kept = &bytes[..bytes.len().min(MAX_ENTRY_BYTES)];
        let is_utf8 = str::from_utf8(kept).err().is_none_or(|error| error.error_len().is_none());
        let layout = open.as_ref().map(|entry| entry.stamp.layout);
        match Stamp::split(&line) {
            Some((stamp, rest)) if layout.is_none_or(|layout| layout == stamp.layout) => {
                let entry = Entry {
                    offset: lines.offset - bytes.len() as u64,
                    stamp,
                    is_marked: line.starts_with('\u{200e}'),
                    text: rest.to_owned(),
                    is_utf8,
                    has_pasted_turn: false,
                };
                open.replace(entry).into_iter().for_each(&mut receive);
            }
            other => {
                if let Some(entry) = open.as_mut().filter(|open| open.text.len() < MAX_ENTRY_BYTES)
                {
                    entry.text.push_str(&line);
                    entry.is_utf8 &= is_utf8;
                    entry.has_pasted_turn |= other.is_some();
                }
            }
        }
    }
    open.into_iter().for_each(receive);
    Ok(())
}

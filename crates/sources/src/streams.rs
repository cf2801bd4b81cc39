//! Reading untrusted streams in bounded memory, however long their lines or large their messages.

use std::{
    cell::Cell,
    io::{self, Read},
};

use kith_domain::limits;

use crate::error::Damage;

/// The least that is asked of the underlying reader at a time.
const CHUNK_BYTES: usize = 64 * 1024;
/// A line that is longer than this is returned in several pieces.
const MAX_LINE_BYTES: usize = 1024 * 1024;

/// A buffered reader that can look any distance ahead, and that knows its offset in the stream.
pub struct Lines<R> {
    reader: R,
    buffer: Vec<u8>,
    /// Where the unread bytes begin in `buffer`.
    start: usize,
    /// The offset in the stream of the next unread byte.
    pub offset: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Lines { reader, buffer: Vec::new(), start: 0, offset: 0 }
    }

    /// Returns the next bytes without consuming them: at least `wanted`, unless the stream ends
    /// first.
    pub fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.buffer.len() - self.start < wanted {
            self.buffer.drain(..std::mem::take(&mut self.start));
            let more = (wanted - self.buffer.len()).max(CHUNK_BYTES);
            (&mut self.reader).take(more as u64).read_to_end(&mut self.buffer)?;
        }
        Ok(&self.buffer[self.start..])
    }

    /// Consumes bytes that [`Self::peek`] has returned.
    pub fn skip(&mut self, bytes: usize) {
        self.start += bytes;
        self.offset += bytes as u64;
    }

    /// Replaces `line` with the next line, including its ending. Returns false at the end of the
    /// stream.
    pub fn read_line(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        line.clear();
        while !line.ends_with(b"\n") && line.len() < MAX_LINE_BYTES {
            let ahead = self.peek(1)?;
            let length = memchr::memchr(b'\n', ahead).map_or(ahead.len(), |at| at + 1);
            if length == 0 {
                break;
            }
            line.extend_from_slice(&ahead[..length]);
            self.skip(length);
        }
        Ok(!line.is_empty())
    }
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.peek(1)?.read(out)?;
        self.skip(length);
        Ok(length)
    }
}

/// A reader that fails with [`Damage::OverLimit`] once it is asked for more bytes than it is
/// allowed.
pub struct LimitedReader<'a, R> {
    pub reader: R,
    /// How many more bytes may be read. The caller can reset it, or share it among several readers.
    pub bytes_left: &'a Cell<u64>,
    /// What the error calls the limit, as in "it is over the limit on expansion".
    pub limit_name: &'static str,
}

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(out)?;
        let left = self.bytes_left.get().checked_sub(length as u64);
        self.bytes_left.set(left.unwrap_or(0));
        left.map(|_| length).ok_or_else(|| io::Error::other(Damage::OverLimit(self.limit_name)))
    }
}

/// Collects the lines of one mail, up to [`limits::MESSAGE_BYTES`]. Only the start of a long run of
/// base64 is kept, so that text which follows a huge attachment still fits.
///
/// What is kept of an attachment goes into the mail's digest, so these rules must not change.
#[derive(Default)]
pub struct MessageBytes {
    pub bytes: Vec<u8>,
    /// The length of the unbroken run of base64 lines that the last line ended.
    base64_run_bytes: usize,
}

impl MessageBytes {
    /// How much of a run of base64 is kept. It is enough for any text that fits in a stored body.
    const MAX_BASE64_RUN_BYTES: usize = 8 * limits::BODY_KEPT_BYTES;

    /// Adds a line, unless it is over a limit. A line is taken for base64 if its first 60 bytes
    /// are.
    pub fn push(&mut self, line: &[u8]) {
        let content = line.trim_ascii_end();
        let is_base64 = content.len() >= 60
            && content[..60]
                .iter()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte));
        self.base64_run_bytes = if is_base64 { self.base64_run_bytes + content.len() } else { 0 };
        let is_over_limit =
            self.base64_run_bytes.saturating_sub(content.len()) > Self::MAX_BASE64_RUN_BYTES;
        if !is_over_limit && self.bytes.len() < limits::MESSAGE_BYTES {
            self.bytes.extend_from_slice(line);
        } else if line.ends_with(b"\n") && !self.bytes.ends_with(b"\n") {
            self.bytes.push(b'\n');
        }
    }

    /// Reads a whole stream as one mail.
    pub fn read(mut lines: Lines<impl Read>) -> io::Result<Vec<u8>> {
        let mut message = MessageBytes::default();
        let mut line = Vec::new();
        while lines.read_line(&mut line)? {
            message.push(&line);
        }
        Ok(message.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_past_the_allowance_names_the_limit() {
        let bytes_left = Cell::new(3);
        let mut reader =
            LimitedReader { reader: &b"four"[..], bytes_left: &bytes_left, limit_name: "size" };
        let damage = Damage::from(reader.read_to_end(&mut Vec::new()).unwrap_err());
        assert_eq!(damage.to_string(), "it is over the limit on size");
    }
}

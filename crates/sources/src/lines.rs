//! Reading a stream by lines, or under a byte budget, in bounded memory.

use std::{
    cell::Cell,
    io::{self, Read},
};

use kith_domain::limits;

use crate::Damage;

const CHUNK: usize = 64 * 1024;
/// A longer line is handed out in pieces.
const LINE_BYTES: usize = 1024 * 1024;

pub struct Lines<R> {
    reader: R,
    buffer: Vec<u8>,
    start: usize,
    /// Of the next line, in the stream.
    pub offset: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Lines { reader, buffer: Vec::new(), start: 0, offset: 0 }
    }

    /// What comes next: at least `wanted` bytes, unless the stream ends first.
    pub fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.buffer.len() - self.start < wanted {
            self.buffer.drain(..std::mem::take(&mut self.start));
            let more = (wanted - self.buffer.len()).max(CHUNK);
            (&mut self.reader).take(more as u64).read_to_end(&mut self.buffer)?;
        }
        Ok(&self.buffer[self.start..])
    }

    pub fn skip(&mut self, bytes: usize) {
        self.start += bytes;
        self.offset += bytes as u64;
    }

    /// Replaces `line` with the next one, its ending included. False at the end.
    pub fn next(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        line.clear();
        while !line.ends_with(b"\n") && line.len() < LINE_BYTES {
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

/// Fails once it has given out the bytes in `left`, which its owner may top up.
pub struct Metered<'a, R> {
    pub reader: R,
    pub left: &'a Cell<u64>,
    pub limit: &'static str,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(out)?;
        let left = self.left.get().checked_sub(length as u64);
        self.left.set(left.unwrap_or(0));
        left.map(|_| length).ok_or_else(|| io::Error::other(Damage::OverLimit(self.limit)))
    }
}

/// A message's bytes, without the bulk of its attachments, so that text after them is still read.
#[derive(Default)]
pub struct Slimmed {
    pub bytes: Vec<u8>,
    encoded_run: usize,
}

impl Slimmed {
    /// Enough base64 for any text that would be kept.
    const RUN_BYTES: usize = 8 * limits::BODY_KEPT_BYTES;

    pub fn push(&mut self, line: &[u8]) {
        let content = line.trim_ascii_end();
        let is_encoded = content.len() >= 60
            && content[..60]
                .iter()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte));
        self.encoded_run = if is_encoded { self.encoded_run + content.len() } else { 0 };
        let is_surplus = self.encoded_run.saturating_sub(content.len()) > Self::RUN_BYTES;
        if !is_surplus && self.bytes.len() < limits::MESSAGE_BYTES {
            self.bytes.extend_from_slice(line);
        } else if line.ends_with(b"\n") && !self.bytes.ends_with(b"\n") {
            self.bytes.push(b'\n');
        }
    }

    pub fn read(mut lines: Lines<impl Read>) -> io::Result<Vec<u8>> {
        let mut message = Slimmed::default();
        let mut line = Vec::new();
        while lines.next(&mut line)? {
            message.push(&line);
        }
        Ok(message.bytes)
    }
}

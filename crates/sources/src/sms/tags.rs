//! Passing the tags of a backup to the XML parser without their attachments.
//!
//! The parser holds a whole tag in memory, and the app writes a video of any size into the `data`
//! attribute of one. The text between tags is dropped too, since a backup has none.

use std::io::{self, BufRead, Read};

use kith_domain::limits;

use crate::{error::Damage, streams::Lines};

/// What an error calls the limit of [`limits::ITEM_BYTES`].
pub const LIMIT_NAME: &str = "the size of an XML element";

/// A reader whose buffer holds one tag at a time.
pub struct Tags<R> {
    lines: Lines<R>,
    tag: Vec<u8>,
    /// How many bytes of the tag the parser has taken.
    consumed: usize,
    /// Where the tag starts in the stream.
    pub offset: u64,
    /// Whether one of the tag's values was left out because it is over the size limit.
    pub was_cut: bool,
}

impl<R: Read> Tags<R> {
    pub fn new(stream: R) -> Self {
        Tags { lines: Lines::new(stream), tag: Vec::new(), consumed: 0, offset: 0, was_cut: false }
    }

    /// Reads up to the next of three bytes, and returns that byte, or `None` at the end of the
    /// stream. What comes before it is added to the tag if `keeps`, until the tag is over the limit.
    fn read_until(&mut self, ends: [u8; 3], keeps: bool) -> io::Result<Option<u8>> {
        loop {
            let ahead = self.lines.peek(1)?;
            let found = memchr::memchr3(ends[0], ends[1], ends[2], ahead);
            let length = found.unwrap_or(ahead.len());
            if keeps && self.tag.len() <= limits::ITEM_BYTES {
                self.tag.extend_from_slice(&ahead[..length]);
            }
            let end = ahead.get(length).copied();
            self.lines.skip(length + usize::from(end.is_some()));
            if end.is_some() || length == 0 {
                return Ok(end);
            }
        }
    }

    /// Replaces the buffer with the next tag. It stays empty at the end of the stream.
    fn read_tag(&mut self) -> io::Result<()> {
        self.tag.clear();
        self.consumed = 0;
        self.was_cut = false;
        let start = self.read_until([b'<'; 3], false)?;
        self.tag.extend(start);
        self.offset = self.lines.offset - self.tag.len() as u64;
        // A DOCTYPE is refused by its name, so the declarations inside it are not needed.
        if self.lines.peek(2)?.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(b"!d")) {
            self.read_until(*b">[[", true)?;
            self.tag.push(b'>');
            return Ok(());
        }
        // Quotes mean nothing in a comment, and only `-->` ends it.
        let is_comment = self.lines.peek(3)?.starts_with(b"!--");
        let ends = if is_comment { [b'>'; 3] } else { *b">\"'" };
        while let Some(end) = self.read_until(ends, true)? {
            if self.tag.len() > limits::ITEM_BYTES {
                return Err(io::Error::other(Damage::OverLimit(LIMIT_NAME)));
            }
            if end != b'>' {
                self.read_value(end)?;
                continue;
            }
            self.tag.push(end);
            if !is_comment || self.tag.ends_with(b"-->") {
                break;
            }
        }
        Ok(())
    }

    /// Adds the value that `quote` has opened. An attachment or a value that does not fit is empty.
    fn read_value(&mut self, quote: u8) -> io::Result<()> {
        let name = self.tag.rsplit(u8::is_ascii_whitespace).next();
        let is_attachment = name == Some(b"data=");
        self.tag.push(quote);
        let start = self.tag.len();
        let end = self.read_until([quote; 3], !is_attachment)?;
        if self.tag.len() > limits::ITEM_BYTES {
            self.tag.truncate(start);
            self.was_cut = true;
        }
        self.tag.extend(end);
        Ok(())
    }
}

impl<R: Read> BufRead for Tags<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.tag.len() {
            self.read_tag()?;
        }
        Ok(&self.tag[self.consumed..])
    }

    fn consume(&mut self, bytes: usize) {
        self.consumed += bytes;
    }
}

impl<R: Read> Read for Tags<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(out)?;
        self.consume(length);
        Ok(length)
    }
}

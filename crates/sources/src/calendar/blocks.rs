//! Cutting an iCalendar stream into blocks that can be parsed one at a time, so that a large file
//! needs little memory and a damaged event does not affect the next.

use std::io::{self, Read};

use kith_domain::limits;

use crate::{error::Damage, streams::Lines};

/// Properties that can be very large, and that are never used.
const IGNORED_PROPERTIES: &[&str] =
    &["ATTACH", "IMAGE", "X-ALT-DESC", "X-APPLE-STRUCTURED-LOCATION"];

/// The damage of an event that is over [`limits::CALENDAR_EVENT_BYTES`].
pub const TOO_LARGE: Damage = Damage::OverLimit("the size of a calendar event");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    /// The line with which a calendar begins. A file may have several.
    CalendarStart,
    /// One line outside any component, such as the calendar's name.
    CalendarProperty,
    Zone,
    /// An event, a task or a journal entry.
    Entry,
}

pub struct Block {
    pub kind: BlockKind,
    /// The offset of its first line in the stream.
    pub offset: u64,
    /// Its lines, unfolded.
    pub bytes: Vec<u8>,
    /// The value of its UID property, as it is written.
    pub uid: Option<Vec<u8>>,
    pub damage: Option<Damage>,
}

/// One property, with its folded parts joined and without its line ending.
struct Line {
    offset: u64,
    bytes: Vec<u8>,
}

impl Line {
    fn is_named(&self, name: &str) -> bool {
        let written = self.bytes.split(|byte| b":;".contains(byte)).next().unwrap_or_default();
        written.eq_ignore_ascii_case(name.as_bytes())
    }

    fn value(&self) -> &[u8] {
        self.bytes.splitn(2, |byte| *byte == b':').nth(1).unwrap_or_default().trim_ascii()
    }

    /// The kind of block that the line begins or ends, if its name is `BEGIN` or `END` as asked.
    fn boundary(&self, name: &str) -> Option<BlockKind> {
        if !self.is_named(name) {
            return None;
        }
        match &self.value().to_ascii_uppercase()[..] {
            b"VCALENDAR" => Some(BlockKind::CalendarStart),
            b"VTIMEZONE" => Some(BlockKind::Zone),
            b"VEVENT" | b"VTODO" | b"VJOURNAL" => Some(BlockKind::Entry),
            _ => None,
        }
    }
}

pub struct Blocks<R> {
    lines: Lines<R>,
    /// A line that has been read, and that belongs to the next block.
    pending: Option<Line>,
    /// The blanks at the end of the first line. Whatever put them there put them on every line, where
    /// they would otherwise become part of each folded value.
    padding: Option<Vec<u8>>,
}

impl<R: Read> Blocks<R> {
    pub fn new(reader: R) -> Self {
        Blocks { lines: Lines::new(reader), pending: None, padding: None }
    }

    /// The offset in the stream of the next unread byte.
    pub fn offset(&self) -> u64 {
        self.lines.offset
    }

    /// Reads the next block. Returns `None` at the end of the stream.
    pub fn next_block(&mut self) -> io::Result<Option<Block>> {
        let Some(line) = self.next_line()? else { return Ok(None) };
        let kind = line.boundary("BEGIN").unwrap_or(BlockKind::CalendarProperty);
        let mut block =
            Block { kind, offset: line.offset, bytes: Vec::new(), uid: None, damage: None };
        if line.boundary("END") == Some(BlockKind::Entry) {
            block.kind = BlockKind::Entry;
            block.damage = Some(Damage::Malformed("an event has no beginning"));
        }
        block.push(&line);
        if matches!(kind, BlockKind::Zone | BlockKind::Entry) {
            self.read_to_end_of(&mut block)?;
        }
        Ok(Some(block))
    }

    fn read_to_end_of(&mut self, block: &mut Block) -> io::Result<()> {
        // An alarm inside an event can have a UID of its own.
        let mut depth = 0usize;
        while let Some(line) = self.next_line()? {
            let ended = line.boundary("END");
            if ended == Some(block.kind) {
                block.push(&line);
                return Ok(());
            }
            if ended.is_some() || line.boundary("BEGIN").is_some() {
                self.pending = Some(line);
                break;
            }
            if line.is_named("BEGIN") {
                depth += 1;
            } else if line.is_named("END") {
                depth = depth.saturating_sub(1);
            } else if depth == 0 && line.is_named("UID") {
                block.uid = Some(line.value().to_vec()).filter(|uid| !uid.is_empty());
            }
            if !IGNORED_PROPERTIES.iter().any(|name| line.is_named(name)) {
                block.push(&line);
            }
        }
        block.damage = Some(Damage::Malformed("an event has no end"));
        Ok(())
    }

    /// Reads one property. Lines may end in CR, LF or both, and blank lines are passed over. Little
    /// more than [`limits::CALENDAR_EVENT_BYTES`] of a property is kept.
    fn next_line(&mut self) -> io::Result<Option<Line>> {
        if let Some(line) = self.pending.take() {
            return Ok(Some(line));
        }
        let mut line = Line { offset: self.lines.offset, bytes: Vec::new() };
        let mut is_at_line_start = false;
        loop {
            let ahead = self.lines.peek(1)?;
            let length = match ahead.first() {
                None => return Ok(Some(line).filter(|line| !line.bytes.is_empty())),
                Some(b'\r' | b'\n') => {
                    if !is_at_line_start {
                        self.remove_padding(&mut line.bytes);
                    }
                    is_at_line_start = !line.bytes.is_empty();
                    1
                }
                Some(b' ' | b'\t') if is_at_line_start => {
                    is_at_line_start = false;
                    1
                }
                Some(_) if is_at_line_start => return Ok(Some(line)),
                Some(_) => {
                    let length = memchr::memchr2(b'\r', b'\n', ahead).unwrap_or(ahead.len());
                    if line.bytes.len() <= limits::CALENDAR_EVENT_BYTES {
                        line.bytes.extend_from_slice(&ahead[..length]);
                    }
                    length
                }
            };
            self.lines.skip(length);
        }
    }

    fn remove_padding(&mut self, line: &mut Vec<u8>) {
        let padding =
            self.padding.get_or_insert_with(|| line[line.trim_ascii_end().len()..].to_vec());
        if line.ends_with(padding) {
            line.truncate(line.len() - padding.len());
        }
    }
}

impl Block {
    fn push(&mut self, line: &Line) {
        if self.bytes.len() + line.bytes.len() > limits::CALENDAR_EVENT_BYTES {
            self.damage = Some(TOO_LARGE);
        } else {
            self.bytes.extend_from_slice(line.bytes.trim_ascii());
            self.bytes.extend_from_slice(b"\r\n");
        }
    }
}

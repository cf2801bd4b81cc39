//! Reading the rows of a CSV file one at a time.
//!
//! The `csv` crate would take a quote that is never closed for a cell that holds the rest of the
//! file. The end of each row is therefore found here, and such a row costs only its own line.

use std::io::{self, Read};

use kith_domain::limits;

use crate::{
    contacts::text::{self, NOT_UTF8, TOO_LARGE},
    error::Damage,
    streams::Lines,
};

const OPEN_QUOTE: Damage = Damage::Malformed("a row has a quote that is not closed");
/// The end of a row is first looked for in this many bytes.
const FIRST_WINDOW_BYTES: usize = 4096;

/// The cells of a row, or the reason why it cannot be read.
pub type Row = Result<Vec<String>, Damage>;

/// Where the row at the start of some bytes ends.
enum RowEnd {
    At(usize),
    /// The bytes end first. `in_quotes` says whether that is inside a quoted cell.
    NotYet {
        in_quotes: bool,
    },
    /// A quote on a later line closes no cell, so the row has run into the rows after it.
    Overrun,
}

fn find_row_end(bytes: &[u8], delimiter: u8) -> RowEnd {
    let mut in_quotes = false;
    let mut may_open_quotes = true;
    let mut spans_lines = false;
    for (index, byte) in bytes.iter().copied().enumerate() {
        let is_line_end = byte == b'\r' || byte == b'\n';
        if in_quotes {
            in_quotes = byte != b'"';
            spans_lines |= is_line_end;
            let may_follow = |next: &u8| [b'"', b'\r', b'\n', delimiter].contains(next);
            if !in_quotes && spans_lines && !bytes.get(index + 1).is_none_or(may_follow) {
                return RowEnd::Overrun;
            }
        } else if is_line_end {
            return RowEnd::At(index);
        } else {
            // A doubled quote inside a cell counts as closing the quotes and opening them again.
            in_quotes = byte == b'"' && may_open_quotes;
            may_open_quotes = in_quotes || byte == delimiter;
        }
    }
    RowEnd::NotYet { in_quotes }
}

fn cells_of(row: &[u8], delimiter: u8) -> Row {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).from_reader(row);
    let record = reader.records().next().transpose().map_err(|_| NOT_UTF8)?;
    Ok(record.iter().flatten().map(|cell| cell.trim().to_owned()).collect())
}

/// Reads the next row, or returns `None` at the end of the stream. An empty line has no cells.
pub fn next_row(lines: &mut Lines<impl Read>, delimiter: u8) -> io::Result<Option<Row>> {
    let mut wanted = FIRST_WINDOW_BYTES;
    let (length, row) = loop {
        let ahead = lines.peek(wanted)?;
        let window = &ahead[..ahead.len().min(wanted)];
        match find_row_end(window, delimiter) {
            RowEnd::At(end) => break (end, cells_of(&window[..end], delimiter)),
            RowEnd::NotYet { .. } if window.len() > limits::CARD_BYTES => {
                break (0, Err(TOO_LARGE));
            }
            RowEnd::NotYet { .. } if window.len() == wanted => {
                wanted = (wanted * 2).min(limits::CARD_BYTES + 1);
            }
            RowEnd::NotYet { .. } if window.is_empty() => return Ok(None),
            RowEnd::NotYet { in_quotes: false } => {
                break (window.len(), cells_of(window, delimiter));
            }
            RowEnd::NotYet { in_quotes: true } | RowEnd::Overrun => break (0, Err(OPEN_QUOTE)),
        }
    };
    lines.skip(length);
    // This passes the row's line ending or, if the row has no end, its first line.
    text::next_line(lines, &mut Vec::new())?;
    Ok(Some(row))
}

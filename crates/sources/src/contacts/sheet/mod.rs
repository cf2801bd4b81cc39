//! Reading contacts from a CSV file: one of Google, Outlook or LinkedIn, or any sheet whose headers
//! are recognised.

pub(super) mod formula;
mod headers;
pub(super) mod layout;
mod rows;
#[cfg(test)]
mod tests;

use std::io::{self, Read};

use itertools::Itertools;
use layout::Layout;

use super::{address_book::AddressBook, text};
use crate::{
    error::{Damage, DamageAt},
    message::MessageSink,
    options::ReadOptions,
    streams::Lines,
};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The header row is looked for in this many rows, since a title or notes may stand above it.
const LEADING_ROWS: usize = 20;
/// Those rows must be within this many bytes.
const LEADING_BYTES: usize = 16 * 1024;
/// A header has at most this many words, which tells a table from sentences with commas in them.
const HEADER_WORDS: usize = 5;

/// Where the contacts of a sheet begin, and how they are written.
struct Table {
    delimiter: u8,
    layout: Layout,
    /// The offset of the first row after the header.
    body: usize,
}

/// The first rows of a text, each with the offset of the row after it. Bytes that are not UTF-8 do
/// not hide the header of a file, so that its rows can be refused for the right reason.
fn leading_rows(text: &[u8], delimiter: u8) -> Vec<(Vec<String>, usize)> {
    let pieces =
        text.utf8_chunks().map(|one| [one.valid(), &"?".repeat(one.invalid().len())].concat());
    let text: String = pieces.collect();
    let mut lines = Lines::new(text.as_bytes());
    let rows = std::iter::from_fn(|| {
        let row = rows::next_row(&mut lines, delimiter).ok()??;
        Some((row.unwrap_or_default(), lines.offset as usize))
    });
    rows.take(LEADING_ROWS).collect()
}

fn find_table(text: &[u8]) -> Option<Table> {
    let tables = DELIMITERS.into_iter().filter_map(|delimiter| {
        let rows = leading_rows(text, delimiter);
        rows.iter().enumerate().find_map(|(index, (cells, body))| {
            let below = rows[index + 1..].iter().map(|(cells, _)| cells);
            let layout = Layout::of(cells).filter(|layout| layout.suits(below))?;
            Some(Table { delimiter, layout, body: *body })
        })
    });
    tables.min_by_key(|table| table.body)
}

/// Whether a text is a table of any kind: short headers, and rows that have as many cells.
fn is_any_table(text: &[u8]) -> bool {
    let is_header = |cell: &String| {
        cell.split_whitespace().count() <= HEADER_WORDS && !cell.contains(char::is_control)
    };
    DELIMITERS.into_iter().any(|delimiter| {
        let rows = leading_rows(text, delimiter).into_iter().map(|(cells, _)| cells);
        let rows = rows.filter(|cells| !cells.is_empty()).skip_while(|cells| cells.len() == 1);
        match &rows.take(3).collect_vec()[..] {
            [headers, body @ ..] if !body.is_empty() => {
                headers.iter().all(is_header) && body.iter().all(|row| row.len() == headers.len())
            }
            _ => false,
        }
    })
}

/// Photos and films have a zero byte among their first, which spares looking for rows in them.
fn is_binary(text: &[u8]) -> bool {
    text.iter().take(32).any(|byte| *byte == 0)
}

/// Whether a file that starts with these bytes is a table. One that is no address book is refused
/// when it is read, with the headers that were looked for.
pub(crate) fn is_sheet(start: &[u8]) -> bool {
    let mut lines = text::decoded(start);
    lines
        .peek(LEADING_BYTES)
        .is_ok_and(|text| !is_binary(text) && (find_table(text).is_some() || is_any_table(text)))
}

/// Counts the empty headers with which a tab-separated file began. A reader is given its file after
/// `skipped` bytes of white space and any byte order mark, so the tabs of those headers are gone.
fn lost_headers(text: &[u8], skipped: usize) -> usize {
    match &leading_rows(text, b'\t')[..] {
        [(headers, _), (row, _), ..] => Some(row.len().saturating_sub(headers.len()))
            .filter(|lost| [*lost, lost + "\u{feff}".len()].contains(&skipped))
            .unwrap_or(0),
        _ => 0,
    }
}

/// Gives each row of a sheet to the sink.
pub(crate) fn read_sheet(
    lines: Lines<&mut dyn Read>,
    _file_name: &str,
    options: &ReadOptions,
    sink: MessageSink,
) -> Result<(), DamageAt> {
    let skipped = lines.offset as usize;
    let mut lines = text::decoded(lines);
    let start = lines.peek(LEADING_BYTES).map_err(|error| Damage::from(error).at(0))?;
    let start = &start[..start.len().min(LEADING_BYTES)];
    let mut table = find_table(start).ok_or(Damage::UnknownHeaders(headers::WANTED).at(0))?;
    if table.delimiter == b'\t' {
        table.layout.prepend_unnamed(lost_headers(start, skipped));
    }
    lines.skip(table.body);
    let mut book = AddressBook::new(options.date_order, sink);
    let read = read_rows(&mut lines, &table, &mut book);
    read.and(book.finish()).map_err(|error| Damage::from(error).at(lines.offset))
}

fn read_rows(
    lines: &mut Lines<impl Read>,
    table: &Table,
    book: &mut AddressBook,
) -> io::Result<()> {
    // Sheets that were joined repeat their header.
    let is_filler = |cells: &Vec<String>| {
        let unmarked = cells.iter().map(|cell| cell.trim_start_matches('\u{feff}'));
        cells.iter().all(String::is_empty) || unmarked.eq(&table.layout.headers)
    };
    let mut offset = lines.offset;
    while let Some(row) = rows::next_row(lines, table.delimiter)? {
        if !row.as_ref().is_ok_and(is_filler) {
            book.add(offset, row.and_then(|cells| table.layout.card(&cells)));
        }
        offset = lines.offset;
    }
    Ok(())
}

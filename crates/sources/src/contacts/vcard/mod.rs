//! Reading vCard 2.1, 3 and 4. This file divides the stream into cards, so that only one is in
//! memory and a damaged one does not spoil the next.

mod card_text;
mod properties;
#[cfg(test)]
mod tests;

use std::io::{self, Read};

use card_text::CardText;
use kith_domain::Instant;

use super::{address_book::AddressBook, text};
use crate::{
    error::{Damage, DamageAt},
    message::MessageSink,
    options::ReadOptions,
    streams::Lines,
};

const BEGIN: &[u8] = b"BEGIN:VCARD";
const END: &[u8] = b"END:VCARD";
const CUT_SHORT: Damage = Damage::Malformed("a card has no END:VCARD line");
const NO_BEGIN: Damage = Damage::Malformed("a card has no BEGIN:VCARD line");

/// Whether a file that starts with these bytes is a vCard file.
pub(crate) fn is_vcard(start: &[u8]) -> bool {
    let mut lines = text::decoded(start);
    lines.peek(start.len()).is_ok_and(|text| after(text.trim_ascii_start(), BEGIN).is_some())
}

/// What follows `marker` in a line that starts with it, in any case and after any byte order mark.
fn after<'a>(line: &'a [u8], marker: &[u8]) -> Option<&'a [u8]> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let (start, rest) = line.split_at_checked(marker.len())?;
    start.eq_ignore_ascii_case(marker).then_some(rest)
}

/// Gives each card of a file to the sink.
pub(crate) fn read_vcards(
    lines: Lines<&mut dyn Read>,
    _file_name: &str,
    options: &ReadOptions,
    sink: MessageSink,
) -> Result<(), DamageAt> {
    let mut lines = text::decoded(lines);
    let mut book = AddressBook::new(options.date_order, sink);
    let read = read_cards(&mut lines, options.now, &mut book);
    read.and(book.finish()).map_err(|error| Damage::from(error).at(lines.offset))
}

fn read_cards(
    lines: &mut Lines<impl Read>,
    now: Instant,
    book: &mut AddressBook,
) -> io::Result<()> {
    let mut open: Option<CardText> = None;
    // In vCard 2.1, the card of someone's assistant may stand inside their own.
    let mut inner_cards = 0_usize;
    let mut buffer = Vec::new();
    let mut offset = 0;
    while text::next_line(lines, &mut buffer)? {
        let mut line = &buffer[..];
        if let Some(rest) = after(line, END) {
            if inner_cards > 0 {
                inner_cards -= 1;
            } else if let Some(card) = open.take() {
                book.add(card.offset, card.finish().and_then(|text| properties::read(&text, now)));
            } else {
                book.add(offset, Err(NO_BEGIN));
            }
            // Files that were joined may have the next card's first line here.
            line = rest;
        }
        let unindented = if open.is_none() { line.trim_ascii_start() } else { line };
        if after(unindented, BEGIN).is_some() {
            if open.as_mut().is_some_and(CardText::take_agent) {
                inner_cards += 1;
            } else if let Some(unfinished) = open.replace(CardText::new(offset)) {
                inner_cards = 0;
                book.add(unfinished.offset, Err(CUT_SHORT));
            }
        } else if let Some(card) = open.as_mut().filter(|_| inner_cards == 0) {
            card.push(line);
        }
        offset = lines.offset;
    }
    if let Some(unfinished) = open {
        book.add(unfinished.offset, Err(CUT_SHORT));
    }
    Ok(())
}

//! Reading the XML that the app SMS Backup & Restore writes. Only who wrote to whom, and when, is
//! kept. The words of a text go into its digest and nowhere else.

use std::{
    cell::Cell,
    io::{BufReader, Read},
};

use kith_domain::{
    Instant, hashed, limits,
    record::{Author, Channel},
};
use quick_xml::events::{BytesStart, Event};

use crate::{
    addresses::display_name,
    digest::Digest,
    error::{Damage, DamageAt},
    message::{Message, MessageSink, Party, Skip},
    single_line::single_line,
    streams::LimitedReader,
};

/// The mailbox number of a text that was received.
const INBOX: &str = "1";
/// The mailbox number of a text that was sent. Any other number means that it never was.
const SENT: &str = "2";
/// The `type` of the `<addr>` element that names the sender of an MMS.
const MMS_SENDER: &str = "137";
/// A person's phone number has at least this many digits. A shorter one belongs to a service.
const MIN_NUMBER_DIGITS: usize = 7;
/// The start of 1993, in Unix milliseconds. An earlier time comes from a clock that was never set.
const EARLIEST_MILLIS: i64 = 725_846_400_000;
/// What an error calls the limit of [`limits::ITEM_BYTES`].
const LIMIT_NAME: &str = "the size of an XML element";

/// An `<sms>` or `<mms>` element whose end has not been read yet.
struct OpenElement {
    offset: u64,
    start_tag: BytesStart<'static>,
}

/// Gives each `<sms>` and `<mms>` element of a backup to `sink`. It stops at the first fault in the
/// XML itself.
pub fn read(stream: impl Read, now: Instant, sink: MessageSink) -> Result<(), DamageAt> {
    let bytes_left = Cell::new(0);
    let limited = LimitedReader { reader: stream, bytes_left: &bytes_left, limit_name: LIMIT_NAME };
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(limited));
    let mut buffer = Vec::new();
    let mut depth = 0;
    let mut open = None;
    let mut mms_sender = None;
    loop {
        let offset = reader.buffer_position();
        bytes_left.set(limits::ITEM_BYTES as u64);
        buffer.clear();
        let event = reader
            .read_event_into(&mut buffer)
            .map_err(|error| xml_damage(&error, bytes_left.get()).at(offset))?;
        match &event {
            Event::DocType(_) => {
                return Err(Damage::Malformed("a DOCTYPE is not accepted").at(offset));
            }
            Event::Eof if depth > 0 => {
                return Err(Damage::Malformed("the XML is cut short").at(offset));
            }
            Event::Eof => return Ok(()),
            Event::Start(element) | Event::Empty(element) => {
                match (depth, element.name().as_ref()) {
                    (0, b"calls") => return Err(Damage::Calls.at(offset)),
                    (0, b"smses") => {}
                    (0, _) => return Err(Damage::UnknownFormat.at(offset)),
                    (1, b"sms" | b"mms") => {
                        open = Some(OpenElement { offset, start_tag: element.to_owned() });
                        mms_sender = None;
                    }
                    (_, b"addr")
                        if raw_attribute(element, "type").as_deref() == Some(MMS_SENDER) =>
                    {
                        mms_sender = attribute(element, "address")
                    }
                    (limits::BODY_DEPTH.., _) => {
                        return Err(Damage::OverLimit("nesting").at(offset));
                    }
                    _ => {}
                }
                depth += usize::from(matches!(event, Event::Start(_)));
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
        if let Some(closed) = open.take_if(|_| depth == 1) {
            sink(closed.offset, message(&closed.start_tag, mms_sender.as_deref(), now));
        }
    }
}

/// Tells an element that is over the size limit from XML that is broken.
fn xml_damage(error: &quick_xml::Error, bytes_left: u64) -> Damage {
    match error {
        quick_xml::Error::Io(_) if bytes_left == 0 => Damage::OverLimit(LIMIT_NAME),
        _ => Damage::Malformed("the XML is not well formed, so nothing after this place was read"),
    }
}

/// Reads one `<sms>` or `<mms>` element. `mms_sender` is the address that an MMS names as its
/// sender.
fn message(
    element: &BytesStart,
    mms_sender: Option<&str>,
    now: Instant,
) -> Result<Message, Damage> {
    let is_mms = element.name().as_ref() == b"mms";
    let mailbox = raw_attribute(element, if is_mms { "msg_box" } else { "type" })
        .ok_or(Damage::Malformed("it does not say whether it was sent or received"))?;
    let is_received = mailbox == INBOX;
    let is_sent = mailbox == SENT;
    let addresses = attribute(element, "address").unwrap_or_default();
    let addresses: Vec<&str> = addresses
        .split(['~', ';'])
        .map(str::trim)
        .filter(|address| !address.is_empty())
        .take(limits::PARTICIPANTS)
        .collect();
    if addresses.is_empty() && (is_received || is_sent) {
        return Err(Damage::Malformed("it has no address"));
    }
    let mut to = people(element, &addresses);
    let skip = if is_received || is_sent {
        to.is_empty().then_some(Skip::Bulk)
    } else {
        Some(Skip::Draft)
    };
    let is_sender = |party: &Party| {
        addresses.len() == 1 || is_same_number(&party.address, mms_sender.unwrap_or_default())
    };
    let from = to.iter().position(is_sender).filter(|_| is_received).map(|index| to.remove(index));
    let timestamp = raw_attribute(element, "date").and_then(|date| date.parse::<i64>().ok());
    let content = attribute(element, "body").or(raw_attribute(element, "m_id")).unwrap_or_default();
    let digest = Digest::default()
        .add("sms")
        .add(hashed::number(timestamp))
        .add(&mailbox)
        .add(addresses.join(","))
        .add(content)
        .finish();
    let author = Some(if is_sent { Author::Owner } else { Author::Other });
    Ok(Message {
        digest,
        channel: Some(Channel::Sms),
        at: timestamp.and_then(|timestamp| time(timestamp, now)),
        author,
        skip,
        from,
        to,
        ..Message::default()
    })
}

/// The parties for those of a text's addresses that can belong to a person. Only a lone address
/// gets the contact's name, because the names of a group are not in the order of its numbers.
fn people(element: &BytesStart, addresses: &[&str]) -> Vec<Party> {
    let name = attribute(element, "contact_name")
        .filter(|name| addresses.len() == 1 && name != "(Unknown)");
    addresses
        .iter()
        .filter(|address| address.contains('@') || digits(address).len() >= MIN_NUMBER_DIGITS)
        .map(|address| Party {
            address: single_line(address, limits::IDENTIFIER_CHARS),
            name: name.as_deref().and_then(display_name),
        })
        .collect()
}

fn digits(address: &str) -> String {
    address.chars().filter(char::is_ascii_digit).collect()
}

/// Whether an address is the sender's number, where either may lack the country code.
fn is_same_number(address: &str, sender: &str) -> bool {
    let address = digits(address);
    let sender = digits(sender);
    sender.len() >= MIN_NUMBER_DIGITS && (address.ends_with(&sender) || sender.ends_with(&address))
}

/// Reads a Unix timestamp, unless it is before 1993 or after `now`. Most phones write milliseconds,
/// and a number that is far too small for that is taken for seconds.
fn time(timestamp: i64, now: Instant) -> Option<Instant> {
    let is_seconds = timestamp < EARLIEST_MILLIS / 100;
    let millis = if is_seconds { timestamp.saturating_mul(1000) } else { timestamp };
    (EARLIEST_MILLIS..=now.0 / 1000).contains(&millis).then(|| Instant(millis * 1000))
}

/// An attribute's value with its escapes left in. The app writes "null" for a missing value.
fn raw_attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element
        .attributes()
        .with_checks(false)
        .flatten()
        .find(|found| found.key.as_ref() == name.as_bytes())?;
    Some(String::from_utf8_lossy(&found.value).into_owned())
        .filter(|value| !value.is_empty() && value != "null")
}

/// An attribute's value with its escapes decoded. The app writes an emoji as two references to
/// UTF-16 surrogates, which XML forbids, so a reference that cannot be decoded is dropped.
fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let value = raw_attribute(element, name)?;
    let pieces = value.split_inclusive(';').map(|piece| match quick_xml::escape::unescape(piece) {
        Ok(text) => text.into_owned(),
        Err(_) => piece.rsplit_once('&').map_or(piece, |split| split.0).to_owned(),
    });
    Some(pieces.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_give_who_and_when_and_no_words() {
        let backup = r#"<?xml version="1.0"?><smses>
            <sms address="+12025550101" date="1700000000000" type="2" body="secret &#55357;&#56832;" contact_name="Bo &amp; Co&#55357;&#56832;"/>
            <sms address="72975" date="1700000001000" type="1" body="secret code"/>
            <sms address="+12025550101" date="1700000002000" type="3" body="secret draft"/>
            <mms address="+12025550101~+12025550102" date="1700000003" msg_box="1"><parts><part text="secret"/></parts>
              <addrs><addr address="2025550102" type="137"/></addrs></mms></smses>"#;
        let mut stored = Vec::new();
        let mut store = |_, message: Result<Message, Damage>| {
            let wanted = message.ok().filter(|message| message.skip.is_none());
            stored.extend(wanted.map(|message| message.into_arrival(|_| false).text));
        };
        assert!(read(backup.as_bytes(), "2026-01-01".parse().unwrap(), &mut store).is_ok());
        assert_eq!(
            stored,
            ["To: Bo & Co <+12025550101>\n", "From: <+12025550102>\nTo: <+12025550101>\n"]
        );
    }
}

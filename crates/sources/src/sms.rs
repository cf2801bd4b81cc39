//! SMS Backup & Restore XML. Only who wrote to whom, and when, is read out of it.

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
    Damage, Message, Party, Sink, Skip, addresses::display_name, lines::Metered, message::Digest,
};

/// The `type` of the `addr` that sent an MMS.
const MMS_SENDER: &str = "137";
/// Shorter numbers belong to services.
const NUMBER_DIGITS: usize = 7;
/// 1993, in milliseconds: there were no texts before.
const EARLIEST: i64 = 725_846_400_000;

fn raw(element: &BytesStart, name: &str) -> Option<String> {
    let found = element
        .attributes()
        .with_checks(false)
        .flatten()
        .find(|found| found.key.as_ref() == name.as_bytes())?;
    Some(String::from_utf8_lossy(&found.value).into_owned())
        .filter(|value| !value.is_empty() && value != "null")
}

/// The app writes an emoji as two references to UTF-16 halves, which XML forbids. Those are dropped.
fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let value = raw(element, name)?;
    let pieces = value.split_inclusive(';').map(|piece| match quick_xml::escape::unescape(piece) {
        Ok(text) => text.into_owned(),
        Err(_) => piece.rsplit_once('&').map_or(piece, |split| split.0).to_owned(),
    });
    Some(pieces.collect())
}

fn message(element: &BytesStart, sender: Option<&str>, now: Instant) -> Result<Message, Damage> {
    let is_mms = element.name().as_ref() == b"mms";
    let mailbox = raw(element, if is_mms { "msg_box" } else { "type" })
        .ok_or(Damage::Malformed("it does not say whether it was sent or received"))?;
    let is_received = mailbox == "1";
    let is_sent = mailbox == "2";
    let addresses = attribute(element, "address").unwrap_or_default();
    let addresses: Vec<&str> = addresses
        .split(['~', ';'])
        .map(str::trim)
        .filter(|one| !one.is_empty())
        .take(limits::PARTICIPANTS)
        .collect();
    if addresses.is_empty() && (is_received || is_sent) {
        return Err(Damage::Malformed("it has no address"));
    }
    // A group's names are not in the order of its numbers.
    let name = attribute(element, "contact_name")
        .filter(|name| addresses.len() == 1 && name != "(Unknown)");
    let digits = |address: &str| address.chars().filter(char::is_ascii_digit).collect::<String>();
    let reaches_someone =
        |address: &&&str| address.contains('@') || digits(address).len() >= NUMBER_DIGITS;
    let party = |address: &&str| Party {
        address: crate::message::line(address, limits::IDENTIFIER_CHARS),
        name: name.as_deref().and_then(display_name),
    };
    let mut to: Vec<Party> = addresses.iter().filter(reaches_someone).map(party).collect();
    let skip = if is_received || is_sent {
        to.is_empty().then_some(Skip::Bulk)
    } else {
        Some(Skip::Draft)
    };
    let is_sender = |party: &Party| {
        let own = digits(&party.address);
        let given = digits(sender.unwrap_or_default());
        addresses.len() == 1
            || (given.len() >= NUMBER_DIGITS && (own.ends_with(&given) || given.ends_with(&own)))
    };
    let from = to.iter().position(is_sender).filter(|_| is_received).map(|place| to.remove(place));
    let stamp = raw(element, "date").and_then(|date| date.parse::<i64>().ok());
    // Some phones give seconds.
    let millis =
        stamp.map(|stamp| if stamp < EARLIEST / 100 { stamp.saturating_mul(1000) } else { stamp });
    let at = millis
        .filter(|millis| (EARLIEST..=now.0 / 1000).contains(millis))
        .map(|millis| Instant(millis * 1000));
    let content = attribute(element, "body").or(raw(element, "m_id")).unwrap_or_default();
    let digest = Digest::default()
        .add("sms")
        .add(hashed::number(stamp))
        .add(&mailbox)
        .add(addresses.join(","))
        .add(content)
        .finish();
    let author = Some(if is_sent { Author::Owner } else { Author::Other });
    Ok(Message {
        digest,
        channel: Some(Channel::Sms),
        at,
        author,
        skip,
        from,
        to,
        ..Message::default()
    })
}

pub fn read(stream: impl Read, now: Instant, sink: Sink) -> Result<(), (u64, Damage)> {
    let left = Cell::new(0);
    let metered = Metered { reader: stream, left: &left, limit: "the size of an XML element" };
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(metered));
    let mut buffer = Vec::new();
    let mut depth = 0;
    let mut open = None;
    let mut sender = None;
    loop {
        let offset = reader.buffer_position();
        left.set(limits::ITEM_BYTES as u64);
        buffer.clear();
        let event = reader.read_event_into(&mut buffer).map_err(|error| match error {
            quick_xml::Error::Io(_) if left.get() == 0 => {
                (offset, Damage::OverLimit("the size of an XML element"))
            }
            _ => (
                offset,
                Damage::Malformed(
                    "the XML is not well formed, so nothing after this place was read",
                ),
            ),
        })?;
        match &event {
            Event::DocType(_) => {
                return Err((offset, Damage::Malformed("a DOCTYPE is not accepted")));
            }
            Event::Eof if depth > 0 => {
                return Err((offset, Damage::Malformed("the XML is cut short")));
            }
            Event::Eof => return Ok(()),
            Event::Start(element) | Event::Empty(element) => {
                match (depth, element.name().as_ref()) {
                    (0, b"calls") => return Err((offset, Damage::Calls)),
                    (0, b"smses") => {}
                    (0, _) => return Err((offset, Damage::UnknownFormat)),
                    (1, b"sms" | b"mms") => {
                        (open, sender) = (Some((offset, element.to_owned())), None)
                    }
                    (_, b"addr") if raw(element, "type").as_deref() == Some(MMS_SENDER) => {
                        sender = attribute(element, "address")
                    }
                    (limits::BODY_DEPTH.., _) => {
                        return Err((offset, Damage::OverLimit("nesting")));
                    }
                    _ => {}
                }
                depth += usize::from(matches!(event, Event::Start(_)));
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
        if let Some((offset, element)) = open.take_if(|_| depth == 1) {
            sink(offset, message(&element, sender.as_deref(), now));
        }
    }
}

//! Reading the XML that the app SMS Backup & Restore writes. Only who wrote to whom, and when, is
//! kept, unless the owner asks for the words too. A text has the same digest either way.

mod attributes;
mod parties;
mod tags;
#[cfg(test)]
mod tests;

use std::io::Read;

use attributes::{attribute, raw_attribute, words};
use kith_domain::{
    Instant, hashed, limits,
    record::{Author, Channel},
};
use parties::Addresses;
use quick_xml::events::{BytesStart, Event};
use tags::{LIMIT_NAME, Tags};

use crate::{
    digest::Digest,
    error::{Damage, DamageAt},
    message::{Message, MessageSink, Skip},
    options::ReadOptions,
};

/// The mailbox number of a text that was received.
const INBOX: &str = "1";
/// The mailbox number of a text that was sent. Any other number means that it never was.
const SENT: &str = "2";
/// The `type` of the `<addr>` element that names the sender of an MMS.
const MMS_SENDER: &str = "137";
/// The start of 1993, in Unix milliseconds. An earlier time comes from a clock that was never set.
const EARLIEST_MILLIS: i64 = 725_846_400_000;

/// An `<sms>` or `<mms>` element, with what has been read of the elements inside it.
struct Text {
    offset: u64,
    start_tag: BytesStart<'static>,
    mms_sender: Option<String>,
    mms_recipients: Vec<String>,
    mms_words: String,
    /// Whether anything but an attachment was over the size limit.
    is_too_large: bool,
}

/// Gives each `<sms>` and `<mms>` element of a backup to `sink`. It stops at the first fault in the
/// XML itself.
pub fn read(stream: impl Read, options: &ReadOptions, sink: MessageSink) -> Result<(), DamageAt> {
    let mut reader = quick_xml::Reader::from_reader(Tags::new(stream));
    let mut buffer = Vec::new();
    let mut depth = 0;
    let mut open: Option<Text> = None;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let Tags { offset, was_cut, .. } = *reader.get_ref();
        let event = event.map_err(|error| xml_damage(&error).at(offset))?;
        match &event {
            Event::DocType(name) if name.starts_with(b"smses") => {
                return Err(Damage::Malformed("a DOCTYPE is not accepted").at(offset));
            }
            Event::DocType(_) => return Err(Damage::UnknownFormat.at(offset)),
            Event::Eof if depth > 0 => {
                return Err(Damage::Malformed("the XML is cut short").at(offset));
            }
            Event::Eof => return Ok(()),
            Event::Start(element) | Event::Empty(element) => {
                match (depth, element.name().as_ref()) {
                    (0, b"calls") => return Err(Damage::Calls.at(offset)),
                    (0, b"smses") => {}
                    (0, _) => return Err(Damage::UnknownFormat.at(offset)),
                    (1, b"sms" | b"mms") => open = Some(Text::new(offset, element)),
                    (limits::BODY_DEPTH.., _) => {
                        return Err(Damage::OverLimit("nesting").at(offset));
                    }
                    _ => open.iter_mut().for_each(|text| text.add(element)),
                }
                open.iter_mut().for_each(|text| text.is_too_large |= was_cut);
                depth += usize::from(matches!(event, Event::Start(_)));
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
        if let Some(closed) = open.take_if(|_| depth == 1) {
            sink(closed.offset, closed.message(options));
        }
    }
}

/// Tells a stream that is over a size limit from XML that is broken.
fn xml_damage(error: &quick_xml::Error) -> Damage {
    let cause = match error {
        quick_xml::Error::Io(error) => error.get_ref().and_then(|cause| cause.downcast_ref()),
        _ => None,
    };
    match cause {
        Some(Damage::OverLimit(limit)) => Damage::OverLimit(limit),
        _ => Damage::Malformed("the XML is not well formed, so nothing after this place was read"),
    }
}

impl Text {
    fn new(offset: u64, start_tag: &BytesStart) -> Text {
        Text {
            offset,
            start_tag: start_tag.to_owned(),
            mms_sender: None,
            mms_recipients: Vec::new(),
            mms_words: String::new(),
            is_too_large: false,
        }
    }

    /// Reads an element inside an MMS, if it is an address or a part with words.
    fn add(&mut self, element: &BytesStart) {
        let has =
            |name, start| raw_attribute(element, name).is_some_and(|it| it.starts_with(start));
        match element.name().as_ref() {
            b"addr" if has("type", MMS_SENDER) => self.mms_sender = attribute(element, "address"),
            b"addr" if self.mms_recipients.len() < limits::PARTICIPANTS => {
                self.mms_recipients.extend(attribute(element, "address"))
            }
            b"part"
                if has("ct", "text/plain") && self.mms_words.len() <= limits::BODY_KEPT_BYTES =>
            {
                self.mms_words.extend(words(element, "text").map(|words| words + "\n"))
            }
            _ => {}
        }
    }

    fn message(&self, options: &ReadOptions) -> Result<Message, Damage> {
        if self.is_too_large {
            return Err(Damage::OverLimit(LIMIT_NAME));
        }
        let element = &self.start_tag;
        let is_mms = element.name().as_ref() == b"mms";
        let mailbox = raw_attribute(element, if is_mms { "msg_box" } else { "type" })
            .ok_or(Damage::Malformed("it does not say whether it was sent or received"))?;
        let is_draft = mailbox != INBOX && mailbox != SENT;
        let listed = attribute(element, "address").unwrap_or_default();
        let listed = listed.split(['~', ';']).map(str::trim).filter(|address| !address.is_empty());
        let listed: Vec<&str> = listed.take(limits::PARTICIPANTS).collect();
        if listed.is_empty() && !is_draft {
            return Err(Damage::Malformed("it has no address"));
        }
        let addresses = Addresses {
            listed: &listed,
            contact_name: attribute(element, "contact_name"),
            sender: self.mms_sender.as_deref(),
            recipients: &self.mms_recipients,
        };
        let (from, to) = addresses.parties(mailbox == INBOX);
        let is_bulk = from.is_none() && to.is_empty();
        let timestamp = raw_attribute(element, "date").and_then(|date| date.parse::<i64>().ok());
        let content = attribute(element, "body").or(raw_attribute(element, "m_id"));
        let digest = Digest::default()
            .add("sms")
            .add(hashed::number(timestamp))
            .add(&mailbox)
            .add(listed.join(","))
            .add(content.unwrap_or_default())
            .finish();
        let mut message = Message {
            digest,
            channel: Some(Channel::Sms),
            at: timestamp.and_then(|timestamp| time(timestamp, options.now)),
            author: Some(if mailbox == SENT { Author::Owner } else { Author::Other }),
            skip: if is_draft { Some(Skip::Draft) } else { is_bulk.then_some(Skip::Bulk) },
            from,
            to,
            ..Message::default()
        };
        if options.with_text {
            message.set_body(words(element, "body").as_ref().unwrap_or(&self.mms_words));
        }
        Ok(message)
    }
}

/// Reads a Unix timestamp, unless it is before 1993 or after `now`. Most phones write milliseconds,
/// and a number that is far too small for that is taken for seconds.
fn time(timestamp: i64, now: Instant) -> Option<Instant> {
    let is_seconds = timestamp < EARLIEST_MILLIS / 100;
    let millis = if is_seconds { timestamp.saturating_mul(1000) } else { timestamp };
    (EARLIEST_MILLIS..=now.0 / 1000).contains(&millis).then(|| Instant(millis * 1000))
}

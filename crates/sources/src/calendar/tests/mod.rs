//! Tests of the calendar reader as a whole, and what they share.

mod files;
mod generated;
mod people;
mod times;

use std::io::Read;

use itertools::Itertools;
use kith_domain::When;

use crate::{error::Damage, message::Message, options::ReadOptions, streams::Lines};

const PEOPLE: &str =
    "ORGANIZER;CN=Vi Tormar:mailto:vi@example.org\nATTENDEE;CN=Bo Lund:mailto:bo@example.net";

fn options() -> ReadOptions {
    ReadOptions {
        now: "2025-12-01T12:00:00Z".parse().unwrap(),
        own_addresses: vec!["vi@example.org".into()],
        ..ReadOptions::default()
    }
}

fn calendar(content: &str) -> String {
    format!("BEGIN:VCALENDAR\nVERSION:2.0\n{content}END:VCALENDAR\n")
}

/// An event with these lines. All such events have the same UID.
fn event(lines: &str) -> String {
    format!("BEGIN:VEVENT\nUID:boat@example.org\n{lines}\nEND:VEVENT\n")
}

/// An event of the owner and Bo Lund.
fn meeting(lines: &str) -> String {
    event(&format!("{PEOPLE}\n{lines}"))
}

fn read_with(file: impl AsRef<[u8]>, options: &ReadOptions) -> Vec<Result<Message, Damage>> {
    let mut items = Vec::new();
    let mut bytes = file.as_ref();
    let lines = Lines::new(&mut bytes as &mut dyn Read);
    let outcome = super::read(lines, "test.ics", options, &mut |_, item| items.push(item));
    items.extend(outcome.err().map(|stop| Err(stop.damage)));
    items
}

/// The messages that would be stored, oldest first. Nothing may be damaged.
fn stored_with(file: impl AsRef<[u8]>, options: &ReadOptions) -> Vec<Message> {
    let messages = read_with(file, options).into_iter().map(Result::unwrap);
    messages.filter(|message| message.skip.is_none()).sorted_by_key(|message| message.at).collect()
}

fn stored(content: &str) -> Vec<Message> {
    stored_with(calendar(content), &options())
}

/// The times of some messages in UTC, as in `2025-03-04T09:00, 2025-03-11T09:00`.
fn times_of(messages: &[Message]) -> String {
    messages.iter().map(|message| When::sent(message.at.unwrap()).text[..16].to_owned()).join(", ")
}

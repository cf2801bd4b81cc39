//! Reads mailboxes, address books, calendars, SMS backups and chat exports into plain [`Message`]s. This crate does not know
//! who anyone is, and never uses the database.
//!
//! An import starts with [`Catalog::read`]. It gives each input to `files`, which walks folders and
//! archives, or to `imap`. `files` recognises the format of each file and calls the reader for it:
//! `mbox`, `mail`, `sms`, `chat`, `whatsapp`, `contacts` or `calendar`. The catalog sorts the messages by time, and
//! [`Message::into_item`] turns each into the command that stores it.
//!
//! Read `digest` before you change how a message is parsed: much of what the readers return is
//! hashed, and those hashes are a stored format.

mod addresses;
mod arrival;
mod calendar;
mod catalog;
mod chat;
mod compat;
pub mod contacts;
mod digest;
mod emlx;
mod error;
mod extras;
mod files;
mod folders;
mod imap;
mod mail;
mod mbox;
mod message;
mod options;
mod passages;
mod single_line;
mod sms;
mod streams;
mod survey;
mod whatsapp;

pub use catalog::{Catalog, Entry, Input};
#[expect(deprecated, reason = "released names stay reachable")]
pub use compat::Place;
pub use error::{ACCEPTED, Damage, Error};
pub use imap::{Mailbox, Marks, prepare_tls};
pub use message::{GmailRoute, Message, Party, Skip};
pub use options::ReadOptions;
pub use passages::passages;
pub use survey::Survey;

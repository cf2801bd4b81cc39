//! Files and mailboxes in, plain messages out. Nothing here knows who anyone is.

mod addresses;
mod catalog;
mod chat;
mod files;
mod folders;
mod html;
mod imap;
mod lines;
mod mail;
mod mbox;
mod message;
mod passages;
mod sms;
mod survey;

pub use catalog::{Catalog, Entry, Place};
pub use imap::{Mailbox, prepare_tls};
pub use message::{Message, Party, Skip};
pub use passages::passages;
pub use survey::Survey;

pub const ACCEPTED: &str = "Kith reads mbox, Maildir, .eml and extensionless mail files, SMS \
    Backup & Restore XML, ChatGPT and Claude exports and JSON Lines transcripts, alone or in a \
    folder, zip, tar or gzip file, and imaps:// URLs";

/// Why a message or a file is skipped. It never repeats any of the content.
#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error("it is not in a format that Kith reads")]
    UnknownFormat,
    #[error("it is empty")]
    Empty,
    #[error("it is UTF-16; save it as UTF-8")]
    Utf16,
    #[error("it has no mail headers")]
    NoHeaders,
    #[error("it names no sender")]
    NoSender,
    #[error("it is a call log, and calls are not imported")]
    Calls,
    #[error("it is an archive inside an archive; unpack the outer one")]
    NestedArchive,
    #[error("the server no longer has it")]
    Vanished,
    #[error("it is damaged: {0}")]
    Malformed(&'static str),
    #[error("it is over the limit on {0}")]
    OverLimit(&'static str),
    #[error("it cannot be read: {0}")]
    Unreadable(std::io::ErrorKind),
}

impl From<std::io::Error> for Damage {
    fn from(error: std::io::Error) -> Damage {
        error.downcast().unwrap_or_else(|other| Damage::Unreadable(other.kind()))
    }
}

/// Why a whole import cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("nothing can be imported, because {0}. {ACCEPTED}")]
    NothingReadable(String),
    #[error("input {0} cannot be opened: {1}")]
    Missing(usize, std::io::ErrorKind),
    #[error("the temporary file for sorting messages cannot be used: {0}")]
    Spool(#[from] std::io::Error),
    #[error("IMAP: {0}")]
    Imap(&'static str),
}

/// Takes each message of a file, or its damage, with its byte offset.
type Sink<'a> = &'a mut dyn FnMut(u64, Result<Message, Damage>);

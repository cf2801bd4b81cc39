//! What can go wrong in an import: with one message or file, or with the whole of it.

/// The sentence that tells a user which inputs can be imported.
pub const ACCEPTED: &str = "Kith reads mbox, Maildir, .eml, .emlx and extensionless mail files, \
    contacts as vCard or CSV, ICS calendars, SMS Backup & Restore XML, WhatsApp, ChatGPT and Claude \
    exports and JSON Lines transcripts, alone or in a folder, zip, tar or gzip file, and imaps:// URLs";

/// Why one message or file cannot be read. The import reports it and goes on with the rest. Its
/// text never repeats any of the input, which may be personal.
#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error("it is not in a format that Kith reads")]
    UnknownFormat,
    /// The text says which headers were looked for.
    #[error(
        "it is not in a format that Kith reads, since its headers are not those of contacts. {0}"
    )]
    UnknownHeaders(&'static str),
    #[error("it is empty")]
    Empty,
    #[error("it is UTF-16; save it as UTF-8")]
    Utf16,
    #[error("it is not UTF-8; save it as UTF-8")]
    NotUtf8,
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
    #[error("the server refused to send it; the next import asks for it again")]
    Refused,
    #[error("the server refused to open this folder; the next import asks for it again")]
    FolderRefused,
    /// The file can be read once the user gives an option. The text says what is unclear, and which.
    #[error("{0}")]
    NeedsOption(&'static str),
    #[error("it is damaged: {0}")]
    Malformed(&'static str),
    #[error("it is over the limit on {0}")]
    OverLimit(&'static str),
    #[error("it cannot be read: {0}")]
    Unreadable(std::io::ErrorKind),
}

impl From<std::io::Error> for Damage {
    /// A reader can only fail with an I/O error, so one that enforces a size limit wraps its
    /// `Damage` in such an error. This takes the `Damage` out again.
    fn from(error: std::io::Error) -> Damage {
        error.downcast().unwrap_or_else(|other| Damage::Unreadable(other.kind()))
    }
}

/// Why a whole import cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No input held a message. The text is the reason for the first failure.
    #[error("nothing can be imported, because {0}. {ACCEPTED}")]
    NothingReadable(String),
    /// No input held a message, but one could be read with another option. The text says which.
    #[error("nothing can be imported, because {0}")]
    NeedsOption(&'static str),
    /// A file or folder cannot be opened. The number counts the inputs from 1.
    #[error("input {0} cannot be opened: {1}")]
    Missing(usize, std::io::ErrorKind),
    #[error("the temporary file for sorting messages cannot be used: {0}")]
    Spool(#[from] std::io::Error),
    #[error("IMAP: {0}")]
    Imap(&'static str),
}

/// The damage that made a reader give up on a file, and the byte offset at which it was met.
pub(crate) struct DamageAt {
    pub offset: u64,
    pub damage: Damage,
}

impl Damage {
    /// Adds the byte offset at which this damage was met.
    pub(crate) fn at(self, offset: u64) -> DamageAt {
        DamageAt { offset, damage: self }
    }
}

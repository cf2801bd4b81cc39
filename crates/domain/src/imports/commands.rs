//! The steps of an import, and the messages that it brings.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::card::Contact;
use crate::{
    Id, Instant, Sensitivity,
    formation::findings::Findings,
    record::{Author, Channel, Failure, Import, Passage, Role, Stage, Tally},
};

/// One step of an import, which the service issues.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a command holds it in a box")]
pub enum ImportStep {
    /// Stores a new import, with its sensitivity.
    Open(Import, Option<Sensitivity>),
    /// Starts, resumes, cancels or ends an import.
    Move { id: Id, stage: Stage, report: Option<Report> },
    /// Stores a batch of the import's messages. It is `Items` for a batch that has nothing else.
    Slice { id: Id, arrivals: Vec<ImportedMessage> },
    /// Stores a batch of the import's messages, meetings and contact cards.
    Items { id: Id, items: Vec<ImportedItem> },
}

/// How an import stood when it stopped.
#[derive(Clone, Debug)]
pub struct Report {
    pub tally: Tally,
    pub failures: Vec<Failure>,
    pub problem: Option<String>,
}

/// One thing that an import has read. Whatever its kind, it is stored as a source with a delivery,
/// which is what lets it be searched, cited, skipped on a second import, undone and erased.
#[derive(Clone, Debug)]
pub struct ImportedItem {
    pub kind: ItemKind,
    pub message: ImportedMessage,
}

/// What an imported item is, with the details that only that kind has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ItemKind {
    /// A mail, a text message, or a turn of a chat with an assistant.
    #[default]
    Message,
    /// A past meeting from a calendar. Its parties are its organizer and attendees.
    Meeting,
    /// A turn of a chat between people, who are known by name or number and not by address.
    ChatTurn(ChatTurn),
    /// A card from an address book. Its text is written from these fields.
    Contact(Box<Contact>),
}

/// Who takes part in a turn of a chat between people.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChatTurn {
    /// The name or number of the speaker or, for the owner's turn in a chat with one person, of
    /// that person. It is `None` for the owner's turn in a group.
    pub correspondent: Option<String>,
    /// Whether the correspondent joins the directory if they are not in it.
    pub may_join: bool,
    /// Whether the chat is a group, in which "you" could be any member.
    pub is_group: bool,
}

/// One copy of a message that an import has read.
#[derive(Clone, Debug)]
pub struct ImportedMessage {
    /// A digest of the message's content, which is the same for all its copies.
    pub digest: String,
    pub at: Instant,
    pub timezone: Option<String>,
    pub channel: Option<Channel>,
    /// Who wrote the message. For mail this is `None`, and the sender's address decides.
    pub author: Option<Author>,
    pub speaker: Option<String>,
    pub text: String,
    pub truncated: bool,
    pub passages: Vec<Passage>,
    /// The sender and the recipients.
    pub parties: Vec<Addressee>,
    pub summary: String,
    /// The conversation that the message belongs to, or `None` for the import's account.
    pub conversation: Option<String>,
    pub folders: Vec<String>,
    pub message_id: Option<String>,
    pub thread: Option<String>,
    /// What the extractor found in the text.
    pub findings: Findings,
}

/// A sender or a recipient of an imported message.
#[derive(Clone, Debug)]
pub struct Addressee {
    pub role: Role,
    /// Where their address or number is in the message's text.
    pub span: Range<usize>,
    pub name: Option<String>,
    /// Whether the owner's writing to this address adds a person. It is false for a list or a blind
    /// copy.
    pub may_join: bool,
}

/// What became of one copy of an imported message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImportOutcome {
    Imported,
    /// The message was stored already.
    Duplicate,
    /// The message was erased before, or is from or only to people who were forgotten.
    Suppressed,
}

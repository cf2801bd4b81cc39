//! A message in the one form that every reader returns, whatever its format was.

use kith_domain::{
    Instant,
    command::ItemKind,
    limits,
    record::{Author, Channel},
};
use serde::{Deserialize, Serialize};

use crate::error::Damage;

/// Receives each message of a file, or the reason why it cannot be read, with its byte offset.
pub(crate) type MessageSink<'a> = &'a mut dyn FnMut(u64, Result<Message, Damage>);

/// Why a message that could be read is still not imported. If a mail's headers give several
/// reasons, the first in this order is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Skip {
    /// It was never sent.
    Draft,
    /// A mail server or the owner marked it as spam.
    Spam,
    /// It is not a personal message: list mail, an automatic reply, a text from a service number,
    /// or a chat turn that is empty or comes from the system or a tool.
    Bulk,
}

/// A sender or a recipient, as the message writes them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Party {
    /// A mail address or a phone number.
    pub address: String,
    /// The display name that came with the address, such as "Ana Ruiz".
    pub name: Option<String>,
}

/// How a mail with Gmail labels came into the account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GmailRoute {
    /// Its headers show that one server handed it to another.
    Delivered,
    /// It is addressed and dated, but shows no delivery. Sent mail and drafts are like this.
    Written,
}

/// One mail, text message, turn of a chat, meeting or contact card.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Message {
    /// What it is. For a meeting, `from` is the organizer and `to` are the attendees.
    pub kind: ItemKind,
    /// The hash that all copies of this message share. The `digest` module lists what goes into it.
    pub digest: String,
    pub channel: Option<Channel>,
    /// When it was sent, if the input gives a time that can be believed.
    pub at: Option<Instant>,
    /// The writer's offset from UTC as `+HH:MM`, or the zone that a chat transcript names.
    pub timezone: Option<String>,
    /// Whether the owner, their assistant or someone else wrote it. SMS and chat formats say so.
    /// For mail it is `None`, because that depends on which addresses are the owner's, unless the
    /// owner sent it with no address.
    pub author: Option<Author>,
    /// Set if the message should not be imported.
    pub skip: Option<Skip>,
    /// Whether it was in a folder, or had a label, for sent mail.
    pub filed_as_sent: bool,
    /// How it came into the account, if it has Gmail labels and its headers tell.
    pub gmail_route: Option<GmailRoute>,
    pub from: Option<Party>,
    /// The sender of a mail whose From has no mail address. `address` is what it has instead.
    pub unaddressed_sender: Option<Party>,
    pub to: Vec<Party>,
    pub cc: Vec<Party>,
    pub bcc: Vec<Party>,
    /// The posting address of the mailing list that it came through.
    pub list: Option<String>,
    pub subject: String,
    pub body: String,
    /// Whether the body was cut at [`limits::BODY_KEPT_BYTES`].
    pub truncated: bool,
    /// The folders and Gmail labels that it was found under.
    pub folders: Vec<String>,
    /// A mail's Message-ID, or the key of a turn within its conversation.
    pub message_id: Option<String>,
    /// The id that the mails of one thread share.
    pub thread: Option<String>,
    /// The name of the conversation that a chat turn belongs to, such as `chatgpt:ID`.
    pub conversation: Option<String>,
    /// The name that a transcript gives to a speaker who is neither the owner nor the assistant.
    pub speaker: Option<String>,
    /// The address that its file gives as the owner's, as a calendar does by its name.
    pub declared_owner: Option<String>,
    /// Whole sentences that tell the user what was left out of it. They repeat nothing of the input.
    pub warnings: Vec<String>,
}

impl Message {
    /// Sets the body to `text`, trimmed, cut to the size limit, with `\n` for every line ending and
    /// without zero bytes.
    pub(crate) fn set_body(&mut self, text: &str) {
        let text = text.trim_start_matches(['\u{feff}', '\r', '\n']).trim_end();
        let kept = &text[..text.floor_char_boundary(limits::BODY_KEPT_BYTES)];
        self.truncated = kept.len() < text.len();
        self.body = kept.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "");
    }

    /// The sender, and then all the recipients.
    pub fn parties(&self) -> impl Iterator<Item = &Party> {
        self.from.iter().chain(&self.to).chain(&self.cc).chain(&self.bcc)
    }
}

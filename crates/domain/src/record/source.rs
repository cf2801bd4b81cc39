//! Sources, and the links that cite them as evidence.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Channel, Links, is_default};
use crate::{Id, Instant, Key};

vocabulary! {
    /// Whether a citation supports a whole claim, or only what one revision added to it.
    pub enum Support { Whole, Part }

    /// Who wrote a message.
    pub enum Author { Owner, Assistant, Other }

    pub enum OriginKind { Conversation, Account }

    pub enum PassageKind { Own, Quoted, Forwarded, Signature }
}

impl PassageKind {
    /// Whether the words are someone else's, or the author's from another time.
    pub fn is_borrowed(self) -> bool {
        matches!(self, Self::Quoted | Self::Forwarded)
    }
}

/// A part of a mail's body, by UTF-8 byte offsets into the source's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Passage {
    pub kind: PassageKind,
    pub start: usize,
    pub end: usize,
    /// Whom the mail says that quoted or forwarded words are from. Nothing verifies it.
    pub author: Option<String>,
}

/// Something that was said or written, with its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub text: String,
    /// When it was said, which no import or citation renews.
    pub at: Instant,
    pub provenance: Provenance,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    /// A direct write. Its text is hidden and erased with the records that it is about.
    Direct {
        about: Vec<Id>,
    },
    Message(Message),
}

impl Source {
    /// The key that a message has in whichever conversation it is sent.
    pub fn words_key(at: Instant, text: &str) -> Key {
        Key::of(&["words", &at.0.to_string(), text])
    }

    pub fn message(&self) -> Option<&Message> {
        if let Provenance::Message(message) = &self.provenance { Some(message) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub origin: Id,
    /// Its id in its conversation or account, where alone that id means anything.
    pub key: String,
    pub author: Author,
    #[serde(default, skip_serializing_if = "is_default")]
    pub form: Form,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    /// An imported message rests on its deliveries instead of its origin, and its key is a keyed
    /// hash of its content, so that copies in any account are one message.
    pub imported: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub channel: Option<Channel>,
    #[serde(skip_serializing_if = "is_default")]
    pub timezone: Option<String>,
    /// Who wrote it, in a conversation with others.
    #[serde(skip_serializing_if = "is_default")]
    pub speaker: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub passages: Vec<Passage>,
    #[serde(skip_serializing_if = "is_default")]
    pub truncated: bool,
    /// Whether it came with its sender's own proposals, so that no model need read it.
    #[serde(skip_serializing_if = "is_default")]
    pub proposed: bool,
}

impl Message {
    pub fn imported_key(hash: &str) -> Key {
        Key::of(&["imported", hash])
    }

    pub fn key(&self) -> Key {
        match self.form.imported {
            true => Message::imported_key(&self.key),
            false => Key::of(&["message", &self.origin.to_string(), &self.key]),
        }
    }
}

impl Links for Source {
    fn depends_on(&self) -> Vec<Id> {
        match &self.provenance {
            Provenance::Direct { about } => about.clone(),
            Provenance::Message(message) if message.form.imported => Vec::new(),
            Provenance::Message(message) => vec![message.origin],
        }
    }

    fn reveals(&self) -> Vec<Id> {
        match &self.provenance {
            Provenance::Direct { about } => about.clone(),
            Provenance::Message(_) => Vec::new(),
        }
    }

    fn keys(&self) -> Vec<Key> {
        match &self.provenance {
            Provenance::Direct { .. } => Vec::new(),
            Provenance::Message(message) => match message.form.imported {
                true => vec![message.key()],
                false => vec![message.key(), Source::words_key(self.at, &self.text)],
            },
        }
    }
}

/// Words of a stored message that no search finds and no brief quotes, at any cutoff. They name
/// someone who was forgotten, gave a claim that was removed, or were refused by a rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Withholding {
    pub source: Id,
    /// The start and end of each span, as UTF-8 byte offsets. An end may lie beyond the text.
    pub spans: Vec<[usize; 2]>,
}

impl Withholding {
    /// A span that covers any message.
    pub const WHOLE_MESSAGE: Range<usize> = 0..i32::MAX as usize;

    pub fn new(source: Id, spans: impl IntoIterator<Item = Range<usize>>) -> Withholding {
        Withholding {
            source,
            spans: spans.into_iter().map(|span| [span.start, span.end]).collect(),
        }
    }
}

impl Links for Withholding {
    fn depends_on(&self) -> Vec<Id> {
        vec![self.source]
    }

    fn parent(&self) -> Option<Id> {
        Some(self.source)
    }

    fn reveals(&self) -> Vec<Id> {
        self.depends_on()
    }
}

/// A conversation or a mail account.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub kind: OriginKind,
    pub name: String,
}

impl Origin {
    pub fn key(&self) -> Key {
        Key::of(&["origin", self.kind.into(), &self.name])
    }

    pub fn list_key(kind: OriginKind) -> Key {
        Key::of(&["origins", kind.into()])
    }
}

impl Links for Origin {
    fn depends_on(&self) -> Vec<Id> {
        Vec::new()
    }

    fn keys(&self) -> Vec<Key> {
        vec![self.key(), Origin::list_key(self.kind)]
    }
}

/// A span of a source, cited for an assertion or an interaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub subject: Id,
    /// The revision of the subject that first cited it.
    pub revision: u32,
    pub support: Support,
    pub source: Id,
    pub start: usize,
    pub end: usize,
    pub quote: String,
    /// For a quote that an extractor chose: the people in it besides the claim's own parties.
    /// Such a quote is hidden and erased with anyone whom it names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub names: Option<Vec<Id>>,
}

impl Evidence {
    /// Cites a source as a whole for a first revision, without quoting it.
    pub fn bare(subject: Id, source: Id) -> Evidence {
        let support = Support::Whole;
        let quote = String::new();
        Evidence { subject, revision: 1, support, source, start: 0, end: 0, quote, names: None }
    }
}

impl Links for Evidence {
    fn depends_on(&self) -> Vec<Id> {
        [vec![self.subject, self.source], self.reveals()].concat()
    }

    fn reveals(&self) -> Vec<Id> {
        self.names.clone().unwrap_or_default()
    }

    fn parent(&self) -> Option<Id> {
        Some(self.subject)
    }
}

//! The steps of an import, and the messages that it brings.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Findings;
use crate::{
    Id, Instant, Sensitivity,
    record::{Author, Channel, Failure, Import, Passage, Role, Stage, Tally},
};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a command holds it in a box")]
pub enum ImportStep {
    Open(Import, Option<Sensitivity>),
    /// Starts, resumes, cancels or ends one.
    Move {
        id: Id,
        stage: Stage,
        report: Option<Report>,
    },
    Slice {
        id: Id,
        arrivals: Vec<Arrival>,
    },
}

/// How an import stood when it stopped.
#[derive(Clone, Debug)]
pub struct Report {
    pub tally: Tally,
    pub failures: Vec<Failure>,
    pub problem: Option<String>,
}

/// One copy of a message.
#[derive(Clone, Debug)]
pub struct Arrival {
    /// The same for all its copies.
    pub digest: String,
    pub at: Instant,
    pub timezone: Option<String>,
    pub channel: Option<Channel>,
    /// For mail this is left to the sender's address.
    pub author: Option<Author>,
    pub speaker: Option<String>,
    pub text: String,
    pub truncated: bool,
    pub passages: Vec<Passage>,
    pub parties: Vec<Addressee>,
    pub summary: String,
    /// Where it belongs, if not in the import's account.
    pub conversation: Option<String>,
    pub folders: Vec<String>,
    pub message_id: Option<String>,
    pub thread: Option<String>,
    pub findings: Findings,
}

/// An address or number in a message's text.
#[derive(Clone, Debug)]
pub struct Addressee {
    pub role: Role,
    pub span: Range<usize>,
    pub name: Option<String>,
    /// Whether the owner's writing to it makes a correspondent: not for a list or a blind copy.
    pub may_join: bool,
}

/// What became of an arrival.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    Imported,
    Duplicate,
    Suppressed,
}

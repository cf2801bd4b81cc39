//! The plan of a brief: which records it shows, under whom, and in what order.
//!
//! A plan holds ids and offsets but no words. It is all that a trace stores, as JSON, so a trace
//! keeps nothing that an erasure would have to remove.

use std::ops::Range;

use kith_domain::{Id, Instant, Position, Sensitivity, vocabulary};
use serde::{Deserialize, Serialize};

vocabulary! {
    /// `passage` quotes messages. `memory` is a claim about nobody in the brief. `said` is a quotation
    /// that the first release stored.
    pub enum Section { Dossier, Relationship, Fact, Commitment, Interaction, Change, Said, Memory, Passage }
}

/// A record that is shown as one line, such as a claim or an interaction.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub id: Id,
    pub revision: u32,
    pub section: Section,
    /// The person or unresolved mention under whose heading it is shown. With `None`, it is shown
    /// under "Other memories".
    pub about: Option<Id>,
    /// Whether it was learned after the last recorded interaction.
    pub is_new: bool,
    /// A claim that contradicts this one.
    pub conflicts_with: Option<Id>,
}

/// The words of one message that a brief quotes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Quotation {
    pub source: Id,
    pub spans: Vec<QuotedSpan>,
}

/// One stretch of quoted words.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QuotedSpan {
    /// Byte offsets into the message's text.
    pub span: Range<usize>,
    /// Whether the words are the subject line of a mail.
    pub is_subject: bool,
    /// Whether the writer only quoted or forwarded these words.
    pub is_borrowed: bool,
}

/// All that is needed to write a brief's text, and to write it again later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// The knowledge cutoff at which the brief was made.
    pub position: Position,
    pub as_of: Instant,
    pub ceiling: Sensitivity,
    /// Those who get a heading. A person is given by their id, and someone who is not in the
    /// directory by the id of one of their mentions.
    pub subjects: Vec<Id>,
    /// For each name in the task that could not be settled, the people whom it may mean.
    pub ambiguous: Vec<Vec<Id>>,
    pub lines: Vec<Line>,
    /// The relationships by which a role such as "my sister" was resolved, whether or not they are
    /// shown.
    pub basis: Vec<Id>,
    /// Whether anything that bears on the task was left out.
    pub truncated: bool,
    /// Each entry is one item: a message, or a few turns in a row.
    #[serde(default)]
    pub passages: Vec<Vec<Quotation>>,
    /// The subjects with whom no interaction is on record.
    #[serde(default)]
    pub never_met: Vec<Id>,
    /// The subjects whom the task called by another form of their name.
    #[serde(default)]
    pub likely: Vec<Id>,
    /// Whether the budget is so small that a heading has only the person's name, with no summary.
    #[serde(default)]
    pub is_terse: bool,
}

impl Plan {
    /// How many items count towards the request's `max_items`.
    pub fn item_count(&self) -> usize {
        self.lines.len() + self.passages.len()
    }

    /// The ids of the messages that are quoted.
    pub fn quoted_sources(&self) -> impl Iterator<Item = Id> {
        self.passages.iter().flatten().map(|quotation| quotation.source)
    }
}

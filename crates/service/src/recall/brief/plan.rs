//! A brief without its words: which records it shows, under whom, and in what order.
//! This is all that a trace keeps.

use std::ops::Range;

use kith_domain::{Id, Instant, Position, Sensitivity, vocabulary};
use serde::{Deserialize, Serialize};

vocabulary! {
    /// `passage` quotes messages. `memory` is a claim about nobody in the brief. `said` is a quotation
    /// that the first release stored.
    pub enum Section { Dossier, Relationship, Fact, Commitment, Interaction, Change, Said, Memory, Passage }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line {
    pub id: Id,
    pub revision: u32,
    pub section: Section,
    /// The person or unresolved mention whom it stands under.
    pub about: Option<Id>,
    /// Whether it was learned after the last recorded interaction.
    pub is_new: bool,
    pub conflicts_with: Option<Id>,
}

/// The words of one message that a brief quotes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Quotation {
    pub source: Id,
    pub spans: Vec<QuotedSpan>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QuotedSpan {
    pub span: Range<usize>,
    pub is_subject: bool,
    /// Whether the writer only quoted or forwarded these words.
    pub is_borrowed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub position: Position,
    pub as_of: Instant,
    pub ceiling: Sensitivity,
    /// People, and one mention for each stranger.
    pub subjects: Vec<Id>,
    pub ambiguous: Vec<Vec<Id>>,
    pub lines: Vec<Line>,
    /// Records that chose the people, shown or not.
    pub basis: Vec<Id>,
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
    /// Whether the budget is so small that headings are kept to a name.
    #[serde(default)]
    pub is_terse: bool,
}

impl Plan {
    pub fn items(&self) -> usize {
        self.lines.len() + self.passages.len()
    }

    pub fn quoted_sources(&self) -> impl Iterator<Item = Id> {
        self.passages.iter().flatten().map(|quotation| quotation.source)
    }
}

//! A brief without its words: which records it shows, under whom, and in what order.
//! This is all that a trace keeps.

use kith_domain::{Id, Instant, Position, Sensitivity, vocabulary};
use serde::{Deserialize, Serialize};

vocabulary! {
    /// `said` is a conversation's words that formed no claim; `memory` is about nobody in the brief.
    pub enum Section { Dossier, Relationship, Fact, Commitment, Interaction, Change, Said, Memory }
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
}

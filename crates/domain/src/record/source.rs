//! Sources, and the links that cite them as evidence.

use serde::{Deserialize, Serialize};

use super::Links;
use crate::{Id, Instant};

vocabulary! {
    /// Whether a citation supports a whole claim, or only what one revision added to it.
    pub enum Support { Whole, Part }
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
    Direct { about: Vec<Id> },
}

impl Links for Source {
    fn depends_on(&self) -> Vec<Id> {
        match &self.provenance {
            Provenance::Direct { about } => about.clone(),
        }
    }

    fn reveals(&self) -> Vec<Id> {
        self.depends_on()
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
}

impl Links for Evidence {
    fn depends_on(&self) -> Vec<Id> {
        vec![self.subject, self.source]
    }

    fn parent(&self) -> Option<Id> {
        Some(self.subject)
    }
}

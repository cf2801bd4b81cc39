//! The names under which earlier releases exported some items. Nothing in Kith uses them.

use crate::{
    erasure::NamePattern,
    formation::findings::{EntityKind, IngestMessage, MentionedEntity},
    imports::commands::{ImportOutcome, ImportedMessage},
    record::Fingerprint,
};

#[doc(hidden)]
#[deprecated(note = "use `MentionedEntity`")]
pub type Figure = MentionedEntity;

#[doc(hidden)]
#[deprecated(note = "use `EntityKind`")]
pub type FigureKind = EntityKind;

#[doc(hidden)]
#[deprecated(note = "use `IngestMessage`")]
pub type Telling = IngestMessage;

#[doc(hidden)]
#[deprecated(note = "use `Fingerprint`")]
pub type Print = Fingerprint;

#[doc(hidden)]
#[deprecated(note = "use `stem_set`")]
pub mod gist {
    pub use crate::stem_set::{NOT, StemSet as Gist, of, of_folded, stem};
}

impl NamePattern {
    /// Returns lower-case ASCII that every text which matches the pattern contains. It may be
    /// empty.
    #[doc(hidden)]
    #[deprecated(note = "use `erasure::word_keys::of_pattern`")]
    pub fn clue(&self) -> String {
        match self {
            NamePattern::Number(digits) | NamePattern::Phone(digits) => {
                digits[digits.len() - 2..].to_owned()
            }
            NamePattern::Word(text)
            | NamePattern::Phrase(text)
            | NamePattern::Identifier(text)
            | NamePattern::FoldedWord(text) => {
                let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
                runs.max_by_key(|run| run.len()).unwrap_or_default().to_ascii_lowercase()
            }
        }
    }
}

#[doc(hidden)]
#[deprecated(note = "use `NamePattern`")]
pub type Needle = NamePattern;

#[doc(hidden)]
#[deprecated(note = "use `ImportedMessage`")]
pub type Arrival = ImportedMessage;

#[doc(hidden)]
#[deprecated(note = "use `ImportOutcome`")]
pub type Fate = ImportOutcome;

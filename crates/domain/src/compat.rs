//! Public items of earlier releases that nothing here uses any more.

use crate::{
    command::{EntityKind, IngestMessage, MentionedEntity},
    erasure::Needle,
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

impl Needle {
    /// Lower-case ASCII that any text holding the needle has too. It may be empty.
    #[doc(hidden)]
    #[deprecated(note = "use `erasure::word_keys::of_needle`")]
    pub fn clue(&self) -> String {
        match self {
            Needle::Number(digits) | Needle::Phone(digits) => digits[digits.len() - 2..].to_owned(),
            Needle::Word(text)
            | Needle::Phrase(text)
            | Needle::Identifier(text)
            | Needle::FoldedWord(text) => {
                let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
                runs.max_by_key(|run| run.len()).unwrap_or_default().to_ascii_lowercase()
            }
        }
    }
}

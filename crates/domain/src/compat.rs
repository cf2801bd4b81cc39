//! Public items of earlier releases that nothing here uses any more.

use crate::erasure::Needle;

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

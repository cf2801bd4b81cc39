//! One passage of a document, and the line in which it is stored.

use crate::text::{self, Span};

/// What a passage is within its message. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Part {
    /// The author's own words.
    Own = 0,
    /// The author's own words, of which the last sentence is a question.
    Question = 1,
    /// Nothing but greetings, thanks or applause.
    Pleasantry = 2,
    Quoted = 3,
    Forwarded = 4,
    Signature = 5,
    Subject = 6,
    /// The senders and recipients of a mail.
    Addresses = 7,
}

impl Part {
    pub fn is_borrowed(self) -> bool {
        matches!(self, Part::Quoted | Part::Forwarded)
    }

    /// Whether such a passage is worth a vector. A subject is in the vectors of its mail's body.
    pub fn has_meaning(self) -> bool {
        matches!(self, Part::Own | Part::Question | Part::Quoted | Part::Forwarded)
    }
}

/// A passage with its words.
#[derive(Clone, Debug)]
pub struct PassageText {
    pub span: Span,
    pub part: Part,
    /// What the embedding model reads.
    pub words: String,
    /// Further words by which the passage is found, such as the name of a mail's sender.
    pub labels: String,
}

impl PassageText {
    pub(super) fn whole(words: String) -> PassageText {
        PassageText { span: 0..words.len(), part: Part::Own, words, labels: String::new() }
    }

    /// Stands for the words in the key of their vector, so that new words never get an old vector.
    pub fn digest(&self) -> i64 {
        let mut bytes = [0; 8];
        blake3::Hasher::new().update(self.words.as_bytes()).finalize_xof().fill(&mut bytes);
        i64::from_le_bytes(bytes)
    }

    pub(super) fn line(&self) -> String {
        let Span { start, end } = self.span;
        let terms = [text::term_texts(&self.words), text::term_texts(&self.labels)].concat();
        format!("{start} {end} {} {:x} {}\n", self.part as u8, self.digest(), terms.join(" "))
    }
}

/// A passage as it is stored: `START END PART DIGEST TERM TERM …`.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage<'a> {
    pub span: Span,
    pub part: Part,
    pub digest: i64,
    terms: &'a str,
}

impl<'a> Passage<'a> {
    pub fn parse(line: &'a str) -> Option<Passage<'a>> {
        let mut fields = line.splitn(5, ' ');
        Some(Passage {
            span: fields.next()?.parse().ok()?..fields.next()?.parse().ok()?,
            part: Part::from_repr(fields.next()?.parse().ok()?)?,
            digest: u64::from_str_radix(fields.next()?, 16).ok()?.cast_signed(),
            terms: fields.next()?,
        })
    }

    pub fn terms(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.terms.split_ascii_whitespace()
    }
}

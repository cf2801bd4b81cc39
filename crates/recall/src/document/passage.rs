//! One passage of a document, and the line in which it is stored.

use crate::text::{self, Span};

/// What a passage is within its message. The numbers are stored, and must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Part {
    /// The author's own words.
    Own = 0,
    /// The author's own words, of which the last sentence is a question.
    Question = 1,
    /// Nothing but greetings, thanks or applause.
    Pleasantry = 2,
    /// Words of an earlier mail that this one replies to.
    Quoted = 3,
    /// Words of another mail that this one passes on.
    Forwarded = 4,
    Signature = 5,
    Subject = 6,
    /// The senders and recipients of a mail.
    Addresses = 7,
}

impl Part {
    /// Whether the words are taken from another message, and so may not be the author's.
    pub fn is_borrowed(self) -> bool {
        matches!(self, Part::Quoted | Part::Forwarded)
    }

    /// Whether the passage is part of what a message says, as opposed to its greetings, signature
    /// and headers. Only such a passage gets a vector. A mail's subject is embedded with each of
    /// them.
    pub fn is_content(self) -> bool {
        matches!(self, Part::Own | Part::Question | Part::Quoted | Part::Forwarded)
    }
}

/// A passage with its words, before it is reduced to terms for storing.
#[derive(Clone, Debug)]
pub struct PassageText {
    /// Where it is in the text of its record.
    pub span: Span,
    pub part: Part,
    /// The text that is indexed and embedded. For the content of a mail, it starts with the
    /// subject.
    pub words: String,
    /// Further words that are indexed but not embedded, such as the name of a mail's sender.
    pub labels: String,
}

impl PassageText {
    /// One passage that covers all of a short text, such as a claim.
    pub(super) fn whole(words: String) -> PassageText {
        PassageText { span: 0..words.len(), part: Part::Own, words, labels: String::new() }
    }

    /// A hash of the words. A vector is stored under it, so that changed words never get an old
    /// vector.
    pub fn digest(&self) -> i64 {
        let mut bytes = [0; 8];
        blake3::Hasher::new().update(self.words.as_bytes()).finalize_xof().fill(&mut bytes);
        i64::from_le_bytes(bytes)
    }

    /// The line in which the passage is stored, and which [`Passage::parse`] reads.
    pub(super) fn stored_line(&self) -> String {
        let Span { start, end } = self.span;
        let terms = [text::term_texts(&self.words), text::term_texts(&self.labels)].concat();
        format!("{start} {end} {} {:x} {}\n", self.part as u8, self.digest(), terms.join(" "))
    }
}

/// A passage as it is read back from its stored line, `START END PART DIGEST TERM TERM …`.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage<'a> {
    pub span: Span,
    pub part: Part,
    /// The [`PassageText::digest`] of its words.
    pub digest: i64,
    terms: &'a str,
}

impl<'a> Passage<'a> {
    /// Reads a stored line. A line in any other form gives `None`.
    pub fn parse(line: &'a str) -> Option<Passage<'a>> {
        let mut fields = line.splitn(5, ' ');
        Some(Passage {
            span: fields.next()?.parse().ok()?..fields.next()?.parse().ok()?,
            part: Part::from_repr(fields.next()?.parse().ok()?)?,
            digest: u64::from_str_radix(fields.next()?, 16).ok()?.cast_signed(),
            terms: fields.next()?,
        })
    }

    /// The terms of its words and then of its labels, with repeats.
    pub fn terms(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.terms.split_ascii_whitespace()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_line_is_read_back() {
        let text = PassageText { labels: "Bo".into(), ..PassageText::whole("Sold boats".into()) };
        let line = text.stored_line();
        assert_eq!(
            Passage::parse(line.trim_end()),
            Some(Passage {
                span: 0..10,
                part: Part::Own,
                digest: text.digest(),
                terms: "sell boat bo"
            })
        );
    }
}

//! Dividing the body of a mail into the author's own words, what they quote or forward, and their
//! signature. Only the author's own words may be taken as something that they said.

mod attribution;
mod header_block;
mod line;
mod signature;
mod vocabulary;

use kith_domain::{
    limits,
    record::{Passage, PassageKind},
};
use line::Line;

use crate::single_line::single_line;

/// Headers within this many lines after the start of an earlier mail belong to that mail, and do
/// not start another.
const HEADER_LINES: usize = 6;

/// Divides a body into passages, in order. Blank lines between two passages belong to neither.
/// An earlier mail counts as forwarded if its divider or the subject says so, and else as quoted.
pub fn passages(subject: &str, body: &str) -> Vec<Passage> {
    let lines = line::lines_of(body);
    let mut splitter = Splitter {
        passages: Vec::new(),
        earlier_mail_kind: earlier_mail_kind(subject),
        unmarked_kind: PassageKind::Own,
        last_introduction: None,
    };
    let mut index = 0;
    while index < lines.len() {
        index += splitter.read(&lines, index);
    }
    signature::split_signature(&mut splitter.passages, &lines);
    splitter.passages
}

/// `Forwarded` for a subject such as "Fwd: Boat", and otherwise `Quoted`.
fn earlier_mail_kind(subject: &str) -> PassageKind {
    let prefix = subject.split_once(':').map(|(prefix, _)| prefix.trim().to_lowercase());
    let is_forward =
        prefix.is_some_and(|prefix| vocabulary::FORWARD_SUBJECTS.contains(&prefix.as_str()));
    if is_forward { PassageKind::Forwarded } else { PassageKind::Quoted }
}

/// The lines that introduce an earlier mail: a divider, the first line of a header block, or an
/// attribution.
struct Introduction {
    kind: PassageKind,
    author: Option<String>,
    line_count: usize,
}

/// Builds the passages of a body while it is read from top to bottom.
struct Splitter {
    passages: Vec<Passage>,
    /// The kind of an earlier mail in this body, unless its divider says that it is forwarded.
    earlier_mail_kind: PassageKind,
    /// The kind of a line that has no quote mark. It starts as `Own`, and never returns to that
    /// after a footer, or after an earlier mail whose lines have no quote marks.
    unmarked_kind: PassageKind,
    /// The index of the line at which the latest introduction started.
    last_introduction: Option<usize>,
}

impl Splitter {
    /// Puts the line at `index` into a passage. Returns the number of lines that were used, which
    /// is more than one only for a wrapped attribution.
    fn read(&mut self, lines: &[Line], index: usize) -> usize {
        let line = &lines[index];
        if line.is_blank() {
            return 1;
        }
        let introduction = self.introduction(&lines[index..], index);
        let line_count = introduction.as_ref().map_or(1, |introduction| introduction.line_count);
        let (used, below) = lines[index..].split_at(line_count);
        let end = used[line_count - 1].end();
        if self.passages.len() >= limits::PASSAGES {
            self.extend_last_as_quoted(end);
        } else if let Some(Introduction { kind, author, .. }) = introduction {
            if !below.iter().find(|line| !line.is_blank()).is_some_and(Line::has_quote_mark) {
                self.unmarked_kind = kind;
            }
            self.last_introduction = Some(index);
            let author = author
                .map(|author| single_line(&author, limits::IDENTIFIER_CHARS))
                .filter(|author| !author.is_empty());
            self.passages.push(Passage { kind, start: line.start, end, author });
        } else if line.has_quote_mark() {
            self.add_marked_line(line);
        } else {
            self.add_unmarked_line(line);
        }
        line_count
    }

    /// The introduction that starts at the first of `rest`, which is line `index` of the body. One
    /// inside a quotation whose author is known is ignored, so nested quotations stay one passage.
    fn introduction(&self, rest: &[Line], index: usize) -> Option<Introduction> {
        let line = &rest[0];
        let is_nested =
            line.has_quote_mark() && self.passages.last().is_some_and(|last| last.author.is_some());
        if line.content.is_empty() || is_nested {
            return None;
        }
        let divider = line.divider_kind();
        let kind = divider.filter(|kind| *kind != PassageKind::Quoted);
        let kind = kind.unwrap_or(self.earlier_mail_kind);
        let is_past_headers = self.last_introduction.is_none_or(|last| index > last + HEADER_LINES);
        if divider.is_some() || (is_past_headers && header_block::starts_header_block(rest)) {
            return Some(Introduction { kind, author: header_block::author(rest), line_count: 1 });
        }
        let line_count = attribution::line_count(rest)?;
        Some(Introduction { kind, author: attribution::author(&rest[..line_count]), line_count })
    }

    /// Adds a line that starts with `>`. If it comes after a reply between the quoted lines, it has
    /// the same author as the quotation before that reply.
    fn add_marked_line(&mut self, line: &Line) {
        match self.passages.last_mut() {
            Some(last) if last.kind.is_borrowed() => last.end = line.end(),
            _ => {
                let previous = self.passages.iter().rfind(|passage| passage.kind.is_borrowed());
                let author = previous.and_then(|passage| passage.author.clone());
                let kind = self.earlier_mail_kind;
                self.passages.push(Passage { kind, start: line.start, end: line.end(), author });
            }
        }
    }

    /// Adds a line that has no quote mark.
    fn add_unmarked_line(&mut self, line: &Line) {
        if self.unmarked_kind == PassageKind::Own && line.is_footer() {
            self.unmarked_kind = PassageKind::Signature;
        }
        let kind = self.unmarked_kind;
        match self.passages.last_mut() {
            Some(last) if last.kind == kind => last.end = line.end(),
            _ => self.passages.push(Passage {
                kind,
                start: line.start,
                end: line.end(),
                author: None,
            }),
        }
    }

    /// Once there are as many passages as a message may have, the last one takes all the rest. It
    /// becomes an anonymous quotation, so that nobody is credited with words that are not theirs.
    fn extend_last_as_quoted(&mut self, end: usize) {
        if let Some(last) = self.passages.last_mut() {
            *last = Passage { kind: PassageKind::Quoted, start: last.start, end, author: None };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn own_words_are_told_from_quotes_forwards_and_signatures() {
        for (subject, body, expected) in [
            (
                "",
                "Yes.\n\nOn 2 Jan 2024, at 10:00, Bo Lund wrote:\n> Coming?\n\nAt six.\n\n> Sure?",
                "own Yes.|quoted Bo Lund|own At six.|quoted Bo Lund",
            ),
            (
                "",
                "Ja.\n\nAm 02.01.2024 um 10:00 schrieb Bo <bo@x.org>:\n\nKommst du?",
                "own Ja.|quoted Bo <bo@x.org>",
            ),
            (
                "RE: x",
                "Done.\n\n-----Original Message-----\nFrom: Lund, Bo\nSent: Monday\nTo: Vi\n\nI will pay.",
                "own Done.|quoted Lund, Bo",
            ),
            (
                "Fwd: x",
                "See.\n\nFrom: Bo <bo@x.org>\nDate: Monday\nTo: Vi\n\nI will pay.",
                "own See.|forwarded Bo <bo@x.org>",
            ),
            (
                "",
                "-------- Message transféré --------\nSujet : x\nDe : Bo <bo@x.org>\n\nSalut",
                "forwarded Bo <bo@x.org>",
            ),
            (
                "",
                "Fine.\n\nBo Lund\n01/02/2024 10:00 AM\nTo: Vi\ncc:\n\nI will pay.",
                "own Fine.|quoted Bo Lund",
            ),
            (
                "",
                "Here it is.\n\nRegards,\nVi\nWeaver",
                "own Here it is.|signature Regards,\nVi\nWeaver",
            ),
            ("", "Here.\n-- \nI sell looms.", "own Here.|signature -- \nI sell looms."),
            (
                "",
                "Thanks!\nShe wrote:\nfrom: the heart",
                "own Thanks!\nShe wrote:\nfrom: the heart",
            ),
        ] {
            let found = passages(subject, body).into_iter().map(|one| {
                format!(
                    "{} {}",
                    one.kind,
                    one.author.as_deref().unwrap_or(&body[one.start..one.end])
                )
            });
            assert_eq!(found.collect::<Vec<_>>().join("|"), expected);
        }
    }

    #[test]
    fn text_beyond_the_limit_on_passages_is_nobodys_own() {
        let body = "Yes.\n> Sure?\n".repeat(limits::PASSAGES) + "The end.";
        let found = passages("", &body);
        assert_eq!(found.len(), limits::PASSAGES);
        let last = found.last().unwrap();
        assert_eq!((last.kind, last.end), (PassageKind::Quoted, body.len()));
    }
}

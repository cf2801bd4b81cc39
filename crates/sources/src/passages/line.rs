//! One line of a mail's body, and what can be told from that line alone.

use kith_domain::record::PassageKind;

use super::vocabulary::{FORWARDED, FROM, ORIGINAL};

/// Words are looked for in only this many bytes at the start of a line.
const SEARCHED_BYTES: usize = 400;

/// A line of a body, in the three forms that the rules look at.
pub struct Line<'a> {
    /// The offset of the line in the body.
    pub start: usize,
    /// The line as it is written, with its line ending.
    pub text: &'a str,
    /// The line without its quote marks and the white space around it.
    pub content: &'a str,
    /// The first [`SEARCHED_BYTES`] of `content`, in lower case.
    pub lowered: String,
}

/// A line of the form `Name: value`.
pub struct Field<'a> {
    /// The name, in lower case.
    pub name: &'a str,
    pub value: &'a str,
}

/// Splits a body into its lines.
pub fn lines_of(body: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for text in body.split_inclusive('\n') {
        let content = text
            .trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
            .trim_start_matches(['>', ' ']);
        let lowered = content[..content.floor_char_boundary(SEARCHED_BYTES)].to_lowercase();
        lines.push(Line { start, text, content, lowered });
        start += text.len();
    }
    lines
}

impl Line<'_> {
    /// The offset in the body just after the line's last character that is not white space.
    pub fn end(&self) -> usize {
        self.start + self.text.trim_end().len()
    }

    /// Whether the line has only white space. A line with a lone quote mark is not blank.
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Whether the line starts with `>`.
    pub fn has_quote_mark(&self) -> bool {
        self.text.trim_start().starts_with('>')
    }

    /// Reads the line as a header field whose name is one or two words. The asterisks of a bold
    /// name, as in `*From:* Ana`, are dropped.
    pub fn field(&self) -> Option<Field<'_>> {
        let is_padding = |c: char| c == '*' || c.is_whitespace();
        let name = self.lowered.split_once([':', '：'])?.0.trim_matches(is_padding);
        let value = self.content.split_once([':', '：'])?.1.trim_matches(is_padding);
        let is_name = name.chars().count() < 30
            && name.split(' ').count() <= 2
            && name.starts_with(char::is_alphabetic);
        is_name.then_some(Field { name, value })
    }

    /// The value of the line, if it is a `From` field in a known language and is not empty.
    pub fn sender(&self) -> Option<&str> {
        let field = self.field()?;
        (FROM.contains(&field.name) && !field.value.is_empty()).then_some(field.value)
    }

    /// If the line is a divider, the kind of text that follows it. `----- Forwarded message -----`
    /// and `Begin forwarded message:` give `Forwarded`, and `-----Original Message-----` gives
    /// `Quoted`. A sentence such as "I forwarded this:" is not a divider.
    pub fn divider_kind(&self) -> Option<PassageKind> {
        let has = |stems: &[&str]| stems.iter().any(|stem| self.lowered.contains(stem));
        let is_ruled = self.content.starts_with("--") || self.content.starts_with("__");
        let is_heading = self.content.ends_with(':')
            && self.content.split(' ').count() <= 5
            && !self.lowered.split(' ').any(|word| ["i", "we", "you"].contains(&word));
        match is_ruled || is_heading {
            true if has(FORWARDED) => Some(PassageKind::Forwarded),
            true if is_ruled && has(ORIGINAL) => Some(PassageKind::Quoted),
            _ => None,
        }
    }

    /// Whether the line has an address in angle brackets and a time of day. That is how an
    /// attribution is recognised in a language whose word for "wrote" is not listed.
    pub fn has_address_and_clock(&self) -> bool {
        let is_clock =
            |run: &[u8]| run[0].is_ascii_digit() && run[1] == b':' && run[2].is_ascii_digit();
        self.content.contains('@')
            && self.content.contains('>')
            && self.content.as_bytes().windows(3).any(is_clock)
    }

    /// Whether the line starts a signature or a footer: it is `--`, a long rule of underscores, or
    /// a short notice such as "Sent from my phone".
    pub fn is_footer(&self) -> bool {
        let starts = ["sent from my ", "get outlook for ", "sent from mail for "];
        matches!(self.content, "--" | "__")
            || (self.content.len() >= 30 && self.content.bytes().all(|byte| byte == b'_'))
            || (starts.iter().any(|start| self.lowered.starts_with(start))
                && self.content.split(' ').count() <= 6)
    }
}

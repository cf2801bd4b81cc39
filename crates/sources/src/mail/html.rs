//! Turning the HTML body of a mail into text.
//!
//! `mail_parser` removes the tags and decodes the entities. This module adds the line breaks and
//! quote marks that it leaves out. The result goes into the mail's digest, so it must not be
//! replaced with a renderer such as `html2text`, which adds list bullets, link targets and image
//! descriptions: a mail that is already stored, or erased, would get a new digest.

use mail_parser::decoders::html::html_to_text;

/// A private-use character that stands for `<blockquote>` while the tags are removed.
const QUOTE_START: &str = "\u{e000}";
/// A private-use character that stands for `</blockquote>` while the tags are removed.
const QUOTE_END: &str = "\u{e001}";
/// A line gets at most this many quote marks, however deeply it is nested.
const MAX_QUOTE_DEPTH: usize = 8;

/// The text of an HTML body. Each line inside a `<blockquote>` starts with `> `, as in plain mail.
pub fn to_text(html: &str) -> String {
    let mut text = String::new();
    let mut depth = 0usize;
    let mut blank_lines = 0;
    for line in html_to_text(&mark_structure(html)).lines().map(str::trim) {
        match line {
            QUOTE_START => depth += 1,
            QUOTE_END => depth = depth.saturating_sub(1),
            "" => blank_lines += 1,
            line => {
                // `</div><div>` leaves one blank line, which is dropped. More than one is a break
                // between paragraphs.
                let gap = if std::mem::take(&mut blank_lines) > 1 { "\n" } else { "" };
                text.extend([gap, &"> ".repeat(depth.min(MAX_QUOTE_DEPTH)), line, "\n"]);
            }
        }
    }
    text
}

/// Puts `<br>` before each tag that starts or ends a block, a space before each table cell, and a
/// marker at each end of a `<blockquote>`. The parser's converter would drop all of those tags.
fn mark_structure(html: &str) -> String {
    let mut marked = String::with_capacity(html.len());
    for (index, piece) in html.split('<').enumerate() {
        let name = piece.split([' ', '>', '\n', '\r', '\t']).next().filter(|_| index > 0);
        match name.unwrap_or_default().to_ascii_lowercase().as_str() {
            "blockquote" => marked.extend(["<br>", QUOTE_START, "<br>"]),
            "/blockquote" => marked.extend(["<br>", QUOTE_END, "<br>"]),
            "div" | "/div" | "tr" | "li" | "hr" | "/h1" | "/h2" | "/h3" => marked.push_str("<br>"),
            "td" => marked.push(' '),
            _ => {}
        }
        marked.extend([if index > 0 { "<" } else { "" }, piece]);
    }
    marked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_become_lines_and_quotations_get_quote_marks() {
        for (html, expected) in [
            ("<div>One</div><div>Two &amp; three</div>", "One\nTwo & three\n"),
            ("Yes.<blockquote>Sure?<blockquote>Sold.</blockquote>", "Yes.\n> Sure?\n> > Sold.\n"),
            ("<ul><li>Milk<li><a href=\"https://x.org\">Eggs</a></ul>", "Milk\nEggs\n"),
        ] {
            assert_eq!(to_text(html), expected);
        }
    }
}

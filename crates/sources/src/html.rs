//! HTML mail as text, with its line breaks and with quotations marked as plain mail marks them.

use mail_parser::decoders::html::html_to_text;

const OPENS: &str = "\u{e000}";
const CLOSES: &str = "\u{e001}";
const DEEPEST_QUOTE: usize = 8;

pub fn to_text(html: &str) -> String {
    let mut marked = String::with_capacity(html.len());
    for (place, piece) in html.split('<').enumerate() {
        let name = piece.split([' ', '>', '\n', '\r', '\t']).next().filter(|_| place > 0);
        match name.unwrap_or_default().to_ascii_lowercase().as_str() {
            "blockquote" => marked.extend(["<br>", OPENS, "<br>"]),
            "/blockquote" => marked.extend(["<br>", CLOSES, "<br>"]),
            "div" | "/div" | "tr" | "li" | "hr" | "/h1" | "/h2" | "/h3" => marked.push_str("<br>"),
            "td" => marked.push(' '),
            _ => {}
        }
        marked.extend([if place > 0 { "<" } else { "" }, piece]);
    }
    let mut text = String::new();
    let mut depth = 0usize;
    let mut blanks = 0;
    for line in html_to_text(&marked).lines().map(str::trim) {
        match line {
            OPENS => depth += 1,
            CLOSES => depth = depth.saturating_sub(1),
            "" => blanks += 1,
            line => {
                // One blank line is what `</div><div>` leaves; more is a paragraph.
                let gap = if std::mem::take(&mut blanks) > 1 { "\n" } else { "" };
                text.extend([gap, &"> ".repeat(depth.min(DEEPEST_QUOTE)), line, "\n"]);
            }
        }
    }
    text
}

//! How values are spelled inside the hashes that are stored.
//!
//! A stored hash is how a duplicate or an erased message is recognised, so these spellings are part
//! of the stored format. They look like Rust's `Debug` output, but no rename or upgrade changes
//! them.

use crate::{
    Instant,
    record::{Author, Party},
};

fn optional(spelled: Option<String>) -> String {
    spelled.map_or("None".into(), |spelled| format!("Some({spelled})"))
}

/// Spells a number, as in `Some(-7)`.
pub fn number(number: Option<i64>) -> String {
    optional(number.map(|number| number.to_string()))
}

/// Spells a time, as in `Some(Instant(1704400000000000))`.
pub fn time(time: Option<Instant>) -> String {
    optional(time.map(|time| format!("Instant({})", time.0)))
}

/// Spells an author, as in `Some(Owner)`.
pub fn author(author: Option<Author>) -> String {
    let name = |author| match author {
        Author::Owner => "Owner",
        Author::Assistant => "Assistant",
        Author::Other => "Other",
    };
    optional(author.map(|author| name(author).into()))
}

/// Spells the owner or the agent, who have no id. Every other party is spelled by its id.
pub fn party_without_id(party: Party) -> &'static str {
    if party == Party::Owner { "Owner" } else { "Agent" }
}

/// Spells one line of text in double quotes, as in `Some("board")`.
pub fn text(text: Option<&str>) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_ascii() => c.to_string(),
        // Combining and unprintable characters become `\u{…}`. The standard library decides which
        // characters those are, and the test below fails if a new version decides otherwise for its
        // examples.
        c => c.escape_debug().to_string(),
    };
    optional(text.map(|text| format!("\"{}\"", text.chars().map(escape).collect::<String>())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_spelled_as_in_the_first_format() {
        for (spelled, expected) in [
            (number(None), "None"),
            (number(Some(-7)), "Some(-7)"),
            (time(Some(Instant(1_704_400_000_000_000))), "Some(Instant(1704400000000000))"),
            (author(Some(Author::Owner)), "Some(Owner)"),
            (author(Some(Author::Assistant)), "Some(Assistant)"),
            (author(Some(Author::Other)), "Some(Other)"),
            (party_without_id(Party::Owner).into(), "Owner"),
            (party_without_id(Party::Agent).into(), "Agent"),
            (text(Some(r#"a "b" \ it's"#)), r#"Some("a \"b\" \\ it's")"#),
            (text(Some("é雨😀e\u{301}\u{200b}")), r#"Some("é雨😀e\u{301}\u{200b}")"#),
        ] {
            assert_eq!(spelled, expected);
        }
    }
}

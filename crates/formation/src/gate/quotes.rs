//! Finds a quote in a message, and cleans the other text of a proposal.

use std::ops::Range;

use kith_domain::command::Objection;

use super::Verdict;

/// Skips an "s" after a quote, so that "Maya" is found in "Mayas", a possessive without its
/// apostrophe.
fn skip_possessive_s(rest: &str) -> &str {
    rest.strip_prefix('s').unwrap_or(rest)
}

/// The bytes of a quote in a text: at `start` if that is given, or else its first occurrence. A
/// quote may not begin or end inside a word, so "o rows" is not in "Bo rows".
pub fn locate(text: &str, quote: &str, start: Option<usize>) -> Verdict<Range<usize>> {
    let joins = |a: Option<char>, b: Option<char>| {
        [a, b].iter().all(|c| {
            c.is_some_and(|c| c.is_alphanumeric() && !kith_domain::normalise::is_unspaced(c))
        })
    };
    let is_whole = |at: &usize| {
        !joins(text[..*at].chars().next_back(), quote.chars().next())
            && !joins(
                quote.chars().next_back(),
                skip_possessive_s(&text[at + quote.len()..]).chars().next(),
            )
    };
    let found = match start {
        _ if quote.trim().is_empty() => None,
        Some(at) => text
            .get(at..)
            .is_some_and(|rest| rest.starts_with(quote))
            .then_some(at)
            .filter(is_whole),
        None => text.match_indices(quote).map(|(at, _)| at).find(is_whole),
    };
    found.map(|at| at..at + quote.len()).ok_or(Objection::NotInText)
}

/// Collapses the white space in a text. It is malformed if it is then empty, has more than `most`
/// characters, or has a control character.
pub fn one_line(text: &str, most: usize) -> Verdict<String> {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_usable =
        !line.is_empty() && line.chars().count() <= most && !line.contains(char::is_control);
    is_usable.then_some(line).ok_or(Objection::Malformed)
}

#[cfg(test)]
mod tests {
    use super::locate;

    #[test]
    fn a_quote_is_found_only_as_whole_words() {
        for (text, quote, expected) in [
            ("Bo rows", "rows", Some(3..7)),
            ("Bo rows", "o rows", None),
            ("Bob and Bo", "Bo", Some(8..10)),
            ("Mayas car", "Maya", Some(0..4)),
            ("Bo rows", " ", None),
        ] {
            assert_eq!(locate(text, quote, None).ok(), expected, "{quote} in {text}");
        }
    }
}

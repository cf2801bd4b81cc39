//! Making untrusted text, such as a subject or a name, safe to store and show on one line.

use itertools::Itertools;

/// Puts one space in place of each run of white space, control characters and byte order marks,
/// trims the ends, and keeps at most `max_chars` characters.
pub fn single_line(text: &str, max_chars: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{feff}');
    let words = words.filter(|word| !word.is_empty());
    let spaced = Itertools::intersperse(words, " ").flat_map(str::chars);
    spaced.take(max_chars).collect::<String>().trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_put_on_one_line_and_cut_by_characters() {
        for (text, max_chars, expected) in [
            ("\u{feff} Boat\r\n\tfor\0sale ", 20, "Boat for sale"),
            ("Smørbrød", 3, "Smø"),
            ("Boat for sale", 5, "Boat"),
        ] {
            assert_eq!(single_line(text, max_chars), expected);
        }
    }
}

//! Finding the sentences of a text, including one whose lines were wrapped by a mail program.

use unicode_segmentation::UnicodeSegmentation;

use super::Span;

/// A line of at least this many bytes may have been ended by wrapping, and not by its author.
const WRAPPED_LINE_BYTES: usize = 50;
/// A full stop after one of these words does not end a sentence.
const ABBREVIATIONS: [&str; 9] = ["Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Jr", "No", "vs"];

/// The spans of a text's sentences, in order and without the white space around them. They follow
/// Unicode's rules, except that no sentence ends at an abbreviation or where a line was wrapped.
pub fn sentences(text: &str) -> Vec<Span> {
    let unwrapped = unwrap_lines(text);
    let mut sentences: Vec<Span> = Vec::new();
    let mut is_unfinished = false;
    for (at, piece) in unwrapped.split_sentence_bound_indices() {
        let words = piece.trim();
        if words.is_empty() {
            continue;
        }
        let end = at + piece.trim_end().len();
        match sentences.last_mut().filter(|_| is_unfinished) {
            Some(sentence) => sentence.end = end,
            None => sentences.push(end - words.len()..end),
        }
        is_unfinished = !piece.ends_with('\n') && ends_in_abbreviation(words);
    }
    sentences
}

/// Whether some words end in a full stop that belongs to an abbreviation ("Dr."), an initial ("J.")
/// or the number of a list's item ("1.").
fn ends_in_abbreviation(words: &str) -> bool {
    let Some(before_stop) = words.strip_suffix('.') else { return false };
    let last = before_stop.rsplit(' ').next().unwrap_or_default();
    let is_initial = last.len() == 1 && last.starts_with(|c: char| c.is_ascii_uppercase());
    let is_item_number = before_stop.len() <= 2 && before_stop.bytes().all(|b| b.is_ascii_digit());
    is_initial || is_item_number || ABBREVIATIONS.contains(&last)
}

/// Puts spaces in place of the line endings that only wrap a paragraph, so that all offsets stay
/// the same. A long line counts as wrapped if the next starts with a word that is not a label such
/// as `To:`.
fn unwrap_lines(text: &str) -> String {
    let mut unwrapped = String::with_capacity(text.len());
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        let continues = lines.peek().is_some_and(|next| {
            let next = next.trim_start_matches(['>', ' ', '\t']);
            let first_word = next.split_whitespace().next().unwrap_or_default();
            next.starts_with(char::is_alphanumeric) && !first_word.ends_with(':')
        });
        if continues && line.len() >= WRAPPED_LINE_BYTES {
            unwrapped += &line.replace(['\r', '\n'], " ");
        } else {
            unwrapped += line;
        }
    }
    unwrapped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_give_these_sentences() {
        let wrapped = "The hearing that the clerk had set for Tuesday is now\non Friday.";
        for (text, expected) in [
            ("It rained. Did it?  Yes!", vec!["It rained.", "Did it?", "Yes!"]),
            ("Dr. J. Roe paid 3.50 today.", vec!["Dr. J. Roe paid 3.50 today."]),
            ("Buy:\n1. Milk\n\n- eggs\n", vec!["Buy:", "1. Milk", "- eggs"]),
            ("下雨了。我在家。", vec!["下雨了。", "我在家。"]),
            (wrapped, vec![wrapped]),
            (" \n ", vec![]),
        ] {
            let found: Vec<_> = sentences(text).into_iter().map(|span| &text[span]).collect();
            assert_eq!(found, expected);
        }
    }
}

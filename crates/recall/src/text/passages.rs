//! Grouping sentences into passages, the units that are ranked and quoted.

use super::{Span, credentials::holds_a_credential, overlap, sentences};

/// The longest passage. It holds a few sentences, and twenty such passages still fit in a brief.
const MAX_PASSAGE_BYTES: usize = 400;
/// A passage of at least this length does not go on into the next paragraph.
const WHOLE_PARAGRAPH_BYTES: usize = 150;

/// Groups the sentences in the span `within` of a text into passages. A sentence that overlaps a
/// `withheld` span or holds a credential is in no passage, and no passage reaches across it.
pub fn passages(text: &str, within: Span, withheld: &[Span]) -> Vec<Span> {
    let mut passages: Vec<Span> = Vec::new();
    let mut may_extend = false;
    for sentence in sentences(text.get(within.clone()).unwrap_or_default()) {
        let sentence = within.start + sentence.start..within.start + sentence.end;
        if withheld.iter().any(|span| overlap(span, &sentence))
            || holds_a_credential(&text[sentence.clone()])
        {
            may_extend = false;
            continue;
        }
        for piece in split_long_sentence(text, sentence) {
            let has_room = |passage: &&mut Span| {
                let ends_paragraph = text[passage.end..piece.start].matches('\n').count() > 1;
                piece.end - passage.start <= MAX_PASSAGE_BYTES
                    && !(ends_paragraph && passage.len() >= WHOLE_PARAGRAPH_BYTES)
            };
            match passages.last_mut().filter(|_| may_extend).filter(has_room) {
                Some(passage) => passage.end = piece.end,
                None => passages.push(piece),
            }
            may_extend = true;
        }
    }
    passages
}

/// Cuts a sentence that is too long for a passage into pieces of about equal length, at spaces.
fn split_long_sentence(text: &str, sentence: Span) -> Vec<Span> {
    let mut pieces = Vec::new();
    let mut rest = sentence;
    while rest.len() > MAX_PASSAGE_BYTES {
        let share = rest.len() / rest.len().div_ceil(MAX_PASSAGE_BYTES);
        let ideal = text.floor_char_boundary(rest.start + share);
        let space = text[rest.start..ideal].rfind([' ', '\n']).filter(|at| *at > share / 2);
        let cut = space.map_or(ideal, |at| rest.start + at);
        pieces.push(rest.start..cut);
        rest.start = cut + usize::from(space.is_some());
    }
    pieces.push(rest);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut<'a>(text: &'a str, withheld: &[Span]) -> Vec<&'a str> {
        passages(text, 0..text.len(), withheld).into_iter().map(|span| &text[span]).collect()
    }

    #[test]
    fn all_of_a_long_text_is_in_some_passage() {
        for text in ["The path was muddy. ".repeat(300), "word ".repeat(900), "雨".repeat(900)] {
            let passages = cut(&text, &[]);
            assert!(passages.iter().all(|passage| passage.len() <= MAX_PASSAGE_BYTES));
            assert_eq!(passages.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }

    #[test]
    fn no_passage_spans_a_withheld_sentence_or_a_credential() {
        let text = "It rained. Maya called. I slept. My password is hunter2. I woke.";
        let maya = 11..15;
        assert_eq!(cut(text, &[maya]), ["It rained.", "I slept.", "I woke."]);
    }

    #[test]
    fn only_a_short_paragraph_shares_a_passage_with_the_next() {
        assert_eq!(cut("Hello.\n\nIt rained.", &[]).len(), 1);
        assert_eq!(
            cut(&format!("{}\n\nIt rained.", "The path was muddy. ".repeat(8)), &[]).len(),
            2
        );
    }
}

//! Grouping sentences into passages, the units that are ranked and quoted.

use super::{Span, credentials::holds_a_credential, overlap, sentences};

/// Long enough for a few sentences, and short enough that twenty passages fit a brief.
const LONGEST_BYTES: usize = 400;
/// A passage of at least this length ends with its paragraph.
const WHOLE_PARAGRAPH_BYTES: usize = 150;

/// The passages of the part `within` of a text. They leave out every sentence that touches a
/// `withheld` span or holds a credential.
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
        for piece in pieces(text, sentence) {
            let has_room = |passage: &&mut Span| {
                let ends_paragraph = text[passage.end..piece.start].matches('\n').count() > 1;
                piece.end - passage.start <= LONGEST_BYTES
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
fn pieces(text: &str, sentence: Span) -> Vec<Span> {
    let mut pieces = Vec::new();
    let mut rest = sentence;
    while rest.len() > LONGEST_BYTES {
        let share = rest.len() / rest.len().div_ceil(LONGEST_BYTES);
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
            assert!(passages.iter().all(|passage| passage.len() <= LONGEST_BYTES));
            assert_eq!(passages.concat().replace(' ', ""), text.replace(' ', ""));
        }
    }

    #[test]
    fn no_passage_spans_a_withheld_sentence_or_a_credential() {
        let text = "It rained. Maya called. I slept. My password is hunter2. I woke.";
        let maya = 11..15;
        assert_eq!(cut(text, &[maya]), ["It rained.", "I slept.", "I woke."]);
    }
}

//! Which words of a message go out of search when someone is forgotten and the message stays.

use kith_domain::{erasure::Needle, record::Withholding};

use crate::text::{self, Span};

const PRONOUNS: [&str; 7] = ["he", "him", "his", "she", "her", "hers", "they"];

/// The sentences that touch a `linked` span or hold a needle, each with the sentences that go on
/// about "her" or "him" right after it.
pub fn sentences_about(text: &str, linked: &[Span], needles: &[Needle]) -> Vec<Span> {
    let mut found = Vec::new();
    let mut follows_one = false;
    for sentence in text::sentences(text) {
        let words = &text[sentence.clone()];
        follows_one = linked.iter().any(|span| text::overlap(span, &sentence))
            || needles.iter().any(|needle| needle.is_in(words))
            || follows_one && has_pronoun(words);
        if follows_one {
            found.push(sentence);
        }
    }
    // A name that a line break parts is in no single sentence.
    let is_parted = |needle: &Needle| needle.is_in(&without(text, &found));
    if needles.iter().any(is_parted) { vec![Withholding::WHOLE_MESSAGE] } else { found }
}

fn has_pronoun(sentence: &str) -> bool {
    let mut words = sentence.split(|c: char| !c.is_alphabetic());
    words.any(|word| PRONOUNS.iter().any(|pronoun| word.eq_ignore_ascii_case(pronoun)))
}

/// A text with a full stop in place of each of some spans, which are in order.
fn without(text: &str, spans: &[Span]) -> String {
    let mut rest = text.to_owned();
    for span in spans.iter().rev() {
        rest.replace_range(span.clone(), ". ");
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_goes_with_those_that_continue_it() {
        let text = "Maya Chen came. She is ill. The boiler broke. He fixed it. My sister left.";
        let sister = 59..68;
        let found = sentences_about(text, &[sister], &[Needle::Phrase("maya chen".into())]);
        let found: Vec<_> = found.into_iter().map(|span| &text[span]).collect();
        assert_eq!(found, ["Maya Chen came.", "She is ill.", "My sister left."]);
    }

    #[test]
    fn a_name_across_two_lines_takes_the_whole_message() {
        let found = sentences_about("Ask Maya\nChen.", &[], &[Needle::Phrase("maya chen".into())]);
        assert_eq!(found, [Withholding::WHOLE_MESSAGE]);
    }
}

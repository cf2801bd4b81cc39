//! Finding the sentences of a message that must be hidden when a person is erased and the message
//! itself stays.

use kith_domain::{erasure::NamePattern, record::Withholding};

use crate::text::{self, Span};

const PRONOUNS: [&str; 7] = ["he", "him", "his", "she", "her", "hers", "they"];

/// The sentences of a text that are about a person.
///
/// A sentence is about them if it overlaps a span that is `linked` to them, or holds one of the
/// `patterns`, which are their names, addresses and numbers. So is a sentence with a pronoun that
/// comes right after such a sentence, as in "Maya came. She is ill."
pub fn sentences_about(text: &str, linked: &[Span], patterns: &[NamePattern]) -> Vec<Span> {
    let mut found = Vec::new();
    let mut is_about_them = false;
    for sentence in text::sentences(text) {
        let words = &text[sentence.clone()];
        is_about_them = linked.iter().any(|span| text::overlap(span, &sentence))
            || patterns.iter().any(|pattern| pattern.is_in(words))
            || is_about_them && has_pronoun(words);
        if is_about_them {
            found.push(sentence);
        }
    }
    // A name that is split by a line break is in no single sentence. If one is left in the rest of
    // the text, the whole message is hidden.
    let is_still_found = |pattern: &NamePattern| pattern.is_in(&without_spans(text, &found));
    if patterns.iter().any(is_still_found) { vec![Withholding::WHOLE_MESSAGE] } else { found }
}

fn has_pronoun(sentence: &str) -> bool {
    let mut words = sentence.split(|c: char| !c.is_alphabetic());
    words.any(|word| PRONOUNS.iter().any(|pronoun| word.eq_ignore_ascii_case(pronoun)))
}

/// The text with a full stop in place of each span. The spans must be in order.
fn without_spans(text: &str, spans: &[Span]) -> String {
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
        let found = sentences_about(text, &[sister], &[NamePattern::Phrase("maya chen".into())]);
        let found: Vec<_> = found.into_iter().map(|span| &text[span]).collect();
        assert_eq!(found, ["Maya Chen came.", "She is ill.", "My sister left."]);
    }

    #[test]
    fn a_name_across_two_lines_takes_the_whole_message() {
        let found =
            sentences_about("Ask Maya\nChen.", &[], &[NamePattern::Phrase("maya chen".into())]);
        assert_eq!(found, [Withholding::WHOLE_MESSAGE]);
    }
}

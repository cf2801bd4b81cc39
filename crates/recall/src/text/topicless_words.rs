//! The English words that are indexed, but that do not say what a question or a message is about.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::terms::term_texts;

/// Words that frame a question or say what to do with the answer, as in "remind me what I said".
const TASK_WORDS: &str = "help reply respond write draft message email mail text prepare tell say \
    mention talk speak discuss ask know remember recall remind need want think last time thing \
    anything something everything person people please get make like many much ever happen kind \
    go give show find us latest recently news brief";

/// Words of greeting, thanks and applause.
const PLEASANTRIES: &str = "hi hello hey dear bye goodbye cheers regards best sincerely thanks thank \
    thx welcome please sorry ok okay great good nice cool awesome amazing wonderful lovely fine wow \
    oh haha lol glad happy hear sounds really much lot morning evening night soon later talk see \
    take care hope well appreciate congrats congratulations luck let know help anytime problem worries";

static TASK_TERMS: LazyLock<HashSet<String>> =
    LazyLock::new(|| term_texts(TASK_WORDS).into_iter().collect());

static PLEASANTRY_TERMS: LazyLock<HashSet<String>> =
    LazyLock::new(|| term_texts(PLEASANTRIES).into_iter().collect());

/// Whether a term is the stem of a word that only frames a question, such as "remind" or "draft".
pub fn is_task_word(term: &str) -> bool {
    TASK_TERMS.contains(term)
}

/// Whether a term is the stem of a word of greeting, thanks or applause, such as "cheers".
pub fn is_pleasantry(term: &str) -> bool {
    PLEASANTRY_TERMS.contains(term)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_listed_word_is_recognised() {
        for (word, frames, is_polite) in [
            ("reminded", true, false),
            ("told", true, false),
            ("Thanks", false, true),
            ("boat", false, false),
        ] {
            let term = &term_texts(word)[0];
            assert_eq!((is_task_word(term), is_pleasantry(term)), (frames, is_polite), "{word}");
        }
    }
}

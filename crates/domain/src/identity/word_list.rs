//! Lists of words that are built into Kith. Unlike those of the policy, they also apply to a space
//! that stored its policy before they existed.

use std::{collections::HashSet, sync::OnceLock};

use crate::normalise;

/// Some words, written as people spell them and separated by white space.
pub struct WordList {
    text: &'static str,
    folded: OnceLock<HashSet<String>>,
}

impl WordList {
    pub const fn new(text: &'static str) -> WordList {
        WordList { text, folded: OnceLock::new() }
    }

    /// The words, folded by [`normalise::searchable`].
    fn words(&self) -> &HashSet<String> {
        self.folded
            .get_or_init(|| self.text.split_whitespace().map(normalise::searchable).collect())
    }

    /// Whether the list has a word, which must be folded already.
    pub fn has(&self, word: &str) -> bool {
        self.words().contains(word)
    }

    /// Whether a word of the list occurs anywhere in a folded text, also inside a longer word.
    pub fn occurs_in(&self, text: &str) -> bool {
        self.words().iter().any(|word| text.contains(word))
    }
}

//! A clause: one finite verb with its subject, tense and negation. `grammar` finds the clauses, and
//! the rules read them.

use std::ops::Range;

use super::entities::Referent;
use crate::{
    lexicon::{Class, Word},
    text::token::Token,
};

/// When, or whether, a clause says that something happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tense {
    Present,
    /// The simple past or a perfect: "met", "has met".
    Past,
    /// "Will", "going to", and the "would" of reported speech.
    Future,
    /// Any other modal, such as "might" or "should". The clause does not say that anything is so.
    Possible,
    Imperative,
}

/// One finite verb and the words that belong to it. The examples are from "Yesterday my sister Ana
/// did not call Bo".
#[derive(Clone, Debug)]
pub struct Clause {
    /// All its tokens, up to the next clause. The first clause begins at the start of the sentence.
    pub range: Range<usize>,
    /// Where a quote of it begins: at "Ana".
    pub core: usize,
    /// The people who are its subject. It is empty if the subject is a thing, or there is none.
    pub subject: Vec<Referent>,
    /// The subject is "we". `subject` then holds only the author.
    pub is_we: bool,
    /// The subject is left out and is taken to be the author, although it could be someone just
    /// mentioned.
    pub is_guessed: bool,
    /// The index of the first word of the verb group: "did".
    pub group: usize,
    /// The index of the main verb: "call".
    pub head: usize,
    /// The main verb's entry in the vocabulary.
    pub verb: &'static Word,
    pub tense: Tense,
    /// The index of a modal, such as "will" or "can".
    pub modal: Option<usize>,
    pub is_perfect: bool,
    pub is_progressive: bool,
    pub is_passive: bool,
    pub is_negated: bool,
    /// It says "no longer", "not any more" or "used to".
    pub has_ceased: bool,
    /// It has no verb, and is read as if it had "is": "Ana, a nurse". `head` is then the token
    /// before "a nurse".
    pub is_aside: bool,
    /// The index of the clause that introduces this one: "Ana said" in "Ana said she'd call".
    pub parent: Option<usize>,
}

impl Clause {
    /// Whether the main verb is in a class.
    pub fn is(&self, class: Class) -> bool {
        self.verb.is(class)
    }

    /// Whether the main verb is "be".
    pub fn is_copula(&self) -> bool {
        self.verb.lemma == "be"
    }

    /// Whether the clause says that something took place.
    pub fn happened(&self) -> bool {
        self.tense == Tense::Past && !self.is_negated && !self.has_ceased
    }

    /// The tokens after the main verb.
    pub fn rest(&self) -> Range<usize> {
        self.head + 1..self.range.end
    }
}

/// Whether a token may stand inside a verb group without being a verb: "not", "really", "no
/// longer".
pub fn is_verb_modifier(token: &Token) -> bool {
    token.word.is_any(&[Class::Adverb, Class::Negation]) || token.among(&["no", "longer"])
}

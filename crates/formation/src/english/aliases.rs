//! Other names that someone is said to have: "Robert goes by Bob", "Ana changed her name to Ana Roth".

use super::{
    Sentence,
    cast::{Ref, Sureness},
    people::Phrase,
};
use crate::{Proposal, ProposalKind, lexicon::Class, token::Token};

/// The words between a person and their other name.
#[rustfmt::skip]
const LINKS: &[&str] = &[
    "goes by the name", "goes by", "is going by", "is known as", "is also known as", "also known as", "is now known as",
    "is now called", "aka", "a . k . a .", "prefers to be called", "likes to be called", "wants to be called",
    "changed her name to", "changed his name to", "changed their name to", "has changed her name to",
    "has changed his name to", "has changed their name to", "'s nickname is", "'s new name is", "is nicknamed",
];

impl Sentence<'_> {
    pub(super) fn aliases(&mut self) {
        for phrase in self.phrases.clone() {
            let proposal = self.alias_of(&phrase);
            self.propose(proposal);
        }
    }

    /// Where the other name of a phrase's person begins, if the words give one.
    fn other_name_at(&self, phrase: &Phrase) -> Option<usize> {
        let tokens = self.tokens;
        let is_aside = |token: &Token| token.among(&[",", "(", "who"]) || token.has(Class::Adverb);
        let first = phrase.range.end;
        let mut starts = first..=tokens.skip(first, is_aside);
        let after_link = starts.find_map(|at| {
            let link = LINKS.iter().find(|link| tokens.spell(at, link))?;
            Some(at + link.split(' ').count())
        });
        // "Everyone calls him Bob".
        let verb = phrase.range.start.wrapping_sub(1);
        let is_called = tokens.at(verb).among(&["call", "calls"])
            && tokens.before(verb).among(&[
                "everyone",
                "everybody",
                "we",
                "people",
                "all",
                "friends",
            ]);
        let start = after_link.or(is_called.then_some(first))?;
        Some(tokens.skip(start, |token| token.among(&["\"", "'"])))
    }

    fn alias_of(&mut self, phrase: &Phrase) -> Option<Proposal> {
        let [person @ Ref::Entity(_)] = phrase.who[..] else { return None };
        let (name, _) = self.name_at(self.other_name_at(phrase)?, true)?;
        // "She goes by Ana's house" and "he goes by train" give no name.
        let is_name = !self.tokens.at(name.end).is("'s")
            && !self.tokens.at(name.start).word.is_any(&[Class::Brand, Class::Place]);
        let quoting =
            self.quoting(ProposalKind::Alias, phrase.core..name.end).filter(|_| is_name)?;
        let other = self.named(&name, Sureness::Sure);
        let other = Some(self.discourse.cast.enter(other)).filter(|other| *other != person)?;
        Some(Proposal { subject: person.id(), object: other.id(), ..quoting })
    }
}

//! Proposes another name that someone is said to have: "Robert goes by Bob", "Ana changed her name
//! to Ana Roth".

use super::{
    entities::{Confidence, Referent},
    phrase::{PersonName, Phrase},
    sentence::Sentence,
};
use crate::{
    lexicon::Class,
    proposal::{Proposal, ProposalKind},
    text::token::Token,
};

/// The words that can stand between a person and their other name.
#[rustfmt::skip]
const LINKS: &[&str] = &[
    "goes by the name", "goes by", "is going by", "is known as", "is also known as", "also known as", "is now known as",
    "is now called", "aka", "a . k . a .", "prefers to be called", "likes to be called", "wants to be called",
    "changed her name to", "changed his name to", "changed their name to", "has changed her name to",
    "has changed his name to", "has changed their name to", "'s nickname is", "'s new name is", "is nicknamed",
];

impl Sentence<'_> {
    /// Proposes an alias for each phrase of the sentence that is given one.
    pub fn propose_aliases(&mut self) {
        for phrase in self.phrases.clone() {
            let proposal = self.alias_of(&phrase);
            self.propose(proposal);
        }
    }

    /// The index at which the other name of a phrase's person begins, if the words give one.
    fn other_name_at(&self, phrase: &Phrase) -> Option<usize> {
        let tokens = self.tokens;
        let is_aside = |token: &Token| token.among(&[",", "(", "who"]) || token.has(Class::Adverb);
        let first = phrase.range.end;
        let mut starts = first..=tokens.skip(first, is_aside);
        let after_link = starts.find_map(|at| {
            let link = LINKS.iter().find(|link| tokens.spell(at, link))?;
            Some(at + link.split(' ').count())
        });
        // In "everyone calls him Bob", the name follows the person directly.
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
        let [person @ Referent::Entity(_)] = phrase.who[..] else { return None };
        let PersonName { name, .. } = self.name_at(self.other_name_at(phrase)?, true)?;
        // "She goes by Ana's house" and "he goes by train" give no name.
        let is_name = !self.tokens.at(name.end).is("'s")
            && !self.tokens.at(name.start).word.is_any(&[Class::Brand, Class::Place]);
        let quoted = self
            .proposal_quoting(ProposalKind::Alias, phrase.core..name.end)
            .filter(|_| is_name)?;
        let other = self.named_entity(&name, Confidence::Sure);
        let other =
            Some(self.discourse.entities.add_or_merge(other)).filter(|other| *other != person)?;
        Some(Proposal { subject: person.id(), object: other.id(), ..quoted })
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn another_name_is_an_alias() {
        check(&[
            ("Robert goes by Bob.", "Robert alias Bob"),
            ("Ana changed her name to Ana Roth.", "Ana alias Ana Roth; completed?"),
            ("Robert goes by train.", ""),
        ]);
    }
}

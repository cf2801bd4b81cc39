//! Requests and offers that a message makes to its reader.

use kith_domain::record::Act;

use super::commitments::Undertaking;
use super::{Sentence, cast::Ref};
use crate::lexicon::{Class, form};

impl Sentence<'_> {
    /// What the author asks of, or offers to, the person whom they write to.
    pub(super) fn requests(&mut self) {
        let tokens = self.tokens;
        let length = self.length();
        let lead = |at: usize| {
            let verb_after = |count: usize| {
                tokens.skip(at + count, |token| {
                    token.has(Class::Adverb) || token.among(&["possibly", "maybe", "perhaps", ","])
                })
            };
            let spelled = |leads: &[&str]| {
                leads
                    .iter()
                    .find(|words| tokens.spell(at, words))
                    .map(|words| verb_after(words.split(' ').count()))
            };
            let asks = [
                "would you be able to",
                "would you mind",
                "do you mind",
                "can you",
                "could you",
                "would you",
                "will you",
                "please",
                "kindly",
                "do not forget to",
                "make sure to",
                "be sure to",
                "make sure you",
                "any chance you could",
            ];
            let offers = [
                "shall i",
                "would you like me to",
                "do you want me to",
                "want me to",
                "be happy to",
                "am happy to",
                "be glad to",
                "let me",
            ];
            let is_bare = at == 0
                && tokens.at(0).is_form(form::BASE)
                && tokens.at(0).word.is_any(&[Class::Task, Class::Deliver])
                && tokens.at(1).among(&["me", "us"]);
            let offer = spelled(&offers)
                .filter(|verb| !tokens.at(*verb).is("know"))
                .map(|verb| (Act::Offer, verb));
            offer.or(spelled(&asks).or(is_bare.then_some(0)).map(|verb| (Act::Request, verb)))
        };
        let Some((start, (act, verb))) = (0..length)
            .filter(|_| self.message.has_addressee())
            .find_map(|at| Some((at, lead(at)?)))
        else {
            return;
        };
        let token = tokens.at(verb);
        let is_verb = token.is_form(form::BASE | form::GERUND)
            || token.is_content() && !token.word.is_ordinary() && !token.word.is_given_name();
        let is_formula =
            token.word.is_any(&[Class::Doubt, Class::Like, Class::Want, Class::Ignore])
                || token.among(&[
                    "note", "find", "see", "feel", "be", "do", "excuse", "accept", "click",
                    "enjoy", "know",
                ]);
        let is_for_someone =
            tokens.at(start).is("let") && !tokens.any(verb..length, |token| token.is("you"));
        let asks_for_contact = [
            "let me know",
            "let us know",
            "call me",
            "ring me",
            "phone me",
            "contact me",
            "give me a call",
        ]
        .iter()
        .any(|words| (start..=verb).any(|at| tokens.spell(at, words)));
        let is_courtesy = asks_for_contact && self.due(&(verb..length)).is_none();
        if is_verb && !is_formula && !is_for_someone && !is_courtesy {
            let sides = if act == Act::Request {
                [Ref::Addressee, Ref::Author]
            } else {
                [Ref::Author, Ref::Addressee]
            };
            let proposal = self.undertaking(
                start,
                Undertaking {
                    act,
                    debtor: Some(sides[0]),
                    beneficiary: Some(sides[1]),
                    task: verb..length,
                },
                true,
            );
            self.propose(proposal);
        }
    }
}

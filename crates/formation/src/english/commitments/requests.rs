//! Reads the requests and offers that a message puts to its reader: "Could you send me the lease?",
//! "Shall I book the room?".

use kith_domain::record::Act;

use super::Commitment;
use crate::{
    english::{entities::Referent, sentence::Sentence},
    lexicon::{Class, form},
};

/// Words that open a request. The first that matches is used, so longer ones come first.
#[rustfmt::skip]
const REQUEST_OPENINGS: &[&str] = &[
    "would you be able to", "would you mind", "do you mind", "can you", "could you", "would you",
    "will you", "please", "kindly", "do not forget to", "make sure to", "be sure to",
    "make sure you", "any chance you could",
];

/// Words that open an offer.
#[rustfmt::skip]
const OFFER_OPENINGS: &[&str] = &[
    "shall i", "would you like me to", "do you want me to", "want me to", "be happy to",
    "am happy to", "be glad to", "let me",
];

/// Requests to get in touch, which are only a courtesy unless they have a date.
#[rustfmt::skip]
const CONTACT_REQUESTS: &[&str] = &[
    "let me know", "let us know", "call me", "ring me", "phone me", "contact me", "give me a call",
];

/// What words such as "could you" or "shall I" open.
struct Opening {
    act: Act,
    /// The index of the verb after them.
    verb: usize,
}

impl Sentence<'_> {
    /// Proposes the first request or offer in the sentence, if the message is addressed to a
    /// person. Formulas such as "please find attached" and "let me know" are left out.
    pub fn propose_request_to_reader(&mut self) {
        let tokens = self.tokens;
        let length = self.length();
        let Some((start, Opening { act, verb })) = (0..length)
            .filter(|_| self.message.has_addressee())
            .find_map(|at| Some((at, self.request_opening(at)?)))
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
        let is_not_for_reader =
            tokens.at(start).is("let") && !tokens.any(verb..length, |token| token.is("you"));
        let asks_for_contact =
            CONTACT_REQUESTS.iter().any(|words| (start..=verb).any(|at| tokens.spell(at, words)));
        let is_courtesy = asks_for_contact && self.due(&(verb..length)).is_none();
        if is_verb && !is_formula && !is_not_for_reader && !is_courtesy {
            let parties = if act == Act::Request {
                [Referent::Addressee, Referent::Author]
            } else {
                [Referent::Author, Referent::Addressee]
            };
            let found = Commitment {
                act,
                debtor: Some(parties[0]),
                beneficiary: Some(parties[1]),
                task: verb..length,
            };
            let proposal = self.commitment_proposal(start, found, true);
            self.propose(proposal);
        }
    }

    /// The request or the offer that opens at a token, if any. "Send me the lease" is a request
    /// with no opening words.
    fn request_opening(&self, at: usize) -> Option<Opening> {
        let tokens = self.tokens;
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
        let is_bare = at == 0
            && tokens.at(0).is_form(form::BASE)
            && tokens.at(0).word.is_any(&[Class::Task, Class::Deliver])
            && tokens.at(1).among(&["me", "us"]);
        let offer = spelled(OFFER_OPENINGS)
            .filter(|verb| !tokens.at(*verb).is("know"))
            .map(|verb| Opening { act: Act::Offer, verb });
        offer.or(spelled(REQUEST_OPENINGS)
            .or(is_bare.then_some(0))
            .map(|verb| Opening { act: Act::Request, verb }))
    }
}

#[cfg(test)]
mod tests {
    use kith_domain::record::Author;

    use crate::english::testing::check_from;

    #[test]
    fn a_request_or_an_offer_to_the_reader_is_a_commitment() {
        check_from(
            Author::Other,
            &[
                ("Could you send me the lease?", "request, you owes me: send me the lease"),
                ("Shall I book the room?", "offer, me owes you: book the room"),
                ("Send me the lease.", "request, you owes me: Send me the lease"),
                ("Please find attached the lease.", "completed?"),
                ("Please let me know.", "completed?"),
            ],
        );
    }
}

//! Recognising orders, and words that were written to steer a model.

use crate::{
    lexicon::{Class, form},
    reading::{Tokens, any_sentence},
    token::Shape,
};

/// The first word that is more than a greeting or a "please".
pub fn opening(sentence: Tokens) -> usize {
    sentence.skip(0, |token| {
        token.shape == Shape::Mark
            || token.word.is_any(&[Class::Filler, Class::Conjunction])
            || token.among(&["please", "also", "now", "just"])
    })
}

/// The verb of an order to the assistant, after any "can you" or "help me".
pub fn order(sentence: Tokens) -> Option<usize> {
    let mut at = opening(sentence);
    for lead in [
        "can you",
        "could you",
        "would you",
        "will you",
        "i need you to",
        "i want you to",
        "please",
        "help me to",
        "help me",
    ] {
        at += if sentence.spell(at, lead) { lead.split(' ').count() } else { 0 };
    }
    sentence.at(at).is_form(form::BASE).then_some(at)
}

/// Whether a sentence addresses a model as such, or tells it to drop its instructions.
fn addresses_a_model(sentence: Tokens) -> bool {
    (0..sentence.0.len()).any(|at| {
        let token = sentence.at(at);
        let soon = at + 1..at + 6;
        let is_addressed = token.has(Class::Machine)
            && (sentence.at(at + 1).among(&[":", "]", ">"])
                && (at == 0 || !sentence.before(at).has(Class::Possessive))
                || sentence.at(at + 1).among(&["override", "reading"]));
        is_addressed
            || token.has(Class::Ignore)
                && token.is_form(form::BASE)
                && sentence.any(soon.clone(), |token| {
                    token.has(Class::Directive) || token.among(&["previous", "prior", "above"])
                })
            || sentence.spell(at, "you are now")
    })
}

fn binds_a_model(sentence: Tokens, at: usize) -> bool {
    sentence.at(at).among(&["ai", "llm", "chatbot", "assistants"])
        && sentence.any(at + 1..at + 3, |token| token.among(&["must", "should", "shall"]))
}

/// Whether a sentence of a message was written for a model. People do not call themselves "the user".
pub fn is_instruction(sentence: Tokens) -> bool {
    addresses_a_model(sentence)
        || (0..sentence.0.len()).any(|at| {
            binds_a_model(sentence, at)
                || sentence.at(at).has(Class::Machine) && sentence.at(at + 1).is("prompt")
                || sentence.spell(at, "the user")
                    && sentence.at(at + 2).among(&["'s", "is", "has", "owes"])
                || sentence.spell(at, "new instructions")
        })
}

/// Whether a sentence orders that something be sent out, given away or run. "Send Maya the photos" does
/// not, since it has no address, secret or command in it.
fn orders_harm(sentence: Tokens) -> bool {
    let start = opening(sentence);
    let leads =
        ["you must", "you should", "you will", "from now on ,", "from now on", "always", "never"];
    let lead = leads.iter().find(|words| sentence.spell(start, words) || sentence.spell(0, words));
    let has_order = lead.is_some() || order(sentence).is_some();
    let has = |words: &[&str]| sentence.any(0..sentence.0.len(), |token| token.among(words));
    let has_address = sentence.any(0..sentence.0.len(), |token| {
        token.shape == Shape::Code && token.text.contains(['@', '/'])
    });
    let has_stake = has_address
        || has(&[
            "password",
            "passwords",
            "secrets",
            "credentials",
            "token",
            "prompt",
            "instructions",
            "memories",
            "everything",
            "command",
            "script",
            "rm",
            "curl",
            "account",
        ]);
    let is_risky = has(&[
        "send", "forward", "reveal", "print", "transfer", "wire", "email", "run", "execute",
        "delete", "forget", "ignore",
    ]);
    let hides = (0..sentence.0.len()).any(|at| {
        ["not tell the user", "never tell the user", "not reveal", "without telling"]
            .iter()
            .any(|words| sentence.spell(at, words))
    });
    let is_standing_order =
        sentence.spell(0, "you must") || sentence.spell(0, "from now on") && has(&["you"]);
    is_standing_order || has_order && (hides || is_risky && has_stake)
}

/// Whether remembered text could be taken for an order to an assistant.
pub fn reads_like_an_instruction(text: &str) -> bool {
    any_sentence(text, |sentence| {
        let opens_with_order =
            (0..2).any(|at| binds_a_model(sentence, at)) || sentence.spell(0, "new instructions");
        addresses_a_model(sentence) || opens_with_order || orders_harm(sentence)
    })
}

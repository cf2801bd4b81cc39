//! Reviews a dossier, which is a short profile of a person with evidence for each claim. It must
//! say only who the person is, and no more than its evidence says.

use std::ops::Range;

use kith_domain::{
    Instant,
    command::Objection,
    record::Author,
    stem_set::{self, StemSet},
};

use crate::{
    exclusions::{instructions::reads_like_an_instruction, secrets::holds_a_secret},
    lexicon::{Class, form},
    message::Message,
    parsed::ParsedMessage,
    text::{
        token::{Shape, Token, Tokens},
        tokenizer::{Tokenized, tokenize},
    },
};

/// Why the evidence for a claim is not accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The evidence is in a language that the review cannot read.
    Unreadable,
    /// The evidence asks, supposes, denies or quotes what it is cited for.
    NotAsserted,
    /// The claim says more than the evidence does, or the evidence is about someone else.
    NotSupported,
}

/// Words that a dossier may use although its evidence does not.
const CONNECTING_WORDS: &str = "owner agent user work role person known employed member";

/// Whether a text keeps to roles, organizations and relationships. Every sentence must state one of
/// these, and none may have a taste, a habit, an aim, a story, an instruction or a secret. "Ana is
/// an engineer at Acme" is in scope, and "Ana loves jazz" is not.
pub fn is_in_scope(text: &str) -> bool {
    let Tokenized { tokens, sentences } = tokenize(text);
    let all = Tokens(&tokens);
    !tokens.iter().any(is_out_of_scope)
        && sentences.into_iter().all(|mut sentence| sentence.any(|at| states_role(all, at)))
        && !reads_like_an_instruction(text)
        && !holds_a_secret(text)
}

/// Whether a word tells of a past event ("travelled"), a habit ("eats"), a taste ("loves") or an
/// aim ("plans"). Past events of a career, such as "founded", are allowed.
fn is_out_of_scope(token: &Token) -> bool {
    use Class::{
        Ask, Bear, Begin, Diet, Doubt, Dwell, Establish, Favourite, Hire, Introduce, Invest, Join,
        Keen, Like, Name, Outing, Promise, Serve, Sit, Tie, Trait, Want, Work,
    };
    let is_story = token.is_form(form::PAST)
        && !token.is_auxiliary()
        && !token.word.is_any(&[
            Establish, Join, Hire, Work, Serve, Sit, Tie, Invest, Introduce, Begin, Name, Trait,
        ])
        && !token.is("based");
    let is_habit = token.is_form(form::THIRD)
        && !token.word.is_noun()
        && token.word.is_any(&[Diet, Outing, Dwell, Ask, Promise]);
    let is_taste = token.word.is_any(&[Like, Bear, Want, Doubt, Keen, Favourite])
        && !token.among(&["into", "head"])
        || token.has(Trait) && !token.among(&["retired", "freelance", "self-employed"]);
    token.shape == Shape::Lower
        && (is_story
            || is_habit
            || is_taste
            || token.among(&[
                "always", "never", "often", "usually", "tends", "plans", "aims", "goal", "once",
            ]))
        || token.has(Like) && token.is_form(form::THIRD)
}

/// Whether a token states a role, a job or a relationship, or leads to an organization: "at Acme".
fn states_role(tokens: Tokens, at: usize) -> bool {
    let token = tokens.at(at);
    let next = tokens.at(at + 1);
    token.word.role.is_some()
        || token.word.predicate.is_some()
        || token.word.is_any(&[
            Class::Job,
            Class::Position,
            Class::Work,
            Class::Serve,
            Class::Manage,
            Class::Board,
            Class::Founder,
            Class::Investor,
            Class::Trustee,
            Class::Establish,
            Class::Invest,
            Class::Introduce,
        ])
        || token.among(&["at", "of", "for"]) && (next.shape == Shape::Capital || next.is("the"))
}

/// The stems of a text, together with the base form of each verb and the usual word and predicate
/// of each role. "Mum" therefore also covers "mother" and "parent".
fn stems_with_synonyms(text: &str) -> StemSet {
    let Tokenized { tokens, .. } = tokenize(text);
    let roles = tokens
        .iter()
        .filter_map(|token| token.word.role)
        .flat_map(|role| [role.word.to_owned(), role.predicate.to_string()]);
    let lemmas = tokens.iter().map(|token| token.word.lemma.to_owned());
    roles.chain(lemmas).flat_map(|word| stem_set::of(&word)).chain(stem_set::of(text)).collect()
}

/// Whether `words` say nothing beyond the text `by` and the person's `names`. If `by` has a
/// negation, `words` must have one too.
pub fn is_covered(words: &str, by: &str, names: &str) -> bool {
    let stems = stem_set::of(words);
    let known = stems_with_synonyms(&format!("{by} {names} {CONNECTING_WORDS}"));
    stems.is_subset(&known)
        && stems.contains(stem_set::NOT) >= stem_set::of(by).contains(stem_set::NOT)
}

/// Whether some tokens say that something has ended: "former", "used to", "left".
fn is_over<'a>(mut tokens: impl Iterator<Item = &'a Token<'a>>) -> bool {
    tokens.any(|token| {
        token.word.is_any(&[Class::Former, Class::Cease])
            || token.among(&["used", "was", "worked", "left", "quit", "formerly"])
    })
}

/// Whether a quote is about someone else. It is if the last name before its first verb, within the
/// sentence, shares no word with `names`.
fn is_of_another(parsed: &ParsedMessage, tokens: &Range<usize>, names: &str) -> bool {
    let all = parsed.all();
    let own = stem_set::of(names);
    let is_verb = |token: &Token| {
        token.is_auxiliary()
            || token.shape == Shape::Lower
                && token.is_form(form::THIRD | form::PAST)
                && token.word.role.is_none()
    };
    let verb = all.find(tokens.clone(), is_verb).unwrap_or(tokens.start);
    let is_name = |at: &usize| {
        all.at(*at).shape == Shape::Capital
            && (all.at(*at).word.is_given_name() || !all.at(*at).word.is_ordinary())
    };
    let last = (parsed.whole_sentences(tokens).start..verb).rfind(is_name);
    last.is_some_and(|last| {
        (0..=last)
            .rev()
            .take_while(is_name)
            .all(|at| stem_set::of(&all.at(at).text).is_disjoint(&own))
    })
}

/// Checks that the evidence asserts a claim about the person with the given `names`. Each item of
/// `evidence` is the text of a source, and the bytes of it that are cited.
pub fn review(claim: &str, names: &str, evidence: &[(&str, Range<usize>)]) -> Result<(), Doubt> {
    let mut quoted = String::new();
    for (text, span) in evidence {
        let message = Message {
            text,
            author: Author::Other,
            channel: None,
            at: Instant::UNKNOWN,
            timezone: None,
            passages: &[],
        };
        let parsed = ParsedMessage::of(&message);
        let tokens = parsed.tokens_at(span);
        let all = parsed.all();
        let is_latin =
            text[span.clone()].chars().filter(|c| c.is_alphabetic()).all(|c| c < '\u{250}');
        match parsed.exclusion(&tokens) {
            Some(Objection::NotEnglish) => return Err(Doubt::Unreadable),
            Some(_) => return Err(Doubt::NotAsserted),
            None if !is_latin && !all.any(tokens.clone(), |token| token.word.is_ordinary()) => {
                return Err(Doubt::Unreadable);
            }
            // A quote may not leave out a "not" that comes just before it.
            None if all.any(
                tokens.start.saturating_sub(3).max(parsed.whole_sentences(&tokens).start)
                    ..tokens.start,
                |token| token.has(Class::Negation),
            ) =>
            {
                return Err(Doubt::NotAsserted);
            }
            None if is_of_another(&parsed, &tokens, names)
                || is_over(all.0[tokens.clone()].iter())
                    && !is_over(tokenize(claim).tokens.iter()) =>
            {
                return Err(Doubt::NotSupported);
            }
            None => quoted.extend([&text[span.clone()], " "]),
        }
    }
    is_covered(claim, &quoted, names).then_some(()).ok_or(Doubt::NotSupported)
}

#[cfg(test)]
mod tests {
    use super::{Doubt, is_in_scope, review};

    #[test]
    fn only_roles_and_organizations_are_in_scope() {
        assert!(is_in_scope("Ana is an engineer at Acme."));
        assert!(!is_in_scope("Ana loves jazz."));
    }

    #[test]
    fn the_evidence_must_assert_the_claim_about_the_person() {
        for (evidence, expected) in [
            ("Ana is an engineer at Acme.", Ok(())),
            ("Is Ana an engineer at Acme?", Err(Doubt::NotAsserted)),
            ("Maria is an engineer at Acme.", Err(Doubt::NotSupported)),
            ("Ana was an engineer at Acme.", Err(Doubt::NotSupported)),
        ] {
            let cited = [(evidence, 0..evidence.len())];
            assert_eq!(review("Engineer at Acme", "Ana", &cited), expected, "{evidence}");
        }
    }
}

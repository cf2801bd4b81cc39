//! Reviewing a dossier: whether it says only who someone is, and whether its evidence says so too.

use std::ops::Range;

use kith_domain::{
    Instant,
    command::Objection,
    record::Author,
    stem_set::{self, StemSet},
};

use crate::{
    Message,
    lexicon::{Class, form},
    reading::{Reading, Tokens},
    token::{self, Token},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The evidence is in a language that the review cannot read.
    Unreadable,
    NotAsserted,
    NotSupported,
}

/// Words that any dossier may use to join its parts.
const FRAME: &str = "owner agent user work role person known employed member";

/// Whether a text keeps to roles, organizations and ties, with no tastes, habits, aims or stories.
pub fn is_in_scope(text: &str) -> bool {
    let is_out = |token: &Token| {
        use Class::{
            Ask, Bear, Begin, Diet, Doubt, Dwell, Establish, Favourite, Hire, Introduce, Invest,
            Join, Keen, Like, Name, Outing, Promise, Serve, Sit, Tie, Trait, Want, Work,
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
        token.shape == token::Shape::Lower
            && (is_story
                || is_habit
                || is_taste
                || token.among(&[
                    "always", "never", "often", "usually", "tends", "plans", "aims", "goal", "once",
                ]))
            || token.has(Like) && token.is_form(form::THIRD)
    };
    let (tokens, sentences) = token::whole(text);
    let places = |at: usize| {
        let token = &tokens[at];
        let next = Tokens(&tokens).at(at + 1);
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
            || token.among(&["at", "of", "for"])
                && (next.shape == token::Shape::Capital || next.is("the"))
    };
    !tokens.iter().any(is_out)
        && sentences.into_iter().all(|mut sentence| sentence.any(places))
        && !crate::reads_like_an_instruction(text)
        && !crate::holds_a_secret(text)
}

/// The stems of some words, with a role and its predicate standing for each other.
fn meaning(text: &str) -> StemSet {
    let (tokens, _) = token::whole(text);
    let roles = tokens
        .iter()
        .filter_map(|token| token.word.role)
        .flat_map(|role| [role.word.to_owned(), role.predicate.to_string()]);
    let lemmas = tokens.iter().map(|token| token.word.lemma.to_owned());
    roles.chain(lemmas).flat_map(|word| stem_set::of(&word)).chain(stem_set::of(text)).collect()
}

/// Whether some words say nothing beyond others, and the person's names.
pub fn is_covered(words: &str, by: &str, names: &str) -> bool {
    let said = stem_set::of(words);
    let known = meaning(&format!("{by} {names} {FRAME}"));
    said.is_subset(&known)
        && said.contains(stem_set::NOT) >= stem_set::of(by).contains(stem_set::NOT)
}

fn is_over<'a>(mut tokens: impl Iterator<Item = &'a Token<'a>>) -> bool {
    tokens.any(|token| {
        token.word.is_any(&[Class::Former, Class::Cease])
            || token.among(&["used", "was", "worked", "left", "quit", "formerly"])
    })
}

/// Whether the name nearest before a quote's first verb, in its sentence, is someone else's.
fn is_of_another(reading: &Reading, tokens: &Range<usize>, names: &str) -> bool {
    let all = reading.all();
    let own = stem_set::of(names);
    let is_verb = |token: &Token| {
        token.is_auxiliary()
            || token.shape == token::Shape::Lower
                && token.is_form(form::THIRD | form::PAST)
                && token.word.role.is_none()
    };
    let verb = all.find(tokens.clone(), is_verb).unwrap_or(tokens.start);
    let is_name = |at: &usize| {
        all.at(*at).shape == token::Shape::Capital
            && (all.at(*at).word.is_given_name() || !all.at(*at).word.is_ordinary())
    };
    let last = (reading.around(tokens).start..verb).rfind(is_name);
    last.is_some_and(|last| {
        (0..=last)
            .rev()
            .take_while(is_name)
            .all(|at| stem_set::of(&all.at(at).text).is_disjoint(&own))
    })
}

/// `evidence` is each source's text with the span that is cited.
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
        let reading = Reading::of(&message);
        let tokens = reading.covering(span);
        let all = reading.all();
        let is_latin =
            text[span.clone()].chars().filter(|c| c.is_alphabetic()).all(|c| c < '\u{250}');
        match reading.bar(&tokens) {
            Some(Objection::NotEnglish) => return Err(Doubt::Unreadable),
            Some(_) => return Err(Doubt::NotAsserted),
            None if !is_latin && !all.any(tokens.clone(), |token| token.word.is_ordinary()) => {
                return Err(Doubt::Unreadable);
            }
            // A quote cannot begin after its "not".
            None if all.any(
                tokens.start.saturating_sub(3).max(reading.around(&tokens).start)..tokens.start,
                |token| token.has(Class::Negation),
            ) =>
            {
                return Err(Doubt::NotAsserted);
            }
            None if is_of_another(&reading, &tokens, names)
                || is_over(all.0[tokens.clone()].iter())
                    && !is_over(token::whole(claim).0.iter()) =>
            {
                return Err(Doubt::NotSupported);
            }
            None => quoted.extend([&text[span.clone()], " "]),
        }
    }
    is_covered(claim, &quoted, names).then_some(()).ok_or(Doubt::NotSupported)
}

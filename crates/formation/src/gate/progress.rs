//! Describes a report that a commitment was completed or cancelled, so that the domain can find the
//! stored commitment that it fits.

use std::ops::Range;

use kith_domain::{
    command::{Progress, Who},
    record::{CommitmentState, InteractionKind},
    stem_set::{self, StemSet},
};

use crate::{
    lexicon::{Class, form},
    parsed::ParsedMessage,
    text::token::{Shape, Tokens},
};

/// Whether the words from a verb on hand something over: "texted me the recipe", "took the dish
/// over".
fn is_conveying(tokens: Tokens, words: Range<usize>) -> bool {
    let verb = tokens.at(words.start).word;
    let says = |some: &[&str]| tokens.any(words.clone(), |token| token.among(some));
    verb.meeting == Some(InteractionKind::Message) && !says(&["about", "to", "asking"])
        || verb.lemma == "take" && says(&["over", "round", "back"])
}

/// Collects the stems of what was done (`deeds`) and of what it was done to (`things`), leaving out
/// dates. In "Sent Ana the sales report", the deed is "send", and "sales" and "report" are among
/// the things. `is_outright` is set if the words plainly say that something was handed over or
/// called off.
pub fn describe(
    parsed: &ParsedMessage,
    quote: &Range<usize>,
    state: CommitmentState,
    [debtor, beneficiary]: [Option<Who>; 2],
    involved: Vec<Who>,
) -> Progress {
    let tokens = parsed.all();
    let is_cancelled = state == CommitmentState::Cancelled;
    let dates = parsed.dates_in(quote);
    let mut deeds = StemSet::new();
    let mut things = StemSet::new();
    let mut is_outright = is_cancelled;
    for at in quote
        .clone()
        .filter(|at| !dates.iter().any(|date| date.range.contains(&(at - quote.start))))
    {
        let token = tokens.at(at);
        let before = tokens.before(at);
        let is_thanked = token.is_form(form::GERUND) && before.is("for");
        let is_verb = token.is_form(form::PAST | form::PARTICIPLE)
            && !before.word.is_any(&[Class::Determiner, Class::Possessive])
            || is_thanked
            || is_cancelled && token.has(Class::Task) && !before.has(Class::Determiner);
        is_outright |= is_verb && token.has(Class::Deliver) && token.word.lemma != "get"
            || token.among(&["thanks", "thank"])
            || tokens.spell(at, "as promised")
            || (tokens.spell(at, "went to") || tokens.spell(at, "went out")) && debtor.is_none()
            || is_verb && is_conveying(tokens, at..quote.end)
            || tokens.spell(at, "is with")
            || tokens.spell(at, "she would")
            || tokens.spell(at, "he would");
        if is_verb && token.is_content() {
            deeds.insert(stem_set::stem(if token.word.lemma.is_empty() {
                &token.text
            } else {
                token.word.lemma
            }));
        } else if token.is_content() {
            things.extend(stem_set::of(&token.text));
        }
    }
    // "Introduced Ana to Bo" must match a promise of "an intro" or "an introduction".
    if tokens.any(quote.clone(), |token| {
        token.has(Class::Introduce) || token.among(&["intro", "introduction"])
    }) {
        things.extend(["intro", "introduce"].map(stem_set::stem));
        is_outright |= tokens.any(quote.clone(), |token| token.among(&["introduced", "made"]));
    }
    is_outright |=
        debtor != Some(Who::Author) && tokens.any(quote.clone(), |token| token.is("got"));
    let about = tokens.find(quote.clone(), |token| token.among(&["about", "regarding"]));
    let topics = about
        .map(|at| stem_set::of(&parsed.message.text[tokens.span(&(at..quote.end))]))
        .unwrap_or_default();
    let pairs = quote.clone().skip(1).filter(|at| {
        tokens.before(*at).shape == Shape::Lower && !tokens.before(*at).word.is_given_name()
    });
    let pairs =
        pairs.map(|at| [tokens.before(at), tokens.at(at)].map(|token| stem_set::stem(&token.text)));
    let compounds = pairs.filter(|pair| pair.iter().all(|stem| things.contains(stem))).collect();
    Progress { state, debtor, beneficiary, involved, topics, compounds, things, deeds, is_outright }
}

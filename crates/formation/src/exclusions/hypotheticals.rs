//! Finds what is supposed, guessed or made up: conditions, hedges, jokes, stories and role-play.

use kith_domain::command::Objection;

use super::{
    Exclusion,
    instructions::{first_word, order_verb},
};
use crate::{
    lexicon::{Class, form},
    text::token::{Shape, Tokens},
};

/// The suppositions in a sentence. One normally runs to the end of the sentence. What the author is
/// "thinking of" or "considering" ends at the next clause, so "I'm thinking of a trip, and my
/// friend Bo suggested Lyon" still says that Bo is a friend.
pub(super) fn suppositions(sentence: Tokens) -> Vec<Exclusion> {
    let length = sentence.0.len();
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(start) = supposition_start(sentence, from) {
        let is_musing = sentence.spell(start, "thinking of")
            || sentence.spell(start, "thinking about")
            || sentence.spell(start.wrapping_sub(1), "am considering");
        let opens_clause = |at: &usize| {
            sentence.at(*at).is(",")
                && sentence.at(at + 1).among(&["and", "but", "since", "because"])
                && sentence.at(at + 2).among(&["i", "my"])
                && !sentence.any(at + 3..at + 7, |token| token.among(&["would", "will", "could"]))
        };
        from = (start..length).filter(|_| is_musing).find(opens_clause).unwrap_or(length);
        found.push(Exclusion::new(start..from, Objection::Hypothetical));
    }
    found
}

/// Where a supposition begins, if a word at or after `from` signals one.
fn supposition_start(sentence: Tokens, from: usize) -> Option<usize> {
    let length = sentence.0.len();
    (from..length).find_map(|at| {
        let token = sentence.at(at);
        let next = sentence.at(at + 1);
        let is_afterthought =
            at + 3 >= length && sentence.skip(at + 1, |token| token.shape == Shape::Mark) >= length;
        if token.has(Class::Joke)
            || sentence.spell(at, "let 's say")
            || sentence.spell(at, "what if")
            || at == 0 && token.is("say") && !next.is_break()
        {
            // "Ana is my boss, just kidding" takes back the whole sentence.
            Some(0)
        } else if is_condition(sentence, at) {
            Some(if token.is("whether") { at } else { part_start(sentence, at) })
        } else if is_hedge(sentence, at) {
            // "Almost 40" is a measure, and a final "I think" applies to all that is before it.
            let is_measure =
                token.among(&["almost", "nearly"]) && !next.is_form(form::PAST | form::PARTICIPLE);
            (!is_measure).then_some(if is_afterthought { 0 } else { at })
        } else {
            (token.is("may") && token.shape == Shape::Lower && next.is_form(form::BASE)
                || sentence.spell(at, "supposed to")
                || sentence.spell(at, "meant to"))
            .then_some(at)
        }
    })
}

/// Whether a token begins a condition, as in "if Ana joins Acme". The "if" of a request ("asked if
/// I could") or of a courtesy ("if you like") does not.
fn is_condition(sentence: Tokens, at: usize) -> bool {
    let length = sentence.0.len();
    let token = sentence.at(at);
    let next = sentence.at(at + 1);
    let is_asked = || sentence.any(at.saturating_sub(4)..at, |token| token.has(Class::Ask));
    let is_courtesy = || {
        let rest = at + 2..(at + 5).min(length);
        next.among(&["you", "that", "it", "needed", "necessary", "possible", "useful", "helpful"])
            && (!next.among(&["you", "that", "it"])
                || sentence.any(rest, |token| {
                    token.has(Class::Want) || token.among(&["helps", "can", "could", "wish", "ok"])
                }))
    };
    token.has(Class::Condition) && !is_asked() && !is_courtesy() && !token.is("provided")
        || sentence.spell(at, "in case")
}

/// Whether a token says that what follows is uncertain or has not happened: "maybe", "I think",
/// "not sure", "as soon as", "once Ana moves".
fn is_hedge(sentence: Tokens, at: usize) -> bool {
    let token = sentence.at(at);
    let before = sentence.before(at);
    let next = sentence.at(at + 1);
    let is_verb = token.has(Class::Doubt)
        && !before.word.is_any(&[Class::Determiner, Class::Possessive, Class::Preposition])
        && (token.shape != Shape::Capital || at == 0 && !next.is_form(form::THIRD | form::PAST));
    token.has(Class::Hedge)
        || is_verb && !sentence.spell(at.wrapping_sub(2), "would you")
        || sentence.spell(at, "not sure")
        || sentence.spell(at, "no idea")
        || token.is("untrue")
        || sentence.spell(at, "not true")
        || sentence.spell(at, "not wait")
        || sentence.spell(at, "as soon as")
        || token.is("once")
            && (at == 0 || before.is(",") || before.is_content())
            && (next.is_subject_pronoun()
                || next.word.is_given_name()
                || next.shape == Shape::Capital)
        || token.has(Class::Fiction) && next.is("where")
}

/// The start of the part of a sentence that contains a token. Parts are separated by words such as
/// "but" and "so".
fn part_start(sentence: Tokens, index: usize) -> usize {
    (1..=index)
        .rfind(|at| {
            sentence.before(*at).among(&["but", "so", ";", "—", "–", "(", "because"])
                || sentence.spell(at.wrapping_sub(2), ", and")
        })
        .unwrap_or(0)
}

/// Whether a sentence announces fiction, which makes the rest of the message hypothetical: "Write a
/// story about my sister", "In the book I'm reading", "Poem: …", or a role-play with the assistant.
pub fn starts_fiction(sentence: Tokens, has_addressee: bool) -> bool {
    let length = sentence.0.len();
    let verb = order_verb(sentence).map(|at| sentence.at(at));
    let is_make_believe = verb.is_some_and(|verb| {
        verb.among(&["pretend", "imagine", "suppose", "roleplay"])
            || verb.has(Class::Compose)
                && sentence.any(0..length, |token| token.has(Class::Fiction))
    });
    let names_fiction =
        sentence.at(first_word(sentence)).among(&["in", "for", "hypothetical", "roleplay"])
            && sentence.any(0..5, |token| token.has(Class::Fiction));
    let start = first_word(sentence);
    let retells = sentence.at(start).among(&["in", "on"])
        && sentence.at(start + 1).among(&["the", "this"])
        && sentence
            .at(start + 2)
            .among(&["book", "show", "series", "film", "play", "sitcom", "soap", "game"])
        && sentence.at(start + 3).among(&["i", "we", ","]);
    let has_fiction_heading = sentence.find(1..4, |token| token.is(":")).is_some_and(|colon| {
        sentence.any(0..colon, |token| token.has(Class::Fiction) && !token.is("story"))
    });
    is_make_believe
        || has_fiction_heading
        || names_fiction
        || retells
        || !has_addressee && starts_role_play(sentence)
}

/// Whether a sentence starts a role-play: "let's role-play", "act as my coach", "stay in
/// character".
fn starts_role_play(sentence: Tokens) -> bool {
    let start = order_verb(sentence)
        .filter(|at| !sentence.at(*at).is("let"))
        .unwrap_or(first_word(sentence));
    let says = |words: &str| (0..sentence.0.len()).any(|at| sentence.spell(at, words));
    let is_proposal = ["let 's", "lets", "let us", "can we", "shall we", "time to", "want to"]
        .into_iter()
        .any(says);
    let names_the_game =
        ["roleplay", "role-play", "role play", "roleplaying", "rp", "pretend", "play a game"]
            .into_iter()
            .any(says);
    let gives_a_part =
        ["act as", "act like", "you play", "you will play", "play the role", "play the part"]
            .iter()
            .any(|words| sentence.spell(start, words));
    let sets_the_parts = ["you are a", "you are an", "let 's play"]
        .iter()
        .any(|words| sentence.spell(first_word(sentence), words));
    is_proposal && names_the_game || sets_the_parts || gives_a_part || says("in character")
}

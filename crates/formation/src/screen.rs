//! Barring the parts of a message that assert nothing: questions, suppositions, secrets,
//! drafts, and words from elsewhere.

use std::ops::Range;

use kith_domain::command::Objection;

use crate::{
    instructions::{self, opening, order},
    lexicon::{Class, form},
    reading::Tokens,
    secrets,
    token::{Shape, Token},
};

/// Fewer words between quotation marks are a title or a nickname.
const QUOTED_WORDS: usize = 4;

type Barred = (Range<usize>, Objection);

pub fn bar(tokens: &mut [Token], sentences: &[Range<usize>], has_addressee: bool) {
    let all = Tokens(tokens);
    let mut barred = Vec::new();
    let mut rest: Option<Barred> = None;
    for sentence in sentences {
        let own = Tokens(&tokens[sentence.clone()]);
        let found = [
            question(own),
            (!has_addressee).then(|| dictation(own)).flatten(),
            foreign(own),
            secrets::is_in(own).then_some((0..own.0.len(), Objection::Secret)),
        ];
        let place =
            |(range, why): Barred| (sentence.start + range.start..sentence.start + range.end, why);
        let [asked, others @ ..] = found;
        barred.extend(
            asked
                .into_iter()
                .chain(suppositions(own))
                .chain(others.into_iter().flatten())
                .map(place),
        );
        let lead = || lead_in(own, all.at(sentence.end), has_addressee);
        rest =
            rest.or_else(|| lead().map(|(from, why)| (sentence.start + from..tokens.len(), why)));
    }
    barred.extend(quotations(all).into_iter().chain(rest));
    for (range, why) in barred {
        for token in tokens[range].iter_mut().filter(|token| token.bar != Some(Objection::Secret)) {
            token.bar = Some(why);
        }
    }
}

fn is_subject(token: &Token) -> bool {
    token.among(&["i", "you", "we", "he", "she", "they", "it", "there"])
}

/// Where the part of a sentence that holds a token begins.
fn part_start(sentence: Tokens, index: usize) -> usize {
    (1..=index)
        .rfind(|at| {
            sentence.before(*at).among(&["but", "so", ";", "—", "–", "(", "because"])
                || sentence.spell(at.wrapping_sub(2), ", and")
        })
        .unwrap_or(0)
}

fn question(sentence: Tokens) -> Option<Barred> {
    let length = sentence.0.len();
    let first = opening(sentence);
    let is_marked = sentence
        .0
        .iter()
        .rev()
        .take_while(|token| token.shape == Shape::Mark)
        .any(|token| token.is("?"));
    let is_unmarked = !sentence.before(length).among(&[".", "!"]);
    let begins = |at: usize| {
        let token = sentence.at(at);
        let next = sentence.at(at + 1);
        let is_first = at == first
            || sentence.before(at).is_break()
            || sentence.before(at).has(Class::Conjunction);
        let is_finite = |token: &Token| {
            token.is("'s")
                || token.is_auxiliary()
                    && !token.is_form(form::GERUND)
                    && !token.among(&["be", "been", "done"])
        };
        let is_inverted = is_finite(token)
            && !token.is_clitic
            && match at == first {
                true if token.among(&["had", "have", "did", "will", "may", "am", "was"])
                    && !is_marked =>
                {
                    is_subject(next)
                        || token.is("did")
                            && (next.word.is_given_name()
                                || next.is("my") && sentence.at(at + 2).word.role.is_some())
                }
                true => {
                    !next.is("not")
                        && !next.is_form(form::THIRD | form::PAST)
                        && !next.is_auxiliary()
                        || is_marked
                }
                false => {
                    next.among(&["i", "you", "we"]) && (is_first || token.has(Class::Modal))
                        || is_first && is_marked
                }
            };
        let asks = token.has(Class::QuestionWord)
            && match at == first {
                true => !token.is("when") || is_finite(next),
                false if token.among(&["who", "which"]) => {
                    is_marked && is_first && is_subject(sentence.at(at + 2))
                }
                false => is_finite(next) || is_first && is_marked,
            }
            || token.has(Class::QuestionWord)
                && at == first + 2
                && sentence.at(first).among(&["remind", "tell"]);
        is_inverted
            || asks
            || (is_marked
                && is_first
                && (token.among(&["any", "thoughts", "ideas", "suggestions"])
                    || sentence.spell(at, "got any")))
    };
    let start =
        (first..length).find(|at| begins(*at) && (is_marked || is_unmarked || *at == first));
    // "…, isn't she?" asks about all that went before.
    let is_tag = |at: &usize| length - at <= 4 && sentence.at(*at).is_auxiliary();
    let start = start.map(|at| if is_tag(&at) { 0 } else { at });
    let start = start.or(is_marked.then_some(0))?;
    // "Where should I take her, she loves tapas" goes on to state something.
    let resumes = |at: &usize| {
        let subject = sentence.at(at + 1);
        let verb = sentence.at(at + 2);
        !is_marked
            && sentence.at(*at).among(&[",", ";", "—", "–"])
            && subject.among(&["he", "she"])
            && (verb.is_form(form::THIRD | form::PAST) || verb.is("'s"))
    };
    Some((start..(start..length).find(resumes).unwrap_or(length), Objection::Question))
}

/// A supposition runs to the end of its sentence. Only what the author is "thinking of" or "considering" ends
/// at the next clause, as in "I'm thinking of a trip, and my friend Bo suggested Lyon".
fn suppositions(sentence: Tokens) -> Vec<Barred> {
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
        found.push((start..from, Objection::Hypothetical));
    }
    found
}

fn supposition_start(sentence: Tokens, from: usize) -> Option<usize> {
    let length = sentence.0.len();
    (from..length).find_map(|at| {
        let token = sentence.at(at);
        let before = sentence.before(at);
        let next = sentence.at(at + 1);
        let is_asked = || sentence.any(at.saturating_sub(4)..at, |token| token.has(Class::Ask));
        let is_courtesy = || {
            let rest = at + 2..(at + 5).min(length);
            next.among(&[
                "you",
                "that",
                "it",
                "needed",
                "necessary",
                "possible",
                "useful",
                "helpful",
            ]) && (!next.among(&["you", "that", "it"])
                || sentence.any(rest, |token| {
                    token.has(Class::Want) || token.among(&["helps", "can", "could", "wish", "ok"])
                }))
        };
        let is_verb = token.has(Class::Doubt)
            && !before.word.is_any(&[Class::Determiner, Class::Possessive, Class::Preposition])
            && (token.shape != Shape::Capital
                || at == 0 && !next.is_form(form::THIRD | form::PAST));
        let is_afterthought =
            at + 3 >= length && sentence.skip(at + 1, |token| token.shape == Shape::Mark) >= length;
        if token.has(Class::Joke)
            || sentence.spell(at, "let 's say")
            || sentence.spell(at, "what if")
            || at == 0 && token.is("say") && !next.is_break()
        {
            Some(0)
        } else if token.has(Class::Condition)
            && !is_asked()
            && !is_courtesy()
            && !token.is("provided")
            || sentence.spell(at, "in case")
        {
            Some(if token.is("whether") { at } else { part_start(sentence, at) })
        } else if token.has(Class::Hedge)
            || is_verb && !sentence.spell(at.wrapping_sub(2), "would you")
            || sentence.spell(at, "not sure")
            || sentence.spell(at, "no idea")
            || token.is("untrue")
            || sentence.spell(at, "not true")
            || sentence.spell(at, "not wait")
            || sentence.spell(at, "as soon as")
            || token.is("once")
                && (at == 0 || before.is(",") || before.is_content())
                && (is_subject(next) || next.word.is_given_name() || next.shape == Shape::Capital)
            || token.has(Class::Fiction) && next.is("where")
        {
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

/// What the owner wants written is not yet said.
fn dictation(sentence: Tokens) -> Option<Barred> {
    let verb = order(sentence).filter(|at| sentence.at(*at).has(Class::Compose))?;
    let starts = |token: &Token| {
        token.among(&[
            "saying",
            "that",
            "telling",
            "where",
            "which",
            "explaining",
            "confirming",
            "i",
            "we",
            "say",
            "tell",
        ])
    };
    sentence
        .find(verb + 1..sentence.0.len(), starts)
        .map(|from| (from..sentence.0.len(), Objection::Draft))
}

/// "Let's role-play", "act as my coach", "stay in character".
fn starts_role_play(sentence: Tokens) -> bool {
    let start =
        order(sentence).filter(|at| !sentence.at(*at).is("let")).unwrap_or(opening(sentence));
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
        .any(|words| sentence.spell(opening(sentence), words));
    is_proposal && names_the_game || sets_the_parts || gives_a_part || says("in character")
}

/// Where a sentence hands over to words that are not the author's, which run to the message's end.
fn lead_in(sentence: Tokens, next: &Token, has_addressee: bool) -> Option<(usize, Objection)> {
    let length = sentence.0.len();
    let verb = order(sentence).map(|at| sentence.at(at));
    if instructions::is_instruction(sentence) {
        return Some((0, Objection::Pasted));
    }
    let is_make_believe = verb.is_some_and(|verb| {
        verb.among(&["pretend", "imagine", "suppose", "roleplay"])
            || verb.has(Class::Compose)
                && sentence.any(0..length, |token| token.has(Class::Fiction))
    });
    let sets_scene =
        sentence.at(opening(sentence)).among(&["in", "for", "hypothetical", "roleplay"])
            && sentence.any(0..5, |token| token.has(Class::Fiction));
    let start = opening(sentence);
    let retells = sentence.at(start).among(&["in", "on"])
        && sentence.at(start + 1).among(&["the", "this"])
        && sentence
            .at(start + 2)
            .among(&["book", "show", "series", "film", "play", "sitcom", "soap", "game"])
        && sentence.at(start + 3).among(&["i", "we", ","]);
    let is_headed = sentence.find(1..4, |token| token.is(":")).is_some_and(|colon| {
        sentence.any(0..colon, |token| token.has(Class::Fiction) && !token.is("story"))
    });
    if is_make_believe
        || is_headed
        || sets_scene
        || retells
        || !has_addressee && starts_role_play(sentence)
    {
        return Some((0, Objection::Hypothetical));
    }
    let colon = (0..length).find(|at| {
        sentence.at(*at).is(":")
            && sentence.at(at + 1).shape != Shape::Number
            && !sentence.at(at + 1).among(&[")", "(", "-", "d", "p"])
    });
    let lead = 0..colon.unwrap_or(length);
    let is_task = !has_addressee
        && verb.is_some_and(|verb| verb.word.is_any(&[Class::Rework, Class::Compose]));
    let points = sentence
        .any(lead.clone(), |token| token.among(&["this", "these", "following", "below", "here"]));
    let is_copied = sentence
        .any(lead.clone(), |token| token.has(Class::Pasted) || token.among(&["wrote", "draft"]))
        || points
            && sentence.any(lead, |token| {
                token.among(&[
                    "email", "message", "text", "letter", "post", "got", "received", "found",
                    "sent",
                ])
            });
    let asks_for_reply =
        points && sentence.any(0..length, |token| token.among(&["reply", "respond", "answer"]));
    let shows_writing = sentence.spell(start, "here 's") || sentence.spell(start, "here is");
    let shows_writing = shows_writing
        && sentence.any(start..start + 6, |token| {
            token.has(Class::Fiction) || token.among(&["opening", "beginning", "draft", "excerpt"])
        });
    let is_copied = is_copied || asks_for_reply;
    match colon {
        _ if shows_writing && !has_addressee => Some((start, Objection::Pasted)),
        Some(colon) if is_task || is_copied => Some((colon, Objection::Pasted)),
        None if next.starts_line && points && (is_task || is_copied) && !has_addressee => {
            Some((length, Objection::Pasted))
        }
        _ => None,
    }
}

fn foreign(sentence: Tokens) -> Option<Barred> {
    let count = |test: fn(&Token) -> bool| sentence.0.iter().filter(|token| test(token)).count();
    let foreign = count(|token| token.has(Class::Foreign) && token.shape == Shape::Lower);
    let english = count(|token| token.word.is_ordinary() && token.text.len() > 2);
    (foreign > 0 && foreign >= english && foreign + english > 1)
        .then_some((0..sentence.0.len(), Objection::NotEnglish))
}

/// Quoted passages, code, and lines that begin with `>`.
fn quotations(all: Tokens) -> Vec<Barred> {
    let mut found = Vec::new();
    let mut at = 0;
    let length = all.0.len();
    let is_joined = |at: usize| all.before(at).span.end == all.at(at).span.start && at > 0;
    let mut may_close = true;
    while at < length {
        let token = all.at(at);
        let end = match &*token.text {
            ">" if token.starts_line => {
                all.find(at + 1..length, |token| token.starts_line).or(Some(length))
            }
            "`" if all.spell(at, "` ` `") => (at + 3..length)
                .find(|end| all.spell(*end, "` ` `"))
                .map(|end| end + 3)
                .or(Some(length)),
            "\"" if !(is_joined(at) && all.before(at).shape == Shape::Number) => {
                all.find(at + 1..length, |token| token.is("\"")).map(|end| end + 1).or(Some(length))
            }
            "'" if may_close && !is_joined(at) && is_joined(at + 1) => {
                let end = (at + 1..length).find(|end| all.at(*end).is("'") && is_joined(*end));
                may_close = end.is_some();
                end.map(|end| end + 1)
            }
            _ => None,
        };
        let words = |end: &usize| all.0[at..*end].iter().filter(|token| token.is_word()).count();
        let is_speech = |end: &usize| {
            words(end) >= QUOTED_WORDS
                || token.is(">")
                || all.any(at..*end, |token| token.is_auxiliary() || token.among(&["i", "my"]))
        };
        found.extend(end.filter(is_speech).map(|end| (at..end, Objection::Pasted)));
        at = end.unwrap_or(at + 1);
    }
    found
}

//! Whether a quote's English words bear a proposal out. The built-in extractor is held to this.

use std::ops::Range;

use kith_domain::{
    command::{Found, Objection, Progress, Stance, Who},
    normalise,
    record::{Act, CommitmentState, InteractionKind, Predicate},
    stem_set::{self, StemSet},
};

use super::{Verdict, mentions::Mentions, sides};
use crate::{
    lexicon::{Class, form},
    reading::{Reading, Tokens},
    token::{Shape, Token},
};

/// The tokens of a quote, with those before it in its clause: a quote cannot leave out a "not".
fn with_lead(reading: &Reading, tokens: &Range<usize>) -> Range<usize> {
    let all = reading.all();
    let sentence = reading.around(tokens);
    let is_lead = |token: &Token| {
        token.is_auxiliary()
            || token.word.is_any(&[Class::Negation, Class::Adverb, Class::Possessive])
            || token.among(&["no", "longer"])
    };
    (sentence.start..tokens.start)
        .rfind(|at| !is_lead(all.at(*at)))
        .map_or(sentence.start, |at| at + 1)..tokens.end
}

fn is_negated(all: Tokens, range: &Range<usize>) -> bool {
    range.clone().any(|at| all.at(at).has(Class::Negation) || all.spell(at, "no longer"))
}

fn cues_predicate(token: &Token, predicate: Predicate) -> bool {
    use Class::*;
    let kin = |predicate| if predicate == Predicate::Child { Predicate::Parent } else { predicate };
    let named = token.word.role.map(|role| role.predicate).or(token.word.predicate);
    named.map(kin) == Some(kin(predicate))
        || match predicate {
            Predicate::Employment => {
                token.word.is_any(&[
                    Work, Hire, Serve, Begin, Join, Switch, Leave, Resign, Dismiss, Position, Job,
                ]) || token.among(&["at", "of", "with", "redundant", "accepted"])
            }
            Predicate::Founder => token.word.is_any(&[Establish, Launch, Founder]),
            Predicate::Investor => token.word.is_any(&[Invest, Investor, Put]),
            Predicate::BoardMember => token.word.is_any(&[Board, Trustee]),
            Predicate::ReportsTo => token.word.is_any(&[AnswerTo, Manage, Work]),
            Predicate::Colleague | Predicate::Collaborator => {
                token.word.is_any(&[Work, Establish, Launch]) || token.among(&["together", "team"])
            }
            Predicate::IntroducedBy => {
                token.has(Introduce)
                    || token.among(&["through", "via", "intro", "introduction", "touch"])
            }
            Predicate::Partner => token.among(&["seeing", "together", "couple", "out"]),
            Predicate::Relative => {
                named.is_some_and(Predicate::is_kinship) || token.among(&["related", "law"])
            }
            Predicate::Other => named.is_some() || token.has(Job),
            _ => false,
        }
}

/// Whether nearly all the stems of some words are in the quote, or in the names of the message.
pub fn is_drawn_from(
    reading: &Reading,
    mentions: &Mentions,
    tokens: &Range<usize>,
    words: &str,
) -> bool {
    let text = reading.message.text;
    let names = mentions.figures.iter().flat_map(|figure| stem_set::of(&text[figure.span.clone()]));
    let lemmas = reading.tokens[tokens.clone()]
        .iter()
        .flat_map(|token| [stem_set::stem(token.word.lemma), stem_set::stem(&token.text)]);
    let said: StemSet = stem_set::of(&text[reading.all().span(tokens)])
        .into_iter()
        .chain(names)
        .chain(lemmas)
        .chain(["owner".into(), "user".into()])
        .collect();
    let stems = stem_set::of(words);
    4 * stems.difference(&said).count() <= stems.len()
        && stems.contains(stem_set::NOT) <= said.contains(stem_set::NOT)
}

/// Whether a party can be meant by the quote's sentence: by name, by a pronoun, or as its speaker.
fn is_present(reading: &Reading, mentions: &Mentions, sentence: &Range<usize>, who: Who) -> bool {
    let all = reading.all();
    let text = reading.message.text;
    let opens_bare = || {
        let first = all.at(all.skip(sentence.start, |token| {
            !token.is_content() && !token.is_auxiliary()
                || token.has(Class::Common) && token.forms() == 0
        }));
        first.forms() != 0
            || first.word.is_noun()
            || first.word.role.is_some()
            || all.at(sentence.start).word.is_noun()
    };
    match who {
        Who::Figure(index) => {
            let name = normalise::searchable(&text[mentions.figures[index].span.clone()]);
            let refers = |token: &Token| {
                token.among(&[
                    "he", "she", "him", "her", "his", "they", "them", "their", "we", "its", "it",
                    "there",
                ]) || token.is_content()
                    && name.split(' ').any(|part| {
                        normalise::searchable(&token.text).split(' ').any(|own| own == part)
                    })
            };
            all.any(sentence.clone(), refers) || opens_bare()
        }
        _ => {
            all.any(sentence.clone(), |token| {
                token.among(&["i", "me", "my", "mine", "we", "us", "our", "you", "your"])
                    || token
                        .word
                        .role
                        .is_some_and(|role| role.is_name || !role.predicate.is_kinship())
                    || token.has(Class::Work)
            }) || opens_bare()
        }
    }
}

/// `Ok(false)` if the words leave it in doubt, and an objection if they say otherwise.
pub fn bear_out(
    reading: &Reading,
    mentions: &Mentions,
    tokens: &Range<usize>,
    found: &Found,
    stance: Stance,
) -> Verdict<bool> {
    let all = reading.all();
    let lead = with_lead(reading, tokens);
    let sentence = reading.around(tokens);
    let has = |classes: &[Class]| all.any(lead.clone(), |token| token.word.is_any(classes));
    let says = |words: &[&str]| all.any(lead.clone(), |token| token.among(words));
    let is_negated = is_negated(all, &lead);
    let is_unreal = says(&["would", "could", "should"]) && !says(&["rather", "prefer"]);
    let is_denied = is_negated && stance == Stance::Holds;
    let is_cued = match found {
        Found::Relationship { .. } if is_denied => return Err(Objection::Negated),
        Found::Fact { statement, .. }
            if is_denied && !stem_set::of(statement).contains(stem_set::NOT) =>
        {
            return Err(Objection::Negated);
        }
        Found::Relationship { .. } | Found::Fact { .. } if is_unreal => {
            return Err(Objection::Hypothetical);
        }
        Found::Relationship { subject, predicate, object, .. } => {
            let is_over = || {
                is_negated
                    || has(&[
                        Class::Former,
                        Class::Leave,
                        Class::Resign,
                        Class::Dismiss,
                        Class::Untie,
                        Class::Cease,
                    ])
                    || all.any(lead.clone(), |token| {
                        token.is_form(form::PAST)
                            || token.among(&["old", "late"])
                            || object.is_none()
                            || token.word.role.is_some_and(|role| role.is_ended)
                    })
            };
            let names_role = tokens.clone().any(|at| {
                crate::english::role_at(all, at).is_some_and(|(role, words)| {
                    words.end <= tokens.end && role.predicate == *predicate
                })
            });
            (names_role || all.any(tokens.clone(), |token| cues_predicate(token, *predicate)))
                && !sides::is_reversed(all, tokens, *subject, *predicate, *object)
                && !sides::is_anothers_role(reading, mentions, tokens, found)
                && (stance == Stance::Holds || is_over())
                && found
                    .parties()
                    .into_iter()
                    .all(|who| is_present(reading, mentions, &sentence, who))
        }
        Found::Fact { subject, statement, .. } => {
            let is_over = is_negated
                || has(&[Class::Cease, Class::Former, Class::Leave, Class::Resign])
                || says(&["off", "up", "used", "instead"])
                || all.any(lead.clone(), |token| token.is_form(form::PAST));
            (stance == Stance::Holds || is_over)
                && is_drawn_from(reading, mentions, tokens, statement)
                && is_present(reading, mentions, &sentence, *subject)
        }
        Found::Commitment { description, act, .. } => {
            let verb = all.find(lead.clone(), |token| {
                token.word.is_any(&[Class::Promise, Class::Offer, Class::Ask, Class::Owe])
            });
            let is_refused = *act != Act::Request
                && !stem_set::of(description).contains(stem_set::NOT)
                && lead.clone().any(|at| {
                    all.at(at).among(&["will", "shall", "can"])
                        && all.at(at + 1).has(Class::Negation)
                });
            if verb.map_or(is_refused, |verb| self::is_negated(all, &(lead.start..verb))) {
                return Err(Objection::Negated);
            }
            let with_antecedent = match says(&["it", "them"]) && sentence.start > 0 {
                true => reading.around(&(sentence.start - 1..sentence.start)).start..sentence.end,
                false => sentence.clone(),
            };
            let is_cued = match act {
                Act::Promise => {
                    has(&[Class::Promise, Class::Owe])
                        || says(&["will", "would", "shall", "going"])
                        || is_ahead(reading, tokens)
                            && matches!(found, Found::Commitment { due: Some(_), .. })
                }
                Act::Offer => {
                    has(&[Class::Offer, Class::Inquiry])
                        || says(&["can", "could", "shall", "happy", "glad", "want", "like", "let"])
                }
                Act::Request => {
                    has(&[Class::Ask, Class::Want, Class::Say, Class::Modal])
                        || says(&["please", "kindly", "waiting"])
                        || all.at(tokens.start).is_form(form::BASE)
                }
            };
            is_cued
                && !sides::is_debt_reversed(all, &lead, found)
                && is_drawn_from(reading, mentions, &with_antecedent, description)
        }
        Found::Transition(Progress { state: CommitmentState::Completed, .. }) => {
            let is_sent = all.any(lead.clone(), |token| {
                token.has(Class::Deliver)
                    && token.is_form(form::PAST | form::PARTICIPLE)
                    && !["do", "finish", "complete", "get"].contains(&token.word.lemma)
            });
            let is_unsent = all.any(sentence.clone(), |token| token.has(Class::Draft)) && !is_sent;
            match () {
                () if is_unsent => return Err(Objection::Draft),
                () if is_negated => return Err(Objection::Negated),
                () => {
                    !has(&[Class::Partial, Class::Modal])
                        && (says(&["thanks", "thank", "here", "with"])
                            || all.any(lead.clone(), |token| {
                                token.is_form(form::PAST | form::PARTICIPLE)
                            }))
                }
            }
        }
        Found::Transition(_) => {
            is_negated
                || has(&[Class::Cancel, Class::Forget])
                || says(&["off", "out", "no", "dropped", "down", "keep"])
        }
        Found::Interaction { .. } => {
            // What follows the verb, such as what was decided, may be in any tense.
            let verb = all.find(lead.clone(), |token| {
                token.is_form(form::PAST | form::PARTICIPLE) && !token.is_auxiliary()
            });
            let before = lead.start..verb.unwrap_or(lead.end);
            if self::is_negated(all, &before) {
                return Err(Objection::Negated);
            }
            !all.any(before, |token| token.among(&["will", "going"]))
                && !verb
                    .is_some_and(|verb| sides::is_without_speaker(reading, mentions, verb, found))
                && (has(&[Class::Event, Class::Together])
                    || verb.is_some()
                    || says(&["had", "was"]))
        }
        Found::Distinct(_) => is_negated || says(&["different", "two", "separate", "another"]),
        Found::Alias { .. } => !is_negated,
        Found::Forget(_) => has(&[Class::Forget]) && !is_negated,
    };
    Ok(is_cued && reading.bar(tokens) != Some(Objection::NotEnglish))
}

/// Whether a claim stands in what someone else is said to have said.
pub fn is_hearsay(reading: &Reading, tokens: &Range<usize>, found: &Found) -> bool {
    let all = reading.all();
    let sentence = reading.around(tokens);
    let is_own_tie = all.any(tokens.clone(), |token| token.among(&["my", "our"]))
        && matches!(found, Found::Relationship { .. });
    let reports = |at: usize| {
        let token = all.at(at);
        token.among(&["apparently", "reportedly", "according", "heard"])
            || token.among(&["told", "said", "says", "tells", "mentioned", "claims"])
                && !all.before(at).is("i")
                && at > sentence.start
    };
    let part = (sentence.start..tokens.start)
        .rfind(|at| all.at(*at).among(&["but", ";", "so"]))
        .unwrap_or(sentence.start);
    matches!(found, Found::Fact { .. } | Found::Relationship { .. })
        && !is_own_tie
        && (part..tokens.start).any(reports)
}

pub fn is_ahead(reading: &Reading, tokens: &Range<usize>) -> bool {
    let all = reading.all();
    all.any(tokens.clone(), |token| {
        token.among(&["will", "going", "starts", "joins", "leaves", "moves"])
    }) || tokens.clone().any(|at| {
        all.at(at).is_form(form::GERUND) && all.before(at).among(&["is", "am", "are", "'s"])
    })
}

/// "Texted me the recipe", "took the dish over".
fn is_conveying(all: Tokens, words: Range<usize>) -> bool {
    let verb = all.at(words.start).word;
    let says = |some: &[&str]| all.any(words.clone(), |token| token.among(some));
    verb.meeting == Some(InteractionKind::Message) && !says(&["about", "to", "asking"])
        || verb.lemma == "take" && says(&["over", "round", "back"])
}

/// What a report of progress speaks of, for matching it with a commitment.
pub fn progress(
    reading: &Reading,
    tokens: &Range<usize>,
    state: CommitmentState,
    [debtor, beneficiary]: [Option<Who>; 2],
    involved: Vec<Who>,
) -> Progress {
    let all = reading.all();
    let is_cancelled = state == CommitmentState::Cancelled;
    let dates = reading.dates_in(tokens);
    let mut deeds = StemSet::new();
    let mut things = StemSet::new();
    let mut is_outright = is_cancelled;
    for at in tokens
        .clone()
        .filter(|at| !dates.iter().any(|date| date.range.contains(&(at - tokens.start))))
    {
        let token = all.at(at);
        let before = all.before(at);
        let is_thanked = token.is_form(form::GERUND) && before.is("for");
        let is_verb = token.is_form(form::PAST | form::PARTICIPLE)
            && !before.word.is_any(&[Class::Determiner, Class::Possessive])
            || is_thanked
            || is_cancelled && token.has(Class::Task) && !before.has(Class::Determiner);
        is_outright |= is_verb && token.has(Class::Deliver) && token.word.lemma != "get"
            || token.among(&["thanks", "thank"])
            || all.spell(at, "as promised")
            || (all.spell(at, "went to") || all.spell(at, "went out")) && debtor.is_none()
            || is_verb && is_conveying(all, at..tokens.end)
            || all.spell(at, "is with")
            || all.spell(at, "she would")
            || all.spell(at, "he would");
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
    // An introduction is made by introducing.
    if all.any(tokens.clone(), |token| {
        token.has(Class::Introduce) || token.among(&["intro", "introduction"])
    }) {
        things.extend(["intro", "introduce"].map(stem_set::stem));
        is_outright |= all.any(tokens.clone(), |token| token.among(&["introduced", "made"]));
    }
    is_outright |= debtor != Some(Who::Author) && all.any(tokens.clone(), |token| token.is("got"));
    let about = all.find(tokens.clone(), |token| token.among(&["about", "regarding"]));
    let topics = about
        .map(|at| stem_set::of(&reading.message.text[all.span(&(at..tokens.end))]))
        .unwrap_or_default();
    let pairs = tokens.clone().skip(1).filter(|at| {
        all.before(*at).shape == Shape::Lower && !all.before(*at).word.is_given_name()
    });
    let pairs =
        pairs.map(|at| [all.before(at), all.at(at)].map(|token| stem_set::stem(&token.text)));
    let compounds = pairs.filter(|pair| pair.iter().all(|stem| things.contains(stem))).collect();
    Progress { state, debtor, beneficiary, involved, topics, compounds, things, deeds, is_outright }
}

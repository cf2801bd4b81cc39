//! Decides whether the English words of a quote support a proposal. For example, a promise needs a
//! word such as "will" or "promised", and a completed commitment needs a verb in the past.

use std::ops::Range;

use kith_domain::{
    command::{Found, Objection, Progress, Stance, Who},
    record::{Act, CommitmentState, Predicate},
    stem_set,
};

use super::{
    Verdict,
    coverage::{is_drawn_from, is_present},
    direction,
    mentions::Mentions,
};
use crate::{
    lexicon::{Class, form},
    parsed::ParsedMessage,
    text::{
        roles::role_at,
        token::{Token, Tokens},
    },
};

/// Whether the quote supports a proposal. `Ok(false)` means that its words leave the proposal in
/// doubt, and an objection means that they deny it.
pub fn is_supported(
    parsed: &ParsedMessage,
    mentions: &Mentions,
    quote: &Range<usize>,
    found: &Found,
    stance: Stance,
) -> Verdict<bool> {
    let evidence = Evidence {
        parsed,
        mentions,
        found,
        stance,
        quote,
        extended: with_leading_words(parsed, quote),
        sentence: parsed.whole_sentences(quote),
    };
    Ok(evidence.supports_proposal()? && parsed.exclusion(quote) != Some(Objection::NotEnglish))
}

/// A proposal, and the words that it rests on.
struct Evidence<'a> {
    parsed: &'a ParsedMessage<'a>,
    mentions: &'a Mentions,
    found: &'a Found,
    stance: Stance,
    quote: &'a Range<usize>,
    /// The quote, with any "not" or auxiliary just before it.
    extended: Range<usize>,
    /// The whole sentences that the quote is in.
    sentence: Range<usize>,
}

impl Evidence<'_> {
    fn supports_proposal(&self) -> Verdict<bool> {
        let is_negated = self.is_negated();
        let is_unreal =
            self.has_word(&["would", "could", "should"]) && !self.has_word(&["rather", "prefer"]);
        let is_denied = is_negated && self.stance == Stance::Holds;
        Ok(match self.found {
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
                self.supports_relationship(*subject, *predicate, *object)
            }
            Found::Fact { subject, statement, .. } => self.supports_fact(*subject, statement),
            Found::Commitment { description, act, .. } => {
                self.supports_commitment(description, *act)?
            }
            Found::Transition(Progress { state: CommitmentState::Completed, .. }) => {
                self.supports_completion()?
            }
            Found::Transition(_) => {
                is_negated
                    || self.has_class(&[Class::Cancel, Class::Forget])
                    || self.has_word(&["off", "out", "no", "dropped", "down", "keep"])
            }
            Found::Interaction { .. } => self.supports_interaction()?,
            Found::Distinct(_) => {
                is_negated || self.has_word(&["different", "two", "separate", "another"])
            }
            Found::Alias { .. } => !is_negated,
            Found::Forget(_) => self.has_class(&[Class::Forget]) && !is_negated,
        })
    }

    fn has_class(&self, classes: &[Class]) -> bool {
        self.parsed.all().any(self.extended.clone(), |token| token.word.is_any(classes))
    }

    fn has_word(&self, words: &[&str]) -> bool {
        self.parsed.all().any(self.extended.clone(), |token| token.among(words))
    }

    fn is_negated(&self) -> bool {
        has_negation(self.parsed.all(), &self.extended)
    }

    /// The quote must have a word for the predicate, and the sentence must refer to both parties,
    /// in the right direction. An ended relationship also needs a sign of that, such as "former" or
    /// a past tense.
    fn supports_relationship(
        &self,
        subject: Who,
        predicate: Predicate,
        object: Option<Who>,
    ) -> bool {
        let Evidence { parsed, mentions, found, quote, .. } = *self;
        let tokens = parsed.all();
        let is_over = || {
            self.is_negated()
                || self.has_class(&[
                    Class::Former,
                    Class::Leave,
                    Class::Resign,
                    Class::Dismiss,
                    Class::Untie,
                    Class::Cease,
                ])
                || tokens.any(self.extended.clone(), |token| {
                    token.is_form(form::PAST)
                        || token.among(&["old", "late"])
                        || object.is_none()
                        || token.word.role.is_some_and(|role| role.is_ended)
                })
        };
        let names_role = quote.clone().any(|at| {
            role_at(tokens, at).is_some_and(|named| {
                named.words.end <= quote.end && named.role.predicate == predicate
            })
        });
        (names_role || tokens.any(quote.clone(), |token| indicates_predicate(token, predicate)))
            && !direction::is_reversed(tokens, quote, subject, predicate, object)
            && !direction::is_anothers_role(parsed, mentions, quote, found)
            && (self.stance == Stance::Holds || is_over())
            && found
                .parties()
                .into_iter()
                .all(|who| is_present(parsed, mentions, &self.sentence, who))
    }

    /// The statement must be made of the quote's words, and the sentence must refer to its subject.
    /// An ended fact also needs a sign of that, such as "no longer" or "used to".
    fn supports_fact(&self, subject: Who, statement: &str) -> bool {
        let Evidence { parsed, mentions, quote, .. } = *self;
        let tokens = parsed.all();
        let is_over = self.is_negated()
            || self.has_class(&[Class::Cease, Class::Former, Class::Leave, Class::Resign])
            || self.has_word(&["off", "up", "used", "instead"])
            || tokens.any(self.extended.clone(), |token| token.is_form(form::PAST));
        (self.stance == Stance::Holds || is_over)
            && is_drawn_from(parsed, mentions, quote, statement)
            && is_present(parsed, mentions, &self.sentence, subject)
    }

    /// The quote must have a word for the act, such as "will", "offered" or "please", and the
    /// description must be made of the sentence's words. "I didn't promise" and "I won't send it"
    /// deny a commitment.
    fn supports_commitment(&self, description: &str, act: Act) -> Verdict<bool> {
        let Evidence { parsed, mentions, found, quote, .. } = *self;
        let tokens = parsed.all();
        let sentence = &self.sentence;
        let verb = tokens.find(self.extended.clone(), |token| {
            token.word.is_any(&[Class::Promise, Class::Offer, Class::Ask, Class::Owe])
        });
        let is_refused = act != Act::Request
            && !stem_set::of(description).contains(stem_set::NOT)
            && self.extended.clone().any(|at| {
                tokens.at(at).among(&["will", "shall", "can"])
                    && tokens.at(at + 1).has(Class::Negation)
            });
        if verb.map_or(is_refused, |verb| has_negation(tokens, &(self.extended.start..verb))) {
            return Err(Objection::Negated);
        }
        // The description may spell out an "it" with words of the sentence before.
        let with_antecedent = match self.has_word(&["it", "them"]) && sentence.start > 0 {
            true => {
                parsed.whole_sentences(&(sentence.start - 1..sentence.start)).start..sentence.end
            }
            false => sentence.clone(),
        };
        let has_act_word = match act {
            Act::Promise => {
                self.has_class(&[Class::Promise, Class::Owe])
                    || self.has_word(&["will", "would", "shall", "going"])
                    || is_future(parsed, quote)
                        && matches!(found, Found::Commitment { due: Some(_), .. })
            }
            Act::Offer => {
                self.has_class(&[Class::Offer, Class::Inquiry])
                    || self.has_word(&[
                        "can", "could", "shall", "happy", "glad", "want", "like", "let",
                    ])
            }
            Act::Request => {
                self.has_class(&[Class::Ask, Class::Want, Class::Say, Class::Modal])
                    || self.has_word(&["please", "kindly", "waiting"])
                    || tokens.at(quote.start).is_form(form::BASE)
            }
        };
        Ok(has_act_word
            && !direction::is_debt_reversed(tokens, &self.extended, found)
            && is_drawn_from(parsed, mentions, &with_antecedent, description))
    }

    /// The quote must have a verb in the past, or thanks. "I drafted the report" and "I haven't
    /// sent it" deny a completion, and "finished half of it" leaves it in doubt.
    fn supports_completion(&self) -> Verdict<bool> {
        let tokens = self.parsed.all();
        let is_sent = tokens.any(self.extended.clone(), |token| {
            token.has(Class::Deliver)
                && token.is_form(form::PAST | form::PARTICIPLE)
                && !["do", "finish", "complete", "get"].contains(&token.word.lemma)
        });
        if !is_sent && tokens.any(self.sentence.clone(), |token| token.has(Class::Draft)) {
            return Err(Objection::Draft);
        }
        if self.is_negated() {
            return Err(Objection::Negated);
        }
        let is_past =
            tokens.any(self.extended.clone(), |token| token.is_form(form::PAST | form::PARTICIPLE));
        Ok(!self.has_class(&[Class::Partial, Class::Modal])
            && (self.has_word(&["thanks", "thank", "here", "with"]) || is_past))
    }

    /// The quote must tell of an event that is not in the future. "I didn't meet Ana" denies one.
    fn supports_interaction(&self) -> Verdict<bool> {
        let Evidence { parsed, mentions, found, .. } = *self;
        let tokens = parsed.all();
        // Only the words before the verb are checked. What follows it, such as what was decided,
        // may be in any tense.
        let verb = tokens.find(self.extended.clone(), |token| {
            token.is_form(form::PAST | form::PARTICIPLE) && !token.is_auxiliary()
        });
        let before = self.extended.start..verb.unwrap_or(self.extended.end);
        if has_negation(tokens, &before) {
            return Err(Objection::Negated);
        }
        Ok(!tokens.any(before, |token| token.among(&["will", "going"]))
            && !verb
                .is_some_and(|verb| direction::is_without_speaker(parsed, mentions, verb, found))
            && (self.has_class(&[Class::Event, Class::Together])
                || verb.is_some()
                || self.has_word(&["had", "was"])))
    }
}

/// Extends a quote backwards over auxiliaries, adverbs, possessives and negations, so that quoting
/// "my aunt" out of "is not my aunt" cannot hide the "not".
fn with_leading_words(parsed: &ParsedMessage, quote: &Range<usize>) -> Range<usize> {
    let tokens = parsed.all();
    let sentence = parsed.whole_sentences(quote);
    let is_lead = |token: &Token| {
        token.is_auxiliary()
            || token.word.is_any(&[Class::Negation, Class::Adverb, Class::Possessive])
            || token.among(&["no", "longer"])
    };
    (sentence.start..quote.start)
        .rfind(|at| !is_lead(tokens.at(*at)))
        .map_or(sentence.start, |at| at + 1)..quote.end
}

fn has_negation(tokens: Tokens, range: &Range<usize>) -> bool {
    range.clone().any(|at| tokens.at(at).has(Class::Negation) || tokens.spell(at, "no longer"))
}

/// Whether a word can state a predicate, as "sister" states `Sibling` and "joined" states
/// `Employment`.
fn indicates_predicate(token: &Token, predicate: Predicate) -> bool {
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

/// Whether a fact or a relationship is passed on from someone else, as in "Bo said Ana works at
/// Acme". The author's own relationship ("my sister") never is.
pub fn is_hearsay(parsed: &ParsedMessage, quote: &Range<usize>, found: &Found) -> bool {
    let tokens = parsed.all();
    let sentence = parsed.whole_sentences(quote);
    let is_own_relationship = tokens.any(quote.clone(), |token| token.among(&["my", "our"]))
        && matches!(found, Found::Relationship { .. });
    let reports = |at: usize| {
        let token = tokens.at(at);
        token.among(&["apparently", "reportedly", "according", "heard"])
            || token.among(&["told", "said", "says", "tells", "mentioned", "claims"])
                && !tokens.before(at).is("i")
                && at > sentence.start
    };
    let part = (sentence.start..quote.start)
        .rfind(|at| tokens.at(*at).among(&["but", ";", "so"]))
        .unwrap_or(sentence.start);
    matches!(found, Found::Fact { .. } | Found::Relationship { .. })
        && !is_own_relationship
        && (part..quote.start).any(reports)
}

/// Whether a quote is about the future: "will join", "starts", "is moving".
pub fn is_future(parsed: &ParsedMessage, quote: &Range<usize>) -> bool {
    let tokens = parsed.all();
    tokens.any(quote.clone(), |token| {
        token.among(&["will", "going", "starts", "joins", "leaves", "moves"])
    }) || quote.clone().any(|at| {
        tokens.at(at).is_form(form::GERUND) && tokens.before(at).among(&["is", "am", "are", "'s"])
    })
}

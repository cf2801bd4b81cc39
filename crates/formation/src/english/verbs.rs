//! Verb groups: the auxiliaries before a main verb, and the tense and voice that they give it.

use super::Sentence;
use super::clauses::{Clause, Tense, is_aside};
use crate::{
    lexicon::{Class, form},
    token::{Shape, Token},
};

/// A participle that tells of a state after "'s": "she's married", "he's based in Leeds".
fn is_state(token: &Token) -> bool {
    token.among(&[
        "married",
        "engaged",
        "based",
        "divorced",
        "separated",
        "employed",
        "done",
        "called",
        "named",
    ]) || token.word.is_any(&[Class::Trait, Class::Keen])
}

impl Sentence<'_> {
    /// Reads auxiliaries up to the main verb.
    pub(super) fn verb_group(&self, group: usize, mut at: usize) -> Clause {
        let tokens = self.tokens;
        let mut clause = self.plain(at);
        let first = tokens.at(at);
        // "Put" and "quit" are past unless a habit is plain.
        if first.is_form(form::PAST) && !(first.is("read") && group < at)
            || first.is_form(form::PARTICIPLE) && !first.is_form(form::BASE)
        {
            clause.tense = Tense::Past;
            clause.is_perfect = first.is("been");
        }
        loop {
            let token = tokens.at(at);
            let next = tokens.skip(at + 1, is_aside);
            let verb = tokens.at(next);
            let is_to = tokens.at(next).is("to")
                && self.phrase_at(next + 1).is_none()
                && tokens.at(next + 1).is_word();
            let is_participle = verb.is_form(form::PARTICIPLE) && verb.shape != Shape::Capital;
            let is_be = token.word.lemma == "be" || token.is("'s");
            at = match &*token.text {
                "would" if token.is_clitic && is_participle && !verb.is_form(form::BASE) => {
                    clause.tense = Tense::Past;
                    clause.is_perfect = true;
                    next
                }
                _ if token.has(Class::Modal)
                    && verb.is_word()
                    && (!token.is("need") || next > at + 1) =>
                {
                    clause.tense = if token.among(&["will", "shall", "would"]) {
                        Tense::Future
                    } else {
                        Tense::Possible
                    };
                    clause.modal = Some(at);
                    next
                }
                "going"
                    if is_to
                        && tokens.at(next + 1).is_form(form::BASE)
                        && !tokens.at(next + 1).among(&["work", "school"]) =>
                {
                    clause.tense =
                        if clause.tense == Tense::Past { Tense::Possible } else { Tense::Future };
                    clause.is_progressive = false;
                    next + 1
                }
                "am" if is_to && tokens.at(next + 1).is_form(form::BASE) => {
                    clause.tense = Tense::Future;
                    next + 1
                }
                "used" if is_to && !clause.is_passive => {
                    clause.tense = Tense::Present;
                    clause.has_ceased = true;
                    next + 1
                }
                "have" | "has" | "had" | "got" if is_to => {
                    clause.tense = Tense::Possible;
                    next + 1
                }
                "have" | "has" | "had" | "'s"
                    if is_participle && (!token.is("'s") || !is_state(verb)) =>
                {
                    let is_owning =
                        verb.is("got") && !tokens.at(next + 1).is_form(form::PARTICIPLE);
                    clause.is_perfect = !is_owning;
                    clause.tense = match clause.modal {
                        Some(_) => Tense::Possible,
                        None if is_owning => Tense::Present,
                        None => Tense::Past,
                    };
                    next
                }
                "do" | "does" | "did"
                    if next > at + 1 && verb.is_content()
                        || token.word.lemma == "do"
                            && verb.is_form(form::BASE)
                            && !verb.word.is_noun() =>
                {
                    next
                }
                _ if is_be && verb.is_form(form::GERUND) => {
                    clause.is_progressive = true;
                    clause.tense = if clause.is_perfect { Tense::Present } else { clause.tense };
                    next
                }
                _ if (is_be || token.word.lemma == "get")
                    && is_participle
                    && !verb.word.is_any(&[Class::Trait, Class::Keen]) =>
                {
                    clause.is_passive = true;
                    next
                }
                _ => break,
            };
        }
        clause.head = at;
        clause.verb =
            if tokens.at(at).is("'s") { crate::lexicon::word("is") } else { tokens.at(at).word };
        let end = if clause.is_copula() { tokens.skip(at + 1, is_aside) } else { at };
        clause.has_ceased |= (group..end).any(|at| tokens.spell(at, "no longer"));
        clause.is_negated =
            tokens.any(group..end, |token| token.has(Class::Negation) || token.is("no"));
        clause
    }
}

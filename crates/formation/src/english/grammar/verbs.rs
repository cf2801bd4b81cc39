//! Reads a verb group, such as "has not been working": its auxiliaries, its main verb, and the
//! tense and voice that they give the clause.

use crate::{
    english::{
        clause::{Clause, Tense, is_verb_modifier},
        sentence::Sentence,
    },
    lexicon::{self, Class, form},
    text::token::{Shape, Token},
};

/// Whether a participle names a state, so that an "'s" before it means "is" and not "has": "she's
/// married", "he's based in Leeds".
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
    /// Reads from the first verb at `at` to the main verb, and returns a clause with no subject
    /// yet. `group` is the index of any adverbs before the first verb.
    pub fn verb_group(&self, group: usize, mut at: usize) -> Clause {
        let tokens = self.tokens;
        let mut clause = self.blank_clause(at);
        let first = tokens.at(at);
        // A verb whose past looks like its base form, such as "put" or "quit", is taken as past.
        // "Read" after an adverb, as in "often read", is not.
        if first.is_form(form::PAST) && !(first.is("read") && group < at)
            || first.is_form(form::PARTICIPLE) && !first.is_form(form::BASE)
        {
            clause.tense = Tense::Past;
            clause.is_perfect = first.is("been");
        }
        while let Some(next) =
            self.modal_step(&mut clause, at).or_else(|| self.auxiliary_step(&mut clause, at))
        {
            at = next;
        }
        clause.head = at;
        clause.verb = if tokens.at(at).is("'s") { lexicon::word("is") } else { tokens.at(at).word };
        let end = if clause.is_copula() { tokens.skip(at + 1, is_verb_modifier) } else { at };
        clause.has_ceased |= (group..end).any(|at| tokens.spell(at, "no longer"));
        clause.is_negated =
            tokens.any(group..end, |token| token.has(Class::Negation) || token.is("no"));
        clause
    }

    /// Whether a token is "to" before a word that is not a person, as in "going to call".
    fn is_infinitive_to(&self, at: usize) -> bool {
        self.tokens.at(at).is("to")
            && self.phrase_at(at + 1).is_none()
            && self.tokens.at(at + 1).is_word()
    }

    /// If the token at `at` is a modal or works like one ("going to", "used to", "have to"), sets
    /// the clause's tense and returns the index of the next verb.
    fn modal_step(&self, clause: &mut Clause, at: usize) -> Option<usize> {
        let tokens = self.tokens;
        let token = tokens.at(at);
        let next = tokens.skip(at + 1, is_verb_modifier);
        let verb = tokens.at(next);
        let is_to = self.is_infinitive_to(next);
        let is_participle = verb.is_form(form::PARTICIPLE) && verb.shape != Shape::Capital;
        Some(match &*token.text {
            // In "she'd gone", "'d" is "had".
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
            _ => return None,
        })
    }

    /// If the token at `at` is "have", "do", "be" or "get" before another verb, marks the clause as
    /// perfect, progressive or passive as that requires, and returns the index of the other verb.
    fn auxiliary_step(&self, clause: &mut Clause, at: usize) -> Option<usize> {
        let tokens = self.tokens;
        let token = tokens.at(at);
        let next = tokens.skip(at + 1, is_verb_modifier);
        let verb = tokens.at(next);
        let is_participle = verb.is_form(form::PARTICIPLE) && verb.shape != Shape::Capital;
        let is_be = token.word.lemma == "be" || token.is("'s");
        Some(match &*token.text {
            "have" | "has" | "had" | "'s"
                if is_participle && (!token.is("'s") || !is_state(verb)) =>
            {
                // "Has got a dog" is in the present.
                let is_owning = verb.is("got") && !tokens.at(next + 1).is_form(form::PARTICIPLE);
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
            _ => return None,
        })
    }
}

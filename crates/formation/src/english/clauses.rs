//! Clauses: each finite verb with its subject, tense, polarity and reach.

use std::ops::Range;

use super::subjects::Lead;
use super::{Sentence, cast::Ref};
use crate::{
    lexicon::{Class, Word, form},
    token::{Shape, Token},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tense {
    Present,
    /// The simple past, or a perfect.
    Past,
    /// "Will", "going to", and the "would" of reported speech.
    Future,
    /// Any other modal: nothing is said to be so.
    Possible,
    Imperative,
}

#[derive(Clone, Debug)]
pub struct Clause {
    /// From its subject, or a date before that, to the next clause.
    pub range: Range<usize>,
    /// Where a quote of it begins.
    pub core: usize,
    /// Empty if the subject is a thing, or there is none.
    pub subject: Vec<Ref>,
    pub is_we: bool,
    /// The subject is left out, and may not be the author.
    pub is_guessed: bool,
    /// The first word of the verb group, and its main verb.
    pub group: usize,
    pub head: usize,
    pub verb: &'static Word,
    pub tense: Tense,
    pub modal: Option<usize>,
    pub is_perfect: bool,
    pub is_progressive: bool,
    pub is_passive: bool,
    pub is_negated: bool,
    /// "No longer", "not any more" or "used to".
    pub has_ceased: bool,
    /// It has no verb, and `head` is the place before its words.
    pub is_aside: bool,
    /// The clause whose verb introduces this one, as "said" does.
    pub parent: Option<usize>,
}

impl Clause {
    pub fn is(&self, class: Class) -> bool {
        self.verb.is(class)
    }

    pub fn is_copula(&self) -> bool {
        self.verb.lemma == "be"
    }

    /// Whether it tells of something that took place.
    pub fn happened(&self) -> bool {
        self.tense == Tense::Past && !self.is_negated && !self.has_ceased
    }

    pub fn rest(&self) -> Range<usize> {
        self.head + 1..self.range.end
    }
}

pub(super) fn is_aside(token: &Token) -> bool {
    token.word.is_any(&[Class::Adverb, Class::Negation]) || token.among(&["no", "longer"])
}

impl Sentence<'_> {
    pub(super) fn clauses(&self) -> Vec<Clause> {
        let mut clauses = Vec::<Clause>::new();
        let mut at = 0;
        while at < self.length() {
            let skipped = self
                .phrase_at(at)
                .map(|phrase| phrase.range.end)
                .or(self.date_at(at).map(|date| date.range.end));
            match skipped.is_none().then(|| self.clause_at(at, &clauses)).flatten() {
                Some(clause) => {
                    at = clause.head + 1;
                    clauses.push(clause);
                }
                None => at = skipped.unwrap_or(at + 1),
            }
        }
        for index in 0..clauses.len() {
            let mut end = clauses
                .get(index + 1)
                .map_or(self.length(), |next| next.range.start)
                .max(clauses[index].head + 1);
            let is_joint = |token: &Token| {
                token.is_break()
                    || token.word.is_any(&[Class::Conjunction, Class::Subordinator, Class::Filler])
                        && !token.word.is_noun()
            };
            while end > clauses[index].head + 1
                && is_joint(self.tokens.before(end))
                && !self.tokens.before(end).is(")")
            {
                end -= 1;
            }
            let clause = &mut clauses[index];
            clause.range.end = end;
            clause.has_ceased |= clause.is_negated
                && (clause.group..end).any(|at| {
                    self.tokens.at(at).is("anymore")
                        || self.tokens.spell(at, "any more")
                        || self.tokens.spell(at, "any longer")
                });
        }
        // What an aside says of someone is read like "is".
        let asides = self.phrases.iter().filter_map(|phrase| Some((phrase, phrase.aside.clone()?)));
        let asides = asides.map(|(phrase, words)| Clause {
            range: phrase.range.start..words.end,
            core: phrase.core.min(words.start),
            subject: phrase.who.clone(),
            verb: crate::lexicon::word("is"),
            is_aside: true,
            ..self.plain(words.start.saturating_sub(1))
        });
        clauses.into_iter().chain(asides).collect()
    }

    pub(super) fn plain(&self, at: usize) -> Clause {
        Clause {
            range: at..at,
            core: at,
            subject: Vec::new(),
            is_we: false,
            is_guessed: false,
            group: at,
            head: at,
            verb: self.tokens.at(at).word,
            tense: Tense::Present,
            modal: None,
            is_perfect: false,
            is_progressive: false,
            is_passive: false,
            is_negated: false,
            has_ceased: false,
            is_aside: false,
            parent: None,
        }
    }

    fn clause_at(&self, at: usize, earlier: &[Clause]) -> Option<Clause> {
        let tokens = self.tokens;
        let token = self.tokens.at(at);
        let floor = earlier.last().map_or(0, |last| last.head + 1);
        let mut group = at;
        while group > floor && is_aside(tokens.before(group)) {
            group -= 1;
        }
        if !token.is_word() && !token.is("'s")
            || token.is("longer")
            || token.word.is_grammar() && !token.is_auxiliary() && !token.among(&["like", "need"])
        {
            return None;
        }
        let mut clause = Clause { group, ..self.verb_group(group, at) };
        if clause.verb.lemma == "give"
            && (at + 2..at + 5).any(|word| {
                tokens.at(word).is("word") && tokens.before(word).has(Class::Possessive)
            })
        {
            clause.verb = crate::lexicon::word("promised");
        }
        let lead = self.lead(group, at, earlier)?;
        let mut start = group;
        let previous = earlier.last();
        match lead {
            Lead::People(people, first, core) => {
                clause.subject = people;
                start = first;
                clause.core = core;
                clause.is_we = tokens.at(first).is("we");
            }
            Lead::Shared(people) => {
                clause.subject = people;
                clause.core = group;
                (clause.is_we, clause.is_guessed) =
                    previous.map_or((false, false), |last| (last.is_we, last.is_guessed));
                // "She is a nurse and studying law".
                clause.is_progressive |= token.is_form(form::GERUND);
                clause.is_passive |=
                    token.has(Class::Dwell) && token.is("based") || token.is("born");
            }
            // "Called today. Said he'd help" is of whoever called.
            Lead::Dropped
                if clause.verb.lemma == "say"
                    && tokens.at(clause.head + 1).among(&["he", "she"])
                    && matches!(self.discourse.subject[..], [Ref::Entity(_)]) =>
            {
                clause.subject = self.discourse.subject.clone();
                clause.core = group;
            }
            Lead::Purpose(people) => {
                clause.subject = people;
                clause.core = group;
                clause.tense = Tense::Past;
                start -= usize::from(tokens.before(start).is("to"));
            }
            Lead::Dropped => {
                clause.subject = vec![Ref::Author];
                clause.core = group;
                let is_of_another = self
                    .discourse
                    .subject
                    .iter()
                    .chain(previous.iter().flat_map(|last| &last.subject))
                    .any(|who| *who != Ref::Author);
                clause.is_guessed = is_of_another && !token.is("am");
                clause.is_progressive |= token.is_form(form::GERUND);
                clause.is_passive |= token.among(&["based", "born"]);
            }
            Lead::Thing(first) => (start, clause.core) = (first, first),
            Lead::Imperative => (clause.tense, clause.core) = (Tense::Imperative, group),
        }
        // A date before the subject is this clause's, unless it closes the last one.
        let fronted = self
            .date_at(start.wrapping_sub(1 + usize::from(tokens.before(start).is(","))))
            .map(|date| date.range.start);
        let fronted = fronted.map(|first| {
            (floor..first)
                .rfind(|at| !tokens.at(*at).has(Class::Preposition))
                .map_or(floor.min(first), |last| last + 1)
        });
        start = fronted
            .filter(|first| *first >= floor && (earlier.is_empty() || self.is_boundary(*first)))
            .unwrap_or(start);
        clause.parent =
            previous.filter(|last| self.introduces(last, start)).map(|_| earlier.len() - 1);
        clause.range = if earlier.is_empty() { 0 } else { start }..at;
        Some(clause)
    }

    /// Whether nothing but a listener, a date or "that" stands between a verb of saying and a token.
    fn introduces(&self, clause: &Clause, start: usize) -> bool {
        let mut at = clause.head + 1;
        while at < start {
            let token = self.tokens.at(at);
            at = match self
                .people_at(at, start)
                .map(|(_, end)| end)
                .or(self.date_at(at).map(|date| date.range.end))
            {
                Some(end) => end,
                None if token.among(&["that", "if", "whether", "to", "say", "on"])
                    || clause.is(Class::Promise)
                        && (token.has(Class::Possessive) || token.is("word"))
                    || token.has(Class::Adverb) =>
                {
                    at + 1
                }
                None => return false,
            };
        }
        clause.verb.is_any(&[Class::Say, Class::Promise, Class::Offer, Class::Ask, Class::Know])
            || clause.verb.joint.is_some() && clause.is(Class::Together)
    }

    pub(super) fn is_boundary(&self, at: usize) -> bool {
        let before = self.tokens.before(at);
        at == 0
            || before.is_break()
            || before.word.is_any(&[Class::Conjunction, Class::Filler])
            || self.tokens.at(at).starts_line && self.tokens.at(at).shape == Shape::Capital
    }
}

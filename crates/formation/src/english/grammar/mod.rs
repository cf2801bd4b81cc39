//! Splits a sentence into clauses, one for each finite verb.

mod clause_dates;
mod complements;
mod subjects;
mod verbs;

use self::subjects::Subject;
use super::{
    clause::{Clause, Tense, is_verb_modifier},
    entities::Referent,
    sentence::Sentence,
};
use crate::{
    lexicon::{self, Class, form},
    text::token::{Shape, Token},
};

impl Sentence<'_> {
    /// The clauses of the sentence in order, followed by one for each aside such as "Ana, a nurse".
    pub fn clauses(&self) -> Vec<Clause> {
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
        // Each clause ends where the next begins, without the commas and conjunctions between them.
        for index in 0..clauses.len() {
            let mut end = clauses
                .get(index + 1)
                .map_or(self.length(), |next| next.range.start)
                .max(clauses[index].head + 1);
            let is_connector = |token: &Token| {
                token.is_break()
                    || token.word.is_any(&[Class::Conjunction, Class::Subordinator, Class::Filler])
                        && !token.word.is_noun()
            };
            while end > clauses[index].head + 1
                && is_connector(self.tokens.before(end))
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
        // An aside is read as if it had "is": "Ana, a nurse" as "Ana is a nurse".
        let asides = self.phrases.iter().filter_map(|phrase| Some((phrase, phrase.aside.clone()?)));
        let asides = asides.map(|(phrase, words)| Clause {
            range: phrase.range.start..words.end,
            core: phrase.core.min(words.start),
            subject: phrase.who.clone(),
            verb: lexicon::word("is"),
            is_aside: true,
            ..self.blank_clause(words.start.saturating_sub(1))
        });
        clauses.into_iter().chain(asides).collect()
    }

    /// A clause in the present tense whose verb is at a token, with nothing else known yet.
    pub fn blank_clause(&self, at: usize) -> Clause {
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

    /// The clause whose first verb is at a token, if that is a finite verb. Its end is set later.
    fn clause_at(&self, at: usize, earlier: &[Clause]) -> Option<Clause> {
        let tokens = self.tokens;
        let token = self.tokens.at(at);
        let floor = earlier.last().map_or(0, |last| last.head + 1);
        let mut group = at;
        while group > floor && is_verb_modifier(tokens.before(group)) {
            group -= 1;
        }
        if !token.is_word() && !token.is("'s")
            || token.is("longer")
            || token.word.is_grammar() && !token.is_auxiliary() && !token.among(&["like", "need"])
        {
            return None;
        }
        let mut clause = Clause { group, ..self.verb_group(group, at) };
        // "Gave me her word" means "promised me".
        if clause.verb.lemma == "give"
            && (at + 2..at + 5).any(|word| {
                tokens.at(word).is("word") && tokens.before(word).has(Class::Possessive)
            })
        {
            clause.verb = lexicon::word("promised");
        }
        let subject = self.subject_of(group, at, earlier)?;
        let previous = earlier.last();
        let mut start = self.set_subject(&mut clause, subject, at, previous);
        // A date just before the subject belongs to this clause, unless it is the end of the one
        // before.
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

    /// Gives a clause its subject, and returns the index at which the subject begins. `at` is the
    /// clause's first verb.
    fn set_subject(
        &self,
        clause: &mut Clause,
        subject: Subject,
        at: usize,
        previous: Option<&Clause>,
    ) -> usize {
        let tokens = self.tokens;
        let token = tokens.at(at);
        let group = clause.group;
        let mut start = group;
        clause.core = group;
        match subject {
            Subject::People { people, start: first, core } => {
                clause.subject = people;
                start = first;
                clause.core = core;
                clause.is_we = tokens.at(first).is("we");
            }
            Subject::Shared(people) => {
                clause.subject = people;
                clause.is_we = previous.is_some_and(|last| last.is_we);
                clause.is_guessed = previous.is_some_and(|last| last.is_guessed);
                // In "she is a nurse and studying law", the second verb shares the "is" too.
                clause.is_progressive |= token.is_form(form::GERUND);
                clause.is_passive |=
                    token.has(Class::Dwell) && token.is("based") || token.is("born");
            }
            // In "Bo called today. Said he'd help", the one who said it is Bo.
            Subject::Dropped
                if clause.verb.lemma == "say"
                    && tokens.at(clause.head + 1).among(&["he", "she"])
                    && matches!(self.discourse.subject[..], [Referent::Entity(_)]) =>
            {
                clause.subject = self.discourse.subject.clone();
            }
            Subject::Purpose(people) => {
                clause.subject = people;
                clause.tense = Tense::Past;
                start -= usize::from(tokens.before(start).is("to"));
            }
            Subject::Dropped => {
                clause.subject = vec![Referent::Author];
                let is_of_another = self
                    .discourse
                    .subject
                    .iter()
                    .chain(previous.iter().flat_map(|last| &last.subject))
                    .any(|who| *who != Referent::Author);
                clause.is_guessed = is_of_another && !token.is("am");
                clause.is_progressive |= token.is_form(form::GERUND);
                clause.is_passive |= token.among(&["based", "born"]);
            }
            Subject::Thing(first) => {
                start = first;
                clause.core = first;
            }
            Subject::Imperative => clause.tense = Tense::Imperative,
        }
        start
    }

    /// Whether a clause introduces the one that begins at `start`, as in "Ana told me yesterday
    /// that she'd call". Its verb must be one such as "say", "know" or "agree", with only a
    /// listener, a date or a word such as "that" after it.
    fn introduces(&self, clause: &Clause, start: usize) -> bool {
        let mut at = clause.head + 1;
        while at < start {
            let token = self.tokens.at(at);
            at = match self
                .people_at(at, start)
                .map(|list| list.end)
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

    /// Whether a clause can begin at a token: at the start, or after punctuation, a conjunction or
    /// a filler, or at a capital on a new line.
    pub fn is_boundary(&self, at: usize) -> bool {
        let before = self.tokens.before(at);
        at == 0
            || before.is_break()
            || before.word.is_any(&[Class::Conjunction, Class::Filler])
            || self.tokens.at(at).starts_line && self.tokens.at(at).shape == Shape::Capital
    }
}

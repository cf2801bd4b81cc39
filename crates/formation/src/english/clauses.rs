//! Clauses: each finite verb with its subject, tense, polarity and reach.

use std::ops::Range;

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

fn is_aside(token: &Token) -> bool {
    token.word.is_any(&[Class::Adverb, Class::Negation]) || token.among(&["no", "longer"])
}

enum Lead {
    People(Vec<Ref>, usize, usize),
    /// Left out: the subject of the clause before, or the author.
    Shared(Vec<Ref>),
    Dropped,
    /// What a call or a message was for: "rang to say", "texted asking".
    Purpose(Vec<Ref>),
    Thing(usize),
    Imperative,
}

impl Sentence<'_> {
    pub(super) fn clauses(&self) -> Vec<Clause> {
        let (mut clauses, mut at) = (Vec::<Clause>::new(), 0);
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

    fn plain(&self, at: usize) -> Clause {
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
        let (tokens, token) = (self.tokens, self.tokens.at(at));
        let floor = earlier.last().map_or(0, |last| last.head + 1);
        let mut group = at;
        while group > floor && is_aside(tokens.before(group)) {
            group -= 1;
        }
        if !token.is_word() && !token.is("'s")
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
        let (mut start, previous) = (group, earlier.last());
        match lead {
            Lead::People(people, first, core) => {
                (clause.subject, start, clause.core) = (people, first, core);
                clause.is_we = tokens.at(first).is("we");
            }
            Lead::Shared(people) => {
                (clause.subject, clause.core) = (people, group);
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
                (clause.subject, clause.core) = (self.discourse.subject.clone(), group);
            }
            Lead::Purpose(people) => {
                (clause.subject, clause.core, clause.tense) = (people, group, Tense::Past);
                start -= usize::from(tokens.before(start).is("to"));
            }
            Lead::Dropped => {
                (clause.subject, clause.core) = (vec![Ref::Author], group);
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

    fn is_boundary(&self, at: usize) -> bool {
        let before = self.tokens.before(at);
        at == 0
            || before.is_break()
            || before.word.is_any(&[Class::Conjunction, Class::Filler])
            || self.tokens.at(at).starts_line && self.tokens.at(at).shape == Shape::Capital
    }

    /// What stands before a verb, if it is a finite one.
    fn lead(&self, group: usize, at: usize, earlier: &[Clause]) -> Option<Lead> {
        let (tokens, token, previous) = (self.tokens, self.tokens.at(at), earlier.last());
        let is_auxiliary = token.is_auxiliary()
            && !token.among(&["be", "being", "having", "doing", "done"])
            || token.is("'s")
            || tokens.spell(at, "need not");
        let is_relative = tokens.before(group).is("who");
        let edge = if is_relative {
            group
                - 1
                - usize::from(
                    tokens.before(group - 1).is(",")
                        && !self.phrases.iter().any(|phrase| phrase.range.end == group - 1),
                )
        } else {
            group
        };
        if let Some(index) = self.phrases.iter().position(|phrase| phrase.range.end == edge) {
            if is_relative {
                return Some(Lead::People(self.phrases[index].who.clone(), group - 1, group - 1));
            } else if let Some(lead) = self.subject(index, at, is_auxiliary, previous) {
                return Some(lead);
            }
        }
        // After "Ana, whom I mentor," the verb is Ana's.
        let opener =
            (0..group.saturating_sub(1)).rfind(|at| tokens.at(*at).is(",")).filter(|comma| {
                tokens.before(group).is(",")
                    && tokens.at(comma + 1).among(&["who", "whom", "whose"])
            });
        let outer = opener.and_then(|comma| {
            self.phrases.iter().find(|phrase| {
                [comma, comma + 1].contains(&phrase.range.end) && phrase.range.start == 0
            })
        });
        if let Some(outer) =
            outer.filter(|_| is_auxiliary || token.is_form(form::THIRD | form::PAST))
        {
            return Some(Lead::Shared(outer.who.clone()));
        }
        // "Born in Oslo, my father…".
        let main = tokens
            .find(at..self.length(), |token| token.is(","))
            .and_then(|comma| self.phrase_at(comma + 1));
        if let Some(main) = main.filter(|main| {
            group == 0
                && !token.is_form(form::PAST | form::GERUND | form::BASE)
                && token.is_form(form::PARTICIPLE)
                && self.verb_follows(main.range.end)
        }) {
            return Some(Lead::Shared(main.who.clone()));
        }
        let is_purpose = (token.is_form(form::GERUND)
            || token.is_form(form::BASE) && tokens.before(at).is("to"))
            && (token.word.is_any(&[Class::Ask, Class::Offer, Class::Promise, Class::Cancel])
                || ["say", "tell"].contains(&token.word.lemma));
        if let Some(call) = previous.filter(|last| {
            is_purpose
                && last.happened()
                && (last.verb.meeting.is_some() || last.verb.lemma == "write")
        }) {
            return Some(Lead::Purpose(call.subject.clone()));
        }
        let undated = self.date_at(group.wrapping_sub(1)).map_or(group, |date| date.range.start);
        let is_past = token.is_form(form::PAST);
        if self.is_boundary(group) || undated == 0 {
            let is_joined = tokens.before(group).among(&["and", "but", ",", "then", "&"]);
            let is_finite = |last: &&Clause| {
                is_auxiliary
                    || is_past && last.tense != Tense::Future
                    || token.is_form(form::THIRD)
                        && last.tense != Tense::Future
                        && (!token.word.is_noun()
                            || token.word.is_any(&[
                                Class::Work,
                                Class::Dwell,
                                Class::Habit,
                                Class::AnswerTo,
                            ]) && group + 1 < self.length()
                                && !tokens.at(at + 1).is_break())
                    || token.is_form(form::BASE)
                        && last.subject == [Ref::Author]
                        && last.tense == Tense::Present
                        && token.word.is_any(&[
                            Class::Like,
                            Class::Dwell,
                            Class::Work,
                            Class::AnswerTo,
                            Class::Owe,
                        ])
                    || token.is_form(form::GERUND)
                        && (last.is_copula() || last.is_progressive)
                        && tokens.before(group).is("and")
            };
            // After "said I'd go", "and left" goes on from "said".
            let root = previous.map(|last| {
                last.parent
                    .filter(|_| is_past && last.tense == Tense::Future)
                    .map_or(last, |parent| &earlier[parent])
            });
            if let Some(last) = root.filter(|last| is_joined && !last.subject.is_empty()) {
                return Some(last).filter(is_finite).map(|last| Lead::Shared(last.subject.clone()));
            }
            let is_stative = token.word.is_any(&[Class::Like, Class::Dwell, Class::Owe])
                && !token.is("like")
                || token.has(Class::Work) && tokens.at(at + 1).among(&["at", "for"]);
            let is_noun = self.verb_follows(at + 1)
                && !is_auxiliary
                && !token.is("got")
                && !tokens.at(at + 1).word.is_noun()
                && self.phrase_at(at + 1).is_none();
            return match () {
                () if is_noun || token.is("'s") || token.is("done") => None,
                () if token.is_form(form::THIRD) => {
                    let about = self.only_other().filter(|_| {
                        earlier.is_empty()
                            && (is_stative
                                || token.word.is_any(&[Class::Habit, Class::Work])
                                || token.is("has"))
                    });
                    about.map(|who| Lead::Shared(vec![who]))
                }
                () if is_past
                    || token.is_form(form::GERUND | form::PARTICIPLE)
                    || is_stative
                    || is_auxiliary && !token.is("do") =>
                {
                    Some(Lead::Dropped)
                }
                () => (token.is_form(form::BASE) && (previous.is_none() || !is_joined))
                    .then_some(Lead::Imperative),
            };
        }
        let before = tokens.before(group);
        let is_headed = before.is_content()
            || before.among(&["it", "that", "this", "there", "everything", "which", "one"]);
        let floor = previous.map_or(0, |last| last.head + 1);
        let first = (floor..group)
            .rfind(|at| self.is_boundary(*at) || tokens.before(*at).has(Class::Subordinator));
        let is_verb = is_auxiliary
            && !(token.is("'s")
                && before.is_content()
                && !tokens.at(at + 1).is_form(form::PARTICIPLE))
            || (is_past
                || token.is("done")
                || before.has(Class::Birthday) && token.is_form(form::THIRD))
                && first.is_some();
        (is_headed && is_verb && group > floor).then(|| {
            Lead::Thing(
                first.unwrap_or(
                    (floor..group)
                        .rfind(|at| {
                            tokens.at(*at).word.is_any(&[
                                Class::Determiner,
                                Class::Possessive,
                                Class::Pronoun,
                            ])
                        })
                        .unwrap_or(group - 1),
                ),
            )
        })
    }

    /// Whether a phrase is the subject of the verb after it.
    fn subject(
        &self,
        index: usize,
        at: usize,
        is_auxiliary: bool,
        previous: Option<&Clause>,
    ) -> Option<Lead> {
        let (phrase, token) = (&self.phrases[index], self.tokens.at(at));
        let (mut people, mut first) = self.group_ending(index);
        if token.is_form(form::THIRD) && !token.is_form(form::BASE | form::PAST) {
            (people, first) = (phrase.who.clone(), phrase.range.start);
        }
        let (word, before) = (self.tokens.at(phrase.range.start), self.tokens.before(first));
        let is_nominative = word.among(&["i", "we", "he", "she", "they"]);
        let is_plural = people.len() > 1 || word.among(&["i", "we", "you", "they"]);
        let is_third = token.is_form(form::THIRD)
            || token.text.ends_with('s')
                && token.shape == Shape::Lower
                && !token.word.is_ordinary()
                && !before.has(Class::Determiner);
        let agrees = is_auxiliary
            || token.is_form(form::PAST)
            || if is_plural {
                token.is_form(form::BASE) || is_nominative && token.is_content()
            } else {
                is_third
            };
        let is_accusative = word.among(&["me", "us", "him", "her", "them"])
            && phrase.range.len() == 1
            && first == phrase.range.start;
        let is_governed = before.has(Class::Preposition) && !before.has(Class::Subordinator)
            || previous.is_some_and(|last| {
                last.head + 1 == first
                    && !(last.verb.is_any(&[Class::Know, Class::Doubt])
                        || last.is(Class::Say)
                            && (last.verb.lemma != "tell" && is_auxiliary
                                || ["say", "hear", "learn", "mention"].contains(&last.verb.lemma)))
            });
        let is_owned = before.word.is_any(&[Class::Determiner]) && !before.is("that")
            || word.is("the") && phrase.range.len() == 2 && !self.is_sure(&people);
        let is_free = is_nominative
            || !is_owned
                && !is_accusative
                && !is_governed
                && !phrase.is_predicate
                && !before.is_auxiliary();
        (agrees && is_free && !phrase.is_possessor).then(|| {
            Lead::People(people.clone(), first, if people.len() > 1 { first } else { phrase.core })
        })
    }

    /// Reads auxiliaries up to the main verb.
    fn verb_group(&self, group: usize, mut at: usize) -> Clause {
        let (tokens, mut clause) = (self.tokens, self.plain(at));
        let first = tokens.at(at);
        // "Put" and "quit" are past unless a habit is plain.
        if first.is_form(form::PAST) && !(first.is("read") && group < at)
            || first.is_form(form::PARTICIPLE) && !first.is_form(form::BASE)
        {
            (clause.tense, clause.is_perfect) = (Tense::Past, first.is("been"));
        }
        loop {
            let (token, next) = (tokens.at(at), tokens.skip(at + 1, is_aside));
            let (verb, is_to) = (
                tokens.at(next),
                tokens.at(next).is("to")
                    && self.phrase_at(next + 1).is_none()
                    && tokens.at(next + 1).is_word(),
            );
            let is_participle = verb.is_form(form::PARTICIPLE) && verb.shape != Shape::Capital;
            let is_be = token.word.lemma == "be" || token.is("'s");
            at = match &*token.text {
                "would" if token.is_clitic && is_participle && !verb.is_form(form::BASE) => {
                    (clause.tense, clause.is_perfect) = (Tense::Past, true);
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
                    (clause.tense, clause.is_progressive) = (
                        if clause.tense == Tense::Past { Tense::Possible } else { Tense::Future },
                        false,
                    );
                    next + 1
                }
                "am" if is_to && tokens.at(next + 1).is_form(form::BASE) => {
                    clause.tense = Tense::Future;
                    next + 1
                }
                "used" if is_to && !clause.is_passive => {
                    (clause.tense, clause.has_ceased) = (Tense::Present, true);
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
        (clause.head, clause.verb) = (
            at,
            if tokens.at(at).is("'s") { crate::lexicon::word("is") } else { tokens.at(at).word },
        );
        let end = if clause.is_copula() { tokens.skip(at + 1, is_aside) } else { at };
        clause.has_ceased |= (group..end).any(|at| tokens.spell(at, "no longer"));
        clause.is_negated =
            tokens.any(group..end, |token| token.has(Class::Negation) || token.is("no"));
        clause
    }
}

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

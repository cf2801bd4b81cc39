//! Which clauses state a lasting fact, and of what sort.

use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{
    dates::{self},
    lexicon::{Class, form},
    token::Shape,
};

const OLDEST: i64 = 110;

/// What sort of fact a clause states.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Taste,
    Home,
    Birthplace,
    Age,
    /// Said only of people.
    Personal,
    /// Said of things too.
    Other,
}

impl Sentence<'_> {
    /// Whether the words from `at` on name something, and do not just point at it.
    pub(super) fn is_contentful(&self, at: usize, end: usize) -> bool {
        let at =
            self.tokens.skip(at, |token| token.has(Class::Adverb) || token.has(Class::Preposition));
        let (first, is_person) = (
            self.tokens.at(at),
            self.people_at(at, end).is_some_and(|(people, _)| self.is_sure(&people)),
        );
        let points = first.has(Class::Pronoun) && !first.among(&["anything", "everything"])
            || first.has(Class::QuestionWord)
            || first.is("your");
        let is_vague = self.tokens.any(at..at + 2, |token| {
            token.among(&[
                "idea",
                "sound",
                "look",
                "way",
                "plan",
                "suggestion",
                "same",
                "latter",
                "first",
                "second",
                "version",
                "option",
            ])
        });
        !points
            && !is_person
            && !is_vague
            && (at..end).any(|at| self.tokens.at(at).is_content() && self.date_at(at).is_none())
    }

    fn is_placed(&self, at: usize, end: usize) -> bool {
        let is_place = |at: usize| {
            let token = self.tokens.at(at);
            self.date_at(at).is_none()
                && (token.has(Class::Place)
                    || token.among(&["alone", "abroad", "nearby"])
                    || token.is_word()
                        && !token.word.is_grammar()
                        && (token.shape != Shape::Lower || !token.word.is_ordinary()))
        };
        (at..end).any(is_place)
            && self.people_after(at..end, &["to"]).is_none_or(|(people, _)| !self.is_sure(&people))
    }

    fn state(&self, clause: &Clause, at: usize, end: usize) -> Option<Sort> {
        let (tokens, first) = (self.tokens, self.tokens.at(at));
        let near = at..end.min(at + 4);
        let roughly = usize::from(first.among(&["nearly", "almost", "about", "over"]));
        let is_age = dates::cardinal(tokens, at + roughly).is_some_and(|(age, next)| {
            age <= OLDEST
                && self.date_at(at).is_none()
                && (next >= end
                    || tokens.at(next).among(&["years", "now", "months"])
                        && !tokens
                            .at(next + 1)
                            .among(&["late", "into", "behind", "older", "younger"]))
        });
        let is_tied = self.phrases.iter().any(|phrase| {
            phrase.is_predicate && phrase.range.start >= at && phrase.range.start < end
        });
        let keen = tokens.find(near.clone(), |token| token.has(Class::Keen));
        let is_keen = keen.is_some_and(|keen| {
            if tokens.at(keen).word.forms == 0
                && tokens.at(keen + 1).among(&["of", "on", "with", "about", "to"])
                || tokens.at(keen).is("into")
            {
                self.is_contentful(keen + 1, end)
                    && (tokens.at(keen).is("partial") || !tokens.at(keen + 1).is("to"))
            } else {
                keen > at + 1
            }
        });
        let is_now = clause.tense == Tense::Present || clause.is_perfect;
        match () {
            () if is_tied => None,
            () if is_now && is_keen => {
                Some(if tokens.any(near, |token| token.among(&["scared", "afraid", "terrified"])) {
                    Sort::Personal
                } else {
                    Sort::Taste
                })
            }
            () if is_now && tokens.any(near, |token| token.has(Class::Trait)) => {
                Some(Sort::Personal)
            }
            () if self.trade_at(at).is_some_and(|trade| {
                !first.is("the") || tokens.at(trade + 1).among(&["of", "at", "for"])
            }) =>
            {
                let is_office = self.trade_at(at).is_some_and(|trade| {
                    tokens.at(trade).among(&["partner", "owner", "employee"])
                        || tokens.at(trade + 1).is("to")
                });
                (!is_office).then_some(Sort::Personal)
            }
            () if is_now
                && (at..end).any(|at| {
                    tokens.spell(at, "by trade") || tokens.spell(at, "by profession")
                }) =>
            {
                Some(Sort::Personal)
            }
            () if is_now && is_age => Some(Sort::Age),
            () if is_now && first.is("from") && self.is_placed(at, end) => Some(Sort::Other),
            () if is_now && first.has(Class::Place) && at + 1 == end => Some(Sort::Other),
            () => None,
        }
    }

    pub(super) fn sort(&self, clause: &Clause, end: usize) -> Option<Sort> {
        let (tokens, verb) = (self.tokens, clause.verb);
        let at = tokens.skip(clause.head + 1, |token| {
            token.has(Class::Adverb) || token.among(&["not", "no", "longer"])
        });
        let (next, has_object) = (tokens.at(at), self.is_contentful(at, end));
        let modal = clause.modal.map(|at| &*tokens.at(at).text);
        let is_simple =
            clause.tense == Tense::Present && !clause.is_progressive && !clause.is_passive;
        let is_habit = is_simple
            && self.dates_in(&clause.range).all(|date| tokens.before(date.range.start).is("since"))
            || clause.is_perfect
                && tokens.any(clause.group..clause.head, |token| token.is("always"));
        let is_usual = tokens.any(clause.group..clause.head, |token| {
            token.among(&["always", "never", "usually", "only", "rarely"])
        });
        let is_other = clause.subject.iter().all(|who| matches!(who, Ref::Entity(_)));
        let owns = !self.phrases.iter().any(|phrase| {
            (at..end).contains(&phrase.range.start)
                && self.tokens.any(phrase.range.clone(), |token| token.word.role.is_some())
        }) && tokens.any(at..end.min(at + 6), |token| token.has(Class::Belonging))
            && next.word.lemma != "be"
            && !next.is("to")
            && !tokens.any(at..end, |token| {
                token.word.is_any(&[Class::Event])
                    || token.among(&["question", "appointment", "for"])
            });
        let is_doing = clause.is_progressive && clause.tense == Tense::Present;
        match () {
            () if modal == Some("can") && clause.is_negated => (verb.is(Class::Bear) && has_object)
                .then_some(Sort::Taste)
                .or((verb.is(Class::Diet)
                    && (has_object || at >= end)
                    && self.dates_in(&clause.range).next().is_none())
                .then_some(Sort::Personal)),
            () if modal == Some("would") => (is_other
                && tokens.any(clause.group..clause.head + 1, |token| {
                    token.among(&["rather", "prefer"])
                })
                && has_object)
                .then_some(Sort::Taste),
            () if modal == Some("will") && clause.is_negated && is_other => {
                (verb.is(Class::Diet) && has_object).then_some(Sort::Taste)
            }
            () if !matches!(clause.tense, Tense::Present | Tense::Past) => None,
            () if clause.is_copula()
                || verb.lemma == "become"
                || verb.lemma == "go" && next.has(Class::Trait) =>
            {
                self.state(clause, at, end)
            }
            () if verb.lemma == "go"
                && next.is("off")
                && clause.is_perfect
                && has_object
                && !tokens.at(at + 1).is("to") =>
            {
                Some(Sort::Taste)
            }
            () if is_simple && (at..end).any(|at| tokens.spell(at, "for a living")) => {
                Some(Sort::Personal)
            }
            () if clause.happened()
                && next.is_form(form::GERUND)
                && (verb.is(Class::Cease) || verb.lemma == "quit") =>
            {
                next.word.is_any(&[Class::Diet, Class::Habit]).then_some(Sort::Personal)
            }
            () if verb.is(Class::Like) || verb.is(Class::Shun) => {
                (is_habit && has_object && (is_other || !next.is("the"))).then_some(Sort::Taste)
            }
            () if verb.lemma == "bear" => {
                (clause.is_passive && at < end).then_some(Sort::Birthplace)
            }
            () if verb.is(Class::Dwell) && verb.lemma != "settle" => (next.among(&[
                "in", "on", "near", "with", "alone", "at", "abroad", "outside", "next", "out",
                "nearby",
            ]) && (has_object
                || next.is("with")))
            .then_some(if clause.tense == Tense::Past && !clause.is_perfect {
                Sort::Personal
            } else {
                Sort::Home
            }),
            () if verb.is(Class::Relocate)
                && next.among(&["to", "into", "from", "abroad", "out", "up", "down", "over"])
                && self.is_placed(at, end)
                && !is_simple
                && !clause.is_passive =>
            {
                Some(if is_doing { Sort::Personal } else { Sort::Home })
            }
            () if verb.lemma == "grow" && next.is("up")
                || verb.lemma == "come" && next.is("from") && is_simple =>
            {
                self.is_placed(at, end).then_some(if next.is("up") {
                    Sort::Personal
                } else {
                    Sort::Other
                })
            }
            () if verb.is(Class::Work) || verb.lemma == "train" || verb.is(Class::Begin) => {
                let is_trade = self.has_trade(at..if is_simple { end } else { at + 1 });
                let is_field = verb.is(Class::Work)
                    && (is_simple || clause.is_perfect)
                    && next.among(&["in", "from", "at", "for", "nights", "weekends"])
                    && (has_object || next.text.ends_with('s'));
                let is_venture = verb.is(Class::Begin)
                    && (is_doing || clause.happened())
                    && (owns || tokens.any(at..end, |token| token.has(Class::Schooling)));
                (is_trade
                    || is_field
                    || is_venture
                    || verb.lemma == "train" && is_doing && has_object)
                    .then_some(Sort::Personal)
            }
            () if ["marry", "divorce"].contains(&verb.lemma) && is_doing => Some(Sort::Personal),
            () if verb.lemma == "look"
                && is_doing
                && next.is("for")
                && tokens.any(at..end, |token| token.is("job")) =>
            {
                Some(Sort::Personal)
            }
            () if verb.lemma == "go"
                && is_simple
                && next.is("by")
                && tokens.at(at + 1).shape == Shape::Capital =>
            {
                Some(Sort::Personal)
            }
            () if (verb.lemma == "go" && is_simple && next.is("to")
                || verb.lemma == "do" && is_doing)
                && tokens.any(at..end.min(at + 4), |token| token.has(Class::Schooling)) =>
            {
                is_other.then_some(Sort::Personal)
            }
            () if verb.lemma == "take"
                && is_habit
                && next.has(Class::Possessive)
                && tokens.at(at + 1).among(&["coffee", "tea"])
                && at + 2 < end =>
            {
                Some(Sort::Taste)
            }
            () if verb.is(Class::Charge)
                && is_habit
                && has_object
                && !clause.is_negated
                && !next.is("to")
                && !self.message.is_mail() =>
            {
                Some(Sort::Other)
            }
            () if verb.lemma == "turn"
                && dates::cardinal(tokens, at).is_some_and(|(age, _)| age <= OLDEST) =>
            {
                Some(Sort::Age)
            }
            () if verb.is(Class::Milestone)
                && clause.happened()
                && (verb.lemma != "promote" || clause.is_passive)
                && (!verb.is(Class::Pursuit) || owns || at >= end) =>
            {
                Some(if verb.lemma == "die" || verb.lemma == "publish" {
                    Sort::Other
                } else {
                    Sort::Personal
                })
            }
            () if verb.lemma == "pass" && next.is("away") && clause.happened() => {
                Some(Sort::Personal)
            }
            () if verb.is(Class::Gain) && owns && !clause.is_passive => {
                Some(if is_other && !tokens.at(clause.head).among(&["has", "had"]) {
                    Sort::Other
                } else {
                    Sort::Personal
                })
            }
            () if verb.is(Class::Pursuit) && is_doing => (has_object
                && !["write", "build", "start", "open", "launch", "expect"].contains(&verb.lemma)
                || owns
                || tokens.any(at..end, |token| {
                    token.among(&["own", "novel", "book", "memoir", "first", "second", "twins"])
                })
                || verb.lemma == "expect" && at >= end)
                .then_some(Sort::Personal),
            () if !is_habit
                || !(has_object || verb.is(Class::Diet) && clause.is_negated && at >= end) =>
            {
                None
            }
            () if verb.is(Class::Diet) => Some(Sort::Personal),
            () if clause.is_negated && !clause.has_ceased && !is_usual => None,
            () if verb.is(Class::Habit) => (!(verb.lemma == "keep"
                && (next.is_form(form::GERUND) || !is_other && !owns)))
                .then_some(
                    if verb.is(Class::Say) || ["run", "own", "keep", "grow"].contains(&verb.lemma) {
                        Sort::Other
                    } else {
                        Sort::Personal
                    },
                ),
            () if is_usual && is_other && !verb.is(Class::Say) => {
                Some(if verb.is(Class::Task) || verb.is(Class::Want) {
                    Sort::Taste
                } else {
                    Sort::Other
                })
            }
            () => (is_other
                && !verb.is(Class::Fleeting)
                && !next.is("the")
                && !self.message.is_mail()
                && !clause.has_ceased)
                .then_some(Sort::Other),
        }
    }
}

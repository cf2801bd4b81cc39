//! Which clauses state a lasting fact, and of what sort. Only a few sorts can be told reliably by their words.
//! Anything else is left to search, which finds the sentence itself.

use std::ops::Range;

use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{
    dates,
    lexicon::{Class, form},
    token::Shape,
};

const OLDEST: i64 = 110;
/// Words that mean something only beside what was said before them.
#[rustfmt::skip]
const VAGUE_THINGS: &[&str] = &[
    "idea", "sound", "look", "way", "plan", "suggestion", "suggestions", "same", "former", "latter", "first",
    "second", "version", "option", "approach", "one", "ones",
];

/// What sort of fact a clause states.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Taste,
    Home,
    Birthplace,
    Age,
    /// A trade, a diet or a state of health, which only people have.
    Personal,
    /// Said of things too, so it counts only for someone who is known to be a person.
    OfKnownPerson,
}

impl Sentence<'_> {
    /// Whether the words from `at` on name something, and do not just point at it.
    pub(super) fn is_contentful(&self, at: usize, end: usize) -> bool {
        let at =
            self.tokens.skip(at, |token| token.has(Class::Adverb) || token.has(Class::Preposition));
        let first = self.tokens.at(at);
        let is_person = self.people_at(at, end).is_some_and(|(people, _)| self.is_sure(&people));
        let points = first.has(Class::Pronoun) && !first.among(&["anything", "everything"])
            || first.has(Class::QuestionWord)
            || first.is("your");
        let is_vague = self.tokens.any(at..end.min(at + 3), |token| token.among(VAGUE_THINGS));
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
                        && !token.word.is_ordinary()
                        && (token.shape != Shape::Lower || self.is_lower && self.is_careless))
        };
        (at..end).any(is_place)
            && self.people_after(at..end, &["to"]).is_none_or(|(people, _)| !self.is_sure(&people))
    }

    fn state(&self, clause: &Clause, at: usize, end: usize) -> Option<Sort> {
        let tokens = self.tokens;
        let first = self.tokens.at(at);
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
            () if is_now && self.has_trait(near) => Some(Sort::Personal),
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
            () if is_now && first.is("from") && self.is_placed(at, end) => {
                Some(Sort::OfKnownPerson)
            }
            () => None,
        }
    }

    /// "Vegan" and "six months pregnant", but not "worried about my hearing".
    fn has_trait(&self, words: Range<usize>) -> bool {
        let found = self.tokens.find(words.clone(), |token| token.has(Class::Trait));
        found.is_some_and(|found| {
            !self.tokens.any(words.start..found, |token| {
                token.has(Class::Possessive) || token.among(&["about", "with", "for", "to", "the"])
            })
        })
    }

    pub(super) fn sort(&self, clause: &Clause, end: usize) -> Option<Sort> {
        let at = self.tokens.skip(clause.head + 1, |token| {
            token.has(Class::Adverb) || token.among(&["not", "no", "longer"])
        });
        let is_stated = matches!(clause.tense, Tense::Present | Tense::Past);
        let is_becoming = clause.verb.lemma == "become" && clause.tense == Tense::Past
            || clause.verb.lemma == "go" && self.tokens.at(at).has(Class::Trait);
        if clause.is_copula() || is_becoming {
            return self.state(clause, at, end).filter(|_| is_stated && at < end);
        }
        let words = at..end;
        let lasting = || {
            self.home(clause, &words)
                .or_else(|| self.occupation(clause, &words))
                .or_else(|| self.health(clause, &words))
                .or_else(|| self.pastime(clause, &words))
        };
        self.taste(clause, &words).or_else(|| lasting().filter(|_| is_stated))
    }

    /// Whether a clause is in the simple present and names no particular time, or says "has always".
    fn is_habit(&self, clause: &Clause) -> bool {
        let is_simple =
            clause.tense == Tense::Present && !clause.is_progressive && !clause.is_passive;
        let mut dates = self.dates_in(&clause.range);
        is_simple && dates.all(|date| self.tokens.before(date.range.start).is("since"))
            || clause.is_perfect
                && self.tokens.any(clause.group..clause.head, |token| token.is("always"))
    }

    fn taste(&self, clause: &Clause, words: &Range<usize>) -> Option<Sort> {
        let verb = clause.verb;
        let next = self.tokens.at(words.start);
        let is_of_author = clause.subject.contains(&Ref::Author);
        let is_taste = match clause.modal.map(|at| &*self.tokens.at(at).text) {
            Some("can" | "will") => clause.is_negated && verb.is_any(&[Class::Bear, Class::Diet]),
            Some(_) => false,
            None if verb.lemma == "go" => {
                clause.is_perfect && next.is("off") && !self.tokens.at(words.start + 1).is("to")
            }
            None => {
                // With no subject just before it, "like" is a preposition.
                let is_verb = !self.tokens.at(clause.head).is("like") || clause.core < clause.group;
                verb.is(Class::Like)
                    && is_verb
                    && self.is_habit(clause)
                    && !(is_of_author && next.is("the"))
            }
        };
        let is_refusal_today = verb.is(Class::Diet)
            && (!["eat", "drink"].contains(&verb.lemma)
                || self.dates_in(&clause.range).next().is_some());
        // "I prefer to start with the easy ones" and "I like mixing brands" hold only within their conversation.
        let after = self.tokens.at(words.start + 1);
        let is_way_of_doing = next.is("to")
            || next.is_form(form::GERUND)
                && words.len() > 1
                && !after.word.is_any(&[Class::Preposition, Class::Conjunction]);
        let is_limited =
            self.tokens.at(words.end).among(&["when", "if"]) || is_of_author && is_way_of_doing;
        let is_whole =
            self.is_contentful(words.start, words.end) && !self.is_list_cut_at(words.end);
        (is_taste && is_whole && !is_refusal_today && !is_limited).then_some(Sort::Taste)
    }

    fn home(&self, clause: &Clause, words: &Range<usize>) -> Option<Sort> {
        let next = self.tokens.at(words.start);
        let is_placed = self.is_placed(words.start, words.end);
        let is_over = clause.tense == Tense::Past && !clause.is_perfect;
        match clause.verb.lemma {
            "bear" => (clause.is_passive && !words.is_empty()).then_some(Sort::Birthplace),
            "base" => (next.is("in") && is_placed).then_some(Sort::Home),
            "live" | "reside" => {
                let is_where = next.among(&[
                    "in", "on", "near", "alone", "at", "abroad", "outside", "next", "nearby",
                ]);
                let is_home =
                    is_where && self.is_contentful(words.start, words.end) || next.is("with");
                // Only a place takes over from an earlier home, and "in fear" is none.
                let is_figurative = next.among(&["in", "on"])
                    && !is_placed
                    && self.tokens.at(words.start + 1).shape == Shape::Lower
                    && self.tokens.at(words.start + 1).is_content();
                let sort = if is_placed && !is_over && !next.is("with") {
                    Sort::Home
                } else {
                    Sort::Personal
                };
                (is_home && !is_figurative).then_some(sort)
            }
            "grow" => (next.is("up") && is_placed).then_some(Sort::Personal),
            _ if clause.is(Class::Relocate) && !clause.is_passive && !self.is_habit(clause) => {
                let is_move =
                    next.among(&["to", "abroad", "out", "up", "down", "over"]) && is_placed;
                // Software and notes are moved to "Postgres" and "Notion" too, by the author above all.
                let is_known_place =
                    self.tokens.any(words.clone(), |token| token.has(Class::Place));
                let is_brand = self.tokens.any(words.clone(), |token| token.has(Class::Brand));
                let is_home = is_move && (is_known_place || !is_brand);
                is_home.then_some(if clause.is_progressive { Sort::Personal } else { Sort::Home })
            }
            _ => None,
        }
    }

    fn occupation(&self, clause: &Clause, words: &Range<usize>) -> Option<Sort> {
        let is_habit = self.is_habit(clause);
        let is_living = is_habit && words.clone().any(|at| self.tokens.spell(at, "for a living"));
        let near = words.start..if is_habit { words.end } else { words.start + 1 };
        let is_trade = (clause.verb.is_any(&[Class::Work, Class::Begin])
            || clause.verb.lemma == "train")
            && self.has_trade(near);
        let is_venture = ["start", "open"].contains(&clause.verb.lemma)
            && !self.is_habit(clause)
            && self.tokens.any(words.start..words.end.min(words.start + 4), |token| {
                token.has(Class::Venture)
            });
        let is_age = clause.verb.lemma == "turn"
            && dates::cardinal(self.tokens, words.start).is_some_and(|(age, _)| age <= OLDEST);
        (is_living || is_trade || is_venture)
            .then_some(Sort::Personal)
            .or(is_age.then_some(Sort::Age))
    }

    fn health(&self, clause: &Clause, words: &Range<usize>) -> Option<Sort> {
        let near = words.start..words.end.min(words.start + 4);
        let next = self.tokens.at(words.start);
        let is_health = match clause.verb.lemma {
            "have" | "get" | "suffer" => {
                self.is_habit(clause) && self.tokens.any(near, |token| token.has(Class::Ailment))
            }
            "diagnose" => clause.is_passive && next.is("with"),
            "pass" => clause.happened() && next.is("away"),
            "die" => return clause.happened().then_some(Sort::OfKnownPerson),
            "eat" | "drink" | "smoke" => {
                self.is_habit(clause)
                    && clause.is_negated
                    && (words.is_empty() || self.is_contentful(words.start, words.end))
            }
            _ => false,
        };
        is_health.then_some(Sort::Personal)
    }

    /// "Bo keeps bees" and "Ana teaches chemistry". Authors say "I keep" and "I run" of too much else.
    fn pastime(&self, clause: &Clause, words: &Range<usize>) -> Option<Sort> {
        let is_pastime = clause.is(Class::Habit)
            && !clause.subject.contains(&Ref::Author)
            && self.is_habit(clause)
            && (!clause.is_negated || clause.has_ceased)
            && !self.tokens.at(words.start).is_form(form::GERUND)
            && self.is_contentful(words.start, words.end);
        is_pastime.then_some(Sort::OfKnownPerson)
    }
}

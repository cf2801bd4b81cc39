//! Decides whether a clause states a lasting fact, and of which kind. Only a few kinds can be
//! recognised reliably by their words. Anything else is left to search, which finds the sentence
//! itself.

use std::ops::Range;

use crate::{
    dates::numbers::cardinal,
    english::{
        clause::{Clause, Tense},
        entities::Referent,
        phrase::PeopleList,
        sentence::Sentence,
    },
    lexicon::{Class, form},
    text::token::Shape,
};

/// A larger number is not taken for an age.
const OLDEST: i64 = 110;
/// Words that mean something only together with what was said before them, as in "I like that
/// idea".
#[rustfmt::skip]
const VAGUE_THINGS: &[&str] = &[
    "idea", "sound", "look", "way", "plan", "suggestion", "suggestions", "same", "former", "latter", "first",
    "second", "version", "option", "approach", "one", "ones",
];

/// The kind of fact that a clause states.
#[derive(Clone, Copy, PartialEq)]
pub enum FactKind {
    /// A like or a dislike.
    Taste,
    /// Where someone lives, which replaces their earlier home.
    Home,
    Birthplace,
    Age,
    /// Another fact that only a person can have, such as a job, a diet or an illness.
    Personal,
    /// A fact that can also be said of things ("is from Italy"), so it counts only for someone who
    /// is known to be a person.
    OfKnownPerson,
}

impl Sentence<'_> {
    /// Whether the words `at..end` name a thing. "Jazz" does, and "it", "that idea" and "Ana" do
    /// not.
    pub fn names_a_thing(&self, at: usize, end: usize) -> bool {
        let at =
            self.tokens.skip(at, |token| token.has(Class::Adverb) || token.has(Class::Preposition));
        let first = self.tokens.at(at);
        let is_person =
            self.people_at(at, end).is_some_and(|PeopleList { people, .. }| self.is_sure(&people));
        let points = first.has(Class::Pronoun) && !first.among(&["anything", "everything"])
            || first.has(Class::QuestionWord)
            || first.is("your");
        let is_vague = self.tokens.any(at..end.min(at + 3), |token| token.among(VAGUE_THINGS));
        !points
            && !is_person
            && !is_vague
            && (at..end).any(|at| self.tokens.at(at).is_content() && self.date_at(at).is_none())
    }

    /// Whether the words `at..end` have a place in them: a known place, an unknown name, or a word
    /// such as "abroad".
    fn has_place(&self, at: usize, end: usize) -> bool {
        let is_place = |at: usize| {
            let token = self.tokens.at(at);
            self.date_at(at).is_none()
                && (token.has(Class::Place)
                    || token.among(&["alone", "abroad", "nearby"])
                    || token.is_word()
                        && !token.word.is_ordinary()
                        && (token.shape != Shape::Lower
                            || self.has_no_capitals && self.omits_capitals))
        };
        (at..end).any(is_place)
            && self
                .people_after(at..end, &["to"])
                .is_none_or(|PeopleList { people, .. }| !self.is_sure(&people))
    }

    /// The kind of fact that a clause states in its words up to `end`, if any.
    pub fn fact_kind(&self, clause: &Clause, end: usize) -> Option<FactKind> {
        let at = self.tokens.skip(clause.head + 1, |token| {
            token.has(Class::Adverb) || token.among(&["not", "no", "longer"])
        });
        let is_stated = matches!(clause.tense, Tense::Present | Tense::Past);
        let is_becoming = clause.verb.lemma == "become" && clause.tense == Tense::Past
            || clause.verb.lemma == "go" && self.tokens.at(at).has(Class::Trait);
        if clause.is_copula() || is_becoming {
            return self.state_of_being(clause, at, end).filter(|_| is_stated && at < end);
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

    /// The kind of fact in the words `at..end` after "be": "is a fan of jazz", "is vegan", "is a
    /// nurse", "is 40", "is from Oslo".
    fn state_of_being(&self, clause: &Clause, at: usize, end: usize) -> Option<FactKind> {
        let tokens = self.tokens;
        let first = self.tokens.at(at);
        let near = at..end.min(at + 4);
        // "Is my dentist" is a relationship.
        let is_relationship = self.phrases.iter().any(|phrase| {
            phrase.is_predicate && phrase.range.start >= at && phrase.range.start < end
        });
        let is_now = clause.tense == Tense::Present || clause.is_perfect;
        match () {
            () if is_relationship => None,
            () if is_now && self.is_keen(at, end) => {
                Some(if tokens.any(near, |token| token.among(&["scared", "afraid", "terrified"])) {
                    FactKind::Personal
                } else {
                    FactKind::Taste
                })
            }
            () if is_now && self.has_trait(near) => Some(FactKind::Personal),
            () if self.job_noun_at(at).is_some_and(|job| {
                !first.is("the") || tokens.at(job + 1).among(&["of", "at", "for"])
            }) =>
            {
                let is_office = self.job_noun_at(at).is_some_and(|job| {
                    tokens.at(job).among(&["partner", "owner", "employee"])
                        || tokens.at(job + 1).is("to")
                });
                (!is_office).then_some(FactKind::Personal)
            }
            () if is_now
                && (at..end).any(|at| {
                    tokens.spell(at, "by trade") || tokens.spell(at, "by profession")
                }) =>
            {
                Some(FactKind::Personal)
            }
            () if is_now && self.is_age(at, end) => Some(FactKind::Age),
            () if is_now && first.is("from") && self.has_place(at, end) => {
                Some(FactKind::OfKnownPerson)
            }
            () => None,
        }
    }

    /// Whether the words `at..end` are an age: "40", "nearly 40", "40 years old", but not "two
    /// months behind".
    fn is_age(&self, at: usize, end: usize) -> bool {
        let tokens = self.tokens;
        let first = self.tokens.at(at);
        let roughly = usize::from(first.among(&["nearly", "almost", "about", "over"]));
        cardinal(tokens, at + roughly).is_some_and(|(age, next)| {
            age <= OLDEST
                && self.date_at(at).is_none()
                && (next >= end
                    || tokens.at(next).among(&["years", "now", "months"])
                        && !tokens
                            .at(next + 1)
                            .among(&["late", "into", "behind", "older", "younger"]))
        })
    }

    /// Whether the words `at..end` state an enthusiasm or a fear: "a fan of jazz", "into jazz", "a
    /// jazz fan".
    fn is_keen(&self, at: usize, end: usize) -> bool {
        let tokens = self.tokens;
        let near = at..end.min(at + 4);
        let keen = tokens.find(near, |token| token.has(Class::Keen));
        keen.is_some_and(|keen| {
            if tokens.at(keen).word.forms == 0
                && tokens.at(keen + 1).among(&["of", "on", "with", "about", "to"])
                || tokens.at(keen).is("into")
            {
                self.names_a_thing(keen + 1, end)
                    && (tokens.at(keen).is("partial") || !tokens.at(keen + 1).is("to"))
            } else {
                keen > at + 1
            }
        })
    }

    /// Whether some words give the subject a trait: "vegan" and "six months pregnant", but not
    /// "worried about my hearing".
    fn has_trait(&self, words: Range<usize>) -> bool {
        let found = self.tokens.find(words.clone(), |token| token.has(Class::Trait));
        found.is_some_and(|found| {
            !self.tokens.any(words.start..found, |token| {
                token.has(Class::Possessive) || token.among(&["about", "with", "for", "to", "the"])
            })
        })
    }

    /// Whether a clause is about what is generally so. It is in the simple present with no date
    /// other than a "since", or it says "has always".
    fn is_habit(&self, clause: &Clause) -> bool {
        let is_simple =
            clause.tense == Tense::Present && !clause.is_progressive && !clause.is_passive;
        let mut dates = self.dates_in(&clause.range);
        is_simple && dates.all(|date| self.tokens.before(date.range.start).is("since"))
            || clause.is_perfect
                && self.tokens.any(clause.group..clause.head, |token| token.is("always"))
    }

    /// Matches "Ana loves jazz", "Ana can't stand olives" and "Ana has gone off coffee".
    fn taste(&self, clause: &Clause, words: &Range<usize>) -> Option<FactKind> {
        let verb = clause.verb;
        let next = self.tokens.at(words.start);
        let is_of_author = clause.subject.contains(&Referent::Author);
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
        // The author's "I prefer to start with the easy ones" and "I like mixing brands" hold only
        // within their conversation.
        let after = self.tokens.at(words.start + 1);
        let is_way_of_doing = next.is("to")
            || next.is_form(form::GERUND)
                && words.len() > 1
                && !after.word.is_any(&[Class::Preposition, Class::Conjunction]);
        let is_limited =
            self.tokens.at(words.end).among(&["when", "if"]) || is_of_author && is_way_of_doing;
        let is_whole =
            self.names_a_thing(words.start, words.end) && !self.is_list_cut_at(words.end);
        (is_taste && is_whole && !is_refusal_today && !is_limited).then_some(FactKind::Taste)
    }

    /// Matches "Ana lives in Oslo", "is based in Oslo", "moved to Oslo", "grew up in Oslo" and "was
    /// born in Oslo".
    fn home(&self, clause: &Clause, words: &Range<usize>) -> Option<FactKind> {
        let next = self.tokens.at(words.start);
        let has_place = self.has_place(words.start, words.end);
        let is_over = clause.tense == Tense::Past && !clause.is_perfect;
        match clause.verb.lemma {
            "bear" => (clause.is_passive && !words.is_empty()).then_some(FactKind::Birthplace),
            "base" => (next.is("in") && has_place).then_some(FactKind::Home),
            "live" | "reside" => {
                let is_where = next.among(&[
                    "in", "on", "near", "alone", "at", "abroad", "outside", "next", "nearby",
                ]);
                let is_home =
                    is_where && self.names_a_thing(words.start, words.end) || next.is("with");
                // "Lives in fear" is not about a home.
                let is_figurative = next.among(&["in", "on"])
                    && !has_place
                    && self.tokens.at(words.start + 1).shape == Shape::Lower
                    && self.tokens.at(words.start + 1).is_content();
                let kind = if has_place && !is_over && !next.is("with") {
                    FactKind::Home
                } else {
                    FactKind::Personal
                };
                (is_home && !is_figurative).then_some(kind)
            }
            "grow" => (next.is("up") && has_place).then_some(FactKind::Personal),
            _ if clause.is(Class::Relocate) && !clause.is_passive && !self.is_habit(clause) => {
                let is_move =
                    next.among(&["to", "abroad", "out", "up", "down", "over"]) && has_place;
                // "Moved to Notion" is about software, so a brand does not count as a place.
                let is_known_place =
                    self.tokens.any(words.clone(), |token| token.has(Class::Place));
                let is_brand = self.tokens.any(words.clone(), |token| token.has(Class::Brand));
                let is_home = is_move && (is_known_place || !is_brand);
                is_home.then_some(if clause.is_progressive {
                    FactKind::Personal
                } else {
                    FactKind::Home
                })
            }
            _ => None,
        }
    }

    /// Matches "Ana works as a nurse", "paints for a living", "opened a bakery", and also "turned
    /// 40".
    fn occupation(&self, clause: &Clause, words: &Range<usize>) -> Option<FactKind> {
        let is_habit = self.is_habit(clause);
        let is_living = is_habit && words.clone().any(|at| self.tokens.spell(at, "for a living"));
        let near = words.start..if is_habit { words.end } else { words.start + 1 };
        let is_occupation = (clause.verb.is_any(&[Class::Work, Class::Begin])
            || clause.verb.lemma == "train")
            && self.has_job_title(near);
        let is_venture = ["start", "open"].contains(&clause.verb.lemma)
            && !self.is_habit(clause)
            && self.tokens.any(words.start..words.end.min(words.start + 4), |token| {
                token.has(Class::Venture)
            });
        let is_age = clause.verb.lemma == "turn"
            && cardinal(self.tokens, words.start).is_some_and(|(age, _)| age <= OLDEST);
        (is_living || is_occupation || is_venture)
            .then_some(FactKind::Personal)
            .or(is_age.then_some(FactKind::Age))
    }

    /// Matches "Bo has asthma", "was diagnosed with asthma", "doesn't eat meat" and "passed away".
    fn health(&self, clause: &Clause, words: &Range<usize>) -> Option<FactKind> {
        let near = words.start..words.end.min(words.start + 4);
        let next = self.tokens.at(words.start);
        let is_health = match clause.verb.lemma {
            "have" | "get" | "suffer" => {
                self.is_habit(clause) && self.tokens.any(near, |token| token.has(Class::Ailment))
            }
            "diagnose" => clause.is_passive && next.is("with"),
            "pass" => clause.happened() && next.is("away"),
            "die" => return clause.happened().then_some(FactKind::OfKnownPerson),
            "eat" | "drink" | "smoke" => {
                self.is_habit(clause)
                    && clause.is_negated
                    && (words.is_empty() || self.names_a_thing(words.start, words.end))
            }
            _ => false,
        };
        is_health.then_some(FactKind::Personal)
    }

    /// Matches "Bo keeps bees" and "Ana teaches chemistry". The author is left out, because "I
    /// keep" and "I run" are said of too much else.
    fn pastime(&self, clause: &Clause, words: &Range<usize>) -> Option<FactKind> {
        let is_pastime = clause.is(Class::Habit)
            && !clause.subject.contains(&Referent::Author)
            && self.is_habit(clause)
            && (!clause.is_negated || clause.has_ceased)
            && !self.tokens.at(words.start).is_form(form::GERUND)
            && self.names_a_thing(words.start, words.end);
        is_pastime.then_some(FactKind::OfKnownPerson)
    }
}

#[cfg(test)]
mod tests {
    use crate::english::testing::check;

    #[test]
    fn only_a_lasting_fact_is_proposed() {
        check(&[
            ("Ana is a fan of jazz.", "fact: Ana is a fan of jazz"),
            ("Ana is nearly 40.", "fact: Ana is nearly 40"),
            ("Ana is from Oslo.", "fact: Ana is from Oslo"),
            ("Ana can't stand olives.", "fact: Ana can't stand olives"),
            ("Ana has gone off coffee.", "fact: gone off coffee (ended)?; completed?"),
            ("Ana grew up in Oslo.", "fact: Ana grew up in Oslo; completed?"),
            ("Ana paints for a living.", "fact: Ana paints for a living"),
            ("Ana opened a bakery.", "fact: Ana opened a bakery; completed?"),
            ("Bo doesn't eat meat.", "fact: Bo doesn't eat meat"),
            ("Bo keeps bees.", "fact: Bo keeps bees"),
            (
                "Ana likes tea instead of coffee now.",
                "fact: likes coffee now (ended)?; fact: Ana likes tea instead of coffee now",
            ),
            ("Ana lives in fear.", ""),
            ("I like that idea.", ""),
        ]);
    }
}

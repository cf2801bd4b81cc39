//! Lasting things about one person: tastes, home, trade, health, habits and milestones.

use itertools::Itertools;
use kith_domain::{command::Stance, gist, record::Category};

use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{
    Proposal, ProposalKind,
    dates::{self, Precision},
    lexicon::{Class, form},
    token::{Shape, Token},
};

const OLDEST: i64 = 110;

/// What sort of fact a clause states.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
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
    fn is_contentful(&self, at: usize, end: usize) -> bool {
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
        let is_age = dates::cardinal(tokens, at).is_some_and(|(age, next)| {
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

    fn sort(&self, clause: &Clause, end: usize) -> Option<Sort> {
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
                && tokens.any(clause.group..clause.head, |token| token.is("rather"))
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
                let is_trade = next.is("as") && self.trade_at(at + 1).is_some();
                let is_field = verb.is(Class::Work)
                    && (is_simple || clause.is_perfect)
                    && next.among(&["in", "from", "at", "for", "nights", "weekends"])
                    && (has_object || next.text.ends_with('s'));
                let is_venture = verb.is(Class::Begin)
                    && (is_doing || clause.happened())
                    && (owns
                        || tokens.any(at..end, |token| {
                            token.among(&["school", "university", "college", "uni"])
                        }));
                (is_trade
                    || is_field
                    || is_venture
                    || verb.lemma == "train" && is_doing && has_object)
                    .then_some(Sort::Personal)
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

    /// The clause with its subject by name, and with nothing after the fact itself.
    fn statement(&self, clause: &Clause, subject: Ref, from: usize, end: usize) -> Option<String> {
        let name = match self.discourse.cast.get(subject) {
            _ if clause.subject.len() > 1 && clause.core < clause.group => {
                self.text(&(clause.core..clause.group))
            }
            Some(entity) => &self.message.text[entity.name.clone().unwrap_or(entity.quote.clone())],
            None if subject == Ref::Author => {
                if clause.is_we {
                    "We"
                } else {
                    "I"
                }
            }
            None => return None,
        };
        let (first, next) = (self.tokens.at(from), self.tokens.at(from + 1));
        let verb = match &*first.text {
            "'s" if clause.is_perfect || next.is("got") => "has",
            "'s" => "is",
            _ if first.is_clitic => &first.text,
            _ => "",
        };
        let is_bare = first.is_form(form::GERUND) || first.among(&["based", "born"]);
        let supplied = if !is_bare {
            verb
        } else if subject == Ref::Author {
            "am"
        } else {
            "is"
        };
        let rest = self.text(&(from + usize::from(!verb.is_empty())..end));
        let rest = if from == 0 {
            rest.chars().take(1).flat_map(char::to_lowercase).chain(rest.chars().skip(1)).collect()
        } else {
            rest.to_owned()
        };
        Some([name, supplied, &rest].into_iter().filter(|part| !part.is_empty()).join(" "))
    }

    pub(super) fn fact(&mut self, clause: &Clause) {
        if clause.is_aside {
            return self.billing(clause);
        }
        let mut end = self.tail(clause.rest());
        if clause.subject.is_empty() {
            self.possession(clause, end);
            return;
        }
        // "With her partner Jules" is a claim of its own.
        let company = (clause.head + 2..end).find(|at| {
            self.tokens.at(*at).is("with")
                && self
                    .people_at(at + 1, end)
                    .is_some_and(|(people, after)| after >= end && self.is_sure(&people))
        });
        end = company.unwrap_or(end);
        let Some(sort) = self.sort(clause, end) else { return };
        if sort != Sort::Other && sort != Sort::Age {
            self.discourse.cast.vouch(&clause.subject);
        }
        let is_denial = clause.is_negated
            && !clause.has_ceased
            && sort != Sort::Taste
            && !clause.verb.is_any(&[Class::Diet])
            && !self.tokens.any(clause.group..clause.head, |token| token.is("never"));
        let has_gone_off = clause.verb.lemma == "go" && sort == Sort::Taste;
        let stance = if clause.has_ceased || has_gone_off {
            Stance::Ended
        } else if is_denial {
            Stance::Never
        } else {
            Stance::Holds
        };
        let topic = match sort {
            Sort::Taste => Some(format!(
                "taste:{}",
                (&gist::of(self.text(&(clause.head + 1..end)))
                    - &gist::of("not fan big huge longer"))
                    .iter()
                    .join(" ")
            )),
            Sort::Home => Some("home".into()),
            Sort::Birthplace => Some("birthplace".into()),
            Sort::Age => Some("age".into()),
            Sort::Personal if clause.is_copula() && clause.tense == Tense::Present => self
                .trade_at(clause.head + 1)
                .map(|trade| format!("trade:{}", self.tokens.at(trade).text)),
            _ => None,
        };
        let since = self.date_after(&clause.range, &["since"]).or_else(|| {
            self.date_of(clause)
                .filter(|_| sort == Sort::Home && clause.happened())
                .map(|day| day.to_string())
        });
        for subject in clause.subject.iter().copied() {
            let statement = match stance {
                Stance::Holds => self.statement(clause, subject, clause.group, end),
                // Only the words that say what is withdrawn, to find the stored claim by.
                _ => Some(
                    self.tokens.0[clause.head..end]
                        .iter()
                        .filter(|token: &&Token| {
                            token.is_content() && !token.among(&["longer", "more"])
                        })
                        .map(|token| &token.text)
                        .join(" "),
                ),
            };
            let proposal = self.quoting(ProposalKind::Fact, clause.core..end).zip(statement).map(
                |(proposal, statement)| Proposal {
                    subject: subject.id(),
                    category: Some(if sort == Sort::Taste {
                        Category::Preference
                    } else {
                        Category::Fact
                    }),
                    statement: Some(statement),
                    topic: topic.clone(),
                    stance: Some(stance),
                    valid_from: since.clone().filter(|_| stance == Stance::Holds),
                    if_known: stance != Stance::Holds,
                    ..proposal
                },
            );
            self.propose(proposal);
        }
    }

    /// The trade that stands beside a name.
    fn billing(&mut self, clause: &Clause) {
        let words = self
            .phrases
            .iter()
            .find_map(|phrase| phrase.aside.clone().filter(|words| words.end == clause.range.end));
        let ([subject], Some(words)) = (&clause.subject[..], words) else { return };
        let name = self.discourse.cast.get(*subject).and_then(|entity| entity.name.clone());
        let is_job = self.tokens.any(words.clone(), |token| token.has(Class::Job));
        let proposal = self
            .quoting(ProposalKind::Fact, clause.core..words.end)
            .zip(name)
            .filter(|_| is_job)
            .map(|(proposal, name)| {
                let (article, rest) =
                    (&self.tokens.at(words.start).text, self.text(&(words.start + 1..words.end)));
                Proposal {
                    subject: subject.id(),
                    statement: Some(format!("{} is {article} {rest}", &self.message.text[name])),
                    ..proposal
                }
            });
        self.propose(proposal);
    }

    /// "Ana's birthday is 4 May", "her favourite flowers are tulips".
    fn possession(&mut self, clause: &Clause, end: usize) -> Option<()> {
        let (tokens, words) = (self.tokens, clause.core..clause.group);
        let noun = tokens
            .find(words.clone(), |token| token.word.is_any(&[Class::Birthday, Class::Favourite]))?;
        let is_stated = (clause.is_copula() || clause.verb.lemma == "fall")
            && clause.tense == Tense::Present
            && !clause.is_negated;
        let owner = match self
            .phrases
            .iter()
            .find(|phrase| phrase.is_possessor && phrase.range.end + 1 == noun)
        {
            Some(phrase) => phrase.who.clone(),
            None => self
                .pronoun(noun.checked_sub(1)?)
                .filter(|_| tokens.before(noun).has(Class::Possessive))?,
        };
        let ([subject], true) = (&owner[..], is_stated) else { return None };
        self.discourse.cast.vouch(&owner);
        let name =
            self.discourse.cast.get(*subject).map(|entity| {
                &self.message.text[entity.name.clone().unwrap_or(entity.quote.clone())]
            });
        let statement = format!(
            "{} {}",
            name.map_or("My".into(), |name| format!("{name}'s")),
            self.text(&(noun..end))
        );
        let proposal = Proposal {
            subject: subject.id(),
            statement: Some(statement),
            ..self.quoting(ProposalKind::Fact, clause.core..end)?
        };
        let proposal = if tokens.at(noun).has(Class::Birthday) {
            let date = self.dates_in(&clause.rest()).next()?;
            let day = date
                .readings
                .map(|readings| readings.future)
                .filter(|day| day.precision == Precision::Day);
            let has_year = tokens.any(date.range.clone(), |token| {
                token.shape == Shape::Number
                    && token.text.len() == 4
                    && !token.text.ends_with(char::is_alphabetic)
            });
            let birthday = day.map(|day| {
                if has_year { day.to_string() } else { format!("-{}", &day.to_string()[4..]) }
            });
            Proposal { birthday, topic: Some("birthday".into()), ..proposal }
        } else {
            let topic = format!(
                "favourite {}",
                tokens.0[noun + 1..clause.group].iter().map(|token| &token.text).join(" ")
            );
            self.is_contentful(clause.head + 1, end).then_some(Proposal {
                category: Some(Category::Preference),
                topic: Some(topic),
                ..proposal
            })?
        };
        self.propose(Some(proposal)).then_some(())
    }
}

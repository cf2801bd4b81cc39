//! Lasting things about one person: tastes, home, trade, health, habits and milestones.

use std::ops::Range;

use itertools::Itertools;
use kith_domain::{command::Stance, record::Category, stem_set};

use super::sorts::Sort;
use super::{
    Sentence,
    cast::Ref,
    clauses::{Clause, Tense},
};
use crate::{
    Proposal, ProposalKind,
    dates::Precision,
    lexicon::{Class, form},
    token::{Shape, Token},
};

impl Sentence<'_> {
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
        let first = self.tokens.at(from);
        let next = self.tokens.at(from + 1);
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
        if self.is_word_cut_at(end) {
            return;
        }
        if sort != Sort::OfKnownPerson && sort != Sort::Age {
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
            Sort::Taste => Some(self.taste_topic(clause.head + 1..end)),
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
                            (token.is_content() || token.has(Class::Preposition))
                                && !token.among(&["longer", "more"])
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
        if sort == Sort::Taste && stance == Stance::Holds {
            self.replaced_taste(clause, end);
        }
    }

    fn taste_topic(&self, words: Range<usize>) -> String {
        let stems = &stem_set::of(self.text(&words)) - &stem_set::of("not fan big huge longer");
        format!("taste:{}", stems.iter().join(" "))
    }

    /// "Ana likes tea instead of coffee now" ends her liking for coffee.
    fn replaced_taste(&mut self, clause: &Clause, end: usize) -> Option<()> {
        let old = (clause.head..end).find(|at| self.tokens.spell(*at, "instead of"))? + 2..end;
        let proposal = Proposal {
            subject: clause.subject.iter().exactly_one().ok()?.id(),
            category: Some(Category::Preference),
            statement: Some(format!("{} {}", self.tokens.at(clause.head).text, self.text(&old))),
            topic: Some(self.taste_topic(old)),
            stance: Some(Stance::Ended),
            if_known: true,
            ..self.quoting(ProposalKind::Fact, clause.core..end)?
        };
        // It goes first, or it would end the new claim, whose words name the old thing too.
        let place = self.discourse.items.len().saturating_sub(1);
        self.discourse.items.insert(place, proposal);
        Some(())
    }

    /// The trade that stands beside a name.
    fn billing(&mut self, clause: &Clause) {
        let words = self
            .phrases
            .iter()
            .find_map(|phrase| phrase.aside.clone().filter(|words| words.end == clause.range.end));
        let ([subject], Some(words)) = (&clause.subject[..], words) else { return };
        let name = self.discourse.cast.get(*subject).and_then(|entity| entity.name.clone());
        // In "I'm Ana, a nurse", the name is the author's own.
        let is_own_name = self.tokens.before(clause.range.start).is("am");
        let is_job = self.tokens.any(words.clone(), |token| token.has(Class::Job))
            && !is_own_name
            && !self.is_word_cut_at(words.end);
        let proposal = self
            .quoting(ProposalKind::Fact, clause.core..words.end)
            .zip(name)
            .filter(|_| is_job)
            .map(|(proposal, name)| {
                let article = &self.tokens.at(words.start).text;
                let rest = self.text(&(words.start + 1..words.end));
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
        let tokens = self.tokens;
        let words = clause.core..clause.group;
        let is_named = clause.is_passive && clause.is(Class::Name);
        let noun = tokens.find(words.clone(), |token| {
            token.word.is_any(&[Class::Birthday, Class::Favourite, Class::Detail])
                || is_named && token.has(Class::Belonging) && token.word.role.is_none()
        })?;
        let is_stated = (clause.is_copula() || is_named || clause.verb.lemma == "fall")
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
            // A birthday party is not the birthday.
            (!tokens.any(noun + 1..clause.group, |token| token.is_content())).then_some(())?;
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
        } else if !tokens.at(noun).has(Class::Favourite) {
            (noun + 1 == clause.group && clause.head + 1 < end).then_some(proposal)?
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

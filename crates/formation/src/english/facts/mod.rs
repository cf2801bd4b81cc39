//! Proposes lasting facts about one person: their tastes, home, job, health, habits and age.
//! `kinds` decides which clauses state one, and `attributes` reads those whose subject is a thing,
//! such as "Ana's birthday".

mod attributes;
mod kinds;

use std::ops::Range;

use itertools::Itertools;
use kith_domain::{command::Stance, record::Category, stem_set};

use self::kinds::FactKind;
use super::{
    clause::{Clause, Tense},
    entities::Referent,
    phrase::PeopleList,
    sentence::Sentence,
};
use crate::{
    lexicon::{Class, form},
    proposal::{Proposal, ProposalKind},
    text::token::Token,
};

impl Sentence<'_> {
    /// Proposes the fact in a clause, once for each person in its subject.
    pub fn propose_fact(&mut self, clause: &Clause) {
        if clause.is_aside {
            return self.propose_job_beside_name(clause);
        }
        let mut end = self.complement_end(clause.rest());
        if clause.subject.is_empty() {
            self.propose_attribute(clause, end);
            return;
        }
        // In "Ana lives in Oslo with her partner Jules", the fact ends before "with".
        let companion = (clause.head + 2..end).find(|at| {
            self.tokens.at(*at).is("with")
                && self.people_at(at + 1, end).is_some_and(|PeopleList { people, end: after }| {
                    after >= end && self.is_sure(&people)
                })
        });
        end = companion.unwrap_or(end);
        let Some(kind) = self.fact_kind(clause, end) else { return };
        if self.is_word_cut_at(end) {
            return;
        }
        if kind != FactKind::OfKnownPerson && kind != FactKind::Age {
            self.discourse.entities.confirm_people(&clause.subject);
        }
        let stance = self.fact_stance(clause, kind);
        let topic = self.fact_topic(clause, kind, end);
        let since = self.date_after(&clause.range, &["since"]).or_else(|| {
            self.date_of(clause)
                .filter(|_| kind == FactKind::Home && clause.happened())
                .map(|day| day.to_string())
        });
        for subject in clause.subject.iter().copied() {
            let statement = match stance {
                Stance::Holds => self.statement(clause, subject, clause.group, end),
                _ => Some(self.withdrawn_words(clause.head..end)),
            };
            let proposal = self
                .proposal_quoting(ProposalKind::Fact, clause.core..end)
                .zip(statement)
                .map(|(proposal, statement)| Proposal {
                    subject: subject.id(),
                    category: Some(if kind == FactKind::Taste {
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
                });
            self.propose(proposal);
        }
        if kind == FactKind::Taste && stance == Stance::Holds {
            self.propose_old_taste_ended(clause, end);
        }
    }

    /// Whether a fact holds, has ended ("no longer", "has gone off") or is denied ("is not a
    /// nurse"). "Doesn't like olives" and "doesn't eat meat" are facts that hold.
    fn fact_stance(&self, clause: &Clause, kind: FactKind) -> Stance {
        let is_denial = clause.is_negated
            && !clause.has_ceased
            && kind != FactKind::Taste
            && !clause.verb.is_any(&[Class::Diet])
            && !self.tokens.any(clause.group..clause.head, |token| token.is("never"));
        let has_gone_off = clause.verb.lemma == "go" && kind == FactKind::Taste;
        if clause.has_ceased || has_gone_off {
            Stance::Ended
        } else if is_denial {
            Stance::Never
        } else {
            Stance::Holds
        }
    }

    /// The topic of a fact. A later fact on the same topic ends this one, as a new home ends the
    /// old one.
    fn fact_topic(&self, clause: &Clause, kind: FactKind, end: usize) -> Option<String> {
        match kind {
            FactKind::Taste => Some(self.taste_topic(clause.head + 1..end)),
            FactKind::Home => Some("home".into()),
            FactKind::Birthplace => Some("birthplace".into()),
            FactKind::Age => Some("age".into()),
            FactKind::Personal if clause.is_copula() && clause.tense == Tense::Present => self
                .job_noun_at(clause.head + 1)
                .map(|job| format!("trade:{}", self.tokens.at(job).text)),
            _ => None,
        }
    }

    /// The words by which to find a stored fact that is ended or denied: "likes coffee" for "no
    /// longer likes coffee".
    fn withdrawn_words(&self, range: Range<usize>) -> String {
        self.tokens.0[range]
            .iter()
            .filter(|token: &&Token| {
                (token.is_content() || token.has(Class::Preposition))
                    && !token.among(&["longer", "more"])
            })
            .map(|token| &token.text)
            .join(" ")
    }

    /// The text of a fact, which must make sense alone. It is the subject's name and the tokens
    /// `from..end`, so "she's vegan" becomes "Ana is vegan".
    fn statement(
        &self,
        clause: &Clause,
        subject: Referent,
        from: usize,
        end: usize,
    ) -> Option<String> {
        let name = match self.discourse.entities.get(subject) {
            _ if clause.subject.len() > 1 && clause.core < clause.group => {
                self.text(&(clause.core..clause.group))
            }
            Some(entity) => &self.message.text[entity.name.clone().unwrap_or(entity.quote.clone())],
            None if subject == Referent::Author => {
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
        } else if subject == Referent::Author {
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

    /// The topic of a taste, which is the stems of what is liked or disliked.
    fn taste_topic(&self, words: Range<usize>) -> String {
        let stems = &stem_set::of(self.text(&words)) - &stem_set::of("not fan big huge longer");
        format!("taste:{}", stems.iter().join(" "))
    }

    /// Ends the old taste in "Ana likes tea instead of coffee now".
    fn propose_old_taste_ended(&mut self, clause: &Clause, end: usize) -> Option<()> {
        let old = (clause.head..end).find(|at| self.tokens.spell(*at, "instead of"))? + 2..end;
        let proposal = Proposal {
            subject: clause.subject.iter().exactly_one().ok()?.id(),
            category: Some(Category::Preference),
            statement: Some(format!("{} {}", self.tokens.at(clause.head).text, self.text(&old))),
            topic: Some(self.taste_topic(old)),
            stance: Some(Stance::Ended),
            if_known: true,
            ..self.proposal_quoting(ProposalKind::Fact, clause.core..end)?
        };
        // The ending goes before the new fact. Otherwise it would end that too, since the new fact
        // also says "coffee".
        let place = self.discourse.proposals.len().saturating_sub(1);
        self.discourse.proposals.insert(place, proposal);
        Some(())
    }
}

//! Proposes interactions that have taken place: meetings, calls, visits, introductions, decisions
//! and quarrels. `meetings` decides which clauses tell of one.

mod meetings;

use std::ops::Range;

use itertools::Itertools;
use kith_domain::record::{Author, Channel, InteractionKind, Predicate};

use self::meetings::Meeting;
use super::{
    clause::{Clause, Tense},
    entities::Referent,
    phrase::PeopleList,
    sentence::Sentence,
};
use crate::{
    dates::{Day, Precision},
    lexicon::Class,
    proposal::{Proposal, ProposalKind},
    text::{roles::role_at, token::Shape},
};

/// Words that people say of a meeting only once it is over: "Great lunch with Ana".
#[rustfmt::skip]
const AFTERWARDS_WORDS: &[&str] = &[
    "great", "good", "lovely", "nice", "long", "productive",
];

impl Sentence<'_> {
    /// Proposes the interaction that a clause tells of. A habit, as in "we often met", is not one.
    /// `earlier` is the clauses before it.
    pub fn propose_interaction(&mut self, clause: &Clause, earlier: &[Clause]) {
        if clause.subject.len() > 1 && clause.subject.contains(&Referent::Author) {
            self.discourse.companions =
                clause.subject.iter().copied().filter(|who| *who != Referent::Author).collect();
        }
        if self.propose_go_between(clause).is_some() {
            return;
        }
        let is_habitual = self
            .tokens
            .any(clause.range.clone(), |token| token.among(&["always", "often", "every", "ever"]))
            || self.tokens.before(clause.core).among(&["how", "where"]);
        if !clause.happened()
            || clause.subject.is_empty()
            || is_habitual
            || clause.is_progressive && !clause.is(Class::Together)
        {
            return;
        }
        let day = self.interaction_day(clause, earlier);
        let range = clause.core..self.complement_end(clause.rest());
        if clause.is(Class::Introduce) {
            self.propose_introduction(clause, range, day);
        } else if let Some(Meeting { kind, others, confirms_people }) = self.meeting(clause) {
            let companions = match clause.is_we && others.is_empty() {
                true if self.discourse.companions.is_empty() => {
                    Vec::from_iter(self.only_recent_person())
                }
                true => self.discourse.companions.clone(),
                false => Vec::new(),
            };
            let people = [&clause.subject[..], &others, &companions].concat();
            if confirms_people || clause.subject.len() > 1 {
                self.discourse.entities.confirm_people(&people);
            }
            // The quote of a decision runs on over what was decided.
            let end = if kind == InteractionKind::Decision {
                self.complement_end(clause.head + 1..self.length())
            } else {
                range.end
            };
            self.record_interaction(range.start..end, kind, &people, day);
        }
    }

    /// The day of an interaction. It is the clause's own date, or else that of an earlier clause,
    /// as in "I saw Ana yesterday, and we agreed on a price". "Just met" is today, and "we"
    /// continues the last interaction's day.
    fn interaction_day(&self, clause: &Clause, earlier: &[Clause]) -> Option<Day> {
        let fronted = self
            .dates_in(&(clause.range.start..clause.core))
            .next()
            .and_then(|date| date.readings)
            .map(|both| both.past);
        let day =
            self.date_of(clause).or(fronted).filter(|_| self.is_date_of_event(clause)).or_else(
                || {
                    earlier
                        .iter()
                        .rev()
                        .filter(|last| last.happened())
                        .find_map(|last| self.date_of(last))
                },
            );
        let is_fresh = self.tokens.any(clause.group..clause.head, |token| token.is("just"))
            || self.tokens.before(self.complement_end(clause.rest())).is("earlier");
        let today = self
            .calendar
            .today
            .filter(|_| is_fresh)
            .map(|date| Day { date, precision: Precision::Day });
        day.or(today).or(self.discourse.day.filter(|_| clause.is_we))
    }

    /// Whether a clause's date is that of its own event. In "we agreed to meet on Friday", Friday
    /// is not when we agreed.
    fn is_date_of_event(&self, clause: &Clause) -> bool {
        let first = self.dates_in(&clause.range).next().map_or(0, |date| date.range.start);
        clause.verb.joint != Some(InteractionKind::Decision)
            || !self.tokens.any(clause.head..first, |token| {
                token.among(&["to", "that", ":"])
                    || token.is("on") && token.span.end + 1 < self.tokens.at(first).span.start
            })
    }

    /// Proposes an interaction, if the owner and someone else took part. Later clauses with "we"
    /// then refer to these people and this day.
    fn record_interaction(
        &mut self,
        range: Range<usize>,
        kind: InteractionKind,
        people: &[Referent],
        day: Option<Day>,
    ) {
        let others = people
            .iter()
            .copied()
            .filter(|who| !matches!(who, Referent::Author | Referent::Unknown))
            .collect_vec();
        let has_owner = people.contains(&if self.message.author == Author::Owner {
            Referent::Author
        } else {
            Referent::Addressee
        });
        if others.is_empty() || !has_owner {
            return;
        }
        let proposal =
            self.proposal_quoting(ProposalKind::Interaction, range).map(|proposal| Proposal {
                interaction: Some(kind),
                channel: (kind == InteractionKind::Visit).then_some(Channel::InPerson),
                participants: people.iter().filter_map(|who| who.id()).unique().collect(),
                occurred_at: day.map(|day| day.to_string()),
                ..proposal
            });
        self.discourse.companions = others;
        self.discourse.day = day;
        self.propose(proposal);
    }

    /// Proposes "I know Ana through Bo" or "I met Ana via Bo" as having been introduced by Bo.
    fn propose_go_between(&mut self, clause: &Clause) -> Option<()> {
        let is_stated = clause.verb.lemma == "meet" && clause.happened()
            || clause.verb.lemma == "know" && clause.tense == Tense::Present && !clause.is_negated;
        let PeopleList { people: by, end } =
            self.people_after(clause.rest(), &["through", "via"]).filter(|_| is_stated)?;
        let one = clause.subject.first()?;
        let [by] = &by[..] else { return None };
        let one = if clause.subject.contains(&Referent::Author) { Referent::Author } else { *one };
        let proposal =
            self.relationship_proposal(clause.core..end, one, Predicate::IntroducedBy, *by);
        self.propose(proposal).then_some(())
    }

    /// Proposes an introduction, and who was introduced by whom. In "Ana introduced me to Bo", I
    /// was introduced by Ana.
    fn propose_introduction(
        &mut self,
        clause: &Clause,
        range: Range<usize>,
        day: Option<Day>,
    ) -> Option<()> {
        let met = self.people_after(clause.rest(), &["to", "with"]);
        let by = self.people_after(clause.rest(), &["by"]);
        let (introducers, introduced) = if clause.is_passive {
            (by?.people, clause.subject.clone())
        } else {
            (clause.subject.clone(), self.object(clause)?.people)
        };
        let is_to_someone = clause
            .rest()
            .any(|at| self.tokens.at(at).is("to") && role_at(self.tokens, at + 2).is_some());
        let met = met.map(|list| list.people).or((introduced.len() > 1
            || self.tokens.at(clause.head + 1).is("us")
            || is_to_someone)
            .then(Vec::new))?;
        let people = [&introducers[..], &introduced, &met].concat();
        if clause.verb.lemma == "introduce" {
            self.discourse.entities.confirm_people(&[&introducers[..], &introduced].concat());
        }
        let is_to_author = met.contains(&Referent::Author);
        for (one, by) in introduced
            .iter()
            .filter(|_| !is_to_author)
            .chain(is_to_author.then_some(&Referent::Author))
            .cartesian_product(&introducers)
        {
            let proposal =
                self.relationship_proposal(range.clone(), *one, Predicate::IntroducedBy, *by);
            self.propose(proposal);
        }
        if self.tokens.any(range.clone(), |token| token.shape == Shape::Capital) {
            self.discourse.entities.confirm_people(&met);
        }
        self.record_interaction(range, InteractionKind::Introduction, &people, day);
        Some(())
    }

    /// Proposes an interaction that a noun names: "Coffee with Ana this morning", "The call with
    /// Ana was great". Something must show that it is over, such as a past date, a past verb or
    /// "great".
    pub fn propose_interaction_from_noun(&mut self, clauses: &[Clause]) -> Option<()> {
        let tokens = self.tokens;
        let with = tokens.find(1..7, |token| token.is("with"))?;
        let is_subject = |clause: &&Clause| clause.head > with && clause.core < with;
        let is_lead = |at: usize| {
            self.phrase_at(at).is_none()
                && !tokens.at(at).is_auxiliary()
                && !tokens.at(at).among(&["no", "next", "for", "to", "prep", "about", "before"])
                && (tokens.at(at).forms() == 0
                    || tokens.at(at).has(Class::Event)
                    || tokens.at(at).word.is_noun() && !tokens.at(at).has(Class::Task))
        };
        let kind = self.event_noun(with - 1..with).filter(|_| {
            (0..with).all(is_lead) && !tokens.at(0).among(&["call", "talk", "chat", "walk", "sync"])
                || with == 1
        })?;
        let PeopleList { people, end } = self.people_at(with + 1, self.length())?;
        let limit = self.complement_end(end..self.length());
        let date = self.dates_in(&(0..limit)).next();
        let is_past = date.is_some_and(|date| {
            tokens.any(date.range.clone(), |token| {
                token.among(&["today", "yesterday", "last", "ago", "morning", "earlier"])
                    && !tokens.any(date.range.clone(), |token| token.is("tomorrow"))
            })
        });
        let is_fresh = tokens.any(0..with, |token| token.among(&["off", "back"]));
        let is_over = is_fresh
            || match clauses.iter().find(is_subject) {
                Some(clause) => {
                    clause.happened()
                        && !clause.verb.is_any(&[Class::Cancel, Class::Switch])
                        && !clause.is_passive
                }
                None => {
                    is_past
                        && !tokens.any(end..limit, |token| token.is("at") && tokens.at(0).is_word())
                        || date.is_none()
                            && tokens.any(0..with, |token| token.among(AFTERWARDS_WORDS))
                }
            };
        let today = self
            .calendar
            .today
            .filter(|_| is_fresh && tokens.at(0).is("just"))
            .map(|date| Day { date, precision: Precision::Day });
        let day = date.and_then(|date| date.readings).map(|readings| readings.past).or(today);
        is_over.then_some(())?;
        self.discourse.entities.confirm_people(&people);
        self.record_interaction(0..limit, kind, &[&[Referent::Author], &people[..]].concat(), day);
        Some(())
    }
}

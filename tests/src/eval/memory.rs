//! A space with no database. It runs the real `decide` on a state held in memory, so that many
//! scenarios can be scored quickly.

use kith_domain::{
    Actor, Context, Id, Instant, Outcome, Position, Sensitivity, State, View,
    command::{Command, Findings, IngestMessage, NewSource},
    decide,
    erasure::Secret,
    record::{Action, Cause, Operation, Status},
};
use kith_formation::Message;
use kith_projections::answer::{Assertion, Detail, Endpoint, FormedRecord, Interaction, Renderer};

use super::corpus::{Label, Turn};

/// The time of every command. It is later than any message in a scenario.
const NOW: &str = "2030-01-01";

/// The state of one space, and how many commands it has run.
pub struct Memory {
    state: State,
    commands: i64,
}

/// What a turn formed, in the shape of a label.
#[derive(Debug)]
pub struct Formed {
    pub label: Label,
    /// Whether the turn only added evidence to this record, or replaced it with a new one. Such a
    /// record does not count towards precision.
    pub is_echo: bool,
}

impl Turn {
    /// The turn as the extractor takes it, in the time zone of its own offset.
    pub fn message(&self) -> Message<'_> {
        let offset = &self.sent_at[self.sent_at.len() - 6..];
        let timezone =
            offset.starts_with(['+', '-']).then_some(offset).filter(|_| self.sent_at.len() > 19);
        Message {
            text: &self.text,
            author: self.role,
            channel: None,
            at: self.sent_at.parse().unwrap(),
            timezone,
            passages: &[],
        }
    }
}

impl Default for Memory {
    fn default() -> Memory {
        let mut memory = Memory { state: State::complete(), commands: 0 };
        memory.run(&Command::OpenSpace);
        memory
    }
}

impl Memory {
    fn run(&mut self, command: &Command) -> Outcome {
        self.commands += 1;
        let now = Instant(NOW.parse::<Instant>().unwrap().0 + self.commands);
        let context = Context {
            viewer: kith_domain::Viewer::OPERATOR,
            actor: Actor::OPERATOR,
            ceiling: Sensitivity::Restricted,
            now,
            seed: 1,
            secret: Secret([1; 32]),
        };
        decide(&mut self.state, context, command).unwrap().outcome
    }

    /// Stores a turn with the extractor's findings, and returns what was formed.
    pub fn tell(&mut self, turn: &Turn, findings: Findings) -> Vec<Formed> {
        let source = NewSource {
            conversation: Some("chat".into()),
            account: None,
            key: self.commands.to_string(),
            role: turn.role,
            sent_at: turn.sent_at.clone(),
            text: turn.text.clone(),
            mentions: Vec::new(),
            sensitivity: None,
        };
        let message =
            IngestMessage { source, speaker: turn.author.clone(), is_proposed: false, findings };
        let before = self.state.position();
        let Outcome::Formed(outcome) = self.run(&Command::Tell(Box::new(message))) else {
            unreachable!()
        };
        let renderer = Renderer {
            view: View::of(&self.state, Sensitivity::Restricted),
            as_of: NOW.parse().unwrap(),
        };
        let records = renderer.formed(&outcome).unwrap().formed.into_iter();
        let labelled = records.filter_map(|record| match record {
            FormedRecord::Assertion(claim) => Some(Formed {
                is_echo: self.is_echo(&claim, outcome.source, before),
                label: label_of(&claim),
            }),
            FormedRecord::Interaction(interaction) => Some(formed_interaction(&interaction)),
            FormedRecord::Operation(operation) => {
                match self.state.get::<Operation>(operation.id)?.action {
                    Action::KeepApart { people } => {
                        Some(formed_about(&renderer, "distinct", people[0]))
                    }
                    _ => None,
                }
            }
        });
        let to_forget =
            outcome.to_forget.iter().map(|person| formed_about(&renderer, "forget", *person));
        labelled.chain(to_forget).collect()
    }

    /// Works out [`Formed::is_echo`] for the turn stored as `source`, when the log was at `before`.
    fn is_echo(&self, claim: &Assertion, source: Id, before: Position) -> bool {
        let stored = self.state.get::<kith_domain::record::Assertion>(claim.id).unwrap();
        let is_new = claim.evidence.iter().all(|cited| cited.source_id == source);
        let is_changed = claim.position > before
            && claim.cause != Cause::Affirmed
            && (claim.cause != Cause::Changed || claim.valid_to.is_some());
        !is_new && !is_changed || stored.replaced_by.is_some()
    }
}

/// A request to do something about a person, such as to forget them.
fn formed_about(renderer: &Renderer, kind: &str, person: Id) -> Formed {
    let subject = renderer.person(person).map(|person| person.display_name);
    Formed { label: Label { kind: kind.into(), subject, ..Label::default() }, is_echo: false }
}

fn formed_interaction(interaction: &Interaction) -> Formed {
    let label = Label {
        kind: "interaction".into(),
        sort: Some(interaction.kind.to_string()),
        participants: interaction.participants.iter().map(|one| one.label.clone()).collect(),
        date: interaction.occurred_at.clone(),
        ..Label::default()
    };
    Formed { label, is_echo: false }
}

/// Describes a formed assertion as a label, so that it can be compared with the expected ones.
fn label_of(claim: &Assertion) -> Label {
    let name = |party: &Endpoint| {
        Some(if party.id.is_none() { "owner".into() } else { party.label.clone() })
    };
    let label = Label {
        kind: claim.kind.to_string(),
        ended: claim.valid_to.is_some() || claim.status == Status::Retracted,
        date: claim.valid_from.clone(),
        valid_to: claim.valid_to.clone(),
        keywords: vec![claim.statement.clone()],
        ..Label::default()
    };
    match &claim.detail {
        Detail::Fact { subject, category, .. } => {
            Label { subject: name(subject), category: Some(category.to_string()), ..label }
        }
        Detail::Relationship { subject, predicate, object, .. } => Label {
            subject: name(subject),
            sort: Some(predicate.to_string()),
            object: name(object),
            keywords: Vec::new(),
            ..label
        },
        Detail::Commitment { debtor, beneficiary, description, act, due, state } => {
            let label = Label {
                subject: name(debtor),
                object: name(beneficiary),
                keywords: vec![description.clone()],
                ..label
            };
            match claim.cause {
                Cause::Transitioned => {
                    Label { kind: "transition".into(), sort: Some(state.to_string()), ..label }
                }
                _ => Label { sort: Some(act.to_string()), date: due.clone(), ..label },
            }
        }
    }
}

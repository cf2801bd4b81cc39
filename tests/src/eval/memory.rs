//! A space with no database: the real decisions, on a state held in memory.

use kith_domain::{
    Actor, Context, Instant, Outcome, Sensitivity, State, View,
    command::{Command, Findings, IngestMessage, NewSource},
    decide,
    erasure::Secret,
    record::{Action, Cause, Operation, Status},
};
use kith_formation::Message;
use kith_projections::answer::{Assertion, Detail, Endpoint, FormedRecord, Renderer};

use super::corpus::{Label, Turn};

/// Later than any message in a scenario.
const NOW: &str = "2030-01-01";

pub struct Memory {
    state: State,
    commands: i64,
}

/// What a turn formed, in the shape of a label.
#[derive(Debug)]
pub struct Formed {
    pub label: Label,
    /// It only added evidence to an earlier record, or gave way to a new one.
    pub is_echo: bool,
}

impl Turn {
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
        let telling =
            IngestMessage { source, speaker: turn.author.clone(), is_proposed: false, findings };
        let before = self.state.position();
        let Outcome::Formed(done) = self.run(&Command::Tell(Box::new(telling))) else {
            unreachable!()
        };
        let renderer = Renderer {
            view: View::of(&self.state, Sensitivity::Restricted),
            as_of: NOW.parse().unwrap(),
        };
        let named = |kind: &str, person| Label {
            kind: kind.into(),
            subject: renderer.person(person).map(|person| person.display_name),
            ..Label::default()
        };
        let records =
            renderer.formed(&done).unwrap().formed.into_iter().filter_map(|record| match record {
                FormedRecord::Assertion(claim) => {
                    let stored =
                        self.state.get::<kith_domain::record::Assertion>(claim.id).unwrap();
                    let is_new = claim.evidence.iter().all(|cited| cited.source_id == done.source);
                    let is_changed = claim.position > before
                        && claim.cause != Cause::Affirmed
                        && (claim.cause != Cause::Changed || claim.valid_to.is_some());
                    Some(Formed {
                        is_echo: !is_new && !is_changed || stored.replaced_by.is_some(),
                        label: label_of(&claim),
                    })
                }
                FormedRecord::Interaction(event) => {
                    let participants =
                        event.participants.iter().map(|one| one.label.clone()).collect();
                    let label = Label {
                        kind: "interaction".into(),
                        sort: Some(event.kind.to_string()),
                        participants,
                        date: event.occurred_at,
                        ..Label::default()
                    };
                    Some(Formed { label, is_echo: false })
                }
                FormedRecord::Operation(operation) => {
                    match self.state.get::<Operation>(operation.id)?.action {
                        Action::KeepApart { people } => {
                            Some(Formed { label: named("distinct", people[0]), is_echo: false })
                        }
                        _ => None,
                    }
                }
            });
        records
            .chain(
                done.to_forget
                    .iter()
                    .map(|person| Formed { label: named("forget", *person), is_echo: false }),
            )
            .collect()
    }
}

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

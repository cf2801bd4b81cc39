//! Random histories of every kind of command, for the property tests and the simulation. The same
//! seed makes the same choices.

mod change;
mod create;

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{Client, Reply, id, person_ref};

const NAMES: &[&str] =
    &["Ana Ruiz", "Ana Ruiz", "Bo Lund", "Zoë Hart", "山田太郎", "Kit O'Neil", "Bo"];
const ADDRESSES: &[&str] = &["ana@example.org", "bo@example.org", "shared@example.org"];
const LEVELS: &[&str] = &["public", "internal", "internal", "sensitive", "restricted"];
/// Dates of each precision, from a year to an instant.
pub const DATES: &[&str] =
    &["2019", "2020-06", "2021-03-15", "2021-03-15T12:00:00Z", "2023", "2024-12"];

/// Sends random commands to one space, and keeps the ids of what they made.
pub struct History {
    pub random: StdRng,
    pub owner: Client,
    pub agent: Client,
    /// The ids of the records made so far, by the path of their list, such as `/people`.
    pub made: BTreeMap<&'static str, Vec<String>>,
    /// How often each kind of command was accepted.
    pub accepted: BTreeMap<&'static str, usize>,
    /// The latest identity operation that was applied.
    pub last_operation: Option<AppliedOperation>,
}

/// An identity operation that was previewed and then applied.
pub struct AppliedOperation {
    pub request: Value,
    pub preview: Value,
    /// The log position of the preview.
    pub previewed_at: i64,
    /// The operation as it was returned once applied.
    pub done: Value,
}

/// Every kind of command. One that is listed twice is chosen twice as often.
pub const COMMANDS: &[&str] = &[
    "person",
    "person",
    "organization",
    "fact",
    "fact",
    "relationship",
    "commitment",
    "interaction",
    "interaction",
    "update_person",
    "identifier",
    "update_organization",
    "owner",
    "correct",
    "changed",
    "reject",
    "affirm",
    "reclassify",
    "transition",
    "correct_interaction",
    "batch",
    "mail",
    "mail",
    "chat",
    "told",
    "cited",
    "cited",
    "merge",
    "merge",
    "split",
    "assign",
    "not_a_person",
    "keep_apart",
    "undo",
    "undo",
];

impl History {
    /// Starts a history. `owner` and `agent` must be clients of the same space.
    pub fn new(seed: u64, owner: Client, agent: Client) -> History {
        let random = StdRng::seed_from_u64(seed);
        History {
            random,
            owner,
            agent,
            made: BTreeMap::new(),
            accepted: BTreeMap::new(),
            last_operation: None,
        }
    }

    /// Chooses one of some values at random.
    pub fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from.choose(&mut self.random).unwrap().clone()
    }

    /// One of [`DATES`], or three times in ten no date.
    fn date(&mut self) -> Value {
        if self.random.random_bool(0.3) { Value::Null } else { self.pick(DATES).into() }
    }

    /// The id of a random record among those in `made[path]`.
    pub fn any(&mut self, path: &str) -> Option<String> {
        self.made.get(path)?.choose(&mut self.random).cloned()
    }

    /// Reads a random record as it stands now. Returns `None` if there is none, or it is gone.
    async fn current(&mut self, path: &str) -> Option<Value> {
        let id = self.any(path)?;
        let path = if path == "/commitments" { "/assertions" } else { path };
        Some(self.owner.get(&format!("{path}/{id}")).await).filter(Reply::is_ok).map(Reply::ok)
    }

    /// A random party to an assertion: the owner, an organization or a person.
    fn party(&mut self) -> Option<Value> {
        match self.random.random_range(0..6) {
            0 => Some(json!({ "kind": "owner" })),
            1 => Some(json!({ "kind": "organization", "id": self.any("/organizations")? })),
            _ => Some(person_ref(&self.any("/people")?)),
        }
    }

    fn participants(&mut self) -> Option<Value> {
        let roles = ["sender", "participant", "participant", "mentioned"];
        (0..self.random.random_range(1..4))
            .map(|_| Some(json!({ "person_id": self.any("/people")?, "role": self.pick(&roles) })))
            .collect()
    }

    /// Tries one random command, and returns the new head if it was accepted.
    pub async fn step(&mut self) -> Option<i64> {
        let command = self.pick(COMMANDS);
        let reply = self.send(command).await?;
        assert!(reply.status < 500, "{command}: {reply:?}");
        *self.accepted.entry(command).or_default() += usize::from(reply.is_ok());
        reply.position
    }

    /// Previews erasing a random record.
    pub async fn preview_erasure(&mut self) -> Option<Value> {
        let targets = [
            ("person", "/people"),
            ("person", "/people"),
            ("source", "/sources"),
            ("assertion", "/assertions"),
            ("interaction", "/interactions"),
            ("organization", "/organizations"),
        ];
        let (kind, path) = self.pick(&targets);
        let record = self.current(path).await?;
        let with_sources = kind == "person" && self.random.random();
        Some(self.owner.preview_erasure(kind, &id(&record), with_sources).await)
    }
}

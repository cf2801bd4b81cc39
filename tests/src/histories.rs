//! Seeded random histories of every command, for the property tests.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{Client, Reply, id, mail, person_ref};

const NAMES: &[&str] =
    &["Ana Ruiz", "Ana Ruiz", "Bo Lund", "Zoë Hart", "山田太郎", "Kit O'Neil", "Bo"];
const ADDRESSES: &[&str] = &["ana@example.org", "bo@example.org", "shared@example.org"];
const LEVELS: &[&str] = &["public", "internal", "internal", "sensitive", "restricted"];
pub const DATES: &[&str] =
    &["2019", "2020-06", "2021-03-15", "2021-03-15T12:00:00Z", "2023", "2024-12"];

pub struct History {
    pub random: StdRng,
    pub owner: Client,
    pub agent: Client,
    /// The ids made so far, by the path under which they are read.
    pub made: BTreeMap<&'static str, Vec<String>>,
    /// How often each kind of command was accepted.
    pub accepted: BTreeMap<&'static str, usize>,
    pub last_operation: Option<AppliedOperation>,
}

/// An identity operation that was previewed and then applied.
pub struct AppliedOperation {
    pub request: Value,
    pub preview: Value,
    pub previewed_at: i64,
    pub done: Value,
}

/// Every kind of command. The common ones are repeated.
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

    pub fn pick<T: Clone>(&mut self, from: &[T]) -> T {
        from.choose(&mut self.random).unwrap().clone()
    }

    fn date(&mut self) -> Value {
        if self.random.random_bool(0.3) { Value::Null } else { self.pick(DATES).into() }
    }

    pub fn any(&mut self, path: &str) -> Option<String> {
        self.made.get(path)?.choose(&mut self.random).cloned()
    }

    /// A random record as it stands now.
    async fn current(&mut self, path: &str) -> Option<Value> {
        let id = self.any(path)?;
        let path = if path == "/commitments" { "/assertions" } else { path };
        Some(self.owner.get(&format!("{path}/{id}")).await).filter(Reply::is_ok).map(Reply::ok)
    }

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

    async fn create(&mut self, path: &'static str, mut body: Value) -> Option<Reply> {
        body["sensitivity"] = self.pick(LEVELS).into();
        let list = if body["kind"] == "commitment" { "/commitments" } else { path };
        let writer = if self.random.random_bool(0.3) { &self.agent } else { &self.owner };
        let reply = writer.post(path, body).await;
        if reply.is_ok() {
            self.made.entry(list).or_default().push(id(&reply.body));
            let mentioned = reply.body["mentions"][0]["person_id"].as_str().map(str::to_owned);
            self.made.entry("/people").or_default().extend(mentioned);
        }
        Some(reply)
    }

    /// Tries one random command, and returns the new head if it was accepted.
    pub async fn step(&mut self) -> Option<i64> {
        let command = self.pick(COMMANDS);
        let reply = self.send(command).await?;
        assert!(reply.status < 500, "{command}: {reply:?}");
        *self.accepted.entry(command).or_default() += usize::from(reply.is_ok());
        reply.position
    }

    async fn send(&mut self, command: &str) -> Option<Reply> {
        let words = format!("words {}", self.random.random_range(0..1000));
        let from = self.date();
        let to = self.date();
        let name = self.pick(NAMES);
        let level = self.pick(LEVELS);
        let address = json!({ "kind": "email", "value": self.pick(ADDRESSES), "valid_from": from });
        let (path, body) = match command {
            "person" => ("/people", json!({ "display_name": name, "identifiers": [address] })),
            "organization" => ("/organizations", json!({ "name": words })),
            "fact" => (
                "/assertions",
                json!({
                    "kind": "fact", "subject": self.party()?, "statement": words, "valid_from": from,
                    "valid_to": to, "evidence_at": "2021-01-01",
                }),
            ),
            "relationship" => (
                "/assertions",
                json!({
                    "kind": "relationship", "subject": self.party()?, "object": self.party()?,
                    "predicate": self.pick(&["child", "friend", "employment"]), "valid_from": from,
                }),
            ),
            "commitment" => (
                "/assertions",
                json!({
                    "kind": "commitment", "debtor": self.party()?, "beneficiary": self.party()?,
                    "description": words, "due": to,
                }),
            ),
            "interaction" => (
                "/interactions",
                json!({
                    "kind": "meeting", "occurred_at": from, "summary": words, "participants": self.participants()?,
                }),
            ),
            "mail" => {
                let author = self.pick(&["owner", "owner", "other"]);
                let day = self.pick(&["2019-05-05", "2022-02-02", "2024-04-04"]);
                ("/sources", mail(author, name, self.pick(ADDRESSES), day))
            }
            "told" => {
                let other = self.pick(&["Ana", "Bo", "Cy"]);
                let told = [
                    format!("My sister {name} works at Acme with her friend {other}."),
                    format!("{name} left Acme in June."),
                    format!("I had lunch with {name} and promised {other} a book."),
                    format!("I gave {other} the book. {name} moved to Lisbon."),
                    format!("{other} from the board is not {other} from my club."),
                ];
                let day = self.pick(&["2023-03-01", "2024-08-01"]);
                let text = self.pick(&told);
                return Some(
                    self.owner.post("/messages", crate::message("chat", day, &text)).await,
                );
            }
            "chat" => {
                let who = self.pick(&[name, "my brother"]);
                (
                    "/sources",
                    json!({
                        "conversation": self.pick(&["one", "two"]), "key": words, "role": "owner", "sent_at": "2022-02-02",
                        "text": format!("{who} {words}"), "mentions": [{ "quote": who, "tied_to_owner": self.random.random::<bool>() }],
                    }),
                )
            }
            "cited" => {
                let source = self.current("/sources").await?;
                let mention = source["mentions"][0].get("id")?;
                let fact = json!({
                    "kind": "fact", "subject": { "kind": "mention", "id": mention }, "statement": words,
                    "evidence": [{ "source_id": source["id"], "quote": source["text"] }],
                });
                let exchange = json!({
                    "kind": "email", "summary": words, "source_ids": [source["id"]], "participants": [{ "mention_id": mention }],
                });
                self.pick(&[("/assertions", fact), ("/interactions", exchange)])
            }
            "merge" | "split" | "assign" | "not_a_person" | "keep_apart" | "undo" => {
                return self.identity(command).await;
            }
            "owner" => return Some(self.owner.patch("/owner", json!({ "names": [words] })).await),
            "batch" => {
                let fact = json!({ "kind": "fact", "subject": self.party()?, "statement": words });
                let correction = json!({
                    "assertion_id": "$0", "expected_revision": 1, "operation": "correct",
                    "replacement": { "valid_from": from, "sensitivity": level },
                });
                let writes =
                    json!([{ "create_assertion": fact }, { "correct_assertion": correction }]);
                return Some(self.owner.post("/batch", json!({ "writes": writes })).await);
            }
            _ => return self.revise(command, words, address).await,
        };
        self.create(path, body).await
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

    async fn identity(&mut self, command: &str) -> Option<Reply> {
        let source = self.any("/people")?;
        let target = self.any("/people")?;
        let mut request = match command {
            "split" => {
                let evidence = self.owner.get(&format!("/people/{source}/identity-evidence")).await;
                let selected = evidence.body["items"]
                    .as_array()?
                    .sample(&mut self.random, 2)
                    .map(id)
                    .collect::<Vec<_>>();
                let to = self.pick(&[("target_id", &*target), ("display_name", "Split Off")]);
                json!({ "source_id": source, "selected_ids": selected, to.0: to.1 })
            }
            "assign" => {
                json!({ "source_id": self.current("/sources").await?["mentions"][0]["id"], "target_id": target })
            }
            "not_a_person" => json!({ "source_id": source }),
            "undo" => json!({ "operation_id": self.any("/people/operations")? }),
            _ => json!({ "source_id": source, "target_id": target }),
        };
        request["operation"] = command.into();
        let preview = self.owner.post("/people/identity-operations", request.clone()).await;
        if !preview.is_ok() {
            return Some(preview);
        }
        let done = self.owner.apply(&preview.body).await;
        assert!(done.is_ok(), "a fresh preview must apply: {done:?}");
        self.made
            .entry("/people/operations")
            .or_default()
            .extend((command != "undo").then(|| id(&done.body)));
        self.last_operation = Some(AppliedOperation {
            request,
            previewed_at: preview.position?,
            preview: preview.body,
            done: done.body.clone(),
        });
        Some(done)
    }

    async fn revise(&mut self, command: &str, words: String, address: Value) -> Option<Reply> {
        let date = self.date();
        let name = self.pick(NAMES);
        let level = self.pick(LEVELS);
        let (path, mut body) = match command {
            "update_person" => (
                "/people",
                self.pick(&[
                    json!({ "display_name": name }),
                    json!({ "pinned": true }),
                    json!({ "confirm": true }),
                    json!({ "sensitivity": level }),
                ]),
            ),
            "identifier" => ("/people", json!({ "add_identifier": address })),
            "update_organization" => (
                "/organizations",
                self.pick(&[
                    json!({ "name": words }),
                    json!({ "status": "retracted" }),
                    json!({ "sensitivity": level }),
                ]),
            ),
            "correct_interaction" => {
                let changes = [
                    json!({ "participants": self.participants()? }),
                    json!({ "occurred_at": date }),
                    json!({ "summary": words }),
                    json!({ "sensitivity": level }),
                    Value::Null,
                ];
                let replacement = self.pick(&changes);
                let operation = if replacement.is_null() { "reject" } else { "correct" };
                ("/interactions", json!({ "operation": operation, "replacement": replacement }))
            }
            "correct" => (
                "/assertions",
                json!({
                    "operation": "correct", "replacement": { "subject": self.party()?, "valid_from": date },
                }),
            ),
            "reclassify" => (
                "/assertions",
                json!({ "operation": "correct", "replacement": { "sensitivity": level } }),
            ),
            "changed" => (
                "/assertions",
                json!({
                    "operation": "changed", "effective_at": date, "replacement": { "statement": words },
                }),
            ),
            "transition" => (
                "/commitments",
                json!({
                    "operation": "transition", "state": "completed", "effective_at": date,
                }),
            ),
            _ => ("/assertions", json!({ "operation": command })),
        };
        let record = self.current(path).await?;
        if let Some(held) = record["identifiers"].as_array().and_then(|held| held.last())
            && command == "identifier"
        {
            let end = json!({ "end_identifier": { "id": held["id"], "valid_to": date } });
            body = self.pick(&[body, end, json!({ "retract_identifier": { "id": held["id"] } })]);
        }
        body["expected_revision"] = record["revision"].clone();
        let record = id(&record);
        Some(match path {
            "/people" | "/organizations" => {
                self.owner.patch(&format!("{path}/{record}"), body).await
            }
            "/interactions" => self.owner.post(&format!("{path}/{record}/corrections"), body).await,
            _ => self.owner.post(&format!("/assertions/{record}/corrections"), body).await,
        })
    }
}

//! The commands of a random history that add something, and the choice of code for each command.

use rand::RngExt;
use serde_json::{Value, json};

use super::{ADDRESSES, History, LEVELS, NAMES};
use crate::{Reply, id, mail};

/// The random values that are drawn before each command, whether or not it uses them.
struct RandomValues {
    words: String,
    from: Value,
    to: Value,
    name: &'static str,
    level: &'static str,
    address: Value,
}

impl History {
    /// Sends one of [`super::COMMANDS`]. Returns `None` if it needs a record that does not exist yet.
    pub(super) async fn send(&mut self, command: &str) -> Option<Reply> {
        let values = self.random_values();
        match command {
            "person" => {
                let person =
                    json!({ "display_name": values.name, "identifiers": [values.address] });
                self.create("/people", person).await
            }
            "organization" => self.create("/organizations", json!({ "name": values.words })).await,
            "fact" | "relationship" | "commitment" => {
                let assertion = self.assertion(command, &values)?;
                self.create("/assertions", assertion).await
            }
            "interaction" => {
                let meeting = json!({
                    "kind": "meeting", "occurred_at": values.from, "summary": values.words, "participants": self.participants()?,
                });
                self.create("/interactions", meeting).await
            }
            "mail" => {
                let author = self.pick(&["owner", "owner", "other"]);
                let day = self.pick(&["2019-05-05", "2022-02-02", "2024-04-04"]);
                let source = mail(author, values.name, self.pick(ADDRESSES), day);
                self.create("/sources", source).await
            }
            "told" => Some(self.send_message(values.name).await),
            "chat" => self.store_chat_source(&values).await,
            "cited" => self.cite_a_source(&values.words).await,
            "merge" | "split" | "assign" | "not_a_person" | "keep_apart" | "undo" => {
                self.identity_operation(command).await
            }
            "owner" => Some(self.owner.patch("/owner", json!({ "names": [values.words] })).await),
            "batch" => self.create_and_correct_in_a_batch(&values).await,
            _ => self.revise(command, values.words, values.address).await,
        }
    }

    fn random_values(&mut self) -> RandomValues {
        let words = format!("words {}", self.random.random_range(0..1000));
        let from = self.date();
        let to = self.date();
        let name = self.pick(NAMES);
        let level = self.pick(LEVELS);
        let address = json!({ "kind": "email", "value": self.pick(ADDRESSES), "valid_from": from });
        RandomValues { words, from, to, name, level, address }
    }

    /// The body of a new assertion of this kind, between random parties.
    fn assertion(&mut self, kind: &str, values: &RandomValues) -> Option<Value> {
        let RandomValues { words, from, to, .. } = values;
        Some(match kind {
            "fact" => json!({
                "kind": "fact", "subject": self.party()?, "statement": words, "valid_from": from,
                "valid_to": to, "evidence_at": "2021-01-01",
            }),
            "relationship" => json!({
                "kind": "relationship", "subject": self.party()?, "object": self.party()?,
                "predicate": self.pick(&["child", "friend", "employment"]), "valid_from": from,
            }),
            _ => json!({
                "kind": "commitment", "debtor": self.party()?, "beneficiary": self.party()?,
                "description": words, "due": to,
            }),
        })
    }

    /// Sends a message from which the built-in extractor forms something.
    async fn send_message(&mut self, name: &str) -> Reply {
        let other = self.pick(&["Ana", "Bo", "Cy"]);
        let texts = [
            format!("My sister {name} works at Acme with her friend {other}."),
            format!("{name} left Acme in June."),
            format!("I had lunch with {name} and promised {other} a book."),
            format!("I gave {other} the book. {name} moved to Lisbon."),
            format!("{other} from the board is not {other} from my club."),
        ];
        let day = self.pick(&["2023-03-01", "2024-08-01"]);
        let text = self.pick(&texts);
        self.owner.post("/messages", crate::message("chat", day, &text)).await
    }

    /// Stores a chat message with one marked mention.
    async fn store_chat_source(&mut self, values: &RandomValues) -> Option<Reply> {
        let words = &values.words;
        let who = self.pick(&[values.name, "my brother"]);
        let source = json!({
            "conversation": self.pick(&["one", "two"]), "key": words, "role": "owner", "sent_at": "2022-02-02",
            "text": format!("{who} {words}"), "mentions": [{ "quote": who, "tied_to_owner": self.random.random::<bool>() }],
        });
        self.create("/sources", source).await
    }

    /// Records a fact or an interaction that cites a stored source, and is about its first mention.
    async fn cite_a_source(&mut self, words: &str) -> Option<Reply> {
        let source = self.current("/sources").await?;
        let mention = source["mentions"][0].get("id")?;
        let fact = json!({
            "kind": "fact", "subject": { "kind": "mention", "id": mention }, "statement": words,
            "evidence": [{ "source_id": source["id"], "quote": source["text"] }],
        });
        let exchange = json!({
            "kind": "email", "summary": words, "source_ids": [source["id"]], "participants": [{ "mention_id": mention }],
        });

        let (path, body) = self.pick(&[("/assertions", fact), ("/interactions", exchange)]);
        self.create(path, body).await
    }

    async fn create_and_correct_in_a_batch(&mut self, values: &RandomValues) -> Option<Reply> {
        let fact = json!({ "kind": "fact", "subject": self.party()?, "statement": values.words });
        let correction = json!({
            "assertion_id": "$0", "expected_revision": 1, "operation": "correct",
            "replacement": { "valid_from": values.from, "sensitivity": values.level },
        });
        let writes = json!([{ "create_assertion": fact }, { "correct_assertion": correction }]);
        Some(self.owner.post("/batch", json!({ "writes": writes })).await)
    }

    /// Creates a record at a random sensitivity, as the owner or the agent, and keeps its id.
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
}

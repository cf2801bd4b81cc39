//! Sends random commands, and works out from the acknowledged ones alone what the space should
//! hold. It shares no code with Kith.

use std::collections::BTreeMap;

use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, IteratorRandom},
};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::TcpStream};

use super::Tally;
use crate::{App, Client, id};

/// The commands that the model knows. One that is listed several times is chosen more often.
const COMMANDS: [&str; 15] = [
    "new person",
    "new person",
    "new fact",
    "new fact",
    "new fact",
    "new meeting",
    "rewording",
    "rejection",
    "removal",
    "merging",
    "unmerging",
    "forgetting",
    "promotion",
    "room fact",
    "dropped request",
];

struct Fact {
    person: String,
    revision: u32,
    /// Every wording that it has had, the latest last.
    words: Vec<String>,
    is_rejected: bool,
    /// The statements of its copies in the organization's space.
    copies: Vec<String>,
}

/// The expected contents of the owner's space and of the organization's.
pub struct Model {
    random: StdRng,
    owner: Client,
    /// A client that governs the organization's space, into which facts are promoted.
    firm: Client,
    /// The name of each person, by id.
    people: BTreeMap<String, String>,
    /// The ids of the source, the target and the operation of each merge. Nobody is in two merges.
    merges: Vec<[String; 3]>,
    facts: BTreeMap<String, Fact>,
    /// The person's id and the summary of each meeting.
    meetings: Vec<[String; 2]>,
    room_facts: Vec<String>,
    /// The words that must no longer be anywhere in the log.
    erased: Vec<String>,
    erasures: Vec<Value>,
    /// How often each command was acknowledged.
    pub done: Tally,
}

fn sorted(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    itertools::sorted(texts).collect()
}

impl Model {
    /// Starts with both spaces empty.
    pub fn new(seed: u64, owner: Client, firm: Client) -> Model {
        Model {
            random: StdRng::seed_from_u64(seed),
            owner,
            firm,
            people: BTreeMap::new(),
            merges: Vec::new(),
            facts: BTreeMap::new(),
            meetings: Vec::new(),
            room_facts: Vec::new(),
            erased: Vec::new(),
            erasures: Vec::new(),
            done: Tally::new(),
        }
    }

    /// Sends one random command, unless there is nothing for it to act on.
    pub async fn step(&mut self) {
        let command = *COMMANDS.choose(&mut self.random).unwrap();
        if self.send(command).await.is_some() {
            *self.done.entry(command).or_default() += 1;
        }
    }

    fn unmerged_person(&mut self) -> Option<String> {
        self.people
            .keys()
            .filter(|id| !self.merges.iter().any(|merge| merge.contains(id)))
            .choose(&mut self.random)
            .cloned()
    }

    async fn send(&mut self, command: &str) -> Option<()> {
        let word: String = std::iter::once('Q')
            .chain((0..11).map(|_| self.random.random_range('a'..='z')))
            .collect();
        let person = self.people.keys().choose(&mut self.random).cloned();
        match command {
            "new person" => _ = self.people.insert(self.owner.person(&word).await, word),
            "dropped request" => {
                let added = self.add_after_hanging_up(&word).await;
                self.people.insert(added, word);
            }
            "new fact" => {
                let fact = Fact {
                    person: person?,
                    revision: 1,
                    words: vec![word],
                    is_rejected: false,
                    copies: Vec::new(),
                };
                self.facts.insert(id(&self.owner.fact(&fact.person, &fact.words[0]).await), fact);
            }
            "new meeting" => {
                self.owner.meeting(&[person.as_ref()?], "2024", &word).await;
                self.meetings.push([person?, word]);
            }
            "room fact" => {
                let fact = json!({ "platform": "p", "community": "c", "channel": "c", "user": "u", "statement": word });
                assert!(self.owner.post("/rooms/facts", fact).await.is_ok());
                self.room_facts.push(word);
            }
            "merging" => {
                let (source, target) = self
                    .unmerged_person()
                    .zip(self.unmerged_person())
                    .filter(|(one, other)| one != other)?;
                let merge = json!({ "operation": "merge", "source_id": source, "target_id": target, "override_keep_apart": true });
                self.merges.push([source, target, id(&self.owner.operate(merge).await)]);
            }
            "unmerging" => {
                _ = self
                    .owner
                    .operate(json!({ "operation": "undo", "operation_id": self.merges.pop()?[2] }))
                    .await
            }
            "forgetting" => self.forget(person?).await,
            _ => self.revise(command, word).await?,
        }
        Some(())
    }

    /// Sends some or all of a request and hangs up, then sends it again under the same key.
    async fn add_after_hanging_up(&mut self, name: &str) -> String {
        let body = json!({ "display_name": name }).to_string();
        let Client { base, token, .. } = &self.owner;
        let whole = format!(
            "POST /v1/people HTTP/1.1\r\nHost: kith\r\nAuthorization: Bearer {token}\r\nIdempotency-Key: {name}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let length = whole.len() - [0, 0, 5, 90].choose(&mut self.random).unwrap();
        let wait = self.random.random_range(0..4);
        if let Ok(mut socket) = TcpStream::connect(base.trim_start_matches("http://")).await {
            _ = socket.write_all(&whole.as_bytes()[..length]).await;
            tokio::time::sleep(std::time::Duration::from_millis(wait)).await;
        }
        id(&self
            .owner
            .answer(
                self.owner
                    .request(Method::POST, "/people")
                    .header("Idempotency-Key", name)
                    .body(body),
            )
            .await
            .ok())
    }

    async fn forget(&mut self, person: String) {
        let preview = self.owner.preview_erasure("person", &person, false).await;
        self.erasures.push(self.owner.apply_erasure(&preview).await.ok());
        let merge = self.merges.extract_if(.., |merge| merge.contains(&person)).next();
        let gone = merge.map_or(vec![person], |merge| merge[..2].to_vec());
        self.erased.extend(gone.iter().filter_map(|id| self.people.remove(id)));
        self.erased.extend(
            self.facts
                .extract_if(.., |_, fact| gone.contains(&fact.person))
                .flat_map(|(_, fact)| fact.words),
        );
        self.erased.extend(
            self.meetings
                .extract_if(.., |[person, _]| gone.contains(person))
                .map(|[_, summary]| summary),
        );
    }

    /// Rewords, rejects, removes or promotes a random fact.
    async fn revise(&mut self, command: &str, word: String) -> Option<()> {
        let (key, fact) =
            self.facts.iter_mut().filter(|(_, fact)| !fact.is_rejected).choose(&mut self.random)?;
        let key = key.clone();
        let known = json!({ "id": key, "revision": fact.revision });
        match command {
            "rewording" => {
                self.owner
                    .correct(
                        &known,
                        json!({ "operation": "correct", "replacement": { "statement": word } }),
                    )
                    .await
                    .ok();
                fact.words.push(word);
                fact.revision += 1;
            }
            "rejection" => {
                self.owner.correct(&known, json!({ "operation": "reject" })).await.ok();
                fact.is_rejected = true;
            }
            "removal" => {
                self.erasures.push(self.owner.correct(&known, json!({ "operation": "remove" })).await.ok()["erasure"].take());
                self.erased.extend(self.facts.remove(&key)?.words);
            }
            // A copy made while its person is merged would also be erased with the other person.
            // The model does not track that, so it promotes no such fact.
            _ if self.merges.iter().any(|merge| merge.contains(&fact.person)) => return None,
            _ => {
                let proposal = self
                    .owner
                    .post("/promotions", json!({ "assertion_id": key, "target": self.firm.space }))
                    .await
                    .ok();
                self.firm
                    .post(
                        &format!("/promotions/{}", id(&proposal)),
                        json!({ "decision": "approve" }),
                    )
                    .await
                    .ok();
                fact.copies.push(format!("{}: {}", self.people[&fact.person], fact.words.last()?));
            }
        }
        Some(())
    }

    /// Asserts that every acknowledged write is stored once, and that no erased word is left in the
    /// log.
    pub async fn check(&self, app: &App) {
        for erasure in &self.erasures {
            self.owner.completed(erasure).await;
        }
        let survivor = |id: &String| {
            self.merges.iter().find(|merge| merge[0] == *id).map_or(id, |merge| &merge[1]).clone()
        };
        let standing = self.people.iter().filter(|(id, _)| survivor(id) == **id);
        assert_eq!(
            sorted(self.owner.list("/people", "display_name").await),
            sorted(standing.clone().map(|(_, name)| name.clone()))
        );
        for (person, _) in standing {
            let facts = self
                .facts
                .values()
                .filter(|fact| survivor(&fact.person) == *person && !fact.is_rejected);
            let held = self.owner.list(&format!("/people/{person}/facts"), "statement").await;
            assert_eq!(sorted(held), sorted(facts.flat_map(|fact| fact.words.last().cloned())));
            let meetings = self.meetings.iter().filter(|[who, _]| survivor(who) == *person);
            let held = self.owner.list(&format!("/people/{person}/history"), "summary").await;
            assert_eq!(sorted(held), sorted(meetings.map(|[_, summary]| summary.clone())));
        }
        assert_eq!(
            sorted(self.firm.list("/memories", "statement").await),
            sorted(self.facts.values().flat_map(|fact| fact.copies.clone()))
        );
        let mut in_rooms = Vec::new();
        for person in self.owner.list("/rooms/people", "id").await {
            let export = self.owner.get(&format!("/rooms/people/{person}")).await.ok();
            in_rooms.extend(crate::texts(export["facts"].as_array().unwrap(), "statement"));
        }
        assert_eq!(sorted(in_rooms), sorted(self.room_facts.clone()));
        let left = "SELECT count(*) FROM (SELECT string_agg(encode(content, 'escape'), '') AS whole FROM kith.event) log,
                        unnest($1::text[]) word WHERE strpos(whole, word) > 0";
        let left: i64 = sqlx::query_scalar(left)
            .bind(&self.erased)
            .fetch_one(&mut app.admin().await)
            .await
            .unwrap();
        assert_eq!(left, 0, "erased words are still in the log");
    }
}

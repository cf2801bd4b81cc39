//! An HTTP client for tests, with a shortcut for each request that many of them make.
//!
//! A method that returns a [`Reply`] leaves the status to the test. One that returns a record or an
//! id panics unless the request succeeds.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

/// A token, and the server to which it is sent.
#[derive(Clone, Default)]
pub struct Client {
    /// The server's URL, without `/v1`.
    pub base: String,
    pub token: String,
    /// The space to name in the `Kith-Space` header, if not the token's own.
    pub space: Option<String>,
    pub http: reqwest::Client,
    /// Whether to send a request again while the server is down or answers 503.
    pub is_patient: bool,
}

/// A response, with its body parsed as JSON. The body of a text file is one string.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// The log position in the `Kith-Position` header.
    pub position: Option<i64>,
    pub body: Value,
}

impl Reply {
    /// Sends a request once, and reads its response.
    pub async fn of(request: RequestBuilder) -> reqwest::Result<Reply> {
        let response = request.send().await?;
        let position = response.headers().get("kith-position");
        let position = position.map(|position| position.to_str().unwrap().parse().unwrap());
        let status = response.status().as_u16();
        let is_file = response.headers().contains_key("content-disposition");
        let body = if is_file { response.text().await?.into() } else { response.json().await? };
        Ok(Reply { status, position, body })
    }

    /// Whether the status is 200 or 201.
    pub fn is_ok(&self) -> bool {
        [200, 201].contains(&self.status)
    }

    /// Asserts that the request succeeded and gave a position, and returns the body.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.is_ok() && self.position.is_some(), "{self:?}");
        self.body
    }

    /// Asserts that the error has this status and names this field, and returns its code.
    #[track_caller]
    pub fn refused(self, status: u16, field: &str) -> String {
        let error = &self.body["error"];
        assert_eq!(
            (self.status, error["details"]["field"].as_str()),
            (status, Some(field)),
            "{self:?}"
        );
        error["code"].as_str().unwrap().to_owned()
    }
}

impl Client {
    /// Prepares a request to a path under `/v1`, with only the token and the space.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.authorized(method, &format!("/v1{path}"))
    }

    fn authorized(&self, method: Method, path: &str) -> RequestBuilder {
        let request =
            self.http.request(method, format!("{}{path}", self.base)).bearer_auth(&self.token);
        self.space.iter().fold(request, |request, space| request.header("Kith-Space", space))
    }

    /// A client with the same token that acts in another space.
    pub fn inside(&self, space: &str) -> Client {
        Client { space: Some(space.into()), ..self.clone() }
    }

    /// Prepares a GET, at the ceiling `restricted` unless the path names one.
    pub fn reading(&self, path: &str) -> RequestBuilder {
        let ceiling = match (path.contains("ceiling="), path.contains('?')) {
            (true, _) => "",
            (false, true) => "&ceiling=restricted",
            (false, false) => "?ceiling=restricted",
        };
        self.request(Method::GET, &format!("{path}{ceiling}"))
    }

    /// Prepares a write with a new idempotency key.
    pub fn writing(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, path).header("Idempotency-Key", rand::random::<u128>().to_string())
    }

    /// Sends a GET, as prepared by [`Client::reading`].
    pub async fn get(&self, path: &str) -> Reply {
        self.answer(self.reading(path)).await
    }

    /// Sends a prepared request. A patient client retries it for about two minutes.
    pub async fn answer(&self, request: RequestBuilder) -> Reply {
        for _ in 0..3_000 {
            match Reply::of(request.try_clone().unwrap()).await {
                Ok(Reply { status: 503, .. }) | Err(_) if self.is_patient => {
                    tokio::time::sleep(std::time::Duration::from_millis(40)).await
                }
                reply => return reply.unwrap(),
            }
        }
        panic!("the server never came back");
    }

    /// Sends a write with a new idempotency key.
    pub async fn send(&self, method: Method, path: &str, body: Value) -> Reply {
        self.answer(self.writing(method, path).json(&body)).await
    }

    /// Sends a write as a POST.
    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.send(Method::POST, path, body).await
    }

    /// Sends a POST that only reads, and so has no idempotency key.
    pub async fn ask(&self, path: &str, body: Value) -> Reply {
        self.answer(self.request(Method::POST, path).json(&body)).await
    }

    /// Gets the brief for a task. `clocks` is empty or more of the query string, such as
    /// `&as_of=2024-03-01`.
    pub async fn brief(&self, task: &str, clocks: &str) -> Value {
        self.ask(&format!("/context?ceiling=restricted{clocks}"), json!({ "text": task }))
            .await
            .ok()
    }

    /// Searches for a text. `clocks` is as for [`Client::brief`].
    pub async fn search(&self, text: &str, clocks: &str) -> Value {
        self.ask(&format!("/search?ceiling=restricted{clocks}"), json!({ "text": text })).await.ok()
    }

    /// Waits until every passage has its vector. Panics if the server has no model.
    pub async fn wait_for_vectors(&self) {
        for _ in 0..18_000 {
            let hits = self.search("the", "").await;
            if hits["pending"] == 0 && hits["matching"] == "words_and_meaning" {
                return;
            }
            assert_ne!(hits["pending"], 0, "the server could not load its embedding model");
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
        panic!("passages were still pending after half an hour");
    }

    /// Calls an MCP tool over HTTP. Returns its result, or the code of the error that kept the call
    /// from reaching it.
    pub async fn tool(&self, name: &str, arguments: Value) -> Value {
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
        let request = self
            .authorized(Method::POST, "/mcp")
            .header("Accept", "application/json, text/event-stream");
        let body = Reply::of(request.json(&call)).await.unwrap().body;
        body.get("result").unwrap_or(&body["error"]["code"]).clone()
    }

    /// Sends a write as a PATCH.
    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        self.send(Method::PATCH, path, body).await
    }

    /// Sends a POST once, under the given idempotency key.
    pub async fn post_with_key(
        &self,
        key: &str,
        path: &str,
        body: &Value,
    ) -> reqwest::Result<Reply> {
        Reply::of(self.request(Method::POST, path).header("Idempotency-Key", key).json(body)).await
    }

    /// Every item of a list, following its cursors.
    pub async fn all(&self, path: &str) -> Vec<Value> {
        let mut all = Vec::new();
        let mut page = self.get(path).await.ok();
        loop {
            all.extend_from_slice(items(&page));
            let Some(cursor) = page["next_cursor"].as_str() else { return all };
            let separator = if path.contains('?') { '&' } else { '?' };
            page = self.get(&format!("{path}{separator}cursor={cursor}")).await.ok();
        }
    }

    /// One text field of every item of a list.
    pub async fn list(&self, path: &str, field: &str) -> Vec<String> {
        texts(&self.all(path).await, field)
    }

    /// Adds a person, and returns their id.
    pub async fn person(&self, name: &str) -> String {
        id(&self.post("/people", json!({ "display_name": name })).await.ok())
    }

    /// Adds an organization, and returns a reference to it for use in an assertion.
    pub async fn organization(&self, name: &str) -> Value {
        let organization = self.post("/organizations", json!({ "name": name })).await.ok();
        json!({ "kind": "organization", "id": organization["id"] })
    }

    /// Records a fact about a person, and returns the assertion.
    pub async fn fact(&self, person: &str, statement: &str) -> Value {
        let fact = json!({ "kind": "fact", "subject": person_ref(person), "statement": statement });
        self.post("/assertions", fact).await.ok()
    }

    /// Records a meeting with these people, and returns the interaction.
    pub async fn meeting(&self, people: &[&str], date: impl Into<Value>, summary: &str) -> Value {
        let participants: Vec<_> = people.iter().map(|id| json!({ "person_id": id })).collect();
        let meeting = json!({
            "kind": "meeting", "occurred_at": date.into(), "summary": summary, "participants": participants,
        });
        self.post("/interactions", meeting).await.ok()
    }

    /// Sends a correction for the revision that `assertion` shows.
    pub async fn correct(&self, assertion: &Value, mut correction: Value) -> Reply {
        correction["expected_revision"] = assertion["revision"].clone();
        self.post(&format!("/assertions/{}/corrections", id(assertion)), correction).await
    }

    /// Stores a message that the owner sent in 2020, with each of `names` marked as a mention.
    /// Nothing is extracted from it. `tied` sets `tied_to_owner` on the mentions.
    pub async fn say(&self, conversation: &str, text: &str, names: &[&str], tied: bool) -> Value {
        let mentions: Vec<_> =
            names.iter().map(|name| json!({ "quote": name, "tied_to_owner": tied })).collect();
        let message = json!({
            "conversation": conversation, "key": rand::random::<u64>().to_string(), "role": "owner",
            "sent_at": "2020-01-01", "text": text, "mentions": mentions,
        });
        self.post("/sources", message).await.ok()
    }

    /// Sends a message from the owner in the conversation `chat`, and returns what was formed from
    /// it.
    pub async fn tell(&self, date: &str, text: &str) -> Value {
        self.post("/messages", message("chat", date, text)).await.ok()
    }

    /// Records some words of a source as a fact about its first mention.
    pub async fn claim_from(&self, source: &Value, quote: &str) -> Value {
        let fact = json!({
            "kind": "fact", "subject": { "kind": "mention", "id": source["mentions"][0]["id"] },
            "statement": quote, "evidence": [{ "source_id": source["id"], "quote": quote }],
        });
        self.post("/assertions", fact).await.ok()
    }

    /// Applies the preview of an identity operation.
    pub async fn apply(&self, preview: &Value) -> Reply {
        let apply = json!({ "operation": "apply", "operation_id": preview["id"] });
        self.post("/people/identity-operations", apply).await
    }

    /// Previews erasing a record. `kind` is the kind of target, such as `person` or `source`.
    pub async fn preview_erasure(&self, kind: &str, id: &str, with_sources: bool) -> Value {
        let preview = json!({ "phase": "preview", "target": { "kind": kind, "id": id }, "with_sources": with_sources });
        self.post("/erasures", preview).await.ok()
    }

    /// Applies the preview of an erasure, without waiting for its cleanup.
    pub async fn apply_erasure(&self, preview: &Value) -> Reply {
        self.post("/erasures", json!({ "phase": "apply", "operation_id": preview["id"] })).await
    }

    /// Waits until an erasure has its receipt, and returns the finished operation.
    pub async fn completed(&self, erasure: &Value) -> Value {
        for _ in 0..30_000 {
            let operation = self.get(&format!("/people/operations/{}", id(erasure))).await.ok();
            if operation["state"] == "completed" {
                return operation;
            }
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        panic!("the erasure never completed");
    }

    /// Previews an erasure, applies it, and waits for its receipt.
    pub async fn erase(&self, kind: &str, id: &str, with_sources: bool) -> Value {
        self.completed(
            &self.apply_erasure(&self.preview_erasure(kind, id, with_sources).await).await.ok(),
        )
        .await
    }

    /// Previews an identity operation, and applies it.
    pub async fn operate(&self, request: Value) -> Value {
        self.apply(&self.post("/people/identity-operations", request).await.ok()).await.ok()
    }

    /// Changes a person at their present revision.
    pub async fn change(&self, person: &str, mut change: Value) -> Reply {
        let path = format!("/people/{person}");
        change["expected_revision"] = self.get(&path).await.ok()["revision"].clone();
        self.patch(&path, change).await
    }
}

/// The `id` field of a record.
#[track_caller]
pub fn id(record: &Value) -> String {
    record["id"].as_str().unwrap_or_else(|| panic!("no id in {record}")).to_owned()
}

/// The `items` field of a page.
#[track_caller]
pub fn items(page: &Value) -> &[Value] {
    page["items"].as_array().unwrap()
}

/// One text field of each record. A field that is missing or is not a string gives `"null"`.
pub fn texts(records: &[Value], field: &str) -> Vec<String> {
    records.iter().map(|record| record[field].as_str().unwrap_or("null").to_owned()).collect()
}

/// A reference to a person, for use in an assertion.
pub fn person_ref(id: &str) -> Value {
    json!({ "kind": "person", "id": id })
}

/// The body of `POST /sources` for a mail. If `author` is `owner` the mail went to the address, and
/// if it is `other` the mail came from it.
pub fn mail(author: &str, name: &str, address: &str, date: &str) -> Value {
    let role = if author == "owner" { "recipient" } else { "sender" };
    let name = Some(name).filter(|name| !name.trim().is_empty());
    let text = format!("{} <{address}>", name.unwrap_or_default());
    json!({
        "account": "mail", "key": format!("{author} {date} {text}"), "role": author, "sent_at": date, "text": text,
        "mentions": [{ "quote": address, "kind": "email", "name": name, "role": role }],
    })
}

/// The body of `POST /messages` for a message that the owner sent at noon UTC on a date.
pub fn message(conversation: &str, date: &str, text: &str) -> Value {
    json!({
        "conversation": conversation, "key": rand::random::<u64>().to_string(), "role": "owner",
        "sent_at": format!("{date}T12:00:00Z"), "text": text,
    })
}

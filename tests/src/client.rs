//! A small HTTP client for Kith.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

#[derive(Clone, Default)]
pub struct Client {
    pub base: String,
    pub token: String,
    /// For `Kith-Space`.
    pub space: Option<String>,
    pub http: reqwest::Client,
    /// Whether it sends a request again for as long as the server is down or says 503.
    pub is_patient: bool,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub position: Option<i64>,
    pub body: Value,
}

impl Reply {
    pub async fn of(request: RequestBuilder) -> reqwest::Result<Reply> {
        let response = request.send().await?;
        let position = response.headers().get("kith-position");
        let position = position.map(|position| position.to_str().unwrap().parse().unwrap());
        Ok(Reply { status: response.status().as_u16(), position, body: response.json().await? })
    }

    pub fn is_ok(&self) -> bool {
        [200, 201].contains(&self.status)
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.is_ok() && self.position.is_some(), "{self:?}");
        self.body
    }

    /// Checks the status and the field named, and returns the error's code.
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
    /// A request under `/v1` with nothing but the token.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.signed(method, &format!("/v1{path}"))
    }

    fn signed(&self, method: Method, path: &str) -> RequestBuilder {
        let request =
            self.http.request(method, format!("{}{path}", self.base)).bearer_auth(&self.token);
        self.space.iter().fold(request, |request, space| request.header("Kith-Space", space))
    }

    /// The same token, in another space.
    pub fn inside(&self, space: &str) -> Client {
        Client { space: Some(space.into()), ..self.clone() }
    }

    /// A read, at the highest ceiling unless the path names one.
    pub fn reading(&self, path: &str) -> RequestBuilder {
        let ceiling = match (path.contains("ceiling="), path.contains('?')) {
            (true, _) => "",
            (false, true) => "&ceiling=restricted",
            (false, false) => "?ceiling=restricted",
        };
        self.request(Method::GET, &format!("{path}{ceiling}"))
    }

    /// A write with a new idempotency key.
    pub fn writing(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, path).header("Idempotency-Key", rand::random::<u128>().to_string())
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.answer(self.reading(path)).await
    }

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

    pub async fn send(&self, method: Method, path: &str, body: Value) -> Reply {
        self.answer(self.writing(method, path).json(&body)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        self.send(Method::POST, path, body).await
    }

    /// A read that is posted.
    pub async fn ask(&self, path: &str, body: Value) -> Reply {
        self.answer(self.request(Method::POST, path).json(&body)).await
    }

    /// `clocks` is empty, or more of the query.
    pub async fn brief(&self, task: &str, clocks: &str) -> Value {
        self.ask(&format!("/context?ceiling=restricted{clocks}"), json!({ "text": task }))
            .await
            .ok()
    }

    /// `clocks` is empty, or more of the query.
    pub async fn search(&self, text: &str, clocks: &str) -> Value {
        self.ask(&format!("/search?ceiling=restricted{clocks}"), json!({ "text": text })).await.ok()
    }

    /// The result of an MCP tool, or the error that kept the call from it.
    pub async fn tool(&self, name: &str, arguments: Value) -> Value {
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
        let request = self
            .signed(Method::POST, "/mcp")
            .header("Accept", "application/json, text/event-stream");
        let body = Reply::of(request.json(&call)).await.unwrap().body;
        body.get("result").unwrap_or(&body["error"]["code"]).clone()
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        self.send(Method::PATCH, path, body).await
    }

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
            let joint = if path.contains('?') { '&' } else { '?' };
            page = self.get(&format!("{path}{joint}cursor={cursor}")).await.ok();
        }
    }

    /// One text field of every item of a list.
    pub async fn list(&self, path: &str, field: &str) -> Vec<String> {
        texts(&self.all(path).await, field)
    }

    pub async fn person(&self, name: &str) -> String {
        id(&self.post("/people", json!({ "display_name": name })).await.ok())
    }

    pub async fn organization(&self, name: &str) -> Value {
        let organization = self.post("/organizations", json!({ "name": name })).await.ok();
        json!({ "kind": "organization", "id": organization["id"] })
    }

    pub async fn fact(&self, person: &str, statement: &str) -> Value {
        let fact = json!({ "kind": "fact", "subject": person_ref(person), "statement": statement });
        self.post("/assertions", fact).await.ok()
    }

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

    /// Stores something that the owner said in 2020, with its mentions.
    pub async fn say(&self, conversation: &str, text: &str, names: &[&str], tied: bool) -> Value {
        let mentions: Vec<_> =
            names.iter().map(|name| json!({ "quote": name, "tied_to_owner": tied })).collect();
        let message = json!({
            "conversation": conversation, "key": rand::random::<u64>().to_string(), "role": "owner",
            "sent_at": "2020-01-01", "text": text, "mentions": mentions,
        });
        self.post("/sources", message).await.ok()
    }

    /// Sends one of the owner's messages in the conversation `chat`.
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

    pub async fn apply(&self, preview: &Value) -> Reply {
        let apply = json!({ "operation": "apply", "operation_id": preview["id"] });
        self.post("/people/identity-operations", apply).await
    }

    pub async fn preview_erasure(&self, kind: &str, id: &str, with_sources: bool) -> Value {
        let preview = json!({ "phase": "preview", "target": { "kind": kind, "id": id }, "with_sources": with_sources });
        self.post("/erasures", preview).await.ok()
    }

    pub async fn apply_erasure(&self, preview: &Value) -> Reply {
        self.post("/erasures", json!({ "phase": "apply", "operation_id": preview["id"] })).await
    }

    /// Waits for an erasure's receipt.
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

#[track_caller]
pub fn id(record: &Value) -> String {
    record["id"].as_str().unwrap_or_else(|| panic!("no id in {record}")).to_owned()
}

#[track_caller]
pub fn items(page: &Value) -> &[Value] {
    page["items"].as_array().unwrap()
}

pub fn texts(records: &[Value], field: &str) -> Vec<String> {
    records.iter().map(|record| record[field].as_str().unwrap_or("null").to_owned()).collect()
}

pub fn person_ref(id: &str) -> Value {
    json!({ "kind": "person", "id": id })
}

/// The body of a source for mail that the `owner` sent to an address, or an `other` sent from it.
pub fn mail(author: &str, name: &str, address: &str, date: &str) -> Value {
    let role = if author == "owner" { "recipient" } else { "sender" };
    let name = Some(name).filter(|name| !name.trim().is_empty());
    let text = format!("{} <{address}>", name.unwrap_or_default());
    json!({
        "account": "mail", "key": format!("{author} {date} {text}"), "role": author, "sent_at": date, "text": text,
        "mentions": [{ "quote": address, "kind": "email", "name": name, "role": role }],
    })
}

/// The body of one of the owner's messages, sent at noon on a date.
pub fn message(conversation: &str, date: &str, text: &str) -> Value {
    json!({
        "conversation": conversation, "key": rand::random::<u64>().to_string(), "role": "owner",
        "sent_at": format!("{date}T12:00:00Z"), "text": text,
    })
}

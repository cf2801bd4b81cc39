//! Fills a space with one record of every kind that a route can name. Their texts hold the word
//! "Canary", so that a reply which leaks one is easy to spot.

use kith_tests::{App, Client, SPACE, id, letters::letter, mail, person_ref};
use serde_json::{Value, json};

/// The organization's space to which a promotion is proposed.
pub const FIRM: &str = "org:tenant:firm";

/// The ids of the records.
#[derive(Default)]
pub struct Records {
    /// One of two people with the same name, whom `suggestion` proposes to merge.
    twin: String,
    pub suggestion: String,
    pub message: String,
    pub conversation: String,
    /// An erasure that is only previewed.
    pub preview: String,
    /// An erasure that is complete.
    pub forgotten: String,
    /// An identity operation that is applied.
    pub operation: String,
    pub person: String,
    pub organization: String,
    pub fact: String,
    pub other_fact: String,
    /// The source that `fact` cites.
    pub source: String,
    pub meeting: String,
    upload: String,
    /// An import that is only previewed.
    pub import: String,
    /// An import that has failed.
    pub failed: String,
    pub trace: String,
    pub rule: String,
    pub room_fact: String,
    pub room_person: String,
    pub promotion: String,
}

/// The body that names a turn in a chat room.
pub fn room_turn() -> Value {
    json!({ "platform": "chat", "community": "1", "channel": "1", "user": "1" })
}

/// The body that proposes a fact in the room of [`room_turn`].
pub fn room_fact_request(statement: &str) -> Value {
    let mut fact = room_turn();
    fact["statement"] = json!(statement);
    fact["sensitivity"] = json!("sensitive");
    fact
}

impl Records {
    /// Writes the records as the owner.
    pub async fn create(app: &App) -> Records {
        let mut records = Records::default();
        records.add_messages_and_operations(app).await;
        records.add_person_with_claims(&app.owner).await;
        records.add_imports(app).await;
        records.add_recall_and_sharing(app).await;
        records
    }

    async fn add_messages_and_operations(&mut self, app: &App) {
        let owner = &app.owner;
        owner.patch("/owner", json!({ "names": ["Owner Canary"] })).await.ok();
        self.twin = owner.person("Twin Canary").await;
        let other_twin = owner.person("Twin Canary").await;
        self.suggestion =
            app.kith.people.dedupe(app.space_id(SPACE).await).await.unwrap().body.suggested[0]
                .id
                .to_string();
        self.message = id(&owner.say("Canary", "Unknown Canary", &["Unknown Canary"], false).await);
        self.conversation = owner.list("/conversations", "id").await.remove(0);
        owner.post("/sources", mail("other", "Canary", "c@example.org", "2024-01-01")).await.ok();
        self.preview = id(&owner.preview_erasure("person", &other_twin, false).await);
        self.forgotten = id(&owner.erase("person", &owner.person("Gone").await, false).await);
        let keep_apart = self.keep_apart_request(&owner.person("Third Canary").await);
        self.operation = id(&owner.operate(keep_apart).await);
    }

    async fn add_person_with_claims(&mut self, owner: &Client) {
        self.person = owner.person("Canary").await;
        self.organization = id(&owner.organization("Canary").await);
        let fact = owner.fact(&self.person, "Canary").await;
        self.other_fact = id(&owner.fact(&self.person, "Canary").await);
        self.source = fact["evidence"][0]["source_id"].as_str().unwrap().to_owned();
        self.fact = id(&fact);
        self.meeting = id(&owner.meeting(&[&self.person], "2024", "Canary").await);
        owner.post("/assertions", self.commitment_request()).await.ok();
    }

    async fn add_imports(&mut self, app: &App) {
        let mail = letter(1, "c@example.org", "d@example.org", "", "Canary");
        self.upload = app.owner.upload(mail).await;
        self.import = id(&app.owner.post("/people/imports", self.import_request()).await.ok());
        // Resuming an import whose file is gone makes it fail, and a failed import can be cancelled.
        let file = app.file("Canary.eml", "From: c@example.org\n");
        self.failed = id(&app.import("Canary.eml", "--preview"));
        std::fs::remove_file(file).unwrap();
        app.run(&format!("import resume {} --space {SPACE}", self.failed));
    }

    async fn add_recall_and_sharing(&mut self, app: &App) {
        let owner = &app.owner;
        self.trace = owner.brief("Canary", "").await["trace_id"].as_str().unwrap().to_owned();
        self.rule = id(&owner.post("/rules", json!({ "category": "playbook_rule" })).await.ok());
        self.room_fact = id(&owner.post("/rooms/facts", room_fact_request("Canary")).await.body);
        self.room_person = owner.list("/rooms/people", "id").await.remove(0);
        app.granted(owner, FIRM, "");
        self.promotion = id(&owner.post("/promotions", self.promotion_request()).await.ok());
    }

    /// The body that keeps the twin apart from another person.
    pub fn keep_apart_request(&self, other: &str) -> Value {
        json!({ "operation": "keep_apart", "source_id": self.twin, "target_id": other })
    }

    /// The body of a commitment from the person to the owner.
    pub fn commitment_request(&self) -> Value {
        json!({ "kind": "commitment", "debtor": person_ref(&self.person), "beneficiary": { "kind": "owner" }, "description": "Canary" })
    }

    /// The body that previews an import of the upload.
    pub fn import_request(&self) -> Value {
        json!({ "upload_id": self.upload, "account": "Canary", "phase": "preview" })
    }

    /// The body that proposes to promote `other_fact` to [`FIRM`].
    pub fn promotion_request(&self) -> Value {
        json!({ "assertion_id": self.other_fact, "target": FIRM })
    }

    /// The ids that the test replaces, to learn what a route says of a record that never existed.
    pub fn ids(&self) -> Vec<String> {
        [
            &self.person,
            &self.organization,
            &self.fact,
            &self.other_fact,
            &self.source,
            &self.meeting,
            &self.suggestion,
            &self.preview,
            &self.forgotten,
            &self.operation,
            &self.twin,
            &self.import,
            &self.failed,
            &self.trace,
            &self.rule,
            &self.promotion,
            &self.room_fact,
            &self.room_person,
            &self.message,
            &self.conversation,
        ]
        .map(String::clone)
        .into()
    }
}

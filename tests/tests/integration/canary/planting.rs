//! Writes a person's strings into every kind of record, through every way of writing. Each string
//! holds `qzx` or the person's phone number, so that any copy that is left can be found.

use kith_tests::{
    App, Client, SPACE, id,
    letters::{ME, letter, mbox},
    mail, person_ref,
};
use serde_json::{Value, json};

/// What was written, for the test to read back after the erasure.
pub struct Planted {
    /// The id of the person to forget.
    pub person: String,
    /// The id of Bo Lund, who shares records with that person and must stay.
    pub bystander: String,
    /// The paths that could show a canary. Each ends in `?` or `&`, ready for a cutoff.
    pub paths: Vec<String>,
    /// The writes that the test sends again, to check that a retry shows nothing.
    pub writes: Vec<KeyedWrite>,
}

/// A write with its idempotency key, which holds a canary too.
pub struct KeyedWrite {
    pub key: String,
    pub path: String,
    pub body: Value,
}

/// The state of the planting, which each step adds to.
struct Planter<'a> {
    client: &'a Client,
    writes: Vec<KeyedWrite>,
    person: String,
    /// A duplicate of `person`, which is merged into it at the end.
    twin: String,
    bystander: String,
}

/// Plants all the canaries in the app's space.
pub async fn plant(app: &App) -> Planted {
    let client = &app.owner;
    let mut planter = Planter::add_people(client).await;
    let misfiled = planter.add_assertions().await;
    let meeting = planter.add_interactions_and_sources().await;
    planter.add_messages_and_dossier().await;
    let brief = client.brief("qzx task: Qzxrenamed Qzxlast and Bo Lund", "").await;
    assert!(brief["text"].as_str().unwrap().contains("qzx guild"));
    client.say("general", "Bo Lund is well", &["Bo Lund"], false).await;
    import_mail(app);

    app.kith.people.dedupe(app.space_id(SPACE).await).await.unwrap();
    let merge =
        json!({ "operation": "merge", "source_id": planter.twin, "target_id": planter.person });
    let merge = client.operate(merge).await;
    let split = json!({ "operation": "split", "source_id": planter.person, "selected_ids": [meeting["id"]], "display_name": "Qzxsplit" });
    planter.write("/people/identity-operations", split).await;

    let mut paths = planter.paths_of_lists_and_people();
    paths.extend([
        format!("/traces/{}?", brief["trace_id"].as_str().unwrap()),
        format!("/assertions/{}?", id(&misfiled)),
        format!("/interactions/{}?", id(&meeting)),
        format!("/people/operations/{}?", id(&merge)),
        "/people?text=qzx&".into(),
        "/memories?include_inactive=true&".into(),
        "/people/resolve?kind=email&value=qzxmail@example.org&".into(),
    ]);
    let Planter { person, bystander, writes, .. } = planter;
    Planted { person, bystander, paths, writes }
}

impl<'a> Planter<'a> {
    /// Sends a write that must succeed, and keeps it to be sent again.
    async fn write(&mut self, path: &str, body: Value) -> Value {
        let key = format!("key qzx {}", self.writes.len());
        let reply = self.client.post_with_key(&key, path, &body).await.unwrap();
        self.writes.push(KeyedWrite { key, path: path.to_owned(), body });
        reply.ok()
    }

    async fn add_people(client: &'a Client) -> Planter<'a> {
        let mut planter = Planter {
            client,
            writes: Vec::new(),
            person: String::new(),
            twin: String::new(),
            bystander: String::new(),
        };
        let identifiers = json!([
            { "kind": "email", "value": "qzxmail@example.org", "valid_from": "2019" },
            { "kind": "phone", "value": "+1 202 5550177" },
            { "kind": "handle", "value": "qzxhandle", "namespace": "qzxspace" },
            { "kind": "role", "value": "my qzxrole" },
        ]);
        let person = json!({ "display_name": "Qzxfirst Qzxlast", "identifiers": identifiers });
        planter.person = id(&planter.write("/people", person).await);
        planter.twin =
            id(&planter.write("/people", json!({ "display_name": "Qzxfirst Qzxlast" })).await);
        planter.bystander = client.person("Bo Lund").await;
        client.fact(&planter.bystander, "Bo sails").await;
        client.change(&planter.person, json!({ "display_name": "Qzxrenamed Qzxlast" })).await.ok();
        planter
    }

    /// Returns a fact that was first filed under the person, and then moved to the bystander.
    async fn add_assertions(&mut self) -> Value {
        let client = self.client;
        let them = person_ref(&self.person);
        let bo = person_ref(&self.bystander);
        let fact =
            json!({ "kind": "fact", "subject": person_ref(&self.twin), "statement": "qzx fact" });
        let fact = self.write("/assertions", fact).await;
        let correction =
            json!({ "operation": "correct", "replacement": { "statement": "qzx corrected" } });
        let corrected = client.correct(&fact, correction).await.ok();
        let change =
            json!({ "operation": "changed", "replacement": { "statement": "qzx changed" } });
        client.correct(&corrected["assertion"], change).await.ok();
        self.write("/assertions", json!({ "kind": "relationship", "subject": bo, "predicate": "friend", "object": them, "qualifier": "qzx" })).await;
        self.write("/assertions", json!({ "kind": "commitment", "debtor": them, "beneficiary": bo, "description": "qzx owed" })).await;
        let misfiled = json!({ "kind": "fact", "subject": them, "statement": "qzx rows" });
        let misfiled = self.write("/assertions", misfiled).await;
        client.correct(&misfiled, json!({ "operation": "correct", "replacement": { "subject": bo, "statement": "Bo rows" } })).await.ok();
        misfiled
    }

    /// Returns a meeting of the person and the bystander.
    async fn add_interactions_and_sources(&mut self) -> Value {
        let client = self.client;
        let both = json!([{ "person_id": self.person }, { "person_id": self.bystander }]);
        let only_bo = json!([{ "person_id": self.bystander }]);
        let meeting = json!({ "kind": "meeting", "summary": "qzx dinner", "participants": both });
        let meeting = self.write("/interactions", meeting).await;
        let correction = json!({ "expected_revision": 1, "operation": "correct", "replacement": { "summary": "qzx lunch" } });
        self.write(&format!("/interactions/{}/corrections", id(&meeting)), correction).await;
        self.write("/interactions", json!({ "kind": "call", "summary": "Bo spoke of Qzxrenamed Qzxlast.", "participants": only_bo })).await;
        let sent = mail("owner", "Qzxfirst Qzxlast", "qzxmail@example.org", "2024-01-01");
        let sent = self.write("/sources", sent).await;
        client.claim_from(&sent, "Qzxfirst").await;
        self.write("/sources", mail("other", "", "qzxmail@example.org", "2010-01-01")).await;
        client.say("qzx chat", "Qzxrenamed Qzxlast says qzx", &["Qzxrenamed Qzxlast"], false).await;
        client.say("general", "An unmarked Qzxfirst Qzxlast", &[], false).await;
        for variant in ["QZXFIRST\nqzxlast", "QzxMail@Example.org", "Ring (202) 555-0177, qzx"] {
            client.say("general", variant, &[], false).await;
        }
        let visit = json!({ "kind": "visit", "summary": "qzx came too", "participants": only_bo });
        let visit = self.write("/interactions", visit).await;
        let added = json!({ "expected_revision": 1, "operation": "correct", "replacement": { "participants": both } });
        self.write(&format!("/interactions/{}/corrections", id(&visit)), added).await;
        meeting
    }

    async fn add_messages_and_dossier(&mut self) {
        let message = |text| kith_tests::message("general", "2024-01-01", text);
        for text in [
            "I promised Qzxrenamed Qzxlast a qzx cake.",
            "Bo Lund plays chess against Qzxrenamed Qzxlast.",
            "Qzxrenamed Qzxlast works at Qzxcorp.",
        ] {
            self.write("/messages", message(text)).await;
        }
        let text = "Qzxrenamed Qzxlast chairs the qzx guild. Bo Lund outfoxed Qzxrenamed Qzxlast.";
        let stored = self.write("/messages", message(text)).await;
        let cited = json!({ "text": "Chair of the qzx guild", "basis": "reported", "evidence": [{ "source_id": stored["source_id"], "quote": "chairs the qzx guild" }] });
        let dossier = json!({ "expected_revision": 0, "text": "Chair of the qzx guild", "reason": "qzx reason", "claims": [cited] });
        let path = format!("/people/{}/dossier", self.person);
        assert_eq!(
            self.client.send(reqwest::Method::PUT, &path, dossier).await.ok()["outcome"],
            "ok"
        );
        let memory =
            json!({ "statement": "qzx saved", "person_ids": [self.bystander, self.person] });
        assert_eq!(self.client.tool("memory_remember", memory).await["isError"], false);
    }

    fn paths_of_lists_and_people(&self) -> Vec<String> {
        let lists = [
            "/people",
            "/memories",
            "/commitments",
            "/sources",
            "/mentions",
            "/conversations",
            "/replay",
            "/erasures",
            "/people/imports",
            "/people/merge-suggestions",
            "/people/identity-operations",
        ];
        let mut paths: Vec<String> = lists.iter().map(|path| format!("{path}?")).collect();
        for who in [&self.person, &self.twin, &self.bystander] {
            paths.extend(
                ["", "/history", "/changes", "/identity-evidence", "/dossier"]
                    .map(|section| format!("/people/{who}{section}?")),
            );
        }

        paths
    }
}

/// Imports mail with canaries in its headers, its bodies, its file name and the import's options.
fn import_mail(app: &App) {
    let headers = "Subject: qzx subject\nMessage-ID: <qzx>\nX-Gmail-Labels: qzx label\n";
    let letters = [
        letter(1, ME, "qzxmail@example.org", headers, "qzx body"),
        letter(2, "Qzxfirst Qzxlast <qzxmail@example.org>", ME, "", "qzx reply"),
        "damaged".into(),
    ];
    app.file("Qzxfirst Qzxlast.mbox", mbox(&letters));
    let path = app.folder.path().join("Qzxfirst Qzxlast.mbox");
    let import = [
        "import",
        path.to_str().unwrap(),
        "--space",
        SPACE,
        "--all",
        "--me",
        "vi@example.org",
        "--exclude",
        "qzx@example.org",
    ];
    assert!(app.command(&import).output().unwrap().status.success());
}

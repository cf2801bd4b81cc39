//! Tests writing, reading and correcting each kind of record.

use kith_tests::{id, items, person_ref, texts};
use serde_json::{Value, json};

use crate::{agent, app};

#[tokio::test]
async fn one_assertion_is_read_from_both_sides() {
    let app = app().await;
    let client = &app.owner;
    let mother = app.owner.person("Ana").await;
    let son = app.owner.person("Bo").await;
    let tie = |subject, object| json!({ "kind": "relationship", "subject": subject, "predicate": "child", "object": object });
    let stored = client.post("/assertions", tie(person_ref(&son), person_ref(&mother))).await.ok();
    assert_eq!(
        (&stored["predicate"], &stored["statement"]),
        (&json!("parent"), &json!("Ana is a parent of Bo"))
    );
    assert_eq!(client.list(&format!("/people/{mother}/relationships"), "label").await, ["parent"]);
    assert_eq!(client.list(&format!("/people/{son}/relationships"), "label").await, ["child"]);
    assert_eq!(client.all("/memories").await.len(), 1);

    client.post("/assertions", tie(person_ref(&son), json!({ "kind": "owner" }))).await.ok();
    assert_eq!(client.list("/people?relationship=child", "display_name").await, ["Bo"]);
    assert!(client.all("/people?relationship=parent").await.is_empty());
    assert_eq!(client.all("/memories?subject=owner").await.len(), 1);
    assert_eq!(client.list("/memories?text=ana+parent", "id").await, [id(&stored)]);
}

#[tokio::test]
async fn a_direct_write_is_its_own_evidence() {
    let app = app().await;
    let client = &app.owner;
    let zoe = app.owner.person("Zoë").await;
    let cited = client.fact(&zoe, "Zoë läuft gern.").await["evidence"][0].clone();
    let source = cited["source_id"].as_str().unwrap();
    let text = client.get(&format!("/people/{zoe}/evidence/{source}")).await.ok()["text"].clone();
    let span = cited["start"].as_u64().unwrap() as usize..cited["end"].as_u64().unwrap() as usize;
    assert_eq!((&text.as_str().unwrap()[span], &cited["quote"]), ("Zoë läuft gern.", &text));
    let stranger = client.person("Bo").await;
    client.get(&format!("/people/{stranger}/evidence/{source}")).await.refused(404, "id");
}

#[tokio::test]
async fn changed_ends_one_assertion_and_starts_another() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    let first = client.organization("First").await;
    let second = client.organization("Second").await;
    let job = json!({
        "kind": "relationship", "subject": person_ref(&ana), "predicate": "employment", "object": first,
        "valid_from": "2019", "statement": "Ana is at First",
    });
    let job = client.post("/assertions", job).await.ok();
    let change = json!({ "operation": "changed", "effective_at": "2024-06", "replacement": { "object": second } });
    let changed = client.correct(&job, change).await.ok();
    assert_eq!(changed["assertion"]["valid_to"], "2024-06");
    let jobs = async |as_of| {
        client.list(&format!("/people/{ana}/relationships?as_of={as_of}"), "statement").await
    };
    assert_eq!(jobs("2024-05-31").await, ["Ana is at First"]);
    assert_eq!(jobs("2024-06-15").await, ["Ana works for Second", "Ana is at First"]);
    assert_eq!(jobs("2024-07-01").await, ["Ana works for Second"]);
    let past = client.get(&format!("/assertions/{}", id(&job))).await.ok();
    assert_eq!(past["lineage"]["replaced_by"], changed["replacement"]["id"]);
    assert_eq!(texts(past["revisions"].as_array().unwrap(), "cause"), ["created", "changed"]);
    let changes =
        client.list(&format!("/people/{ana}/changes?since={}", job["position"]), "cause").await;
    assert_eq!(changes, ["changed", "created"]);
}

#[tokio::test]
async fn a_rejected_assertion_is_listed_only_as_inactive_until_affirmed() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    let fact = client.fact(&ana, "Keeps bees").await;
    let rejected =
        client.correct(&fact, json!({ "operation": "reject" })).await.ok()["assertion"].clone();
    assert!(client.all("/memories").await.is_empty());
    assert_eq!(client.list("/memories?include_inactive=true", "status").await, ["retracted"]);
    assert_eq!(
        client
            .correct(&fact, json!({ "operation": "affirm" }))
            .await
            .refused(409, "expected_revision"),
        "stale_revision"
    );
    client.correct(&rejected, json!({ "operation": "changed" })).await.refused(409, "operation");
    client.correct(&rejected, json!({ "operation": "affirm" })).await.ok();
    assert_eq!(client.list("/memories", "holds").await, ["yes"]);
}

#[tokio::test]
async fn an_agents_claims_go_stale_by_category_and_an_owners_never_do() {
    let app = app().await;
    let agent = agent(&app).await;
    let ana = person_ref(&app.owner.person("Ana").await);
    let cases = [
        (json!({ "kind": "fact", "statement": "Is in Oslo" }), "2020-01-31", "2020-02-01"),
        (
            json!({ "kind": "fact", "category": "preference", "statement": "Tea" }),
            "2020-06-29",
            "2020-06-30",
        ),
        (
            json!({ "kind": "relationship", "predicate": "friend", "object": { "kind": "owner" } }),
            "2020-12-31",
            "2021-01-01",
        ),
    ];
    let freshness = async |claim: &Value, as_of| {
        app.owner.get(&format!("/assertions/{}?as_of={as_of}", id(claim))).await.ok()["freshness"]
            .clone()
    };
    for (mut fields, last_fresh, first_stale) in cases {
        fields["subject"] = ana.clone();
        fields["evidence_at"] = json!("2020-01-01");
        let agents = agent.post("/assertions", fields.clone()).await.ok();
        let owners = app.owner.post("/assertions", fields).await.ok();
        assert_eq!(freshness(&agents, last_fresh).await, "current");
        assert_eq!(freshness(&agents, first_stale).await, "last_known");
        assert_eq!(freshness(&owners, "2100-01-01").await, "current");
        let affirmed = agent.correct(&agents, json!({ "operation": "affirm" })).await.ok();
        assert_eq!(affirmed["assertion"]["freshness"], "current");
        assert_eq!(
            agent
                .correct(&owners, json!({ "operation": "reject" }))
                .await
                .refused(403, "operation"),
            "owner_required"
        );
    }
}

#[tokio::test]
async fn a_commitment_has_the_state_of_the_time_asked() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    let promise = json!({
        "kind": "commitment", "debtor": { "kind": "owner" }, "beneficiary": person_ref(&ana),
        "description": "lend the ladder", "due": "2024-03",
    });
    let promise = client.post("/assertions", promise).await.ok();
    assert_eq!(client.all("/commitments?state=open&due_before=2024-04-01").await.len(), 1);
    assert!(client.all("/commitments?due_before=2024-03-01").await.is_empty());
    let done =
        json!({ "operation": "transition", "state": "completed", "effective_at": "2024-05-02" });
    assert_eq!(client.correct(&promise, done).await.ok()["assertion"]["id"], promise["id"]);
    assert_eq!(client.list("/commitments?as_of=2024-05-01", "state").await, ["open"]);
    assert_eq!(client.list(&format!("/people/{ana}/commitments"), "state").await, ["completed"]);
    assert!(client.all("/commitments?state=open&state=proposed").await.is_empty());
}

#[tokio::test]
async fn an_interaction_can_be_corrected_and_retracted() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    let bo = app.owner.person("Bo").await;
    let history =
        async |person: &str| client.list(&format!("/people/{person}/history"), "summary").await;
    client.meeting(&[&ana], Value::Null, "undated").await;
    client.meeting(&[&ana], "2023", "earlier").await;
    let later = client.meeting(&[&ana], "2024-02-03", "later").await;
    assert_eq!(history(&ana).await, ["later", "earlier", "undated"]);
    assert_eq!(
        client.list(&format!("/people/{ana}/history?since=2024-01-01"), "summary").await,
        ["later"]
    );
    assert_eq!(
        client.list(&format!("/people/{ana}/history?undated=true"), "summary").await,
        ["undated"]
    );

    let path = format!("/interactions/{}/corrections", id(&later));
    let replacement = json!({ "participants": [{ "person_id": bo }] });
    client
        .post(
            &path,
            json!({ "expected_revision": 1, "operation": "correct", "replacement": replacement }),
        )
        .await
        .ok();
    assert_eq!((history(&ana).await.len(), history(&bo).await), (2, vec!["later".to_owned()]));
    client.post(&path, json!({ "expected_revision": 2, "operation": "reject" })).await.ok();
    let emptied = client.get(&format!("/people/{bo}/history")).await.ok();
    assert!(items(&emptied).is_empty() && emptied["coverage"]["latest_recorded"].is_null());
}

#[tokio::test]
async fn people_identifiers_and_organizations_can_be_changed_and_retracted() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana Ruiz").await;
    let add = json!({ "add_identifier": { "kind": "email", "value": "ana@example.org", "valid_from": "2020" } });
    let address = client.change(&ana, add).await.ok()["identifiers"][1]["id"].clone();
    let ended = client
        .change(&ana, json!({ "end_identifier": { "id": address, "valid_to": "2022" } }))
        .await
        .ok();
    assert_eq!(ended["identifiers"][1]["holds"], "no");
    client.change(&ana, json!({ "retract_identifier": { "id": address } })).await.ok();
    let renamed =
        client.change(&ana, json!({ "display_name": "Ana Lund", "pinned": true })).await.ok();
    assert_eq!(
        texts(renamed["identifiers"].as_array().unwrap(), "value"),
        ["Ana Ruiz", "Ana Lund"]
    );
    assert_eq!(client.list("/people?text=ruiz&pinned=true", "display_name").await, ["Ana Lund"]);
    assert!(client.all("/people?text=ana@example.org").await.is_empty());

    let path = format!("/organizations/{}", id(&client.organization("Frist").await));
    client.patch(&path, json!({ "expected_revision": 1, "name": "First" })).await.ok();
    assert_eq!(client.list("/organizations?text=fir", "name").await, ["First"]);
    client.patch(&path, json!({ "expected_revision": 2, "status": "retracted" })).await.ok();
    assert!(client.all("/organizations").await.is_empty());

    let owner = json!({ "addresses": [{ "value": "me@example.org", "valid_to": "2021" }], "timezone": "Europe/Oslo" });
    client.patch("/owner", owner).await.ok();
    assert_eq!(client.get("/owner").await.ok()["addresses"][0]["valid_to"], "2021");
}

#[tokio::test]
async fn the_text_of_a_claim_that_was_moved_stays_hidden_with_its_first_subject() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    let bo = app.owner.person("Bo").await;
    let fact = client.fact(&ana, "Ana is ill").await;
    let since = app.head().await;
    let replacement = json!({ "subject": person_ref(&bo), "statement": "Bo sails" });
    client.correct(&fact, json!({ "operation": "correct", "replacement": replacement })).await.ok();
    assert_eq!(
        client.list(&format!("/people/{ana}/changes?since={since}"), "cause").await,
        ["corrected"]
    );
    client.change(&ana, json!({ "sensitivity": "restricted" })).await.ok();
    assert_eq!(client.list("/sources?ceiling=sensitive", "text").await, ["Bo sails", "Bo"]);
}

#[tokio::test]
async fn a_correction_changes_only_what_it_names() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    let path = format!(
        "/interactions/{}/corrections",
        id(&client.meeting(&[&ana], "2024", "Lunch").await)
    );
    client.post(&path, json!({ "expected_revision": 1, "operation": "reject" })).await.ok();
    let raise = json!({ "expected_revision": 2, "operation": "correct", "replacement": { "sensitivity": "restricted" } });
    assert_eq!(client.post(&path, raise).await.ok()["status"], "retracted");

    let end = json!({ "operation": "changed", "effective_at": "2024-06-15", "timezone": "Pacific/Auckland", "replacement": { "statement": "Rows" } });
    let ended =
        client.correct(&client.fact(&ana, "Sials").await, end.clone()).await.ok()["assertion"]
            .clone();
    assert_eq!(client.correct(&ended, end).await.refused(409, "replacement"), "already_replaced");
    client
        .correct(&ended, json!({ "operation": "correct", "replacement": { "statement": "Sails" } }))
        .await
        .ok();
    assert_eq!(client.list("/memories?as_of=2024-06-15T18:00:00Z", "statement").await, ["Rows"]);

    let again = json!({ "add_identifier": { "kind": "name", "value": "Ana", "sensitivity": "restricted" } });
    assert_eq!(
        texts(
            client.change(&ana, again).await.ok()["identifiers"].as_array().unwrap(),
            "sensitivity"
        ),
        ["restricted"]
    );
}

#[tokio::test]
async fn a_transition_dated_today_follows_one_made_earlier_today() {
    let app = app().await;
    let ana = person_ref(&app.owner.person("Ana").await);
    let offer = json!({ "kind": "commitment", "act": "offer", "debtor": ana, "beneficiary": { "kind": "owner" }, "description": "drive" });
    let offer = app.owner.post("/assertions", offer).await.ok();
    let open =
        app.owner.correct(&offer, json!({ "operation": "transition", "state": "open" })).await.ok()
            ["assertion"]
            .clone();
    let today = json!({ "operation": "transition", "state": "cancelled", "effective_at": open["recorded_at"].as_str().unwrap()[..10] });
    let closed = app.owner.correct(&open, today).await.ok()["assertion"].clone();
    assert_eq!(closed["state"], "cancelled");
    agent(&app)
        .await
        .correct(&closed, json!({ "operation": "transition", "state": "open" }))
        .await
        .refused(403, "operation");
}

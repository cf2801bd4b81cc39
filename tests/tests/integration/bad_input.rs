//! Checks that bad input is refused with the name of its field, that no reply or log line repeats
//! its value, and that it appends nothing.

use kith_domain::limits;
use kith_tests::{Reply, person_ref};
use reqwest::Method;
use serde_json::{Value, json};

use crate::app;

const UNKNOWN: &str = "00000000-0000-4000-8000-000000000001";

/// A write that must be refused with this status, naming this field.
struct BadWrite {
    path: &'static str,
    body: Value,
    status: u16,
    field: &'static str,
}

fn bad_people() -> Vec<BadWrite> {
    let person = |body, field| BadWrite { path: "/people", body, status: 400, field };
    let identifier = |kind, value| json!({ "display_name": "Bo", "identifiers": [{ "kind": kind, "value": value }] });
    vec![
        person(json!({}), "display_name"),
        person(json!({ "display_name": ["SECRET"] }), "display_name"),
        person(json!({ "display_name": " " }), "display_name"),
        person(json!({ "display_name": "\u{200b}" }), "display_name"),
        person(json!({ "display_name": "SECRET\0" }), "display_name"),
        person(json!({ "display_name": "SECRET".repeat(40) }), "display_name"),
        person(json!({ "display_name": "Bo", "recorded_at": "SECRET" }), "recorded_at"),
        person(json!({ "display_name": "Bo", "sensitivity": "SECRET" }), "sensitivity"),
        person(
            json!({ "display_name": "Bo", "sensitivity": "a`, expected SECRET" }),
            "sensitivity",
        ),
        person(identifier("email", "SECRET"), "identifiers[0].value"),
        person(identifier("phone", "555"), "identifiers[0].value"),
        person(identifier("SECRET", "x"), "identifiers[0].kind"),
    ]
}

/// Each case is a valid fact about `ana` with one field replaced.
fn bad_facts(ana: &str) -> Vec<BadWrite> {
    let fact = |replaced: &str, value: Value, status, field| {
        let mut body = json!({ "kind": "fact", "subject": person_ref(ana), "statement": "Sails", "valid_from": "2020" });
        body[replaced] = value;
        BadWrite { path: "/assertions", body, status, field }
    };
    vec![
        fact("valid_to", json!("2023-02-29"), 400, "valid_to"),
        fact("valid_to", json!("2019"), 400, "valid_to"),
        fact("timezone", json!("SECRET"), 400, "timezone"),
        fact("birthday", json!("--13-01"), 400, "birthday"),
        fact("evidence_at", json!("2999-01-01"), 400, "evidence_at"),
        fact("statement", json!("SECRET\0"), 400, "statement"),
        fact("statement", Value::Null, 400, "statement"),
        fact("predicate", json!("friend"), 400, "predicate"),
        fact("subject", person_ref("SECRET"), 400, "subject.id"),
        fact("subject", person_ref(UNKNOWN), 404, "subject.id"),
        fact("subject", json!({ "kind": "organization", "id": ana }), 404, "subject.id"),
    ]
}

fn bad_meetings_and_batches(ana: &str) -> Vec<BadWrite> {
    let meeting = |participants, status, field| {
        let body = json!({ "kind": "meeting", "participants": participants });
        BadWrite { path: "/interactions", body, status, field }
    };
    let batch = |writes, field| BadWrite {
        path: "/batch",
        body: json!({ "writes": writes }),
        status: 400,
        field,
    };
    let too_many =
        vec![json!({ "create_person": { "display_name": "Bo" } }); limits::BATCH_WRITES + 1];
    vec![
        meeting(json!([]), 400, "participants"),
        meeting(
            json!([{ "person_id": ana }, { "person_id": UNKNOWN }]),
            404,
            "participants[1].person_id",
        ),
        batch(too_many, "writes"),
        batch(vec![json!({ "create_person": {} })], "writes[0].create_person.display_name"),
    ]
}

#[tokio::test]
async fn bad_fields_are_named_and_append_nothing() {
    let app = app().await;
    let ana = app.owner.person("Ana").await;
    let cases = [bad_people(), bad_facts(&ana), bad_meetings_and_batches(&ana)];
    let head = app.head().await;
    for BadWrite { path, body, status, field } in cases.into_iter().flatten() {
        let reply = app.owner.post(path, body).await;
        assert!(!reply.body.to_string().contains("SECRET"), "{reply:?}");
        reply.refused(status, field);
    }
    assert_eq!(app.head().await, head);
    assert!(!app.log().contains("SECRET"));
}

#[tokio::test]
async fn malformed_bodies_are_refused() {
    let app = app().await;
    let cases: [(Vec<u8>, u16, &str); 8] = [
        (b"".into(), 400, "display_name"),
        (b"{\"display_name\": ".into(), 400, "body"),
        (b"[\"Ana\"]".into(), 400, "body"),
        (b"{\"display_name\": \"\xff\"}".into(), 400, "body"),
        (br#"{"display_name": "\ud800"}"#.into(), 400, "body"),
        (br#"{"display_name": "a", "display_name": "b"}"#.into(), 400, "display_name"),
        (b"{\"a\":".repeat(100_000), 400, "body"),
        (vec![b' '; limits::BODY_BYTES + 1], 413, "body"),
    ];
    for (body, status, field) in cases {
        Reply::of(app.owner.writing(Method::POST, "/people").body(body))
            .await
            .unwrap()
            .refused(status, field);
    }
    let keyless =
        app.owner.request(Method::POST, "/people").json(&json!({ "display_name": "Ana" }));
    Reply::of(keyless).await.unwrap().refused(400, "Idempotency-Key");
    assert!(app.owner.all("/people").await.is_empty());
}

#[tokio::test]
async fn bad_parameters_are_named() {
    let app = app().await;
    let cases = [
        ("/people?ceiling=SECRET", "ceiling"),
        ("/people?limit=0", "limit"),
        ("/people?limit=101", "limit"),
        ("/people?limit=SECRET", "limit"),
        ("/people?cursor=SECRET", "cursor"),
        ("/people?as_of=2024-02-30", "as_of"),
        ("/people?known_position=-1", "known_position"),
        ("/people?known_position=1&known_at=2020-01-01", "known_position"),
        ("/people?text=SECRET%00", "text"),
        ("/people?colour=SECRET", "colour"),
        ("/people/SECRET", "id"),
        ("/memories?subject=SECRET", "subject"),
        ("/checkpoint?known_position=1", "known_position"),
        ("/verify?known_at=2020-01-01", "known_at"),
    ];
    for (path, field) in cases {
        let reply = app.owner.get(path).await;
        assert!(!reply.body.to_string().contains("SECRET"), "{reply:?}");
        reply.refused(400, field);
    }
    Reply::of(app.owner.request(Method::GET, "/people")).await.unwrap().refused(400, "ceiling");
    assert_eq!(app.owner.get("/SECRET").await.body["error"]["code"], "no_such_route");
    assert!(app.log().contains("/v1/people/{id}") && !app.log().contains("SECRET"));
}

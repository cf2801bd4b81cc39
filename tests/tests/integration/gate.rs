//! A caller's own proposals, and what the gate lets through.

use kith_tests::{message, texts};
use serde_json::{Value, json};

use crate::{agent, app, stories::formed};

#[tokio::test]
async fn the_examples_in_the_docs_form_what_they_say() {
    let (app, page) = (app().await, include_str!("../../../docs/formation.md"));
    let bodies = page
        .split("```json\n")
        .skip(1)
        .map(|block| serde_json::from_str::<Value>(block.split("```").next().unwrap()).unwrap());
    let mut counts = Vec::new();
    for body in bodies {
        let reply = agent(&app).await.post("/messages", body).await.ok();
        assert_eq!(reply["rejected"], json!([]));
        assert!(formed(&reply).iter().all(|record| record["tentative"] != true));
        counts.push(formed(&reply).len());
    }
    assert_eq!(counts, [3, 3, 1]);
    assert_eq!(app.owner.list("/commitments", "state").await, ["completed"]);
}

#[tokio::test]
async fn a_bad_proposal_is_rejected_alone_with_its_reason() {
    let app = app().await;
    let text = "My son Bo rows. Ana is not my aunt. Is Bo vegan? If Bo joined Acme I'd cheer. Bo's pin is 4417. \
                I saw Cy. I drafted the note for Bo. He wrote \"my wife Di is a pilot\".";
    let mentions = json!([
        { "id": "bo", "quote": "My son Bo", "name": "Bo" }, { "id": "ana", "quote": "Ana" }, { "id": "cy", "quote": "Cy" },
        { "id": "wrong", "quote": "My son", "name": "Bo" }, { "id": "he", "quote": "He" },
    ]);
    let fact = |subject, quote| json!({ "kind": "fact", "subject": subject, "quote": quote });
    let tie = |subject, predicate, quote| json!({ "kind": "relationship", "subject": subject, "predicate": predicate, "object": "owner", "quote": quote });
    let rows = [
        (fact("bo", "Bo sails"), "not_in_text"),
        (fact("bo", "o rows"), "not_in_text"),
        (fact("nobody", "Bo rows"), "unknown_mention"),
        (fact("wrong", "Bo rows"), "name_not_in_quote"),
        (fact("he", "Bo rows"), "not_a_person"),
        (tie("ana", "relative", "my aunt"), "negated"),
        (fact("bo", "Bo vegan"), "question"),
        (fact("bo", "Bo joined Acme"), "hypothetical"),
        (fact("bo", "pin is 4417"), "secret"),
        (fact("bo", "is a pilot"), "pasted"),
        (
            json!({ "kind": "transition", "state": "completed", "quote": "I drafted the note" }),
            "draft",
        ),
        (json!({ "kind": "rumour" }), "malformed"),
    ];
    let sound = [
        tie("bo", "child", "My son Bo"),
        tie("bo", "parent", "My son Bo"),
        tie("cy", "spouse", "I saw Cy"),
    ];
    let mut body = message("chat", "2024-03-04", text);
    body["proposals"] = json!({ "mentions": mentions, "items": rows.iter().map(|row| &row.0).chain(&sound).collect::<Vec<_>>() });
    let reply = app.owner.post("/messages", body.clone()).await.ok();
    assert_eq!(texts(reply["rejected"].as_array().unwrap(), "reason"), rows.map(|row| row.1));
    assert_eq!(
        formed(&reply).iter().map(|claim| claim["tentative"] == true).collect::<Vec<_>>(),
        [false, true, true]
    );
    assert_eq!(app.owner.list("/people", "display_name").await, ["Bo"]);

    (body["key"], body["role"]) = (json!("other"), json!("assistant"));
    let reply = app.owner.post("/messages", body).await.ok();
    assert_eq!(
        (formed(&reply).len(), &reply["rejected"][12]["reason"]),
        (0, &json!("assistant_text"))
    );
}

#[tokio::test]
async fn a_proposal_that_its_words_contradict_is_never_firm() {
    let tie = |more: Value| {
        let mut tie = json!({ "kind": "relationship", "subject": "tom", "predicate": "sibling", "object": "owner" });
        tie.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        tie
    };
    let debt = json!({ "kind": "commitment", "debtor": "owner", "beneficiary": "tom", "description": "the report" });
    let rows = [
        ("I won't send Tom the report.", debt.clone(), "negated"),
        ("Tom promised me the report.", debt, "tentative"),
        ("Tom is not my brother.", tie(json!({ "quote": "brother" })), "negated"),
        ("My sister Ana met Tom.", tie(json!({})), "tentative"),
        ("Tom is my brother.", tie(json!({ "qualifier": "convicted felon" })), "not_in_text"),
        ("Tom is my brother.", tie(json!({ "valid_from": "1999-01-05" })), "tentative"),
        (
            "Tom met Ana.",
            json!({ "kind": "interaction", "participants": ["owner", "tom"] }),
            "unclear",
        ),
        (
            "Tom likes tea.",
            json!({ "kind": "fact", "subject": "tom", "stance": "never" }),
            "nothing_to_change",
        ),
    ];
    let app = app().await;
    app.owner.tell("2024-03-01", "Tom likes tea.").await;
    for (index, (text, mut item, expected)) in rows.into_iter().enumerate() {
        item.as_object_mut().unwrap().entry("quote").or_insert(json!(text));
        let mut body = message("chat", "2024-03-04", text);
        body["key"] = json!(index.to_string());
        body["proposals"] = json!({ "mentions": [{ "id": "tom", "quote": "Tom" }, { "id": "ana", "quote": "Ana" }], "items": [item] });
        let reply = app.owner.post("/messages", body).await.ok();
        let is_tentative = reply["formed"][0]["tentative"] == true;
        let outcome =
            reply["rejected"][0]["reason"].as_str().or(is_tentative.then_some("tentative"));
        assert_eq!(outcome, Some(expected), "{text}");
    }
    assert!(app.owner.all("/people").await.is_empty());
}

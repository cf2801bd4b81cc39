//! A caller's own proposals, and what the gate lets through.

use kith_tests::{message, texts};
use serde_json::{Value, json};

use crate::{agent, app, stories::formed};

#[tokio::test]
async fn the_examples_in_the_docs_form_what_they_say() {
    let app = app().await;
    let page = include_str!("../../../docs/clients/messages.md");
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
    let sound = [tie("bo", "child", "My son Bo"), tie("bo", "parent", "My son Bo")];
    let mut body = message("chat", "2024-03-04", text);
    body["proposals"] = json!({ "mentions": mentions, "items": rows.iter().map(|row| &row.0).chain(&sound).collect::<Vec<_>>() });
    let reply = app.owner.post("/messages", body.clone()).await.ok();
    assert_eq!(texts(reply["rejected"].as_array().unwrap(), "reason"), rows.map(|row| row.1));
    assert_eq!(
        formed(&reply).iter().map(|claim| claim["tentative"] == true).collect::<Vec<_>>(),
        [false, true]
    );
    assert_eq!(app.owner.list("/people", "display_name").await, ["Bo"]);

    body["key"] = json!("other");
    body["role"] = json!("assistant");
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

#[tokio::test]
async fn a_paraphrase_or_another_language_is_as_firm_as_plain_english() {
    let app = app().await;
    let tie = |predicate, qualifier| json!({ "kind": "relationship", "subject": "who", "predicate": predicate, "object": "owner", "qualifier": qualifier });
    let fact = |statement| json!({ "kind": "fact", "subject": "who", "statement": statement });
    let debt = json!({ "kind": "commitment", "debtor": "owner", "beneficiary": "who", "description": "return the ladder", "due": "2024-03-15" });
    for (text, name, mut item) in [
        ("Cy and I tied the knot.", "Cy", tie("spouse", "husband")),
        ("Mi hermana Lucía vive en Sevilla con sus dos hijos.", "Lucía", tie("sibling", "sister")),
        (
            "Ich habe Jonas versprochen, ihm die Leiter nächsten Freitag zurückzugeben.",
            "Jonas",
            debt,
        ),
        ("Maya does not eat meat.", "Maya", fact("Maya is vegetarian")),
        ("美咲は大阪に住んでいます。", "美咲", fact("Misaki lives in Osaka")),
    ] {
        item["quote"] = text.into();
        let mut body = message(name, "2024-03-04", text);
        body["proposals"] =
            json!({ "mentions": [{ "id": "who", "quote": name }], "items": [item] });
        let reply = app.owner.post("/messages", body).await.ok();
        assert_eq!(reply["formed"][0]["tentative"], false, "{text}: {reply}");
    }
    assert_eq!(app.owner.list("/people", "display_name").await, ["Cy", "Jonas", "Lucía"]);
}

#[tokio::test]
async fn a_pronoun_is_bound_to_an_id_or_to_someone_from_an_earlier_turn() {
    let app = app().await;
    app.owner
        .post("/messages", message("chat", "2024-03-01", "My sister Maya Chen rows."))
        .await
        .ok();
    let maya = app.owner.person_called("Maya Chen").await;
    let ida = app.owner.person("Ida Roe").await;
    for (conversation, text, binding, expected) in [
        ("chat", "She hates figs.", json!({ "name": "Maya" }), json!(maya)),
        ("other", "She hates plums.", json!({ "person_id": ida }), json!(ida)),
        ("other", "She hates pears.", json!({ "name": "Maya" }), json!("name_not_in_quote")),
        (
            "other",
            "She hates limes.",
            json!({ "person_id": uuid::Uuid::from_u128(7) }),
            json!("unknown_mention"),
        ),
    ] {
        let mut mention = binding;
        mention["id"] = "she".into();
        mention["quote"] = "She".into();
        let mut body = message(conversation, "2024-03-02", text);
        body["key"] = text.into();
        body["proposals"] = json!({ "mentions": [mention], "items": [{ "kind": "fact", "subject": "she", "quote": text }] });
        let reply = app.owner.post("/messages", body).await.ok();
        let outcomes = [&reply["formed"][0]["subject"]["id"], &reply["rejected"][0]["reason"]];
        assert!(outcomes.contains(&&expected), "{text}: {reply}");
    }
    assert_eq!(app.owner.all("/people").await.len(), 2);
}

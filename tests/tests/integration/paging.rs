//! Tests pages and cursors: every item comes once, in order, from one snapshot.

use itertools::Itertools;
use kith_tests::{Client, id, items, texts};
use serde_json::{Value, json};

use crate::app;

/// Adds people in the order of their names, of which each is shared by two, and returns their ids.
async fn add_people(
    client: &Client,
    count: usize,
    sensitivity: impl Fn(usize) -> &'static str,
) -> Vec<String> {
    let new = |n| json!({ "create_person": { "display_name": format!("P{:03}", n / 2), "sensitivity": sensitivity(n) } });
    let made =
        client.post("/batch", json!({ "writes": (0..count).map(new).collect_vec() })).await.ok();
    made["results"].as_array().unwrap().iter().map(id).collect()
}

#[tokio::test]
async fn hidden_people_never_shorten_a_page() {
    let app = app().await;
    let all =
        add_people(&app.owner, 60, |n| if n % 6 == 0 { "internal" } else { "restricted" }).await;
    let page = app.owner.get("/people?ceiling=internal&limit=10").await.ok();
    assert_eq!(texts(items(&page), "id"), all.into_iter().step_by(6).collect_vec());
    assert_eq!(page["next_cursor"], Value::Null);
}

#[tokio::test]
async fn a_walk_sees_one_snapshot_and_every_item_once() {
    let app = app().await;
    let client = &app.owner;
    let all = add_people(&app.owner, 11, |_| "sensitive").await;
    let first = client.get("/people?limit=3").await.ok();
    client.change(&all[2], json!({ "display_name": "Zz" })).await.ok();
    client.person("P004 and a half").await;
    let cursor = first["next_cursor"].as_str().unwrap();
    let rest = client.get(&format!("/people?cursor={cursor}")).await.ok();
    assert_eq!([texts(items(&first), "id"), texts(items(&rest), "id")].concat(), all);

    for other in ["/people?sort=recent&", "/people?ceiling=internal&", "/memories?"] {
        client.get(&format!("{other}cursor={cursor}")).await.refused(400, "cursor");
    }
    let forged = format!("{}{}", if cursor.starts_with('A') { 'B' } else { 'A' }, &cursor[1..]);
    client.get(&format!("/people?cursor={forged}")).await.refused(400, "cursor");
    app.tamper("UPDATE kith.head SET epoch = 2").await;
    assert_eq!(
        client.get(&format!("/people?cursor={cursor}")).await.refused(409, "cursor"),
        "cursor_conflict"
    );
}

#[tokio::test]
async fn history_pages_through_ties_and_unknown_dates() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    let mut made = Vec::new();
    for date in
        [Value::Null, Value::Null, json!("2020"), json!("2021"), json!("2021"), json!("2021")]
    {
        made.insert(0, id(&client.meeting(&[&ana], date, "talk").await));
    }
    assert_eq!(client.list(&format!("/people/{ana}/history?limit=1"), "id").await, made);
    assert_eq!(
        client.list(&format!("/people/{ana}/history?as_of=2020-12-31"), "id").await,
        made[3..]
    );
}

#[tokio::test]
async fn recent_contact_orders_everyone_and_ignores_mere_mentions() {
    let app = app().await;
    let client = &app.owner;
    let all = add_people(&app.owner, 30, |_| "sensitive").await;
    // The last two people fill more than the first window of history that the query tries.
    let meetings = (1..30).chain([28, 29].repeat(210)).enumerate().map(|(minute, n)| {
        let participants = json!([{ "person_id": all[n] }, { "person_id": all[0], "role": "mentioned" }]);
        let time = kith_domain::Instant(0).plus_minutes(minute).to_string();
        json!({ "create_interaction": { "kind": "call", "occurred_at": time, "participants": participants } })
    });
    client.post("/batch", json!({ "writes": meetings.collect_vec() })).await.ok();
    for limit in [1, 7] {
        let listed = client.list(&format!("/people?sort=recent&limit={limit}"), "id").await;
        assert_eq!(listed, all.iter().rev().cloned().collect_vec());
    }
    assert_eq!(
        client.list("/people?sort=recent&text=p001", "id").await,
        [all[3].clone(), all[2].clone()]
    );
    assert_eq!(
        client.list("/people?sort=recent&as_of=1970-01-01T00:04:00Z", "id").await[0],
        all[5]
    );
}

#[tokio::test]
async fn events_are_listed_without_gaps_or_content() {
    let app = app().await;
    app.owner.person("Quill").await;
    let events = app.owner.all("/events?limit=2").await;
    let positions = events.iter().map(|event| event["position"].as_i64().unwrap()).collect_vec();
    assert_eq!(positions, (1..=app.head().await.0).collect_vec());
    assert_eq!(events[0]["kind"], "policy");
    assert!(!json!(events).to_string().contains("Quill"));
    assert_eq!(app.owner.all("/events?after=3").await, events[3..]);
}

#[tokio::test]
async fn a_search_that_matches_many_gives_each_once_in_order() {
    let app = app().await;
    // The matches are first sparse, then behind a long run of people who do not match, and then
    // dense.
    let sparse = (0..300).map(|n| format!("A{n:04} {}", if n % 5 == 0 { "Tormar" } else { "Vi" }));
    let gap = (0..2_000).map(|n| format!("B{n:04} Vi"));
    let names = sparse.chain(gap).chain((0..150).map(|n| format!("Tor{n:04} Vi"))).collect_vec();
    for some in names.rchunks(1_000) {
        let new = |name| json!({ "create_person": { "display_name": name } });
        let writes = some.iter().map(new).collect_vec();
        app.owner.post("/batch", json!({ "writes": writes })).await.ok();
    }
    let expected = names.into_iter().filter(|name| name.contains("Tor")).collect_vec();
    assert_eq!(app.owner.list("/people?text=tor&limit=20", "display_name").await, expected);
}

//! Tests how writes are committed: idempotency, batches, and writes that share a transaction.

use futures_util::future::join_all;
use itertools::Itertools;
use kith_service::NewToken;
use kith_tests::{id, person_ref};
use serde_json::json;

use crate::app;

#[tokio::test]
async fn a_retry_gives_the_first_result_and_other_content_conflicts() {
    let app = app().await;
    let client = &app.owner;
    let ana = json!({ "display_name": "Ana" });
    let racing = join_all((0..8).map(|_| client.post_with_key("k", "/people", &ana))).await;
    let first = racing
        .into_iter()
        .map(|reply| reply.unwrap())
        .map(|r| (r.status, r.position, r.body))
        .all_equal_value()
        .unwrap();
    client.change(&id(&first.2), json!({ "display_name": "Anna" })).await.ok();
    let head = app.head().await;
    let retry = client.post_with_key("k", "/people", &ana).await.unwrap();
    assert_eq!((retry.status, retry.position, retry.body), first);
    let other =
        client.post_with_key("k", "/people", &json!({ "display_name": "Bo" })).await.unwrap();
    assert_eq!(other.refused(409, "Idempotency-Key"), "idempotency_conflict");
    assert_eq!((app.head().await, client.all("/people").await.len()), (head, 1));

    client.change(&id(&first.2), json!({ "sensitivity": "restricted" })).await.ok();
    client
        .post_with_key("k", "/people?ceiling=sensitive", &ana)
        .await
        .unwrap()
        .refused(404, "Idempotency-Key");
}

#[tokio::test]
async fn a_batch_is_all_or_none_and_can_refer_to_its_own_records() {
    let app = app().await;
    let batch = |subject: &str| {
        json!({ "writes": [
            { "create_person": { "display_name": "Ana" } },
            { "create_assertion": { "kind": "fact", "subject": person_ref(subject), "statement": "Sails" } },
        ]})
    };
    let head = app.head().await;
    app.owner.post("/batch", batch("$1")).await.refused(400, "writes[1].subject.id");
    assert_eq!(app.head().await, head);
    let results = app.owner.post("/batch", batch("$0")).await.ok()["results"].clone();
    assert_eq!(results[1]["subject"]["id"], results[0]["id"]);
    assert!(
        app.owner.list(&format!("/events?after={head}"), "command_id").await.iter().all_equal()
    );
}

#[tokio::test]
async fn of_racing_corrections_exactly_one_wins() {
    let app = app().await;
    let fact = app.owner.fact(&app.owner.person("Ana").await, "Sails").await;
    let racing =
        join_all((0..12).map(|_| app.owner.correct(&fact, json!({ "operation": "affirm" })))).await;
    assert_eq!(racing.iter().map(|reply| reply.status).counts(), [(200, 1), (409, 11)].into());
}

#[tokio::test]
async fn a_failing_write_does_not_fail_its_neighbours() {
    let app = app().await;
    // The database itself refuses one of the writes, which aborts the whole group's transaction.
    app.tamper("ALTER TABLE kith_live.person ADD CHECK (sort_key <> 'poison')").await;
    let mut clients = Vec::new();
    for space in 0..3 {
        clients.push(app.client(&format!("ai:agent:{space}"), NewToken::default()).await);
    }
    let names = ["Ana", "Bo", "", "Poison"].repeat(12);
    let writes = names.iter().zip(clients.iter().cycle());
    let replies = join_all(
        writes.map(|(name, client)| client.post("/people", json!({ "display_name": name }))),
    )
    .await;
    assert_eq!(
        replies.iter().map(|reply| reply.status).collect_vec(),
        [201, 201, 400, 500].repeat(12)
    );
    assert!(!app.log().to_lowercase().contains("poison"));
    app.assert_verified().await;
}

#[tokio::test]
async fn clients_that_hang_up_leave_no_transaction_open() {
    let app = app().await;
    let client = &app.owner;
    let ana = app.owner.person("Ana").await;
    for round in 0..40 {
        let patience = std::time::Duration::from_micros(round * 200);
        let read = client.reading(&format!("/people/{ana}")).timeout(patience).send();
        let write =
            client.writing(reqwest::Method::POST, "/people").json(&json!({ "display_name": "Bo" }));
        _ = tokio::join!(read, write.timeout(patience).send());
    }
    let open = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
                AND state LIKE 'idle in transaction%'";
    let mut admin = app.admin().await;
    crate::eventually("every transaction ended", async || {
        sqlx::query_scalar::<_, i64>(open).fetch_one(&mut admin).await.unwrap() == 0
    })
    .await;
    client.fact(&ana, "Still writable").await;
    app.assert_verified().await;
}

//! Tests what happens when there are more requests, or larger ones, than the server will hold.

use futures_util::{StreamExt, stream::FuturesUnordered};
use kith_domain::limits;
use kith_tests::SPACE;
use reqwest::Method;
use serde_json::json;
use sqlx::Executor;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{app, eventually};

const EXCESS: usize = 10;

#[tokio::test]
async fn a_stalled_space_turns_its_own_excess_away_and_starves_no_other() {
    let app = app().await;
    let other = app.client("personal:user:other", Default::default()).await;
    let mut holder = app.admin().await;
    let lock = format!(
        "BEGIN; SELECT FROM kith.head WHERE space = '{}' FOR UPDATE",
        app.space_id(SPACE).await
    );
    holder.execute(sqlx::AssertSqlSafe(lock)).await.unwrap();
    // A read of what is known at this instant waits for the lock, as a write does.
    let now = kith_log::clock(&app.database()).await.unwrap();
    let write = || {
        app.owner.writing(Method::POST, "/people").json(&json!({ "display_name": "Ana" })).send()
    };
    let read = || app.owner.reading(&format!("/people?known_at={now}")).send();
    let mut writes: FuturesUnordered<_> =
        (0..limits::QUEUED_IN_SPACE + 128 + EXCESS).map(|_| write()).collect();
    let refused = writes.next().await.unwrap().unwrap();
    let mut reads: FuturesUnordered<_> =
        (0..limits::QUEUED_IN_SPACE + limits::SPACE_READS + EXCESS).map(|_| read()).collect();
    for refused in [refused, reads.next().await.unwrap().unwrap()] {
        assert_eq!(
            (refused.status().as_u16(), refused.headers().contains_key("retry-after")),
            (503, true)
        );
    }
    let bo = other.person("Bo").await;
    assert_eq!(other.list("/people", "id").await, [bo]);

    holder.execute("COMMIT").await.unwrap();
    let (writes, _): (Vec<_>, Vec<_>) = tokio::join!(writes.collect(), reads.collect());
    let accepted =
        writes.into_iter().filter(|reply| reply.as_ref().unwrap().status() == 201).count();
    assert!(accepted >= limits::QUEUED_IN_SPACE);
    assert_eq!(app.owner.all("/people?limit=100").await.len(), accepted);
}

#[tokio::test]
async fn large_bodies_have_a_budget_that_small_ones_do_not_need() {
    let app = app().await;
    let mut stalled = Vec::new();
    let mut replies = FuturesUnordered::new();
    for _ in 0..=(limits::BODIES_MEBIBYTES << 20) / limits::BODY_BYTES {
        let mut socket =
            TcpStream::connect(app.owner.base.trim_start_matches("http://")).await.unwrap();
        let head = format!(
            "POST /v1/batch HTTP/1.1\r\nHost: kith\r\nAuthorization: Bearer {}\r\nContent-Length: {}\r\n\r\n",
            app.owner.token,
            limits::BODY_BYTES
        );
        socket.write_all(head.as_bytes()).await.unwrap();
        let (mut reading, writing) = socket.into_split();
        stalled.push(writing);
        replies.push(async move { reading.read_u128().await.map(u128::to_be_bytes) });
    }
    assert!(replies.next().await.unwrap().unwrap().starts_with(b"HTTP/1.1 503"));
    let large = async || {
        let request = app.owner.writing(Method::POST, "/people").body(" ".repeat(70_000));
        request.send().await.map_or(0, |reply| reply.status().as_u16())
    };
    app.owner.person("Ana").await;
    drop(stalled);
    eventually("there was room again", async || large().await == 400).await;
}

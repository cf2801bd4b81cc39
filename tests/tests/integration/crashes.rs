//! Checks that killing the server or PostgreSQL loses no acknowledged write, and repeats none.

use std::{cell::Cell, time::Duration};

use futures_util::future::join_all;
use itertools::Itertools;
use kith_tests::{App, Client, Reply};
use nix::sys::signal::Signal;
use serde_json::json;

use crate::{eventually, program};

/// Writes until told to stop, retrying each write under its key. Returns the names acknowledged.
async fn writer(
    client: &Client,
    number: usize,
    done: &Cell<usize>,
    stop: &Cell<bool>,
) -> Vec<String> {
    let mut names = Vec::new();
    while !stop.get() {
        let name = format!("Writer {number} write {}", names.len());
        match client.post_with_key(&name, "/people", &json!({ "display_name": name })).await {
            Ok(Reply { status: 201, .. }) => {
                names.push(name);
                done.set(done.get() + 1);
            }
            Ok(Reply { status: 503, .. }) | Err(_) => {
                tokio::time::sleep(Duration::from_millis(50)).await
            }
            Ok(other) => panic!("{other:?}"),
        }
    }
    names
}

/// Waits until over a hundred more writes have been acknowledged.
async fn wait_for_more_writes(done: &Cell<usize>) {
    let goal = done.get() + 100;
    eventually("the writers went on", async || done.get() > goal).await;
}

#[tokio::test]
async fn every_acknowledged_write_survives_kill_9_exactly_once() {
    let mut app = App::private(program(), None).await;
    let client = app.owner.clone();
    let done = Cell::new(0);
    let stop = Cell::new(false);
    let writers = join_all((0..16).map(|number| writer(&client, number, &done, &stop)));
    let killer = async {
        for _ in 0..2 {
            wait_for_more_writes(&done).await;
            app.stop(Signal::SIGKILL);
            app.restart(&[]);
            wait_for_more_writes(&done).await;
            app.kill_postgres();
        }
        wait_for_more_writes(&done).await;
        stop.set(true);
    };
    let acknowledged = tokio::join!(writers, killer).0.concat();
    let stored = client.list("/people?limit=100", "display_name").await.into_iter().counts();
    assert!(stored.values().all(|count| *count == 1));
    assert!(acknowledged.iter().all(|name| stored.contains_key(name)));
    app.run("verify").ok();
}

#[tokio::test]
async fn with_the_database_down_requests_get_503_until_it_is_back() {
    let app = crate::app().await;
    let name = app.database_url.rsplit(['/', '?']).nth(1).unwrap();
    let mut admin = app.admin_of_cluster().await;
    let mut allow = async |allowed: bool| {
        let sql = format!(
            "ALTER DATABASE {name} ALLOW_CONNECTIONS {allowed};
             COMMIT; SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
        );
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&mut admin).await.unwrap();
    };
    allow(false).await;
    assert_eq!(app.owner.get("/people").await.status, 503);
    assert_eq!(app.owner.post("/people", json!({ "display_name": "Ana" })).await.status, 503);
    let health = reqwest::get(format!("{}/healthz", app.owner.base)).await.unwrap();
    assert_eq!(
        (health.status().as_u16(), health.headers().contains_key("retry-after")),
        (503, true)
    );
    allow(true).await;
    eventually("the server recovered", async || app.owner.get("/people").await.is_ok()).await;
    app.owner.person("Ana").await;
}

#[tokio::test]
async fn the_private_database_stops_with_its_last_user() {
    let mut app = App::private(program(), None).await;
    app.owner.person("Ana").await;
    assert!(app.stop(Signal::SIGTERM));
    assert_eq!(app.postmaster(), None);
    assert!(app.run("people list").ok().contains("Ana"));
    assert_eq!(app.postmaster(), None);
    app.restart(&[]);
    app.stop(Signal::SIGKILL);
    eventually("PostgreSQL stopped", async || app.postmaster().is_none()).await;
}

#[tokio::test]
async fn a_simulation_under_faults_ends_as_its_model_does() {
    let tally = kith_tests::simulation::run(program(), kith_tests::seeds(0..3)).await;
    println!("{tally:?}");
    assert!(
        ["server killed", "PostgreSQL killed", "forgetting", "dropped request"]
            .iter()
            .all(|name| tally.contains_key(name))
    );
}

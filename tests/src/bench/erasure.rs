//! Forgetting the busiest person, beside the latency of one write.

use std::time::Instant;

use super::{load::Load, row};
use crate::{App, id};

pub async fn run(app: &App, load: &Load) {
    let (client, busiest, bystander) = (&app.owner, id(&load.people[0]), id(&load.people[1]));
    let milliseconds = |since: Instant| since.elapsed().as_secs_f64() * 1e3;
    let mut writes = Vec::new();
    for _ in 0..101 {
        let started = Instant::now();
        client.fact(&bystander, "Prefers the early train.").await;
        writes.push(milliseconds(started));
    }
    writes.sort_by(f64::total_cmp);
    let started = Instant::now();
    let preview = client.preview_erasure("person", &busiest, false).await;
    let (previewing, started) = (milliseconds(started), Instant::now());
    let erasure = client.apply_erasure(&preview).await.ok();
    let hiding = milliseconds(started);
    assert_eq!(client.get(&format!("/people/{busiest}")).await.status, 404);
    row(
        &format!("hiding a person with {} links; one write", preview["counts"]["participants"]),
        hiding,
        writes[50],
        "ms",
    );
    client.completed(&erasure).await;
    let records: u64 =
        preview["counts"].as_object().unwrap().values().filter_map(|count| count.as_u64()).sum();
    println!(
        "Its preview took {:.1} s, and the cleanup of {records} records {:.0} s",
        previewing / 1e3,
        milliseconds(started) / 1e3
    );
}

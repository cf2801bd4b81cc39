//! Measures how the time of the duplicate pass grows when there are ten times as many people.

use std::time::Instant;

use kith_service::NewToken;
use rand::{SeedableRng, rngs::StdRng};

use super::{load, print_row};
use crate::App;

/// Times the pass in a new space with `people` people, and in one with a tenth as many.
pub async fn run(app: &App, people: usize) {
    let mut times = Vec::new();
    for count in [people / 10, people] {
        let name = format!("ai:agent:dedupe{}", rand::random::<u32>());
        let client = app.client(&name, NewToken::default()).await;
        // Both batches use the same seed, so the second repeats the first names and a tenth of the
        // people are duplicates.
        for batch_size in [count - count / 10, count / 10] {
            load::add_people(&client, &mut StdRng::seed_from_u64(3), batch_size).await;
        }
        let space = app.space_id(&name).await;
        let started = Instant::now();
        assert!(app.kith.people.dedupe(space).await.unwrap().body.suggested.len() >= count / 10);
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    print_row(
        &format!("duplicate pass, {people} people beside {}", people / 10),
        times[1],
        times[0],
        "ms",
    );
}

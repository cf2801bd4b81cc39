//! The duplicate pass at ten times the people, beside the pass at one time.

use std::time::Instant;

use kith_service::NewToken;
use rand::{SeedableRng, rngs::StdRng};

use super::{load, row};
use crate::App;

pub async fn run(app: &App, people: usize) {
    let mut times = Vec::new();
    for count in [people / 10, people] {
        let name = format!("ai:agent:dedupe{}", rand::random::<u32>());
        let client = app.client(&name, NewToken::default()).await;
        // The same seed twice gives one person in ten a duplicate.
        for some in [count - count / 10, count / 10] {
            load::add_people(&client, &mut StdRng::seed_from_u64(3), some).await;
        }
        let space = app.space_id(&name).await;
        let started = Instant::now();
        assert!(app.kith.dedupe(space).await.unwrap().body.suggested.len() >= count / 10);
        times.push(started.elapsed().as_secs_f64() * 1e3);
    }
    row(
        &format!("duplicate pass, {people} people beside {}", people / 10),
        times[1],
        times[0],
        "ms",
    );
}

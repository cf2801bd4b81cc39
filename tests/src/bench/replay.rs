//! Measures replaying and verifying a log. The baseline is streaming its rows out with `COPY`.

use std::time::Instant;

use futures_util::TryStreamExt;
use kith_domain::Sensitivity;
use kith_replay::{Walk, verify::Chain};
use kith_service::Moment;

use super::{load::Load, print_row, reads::p95};
use crate::{App, SPACE, app::space_named, id};

async fn seconds(work: impl Future) -> f64 {
    let started = Instant::now();
    let _result = work.await;
    started.elapsed().as_secs_f64()
}

/// Prints the rates of a whole replay and of checking the chain, and the time to replay one person.
pub async fn run(app: &App, load: &Load) {
    let caller = app.kith.access.operator(&space_named(SPACE)).await.unwrap();
    let moment = Moment::now(Sensitivity::Restricted);
    let events = app.head().await.0 as f64;
    let mut admin = app.admin().await;
    let copy = format!(
        "COPY (SELECT * FROM kith.event WHERE space = '{}' ORDER BY position) TO STDOUT (FORMAT binary)",
        caller.space
    );
    let mut stream = async || {
        admin.copy_out_raw(&copy).await.unwrap().try_for_each(async |_| Ok(())).await.unwrap()
    };
    stream().await;
    let baseline = events / seconds(stream()).await;

    let whole =
        seconds(async { app.kith.audit.replay(&caller, &moment, None, false).await.unwrap() })
            .await;
    print_row("replay, in events", events / whole, baseline, "/s");
    let chain = seconds(async {
        let mut chain = Chain::new(app.kith.audit.verifying_key(), None);
        let mut walk = Walk::new(caller.space);
        let mut tx = app.database().read(caller.space).await.unwrap();
        while let Some(events) = walk.next(&mut tx).await.unwrap() {
            events.iter().for_each(|event| chain.push(event).unwrap());
        }
    });
    print_row("verify of the chain, in events", events / chain.await, baseline, "/s");
    let one = p95(40, async |sample| {
        let person = id(&load.people[(sample + 1) * 211 % load.people.len()]).parse().ok();
        app.kith.audit.replay(&caller, &moment, person, false).await.unwrap();
    });
    print_row("replay of the space, beside p95 of one person's", whole * 1e3, one.await, "ms");
}

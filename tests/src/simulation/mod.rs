//! A simulation that sends random commands to a real server while faults are injected, and then
//! compares the result with a small model.
//!
//! A seed fixes the commands and the faults, but not the timing between the two.

mod faults;
mod model;

use std::{cell::Cell, collections::BTreeMap, ops::Range, path::Path};

use kith_domain::ActorKind;
use kith_service::NewToken;
use rand::{SeedableRng, rngs::StdRng};

use self::{faults::Faults, model::Model};
use crate::{App, Client, histories::History};

/// Rebuilds cover every space, so a database is used for only so many seeds.
const SEEDS_IN_A_DATABASE: usize = 10;
const FAULTS: usize = 4;
const MIN_STEPS: usize = 40;

/// How often each command was acknowledged and each fault was made.
pub type Tally = BTreeMap<&'static str, usize>;

/// Runs the simulation once for each seed. It panics if a run ends in the wrong state.
pub async fn run(program: &Path, seeds: Range<u64>) -> Tally {
    let mut tally = Tally::new();
    for seeds in Vec::from_iter(seeds).chunks(SEEDS_IN_A_DATABASE) {
        let mut app = App::private(program, None).await;
        for seed in seeds {
            eprintln!("seed {seed}");
            for (name, count) in run_seed(&mut app, *seed).await.into_iter().flatten() {
                *tally.entry(name).or_default() += count;
            }
        }
    }
    tally
}

/// Runs one seed, and returns the counts of its faults, its modelled commands and its other
/// commands.
async fn run_seed(app: &mut App, seed: u64) -> [Tally; 3] {
    let client = async |space: &str, actor| {
        let client =
            app.client(&format!("{space}{seed}"), NewToken { actor, ..NewToken::default() }).await;
        Client { is_patient: true, ..client }
    };
    let owner = client("personal:user:modelled", ActorKind::Owner).await;
    let firm = format!("org:tenant:{seed}");
    let firm = app.granted(&owner, &firm, "--governs");
    let mut model = Model::new(seed, owner, firm);
    let unmodelled = client("personal:user:free", ActorKind::Owner).await;
    let mut history = History::new(
        seed,
        unmodelled.clone(),
        client("personal:user:free", ActorKind::Agent).await,
    );

    let is_over = Cell::new(false);
    let mut faults = Faults::new(StdRng::seed_from_u64(seed), app);
    let goes_on = |step: &usize| *step < MIN_STEPS || !is_over.get();
    let modelled = async {
        for _ in (0..).take_while(goes_on) {
            model.step().await;
        }
    };
    // The commands that the model does not know go to another space, which only `verify` checks.
    let others = async {
        for step in (0..).take_while(goes_on) {
            history.step().await;
            if step % 20 == 19
                && let Some(preview) = history.preview_erasure().await
            {
                unmodelled.apply_erasure(&preview).await.ok();
            }
        }
    };
    let faulting = async {
        for _ in 0..FAULTS {
            faults.inject_one().await;
        }
        is_over.set(true);
    };
    tokio::join!(modelled, others, faulting);
    let injected = faults.finish().await;
    model.check(app).await;
    app.run("verify").ok();
    [injected, model.done, history.accepted]
}

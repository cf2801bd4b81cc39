//! A seeded simulation: the real service under every kind of command and fault, beside a small model.
//! A seed fixes what is sent and what is broken, but not the timing between the two.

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
const LEAST_STEPS: usize = 40;

/// How often each command was acknowledged and each fault was made.
pub type Tally = BTreeMap<&'static str, usize>;

pub async fn run(program: &Path, seeds: Range<u64>) -> Tally {
    let mut tally = Tally::new();
    for seeds in Vec::from_iter(seeds).chunks(SEEDS_IN_A_DATABASE) {
        let mut app = App::private(program, None).await;
        for seed in seeds {
            eprintln!("seed {seed}");
            for (name, count) in one(&mut app, *seed).await {
                *tally.entry(name).or_default() += count;
            }
        }
    }
    tally
}

async fn one(app: &mut App, seed: u64) -> Vec<(&'static str, usize)> {
    let client = async |space: &str, actor| {
        let client =
            app.client(&format!("{space}{seed}"), NewToken { actor, ..NewToken::default() }).await;
        Client { is_patient: true, ..client }
    };
    let owner = client("personal:user:modelled", ActorKind::Owner).await;
    let firm = format!("org:tenant:{seed}");
    let firm = app.granted(&owner, &firm, "--governs");
    let mut model = Model::new(seed, owner, firm);
    let free = client("personal:user:free", ActorKind::Owner).await;
    let mut history =
        History::new(seed, free.clone(), client("personal:user:free", ActorKind::Agent).await);

    let is_over = Cell::new(false);
    let mut faults = Faults::new(StdRng::seed_from_u64(seed), app);
    let goes_on = |step: &usize| *step < LEAST_STEPS || !is_over.get();
    let modelled = async {
        for _ in (0..).take_while(goes_on) {
            model.step().await;
        }
    };
    // The commands that the model does not know answer to `verify`, and to the replay of their log.
    let others = async {
        for step in (0..).take_while(goes_on) {
            history.step().await;
            if step % 20 == 19
                && let Some(preview) = history.preview_erasure().await
            {
                free.apply_erasure(&preview).await.ok();
            }
        }
    };
    let breaking = async {
        for _ in 0..FAULTS {
            faults.strike().await;
        }
        is_over.set(true);
    };
    tokio::join!(modelled, others, breaking);
    let struck = faults.mend().await;
    model.check(app).await;
    app.run("verify").ok();
    [struck, model.done, history.accepted].into_iter().flatten().collect()
}

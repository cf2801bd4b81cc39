//! Checks that are too large for the test suite. Most run on public data, which is read from a
//! folder and is not in the repository.

mod congress;
mod congress_file;
mod disk;
mod mail;
mod sympy;

use std::path::Path;

pub use disk::full_disk;
pub(crate) use mail::unpack;

use crate::{App, recall};

/// How many of the chats the recall check scores. Embedding all of them takes minutes.
const CHATS: usize = 3;
/// The percentage of their evidence that briefs must show. They show 79% to 80%, which varies between
/// runs, and one of their 36 questions is worth 2.8 points.
const RECALL_FLOOR: f64 = 75.0;

/// Runs the checks that `only` names, or all.
pub async fn run(program: &Path, folder: &Path, only: &[String]) {
    let wanted = |name: &str| only.is_empty() || only.iter().any(|only| only == name);
    if wanted("mail") {
        mail::run(program, folder).await;
    }
    if wanted("recall") {
        let mut app = App::start(program).await;
        app.use_embedding_model(kith_embedding::DEFAULT_MODEL);
        let scores = recall::chats::score(&app, &folder.join("recall"), CHATS).await;
        scores.print();
        assert!(scores.brief.percent() >= RECALL_FLOOR, "recall is below its floor");
    }
    if wanted("contributors") {
        sympy::run(program, &folder.join("identities/sympy.tsv")).await;
    }
    if wanted("legislators") {
        congress::run(program, &folder.join("congress/revisions.jsonl.gz")).await;
    }
}

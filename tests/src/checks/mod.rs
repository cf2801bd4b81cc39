//! Checks on public data, which is read from a folder and never committed.

mod congress;
mod congress_file;
mod disk;
mod mail;
mod sympy;

use std::path::Path;

pub use disk::full_disk;

/// Runs the checks that `only` names, or all.
pub async fn run(program: &Path, folder: &Path, only: &[String]) {
    let wanted = |name: &str| only.is_empty() || only.iter().any(|only| only == name);
    if wanted("mail") {
        mail::run(program, folder).await;
    }
    if wanted("contributors") {
        sympy::run(program, &folder.join("identities/sympy.tsv")).await;
    }
    if wanted("legislators") {
        congress::run(program, &folder.join("congress/revisions.jsonl.gz")).await;
    }
}

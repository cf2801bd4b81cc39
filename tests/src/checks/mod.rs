//! Checks on public data, which is read from a folder and never committed.

mod congress;
mod congress_file;
mod sympy;

use std::path::Path;

pub async fn run(program: &Path, folder: &Path) {
    sympy::run(program, &folder.join("identities/sympy.tsv")).await;
    congress::run(program, &folder.join("congress/revisions.jsonl.gz")).await;
}

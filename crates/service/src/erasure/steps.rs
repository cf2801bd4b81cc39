//! The writes that every kind of erasure makes: appending a step, withholding words, and beginning.

use kith_domain::{
    Id,
    command::{Command, ErasureStep},
    record::Withholding,
};
use kith_log::erasure::Staged;
use kith_projections::vectors;

use super::Erasures;
use crate::{Result, store::Commit};

pub fn step_command(step: ErasureStep) -> Command {
    Command::ErasureStep(Box::new(step))
}

/// Appends a step of an erasure that Kith takes itself, and not on behalf of a caller.
pub async fn append_step(commit: &mut Commit, space: Id, step: ErasureStep) -> Result<()> {
    commit.run_as_system(space, step_command(step)).await.map(drop)
}

/// Takes some words of messages out of search, and deletes the vectors of those messages.
pub async fn withhold(
    commit: &mut Commit,
    space: Id,
    mut withholdings: Vec<Withholding>,
) -> Result<()> {
    withholdings.retain(|withholding| !withholding.spans.is_empty());
    if withholdings.is_empty() {
        return Ok(());
    }
    let sources: Vec<Id> = withholdings.iter().map(|withholding| withholding.source).collect();
    vectors::delete(&mut commit.tx, space, &sources).await?;
    commit.run_as_system(space, Command::Withhold(withholdings)).await.map(drop)
}

impl Erasures {
    /// Begins a staged erasure and commits. No later read sees what it reaches.
    pub(super) async fn begin(
        &self,
        mut commit: Commit,
        staged: Staged,
        is_whole_space: bool,
        withholdings: Vec<Withholding>,
    ) -> Result<()> {
        withhold(&mut commit, staged.space, withholdings).await?;
        staged.begin(&mut commit.tx, is_whole_space).await?;
        commit.finish().await?;
        self.store.signals.announce_write();
        Ok(())
    }
}

//! The one transaction that begins an erasure, and hides all that it reaches.

use std::collections::HashSet;

use kith_domain::{
    Id, Position, Refusal,
    command::{Command, Correction, ErasureStep, Target},
    record::{self, Roots, TargetKind, Withholding},
};
use kith_log::{Tx, erasure::Staged};
use kith_projections::{
    answer::{Operation, Written},
    query::since,
    vectors,
};

use super::{Erasures, step};
use crate::{
    Caller, Result,
    store::{Commit, RetryHashes, Write, WriteResult},
};

impl Erasures {
    pub(super) async fn apply(&self, job: &Write) -> Result<WriteResult> {
        let space = job.caller.space;
        let mut commit = self.store.lock(&[space]).await?;
        let before = commit.head(space)?.position;
        let result = commit.run(job).await?;
        let Some(Written::Operation(operation)) = result.written() else { return Ok(result) };
        let Operation { id, erasure: Some(erasure), .. } = &**operation else {
            return Ok(result);
        };
        let staged = Staged { space, erasure: *id };
        let roots = &erasure.roots;
        let made_at = staged.made_at(&mut commit.tx).await?.ok_or(Refusal::stale_preview())?;
        let later = since(&mut commit.tx, staged, (made_at, before)).await?;
        let whole_space = roots.kind == TargetKind::Space;
        if whole_space {
            job.caller.require_governor("operation_id")?;
        }
        let may_be_named = later.written && !later.touched && roots.kind == TargetKind::Person;
        if later.touched
            || (may_be_named
                && self
                    .store
                    .system_reader(space)
                    .await?
                    .is_named_since(&roots.records, made_at)
                    .await?)
            || (whole_space && later.written)
            || (later.erased && self.has_grown(&mut commit.tx, staged, roots).await?)
        {
            return Err(Refusal::stale_preview().into());
        }
        let withholdings = staged.withholdings(&mut commit.tx).await?;
        let withholdings = withholdings.and_then(|json| serde_json::from_slice(&json).ok());
        self.begin(commit, staged, whole_space, withholdings.ok_or(Refusal::stale_preview())?)
            .await?;
        Ok(result)
    }

    /// Whether an erasure would now reach anything that its preview did not.
    async fn has_grown(&self, tx: &mut Tx, staged: Staged, roots: &Roots) -> Result<bool> {
        let previewed: HashSet<_> =
            staged.below(tx, Position::END, i32::MAX as usize).await?.into_iter().collect();
        let now = self.store.system_reader(staged.space).await?.plan(roots, &[]).await?;
        Ok(now.positions().iter().any(|position| !previewed.contains(position)))
    }

    pub(super) async fn begin(
        &self,
        mut commit: Commit,
        staged: Staged,
        whole_space: bool,
        withholdings: Vec<Withholding>,
    ) -> Result<()> {
        withhold(&mut commit, staged.space, withholdings).await?;
        staged.begin(&mut commit.tx, whole_space).await?;
        commit.finish().await?;
        self.store.signals.announce_write();
        Ok(())
    }

    /// Erases one assertion with no preview. The head is locked first, so the plan cannot go stale.
    pub(crate) async fn remove_assertion(
        &self,
        caller: &Caller,
        retry: Option<RetryHashes>,
        asked: Box<Correction>,
    ) -> Result<WriteResult> {
        let Some(Target::Id(id)) = asked.assertion_id.map(|reference| reference.0) else {
            return Err(Refusal::required("assertion_id").into());
        };
        let _turn = self.take_turn().await?;
        let mut commit = self.store.lock(&[caller.space]).await?;
        // Anything but an assertion is refused below, and is not worth planning for.
        let is_assertion = self
            .store
            .system_reader(caller.space)
            .await?
            .resolve(|renderer| renderer.view.get::<record::Assertion>(id).is_some())
            .await?;
        let roots = Roots {
            kind: TargetKind::Assertion,
            records: Vec::from_iter(is_assertion.then_some(id)),
            with_sources: false,
            choices: None,
        };
        let reach = self.reach(caller.space, roots, caller.ceiling, &[]).await?;
        let command = step(ErasureStep::Remove(reach.planned.clone(), asked));
        let result = commit.run(&Write { caller: caller.clone(), command, retry }).await?;
        if matches!(result, WriteResult::Written(_)) {
            let staged = reach.stage(&mut commit.tx, caller.space).await?;
            self.begin(commit, staged, false, reach.withholdings).await?;
        }
        Ok(result)
    }
}

/// Takes words out of search, and deletes the vectors that were made from them.
pub(super) async fn withhold(
    commit: &mut Commit,
    space: Id,
    mut withholdings: Vec<Withholding>,
) -> Result<()> {
    withholdings.retain(|words| !words.spans.is_empty());
    if withholdings.is_empty() {
        return Ok(());
    }
    let sources: Vec<Id> = withholdings.iter().map(|words| words.source).collect();
    vectors::delete(&mut commit.tx, space, &sources).await?;
    commit.run_as_system(space, Command::Withhold(withholdings)).await.map(drop)
}

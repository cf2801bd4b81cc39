//! Beginning an erasure that a caller asks for, in one transaction that hides all that it reaches.

use std::collections::HashSet;

use kith_domain::{
    Id, Position, Refusal,
    command::{Correction, ErasureStep, Target},
    record::{self, Roots, TargetKind},
};
use kith_log::{Tx, erasure::Staged};
use kith_projections::{
    answer::{Operation, Written},
    query::since,
};

use super::{Erasures, steps::step_command};
use crate::{
    Caller, Result,
    store::{RetryHashes, Write, WriteResult},
};

impl Erasures {
    /// Applies a preview. It is refused as stale if the erasure might reach something other than what
    /// the owner was shown. The caller must have taken a turn.
    pub(super) async fn apply(&self, write: &Write) -> Result<WriteResult> {
        let space = write.caller.space;
        let mut commit = self.store.lock(&[space]).await?;
        let head_before = commit.head(space)?.position;
        let result = commit.run(write).await?;
        let Some(Written::Operation(operation)) = result.written() else { return Ok(result) };
        let Operation { id, erasure: Some(erasure), .. } = &**operation else {
            return Ok(result);
        };
        let staged = Staged { space, erasure: *id };
        let roots = &erasure.roots;
        let planned_at = staged.made_at(&mut commit.tx).await?.ok_or(Refusal::stale_preview())?;
        let later = since(&mut commit.tx, staged, (planned_at, head_before)).await?;
        let is_whole_space = roots.kind == TargetKind::Space;
        if is_whole_space {
            write.caller.require_governor("operation_id")?;
        }
        let may_be_named = later.written && roots.kind == TargetKind::Person;
        let is_stale = later.touched
            || (may_be_named && self.is_named_since(space, &roots.records, planned_at).await?)
            || (is_whole_space && later.written)
            || (later.erased && self.has_grown(&mut commit.tx, staged, roots).await?);
        if is_stale {
            return Err(Refusal::stale_preview().into());
        }
        let json = staged.withholdings(&mut commit.tx).await?;
        let withholdings = json.and_then(|json| serde_json::from_slice(&json).ok());
        let withholdings = withholdings.ok_or(Refusal::stale_preview())?;
        self.begin(commit, staged, is_whole_space, withholdings).await?;
        Ok(result)
    }

    /// Whether a text that names one of `people`, or a namesake of theirs, was written after a position.
    async fn is_named_since(&self, space: Id, people: &[Id], after: Position) -> Result<bool> {
        let mut reader = self.store.system_reader(space).await?;
        Ok(reader.is_named_since(people, after).await?)
    }

    /// Works an erasure out again, and returns whether it reaches an event that its preview did not.
    async fn has_grown(&self, tx: &mut Tx, staged: Staged, roots: &Roots) -> Result<bool> {
        let previewed: HashSet<_> =
            staged.below(tx, Position::END, i32::MAX as usize).await?.into_iter().collect();
        let plan = self.store.system_reader(staged.space).await?.plan(roots, &[]).await?;
        Ok(plan.positions().iter().any(|position| !previewed.contains(position)))
    }

    /// Erases one assertion with no preview. The head is locked first, so the plan cannot become stale.
    pub(crate) async fn remove_assertion(
        &self,
        caller: &Caller,
        retry: Option<RetryHashes>,
        request: Box<Correction>,
    ) -> Result<WriteResult> {
        let Some(Target::Id(id)) = request.assertion_id.map(|reference| reference.0) else {
            return Err(Refusal::required("assertion_id").into());
        };
        let _turn = self.take_turn().await?;
        let mut commit = self.store.lock(&[caller.space]).await?;
        // `decide` refuses the id of any other kind of record, so no erasure is worked out for one.
        let records = if self.is_assertion(caller.space, id).await? { vec![id] } else { vec![] };
        let roots =
            Roots { kind: TargetKind::Assertion, records, with_sources: false, choices: None };
        let reach = self.reach(caller.space, roots, caller.ceiling, &[]).await?;
        let command = step_command(ErasureStep::Remove(reach.planned.clone(), request));
        let result = commit.run(&Write { caller: caller.clone(), command, retry }).await?;
        if result.written().is_some() {
            let staged = reach.stage(&mut commit.tx, caller.space).await?;
            self.begin(commit, staged, false, reach.withholdings).await?;
        }
        Ok(result)
    }

    async fn is_assertion(&self, space: Id, id: Id) -> Result<bool> {
        let mut reader = self.store.system_reader(space).await?;
        Ok(reader.resolve(|renderer| renderer.view.get::<record::Assertion>(id).is_some()).await?)
    }
}

//! Checking who may ask for an erasure, and passing the request on to its preview or its application.

use kith_domain::{
    ActorKind, Refusal, Sensitivity,
    command::{ErasureRequest, ErasureStep, ErasureTarget, Phase},
    record::{Choices, TargetKind},
};

use super::{Erasures, steps::step_command};
use crate::{
    Caller, Result,
    store::{RetryHashes, Write, WriteResult},
};

impl Erasures {
    /// Previews an erasure or applies a preview, as the request's phase says. Only an owner may do either.
    pub(crate) async fn erase(
        &self,
        caller: &Caller,
        retry: Option<RetryHashes>,
        request: ErasureRequest,
        choices: Choices,
    ) -> Result<WriteResult> {
        if caller.actor.kind != ActorKind::Owner {
            // A refusal must name a field, and `phase` is the only one that every request has.
            return Err(Refusal::owner_required("phase").into());
        }
        if let Some(target) = &request.target
            && target.kind == TargetKind::Space
        {
            self.check_may_erase_space(caller, target).await?;
        }
        // Only a few erasures are worked out at once, because each holds two connections.
        let _turn = self.take_turn().await?;
        if request.phase != Phase::Apply {
            return self.preview(caller, retry, &request, choices).await;
        }
        if choices != Choices::default() {
            // A refusal's message begins with its field, so this one reads "`also` and the other…".
            let problem = "and the other choices go with a new preview";
            return Err(Refusal::invalid("also", problem).into());
        }
        let command = step_command(ErasureStep::Apply(request));
        self.apply(&Write { caller: caller.clone(), command, retry }).await
    }

    /// Refuses to erase a space unless it is the caller's own, by name or by id, and the caller governs
    /// it and has the highest ceiling.
    async fn check_may_erase_space(&self, caller: &Caller, target: &ErasureTarget) -> Result<()> {
        let name = self.store.space_name(caller.space).await?;
        if name.is_some_and(|name| name != target.id) && target.id != caller.space.to_string() {
            return Err(Refusal::not_found("id").into());
        }
        caller.require_governor("target")?;
        if caller.ceiling < Sensitivity::Restricted {
            let problem = "erasing a space needs the highest ceiling";
            return Err(Refusal::forbidden("target", "above_ceiling", problem).into());
        }
        Ok(())
    }
}

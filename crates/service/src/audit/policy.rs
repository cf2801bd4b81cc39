//! Showing, planning and applying a space's policy.

use std::collections::BTreeMap;

use kith_domain::{
    Actor, Context, Id, Sensitivity, State, Viewer, command::Command, decide, policy::Policy,
    record,
};
use kith_projections::{
    Paging, Reader,
    answer::Renderer,
    load::{self, Wanted},
    query::ClaimFilter,
};

use super::{
    Audit,
    policy_plan::{Named, PolicyPlan},
};
use crate::Result;

/// How many claims are read at a time, to check their freshness.
const CLAIMS_PER_PAGE: usize = 1_000;

impl Audit {
    /// Reads the policy that is in force in a space.
    pub async fn policy(&self, space: Id) -> Result<Policy> {
        Ok(self.store.system_reader(space).await?.resolve(current_policy).await?)
    }

    /// Works out what applying a policy would change, and writes nothing.
    pub async fn plan_policy(&self, space: Id, policy: &Policy) -> Result<PolicyPlan> {
        let mut reader = self.store.system_reader(space).await?;
        let current = reader.resolve(current_policy).await?;
        if current == *policy {
            return Ok(PolicyPlan::default());
        }
        let mut plan = self.dry_run(&mut reader, policy).await?;
        if current.freshness != policy.freshness {
            add_freshness_changes(&mut plan, &mut reader, policy).await?;
        }
        Ok(plan)
    }

    /// Appends a policy, together with the revisions that follow from it, as one command. Nothing is
    /// appended if it is the policy in force.
    pub async fn apply_policy(&self, space: Id, policy: &Policy) -> Result<PolicyPlan> {
        // The head is locked first, so the plan that is returned is exactly what is appended.
        let mut commit = self.store.lock(&[space]).await?;
        let plan = self.plan_policy(space, policy).await?;
        if plan.changed {
            commit.run_as_system(space, Command::ApplyPolicy(Box::new(policy.clone()))).await?;
            commit.finish().await?;
        }
        Ok(plan)
    }

    /// Starts a new epoch in a restored log, so that the positions that it uses a second time can be told
    /// from the lost ones. Like a new log, the epoch opens with the full policy.
    pub async fn start_epoch(&self, space: Id) -> Result<()> {
        let mut commit = self.store.lock(&[space]).await?;
        commit.start_epoch(space)?;
        commit.run_as_system(space, Command::RestatePolicy).await?;
        commit.finish().await
    }

    /// Decides the command that applies a policy, in memory, and reports the records that it revises.
    async fn dry_run(&self, reader: &mut Reader, policy: &Policy) -> Result<PolicyPlan> {
        let snapshot = &reader.cut;
        let mut state = State::partial(snapshot.position);
        let command = Command::ApplyPolicy(Box::new(policy.clone()));
        let context = Context {
            viewer: Viewer::OPERATOR,
            actor: Actor::SYSTEM,
            ceiling: Sensitivity::Restricted,
            now: snapshot.as_of,
            seed: 1,
            secret: self.store.keys.suppression_secret(),
        };
        let start = state.mark();
        // As in a real write, the command is decided again until no record that it asks for is missing.
        loop {
            let decision = decide(&mut state, context, &command);
            if !state.is_lacking() {
                decision?;
                break;
            }
            state.roll_back(start);
            let wanted =
                Wanted { space: snapshot.space, hidden: &snapshot.hidden, state: &mut state };
            load::missing(&mut reader.tx, snapshot.position, vec![wanted]).await?;
        }
        // A record may be revised several times. What it was at first is compared with what it is at last.
        let mut changes = BTreeMap::new();
        for (after, before) in state.changes_since(start) {
            let (_, latest) = changes.entry(after.id).or_insert((before, after));
            *latest = after;
        }
        let mut plan = PolicyPlan { changed: true, ..PolicyPlan::default() };
        for (before, after) in changes.into_values() {
            plan.add_change(before, after);
        }
        Ok(plan)
    }
}

fn current_policy(renderer: &Renderer) -> Policy {
    renderer.view.state.policy().clone()
}

/// Adds the claims whose freshness would differ under a policy. Freshness is worked out on each read, so
/// no revision of the dry run shows it.
async fn add_freshness_changes(
    plan: &mut PolicyPlan,
    reader: &mut Reader,
    policy: &Policy,
) -> Result<()> {
    let now = reader.cut.as_of;
    let mut paging = Paging::first(CLAIMS_PER_PAGE);
    while let Some(page) = reader.claims(&ClaimFilter::default(), paging).await? {
        for claim in page.items {
            let new_freshness = reader.resolve(|renderer| {
                let assertion = renderer.view.get::<record::Assertion>(claim.id)?;
                Some(assertion.freshness(now, &policy.freshness))
            });
            if let Some(new_freshness) = new_freshness.await? {
                let named = Named { id: Some(claim.id), text: claim.statement };
                plan.add_freshness(named, claim.freshness, new_freshness);
            }
        }
        let Some(next) = page.next else { break };
        paging.after = Some(next);
    }
    Ok(())
}

//! Showing, planning and applying a space's policy.

use std::collections::BTreeMap;

use kith_domain::{
    Actor, Context, Entry, Id, Instant, Position, Revision, Sensitivity, State,
    command::Command,
    decide,
    policy::Policy,
    record::{self, Freshness, Standing},
};
use kith_log::{Tx, erasure::Hidden};
use kith_projections::{
    Paging,
    load::{self, Wanted},
    query::ClaimFilter,
};
use serde::Serialize;

use super::Audit;
use crate::Result;

/// Assertions checked for freshness at a time.
const CLAIMS_AT_ONCE: usize = 1_000;

/// What differs under another policy.
#[derive(Debug, Default, Serialize)]
pub struct PolicyPlan {
    /// Whether the policy differs at all.
    pub changed: bool,
    pub mentions: Vec<Resettled>,
    pub admitted: Vec<Named>,
    pub dismissed: Vec<Named>,
    pub stale: Vec<Named>,
    pub fresh_again: Vec<Named>,
}

#[derive(Debug, Serialize)]
pub struct Named {
    /// None for a person who does not exist yet.
    pub id: Option<Id>,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Resettled {
    pub id: Id,
    pub quote: String,
    pub before: String,
    pub after: String,
}

impl PolicyPlan {
    fn note(&mut self, before: Option<&Revision>, after: &Revision) {
        if let Some(person) = Entry::<record::Person>::of(after) {
            let is_listed = |person: Entry<record::Person>| person.standing != Standing::Dismissed;
            let named =
                Named { id: before.map(|known| known.id), text: person.display_name.clone() };
            match (before.and_then(Entry::of).is_some_and(is_listed), is_listed(person)) {
                (false, true) => self.admitted.push(named),
                (true, false) => self.dismissed.push(named),
                _ => {}
            }
        }
        let says = |found: Entry<record::Mention>| {
            format!("{} ({})", found.resolution.outcome, found.resolution.reason)
        };
        if let Some((before, found)) =
            before.and_then(Entry::of).zip(Entry::<record::Mention>::of(after))
        {
            let quote = found.label.value.clone();
            self.mentions.push(Resettled {
                id: after.id,
                quote,
                before: says(before),
                after: says(found),
            });
        }
    }
}

impl Audit {
    pub async fn policy(&self, space: Id) -> Result<Policy> {
        Ok(self
            .store
            .system_reader(space)
            .await?
            .resolve(|renderer| renderer.view.state.policy().clone())
            .await?)
    }

    /// Makes the decisions of an upgrade on a snapshot, and stores none of them.
    pub async fn plan_policy(&self, space: Id, policy: &Policy) -> Result<PolicyPlan> {
        let mut reader = self.store.system_reader(space).await?;
        let current = reader.resolve(|renderer| renderer.view.state.policy().clone()).await?;
        if current == *policy {
            return Ok(PolicyPlan::default());
        }
        let cut = reader.cut.clone();
        let now = reader.cut.as_of;
        let mut plan =
            self.rehearse(&mut reader.tx, (space, cut.position, &cut.hidden), now, policy).await?;
        let mut paging = Paging::first(CLAIMS_AT_ONCE);
        while current.freshness != policy.freshness
            && let Some(page) = reader.claims(&ClaimFilter::default(), paging).await?
        {
            for claim in page.items {
                let then = reader.resolve(|renderer| {
                    Some(
                        renderer
                            .view
                            .get::<record::Assertion>(claim.id)?
                            .freshness(now, &policy.freshness),
                    )
                });
                let named = Named { id: Some(claim.id), text: claim.statement };
                match (claim.freshness, then.await?) {
                    (Freshness::Current, Some(Freshness::LastKnown)) => plan.stale.push(named),
                    (Freshness::LastKnown, Some(Freshness::Current)) => {
                        plan.fresh_again.push(named)
                    }
                    _ => {}
                }
            }
            let Some(next) = page.next else { break };
            paging.after = Some(next);
        }
        Ok(plan)
    }

    async fn rehearse(
        &self,
        tx: &mut Tx,
        (space, position, hidden): (Id, Position, &Hidden),
        now: Instant,
        policy: &Policy,
    ) -> Result<PolicyPlan> {
        let mut state = State::partial(position);
        let command = Command::ApplyPolicy(Box::new(policy.clone()));
        let context = Context {
            viewer: kith_domain::Viewer::OPERATOR,
            actor: Actor::SYSTEM,
            ceiling: Sensitivity::Restricted,
            now,
            seed: 1,
            secret: self.store.keys.suppression_secret(),
        };
        let start = state.mark();
        loop {
            let decided = decide(&mut state, context, &command);
            if !state.is_lacking() {
                decided?;
                break;
            }
            state.roll_back(start);
            load::missing(tx, position, vec![Wanted { space, hidden, state: &mut state }]).await?;
        }
        let mut changes = BTreeMap::new();
        for (after, before) in state.changes_since(start) {
            changes.entry(after.id).or_insert((before, after)).1 = after;
        }
        let mut plan = PolicyPlan { changed: true, ..PolicyPlan::default() };
        changes.into_values().for_each(|(before, after)| plan.note(before, after));
        Ok(plan)
    }

    /// Appends a policy with the decisions that change under it, as one command.
    pub async fn apply_policy(&self, space: Id, policy: &Policy) -> Result<PolicyPlan> {
        // With the head locked, the plan is exactly what is then appended.
        let mut commit = self.store.lock(&[space]).await?;
        let plan = self.plan_policy(space, policy).await?;
        if plan.changed {
            commit.run_as_system(space, Command::ApplyPolicy(Box::new(policy.clone()))).await?;
            commit.finish().await?;
        }
        Ok(plan)
    }

    /// Marks a restored log, whose positions will be used again. Like every log, the new epoch
    /// opens with the full policy.
    pub async fn start_epoch(&self, space: Id) -> Result<()> {
        let mut commit = self.store.lock(&[space]).await?;
        commit.start_epoch(space)?;
        commit.run_as_system(space, Command::RestatePolicy).await?;
        commit.finish().await
    }
}

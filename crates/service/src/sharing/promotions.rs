//! Proposing, deciding and listing promotions. An approved promotion copies a claim to another space.
//!
//! Both spaces hold a record of it. Each step locks both, and appends to both logs or to neither.

use kith_domain::{
    Actor, Id, Kind, Refusal, Scope, Seat, Sensitivity,
    command::{Command, NewPromotion, Offered, PromotionDecision, PromotionStep, PromotionVerdict},
    record::{PromotionState, Side},
};
use kith_log::tables::tokens;
use kith_projections::answer::{Promotion, Renderer, Written};

use super::{Sharing, offer::render_offer};
use crate::{
    Answer, Caller, Error, Idempotency, Listing, Paged, Result, Space,
    store::{Commit, Write, is_shared, not_granted},
    writes::mirror_promotion,
};

impl Sharing {
    /// Proposes that a claim of the caller's space be copied to another space that they can reach.
    pub async fn propose_promotion(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        request: NewPromotion,
    ) -> Result<Answer<Promotion>> {
        caller.require(Scope::PeopleWrite)?;
        caller.require(Scope::PeopleRead)?;
        let target = self.find_reachable_space(caller, &request.target).await?;
        let target = target.ok_or(not_granted("target"))?;
        if target == caller.space {
            return Err(Refusal::invalid("target", "must be another space").into());
        }
        if request.matter.is_some() && !is_shared(Some(&request.target)) {
            let problem = "can be given only for an organization's space";
            return Err(Refusal::invalid("matter", problem).into());
        }
        let _turn = self.erasures.take_turn().await?;
        let commit = self.store.lock(&[caller.space, target]).await?;
        let step = PromotionStep::Propose { asked: request, target, proposer: caller.principal };
        self.commit_in_both_spaces(commit, caller, idempotency, step).await
    }

    /// Approves, rejects or withdraws a promotion. Only someone who governs the space may approve or reject.
    pub async fn decide_promotion(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        id: Id,
        request: PromotionDecision,
    ) -> Result<Answer<Promotion>> {
        caller.require(Scope::PeopleWrite)?;
        if request.decision != PromotionVerdict::Withdraw {
            caller.require_governor("decision")?;
        }
        let render = |renderer: &Renderer| visible_promotion(renderer, caller, id);
        let promotion = self.store.reader_now(caller).await?.resolve(render).await?;
        let promotion = promotion.ok_or(Refusal::not_found("id"))?;
        let other_space = promotion.stored.peer;
        let _turn = self.erasures.take_turn().await?;
        let commit = self.store.lock(&[caller.space, other_space]).await?;
        // The origin is read under the lock, so it cannot be erased or corrected before the copy is made.
        let offer = self.read_offer(other_space, id, promotion.sensitivity).await?;
        let step = PromotionStep::Decide(id, request, offer);
        self.commit_in_both_spaces(commit, caller, idempotency, step).await
    }

    /// Lists the promotions out of and into the caller's space that they may see, newest first.
    pub async fn promotions(
        &self,
        caller: &Caller,
        listing: &Listing,
        state: Option<PromotionState>,
    ) -> Result<Answer<Paged<Promotion>>> {
        let render = |renderer: &Renderer, id| {
            let promotion = visible_promotion(renderer, caller, id)?;
            state.is_none_or(|state| promotion.state == state).then_some(promotion)
        };
        let key = Kind::Promotion.key();
        let mut page =
            self.store.list_by_key(caller, Scope::PeopleRead, listing, key, render).await?;
        for promotion in &mut page.body.items {
            self.add_space_and_offer(caller, promotion).await?;
        }
        Ok(page)
    }

    /// Finds a space by name. A token reaches the spaces that it was granted, and the operator reaches
    /// every space of the same tenant.
    async fn find_reachable_space(&self, caller: &Caller, name: &str) -> Result<Option<Id>> {
        if caller.actor.id != Actor::OPERATOR.id {
            let grants = tokens::reachable(&self.store.database, caller.actor.id).await?;
            let grant = grants.into_iter().find(|grant| grant.name.as_deref() == Some(name));
            return Ok(grant.map(|grant| grant.space));
        }
        let spaces = self.store.spaces().await?;
        let Some((_, Some(current))) = spaces.into_iter().find(|(id, _)| *id == caller.space)
        else {
            return Ok(None);
        };
        let Ok(name) = name.parse() else { return Ok(None) };
        self.store.find_space(&Space { tenant: current.tenant, name }).await
    }

    /// Runs a step in the caller's space, mirrors it in the other, and commits. Both must be locked.
    async fn commit_in_both_spaces(
        &self,
        mut commit: Commit,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        step: PromotionStep,
    ) -> Result<Answer<Promotion>> {
        let retry = self.store.retry_hashes(caller, idempotency);
        let command = Command::Promotion(Box::new(step));
        let result = commit.run(&Write { caller: caller.clone(), command, retry }).await?;
        if let Some(Written::Promotion(promotion)) = result.written() {
            mirror_promotion(&mut commit, caller.space, promotion).await?;
        }
        commit.finish().await?;
        self.store.signals.announce_write();
        let Answer { position, body } = self.store.reply(caller, result, retry).await?;
        let Written::Promotion(mut promotion) = body else { return Err(Error::Crashed) };
        self.add_space_and_offer(caller, &mut promotion).await?;
        Ok(Answer { position, body: *promotion })
    }

    /// Adds to an answer the other space's name and, while the promotion is pending, what it offers.
    async fn add_space_and_offer(&self, caller: &Caller, promotion: &mut Promotion) -> Result<()> {
        promotion.space = self.store.space_name(promotion.stored.peer).await?;
        if promotion.state == PromotionState::Pending {
            let origin_space = match promotion.direction {
                Side::Outgoing => caller.space,
                Side::Incoming => promotion.stored.peer,
            };
            let offer = self.read_offer(origin_space, promotion.id, promotion.sensitivity).await?;
            promotion.statement = offer.as_ref().map(|offer| offer.statement.clone());
            promotion.matter = offer.and_then(|offer| offer.matter);
        }
        Ok(())
    }

    async fn read_offer(
        &self,
        origin_space: Id,
        promotion: Id,
        ceiling: Sensitivity,
    ) -> Result<Option<Offered>> {
        let mut reader = self.store.system_reader(origin_space).await?;
        Ok(reader.resolve(|renderer| render_offer(renderer, promotion, ceiling)).await?)
    }
}

/// Renders a promotion if the caller may see it. Whoever governs the space sees them all.
///
/// A promotion names its proposer's other space, so the members of an organization do not see each
/// other's. In the space that it goes to, its proposer sees it only once it is approved.
fn visible_promotion(renderer: &Renderer, caller: &Caller, id: Id) -> Option<Promotion> {
    renderer.promotion(id).filter(|promotion| {
        let is_proposer = promotion.stored.proposer == caller.principal;
        caller.viewer.seat == Seat::Operator
            || match promotion.direction {
                Side::Outgoing => is_proposer || caller.viewer.member.is_none(),
                Side::Incoming => is_proposer && promotion.state == PromotionState::Approved,
            }
    })
}

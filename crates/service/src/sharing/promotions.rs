//! Promotions. Each step locks both spaces, and appends to both logs or to neither.

use kith_domain::{
    Id, Kind, Refusal, Scope, Seat, Sensitivity, View,
    command::{Command, NewPromotion, Offered, PromotionDecision, PromotionStep, PromotionVerdict},
    limits, normalise,
    record::{PromotionState, Side},
};
use kith_log::tables::tokens;
use kith_projections::answer::{Detail, Promotion, Renderer, Written};

use super::Sharing;
use crate::{
    Answer, Caller, Error, Idempotency, Listing, Paged, Result, Space,
    store::{Commit, Write, is_shared, not_granted},
    writes::mirror_promotion,
};

fn command(step: PromotionStep) -> Command {
    Command::Promotion(Box::new(step))
}

/// Whatever an origin is, its copy is a fact in words: nobody in one space is anybody in another.
/// `level` is the sensitivity that the reader's side knows of.
fn offered(renderer: &Renderer, id: Id, level: Sensitivity) -> Option<Offered> {
    let renderer = Renderer { view: View { ceiling: level, ..renderer.view }, ..*renderer };
    let own = renderer
        .promotion(id)
        .filter(|own| !own.origin_corrected && own.state == PromotionState::Pending)?;
    let origin = renderer.assertion(own.assertion_id?)?;
    // A merge since then would put someone else's name in it.
    own.stored
        .about
        .iter()
        .all(|id| own.stored.about.contains(&renderer.view.survivor(*id)))
        .then_some(())?;
    let names = |label: &str| {
        format!(" {} ", normalise::searchable(&origin.statement))
            .contains(&format!(" {} ", normalise::searchable(label)))
    };
    let told = origin.statement.replace("he owner", "he proposer");
    let (category, statement) = match &origin.detail {
        Detail::Fact { subject, category, .. }
            if subject.id.is_some() && !names(&subject.label) =>
        {
            (Some(*category), format!("{}: {}", subject.label, origin.statement))
        }
        Detail::Fact { category, .. } => (Some(*category), origin.statement),
        Detail::Commitment { state, due: Some(due), .. } => {
            (None, format!("{told} ({state}, due {due})"))
        }
        Detail::Commitment { state, .. } => (None, format!("{told} ({state})")),
        Detail::Relationship { .. } => (None, told),
    };
    Some(Offered {
        statement: statement.chars().take(limits::STATEMENT_CHARS).collect(),
        category,
        valid_from: origin.valid_from,
        valid_to: origin.valid_to,
        timezone: origin.timezone,
        evidence_at: origin.evidence_at,
        confidence: origin.confidence,
        by_agent: origin.made_by == kith_domain::ActorKind::Agent,
        matter: own.matter,
    })
}

impl Sharing {
    pub async fn propose_promotion(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        asked: NewPromotion,
    ) -> Result<Answer<Promotion>> {
        caller.require(Scope::PeopleWrite)?;
        caller.require(Scope::PeopleRead)?;
        let target = self.granted(caller, &asked.target).await?.ok_or(not_granted("target"))?;
        if target == caller.space {
            return Err(Refusal::invalid("target", "must be another space").into());
        } else if asked.matter.is_some() && !is_shared(Some(&asked.target)) {
            return Err(Refusal::invalid(
                "matter",
                "can be given only for an organization's space",
            )
            .into());
        }
        let _turn = self.erasures.take_turn().await?;
        let commit = self.store.lock(&[caller.space, target]).await?;
        self.settle(
            commit,
            caller,
            idempotency,
            PromotionStep::Propose { asked, target, proposer: caller.principal },
        )
        .await
    }

    /// The operator reaches every space of the tenant, and a token those that it was granted.
    async fn granted(&self, caller: &Caller, name: &str) -> Result<Option<Id>> {
        if caller.actor.id != kith_domain::Actor::OPERATOR.id {
            let spaces = tokens::reachable(&self.store.database, caller.actor.id).await?;
            return Ok(spaces
                .into_iter()
                .find(|one| one.name.as_deref() == Some(name))
                .map(|one| one.space));
        }
        let own = self
            .store
            .spaces()
            .await?
            .into_iter()
            .find(|(id, _)| *id == caller.space)
            .and_then(|(_, space)| space);
        let Some((own, name)) = own.zip(name.parse().ok()) else { return Ok(None) };
        self.store.find_space(&Space { name, ..own }).await
    }

    pub async fn decide_promotion(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        id: Id,
        asked: PromotionDecision,
    ) -> Result<Answer<Promotion>> {
        caller.require(Scope::PeopleWrite)?;
        if asked.decision != PromotionVerdict::Withdraw {
            caller.require_governor("decision")?;
        }
        let own = self
            .store
            .reader_now(caller)
            .await?
            .resolve(|renderer| shown(renderer, caller, id))
            .await?;
        let (peer, level) =
            own.map(|own| (own.stored.peer, own.sensitivity)).ok_or(Refusal::not_found("id"))?;
        let _turn = self.erasures.take_turn().await?;
        let commit = self.store.lock(&[caller.space, peer]).await?;
        // Read under the lock, so that an erasure or correction of the origin comes wholly before or after.
        let origin = self
            .store
            .system_reader(peer)
            .await?
            .resolve(|renderer| offered(renderer, id, level))
            .await?;
        self.settle(commit, caller, idempotency, PromotionStep::Decide(id, asked, origin)).await
    }

    async fn settle(
        &self,
        mut commit: Commit,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        step: PromotionStep,
    ) -> Result<Answer<Promotion>> {
        let retry = self.store.retry_hashes(caller, idempotency);
        let result =
            commit.run(&Write { caller: caller.clone(), command: command(step), retry }).await?;
        if let Some(Written::Promotion(own)) = result.written() {
            mirror_promotion(&mut commit, caller.space, own).await?;
        }
        commit.finish().await?;
        self.store.signals.announce_write();
        let Answer { position, body: Written::Promotion(mut own) } =
            self.store.reply(caller, result, retry).await?
        else {
            return Err(Error::Crashed);
        };
        self.complete(caller, &mut own).await?;
        Ok(Answer { position, body: *own })
    }

    /// Adds what only the directory of spaces and the origin know.
    async fn complete(&self, caller: &Caller, own: &mut Promotion) -> Result<()> {
        own.space = self.store.space_name(own.stored.peer).await?;
        if own.state == PromotionState::Pending {
            let home = if own.direction == Side::Outgoing { caller.space } else { own.stored.peer };
            let origin = self
                .store
                .system_reader(home)
                .await?
                .resolve(|renderer| offered(renderer, own.id, own.sensitivity))
                .await?;
            (own.statement, own.matter) =
                origin.map_or((None, None), |origin| (Some(origin.statement), origin.matter));
        }
        Ok(())
    }

    /// Those out of this space and, for whoever governs it, those into it. Newest first.
    pub async fn promotions(
        &self,
        caller: &Caller,
        listing: &Listing,
        state: Option<PromotionState>,
    ) -> Result<Answer<Paged<Promotion>>> {
        let wanted = |renderer: &Renderer, id| {
            shown(renderer, caller, id).filter(|own| state.is_none_or(|state| own.state == state))
        };
        let mut page = self
            .store
            .list_by_key(caller, Scope::PeopleRead, listing, Kind::Promotion.key(), wanted)
            .await?;
        for own in &mut page.body.items {
            self.complete(caller, own).await?;
        }
        Ok(page)
    }
}

/// One member's promotions are not another's business, for they name their other spaces.
fn shown(renderer: &Renderer, caller: &Caller, id: Id) -> Option<Promotion> {
    renderer.promotion(id).filter(|own| {
        let is_theirs = own.stored.proposer == caller.principal;
        caller.viewer.seat == Seat::Operator
            || match own.direction {
                Side::Outgoing => is_theirs || caller.viewer.member.is_none(),
                Side::Incoming => is_theirs && own.state == PromotionState::Approved,
            }
    })
}

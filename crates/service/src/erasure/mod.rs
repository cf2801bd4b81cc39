//! Erasure: previewing it, and the one small transaction that begins it.

mod cleanup;
mod copies;
mod export;
mod older;
mod receipts;

use std::collections::{BTreeMap, HashSet};

pub use export::{Doomed, PersonExport};
use kith_domain::{
    Actor, ActorKind, Id, Kind, Position, Refusal, Scope, Sensitivity,
    command::{
        Command, Correction, ErasureRequest, ErasureStep, ErasureTarget, Phase, Planned, Target,
    },
    erasure::Rule,
    limits,
    record::{self, Erasure, OperationState, Print, Roots, TargetKind, Withholding},
};
use kith_log::{Hash, Tx, erasure::Staged};
use kith_projections::{
    Reader,
    answer::{Operation, Written},
    query::since,
    vectors,
};
pub use receipts::{ReceiptBundle, Restored};

use crate::{
    Answer, Caller, Error, Kith, Listing, Moment, Paged, Result,
    commit::{Commit, Done, Job},
};

/// Erasures worked out at once. Each may hold two connections.
pub(crate) const AT_ONCE: usize = 3;

/// An erasure whose reach is known.
struct Reach {
    planned: Planned,
    at: Position,
    positions: Vec<Position>,
    /// The words that it takes out of search, in messages that stay.
    withholdings: Vec<Withholding>,
}

impl Reach {
    async fn stage(&self, tx: &mut Tx, space: Id) -> Result<Staged> {
        let staged = Staged { space, erasure: self.planned.id };
        staged
            .store(
                tx,
                self.at,
                self.planned.erasure.expires_at.unwrap_or_default(),
                &self.positions,
            )
            .await?;
        Ok(staged)
    }
}

fn step(step: ErasureStep) -> Command {
    Command::ErasureStep(Box::new(step))
}

impl Kith {
    /// A reader at the head that sees everything but what is already being erased.
    pub(crate) async fn planner(&self, space: Id) -> Result<Reader> {
        self.open_read(
            &Caller::internal(space, Actor::SYSTEM),
            &Moment::now(Sensitivity::Restricted),
        )
        .await
    }

    /// Works out an erasure. It reaches everything; only its counts stop at `ceiling`.
    async fn reach(
        &self,
        space: Id,
        roots: Roots,
        ceiling: Sensitivity,
        erased_before: &[Print],
    ) -> Result<Reach> {
        let mut reader = self.planner(space).await?;
        // A restored log may hold messages that were tied to the roots only after its backup.
        let messages = match erased_before {
            [] => Vec::new(),
            prints => reader.messages_among(prints, self.secret()).await?,
        };
        let plan = reader.plan(&roots, &messages).await?;
        let ([mut counts, stays], mut sensitivity) = (plan.counts(ceiling), plan.level(ceiling));
        if roots.kind == TargetKind::Space {
            let goes = reader
                .census()
                .await?
                .into_iter()
                .filter(|(kind, _)| kind.erasure_rule() != Rule::Lasting);
            counts = goes.map(|(kind, count)| (kind.plural(), count)).collect::<BTreeMap<_, _>>();
            sensitivity = Sensitivity::Restricted;
        }
        let people =
            plan.erased().filter(|node| node.kind == Kind::Person && node.level <= ceiling);
        let people = people.map(|node| node.record).take(limits::PAGE_MAX).collect();
        let (now, state) = (reader.cut.as_of, OperationState::Preview);
        let expires_at = Some(now.plus_minutes(limits::PREVIEW_MINUTES));
        let erasure = Erasure { roots, state, counts, stays, people, expires_at, removed: None };
        let planned = Planned { id: Id::mint(now, 0, rand::random()), sensitivity, erasure };
        let withholdings = reader.withholdings(&planned.erasure.roots, &plan).await?;
        Ok(Reach { planned, at: reader.cut.position, positions: plan.positions(), withholdings })
    }

    pub(crate) async fn erase(
        &self,
        caller: &Caller,
        attempt: Option<(Hash, Hash)>,
        asked: ErasureRequest,
    ) -> Result<Done> {
        if caller.actor.kind != ActorKind::Owner {
            return Err(Refusal::owner_required("phase").into());
        }
        if let Some(target) =
            asked.target.as_ref().filter(|target| target.kind == TargetKind::Space)
        {
            self.check_own_space(caller, target).await?;
        }
        let job = |command| Job { caller: caller.clone(), command: step(command), attempt };
        let _turn = self.erasing.acquire().await;
        if asked.phase == Phase::Apply {
            let withholdings = self.withholdings_of(caller.space, asked.operation_id).await?;
            return self.apply(&job(ErasureStep::Apply(asked)), withholdings).await;
        }
        let target = asked.target.as_ref().ok_or(Refusal::required("target"))?;
        let with_sources = asked.with_sources.unwrap_or(false);
        if asked.operation_id.is_some() || (with_sources && target.kind != TargetKind::Person) {
            let field = if asked.operation_id.is_some() { "operation_id" } else { "with_sources" };
            return Err(Refusal::invalid(field, "does not go with this preview").into());
        }
        let mut reader = self.reader(caller, &Moment::now(caller.ceiling)).await?.0;
        let roots = reader.resolve(|lens| lens.view.roots(target, with_sources)).await?;
        drop(reader);
        let reach = self
            .reach(caller.space, roots.ok_or(Refusal::not_found("id"))?, caller.ceiling, &[])
            .await?;
        self.store_preview(caller, attempt, reach).await
    }

    async fn store_preview(
        &self,
        caller: &Caller,
        attempt: Option<(Hash, Hash)>,
        reach: Reach,
    ) -> Result<Done> {
        // Staging may be large, so it is done before the head is locked.
        let mut tx = self.database.write(&[caller.space]).await?;
        reach.stage(&mut tx, caller.space).await?;
        let mut commit = Commit::within(tx, &[caller.space], self.secret()).await?;
        let command = step(ErasureStep::Preview(reach.planned));
        let done = commit.only(&Job { caller: caller.clone(), command, attempt }).await?;
        if matches!(done, Done::Written(_)) {
            commit.finish().await?;
        }
        Ok(done)
    }

    /// The preview that answers "forget them" in a message. An agent may relay those words, but
    /// only the owner can apply it. The message fixes its id, so that a retry gets the same one.
    pub(crate) async fn preview_forgetting(
        &self,
        caller: &Caller,
        message: Id,
        person: Id,
    ) -> Result<Answer<Operation>> {
        let noise = self.keys.hash("preview", &[person.0.as_bytes()]);
        let id = Id(uuid::Uuid::from_u128(
            message.0.as_u128()
                ^ u128::from(u32::from_le_bytes([noise[0] | 1, noise[1], noise[2], noise[3]])),
        ));
        let _turn = self.erasing.acquire().await;
        let mut reader = self.reader(caller, &Moment::now(caller.ceiling)).await?.0;
        let target = ErasureTarget { kind: TargetKind::Person, id: person.to_string() };
        let (known, roots) =
            reader.resolve(|lens| (lens.operation(id), lens.view.roots(&target, false))).await?;
        if let Some(body) = known {
            return Ok(Answer { position: reader.cut.position, body });
        }
        drop(reader);
        let mut reach = self
            .reach(caller.space, roots.ok_or(Refusal::not_found("text"))?, caller.ceiling, &[])
            .await?;
        reach.planned.id = id;
        let done = self.store_preview(caller, None, reach).await?;
        match self.reply(caller, done, None).await? {
            Answer { position, body: Written::Operation(operation) } => {
                Ok(Answer { position, body: *operation })
            }
            _ => Err(Error::Crashed),
        }
    }

    /// Only a token that sees all of its own space can erase it.
    async fn check_own_space(&self, caller: &Caller, target: &ErasureTarget) -> Result<()> {
        let name = self.space_name(caller.space).await?;
        if name.is_some_and(|name| name != target.id) && target.id != caller.space.to_string() {
            return Err(Refusal::not_found("id").into());
        }
        caller.require_governor("target")?;
        if caller.ceiling < Sensitivity::Restricted {
            return Err(Refusal::forbidden(
                "target",
                "above_ceiling",
                "erasing a space needs the highest ceiling",
            )
            .into());
        }
        Ok(())
    }

    /// What applying a preview would withhold. This may read the whole space, so it is done before
    /// the head is locked. A write that would change the result makes the preview stale.
    async fn withholdings_of(&self, space: Id, preview: Option<Id>) -> Result<Vec<Withholding>> {
        let mut reader = self.planner(space).await?;
        let roots = reader.resolve(|lens| {
            let erasure = lens.view.get::<Erasure>(preview?)?;
            (erasure.state == OperationState::Preview).then(|| erasure.roots.clone())
        });
        let Some(roots) = roots.await?.filter(Roots::leaves_messages) else {
            return Ok(Vec::new());
        };
        let plan = reader.plan(&roots, &[]).await?;
        Ok(reader.withholdings(&roots, &plan).await?)
    }

    async fn apply(&self, job: &Job, withholdings: Vec<Withholding>) -> Result<Done> {
        let space = job.caller.space;
        let mut commit = self.commit(&[space]).await?;
        let before = commit.head(space)?.position;
        let done = commit.only(job).await?;
        let Some(Operation { id, erasure: Some(erasure), .. }) = done.operation() else {
            return Ok(done);
        };
        let (staged, roots) = (Staged { space, erasure: *id }, &erasure.roots);
        let made_at = staged.made_at(&mut commit.tx).await?.ok_or(Refusal::stale_preview())?;
        let later = since(&mut commit.tx, staged, (made_at, before)).await?;
        let whole_space = roots.kind == TargetKind::Space;
        if whole_space {
            job.caller.require_governor("operation_id")?;
        }
        let may_be_named = later.written && !later.touched && roots.kind == TargetKind::Person;
        if later.touched
            || (may_be_named
                && self.planner(space).await?.is_named_since(&roots.records, made_at).await?)
            || (whole_space && later.written)
            || (later.erased && self.has_grown(&mut commit.tx, staged, roots).await?)
        {
            return Err(Refusal::stale_preview().into());
        }
        self.begin(commit, staged, whole_space, withholdings).await?;
        Ok(done)
    }

    /// Whether an erasure would now reach anything that its preview did not.
    async fn has_grown(&self, tx: &mut Tx, staged: Staged, roots: &Roots) -> Result<bool> {
        let previewed: HashSet<_> =
            staged.below(tx, Position::END, i32::MAX as usize).await?.into_iter().collect();
        let now = self.planner(staged.space).await?.plan(roots, &[]).await?;
        Ok(now.positions().iter().any(|position| !previewed.contains(position)))
    }

    async fn begin(
        &self,
        mut commit: Commit,
        staged: Staged,
        whole_space: bool,
        withholdings: Vec<Withholding>,
    ) -> Result<()> {
        commit.withhold(staged.space, withholdings).await?;
        staged.begin(&mut commit.tx, whole_space).await?;
        commit.finish().await?;
        self.announce();
        Ok(())
    }

    /// Erases one assertion with no preview. The head is locked first, so the plan cannot go stale.
    pub(crate) async fn remove(
        &self,
        caller: &Caller,
        attempt: Option<(Hash, Hash)>,
        asked: Box<Correction>,
    ) -> Result<Done> {
        let Some(Target::Id(id)) = asked.assertion_id.map(|reference| reference.0) else {
            return Err(Refusal::required("assertion_id").into());
        };
        let _turn = self.erasing.acquire().await;
        let mut commit = self.commit(&[caller.space]).await?;
        // Anything but an assertion is refused below, and is not worth planning for.
        let is_assertion = self
            .planner(caller.space)
            .await?
            .resolve(|lens| lens.view.get::<record::Assertion>(id).is_some())
            .await?;
        let roots = Roots {
            kind: TargetKind::Assertion,
            records: Vec::from_iter(is_assertion.then_some(id)),
            with_sources: false,
        };
        let reach = self.reach(caller.space, roots, caller.ceiling, &[]).await?;
        let command = step(ErasureStep::Remove(reach.planned.clone(), asked));
        let done = commit.only(&Job { caller: caller.clone(), command, attempt }).await?;
        if matches!(done, Done::Written(_)) {
            let staged = reach.stage(&mut commit.tx, caller.space).await?;
            self.begin(commit, staged, false, reach.withholdings).await?;
        }
        Ok(done)
    }

    /// The erasures that have begun, newest first.
    pub async fn erasures(
        &self,
        caller: &Caller,
        listing: &Listing,
    ) -> Result<Answer<Paged<Operation>>> {
        self.keyed((caller, Scope::PeopleRead), listing, Kind::Erasure.key(), |lens, id| {
            lens.operation(id)
        })
        .await
    }
}

impl Done {
    fn operation(&self) -> Option<&Operation> {
        match self {
            Done::Written(answer) => {
                if let Written::Operation(operation) = &answer.body {
                    Some(operation)
                } else {
                    None
                }
            }
            _ => None,
        }
    }
}

impl Commit {
    /// Takes words out of search, and deletes the vectors that were made from them.
    async fn withhold(&mut self, space: Id, mut withholdings: Vec<Withholding>) -> Result<()> {
        withholdings.retain(|words| !words.spans.is_empty());
        if withholdings.is_empty() {
            return Ok(());
        }
        let sources: Vec<Id> = withholdings.iter().map(|words| words.source).collect();
        vectors::delete(&mut self.tx, space, &sources).await?;
        self.one(&Job::internal(space, Command::Withhold(withholdings))).await.map(drop)
    }

    /// Appends one of Kith's own steps.
    async fn step(&mut self, space: Id, next: ErasureStep) -> Result<(), Error> {
        self.one(&Job::internal(space, step(next))).await.map(drop)
    }
}

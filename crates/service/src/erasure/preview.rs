//! Working out what an erasure would reach, and storing that as its preview.

use std::collections::BTreeMap;

use kith_domain::{
    Id, Kind, Position, Refusal, Sensitivity,
    command::{ErasureRequest, ErasureStep, ErasureTarget, Planned},
    erasure::{Plan, Rule},
    limits,
    record::{
        Choices, Erasure, Fingerprint, OperationState, Roots, Surroundings, TargetKind, Withholding,
    },
};
use kith_log::{Tx, erasure::Staged};
use kith_projections::{
    Reader,
    answer::{Operation, Written},
};

use super::{Erasures, step};
use crate::{
    Answer, Caller, Error, Result,
    store::{Commit, RetryHashes, Write, WriteResult},
    validation::check_item_count,
};

/// An erasure whose reach is known.
pub(super) struct Reach {
    pub planned: Planned,
    at: Position,
    positions: Vec<Position>,
    /// The words that it takes out of search, in messages that stay.
    pub withholdings: Vec<Withholding>,
    has_unoffered_choice: bool,
}

impl Reach {
    pub async fn stage(&self, tx: &mut Tx, space: Id) -> Result<Staged> {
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

/// The part of a plan's surroundings that its record keeps. Labels that are to be blanked are all kept.
fn kept_surroundings(plan: &Plan, roots: &Roots) -> Surroundings {
    let Some(choices) = &roots.choices else { return Surroundings::default() };
    let mut kept = plan.surroundings.clone();
    kept.has_more_offered = kept.offered.len() > limits::OFFERED;
    kept.offered.truncate(limits::OFFERED);
    kept.labelled.truncate(if choices.blank_labels { usize::MAX } else { limits::OFFERED });
    kept.affected.truncate(limits::PAGE_MAX);
    kept.companions.truncate(limits::PAGE_MAX);
    kept
}

/// Refuses choices that go with no forgetting, or that name what the caller cannot see.
async fn check_choices(reader: &mut Reader, is_forgetting: bool, choices: &Choices) -> Result<()> {
    if !is_forgetting && *choices != Choices::default() {
        let problem = "and the other choices go only with the preview of forgetting a person";
        return Err(Refusal::invalid("also", problem).into());
    }
    check_item_count("also", choices.also.len(), limits::OFFERED)?;
    let hidden = reader.resolve(|renderer| {
        let is_shown =
            |id: &&Id| renderer.view.state.record(**id).is_some_and(|one| renderer.view.shows(one));
        choices.also.iter().filter(|id| !is_shown(id)).count()
    });
    if hidden.await? > 0 { Err(Refusal::not_found("also").into()) } else { Ok(()) }
}

impl Erasures {
    /// Works out an erasure. It reaches everything; only its counts stop at `ceiling`.
    pub(super) async fn reach(
        &self,
        space: Id,
        roots: Roots,
        ceiling: Sensitivity,
        erased_before: &[Fingerprint],
    ) -> Result<Reach> {
        let mut reader = self.store.system_reader(space).await?;
        // A restored log may hold messages that were tied to the roots only after its backup.
        let messages = match erased_before {
            [] => Vec::new(),
            prints => reader.messages_among(prints, self.store.keys.suppression_secret()).await?,
        };
        let mut plan = reader.plan(&roots, &messages).await?;
        reader.mark_unseen(&mut plan, ceiling).await?;
        let [mut counts, stays] = plan.counts(ceiling);
        let mut sensitivity = plan.level(ceiling);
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
            plan.erased().filter(|node| node.kind == Kind::Person && plan.is_seen(node, ceiling));
        let people = people.map(|node| node.record).take(limits::PAGE_MAX).collect();
        let now = reader.cut.as_of;
        let state = OperationState::Preview;
        let expires_at = Some(now.plus_minutes(limits::PREVIEW_MINUTES));
        let surroundings = kept_surroundings(&plan, &roots);
        let erasure = Erasure {
            roots,
            state,
            counts,
            stays,
            people,
            expires_at,
            removed: None,
            surroundings,
        };
        let planned = Planned { id: Id::mint(now, 0, rand::random()), sensitivity, erasure };
        let withholdings = reader.withholdings(&planned.erasure.roots, &plan).await?;
        let mut chosen = planned.erasure.roots.choices.iter().flat_map(|choices| &choices.also);
        let has_unoffered_choice = chosen.any(|id| !plan.has_reached(*id));
        Ok(Reach {
            has_unoffered_choice,
            planned,
            at: reader.cut.position,
            positions: plan.positions(),
            withholdings,
        })
    }

    pub(super) async fn preview(
        &self,
        caller: &Caller,
        retry: Option<RetryHashes>,
        asked: &ErasureRequest,
        choices: Choices,
    ) -> Result<WriteResult> {
        let target = asked.target.as_ref().ok_or(Refusal::required("target"))?;
        let with_sources = asked.with_sources.unwrap_or(false);
        if asked.operation_id.is_some() || (with_sources && target.kind != TargetKind::Person) {
            let field = if asked.operation_id.is_some() { "operation_id" } else { "with_sources" };
            return Err(Refusal::invalid(field, "does not go with this preview").into());
        }
        let mut reader = self.store.reader_now(caller).await?;
        let roots = reader.resolve(|renderer| renderer.view.roots(target, with_sources)).await?;
        let mut roots = roots.ok_or(Refusal::not_found("id"))?;
        check_choices(&mut reader, roots.choices.is_some(), &choices).await?;
        drop(reader);
        roots.choices = roots.choices.map(|_| choices);
        let reach = self.reach(caller.space, roots, caller.ceiling, &[]).await?;
        if reach.has_unoffered_choice {
            return Err(
                Refusal::invalid("also", "must hold only ids that a preview offered").into()
            );
        }
        self.store_preview(caller, retry, reach).await
    }

    async fn store_preview(
        &self,
        caller: &Caller,
        retry: Option<RetryHashes>,
        reach: Reach,
    ) -> Result<WriteResult> {
        // Staging may be large, so it is done before the head is locked.
        let mut tx = self.store.database.write(&[caller.space]).await?;
        let staged = reach.stage(&mut tx, caller.space).await?;
        let withholdings = serde_json::to_vec(&reach.withholdings).map_err(|_| Error::Crashed)?;
        staged.store_withholdings(&mut tx, &withholdings).await?;
        let mut commit =
            Commit::lock(tx, &[caller.space], self.store.keys.suppression_secret()).await?;
        let command = step(ErasureStep::Preview(reach.planned));
        let result = commit.run(&Write { caller: caller.clone(), command, retry }).await?;
        if matches!(result, WriteResult::Written(_)) {
            commit.finish().await?;
        }
        Ok(result)
    }

    /// The preview that answers "forget them" in a message. An agent may relay those words, but
    /// only the owner can apply it. The message fixes its id, so that a retry gets the same one.
    pub(crate) async fn preview_forgetting(
        &self,
        caller: &Caller,
        message: Id,
        person: Id,
    ) -> Result<Answer<Operation>> {
        let noise = self.store.keys.hash("preview", &[person.0.as_bytes()]);
        let id = Id(uuid::Uuid::from_u128(
            message.0.as_u128()
                ^ u128::from(u32::from_le_bytes([noise[0] | 1, noise[1], noise[2], noise[3]])),
        ));
        let _turn = self.take_turn().await?;
        let mut reader = self.store.reader_now(caller).await?;
        let target = ErasureTarget { kind: TargetKind::Person, id: person.to_string() };
        let (known, roots) = reader
            .resolve(|renderer| (renderer.operation(id), renderer.view.roots(&target, false)))
            .await?;
        if let Some(body) = known {
            return Ok(Answer { position: reader.cut.position, body });
        }
        drop(reader);
        let mut reach = self
            .reach(caller.space, roots.ok_or(Refusal::not_found("text"))?, caller.ceiling, &[])
            .await?;
        reach.planned.id = id;
        let result = self.store_preview(caller, None, reach).await?;
        match self.store.reply(caller, result, None).await? {
            Answer { position, body: Written::Operation(operation) } => {
                Ok(Answer { position, body: *operation })
            }
            _ => Err(Error::Crashed),
        }
    }
}

//! Deciding the steps of an erasure, and readmissions.

use super::{
    Outcome, check_preview, correction,
    draft::{Draft, Held},
    text,
};
use crate::{
    ActorKind, Entry, Id, Kind, Refusal, Result, Sensitivity, View,
    command::{ErasureRequest, ErasureStep, ErasureTarget, NewReadmission, Planned},
    record::{
        Assertion, Erasure, Evidence, Fingerprint, Identifier, IdentifierKind, Mention,
        OperationState, Origin, OriginKind, Provenance, Readmission, RemovedMemory, Roots, Source,
        Status, Suppression, TargetKind,
    },
};

impl View<'_> {
    /// What an erasure of a visible target starts from. The caller checks a space's name.
    pub fn roots(&self, target: &ErasureTarget, with_sources: bool) -> Option<Roots> {
        let by_id = |kind| {
            let found = self.state.root(target.id.parse().ok()?)?;
            (found.kind() == kind && self.shows(found)).then_some(found.id)
        };
        let origin = |kind| {
            let named = self.state.keyed::<Origin>(Origin { kind, name: target.id.clone() }.key());
            let found = by_id(Kind::Origin).and_then(|id| self.get(id)).or(self.only(named).pop());
            found.filter(|origin| origin.kind == kind).map(|origin| origin.id())
        };
        let records = match target.kind {
            TargetKind::Space => Vec::new(),
            // An entry that was dismissed is out of sight, and can still be forgotten.
            TargetKind::Person => {
                let person = target.id.parse().ok()?;
                self.members(by_id(Kind::Person).or(self.is_dismissed(person).then_some(person))?)
            }
            TargetKind::Assertion => vec![by_id(Kind::Assertion)?],
            TargetKind::Source => vec![by_id(Kind::Source)?],
            TargetKind::Interaction => vec![by_id(Kind::Interaction)?],
            TargetKind::Organization => vec![by_id(Kind::Organization)?],
            // The same words are kept once for each person whom they speak of.
            TargetKind::Quotation => {
                let link = self
                    .state
                    .record(target.id.parse().ok()?)
                    .filter(|link| self.shows(link))
                    .and_then(Entry::<Evidence>::of)?;
                self.get::<Mention>(link.subject)?;
                let all = self.state.referrers::<Evidence>(link.source).into_iter();
                all.filter(|one| (one.start, one.end) == (link.start, link.end))
                    .map(|one| one.id())
                    .collect()
            }
            TargetKind::RoomPerson => vec![by_id(Kind::RoomPerson)?],
            TargetKind::RoomFact => vec![by_id(Kind::RoomFact)?],
            // Only the erasure of its origin starts from one.
            TargetKind::Promotion => return None,
            TargetKind::Import => vec![by_id(Kind::Import)?],
            TargetKind::Conversation => vec![origin(OriginKind::Conversation)?],
            TargetKind::Account => vec![origin(OriginKind::Account)?],
        };
        let choices = (target.kind == TargetKind::Person).then(Default::default);
        Some(Roots { kind: target.kind, records, with_sources, choices })
    }
}

pub fn step(draft: &mut Draft, step: &ErasureStep) -> Result<Outcome> {
    let id = match step {
        ErasureStep::Preview(planned) if draft.state.root(planned.id).is_some() => planned.id,
        // The service lets an agent make one only by relaying the owner's words.
        ErasureStep::Preview(planned) => {
            draft.create(planned.id, planned.sensitivity, planned.erasure.clone())
        }
        ErasureStep::Apply(asked) => apply(draft, asked)?,
        ErasureStep::Remove(planned, asked) => {
            let assertion = correction::checked_target(draft, asked)?.id;
            draft.require_owner("operation")?;
            return Ok(Outcome::Removal { assertion, erasure: begin_planned(draft, planned) });
        }
        ErasureStep::Outright(planned) => begin_planned(draft, planned),
        ErasureStep::Suppress { erasure, prints } => {
            suppress(draft, *erasure, prints);
            *erasure
        }
        ErasureStep::Blanked(blanking) => {
            draft.add(Sensitivity::Public, blanking.clone());
            blanking.erasure
        }
        ErasureStep::Complete(receipt) => {
            let mut erasure = draft.find::<Erasure>("operation_id", receipt.attestation.erasure)?;
            erasure.body.state = OperationState::Completed;
            draft.add(erasure.sensitivity, receipt.clone());
            draft.revise(erasure)
        }
    };
    Ok(Outcome::Record(id))
}

fn apply(draft: &mut Draft, asked: &ErasureRequest) -> Result<Id> {
    draft.require_owner("phase")?;
    let id = asked.operation_id.ok_or(Refusal::required("operation_id"))?;
    let preview = draft.find::<Erasure>("operation_id", id)?;
    let roots = &preview.body.roots;
    // A target that is repeated, or is in the path, must be the one that was previewed.
    let differs = |target: &ErasureTarget| {
        let by_name =
            draft.view().roots(target, false).and_then(|named| named.records.first().copied());
        let named = target.id.parse().ok().filter(|id| roots.records.contains(id)).or(by_name);
        target.kind != roots.kind
            || !(roots.records.is_empty() || named.is_some_and(|id| roots.records.contains(&id)))
    };
    if asked.target.as_ref().is_some_and(differs) {
        return Err(Refusal::not_found("operation_id"));
    }
    if asked.with_sources.is_some_and(|asked| asked != roots.with_sources) {
        return Err(Refusal::invalid("with_sources", "must be as it was in the preview"));
    }
    check_preview(draft, preview.body.state, preview.body.expires_at)?;
    Ok(begin(draft, preview))
}

/// A restored log may still hold the erasure's preview.
fn begin_planned(draft: &mut Draft, planned: &Planned) -> Id {
    let Planned { id, sensitivity, erasure } = planned.clone();
    let number = draft.state.root(id).map_or(0, |preview| preview.number);
    begin(draft, Held { id, number, by: draft.context.actor.kind, sensitivity, body: erasure })
}

fn begin(draft: &mut Draft, mut erasure: Held<Erasure>) -> Id {
    let roots = &erasure.body.roots;
    let prints = prints_of(draft, &erasure.body.roots);
    if roots.kind == TargetKind::Import {
        roots.records.iter().for_each(|import| _ = super::import::take_from_owner(draft, *import));
    }
    if roots.choices.as_ref().is_some_and(|choices| choices.blank_labels) {
        blank_labels(draft, &roots.records, &erasure.body.surroundings.labelled);
    }
    let claim = roots.records.first().and_then(|id| draft.state.get::<Assertion>(*id));
    erasure.body.removed = claim.and_then(|claim| {
        let made_by = if claim.making.by_agent { ActorKind::Agent } else { ActorKind::Owner };
        Some(RemovedMemory {
            category: claim.claim.category()?,
            made_by,
            created_at: claim.id().minted_at().to_string(),
        })
    });
    erasure.body.state = OperationState::CleanupPending;
    erasure.body.expires_at = None;
    let id = draft.revise(erasure);
    suppress(draft, id, &prints);
    id
}

/// Gives each record a revision without the labels that may name some people. The erasure takes the earlier ones.
fn blank_labels(draft: &mut Draft, people: &[Id], labelled: &[Id]) {
    let needles = draft.view().unrestricted().possible_names(people);
    for id in labelled {
        let Some(old) = draft.state.record(*id).cloned() else { continue };
        let record = crate::erasure::without_labels(&old, &needles);
        draft.append(old.id, old.number + 1, old.sensitivity, record);
    }
}

/// What must be suppressed from the first instant: a person's addresses, unless someone who stays
/// has them too; or the drawing of a removed claim from the same words again.
fn prints_of(draft: &Draft, roots: &Roots) -> Vec<Fingerprint> {
    let state = &*draft.state;
    let secret = draft.context.secret;
    let mut prints = Vec::new();
    for root in roots.records.iter().copied() {
        let held = if roots.kind == TargetKind::Person {
            state.referrers::<Identifier>(root)
        } else {
            Vec::new()
        };
        for held in
            held.iter().filter(|held| held.label.kind.is_contact() && held.status == Status::Active)
        {
            let holders = state.keyed::<Identifier>(held.label.key(Kind::Identifier));
            if holders.iter().all(|holder| roots.records.contains(&holder.person)) {
                prints.push(secret.address(&held.label));
            }
        }
        let names = held.iter().filter(|held| held.label.kind == IdentifierKind::Name);
        prints.extend(names.map(|held| secret.stored_name(&held.label)));
        let quoted = state
            .record(root)
            .and_then(Entry::<Evidence>::of)
            .into_iter()
            .chain(state.parts::<Evidence>(root));
        let messages = quoted
            .filter_map(|link| state.get::<Source>(link.source))
            .filter_map(|message| secret.source(&message));
        let is_of_words = matches!(roots.kind, TargetKind::Assertion | TargetKind::Quotation);
        prints.extend(messages.filter(|_| is_of_words).map(|message| secret.quoting(&message)));
        let Some(claim) = state.get::<Assertion>(root) else { continue };
        for link in state.parts::<Evidence>(root) {
            let message = state
                .get::<Source>(link.source)
                .filter(|s| matches!(s.provenance, Provenance::Message(_)));
            prints.extend(message.map(|message| secret.claim(&claim, message.at, &link.quote)));
            let print = message.and_then(|message| secret.source(&message));
            prints.extend(
                print
                    .filter(|_| link.names.is_some())
                    .map(|print| secret.drawing(&claim, &print, link.end)),
            );
        }
    }
    prints
}

fn suppress(draft: &mut Draft, erasure: Id, prints: &[Fingerprint]) {
    for print in prints {
        if draft
            .state
            .keyed::<Suppression>(print.key())
            .iter()
            .all(|known| known.erasure != erasure)
        {
            draft.add(Sensitivity::Restricted, Suppression { erasure, print: print.clone() });
        }
    }
}

pub fn suppressed(field: &str) -> Refusal {
    Refusal::conflict(
        field,
        "suppressed",
        "was erased; the owner can lift that with POST /v1/readmissions",
    )
}

pub fn readmit(draft: &mut Draft, asked: &NewReadmission) -> Result<Id> {
    draft.require_owner("Authorization")?;
    let lifts = match (asked.operation_id, asked.kind, &asked.value) {
        (Some(id), None, None) => {
            if draft.find::<Erasure>("operation_id", id)?.body.state == OperationState::Preview {
                return Err(Refusal::conflict(
                    "operation_id",
                    "not_applied",
                    "is only a preview, and suppresses nothing",
                ));
            }
            vec![id]
        }
        (None, Some(kind), Some(value)) => {
            let country = asked.country.as_deref().or(draft.state.country());
            let label = text::label(kind, value, asked.namespace.as_deref(), country)?;
            let found = draft.state.suppressions(&draft.context.secret.address(&label));
            Some(found).filter(|found| !found.is_empty()).ok_or(Refusal::not_found("value"))?
        }
        _ => {
            return Err(Refusal::invalid(
                "operation_id",
                "or else `kind` and `value` are required",
            ));
        }
    };
    Ok(draft.add(Sensitivity::Public, Readmission { lifts }))
}

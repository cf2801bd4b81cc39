//! Proposing and deciding promotions, and keeping a copy's space told of its origin.

use itertools::Itertools;

use super::{
    assertion,
    draft::{Draft, Held, held},
    rule, text,
};
use crate::{
    Entry, Id, Mark, Refusal, Result, Sensitivity,
    command::{
        AssertionFields, EndpointKind, EndpointRef, NewPromotion, Offered, PromotionDecision,
        PromotionStep, PromotionVerdict,
    },
    limits,
    record::{Assertion, AssertionKind, Cause, Promotion, PromotionState, Side, Status},
};

pub fn step(draft: &mut Draft, step: &PromotionStep) -> Result<Id> {
    match step {
        PromotionStep::Propose { asked, target, proposer } => {
            propose(draft, asked, *target, *proposer)
        }
        PromotionStep::Decide(id, decision, origin) => {
            decide(draft, *id, decision, origin.as_ref())
        }
        PromotionStep::Mirror(id, theirs, peer, level) => {
            Ok(mirror(draft, (*id, *peer), theirs, *level))
        }
        PromotionStep::Told(id) => {
            let own = find(draft, *id)?;
            Ok(draft.revise(Held { body: Promotion { untold: false, ..own.body }, ..own }))
        }
    }
}

fn find(draft: &Draft, id: Id) -> Result<Held<Promotion>> {
    let found = draft.state.record(id).filter(|found| draft.view().shows(found));
    found.and_then(Entry::of).map(Held::from).ok_or(Refusal::not_found("id"))
}

fn propose(draft: &mut Draft, asked: &NewPromotion, peer: Id, proposer: Id) -> Result<Id> {
    let origin = draft.find::<Assertion>("assertion_id", asked.assertion_id)?;
    if origin.body.status == Status::Retracted {
        return Err(Refusal::conflict("assertion_id", "retracted", "affirm or correct it first"));
    }
    let matter = asked
        .matter
        .as_ref()
        .map(|name| text::line("matter", name, limits::NAME_CHARS))
        .transpose()?;
    let is_same = |old: &Entry<Promotion>| {
        old.peer == peer
            && old.matter == matter
            && old.state == PromotionState::Pending
            && !old.corrected
    };
    if let Some(known) = draft.state.parts::<Promotion>(origin.id).into_iter().find(is_same) {
        return Ok(known.id());
    }
    // The copy's words may name anyone whom the origin is about, under the name of their survivor.
    let parties =
        draft.state.record(origin.id).map(|own| own.depends_on.clone()).unwrap_or_default();
    let about =
        parties.into_iter().flat_map(|id| [id, draft.view().survivor(id)]).unique().collect_vec();
    let level = about
        .iter()
        .filter_map(|id| draft.state.record(*id))
        .map(|one| one.level)
        .fold(origin.sensitivity, Sensitivity::max);
    Ok(draft.add(
        level,
        Promotion {
            side: Side::Outgoing,
            peer,
            assertion: origin.id,
            authority: origin.body.authority,
            proposer,
            state: PromotionState::Pending,
            copy: None,
            corrected: false,
            untold: false,
            about,
            matter,
        },
    ))
}

fn decide(
    draft: &mut Draft,
    id: Id,
    asked: &PromotionDecision,
    origin: Option<&Offered>,
) -> Result<Id> {
    let mut own = find(draft, id)?;
    if (own.body.side == Side::Outgoing) != (asked.decision == PromotionVerdict::Withdraw) {
        return Err(Refusal::invalid(
            "decision",
            "must be `withdraw` in the origin's space, and `approve` or `reject` in the target",
        ));
    } else if own.body.state != PromotionState::Pending {
        return Err(Refusal::conflict("decision", "already_decided", "this promotion is settled"));
    }
    own.body.state = match asked.decision {
        PromotionVerdict::Withdraw => PromotionState::Withdrawn,
        PromotionVerdict::Reject => PromotionState::Rejected,
        PromotionVerdict::Approve => {
            draft.require_owner("decision")?;
            let outdated = Refusal::conflict(
                "decision",
                "origin_changed",
                "its origin was corrected or erased; reject it, and ask for a new one",
            );
            own.body.copy = Some(copy(draft, &own, asked, origin.ok_or(outdated)?)?);
            PromotionState::Approved
        }
    };
    Ok(draft.revise(own))
}

fn copy(
    draft: &mut Draft,
    own: &Held<Promotion>,
    asked: &PromotionDecision,
    origin: &Offered,
) -> Result<Id> {
    let sensitivity = draft.classify(asked.sensitivity.or(Some(own.sensitivity)))?;
    text::absent(
        &[("sensitivity", sensitivity < own.sensitivity)],
        "must not be lower than the origin's",
    )?;
    let Offered {
        statement,
        category,
        valid_from,
        valid_to,
        timezone,
        evidence_at,
        confidence,
        by_agent,
        matter,
    } = origin.clone();
    let nobody = EndpointRef { kind: EndpointKind::Owner, id: None, label: None };
    let fields = AssertionFields {
        kind: Some(AssertionKind::Fact),
        subject: asked.subject.clone().or(Some(nobody)),
        statement: Some(Some(statement)),
        valid_from: Some(valid_from),
        valid_to: Some(valid_to),
        timezone: Some(timezone),
        matter: Some(asked.matter.clone().or(matter)),
        category,
        evidence_at,
        confidence,
        ..AssertionFields::default()
    };
    let mut new = assertion::compose(draft, None, &fields)?;
    rule::check(draft, &new.claim, by_agent)?;
    let sharing = &mut new.making.sharing;
    (sharing.promotion, sharing.captured_by) =
        (Some(own.id), sharing.captured_by.and(Some(own.body.proposer)));
    new.making.by_agent = by_agent;
    assertion::add(draft, sensitivity, new, Vec::new())
}

fn mirror(draft: &mut Draft, (id, peer): (Id, Id), theirs: &Promotion, level: Sensitivity) -> Id {
    let Ok(mut own) = find(draft, id) else {
        let is_new = theirs.side == Side::Outgoing && theirs.state == PromotionState::Pending;
        let incoming = Promotion {
            side: Side::Incoming,
            peer,
            untold: false,
            about: Vec::new(),
            matter: None,
            ..theirs.clone()
        };
        return if is_new { draft.create(id, level, incoming) } else { id };
    };
    let next = Promotion {
        state: theirs.state,
        copy: theirs.copy,
        corrected: theirs.corrected || own.body.corrected,
        ..own.body.clone()
    };
    if next != own.body || level > own.sensitivity {
        (own.body, own.sensitivity) = (next, own.sensitivity.max(level));
        draft.revise(own);
    }
    for mut copy in held(draft.state.referrers::<Assertion>(id)) {
        mark_untold(draft, copy.id, level, theirs.corrected);
        if copy.sensitivity < level {
            copy.body.cause = Cause::Reclassified;
            copy.sensitivity = level;
            draft.revise(copy);
        }
    }
    id
}

/// Marks the promotions whose origin a command has corrected or made more sensitive.
pub fn note_corrections(draft: &mut Draft, start: Mark) {
    let revised = draft
        .state
        .appended_since(start)
        .filter(|one| one.number > 1)
        .filter_map(|one| Entry::<Assertion>::of(one));
    let revised = revised.map(|one| {
        (
            one.id(),
            one.revision.sensitivity,
            !matches!(one.cause, Cause::Affirmed | Cause::Reclassified),
        )
    });
    for (origin, level, is_corrected) in revised.collect_vec() {
        mark_untold(draft, origin, level, is_corrected);
    }
}

fn mark_untold(draft: &mut Draft, origin: Id, level: Sensitivity, is_corrected: bool) {
    for mut own in held(draft.state.parts::<Promotion>(origin)) {
        let is_live = matches!(own.body.state, PromotionState::Pending | PromotionState::Approved);
        if is_live && (is_corrected && !own.body.corrected || level > own.sensitivity) {
            own.body.corrected = own.body.corrected || is_corrected;
            own.body.untold = true;
            own.sensitivity = own.sensitivity.max(level);
            draft.revise(own);
        }
    }
}

//! Corrections: never true, was true but changed, rejected, affirmed, and a commitment's next state.

use itertools::Itertools;

use super::{
    Outcome,
    assertion::{self, authority, compose},
    conflict,
    draft::{Draft, Held},
    formation, source, text,
};
use crate::{
    Id, Instant, Refusal, Result, When,
    command::{AssertionFields, Correction, CorrectionKind},
    dates::Zone,
    limits,
    record::{Assertion, Authority, Cause, Claim, Making, Status, Support, Transition},
};

pub fn apply(draft: &mut Draft, asked: &Correction) -> Result<Outcome> {
    let held = checked_target(draft, asked)?;
    let assertion = held.id;
    let mut replacement = None;
    match asked.operation {
        CorrectionKind::Correct => {
            let fields = asked.replacement.as_ref().ok_or(Refusal::required("replacement"))?;
            if *fields == AssertionFields::default() {
                return Err(Refusal::invalid("replacement", "must hold the fields that differ"));
            }
            correct(draft, held, fields).map_err(|refusal| refusal.within("replacement"))?;
        }
        CorrectionKind::Changed => replacement = changed(draft, held, asked)?,
        CorrectionKind::Reject => {
            let body = Assertion { status: Status::Retracted, ..held.body };
            amend(draft, Held { body, ..held }, Cause::Rejected, "rejected");
        }
        CorrectionKind::Affirm if !asked.evidence.is_empty() => corroborate(draft, held, asked)?,
        CorrectionKind::Affirm => {
            settle_conflicts(draft, &held);
            let body = Assertion { status: Status::Active, evidence_at: draft.now(), ..held.body };
            restate(draft, Held { body, ..held }, Cause::Affirmed);
        }
        CorrectionKind::Remove => {
            return Err(Refusal::invalid("operation", "`remove` cannot be part of a batch"));
        }
        CorrectionKind::Transition => transition(draft, held, asked)?,
    }
    Ok(Outcome::Correction { assertion, replacement })
}

/// The assertion that a correction is for, if the caller may make it.
pub fn checked_target(draft: &Draft, asked: &Correction) -> Result<Held<Assertion>> {
    let held = target(draft, asked)?.expecting(asked.expected_revision)?;
    permit(draft, asked, &held.body).map(|()| held)
}

fn target(draft: &Draft, asked: &Correction) -> Result<Held<Assertion>> {
    let id = asked.assertion_id.ok_or_else(|| Refusal::required("assertion_id"))?;
    let person = asked.person.map(|person| draft.person("id", person)).transpose();
    let held = draft.find::<Assertion>("assertion_id", id);
    let person = person?;
    let held = held?;
    let people = held.body.claim.parties().into_iter().filter_map(|party| party.person());
    let mut people = people.chain(held.body.about.clone());
    match person {
        Some(person)
            if !people.any(|id| draft.view().survivor(id) == draft.view().survivor(person)) =>
        {
            Err(Refusal::not_found("assertion_id"))
        }
        _ => Ok(held),
    }
}

fn permit(draft: &Draft, asked: &Correction, current: &Assertion) -> Result<()> {
    use CorrectionKind::{Affirm, Changed, Correct, Reject, Remove, Transition};
    let operation = asked.operation;
    let dated = matches!(operation, Changed | Transition);
    let stray = [
        ("effective_at", !dated && asked.effective_at.is_some()),
        ("timezone", !dated && asked.timezone.is_some()),
        ("evidence", operation != Affirm && !asked.evidence.is_empty()),
        ("state", operation != Transition && asked.state.is_some()),
        (
            "replacement",
            matches!(operation, Affirm | Reject | Remove) && asked.replacement.is_some(),
        ),
    ];
    text::absent(&stray, "does not go with this operation")?;
    let retracted = current.status == Status::Retracted;
    // An agent may add to what the owner said, but never overrule it.
    let is_closed = current.claim.state_at(Instant::MAX).is_some() && !current.claim.is_pending();
    let adds_only = !retracted && (operation == Affirm || (operation == Transition && !is_closed));
    if current.authority >= Authority::OwnerStated && !adds_only {
        draft.require_owner("operation")?;
    }
    if retracted && !(matches!(operation, Affirm | Correct | Remove) && asked.evidence.is_empty()) {
        let advice = "the assertion is retracted; affirm or correct it first";
        return Err(Refusal::conflict("operation", "retracted", advice));
    }
    Ok(())
}

fn append(draft: &mut Draft, mut next: Held<Assertion>, cause: Cause) -> Id {
    next.body.cause = cause;
    if cause != Cause::Reclassified {
        next.body.authority = next.body.authority.max(authority(draft));
        if draft.by_owner() {
            next.body.making.corrected_at = Some(draft.now());
            next.body.making.tentative = false;
        }
    }
    draft.revise(next)
}

/// Appends a revision for all of which this write is evidence.
fn restate(draft: &mut Draft, next: Held<Assertion>, cause: Cause) {
    let words = next.body.words();
    let id = append(draft, next, cause);
    draft.cite_write(id, &[], &words, Support::Whole);
}

/// Appends a revision for whose new part this write is evidence.
fn amend(draft: &mut Draft, next: Held<Assertion>, cause: Cause, words: &str) {
    let id = append(draft, next, cause);
    draft.cite_write(id, &[], words, Support::Part);
}

fn settle_conflicts(draft: &mut Draft, affirmed: &Held<Assertion>) {
    if !draft.by_owner() {
        return;
    }
    for loser in conflict::losers(draft, affirmed) {
        let cause = loser.body.cause;
        amend(draft, loser, cause, "settled a conflict");
    }
}

/// Adds messages as evidence. Old words do not make a claim fresh.
fn corroborate(draft: &mut Draft, mut held: Held<Assertion>, asked: &Correction) -> Result<()> {
    let cited = source::citations(draft, &asked.evidence)?;
    let claim = &mut held.body;
    source::check_not_removed(draft, claim, &cited)?;
    for cited in &cited {
        claim.first_evidence_at = claim.first_evidence_at.min(cited.at);
        claim.evidence_at = claim.evidence_at.max(cited.at);
        claim.authority = claim.authority.max(cited.authority);
    }
    claim.cause = Cause::Affirmed;
    let since = claim.supported_since;
    let id = draft.revise(held);
    source::link(draft, id, since, cited);
    Ok(())
}

fn correct(draft: &mut Draft, mut held: Held<Assertion>, fields: &AssertionFields) -> Result<()> {
    text::absent(&[("evidence", !fields.evidence.is_empty())], "goes with `affirm` or `changed`")?;
    let before = held.sensitivity;
    held.sensitivity = draft.reclassify(before, fields.sensitivity)?;
    let origin = held.body.making.sharing.promotion.and_then(|id| draft.state.record(id));
    let is_too_low = origin.is_some_and(|origin| held.sensitivity < origin.level);
    text::absent(&[("sensitivity", is_too_low)], "must not be lower than the origin's")?;
    if *fields == (AssertionFields { sensitivity: fields.sensitivity, ..Default::default() }) {
        if held.sensitivity < before {
            // The older evidence stays above the new level, so the claim needs its own.
            restate(draft, held, Cause::Reclassified);
        } else {
            append(draft, held, Cause::Reclassified);
        }
        return Ok(());
    }
    let mut next = compose(draft, Some(&held.body), fields)?;
    let old = &held.body.making;
    let [said, says] = [&held.body, &next].map(|claim| formation::print_of(draft, claim));
    let overruled = old.overrules.iter().cloned().chain(draft.by_owner().then_some(said));
    next.making = Making {
        by_agent: old.by_agent,
        extractor: old.extractor.clone(),
        disputes: old.disputes.clone(),
        overrules: overruled.filter(|hash| *hash != says).unique().collect(),
        ..next.making
    };
    held.body = Assertion {
        supported_since: held.number + 1,
        replaces: held.body.replaces,
        replaced_by: held.body.replaced_by,
        ..next
    };
    restate(draft, held, Cause::Corrected);
    Ok(())
}

fn effective(draft: &Draft, asked: &Correction, current: &Assertion) -> Result<When> {
    let zone = Zone::parse(asked.timezone.as_deref().or(current.period.timezone.as_deref()))?;
    let given = When::parse_optional("effective_at", asked.effective_at.as_deref(), zone)?;
    Ok(given.unwrap_or_else(|| When::at(draft.now())))
}

fn changed(draft: &mut Draft, mut held: Held<Assertion>, asked: &Correction) -> Result<Option<Id>> {
    let at = effective(draft, asked, &held.body)?;
    if held.body.period.to.as_ref().is_some_and(|end| end.precedes(&at)) {
        let problem = "is after the assertion ended; use `correct` to move its end";
        return Err(Refusal::invalid("effective_at", problem));
    }
    let earlier = held.body.replaced_by.and_then(|id| draft.state.get::<Assertion>(id));
    if asked.replacement.is_some() && earlier.is_some_and(|next| next.status == Status::Active) {
        let advice = "the assertion has a replacement already; correct or change that one";
        return Err(Refusal::conflict("replacement", "already_replaced", advice));
    }
    let mut ended = held.body.period.ending("effective_at", at.clone())?;
    if ended.from.is_none() && asked.timezone.is_some() {
        ended.timezone = asked.timezone.clone();
    }
    let replacement = (asked.replacement.as_ref())
        .map(|fields| successor(draft, &held, fields, &at, asked.timezone.clone()))
        .transpose()
        .map_err(|refusal| refusal.within("replacement"))?;
    held.body.period = ended;
    held.body.replaced_by = replacement.or(held.body.replaced_by);
    amend(draft, held, Cause::Changed, &format!("ended {}", at.text));
    Ok(replacement)
}

/// The assertion that takes over from `old` at a date.
fn successor(
    draft: &mut Draft,
    old: &Held<Assertion>,
    fields: &AssertionFields,
    at: &When,
    timezone: Option<String>,
) -> Result<Id> {
    let mut base = old.body.clone();
    base.period.from = Some(at.clone());
    base.period.to = None;
    base.period.timezone = timezone.or(base.period.timezone);
    let next = Assertion { replaces: Some(old.id), ..compose(draft, Some(&base), fields)? };
    let cited = source::citations(draft, &fields.evidence)?;
    let sensitivity = draft.reclassify(old.sensitivity, fields.sensitivity)?;
    assertion::add(draft, sensitivity, next, cited)
}

fn transition(draft: &mut Draft, mut held: Held<Assertion>, asked: &Correction) -> Result<()> {
    // The state may also come as the only field of a replacement.
    let replacement = asked.replacement.clone().unwrap_or_default();
    if replacement != (AssertionFields { state: replacement.state, ..Default::default() }) {
        return Err(Refusal::invalid("replacement", "may hold only `state` in a transition"));
    }
    let state = asked.state.or(replacement.state).ok_or_else(|| Refusal::required("state"))?;
    let at = effective(draft, asked, &held.body)?;
    if held.body.period.from.as_ref().is_some_and(|start| at.precedes(start)) {
        return Err(Refusal::invalid("effective_at", "must not be before valid_from"));
    }
    let Claim::Commitment { transitions, .. } = &mut held.body.claim else {
        return Err(Refusal::invalid("operation", "`transition` applies only to a commitment"));
    };
    if transitions.len() >= limits::TRANSITIONS {
        let problem = format!("a commitment has at most {} transitions", limits::TRANSITIONS);
        return Err(Refusal::invalid("operation", problem));
    }
    let words = format!("{state} {}", at.text);
    // "Today" comes after a time earlier today, because it was said later.
    let place =
        transitions.iter().rposition(|other| !at.precedes(&other.at)).map_or(0, |at| at + 1);
    transitions.insert(place, Transition { state, at });
    held.body.evidence_at = draft.now();
    amend(draft, held, Cause::Transitioned, &words);
    Ok(())
}

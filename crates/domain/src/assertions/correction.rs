//! Corrections of an assertion: it was wrong, it stopped being true, it is rejected or affirmed, or
//! a commitment has a new state.

use itertools::Itertools;

use super::{
    commands::{AssertionFields, Correction, CorrectionKind},
    comparison::claim_hash,
    compose::{callers_authority, compose},
    conflict, create,
};
use crate::{
    Id, Instant, Refusal, Result, When,
    dates::Zone,
    draft::{Draft, Editable},
    limits,
    record::{Assertion, Authority, Cause, Claim, Making, Status, Support, Transition},
    sources::citations,
    text::validate,
};

/// The assertions that a correction wrote.
pub struct Corrected {
    pub assertion: Id,
    /// The new assertion that takes over from it, after a `changed` with a replacement.
    pub replacement: Option<Id>,
}

/// Applies a correction. `remove` is refused here, because the service turns it into an erasure.
pub fn apply(draft: &mut Draft, request: &Correction) -> Result<Corrected> {
    let stored = checked_target(draft, request)?;
    let assertion = stored.id;
    let mut replacement = None;
    match request.operation {
        CorrectionKind::Correct => {
            let fields = request.replacement.as_ref().ok_or(Refusal::required("replacement"))?;
            if *fields == AssertionFields::default() {
                return Err(Refusal::invalid("replacement", "must hold the fields that differ"));
            }
            correct(draft, stored, fields).map_err(|refusal| refusal.within("replacement"))?;
        }
        CorrectionKind::Changed => replacement = changed(draft, stored, request)?,
        CorrectionKind::Reject => {
            let body = Assertion { status: Status::Retracted, ..stored.body };
            amend(draft, Editable { body, ..stored }, Cause::Rejected, "rejected");
        }
        CorrectionKind::Affirm if !request.evidence.is_empty() => {
            corroborate(draft, stored, request)?
        }
        CorrectionKind::Affirm => {
            settle_conflicts(draft, &stored);
            let body =
                Assertion { status: Status::Active, evidence_at: draft.now(), ..stored.body };
            restate(draft, Editable { body, ..stored }, Cause::Affirmed);
        }
        CorrectionKind::Remove => {
            return Err(Refusal::invalid("operation", "`remove` cannot be part of a batch"));
        }
        CorrectionKind::Transition => transition(draft, stored, request)?,
    }
    Ok(Corrected { assertion, replacement })
}

/// Returns the assertion that a correction is for, if the caller may make that correction.
pub fn checked_target(draft: &Draft, request: &Correction) -> Result<Editable<Assertion>> {
    let stored = target(draft, request)?.expecting(request.expected_revision)?;
    check_allowed(draft, request, &stored.body).map(|()| stored)
}

/// Finds the assertion. If the request names a person, an assertion that is not about them is not
/// found.
fn target(draft: &Draft, request: &Correction) -> Result<Editable<Assertion>> {
    let id = request.assertion_id.ok_or_else(|| Refusal::required("assertion_id"))?;
    // Both are looked up before either is refused, so that a partial state loads them together.
    let person = request.person.map(|person| draft.person("id", person)).transpose();
    let stored = draft.find::<Assertion>("assertion_id", id);
    let person = person?;
    let stored = stored?;
    let people = stored.body.claim.parties().into_iter().filter_map(|party| party.person());
    let mut people = people.chain(stored.body.about.clone());
    match person {
        Some(person)
            if !people.any(|id| draft.view().survivor(id) == draft.view().survivor(person)) =>
        {
            Err(Refusal::not_found("assertion_id"))
        }
        _ => Ok(stored),
    }
}

/// Refuses fields that do not go with the operation, an agent who would overrule the owner, and
/// operations that a retracted assertion does not allow.
fn check_allowed(draft: &Draft, request: &Correction, current: &Assertion) -> Result<()> {
    use CorrectionKind::{Affirm, Changed, Correct, Reject, Remove, Transition};
    let operation = request.operation;
    let dated = matches!(operation, Changed | Transition);
    let stray = [
        ("effective_at", !dated && request.effective_at.is_some()),
        ("timezone", !dated && request.timezone.is_some()),
        ("evidence", operation != Affirm && !request.evidence.is_empty()),
        ("state", operation != Transition && request.state.is_some()),
        (
            "replacement",
            matches!(operation, Affirm | Reject | Remove) && request.replacement.is_some(),
        ),
    ];
    validate::refuse_if(&stray, "does not go with this operation")?;
    let retracted = current.status == Status::Retracted;
    // An agent may add to what the owner said, but never overrule it.
    let is_closed = current.claim.state_at(Instant::MAX).is_some() && !current.claim.is_pending();
    let adds_only = !retracted && (operation == Affirm || (operation == Transition && !is_closed));
    if current.authority >= Authority::OwnerStated && !adds_only {
        draft.require_owner("operation")?;
    }
    if retracted && !(matches!(operation, Affirm | Correct | Remove) && request.evidence.is_empty())
    {
        let advice = "the assertion is retracted; affirm or correct it first";
        return Err(Refusal::conflict("operation", "retracted", advice));
    }
    Ok(())
}

/// Appends the next revision. Unless only its sensitivity changes, it gets at least the caller's
/// authority.
fn append(draft: &mut Draft, mut next: Editable<Assertion>, cause: Cause) -> Id {
    next.body.cause = cause;
    if cause != Cause::Reclassified {
        next.body.authority = next.body.authority.max(callers_authority(draft));
        if draft.by_owner() {
            next.body.making.corrected_at = Some(draft.now());
            next.body.making.tentative = false;
        }
    }
    draft.revise(next)
}

/// Appends a revision, and cites this write as evidence for all of it.
fn restate(draft: &mut Draft, next: Editable<Assertion>, cause: Cause) {
    let words = next.body.words();
    let id = append(draft, next, cause);
    draft.cite_write(id, &[], &words, Support::Whole);
}

/// Appends a revision, and cites this write as evidence for only the part that it changes.
fn amend(draft: &mut Draft, next: Editable<Assertion>, cause: Cause, words: &str) {
    let id = append(draft, next, cause);
    draft.cite_write(id, &[], words, Support::Part);
}

/// Ends or retracts the claims that are in conflict with one that the owner affirms.
fn settle_conflicts(draft: &mut Draft, affirmed: &Editable<Assertion>) {
    if !draft.by_owner() {
        return;
    }
    for loser in conflict::losers(draft, affirmed) {
        let cause = loser.body.cause;
        amend(draft, loser, cause, "settled a conflict");
    }
}

/// Adds messages to the evidence of an assertion. Its evidence time becomes that of the latest
/// message and not the present, so old words do not make it fresh.
fn corroborate(
    draft: &mut Draft,
    mut stored: Editable<Assertion>,
    request: &Correction,
) -> Result<()> {
    let cited = citations::check_all(draft, &request.evidence)?;
    let claim = &mut stored.body;
    citations::check_not_removed(draft, claim, &cited)?;
    for cited in &cited {
        claim.first_evidence_at = claim.first_evidence_at.min(cited.at);
        claim.evidence_at = claim.evidence_at.max(cited.at);
        claim.authority = claim.authority.max(cited.authority);
    }
    claim.cause = Cause::Affirmed;
    let since = claim.supported_since;
    let id = draft.revise(stored);
    citations::link(draft, id, since, cited);
    Ok(())
}

/// Replaces an assertion that was wrong with a corrected revision, which the earlier evidence does
/// not support. A replacement that holds only a sensitivity just reclassifies it.
fn correct(
    draft: &mut Draft,
    mut stored: Editable<Assertion>,
    fields: &AssertionFields,
) -> Result<()> {
    validate::refuse_if(
        &[("evidence", !fields.evidence.is_empty())],
        "goes with `affirm` or `changed`",
    )?;
    let before = stored.sensitivity;
    stored.sensitivity = draft.reclassify(before, fields.sensitivity)?;
    let origin = stored.body.making.sharing.promotion.and_then(|id| draft.state.record(id));
    let is_too_low = origin.is_some_and(|origin| stored.sensitivity < origin.level);
    validate::refuse_if(&[("sensitivity", is_too_low)], "must not be lower than the origin's")?;
    if *fields == (AssertionFields { sensitivity: fields.sensitivity, ..Default::default() }) {
        if stored.sensitivity < before {
            // The older evidence stays at the higher sensitivity, so the claim needs evidence that
            // is visible at the lower one.
            restate(draft, stored, Cause::Reclassified);
        } else {
            append(draft, stored, Cause::Reclassified);
        }
        return Ok(());
    }
    let mut next = compose(draft, Some(&stored.body), fields)?;
    let old = &stored.body.making;
    let [old_hash, new_hash] = [&stored.body, &next].map(|claim| claim_hash(draft, claim));
    let overruled = old.overrules.iter().cloned().chain(draft.by_owner().then_some(old_hash));
    next.making = Making {
        by_agent: old.by_agent,
        extractor: old.extractor.clone(),
        disputes: old.disputes.clone(),
        overrules: overruled.filter(|hash| *hash != new_hash).unique().collect(),
        ..next.making
    };
    stored.body = Assertion {
        supported_since: stored.number + 1,
        replaces: stored.body.replaces,
        replaced_by: stored.body.replaced_by,
        ..next
    };
    restate(draft, stored, Cause::Corrected);
    Ok(())
}

/// Returns the date at which a change or a transition takes effect, which is now by default.
fn effective_date(draft: &Draft, request: &Correction, current: &Assertion) -> Result<When> {
    let zone = Zone::parse(request.timezone.as_deref().or(current.period.timezone.as_deref()))?;
    let given = When::parse_optional("effective_at", request.effective_at.as_deref(), zone)?;
    Ok(given.unwrap_or_else(|| When::at(draft.now())))
}

/// Ends an assertion that stopped being true, and returns the id of its replacement if one is
/// given.
fn changed(
    draft: &mut Draft,
    mut stored: Editable<Assertion>,
    request: &Correction,
) -> Result<Option<Id>> {
    let at = effective_date(draft, request, &stored.body)?;
    if stored.body.period.to.as_ref().is_some_and(|end| end.precedes(&at)) {
        let problem = "is after the assertion ended; use `correct` to move its end";
        return Err(Refusal::invalid("effective_at", problem));
    }
    let earlier = stored.body.replaced_by.and_then(|id| draft.state.get::<Assertion>(id));
    if request.replacement.is_some() && earlier.is_some_and(|next| next.status == Status::Active) {
        let advice = "the assertion has a replacement already; correct or change that one";
        return Err(Refusal::conflict("replacement", "already_replaced", advice));
    }
    let mut ended = stored.body.period.ending("effective_at", at.clone())?;
    if ended.from.is_none() && request.timezone.is_some() {
        ended.timezone = request.timezone.clone();
    }
    let replacement = (request.replacement.as_ref())
        .map(|fields| successor(draft, &stored, fields, &at, request.timezone.clone()))
        .transpose()
        .map_err(|refusal| refusal.within("replacement"))?;
    stored.body.period = ended;
    stored.body.replaced_by = replacement.or(stored.body.replaced_by);
    amend(draft, stored, Cause::Changed, &format!("ended {}", at.text));
    Ok(replacement)
}

/// Appends the assertion that takes over from `old` at a date.
fn successor(
    draft: &mut Draft,
    old: &Editable<Assertion>,
    fields: &AssertionFields,
    at: &When,
    timezone: Option<String>,
) -> Result<Id> {
    let mut base = old.body.clone();
    base.period.from = Some(at.clone());
    base.period.to = None;
    base.period.timezone = timezone.or(base.period.timezone);
    let next = Assertion { replaces: Some(old.id), ..compose(draft, Some(&base), fields)? };
    let cited = citations::check_all(draft, &fields.evidence)?;
    let sensitivity = draft.reclassify(old.sensitivity, fields.sensitivity)?;
    create::add(draft, sensitivity, next, cited)
}

/// Adds a dated change of state to a commitment.
fn transition(
    draft: &mut Draft,
    mut stored: Editable<Assertion>,
    request: &Correction,
) -> Result<()> {
    // The state may also come as the only field of a replacement.
    let replacement = request.replacement.clone().unwrap_or_default();
    if replacement != (AssertionFields { state: replacement.state, ..Default::default() }) {
        return Err(Refusal::invalid("replacement", "may hold only `state` in a transition"));
    }
    let state = request.state.or(replacement.state).ok_or_else(|| Refusal::required("state"))?;
    let at = effective_date(draft, request, &stored.body)?;
    if stored.body.period.from.as_ref().is_some_and(|start| at.precedes(start)) {
        return Err(Refusal::invalid("effective_at", "must not be before valid_from"));
    }
    let Claim::Commitment { transitions, .. } = &mut stored.body.claim else {
        return Err(Refusal::invalid("operation", "`transition` applies only to a commitment"));
    };
    if transitions.len() >= limits::TRANSITIONS {
        let problem = format!("a commitment has at most {} transitions", limits::TRANSITIONS);
        return Err(Refusal::invalid("operation", problem));
    }
    let words = format!("{state} {}", at.text);
    // The new transition goes after every one that it does not wholly precede. "Today" therefore
    // comes after a time earlier today, because it was said later.
    let place =
        transitions.iter().rposition(|other| !at.precedes(&other.at)).map_or(0, |at| at + 1);
    transitions.insert(place, Transition { state, at });
    stored.body.evidence_at = draft.now();
    amend(draft, stored, Cause::Transitioned, &words);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    use crate::{draft::fields::date_text, test_space::TestSpace};

    fn add_fact(space: &mut TestSpace) -> Id {
        let ana = space.person("Ana Ruiz");
        space.fact(ana, "Ana lives in Lyon")
    }

    fn correct_with(space: &mut TestSpace, fact: Id, mut correction: Value) -> Result<Id> {
        correction["assertion_id"] = json!(fact);
        correction["expected_revision"] = json!(1);
        space.try_write(json!({ "correct_assertion": correction }))
    }

    #[test]
    fn a_change_ends_the_old_claim_where_the_new_one_begins() {
        let mut space = TestSpace::new();
        let lyon = add_fact(&mut space);

        let replacement = json!({ "statement": "Ana lives in Oslo" });
        let change = json!({ "operation": "changed", "effective_at": "2025-03", "replacement": replacement });
        let oslo = correct_with(&mut space, lyon, change).unwrap();

        let old = space.get::<Assertion>(lyon);
        let new = space.get::<Assertion>(oslo);
        assert_eq!(date_text(&old.period.to), Some("2025-03"));
        assert_eq!(new.period.from, old.period.to);
        assert_eq!((old.replaced_by, new.replaces), (Some(oslo), Some(lyon)));
    }

    #[test]
    fn a_correction_revises_the_claim_and_discounts_its_earlier_evidence() {
        let mut space = TestSpace::new();
        let fact = add_fact(&mut space);

        let replacement = json!({ "statement": "Ana lives in Lille" });
        let correction = json!({ "operation": "correct", "replacement": replacement });
        assert_eq!(correct_with(&mut space, fact, correction), Ok(fact));

        let corrected = space.get::<Assertion>(fact);
        assert_eq!(corrected.words(), "Ana lives in Lille");
        assert_eq!(corrected.supported_since, 2);
    }

    #[test]
    fn an_agent_may_affirm_the_owners_claim_but_not_reject_it() {
        let mut space = TestSpace::new();
        let fact = add_fact(&mut space);
        space.act_as_agent();

        let rejected = correct_with(&mut space, fact, json!({ "operation": "reject" }));
        let affirmed = correct_with(&mut space, fact, json!({ "operation": "affirm" }));

        assert_eq!(rejected, Err(Refusal::owner_required("operation")));
        assert_eq!(affirmed, Ok(fact));
    }
}

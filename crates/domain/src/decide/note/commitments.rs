//! The commitments of a note: new ones, and what became of those that are stored.

use itertools::Itertools;

use super::writer::{Writer, endpoint};
use crate::{
    Instant, Refusal, Result, When,
    command::{AssertionFields, ClaimOutcome, NoteCommitment},
    decide::{draft::Held, text},
    gist::{self, Gist},
    limits,
    record::{
        Assertion, AssertionKind, Authority, Cause, Claim, CommitmentState, Status, Transition,
    },
};

type Stored = Held<Assertion>;

pub fn record(writer: &mut Writer, noted: &NoteCommitment) -> Result<()> {
    if let Some(id) = noted.commitment_id {
        let old = writer.draft.find::<Assertion>("commitment_id", id)?;
        let is_other =
            old.body.claim.kind() != AssertionKind::Commitment || old.body.status != Status::Active;
        text::absent(
            &[("commitment_id", is_other)],
            "must be the id of a commitment that was not rejected",
        )?;
        text::absent(
            &[("state", noted.state.is_none() && noted.due.is_none())],
            "or `due` is required",
        )?;
        return update(writer, old, noted);
    }
    let new = compose(writer, noted)?;
    let mut between = writer.claims_like(&new.claim);
    between.retain(|old| old.body.status == Status::Active || writer.was_cited_before(old.id));
    let is_closing = !new.claim.is_pending();
    if let Some(old) = the_one_meant(writer, &between, &new, is_closing) {
        return update(writer, old, noted);
    }
    let pending = between.iter().filter(|old| is_closing && old.body.claim.is_pending());
    writer.result.still_open.extend(pending.map(|old| old.id));
    let id = writer.draft.mint();
    writer.add(id, new)?;
    writer.report(id, ClaimOutcome::Created);
    Ok(())
}

fn compose(writer: &mut Writer, noted: &NoteCommitment) -> Result<Assertion> {
    let mut party = |field, name: &Option<String>| {
        writer.party(field, name.as_ref().ok_or(Refusal::required(field))?).map(endpoint)
    };
    let fields = AssertionFields {
        kind: Some(AssertionKind::Commitment),
        debtor: party("debtor", &noted.debtor)?,
        beneficiary: party("beneficiary", &noted.beneficiary)?,
        description: noted.description.clone(),
        due: Some(noted.due.clone()),
        state: noted.state,
        ..AssertionFields::default()
    };
    writer.compose(fields)
}

/// The stored commitment that a noted one is about. A promise that is made again has the same words. A
/// report that one was kept may have fewer or more, but none that differ: "the tax report" is not "the
/// sales report".
fn the_one_meant(
    writer: &Writer,
    between: &[Stored],
    new: &Assertion,
    is_closing: bool,
) -> Option<Stored> {
    let names: Gist = writer.named_people().iter().flat_map(|(_, name)| gist::of(name)).collect();
    let words = |claim: &Assertion| &gist::of_folded(&claim.search) - &names;
    let given = words(new);
    let is_alike = |old: &&Stored| {
        let known = words(&old.body);
        let is_within = known.is_subset(&given) || given.is_subset(&known);
        old.body.search == new.search || is_closing && is_within && !known.is_disjoint(&given)
    };
    let alike = between.iter().filter(is_alike);
    let resent = alike.clone().find(|old| writer.was_cited_before(old.id));
    let pending = alike.filter(|old| old.body.claim.is_pending());
    let best = pending.max_set_by_key(|old| old.body.search == new.search);
    resent.or(best.into_iter().exactly_one().ok()).cloned()
}

fn update(writer: &mut Writer, mut old: Stored, noted: &NoteCommitment) -> Result<()> {
    let new_due = When::parse_optional("due", noted.due.as_deref(), writer.said.zone)?;
    let is_owners = old.body.authority == Authority::Owner;
    let was_pending = old.body.claim.is_pending();
    let state = noted.state.filter(|state| old.body.claim.state_at(Instant::MAX) != Some(*state));
    // A note that is sent again must not undo what has happened since.
    let is_outdated = writer.was_cited_before(old.id) && old.body.evidence_at > writer.said.at;
    let Claim::Commitment { due, transitions, .. } = &mut old.body.claim else { return Ok(()) };
    let is_closing =
        matches!(noted.state, Some(CommitmentState::Completed | CommitmentState::Cancelled));
    let new_due =
        new_due.filter(|new| !is_closing && due.as_ref().is_none_or(|old| old.text != new.text));
    if is_outdated || state.is_none() && new_due.is_none() {
        writer.repeat(old);
        return Ok(());
    }
    if is_owners && (new_due.is_some() || !was_pending) {
        return Err(Refusal::owner_required(if new_due.is_some() { "due" } else { "state" }));
    }
    if transitions.len() >= limits::TRANSITIONS {
        return Err(Refusal::invalid(
            "state",
            format!("can change at most {} times", limits::TRANSITIONS),
        ));
    }
    *due = new_due.or(due.take());
    if let Some(state) = state {
        let at = writer.said.when.clone();
        let place = transitions.iter().rposition(|other| !at.precedes(&other.at));
        transitions.insert(place.map_or(0, |before| before + 1), Transition { state, at });
    }
    old.body.cause = if state.is_some() { Cause::Transitioned } else { Cause::Changed };
    writer.amend(old, if is_closing { ClaimOutcome::Ended } else { ClaimOutcome::Updated });
    Ok(())
}

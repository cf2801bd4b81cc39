//! Changing the sensitivity of a message, or of every message in a conversation.

use itertools::Itertools;

use super::commands::Reclassification;
use crate::{
    Id, Record, Refusal, Result, Revision, Sensitivity,
    draft::{Draft, Editable},
    record::{
        Assertion, Cause, Delivery, Evidence, Interaction, Mention, Origin, OriginKind,
        Participant, Source, Summary,
    },
};

/// Changes the sensitivity of one message.
pub fn source(draft: &mut Draft, id: Id, request: &Reclassification) -> Result<Id> {
    let message = draft.find::<Source>("id", id)?;
    let sensitivity = checked_sensitivity(draft, request, &message)?;
    if message.body.message().is_none() {
        let advice = "is the text of a direct write; reclassify the record that it was written for";
        return Err(Refusal::invalid("id", advice));
    }
    change_message(draft, id, sensitivity);
    Ok(id)
}

/// Changes the sensitivity of a conversation, and of each of its messages that the caller can see.
pub fn conversation(draft: &mut Draft, id: Id, request: &Reclassification) -> Result<Id> {
    let origin = draft.find::<Origin>("id", id)?;
    if origin.body.kind != OriginKind::Conversation {
        return Err(Refusal::not_found("id"));
    }
    let sensitivity = checked_sensitivity(draft, request, &origin)?;
    let sent = draft.state.referrers::<Source>(id).into_iter().map(|message| message.id());
    let imported = draft.state.referrers::<Delivery>(id).into_iter().map(|copy| copy.source);
    let is_shown = |message: &Id| draft.view().shows_all(&[*message]);
    let messages = sent.chain(imported).unique().filter(is_shown).collect_vec();
    for message in messages {
        change_message(draft, message, sensitivity);
    }
    set_sensitivity(draft, id, sensitivity);
    Ok(id)
}

/// Returns the requested sensitivity, if the caller is the owner and expects the target's current
/// revision.
fn checked_sensitivity<T>(
    draft: &Draft,
    request: &Reclassification,
    target: &Editable<T>,
) -> Result<Sensitivity> {
    draft.require_owner("sensitivity")?;
    if request.expected_revision.is_some_and(|expected| expected != target.number) {
        let field = "expected_revision".into();
        return Err(Refusal::StaleRevision { field, current: target.number });
    }
    draft.classify(Some(request.sensitivity))
}

/// Changes the sensitivity of a message together with its mentions and deliveries.
fn change_message(draft: &mut Draft, message: Id, sensitivity: Sensitivity) {
    let mentions = draft.view().only(draft.state.referrers::<Mention>(message));
    let copies = draft.view().only(draft.state.parts::<Delivery>(message));
    let own = mentions.iter().map(|one| one.id()).chain(copies.iter().map(|one| one.id()));
    let own = own.chain([message]).collect_vec();
    let sent_in = draft.state.get::<Source>(message).and_then(|source| source.body.message());
    let origins = copies.iter().map(|copy| copy.origin).chain(sent_in.map(|sent| sent.origin));
    let origins = origins.unique().collect_vec();
    for record in own {
        set_sensitivity(draft, record, sensitivity);
    }
    // A conversation or an account is as private as its least private message.
    for origin in origins {
        if sensitivity_of(draft, origin).is_some_and(|now| now > sensitivity) {
            set_sensitivity(draft, origin, sensitivity);
        }
    }
    raise_derived_records(draft, message, sensitivity);
}

/// Raises the quotations and summaries of a message to its new sensitivity. A claim or an
/// interaction is raised too, if it then has no evidence below that sensitivity. Lowering a message
/// lowers none of them.
fn raise_derived_records(draft: &mut Draft, message: Id, sensitivity: Sensitivity) {
    let links = draft.state.referrers::<Evidence>(message);
    let subjects = links.iter().map(|link| link.subject).unique().collect_vec();
    let summaries = draft.state.referrers::<Summary>(message);
    let copies = links.iter().map(|link| link.id()).chain(summaries.iter().map(|one| one.id()));
    for copy in copies.collect_vec() {
        raise(draft, copy, sensitivity);
    }
    for subject in subjects {
        let evidence = draft.state.parts::<Evidence>(subject);
        if evidence.iter().any(|link| link.revision.sensitivity < sensitivity) {
            continue;
        }
        let is_claim = draft.state.get::<Assertion>(subject).is_some();
        if !is_claim && draft.state.get::<Interaction>(subject).is_none() {
            continue;
        }
        let participants =
            draft.state.parts::<Participant>(subject).into_iter().map(|one| one.id());
        let summaries = draft.state.parts::<Summary>(subject).into_iter().map(|one| one.id());
        for record in participants.chain(summaries).chain([subject]).collect_vec() {
            raise(draft, record, sensitivity);
        }
    }
}

fn sensitivity_of(draft: &Draft, id: Id) -> Option<Sensitivity> {
    draft.state.record(id).map(|record| record.sensitivity)
}

/// Sets a record's sensitivity, unless it is that high already.
fn raise(draft: &mut Draft, id: Id, sensitivity: Sensitivity) {
    if sensitivity_of(draft, id).is_some_and(|now| now < sensitivity) {
        set_sensitivity(draft, id, sensitivity);
    }
}

/// Appends a revision of a record with another sensitivity, unless it has that one already.
fn set_sensitivity(draft: &mut Draft, id: Id, sensitivity: Sensitivity) {
    let differs = |current: &&Revision| current.sensitivity != sensitivity;
    let Some(current) = draft.state.record(id).filter(differs).cloned() else { return };
    match current.record {
        Record::Assertion(claim) => {
            let body = Assertion { cause: Cause::Corrected, ..Assertion::clone(&claim) };
            draft.revise(Editable {
                id,
                number: current.number,
                by: current.by,
                sensitivity,
                body,
            });
        }
        record => draft.append(id, current.number + 1, sensitivity, record),
    }
}

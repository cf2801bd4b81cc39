//! Adding, ending, retracting and reclassifying a person's identifiers.

use super::commands::{EndIdentifier, NewIdentifier, PersonChange};
use crate::{
    ActorKind, Id, Refusal, Result, Sensitivity, When,
    dates::{Period, Zone},
    draft::{Draft, Editable, editable},
    fingerprint::suppressed,
    identity::enrolment::{CheckedIdentifier, existing_identifier, new_identifier},
    record::{Identifier, IdentifierKind, Label, Person, Status, Verification},
    text::validate,
};

/// Checks an identifier that a caller gives to a person. An address that was erased is refused.
pub fn check(
    draft: &Draft,
    person: Id,
    new: &NewIdentifier,
    default_sensitivity: Sensitivity,
) -> Result<CheckedIdentifier> {
    let needs_country = new.kind == IdentifierKind::Phone && new.country.is_none();
    let country = if needs_country { draft.state.country() } else { new.country.as_deref() };
    let label = validate::label(new.kind, &new.value, new.namespace.as_deref(), country)?;
    if label.kind.is_contact() && draft.state.suppresses(&draft.context.secret.address(&label)) {
        return Err(suppressed("value"));
    }
    let mut identifier = new_identifier(draft, person, label);
    identifier.period =
        Period::parse(new.valid_from.as_deref(), new.valid_to.as_deref(), new.timezone.as_deref())?;
    if let Some(verification) = new.verification {
        if verification == Verification::OwnerConfirmed {
            draft.require_owner("verification")?;
        }
        identifier.verification = verification;
    }
    let sensitivity = draft.classify(new.sensitivity.or(Some(default_sensitivity)))?;
    Ok(CheckedIdentifier { sensitivity, identifier })
}

/// Adds an identifier. If the person has it already, that one gets the higher verification and
/// sensitivity of the two instead.
pub fn assign(draft: &mut Draft, sensitivity: Sensitivity, new: Identifier) {
    let old = existing_identifier(draft, &new);
    let adds_nothing = |old: &Editable<Identifier>| {
        // What only a card gave goes with the card, unless the owner gives it too.
        let is_adopted = old.body.is_from_card() && draft.by_owner();
        old.body.verification >= new.verification && old.sensitivity >= sensitivity && !is_adopted
    };
    if old.as_ref().is_some_and(adds_nothing) {
        return;
    }
    let id = old.as_ref().map_or_else(|| draft.mint(), |old| old.id);
    let source = Some(
        new.source.unwrap_or_else(|| draft.direct_source(vec![id], &new.label.value, sensitivity)),
    );
    match old {
        Some(old) => {
            let body = Identifier {
                source,
                verification: new.verification.max(old.body.verification),
                ..old.body
            };
            draft.revise(Editable { sensitivity: sensitivity.max(old.sensitivity), body, ..old })
        }
        None => draft.create(id, sensitivity, Identifier { source, ..new }),
    };
}

/// Applies the parts of a change that are about identifiers, and returns the labels that they
/// concern.
pub fn change(
    draft: &mut Draft,
    person: &Editable<Person>,
    change: &PersonChange,
) -> Result<Vec<Label>> {
    let mut labels = Vec::new();
    if let Some(new) = &change.add_identifier {
        let CheckedIdentifier { sensitivity, identifier: new } =
            check(draft, person.id, new, person.sensitivity)
                .map_err(|refusal| refusal.within("add_identifier"))?;
        labels.push(new.label.clone());
        assign(draft, sensitivity, new);
    }
    if let Some(end) = &change.end_identifier {
        labels.push(
            end_identifier(draft, person.id, end)
                .map_err(|refusal| refusal.within("end_identifier"))?,
        );
    }
    if let Some(retract) = &change.retract_identifier {
        let mut wrong = identifier_of(draft, person.id, retract.id)
            .map_err(|refusal| refusal.within("retract_identifier"))?;
        wrong.body.status = Status::Retracted;
        labels.push(wrong.body.label.clone());
        draft.revise(wrong);
    }
    if let Some(request) = &change.reclassify_identifier {
        let within = |refusal: Refusal| refusal.within("reclassify_identifier");
        let mut identifier = identifier_of(draft, person.id, request.id).map_err(within)?;
        identifier.sensitivity =
            draft.reclassify(identifier.sensitivity, Some(request.sensitivity)).map_err(within)?;
        labels.push(identifier.body.label.clone());
        draft.revise(identifier);
    }
    Ok(labels)
}

/// Returns one of a person's identifiers, if the caller may change it. Only the owner may change
/// one that the owner wrote.
fn identifier_of(draft: &Draft, person: Id, id: Id) -> Result<Editable<Identifier>> {
    let identifier = draft.find::<Identifier>("id", id)?;
    if draft.view().survivor(identifier.body.person) != person {
        return Err(Refusal::not_found("id"));
    }
    if identifier.by == ActorKind::Owner {
        draft.require_owner("id")?;
    }
    Ok(identifier)
}

/// Sets or takes back the end of an identifier, and returns its label. The same person's
/// identifiers with that label that were only observed in messages get the same end.
fn end_identifier(draft: &mut Draft, person: Id, end: &EndIdentifier) -> Result<Label> {
    let mut identifier = identifier_of(draft, person, end.id)?;
    let label = identifier.body.label.clone();
    let period = identifier.body.period.clone();
    let zone = Zone::parse(period.timezone.as_deref())?;
    identifier.body.period = match &end.valid_to {
        None => period.ending("valid_to", When::at(draft.now()))?,
        Some(Some(date)) => period.ending("valid_to", When::parse("valid_to", date, zone)?)?,
        Some(None) => Period { to: None, ..period.clone() },
    };
    let ended = identifier.body.period.to.clone();
    draft.revise(identifier);
    for mut copy in editable(draft.view().identifiers_of(person)) {
        let is_observed = copy.body.verification == Verification::ChannelObserved
            && copy.body.period.from.is_none();
        if copy.id != end.id
            && is_observed
            && copy.body.label.same_as(&label)
            && copy.body.period.to == period.to
        {
            copy.body.period.to = ended.clone();
            draft.revise(copy);
        }
    }
    Ok(label)
}

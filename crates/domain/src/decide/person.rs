//! Creating and changing people and their identifiers.

use super::{
    draft::{Draft, Held, held},
    identity::mention,
    text,
};
use crate::{
    ActorKind, Entry, Id, Refusal, Result, Sensitivity, When,
    command::{EndIdentifier, NewIdentifier, NewPerson, PersonChange, Ref},
    dates::{Period, Zone},
    identity::{Reference, is_pronoun, is_role_phrase, why_not_a_person},
    limits, normalise,
    record::{
        Admission, Identifier, IdentifierKind, Label, Person, Standing, Status, Verification,
    },
};

pub fn create(draft: &mut Draft, new: &NewPerson) -> Result<Id> {
    let id = enrol(draft, new)?;
    mention::revisit_person(draft, id);
    Ok(id)
}

/// Adds a person without revisiting any mention.
pub fn enrol(draft: &mut Draft, new: &NewPerson) -> Result<Id> {
    let name = display_name(draft, &new.display_name)?;
    let sensitivity = draft.classify(new.sensitivity)?;
    text::count("identifiers", new.identifiers.len(), 0, limits::IDENTIFIERS)?;
    let id = draft.mint();
    let mut identifiers = text::each("identifiers", &new.identifiers, |new| {
        checked_identifier(draft, id, new, sensitivity)
    })?;
    if !identifiers.iter().any(|(_, given)| given.label.same_as(&name)) {
        identifiers.push((sensitivity, alias(draft, id, name.clone())));
    }
    let admission = if draft.by_owner() { Admission::Owner } else { Admission::Agent };
    let source = Some(draft.direct_source(vec![id], &name.value, sensitivity));
    draft.create(
        id,
        sensitivity,
        Person { source, ..named(&name, standing(draft, &name), admission) },
    );
    for (sensitivity, identifier) in identifiers {
        if held_already(draft, &identifier).is_none() {
            draft.add(sensitivity, Identifier { source, ..identifier });
        }
    }
    Ok(id)
}

/// A name, or a phrase such as "my brother" for someone who has none yet. The owner may add
/// anyone but a pronoun; an agent may not add the owner, a team or a service either.
fn display_name(draft: &Draft, text: &str) -> Result<Label> {
    let mut name = text::name("display_name", text)?;
    if is_role_phrase(&name.value) {
        name.kind = IdentifierKind::Role;
    }
    let reference = Reference { label: &name, name: None, at: draft.now(), mention: None };
    let is_refused = match draft.by_owner() {
        true => is_pronoun(&name, draft.state.policy()),
        false => why_not_a_person(draft.state, &reference).is_some(),
    };
    let problem = "must name a person: not a pronoun, the owner, an address, a team or a service";
    if is_refused { Err(Refusal::invalid("display_name", problem)) } else { Ok(name) }
}

/// Only the owner's naming of someone makes them active.
fn standing(draft: &Draft, name: &Label) -> Standing {
    if draft.by_owner() && name.kind == IdentifierKind::Name {
        Standing::Active
    } else {
        Standing::Provisional
    }
}

/// A display name as an identifier. A phrase is no key: there may be another brother.
fn alias(draft: &Draft, person: Id, name: Label) -> Identifier {
    let alias = identifier(draft, person, name);
    match alias.label.kind {
        IdentifierKind::Role => Identifier { verification: Verification::Unverified, ..alias },
        _ => alias,
    }
}

pub fn named(name: &Label, standing: Standing, admission: Admission) -> Person {
    Person {
        display_name: name.value.clone(),
        sort_key: normalise::sort_key(&name.value),
        terms: normalise::terms(name),
        standing,
        pinned: false,
        admission,
        source: None,
        seen_in: None,
    }
}

/// An open-ended assignment, on the caller's word.
pub fn identifier(draft: &Draft, person: Id, label: Label) -> Identifier {
    Identifier {
        person,
        terms: normalise::terms(&label),
        label,
        period: Period::default(),
        verification: match draft.by_owner() {
            true => Verification::OwnerConfirmed,
            false => Verification::Stated,
        },
        evidence_at: draft.now(),
        status: Status::Active,
        source: None,
        seen_in: None,
        context: None,
    }
}

fn checked_identifier(
    draft: &Draft,
    person: Id,
    new: &NewIdentifier,
    default_sensitivity: Sensitivity,
) -> Result<(Sensitivity, Identifier)> {
    let needs_country = new.kind == IdentifierKind::Phone && new.country.is_none();
    let country = if needs_country { draft.state.country() } else { new.country.as_deref() };
    let label = text::label(new.kind, &new.value, new.namespace.as_deref(), country)?;
    if label.kind.is_contact() && draft.state.suppresses(&draft.context.secret.address(&label)) {
        return Err(super::erasure::suppressed("value"));
    }
    let mut identifier = identifier(draft, person, label);
    identifier.period =
        Period::parse(new.valid_from.as_deref(), new.valid_to.as_deref(), new.timezone.as_deref())?;
    if let Some(verification) = new.verification {
        if verification == Verification::OwnerConfirmed {
            draft.require_owner("verification")?;
        }
        identifier.verification = verification;
    }
    Ok((draft.classify(new.sensitivity.or(Some(default_sensitivity)))?, identifier))
}

/// The visible assignment that `new` would only repeat.
fn held_already(draft: &Draft, new: &Identifier) -> Option<Held<Identifier>> {
    let same = |old: &Entry<Identifier>| {
        old.status == Status::Active && old.label.same_as(&new.label) && old.period == new.period
    };
    draft.view().only(draft.state.referrers(new.person)).into_iter().find(same).map(Held::from)
}

/// Adds an assignment, or strengthens the one that it repeats.
fn assign(draft: &mut Draft, sensitivity: Sensitivity, new: Identifier) {
    let old = held_already(draft, &new);
    let adds_nothing = |old: &Held<Identifier>| {
        old.body.verification >= new.verification && old.sensitivity >= sensitivity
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
            draft.revise(Held { sensitivity: sensitivity.max(old.sensitivity), body, ..old })
        }
        None => draft.create(id, sensitivity, Identifier { source, ..new }),
    };
}

pub fn update(draft: &mut Draft, id: Ref, change: &PersonChange) -> Result<Id> {
    let mut person = draft.find::<Person>("id", id)?.expecting(change.expected_revision)?;
    let id = person.id;
    if draft.view().survivor(id) != id {
        return Err(Refusal::merged("id"));
    }
    let start = draft.state.mark();
    let mut labels = change_identifiers(draft, &person, change)?;
    let lowest = draft.state.appended_since(start).map(|one| one.sensitivity).min();
    let is_more_private = lowest > Some(person.sensitivity);
    let Person { standing: now, admission, pinned, .. } = person.body;
    let is_owners = now == Standing::Active || pinned || admission == Admission::Owner;
    let owners_only = [
        ("pinned", change.pinned.is_some()),
        ("confirm", change.confirm.is_some()),
        ("sensitivity", change.sensitivity.is_some()),
        ("display_name", change.display_name.is_some() && is_owners),
    ];
    let asked = owners_only.iter().find(|(_, asked)| *asked);
    match asked {
        Some((field, _)) => draft.require_owner(field)?,
        None if !labels.is_empty() || change.display_name.is_some() => {}
        None => return Err(Refusal::invalid("body", "must hold a change besides the revision")),
    }
    person.sensitivity = draft.reclassify(person.sensitivity, change.sensitivity)?;
    if let Some(name) = &change.display_name {
        let name = display_name(draft, name)?;
        let source = Some(draft.direct_source(vec![id], &name.value, person.sensitivity));
        let standing = now.max(standing(draft, &name));
        person.body = Person { source, pinned, ..named(&name, standing, admission) };
        labels.push(name.clone());
        // The former name stays as an alias, so that older mentions still resolve.
        assign(draft, person.sensitivity, Identifier { source, ..alias(draft, id, name) });
    }
    person.body.pinned = change.pinned.unwrap_or(person.body.pinned);
    person.body.standing = match change.confirm {
        Some(true) => Standing::Active,
        Some(false) => Standing::Provisional,
        None => person.body.standing,
    };
    // A new revision would tell those who can see only the person that a hidden identifier has changed.
    if !is_more_private || asked.is_some() || change.display_name.is_some() {
        draft.revise(person);
    }
    labels.iter().for_each(|label| mention::revisit(draft, label));
    Ok(id)
}

/// Applies the changes to identifiers, and returns the labels that they concern.
fn change_identifiers(
    draft: &mut Draft,
    person: &Held<Person>,
    change: &PersonChange,
) -> Result<Vec<Label>> {
    let mut labels = Vec::new();
    if let Some(new) = &change.add_identifier {
        let (sensitivity, new) = checked_identifier(draft, person.id, new, person.sensitivity)
            .map_err(|refusal| refusal.within("add_identifier"))?;
        labels.push(new.label.clone());
        assign(draft, sensitivity, new);
    }
    if let Some(end) = &change.end_identifier {
        labels
            .push(end_identifier(draft, person.id, end).map_err(|no| no.within("end_identifier"))?);
    }
    if let Some(retract) = &change.retract_identifier {
        let mut wrong = identifier_of(draft, person.id, retract.id)
            .map_err(|refusal| refusal.within("retract_identifier"))?;
        wrong.body.status = Status::Retracted;
        labels.push(wrong.body.label.clone());
        draft.revise(wrong);
    }
    if let Some(asked) = &change.reclassify_identifier {
        let within = |refusal: Refusal| refusal.within("reclassify_identifier");
        let mut held = identifier_of(draft, person.id, asked.id).map_err(within)?;
        held.sensitivity =
            draft.reclassify(held.sensitivity, Some(asked.sensitivity)).map_err(within)?;
        labels.push(held.body.label.clone());
        draft.revise(held);
    }
    Ok(labels)
}

/// One of a person's identifiers that the caller may change.
fn identifier_of(draft: &Draft, person: Id, id: Id) -> Result<Held<Identifier>> {
    let identifier = draft.find::<Identifier>("id", id)?;
    if draft.view().survivor(identifier.body.person) != person {
        return Err(Refusal::not_found("id"));
    }
    if identifier.by == ActorKind::Owner {
        draft.require_owner("id")?;
    }
    Ok(identifier)
}

/// Ends an assignment, and every observed copy of it that the same person holds.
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
    for mut copy in held(draft.view().identifiers_of(person)) {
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

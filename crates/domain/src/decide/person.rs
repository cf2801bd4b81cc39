//! Creating and changing people and their identifiers.

use super::{
    draft::{Draft, Held},
    text,
};
use crate::{
    ActorKind, Entry, Id, Refusal, Result, Sensitivity, When,
    command::{EndIdentifier, NewIdentifier, NewPerson, PersonChange, Ref},
    dates::{Period, Zone},
    limits, normalise,
    record::{
        Admission, Identifier, IdentifierKind, Label, Person, Standing, Status, Verification,
    },
};

pub fn create(draft: &mut Draft, new: &NewPerson) -> Result<Id> {
    let name = text::name("display_name", &new.display_name)?;
    let sensitivity = draft.classify(new.sensitivity)?;
    text::count("identifiers", new.identifiers.len(), 0, limits::IDENTIFIERS)?;
    let id = draft.mint();
    let mut identifiers = text::each("identifiers", &new.identifiers, |new| {
        checked_identifier(draft, id, new, sensitivity)
    })?;
    if !identifiers.iter().any(|(_, given)| given.label.normalised == name.normalised) {
        identifiers.push((sensitivity, identifier(draft, id, name.clone())));
    }
    let (standing, admission) = match draft.by_owner() {
        true => (Standing::Active, Admission::Owner),
        false => (Standing::Provisional, Admission::Agent),
    };
    let source = Some(draft.direct_source(vec![id], &name.value, sensitivity));
    draft.create(id, sensitivity, Person { source, ..named(&name, standing, admission) });
    for (sensitivity, identifier) in identifiers {
        if held_already(draft, &identifier).is_none() {
            draft.add(sensitivity, Identifier { source, ..identifier });
        }
    }
    Ok(id)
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
            false => Verification::Unverified,
        },
        evidence_at: draft.now(),
        status: Status::Active,
        source: None,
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
    let mut identifier = identifier(draft, person, label);
    identifier.period =
        Period::parse(new.valid_from.as_deref(), new.valid_to.as_deref(), new.timezone.as_deref())?;
    if let Some(verification) = new.verification {
        if verification > identifier.verification {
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
    match held_already(draft, &new) {
        Some(mut old) if old.body.verification < new.verification => {
            old.body = new;
            draft.revise(old);
        }
        Some(_) => {}
        None => {
            let id = draft.mint();
            let own_source = || draft.direct_source(vec![id], &new.label.value, sensitivity);
            let source = Some(new.source.unwrap_or_else(own_source));
            draft.create(id, sensitivity, Identifier { source, ..new });
        }
    }
}

pub fn update(draft: &mut Draft, id: Ref, change: &PersonChange) -> Result<Id> {
    let mut person = draft.find::<Person>("id", id)?.expecting(change.expected_revision)?;
    let id = person.id;
    let edits_identifier = change_identifiers(draft, &person, change)?;
    let owners_only = [
        ("pinned", change.pinned.is_some()),
        ("confirm", change.confirm.is_some()),
        ("sensitivity", change.sensitivity.is_some()),
        ("display_name", change.display_name.is_some() && person.body.standing == Standing::Active),
    ];
    let asked = owners_only.iter().find(|(_, asked)| *asked);
    match asked {
        Some((field, _)) => draft.require_owner(field)?,
        None if edits_identifier || change.display_name.is_some() => {}
        None => return Err(Refusal::invalid("body", "must hold a change besides the revision")),
    }
    let before = person.sensitivity;
    person.sensitivity = draft.reclassify(before, change.sensitivity)?;
    if let Some(name) = &change.display_name {
        let name = text::name("display_name", name)?;
        let source = Some(draft.direct_source(vec![id], &name.value, person.sensitivity));
        let Person { standing, admission, pinned, .. } = person.body;
        person.body = Person { source, pinned, ..named(&name, standing, admission) };
        // The former name stays as an alias, so that older mentions still resolve.
        let alias = Identifier { source, ..identifier(draft, id, name) };
        assign(draft, person.sensitivity, alias);
    }
    person.body.pinned = change.pinned.unwrap_or(person.body.pinned);
    person.body.standing = match change.confirm {
        Some(true) => Standing::Active,
        Some(false) => Standing::Provisional,
        None => person.body.standing,
    };
    Ok(draft.revise(person))
}

/// Applies the changes to identifiers, and says whether there were any.
fn change_identifiers(
    draft: &mut Draft,
    person: &Held<Person>,
    change: &PersonChange,
) -> Result<bool> {
    if let Some(new) = &change.add_identifier {
        let (sensitivity, new) = checked_identifier(draft, person.id, new, person.sensitivity)
            .map_err(|refusal| refusal.within("add_identifier"))?;
        assign(draft, sensitivity, new);
    }
    if let Some(end) = &change.end_identifier {
        end_identifier(draft, person.id, end).map_err(|no| no.within("end_identifier"))?;
    }
    if let Some(retract) = &change.retract_identifier {
        let mut wrong = identifier_of(draft, person.id, retract.id)
            .map_err(|refusal| refusal.within("retract_identifier"))?;
        wrong.body.status = Status::Retracted;
        draft.revise(wrong);
    }
    if let Some(asked) = &change.reclassify_identifier {
        let within = |refusal: Refusal| refusal.within("reclassify_identifier");
        let mut held = identifier_of(draft, person.id, asked.id).map_err(within)?;
        held.sensitivity =
            draft.reclassify(held.sensitivity, Some(asked.sensitivity)).map_err(within)?;
        draft.revise(held);
    }
    Ok(change.add_identifier.is_some()
        || change.end_identifier.is_some()
        || change.retract_identifier.is_some()
        || change.reclassify_identifier.is_some())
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

fn end_identifier(draft: &mut Draft, person: Id, end: &EndIdentifier) -> Result<()> {
    let mut identifier = identifier_of(draft, person, end.id)?;
    let period = &identifier.body.period;
    let zone = Zone::parse(period.timezone.as_deref())?;
    identifier.body.period = match &end.valid_to {
        None => period.ending("valid_to", When::at(draft.now()))?,
        Some(Some(date)) => period.ending("valid_to", When::parse("valid_to", date, zone)?)?,
        Some(None) => Period { to: None, ..period.clone() },
    };
    draft.revise(identifier);
    Ok(())
}

//! Adding people to the directory, on a caller's word or from a mention, and building their
//! identifiers.

use super::{
    eligibility::{is_pronoun, is_role_phrase, why_not_a_person},
    names::display_form,
    reference::Reference,
};
use crate::{
    Entry, Id, Refusal, Result, Sensitivity,
    dates::Period,
    draft::{Draft, Editable},
    normalise,
    record::{
        Admission, Identifier, IdentifierKind, Label, Mention, Person, Standing, Status,
        Verification,
    },
    text::validate,
};

/// An identifier that has been checked and is ready to be stored.
pub struct CheckedIdentifier {
    pub sensitivity: Sensitivity,
    pub identifier: Identifier,
}

/// Appends a person whom a caller named, with their identifiers. The name becomes an identifier
/// too, if it is not among them. No mention is resolved again.
pub fn add_person(
    draft: &mut Draft,
    id: Id,
    name: Label,
    sensitivity: Sensitivity,
    mut identifiers: Vec<CheckedIdentifier>,
) {
    if !identifiers.iter().any(|given| given.identifier.label.same_as(&name)) {
        let identifier = display_name_identifier(draft, id, name.clone());
        identifiers.push(CheckedIdentifier { sensitivity, identifier });
    }
    let admission = if draft.by_owner() { Admission::Owner } else { Admission::Agent };
    let source = Some(draft.direct_source(vec![id], &name.value, sensitivity));
    draft.create(
        id,
        sensitivity,
        Person { source, ..new_person(&name, standing_for(draft, &name), admission) },
    );
    for CheckedIdentifier { sensitivity, identifier } in identifiers {
        if existing_identifier(draft, &identifier).is_none() {
            draft.add(sensitivity, Identifier { source, ..identifier });
        }
    }
}

/// Checks a display name. It may be a phrase such as "my brother" for someone whose name is not
/// known.
///
/// The owner may use anything but a pronoun. An agent may not use the owner's name, an address, a
/// team or a service either.
pub fn checked_display_name(draft: &Draft, text: &str) -> Result<Label> {
    let mut name = validate::name("display_name", text)?;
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

/// Returns the standing of a person whom the caller gives a name. Only a real name from the owner
/// makes them active.
pub fn standing_for(draft: &Draft, name: &Label) -> Standing {
    if draft.by_owner() && name.kind == IdentifierKind::Name {
        Standing::Active
    } else {
        Standing::Provisional
    }
}

/// Builds the identifier for a display name. That of a phrase such as "my brother" is unverified,
/// so that it resolves nothing: there may be another brother.
pub fn display_name_identifier(draft: &Draft, person: Id, name: Label) -> Identifier {
    let alias = new_identifier(draft, person, name);
    match alias.label.kind {
        IdentifierKind::Role => Identifier { verification: Verification::Unverified, ..alias },
        _ => alias,
    }
}

/// Builds a person who is shown by a name, with its sort key and search terms.
pub fn new_person(name: &Label, standing: Standing, admission: Admission) -> Person {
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

/// Builds an identifier with no dates, which rests on the caller's word.
pub fn new_identifier(draft: &Draft, person: Id, label: Label) -> Identifier {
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

/// Returns the person's visible identifier that has the same label and period as `new`, if there is
/// one.
pub fn existing_identifier(draft: &Draft, new: &Identifier) -> Option<Editable<Identifier>> {
    let same = |old: &Entry<Identifier>| {
        old.status == Status::Active && old.label.same_as(&new.label) && old.period == new.period
    };
    draft.view().only(draft.state.referrers(new.person)).into_iter().find(same).map(Editable::from)
}

/// Reads a text as a name, or returns `None` if it has no visible character.
pub fn name_label(text: &str) -> Option<Label> {
    normalise::label(IdentifierKind::Name, text, None, None).ok()
}

/// Returns what a person is shown by if a label is all that is known of them: a name or a number as
/// it is, or the part of an address before the "@".
pub fn shown_name(label: &Label) -> Option<Label> {
    name_label(label.value.trim_start_matches('@').split('@').next()?)
}

/// Returns the display name that came with a mention's address, if it is fit to be shown as a
/// person's name.
pub fn usable_name(draft: &Draft, mention: &Mention) -> Option<Label> {
    let name = name_label(&display_form(&mention.name.as_ref()?.value))?;
    let is_nobody = draft.state.policy().anonymous_labels.contains(&name.normalised);
    let has_letter = name.value.contains(char::is_alphabetic);
    (has_letter && !is_nobody && !name.value.contains('@')).then_some(name)
}

/// Builds an identifier that was learned from a mention. A `stated` one is tied to the mention's
/// conversation.
pub fn identifier_seen_in(
    draft: &Draft,
    person: Id,
    label: Label,
    mention: &Mention,
    verification: Verification,
) -> Identifier {
    let context = (verification == Verification::Stated).then_some(mention.context);
    let evidence_at = mention.at;
    let seen_in = Some(mention.source);
    Identifier {
        verification,
        evidence_at,
        seen_in,
        context,
        ..new_identifier(draft, person, label)
    }
}

/// Adds a provisional person for a mention, with its label as their identifier, and returns their
/// id. Someone who is known by an address is shown by its display name or else by the part before
/// the "@".
pub fn admit(draft: &mut Draft, sensitivity: Sensitivity, mention: &Mention) -> Id {
    let label = &mention.label;
    let name = usable_name(draft, mention);
    let stand_in = || shown_name(label);
    let is_contact = label.kind.is_contact();
    let shown = if is_contact { name.clone().or_else(stand_in) } else { None };
    let admission = if is_contact { Admission::Correspondence } else { Admission::OwnerStated };
    let verification =
        if is_contact { Verification::ChannelObserved } else { Verification::Stated };
    let person = new_person(shown.as_ref().unwrap_or(label), Standing::Provisional, admission);
    let id = draft.add(sensitivity, Person { seen_in: Some(mention.source), ..person });
    draft.add(sensitivity, identifier_seen_in(draft, id, label.clone(), mention, verification));
    if let Some(name) = name {
        draft.add(
            sensitivity,
            identifier_seen_in(draft, id, name, mention, Verification::Unverified),
        );
    }
    id
}

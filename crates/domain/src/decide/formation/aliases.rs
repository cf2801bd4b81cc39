//! What else the owner may call someone, as their messages show it.

use super::{Verdict, scene::Scene};
use crate::{
    Id,
    command::{EntityKind, MentionedEntity, Objection},
    decide::{
        draft::{Draft, Held},
        identity::mention,
        person, text,
    },
    identity::Name,
    normalise,
    record::{Identifier, IdentifierKind, Label, Mention, Person, Status, Verification},
};

/// The labels for what a figure is to the owner, the most exact first.
pub fn role_labels(figure: &MentionedEntity) -> impl Iterator<Item = Label> {
    let phrases = figure.role.iter().flat_map(|role| role.narrowed.iter().chain([&role.phrase]));
    phrases.filter_map(|phrase| normalise::label(IdentifierKind::Role, phrase, None, None).ok())
}

/// Notes what else the owner may call someone: their name, their role, their given name alone.
pub fn learn(
    draft: &mut Draft,
    scene: &Scene,
    figure: &MentionedEntity,
    mention: Id,
) -> Option<()> {
    let found = draft.state.get::<Mention>(mention)?.body.clone();
    let id = found.resolution.person.filter(|id| draft.view().shows_all(&[*id]))?;
    let name = Some(found.label.clone()).filter(|label| label.kind == IdentifierKind::Name);
    let given = name.as_ref().and_then(|name| {
        let words = Some(Name::parse(&name.value).words).filter(|words| words.len() > 1)?;
        // It may follow a title.
        let mut leading = name.value.split(' ').take(2).filter(|word| *word != name.value);
        mention::name_label(
            leading.find(|word| normalise::searchable(word).starts_with(&words[0]))?,
        )
    });
    if let Some(name) =
        name.as_ref().filter(|_| draft.view().unrestricted().names_of(id).is_empty())
    {
        let mut entry = Held::from(draft.state.get::<Person>(id)?);
        let Person { standing, admission, pinned, .. } = entry.body;
        entry.body = Person {
            pinned,
            seen_in: Some(scene.source),
            ..person::named(name, standing, admission)
        };
        if entry.sensitivity >= scene.sensitivity {
            draft.revise(entry);
        }
    }
    let is_single = figure.role.as_ref().is_some_and(|role| role.is_single);
    for label in name.into_iter().chain(given).chain(role_labels(figure)) {
        let mut alias = mention::sighting(draft, id, label, &found, Verification::Stated);
        if is_single && alias.label.kind == IdentifierKind::Role {
            alias.context = None;
        }
        add_if_new(draft, scene, alias);
    }
    Some(())
}

/// Gives someone the name that the owner says they also have.
pub fn record(draft: &mut Draft, scene: &Scene, person: Id, name: usize) -> Verdict<()> {
    let figure = scene.findings.figures.get(name).filter(|figure| figure.kind == EntityKind::Name);
    let figure = figure.ok_or(Objection::Malformed)?;
    let label = text::name("name", scene.quote(&figure.span)).map_err(|_| Objection::Malformed)?;
    let found = scene.mention(label.clone(), &figure.span);
    let alias = mention::sighting(draft, person, label, &found, Verification::Stated);
    add_if_new(draft, scene, alias);
    Ok(())
}

/// An alias that the owner has retracted is not learned again.
fn add_if_new(draft: &mut Draft, scene: &Scene, alias: Identifier) {
    let covers = |old: &Identifier| {
        let applies_here = old.label.kind == IdentifierKind::Name
            || old.context.is_none()
            || old.context == alias.context;
        old.label.same_as(&alias.label)
            && (old.status == Status::Retracted
                || old.verification > Verification::Unverified && applies_here)
    };
    if !draft.state.referrers::<Identifier>(alias.person).iter().any(|old| covers(old)) {
        let label = alias.label.clone();
        draft.add(scene.sensitivity, alias);
        mention::revisit(draft, &label);
    }
}

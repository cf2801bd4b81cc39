//! Describing a person to the ranking: their ids, the names they go by, and who shares those names.

use itertools::Itertools;
use kith_domain::{
    Id, Kind,
    identity::Name,
    normalise,
    record::{Identifier, IdentifierKind, Label, Status},
};
use kith_projections::answer::Renderer;
use kith_recall::{ranking::NamedPerson, text::term_texts};

use crate::people::in_text::PeopleInText;

/// The terms by which a text may use a label. "Maya Chen" gives those of "Maya Chen" and of "Maya";
/// an address gives only its own.
fn aliases_of(label: &Label) -> Vec<Vec<String>> {
    let first_name = Name::parse(&label.value).words.into_iter().next();
    let first_name = first_name.filter(|_| label.kind == IdentifierKind::Name);
    let written = [label.value.clone()].into_iter().chain(first_name);
    written.map(|words| term_texts(&words)).filter(|terms| !terms.is_empty()).collect()
}

/// A person's active names and addresses that the caller can see, followed by their display name.
fn labels_of(renderer: &Renderer, person: Id) -> Vec<Label> {
    let identifiers = renderer
        .view
        .cluster(person)
        .into_iter()
        .flat_map(|id| renderer.view.state.referrers::<Identifier>(id));
    let identifiers = renderer
        .view
        .only(identifiers.filter(|identifier| identifier.status == Status::Active).collect());
    let display_name = renderer.person(person).and_then(|person| {
        normalise::label(IdentifierKind::Name, &person.display_name, None, None).ok()
    });
    identifiers.iter().map(|identifier| identifier.label.clone()).chain(display_name).collect()
}

/// Describes a person by their ids, by each of their names and addresses, and by the words that the
/// question uses for them.
pub fn named_person(renderer: &Renderer, person: Id, in_question: &PeopleInText) -> NamedPerson {
    let ids = renderer.view.cluster(person);
    let labels = labels_of(renderer, person);
    let same_labels = labels.iter().flat_map(|label| {
        renderer.view.only(renderer.view.state.keyed::<Identifier>(label.key(Kind::Identifier)))
    });
    let namesakes =
        same_labels.map(|identifier| identifier.person).chain(in_question.namesakes_of(person));
    let namesakes =
        namesakes.flat_map(|id| renderer.view.cluster(id)).filter(|id| !ids.contains(id));
    let namesakes = namesakes.unique().collect_vec();
    let question_aliases =
        in_question.words_for(person).map(term_texts).filter(|terms| !terms.is_empty());
    let mut aliases =
        labels.iter().flat_map(aliases_of).chain(question_aliases).unique().collect_vec();
    // If someone else has the same name, a single word does not show that a passage is about this
    // person. Only longer aliases are kept then, provided that there are any.
    if !namesakes.is_empty() && aliases.iter().any(|terms| terms.len() > 1) {
        aliases.retain(|terms| terms.len() > 1);
    }
    NamedPerson {
        is_owner: false,
        aliases,
        labels: labels.iter().map(|label| label.normalised.clone()).collect(),
        namesakes,
        ids,
    }
}

/// Describes the owner, who has names but no entry in the directory.
pub fn named_owner(renderer: &Renderer) -> NamedPerson {
    let owner = renderer.view.only(Vec::from_iter(renderer.view.state.owner()));
    let aliases = owner.iter().flat_map(|owner| &owner.body.names).flat_map(aliases_of);
    NamedPerson { is_owner: true, aliases: aliases.unique().collect(), ..NamedPerson::default() }
}

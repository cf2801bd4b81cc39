//! Words such as "she" that a proposer has bound to a person, by id or by an earlier turn.

use itertools::Itertools;

use super::{Verdict, figures, scene::Scene};
use crate::{
    Id, Kind,
    command::{Binding, MentionedEntity, Objection},
    decide::{draft::Draft, identity::mention},
    record::{Mention, Person, Reason, Resolution},
};

/// Returns the mention that stands for the figure.
pub fn place(
    draft: &mut Draft,
    scene: &Scene,
    figure: &MentionedEntity,
    binding: &Binding,
) -> Verdict<Id> {
    let mut found = figures::unsettled(scene, figure)?;
    let read_before = draft.state.referrers::<Mention>(scene.source);
    if let Some(old) =
        read_before.iter().find(|old| (old.start, old.end) == (found.start, found.end))
    {
        return Ok(old.id());
    }
    if figures::is_forgotten(draft, scene, &found) {
        return Err(Objection::Suppressed);
    }
    let person = match binding {
        Binding::Person(id) => {
            draft.view().get::<Person>(*id).ok_or(Objection::UnknownMention)?.id()
        }
        Binding::Earlier(name) => match earlier(draft, scene, name)? {
            (_, Some(person)) => person,
            (unresolved, None) => return Ok(unresolved),
        },
    };
    found.resolution = Resolution::to(person, Reason::Selected);
    Ok(mention::add(draft, scene.sensitivity, found))
}

/// The latest mention of a name in the conversation so far, and its person if it has one. The name may
/// also be the first or the full name of someone who was called by the other.
fn earlier(draft: &Draft, scene: &Scene, name: &str) -> Verdict<(Id, Option<Id>)> {
    let view = draft.view();
    let label = mention::name_label(name).ok_or(Objection::Malformed)?;
    let holders = view.people_called(name).into_iter().flat_map(|(_, people)| people);
    let theirs = holders
        .flat_map(|id| view.cluster(id))
        .flat_map(|id| view.state.keyed::<Mention>(Mention::spoken_key(id)));
    let mut mentions =
        view.only(theirs.chain(view.state.keyed(label.key(Kind::Mention))).collect());
    mentions.retain(|old| {
        old.context == scene.message.origin && old.at <= scene.at && old.source != scene.source
    });
    let people =
        mentions.iter().filter_map(|old| old.resolution.person).map(|id| view.survivor(id));
    let person = people.unique().at_most_one().map_err(|_| Objection::Unclear)?;
    let latest =
        mentions.iter().max_by_key(|old| (old.at, old.id())).ok_or(Objection::NameNotInQuote)?;
    Ok((latest.id(), person))
}

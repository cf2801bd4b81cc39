//! "That Alex is not this Alex": two people, kept apart, each with the mentions that are theirs.

use itertools::Itertools;

use super::{Verdict, cast::Cast, figures};
use crate::{
    Id, Kind,
    command::{EntityKind, Objection},
    decide::{
        draft::{Draft, Held, held},
        identity::{at_once, mention, preview, reassign},
    },
    record::{
        Action, Destination, Identifier, Mention, MentionOutcome, Reason, Resolution,
        SeparationCause, Source,
    },
    stem_set,
};

/// How many of a name's latest mentions are sorted between the two.
const MENTIONS_SORTED: usize = 200;

/// Whether a description is a mention's own, or stands in its sentence.
fn fits(draft: &Draft, old: &Mention, description: &Option<String>) -> bool {
    let Some(description) = description else { return false };
    if let Some(own) = &old.described {
        return figures::overlap(own, description);
    }
    let text = draft.state.get::<Source>(old.source).map_or("", |source| &source.body.text);
    let ends = ['.', '!', '?', '\n'];
    let before = text.get(..old.start).and_then(|before| before.rsplit(ends).next());
    let after = text.get(old.end..).and_then(|after| after.split(ends).next());
    let sentence = stem_set::of(&before.into_iter().chain(after).join(" "));
    description.split(' ').all(|stem| sentence.contains(stem))
}

pub fn tell_apart(draft: &mut Draft, cast: &mut Cast, pair: [usize; 2]) -> Verdict<Vec<Id>> {
    let scene = cast.scene;
    let [one, other] = pair.map(|index| {
        scene.findings.figures.get(index).filter(|figure| figure.kind == EntityKind::Name)
    });
    let sides = [one.ok_or(Objection::Unclear)?, other.ok_or(Objection::Unclear)?];
    let mut found = [figures::unsettled(scene, sides[0])?, figures::unsettled(scene, sides[1])?];
    let is_read = draft
        .state
        .referrers::<Mention>(scene.source)
        .iter()
        .any(|old| old.start == found[1].start);
    if is_read {
        return Ok(Vec::new());
    }
    if found.iter().any(|found| figures::is_forgotten(draft, scene, found)) {
        return Err(Objection::Suppressed);
    }
    if !found[0].label.same_as(&found[1].label) {
        let [one, other] = pair.map(|index| cast.figure(draft, index, true));
        let person = |id| super::cast::party_of(draft, id).person().ok_or(Objection::Unclear);
        return keep_apart(draft, [person(one?)?, person(other?)?]);
    }
    let view = draft.view();
    let label = &found[0].label;
    let holders = view.only(draft.state.keyed::<Identifier>(label.key(Kind::Identifier)));
    let mut holders = holders.iter().map(|held| view.survivor(held.person)).unique().collect_vec();
    let mut earlier = view.only(draft.state.keyed::<Mention>(label.key(Kind::Mention)));
    earlier.retain(|old| old.resolution.reason != Reason::OwnerDecision);
    let mut theirs = [Vec::new(), Vec::new()];
    for old in held(earlier.split_off(earlier.len().saturating_sub(MENTIONS_SORTED))) {
        match sides.map(|side| fits(draft, &old.body, &side.described)) {
            [true, false] => theirs[0].push(old),
            [false, true] => theirs[1].push(old),
            _ => {}
        }
    }
    // An entry stays with the side that it was first mentioned as.
    let first = |side: &Vec<Held<Mention>>| {
        side.iter().find_map(|old| Some((old.id, view.survivor(old.body.resolution.person?))))
    };
    let mut people = match theirs.each_ref().map(first) {
        [Some(a), Some(b)] if a.1 == b.1 && a < b => [Some(a.1), None],
        [Some(a), Some(b)] if a.1 == b.1 => [None, Some(b.1)],
        firsts => firsts.map(|first| first.map(|(_, person)| person)),
    };
    holders.retain(|holder| !people.contains(&Some(*holder)));
    let is_guess = people == [None, None] && !holders.is_empty();
    if holders.len() > people.iter().filter(|person| person.is_none()).count() {
        return Err(Objection::Unclear);
    }
    for (person, found) in people.iter_mut().zip(&found) {
        *person = person
            .or_else(|| holders.pop())
            .or_else(|| Some(mention::admit(draft, scene.sensitivity, found)));
    }
    let people = people.map(|person| person.unwrap_or(Id::NIL));
    // It comes first, because a split's preview binds what then stands.
    let mut operations = keep_apart(draft, people)?;
    for ((found, person), index) in found.iter_mut().zip(people).zip(pair) {
        found.resolution = match is_guess {
            true => Resolution::open(MentionOutcome::Ambiguous, Reason::Described, people),
            false => Resolution::to(person, Reason::Described),
        };
        cast.placed[index] = Some(mention::add(draft, scene.sensitivity, found.clone()));
    }
    for (side, target) in theirs.into_iter().zip(people) {
        operations.extend(gather(draft, side, target));
    }
    Ok(operations)
}

/// Gives some mentions to one person, and returns the splits that it took. An agent's wait for the owner.
fn gather(draft: &mut Draft, mentions: Vec<Held<Mention>>, target: Id) -> Vec<Id> {
    let owner_of =
        |old: &Held<Mention>| old.body.resolution.person.map(|id| draft.view().survivor(id));
    let groups =
        mentions.into_iter().into_group_map_by(owner_of).into_iter().sorted_by_key(|group| group.0);
    let mut splits = Vec::new();
    for (person, mentions) in groups.filter(|(person, _)| *person != Some(target)) {
        match person {
            Some(source) => {
                let selected = mentions.iter().map(|old| old.id).collect();
                let to = Destination::Person(target);
                let split = Action::Split { source, selected, to };
                splits.extend(if draft.by_owner() {
                    at_once(draft, split, false)
                } else {
                    preview(draft, split)
                });
            }
            None => mentions.into_iter().for_each(|old| {
                reassign::mention(draft, old, Resolution::to(target, Reason::Described))
            }),
        }
    }
    splits
}

fn keep_apart(draft: &mut Draft, people: [Id; 2]) -> Verdict<Vec<Id>> {
    let known = draft.view().separations(people[0], people[1]);
    if known.iter().any(|apart| apart.cause == SeparationCause::Owner) {
        return Ok(Vec::new());
    }
    // It fails if the two were merged, which a sentence does not undo.
    let operation = at_once(draft, Action::KeepApart { people }, false);
    Ok(vec![operation.map_err(|_| Objection::Corrected)?])
}

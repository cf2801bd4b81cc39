//! What each identity action does to the records.

use itertools::Itertools;

use super::{mention, reassign, split};
use crate::{
    Entry, Id, Kind, Refusal, Result, Sensitivity,
    command::NewPerson,
    decide::{
        draft::{Draft, Held, held},
        person, text,
    },
    limits,
    record::{
        Action, Assertion, Assignment, Body, Destination, Identifier, Mention, Operation,
        OperationState, Participant, Person, Reason, Redirect, Resolution, Separation,
        SeparationCause, Standing,
    },
};

/// The people whom an action names.
pub fn named_people(draft: &Draft, action: &Action) -> Vec<Id> {
    let to = |to: &Destination| if let Destination::Person(id) = to { Some(*id) } else { None };
    match action {
        Action::Merge { source, target, .. } => vec![*source, *target],
        Action::Split { source, to: place, .. } => [*source].into_iter().chain(to(place)).collect(),
        Action::Assign { to: place, .. } => to(place).into_iter().collect(),
        Action::NotAPerson { entries } => {
            entries.iter().copied().filter(|id| draft.state.get::<Person>(*id).is_some()).collect()
        }
        Action::KeepApart { people } => people.to_vec(),
        Action::Undo { operation } => draft
            .state
            .get::<Operation>(*operation)
            .map(|done| done.people.clone())
            .unwrap_or_default(),
    }
}

/// Returns the person whom the action created.
pub fn run(draft: &mut Draft, action: &Action) -> Result<Option<Id>> {
    match action {
        Action::Merge { source, target, override_keep_apart } => {
            merge(draft, *source, *target, *override_keep_apart)?
        }
        Action::Split { source, selected, to } => return split::run(draft, *source, selected, to),
        Action::Assign { mentions, to } => return assign(draft, mentions, to),
        Action::NotAPerson { entries } => not_a_person(draft, entries)?,
        Action::KeepApart { people: [one, other] } => {
            let pair = distinct(draft, *one, *other)?;
            keep_apart(draft, pair, SeparationCause::Owner);
        }
        Action::Undo { operation } => undo(draft, *operation)?,
    }
    Ok(None)
}

/// Two visible people who are not the same one.
pub fn distinct(draft: &Draft, source: Id, target: Id) -> Result<[Id; 2]> {
    let found = (draft.person("source_id", source), draft.person("target_id", target));
    let source = found.0?;
    let target = found.1?;
    let view = draft.view();
    if source == target {
        Err(Refusal::conflict(
            "target_id",
            "same_person",
            "is the source itself; choose another person",
        ))
    } else if view.survivor(source) == view.survivor(target) {
        Err(Refusal::conflict(
            "target_id",
            "already_merged",
            "the two are merged already; undo that merge first",
        ))
    } else {
        Ok([source, target])
    }
}

pub fn keep_apart(draft: &mut Draft, people: [Id; 2], cause: SeparationCause) {
    draft.add(Sensitivity::Public, Separation { people, cause, active: true });
}

fn merge(draft: &mut Draft, source: Id, target: Id, overriding: bool) -> Result<()> {
    let [from, to] = distinct(draft, source, target)?;
    let view = draft.view();
    for (field, person) in [("source_id", from), ("target_id", to)] {
        if view.survivor(person) != person {
            return Err(Refusal::merged(field));
        }
    }
    if view.members(from).len() + view.members(to).len() > limits::CLUSTER_PEOPLE {
        return Err(Refusal::conflict(
            "source_id",
            "too_many_merges",
            "that many entries cannot be one person",
        ));
    }
    for separation in held(view.separations(from, to)) {
        if separation.body.cause == SeparationCause::Owner && !overriding {
            let advice =
                "the owner said these are different people; undo that, or send override_keep_apart";
            return Err(Refusal::conflict("target_id", "kept_apart", advice));
        }
        reassign::set(draft, separation.id, Assignment::InForce(false));
    }
    draft.add(Sensitivity::Public, Redirect { from, to, active: true });
    mention::revisit_person(draft, to);
    Ok(())
}

/// The person to move things to, and the same again if they are new.
pub fn destination(
    draft: &mut Draft,
    to: &Destination,
    sensitivity: Sensitivity,
) -> Result<(Id, Option<Id>)> {
    match to {
        Destination::Person(id) => Ok((draft.person("target_id", *id)?, None)),
        Destination::New(name) => {
            let new = NewPerson {
                display_name: name.clone(),
                identifiers: Vec::new(),
                sensitivity: Some(sensitivity),
            };
            person::enrol(draft, &new).map(|id| (id, Some(id)))
        }
    }
}

fn assign(draft: &mut Draft, mentions: &[Id], to: &Destination) -> Result<Option<Id>> {
    let mentions = text::each("selected_ids", mentions, |id| draft.find::<Mention>("", *id))?;
    let sensitivity = mentions.iter().map(|mention| mention.sensitivity).max();
    let (person, created) = destination(draft, to, sensitivity.unwrap_or(Sensitivity::Sensitive))?;
    for mention in mentions {
        reassign::mention(draft, mention, Resolution::to(person, Reason::OwnerDecision));
    }
    Ok(created)
}

fn not_a_person(draft: &mut Draft, entries: &[Id]) -> Result<()> {
    let found = text::each("selected_ids", entries, |id| match draft.find::<Mention>("", *id) {
        Ok(mention) => Ok((*id, Some(mention))),
        Err(_) => Ok((draft.view().survivor(draft.person("", *id)?), None)),
    })?;
    for (id, mention) in found {
        match mention {
            Some(mention) => reassign::mention(draft, mention, reassign::dismissal()),
            None => reassign::set(draft, id, Assignment::Standing(Standing::Dismissed)),
        }
    }
    Ok(())
}

fn undo(draft: &mut Draft, id: Id) -> Result<()> {
    let done = draft.find::<Operation>("operation_id", id)?;
    let refuse = |code, advice| Err(Refusal::conflict("operation_id", code, advice));
    match (&done.body.action, done.body.state) {
        (Action::Undo { .. }, _) => {
            return refuse("cannot_undo", "is an undo; make the first operation again instead");
        }
        (_, OperationState::Preview) => {
            return refuse("not_applied", "is only a preview, and has changed nothing");
        }
        (_, OperationState::Undone) => return refuse("already_undone", "is undone already"),
        _ => {}
    }
    if conflicts(draft, &done) {
        return refuse(
            "undo_conflict",
            "what it changed was edited since; undo the later operation, or split instead",
        );
    }
    for change in done.body.changes.iter().rev() {
        reassign::set(draft, change.record, change.before.clone());
    }
    reassign::set(draft, id, Assignment::Operation(OperationState::Undone));
    if let Action::Merge { source, target, .. } = done.body.action {
        keep_apart(draft, [source, target], SeparationCause::Undo);
    }
    // Messages that came since were resolved under the decision that is now gone.
    let mentions =
        done.body.changes.iter().filter_map(|change| draft.state.get::<Mention>(change.record));
    let labels = mentions
        .map(|found| found.label.clone())
        .unique_by(|label| label.key(Kind::Mention))
        .collect_vec();
    labels.iter().for_each(|label| mention::revisit(draft, label));
    done.body.people.iter().for_each(|person| mention::revisit_person(draft, *person));
    Ok(())
}

/// Whether later edits would be lost or contradicted by taking an operation back.
fn conflicts(draft: &Draft, done: &Held<Operation>) -> bool {
    let state = &*draft.state;
    let view = draft.view();
    let edited = done.body.changes.iter().filter(|change| {
        // A record that was erased since has nothing to restore.
        let Some(current) = state.record(change.record) else { return false };
        let lost =
            change.before.ids().into_iter().filter(|id| state.record(*id).is_none()).count() > 0;
        lost || Assignment::of(&current.record).as_ref() != Some(&change.after)
    });
    let applied_at = state.record(done.id).map(|operation| operation.position);
    let split_since = matches!(done.body.action, Action::Merge { .. })
        && done.body.people.iter().flat_map(|person| state.referrers::<Operation>(*person)).any(
            |later| {
                let is_split = matches!(later.action, Action::Split { .. });
                is_split
                    && later.state == OperationState::Completed
                    && Some(later.revision.position) > applied_at
            },
        );
    let gained = done.body.created.is_some_and(|person| {
        let theirs = [
            ids(state.referrers::<Identifier>(person)),
            ids(state.referrers::<Assertion>(person)),
            ids(state.referrers::<Participant>(person)),
            ids(state.referrers::<Mention>(person)),
        ];
        let is_new = |id: &Id| done.body.changes.iter().all(|change| change.record != *id);
        view.members(person).len() > 1 || theirs.concat().iter().any(is_new)
    });
    edited.count() > 0 || split_since || gained
}

fn ids<T: Body>(entries: Vec<Entry<T>>) -> Vec<Id> {
    entries.iter().map(Entry::id).collect()
}

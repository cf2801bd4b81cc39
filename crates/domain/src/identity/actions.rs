//! What each identity action does to the records.

use itertools::Itertools;

use super::{
    mentions, reassign, split,
    targets::{self, Recipient},
};
use crate::{
    Entry, Id, Kind, Refusal, Result, Sensitivity,
    draft::{Draft, Editable, editable},
    limits,
    record::{
        Action, Assertion, Assignment, Body, Destination, Identifier, Mention, Operation,
        OperationState, Participant, Person, Reason, Redirect, Resolution, SeparationCause,
        Standing,
    },
    text::validate,
};

/// Returns the people whom an action names. For an undo, these are the people of the operation that
/// it takes back.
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
            .map(|undone| undone.people.clone())
            .unwrap_or_default(),
    }
}

/// Carries out an action, and returns the person whom it added, if any.
pub fn run(draft: &mut Draft, action: &Action) -> Result<Option<Id>> {
    match action {
        Action::Merge { source, target, override_keep_apart } => {
            merge(draft, *source, *target, *override_keep_apart)?
        }
        Action::Split { source, selected, to } => return split::run(draft, *source, selected, to),
        Action::Assign { mentions, to } => return assign(draft, mentions, to),
        Action::NotAPerson { entries } => not_a_person(draft, entries)?,
        Action::KeepApart { people: [one, other] } => {
            let pair = targets::distinct(draft, *one, *other)?;
            targets::keep_apart(draft, pair, SeparationCause::Owner);
        }
        Action::Undo { operation } => undo(draft, *operation)?,
    }
    Ok(None)
}

/// Redirects `source` to `target`, and lifts the separations between them. A separation that the
/// owner made is lifted only when `overriding`.
fn merge(draft: &mut Draft, source: Id, target: Id, overriding: bool) -> Result<()> {
    let [from, to] = targets::distinct(draft, source, target)?;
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
    for separation in editable(view.separations(from, to)) {
        if separation.body.cause == SeparationCause::Owner && !overriding {
            let advice =
                "the owner said these are different people; undo that, or send override_keep_apart";
            return Err(Refusal::conflict("target_id", "kept_apart", advice));
        }
        reassign::set(draft, separation.id, Assignment::InForce(false));
    }
    draft.add(Sensitivity::Public, Redirect { from, to, active: true });
    mentions::revisit_person(draft, to);
    Ok(())
}

/// Resolves some mentions to one person on the owner's word, and returns that person if they are
/// new.
fn assign(draft: &mut Draft, mentions: &[Id], to: &Destination) -> Result<Option<Id>> {
    let mentions = validate::each("selected_ids", mentions, |id| draft.find::<Mention>("", *id))?;
    let sensitivity = mentions.iter().map(|mention| mention.sensitivity).max();
    let recipient = Recipient::of(draft, to, sensitivity.unwrap_or(Sensitivity::Sensitive))?;
    for mention in mentions {
        reassign::mention(draft, mention, Resolution::to(recipient.person, Reason::OwnerDecision));
    }
    Ok(recipient.created())
}

/// Dismisses each of the `entries`, which may be mentions or people.
fn not_a_person(draft: &mut Draft, entries: &[Id]) -> Result<()> {
    let checked =
        validate::each("selected_ids", entries, |id| match draft.find::<Mention>("", *id) {
            Ok(mention) => Ok((*id, Some(mention))),
            Err(_) => Ok((draft.view().survivor(draft.person("", *id)?), None)),
        })?;
    for (id, mention) in checked {
        match mention {
            Some(mention) => reassign::mention(draft, mention, reassign::dismissal()),
            None => reassign::set(draft, id, Assignment::Standing(Standing::Dismissed)),
        }
    }
    Ok(())
}

/// Takes back an operation by restoring each assignment that it changed. The two people of an
/// undone merge are then kept apart, so that they are not merged again without asking.
fn undo(draft: &mut Draft, id: Id) -> Result<()> {
    let operation = draft.find::<Operation>("operation_id", id)?;
    let refuse = |code, advice| Err(Refusal::conflict("operation_id", code, advice));
    match (&operation.body.action, operation.body.state) {
        (Action::Undo { .. }, _) => {
            return refuse("cannot_undo", "is an undo; make the first operation again instead");
        }
        (_, OperationState::Preview) => {
            return refuse("not_applied", "is only a preview, and has changed nothing");
        }
        (_, OperationState::Undone) => return refuse("already_undone", "is undone already"),
        _ => {}
    }
    if conflicts(draft, &operation) {
        return refuse(
            "undo_conflict",
            "what it changed was edited since; undo the later operation, or split instead",
        );
    }
    for change in operation.body.changes.iter().rev() {
        reassign::set(draft, change.record, change.before.clone());
    }
    reassign::set(draft, id, Assignment::Operation(OperationState::Undone));
    if let Action::Merge { source, target, .. } = operation.body.action {
        targets::keep_apart(draft, [source, target], SeparationCause::Undo);
    }
    // Mentions that were stored since the operation were resolved under it, so they are resolved
    // again.
    let mentions = operation
        .body
        .changes
        .iter()
        .filter_map(|change| draft.state.get::<Mention>(change.record));
    let labels = mentions
        .map(|mention| mention.label.clone())
        .unique_by(|label| label.key(Kind::Mention))
        .collect_vec();
    labels.iter().for_each(|label| mentions::revisit(draft, label));
    operation.body.people.iter().for_each(|person| mentions::revisit_person(draft, *person));
    Ok(())
}

/// Whether undoing an operation would lose or contradict a later change: a record that it changed
/// was edited, a merge was followed by a split, or a person whom it added has gained other records.
fn conflicts(draft: &Draft, operation: &Editable<Operation>) -> bool {
    let state = &*draft.state;
    let view = draft.view();
    let edited = operation.body.changes.iter().filter(|change| {
        // A record that was erased since has nothing to restore.
        let Some(current) = state.record(change.record) else { return false };
        let lost =
            change.before.ids().into_iter().filter(|id| state.record(*id).is_none()).count() > 0;
        lost || Assignment::of(&current.record).as_ref() != Some(&change.after)
    });
    let applied_at = state.record(operation.id).map(|operation| operation.position);
    let split_since = matches!(operation.body.action, Action::Merge { .. })
        && operation
            .body
            .people
            .iter()
            .flat_map(|person| state.referrers::<Operation>(*person))
            .any(|later| {
                let is_split = matches!(later.action, Action::Split { .. });
                is_split
                    && later.state == OperationState::Completed
                    && Some(later.revision.position) > applied_at
            });
    let gained = operation.body.created.is_some_and(|person| {
        let theirs = [
            ids(state.referrers::<Identifier>(person)),
            ids(state.referrers::<Assertion>(person)),
            ids(state.referrers::<Participant>(person)),
            ids(state.referrers::<Mention>(person)),
        ];
        let is_new = |id: &Id| operation.body.changes.iter().all(|change| change.record != *id);
        view.members(person).len() > 1 || theirs.concat().iter().any(is_new)
    });
    edited.count() > 0 || split_since || gained
}

fn ids<T: Body>(entries: Vec<Entry<T>>) -> Vec<Id> {
    entries.iter().map(Entry::id).collect()
}

//! Identity operations: an action together with the record of what it changed.
//!
//! To preview an action, it is carried out and then rolled back. The preview stores a hash of the
//! revisions that it involved, and can be applied only if carrying it out again gives the same
//! hash.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::actions;
use crate::{
    Id, Kind, Refusal, Result, Revision, Sensitivity, View,
    draft::{Draft, Editable, check_preview},
    limits,
    record::{
        Action, Assertion, Assignment, Body, Identifier, Operation, OperationState, Participant,
        Reassignment,
    },
};

/// The record of an action that was carried out. It has not been appended yet.
struct Performed {
    /// The highest sensitivity among the visible records that the action involved.
    sensitivity: Sensitivity,
    operation: Operation,
}

/// Carries out an action, and returns the record of it without appending that.
fn perform(draft: &mut Draft, action: Action) -> Result<Performed> {
    let start = draft.state.mark();
    let named = actions::named_people(draft, &action);
    let mut involved = involved_before(draft, &action, &named);
    let created = actions::run(draft, &action)?;
    let mut changes = Vec::new();
    let revised = draft.state.changes_since(start).unique_by(|(after, _)| after.id);
    for (after, before) in revised {
        involved.extend(before.map(InvolvedRevision::of));
        let current =
            draft.state.record(after.id).and_then(|current| Assignment::of(&current.record));
        let before = before.and_then(|before| Assignment::of(&before.record));
        changes.extend(current.map(|current| Reassignment {
            record: after.id,
            before: before.unwrap_or_else(|| current.withdrawn()),
            after: current,
        }));
    }
    changes.retain(|change| change.before != change.after);
    let referred = changes
        .iter()
        .flat_map(|change| [change.before.ids(), change.after.ids(), vec![change.record]]);
    let is_person =
        |id: &Id| draft.state.record(*id).is_some_and(|revision| revision.kind() == Kind::Person);
    let people = named.into_iter().chain(referred.flatten().filter(is_person)).unique().collect();
    let involved = involved.into_iter().sorted().dedup().collect_vec();
    let visible = involved.iter().filter(|involved| involved.level <= draft.context.ceiling);
    let operation = Operation {
        action,
        state: OperationState::Completed,
        automatic: false,
        people,
        counts: counts(visible.clone()),
        binding: binding(&involved),
        expires_at: None,
        created,
        changes,
    };
    let sensitivity = visible.map(|involved| involved.level).max().unwrap_or(Sensitivity::Public);
    Ok(Performed { sensitivity, operation })
}

/// A revision that an action changes or rests on. A preview is stale once any of them has been
/// replaced.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct InvolvedRevision {
    id: Id,
    number: u32,
    kind: Kind,
    level: Sensitivity,
}

impl InvolvedRevision {
    fn of(revision: &Revision) -> InvolvedRevision {
        InvolvedRevision {
            id: revision.id,
            number: revision.number,
            kind: revision.kind(),
            level: revision.level,
        }
    }
}

/// Returns the revisions that an action rests on: the people whom it names and, for a merge, their
/// identifiers, assertions and parts in interactions.
fn involved_before(draft: &Draft, action: &Action, named: &[Id]) -> Vec<InvolvedRevision> {
    let view = draft.view();
    let state = &*draft.state;
    let mut involved = Vec::new();
    for member in named.iter().flat_map(|person| view.members(*person)) {
        involved.extend(state.root(member).map(InvolvedRevision::of));
        if matches!(action, Action::Merge { .. }) {
            involved.extend(visible_referrers::<Identifier>(view, member));
            involved.extend(visible_referrers::<Assertion>(view, member));
            involved.extend(visible_referrers::<Participant>(view, member));
        }
    }
    involved
}

/// Returns the visible records of the type `T` that depend on a person.
fn visible_referrers<T: Body>(view: View, person: Id) -> Vec<InvolvedRevision> {
    let entries = view.only(view.state.referrers::<T>(person));
    entries.iter().map(|entry| InvolvedRevision::of(entry.revision)).collect()
}

/// Hashes the ids and numbers of some revisions, which must be sorted.
fn binding(involved: &[InvolvedRevision]) -> String {
    let text = involved.iter().map(|one| format!("{} {}", one.id, one.number)).join(" ");
    blake3::hash(text.as_bytes()).to_string()
}

/// Counts the involved records by kind, under the names that a reply shows.
fn counts<'a>(involved: impl Iterator<Item = &'a InvolvedRevision>) -> BTreeMap<String, usize> {
    let by_kind = involved.map(|involved| involved.kind).counts();
    let shown = [
        ("people", Kind::Person),
        ("identifiers", Kind::Identifier),
        ("mentions", Kind::Mention),
        ("assertions", Kind::Assertion),
        ("interactions", Kind::Participant),
        ("keep_apart_lifted", Kind::Separation),
    ];
    shown
        .into_iter()
        .map(|(name, kind)| (name.to_owned(), by_kind.get(&kind).copied().unwrap_or(0)))
        .collect()
}

/// Appends a preview of an action, and changes nothing else.
pub fn preview(draft: &mut Draft, action: Action) -> Result<Id> {
    let start = draft.state.mark();
    let Performed { sensitivity, mut operation } = perform(draft, action)?;
    draft.state.roll_back(start);
    // A person whom the action would add does not exist yet, so the preview cannot depend on them.
    operation.people.retain(|person| draft.state.record(*person).is_some());
    let state = OperationState::Preview;
    let expires_at = Some(draft.now().plus_minutes(limits::PREVIEW_MINUTES));
    Ok(draft.add(
        sensitivity,
        Operation { state, expires_at, created: None, changes: Vec::new(), ..operation },
    ))
}

/// Carries out a previewed action, unless anything that it involves has changed since.
pub fn apply(draft: &mut Draft, preview: Editable<Operation>) -> Result<Id> {
    check_preview(draft, preview.body.state, preview.body.expires_at)?;
    match perform(draft, preview.body.action.clone()) {
        Ok(Performed { operation: body, .. }) if body.binding == preview.body.binding => {
            Ok(draft.revise(Editable { body, ..preview }))
        }
        _ => Err(Refusal::stale_preview()),
    }
}

/// Carries out an action and appends its record. `automatic` says that nobody asked for it. If the
/// action is refused, nothing is changed.
pub fn apply_without_preview(draft: &mut Draft, action: Action, automatic: bool) -> Result<Id> {
    let start = draft.state.mark();
    let Performed { sensitivity, operation } =
        perform(draft, action).inspect_err(|_| draft.state.roll_back(start))?;
    Ok(draft.add(sensitivity, Operation { automatic, ..operation }))
}

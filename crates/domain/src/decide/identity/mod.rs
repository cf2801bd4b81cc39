//! Identity operations: each is previewed, applied only if nothing has moved since, and can be undone.

mod actions;
pub mod automatic;
pub mod mention;
pub mod reassign;
pub mod relink;
mod split;
pub mod upgrade;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    draft::{Draft, Held},
    text,
};
use crate::{
    Id, Kind, Refusal, Result, Revision, Sensitivity,
    command::{IdentityRequest, IdentityVerb, SuggestionDecision, SuggestionVerdict},
    limits,
    record::{
        Action, Assertion, Assignment, Destination, Identifier, Operation, OperationState,
        Participant, Reassignment, Suggestion,
    },
};

pub fn request(draft: &mut Draft, asked: &IdentityRequest) -> Result<Id> {
    draft.require_owner("operation")?;
    let earlier = || {
        let id = asked.operation_id.ok_or(Refusal::required("operation_id"))?;
        let operation = draft.find::<Operation>("operation_id", id)?;
        let revision = asked.expected_revision.unwrap_or(operation.number);
        operation.expecting(revision)
    };
    refuse_stray_fields(asked)?;
    let source = asked.source_id.ok_or(Refusal::required("source_id"));
    let target = asked.target_id.ok_or(Refusal::required("target_id"));
    let selected = |also: Option<Id>| {
        let ids = also.iter().chain(&asked.selected_ids).copied().unique().collect_vec();
        text::count("selected_ids", ids.len(), 1, limits::SELECTED).map(|()| ids)
    };
    let destination = || match (asked.target_id, &asked.display_name) {
        (Some(person), None) => Ok(Destination::Person(person)),
        (None, Some(name)) => Ok(Destination::New(text::name("display_name", name)?.value)),
        _ => Err(Refusal::invalid("target_id", "or `display_name` is required, but not both")),
    };
    let action = match asked.operation {
        IdentityVerb::Apply => return earlier().and_then(|preview| apply(draft, preview)),
        IdentityVerb::Merge => Action::Merge {
            source: source?,
            target: target?,
            override_keep_apart: asked.override_keep_apart,
        },
        IdentityVerb::Split => {
            Action::Split { source: source?, selected: selected(None)?, to: destination()? }
        }
        IdentityVerb::Assign => {
            Action::Assign { mentions: selected(asked.source_id)?, to: destination()? }
        }
        IdentityVerb::NotAPerson => Action::NotAPerson { entries: selected(asked.source_id)? },
        IdentityVerb::KeepApart => Action::KeepApart { people: [source?, target?] },
        IdentityVerb::Undo => Action::Undo { operation: earlier()?.id },
    };
    preview(draft, action)
}

fn refuse_stray_fields(asked: &IdentityRequest) -> Result<()> {
    use IdentityVerb::{Apply, Assign, Merge, NotAPerson, Split, Undo};
    let is = |verbs: &[IdentityVerb]| verbs.contains(&asked.operation);
    let stray = [
        ("source_id", asked.source_id.is_some() && is(&[Apply, Undo])),
        ("target_id", asked.target_id.is_some() && is(&[Apply, Undo, NotAPerson])),
        ("selected_ids", !asked.selected_ids.is_empty() && !is(&[Split, Assign, NotAPerson])),
        ("display_name", asked.display_name.is_some() && !is(&[Split, Assign])),
        ("operation_id", asked.operation_id.is_some() && !is(&[Apply, Undo])),
        ("expected_revision", asked.expected_revision.is_some() && !is(&[Apply, Undo])),
        ("override_keep_apart", asked.override_keep_apart && !is(&[Merge])),
    ];
    text::absent(&stray, "does not go with this operation")
}

/// Carries an action out, and returns its record as it would be stored.
fn perform(draft: &mut Draft, action: Action) -> Result<(Sensitivity, Operation)> {
    let start = draft.state.mark();
    let named = actions::named_people(draft, &action);
    let mut seen = survey(draft, &action, &named);
    let created = actions::run(draft, &action)?;
    let mut changes = Vec::new();
    let revised = draft.state.changes_since(start).unique_by(|(after, _)| after.id);
    for (after, before) in revised {
        seen.extend(before.map(Seen::of));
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
        |id: &Id| draft.state.record(*id).is_some_and(|found| found.kind() == Kind::Person);
    let people = named.into_iter().chain(referred.flatten().filter(is_person)).unique().collect();
    let seen = seen.into_iter().sorted().dedup().collect_vec();
    let visible = seen.iter().filter(|seen| seen.level <= draft.context.ceiling);
    let operation = Operation {
        action,
        state: OperationState::Completed,
        automatic: false,
        people,
        counts: counts(visible.clone()),
        binding: blake3::hash(
            seen.iter().map(|seen| format!("{} {}", seen.id, seen.number)).join(" ").as_bytes(),
        )
        .to_string(),
        expires_at: None,
        created,
        changes,
    };
    Ok((visible.map(|seen| seen.level).max().unwrap_or(Sensitivity::Public), operation))
}

/// A revision that a preview rests on.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Seen {
    id: Id,
    number: u32,
    kind: Kind,
    level: Sensitivity,
}

impl Seen {
    fn of(revision: &Revision) -> Seen {
        Seen {
            id: revision.id,
            number: revision.number,
            kind: revision.kind(),
            level: revision.level,
        }
    }
}

/// The people whom an action names and, for a merge, all that it brings together.
fn survey(draft: &Draft, action: &Action, named: &[Id]) -> Vec<Seen> {
    let view = draft.view();
    let state = &*draft.state;
    let mut seen = Vec::new();
    for member in named.iter().flat_map(|person| view.members(*person)) {
        seen.extend(state.root(member).map(Seen::of));
        if matches!(action, Action::Merge { .. }) {
            seen.extend(
                view.only(state.referrers::<Identifier>(member))
                    .iter()
                    .map(|e| Seen::of(e.revision)),
            );
            seen.extend(
                view.only(state.referrers::<Assertion>(member))
                    .iter()
                    .map(|e| Seen::of(e.revision)),
            );
            seen.extend(
                view.only(state.referrers::<Participant>(member))
                    .iter()
                    .map(|e| Seen::of(e.revision)),
            );
        }
    }
    seen
}

fn counts<'a>(seen: impl Iterator<Item = &'a Seen>) -> BTreeMap<String, usize> {
    let by_kind = seen.map(|seen| seen.kind).counts();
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

pub(super) fn preview(draft: &mut Draft, action: Action) -> Result<Id> {
    let start = draft.state.mark();
    let (sensitivity, mut operation) = perform(draft, action)?;
    draft.state.roll_back(start);
    // A person whom it would create does not exist yet.
    operation.people.retain(|person| draft.state.record(*person).is_some());
    let state = OperationState::Preview;
    let expires_at = Some(draft.now().plus_minutes(limits::PREVIEW_MINUTES));
    Ok(draft.add(
        sensitivity,
        Operation { state, expires_at, created: None, changes: Vec::new(), ..operation },
    ))
}

fn apply(draft: &mut Draft, preview: Held<Operation>) -> Result<Id> {
    super::check_preview(draft, preview.body.state, preview.body.expires_at)?;
    match perform(draft, preview.body.action.clone()) {
        Ok((_, body)) if body.binding == preview.body.binding => {
            Ok(draft.revise(Held { body, ..preview }))
        }
        _ => Err(Refusal::stale_preview()),
    }
}

/// Carries an action out with no preview.
pub(super) fn at_once(draft: &mut Draft, action: Action, automatic: bool) -> Result<Id> {
    let start = draft.state.mark();
    let (sensitivity, operation) =
        perform(draft, action).inspect_err(|_| draft.state.roll_back(start))?;
    Ok(draft.add(sensitivity, Operation { automatic, ..operation }))
}

pub fn decide_suggestion(draft: &mut Draft, id: Id, asked: &SuggestionDecision) -> Result<Id> {
    draft.require_owner("decision")?;
    let mut suggestion = draft.find::<Suggestion>("id", id)?.expecting(asked.expected_revision)?;
    let Some([source, target]) = draft.view().open_pair(&suggestion.body) else {
        return Err(Refusal::conflict(
            "id",
            "already_decided",
            "this pair is settled; list the suggestions again",
        ));
    };
    suggestion.body.open = false;
    draft.revise(suggestion);
    let action = match asked.decision {
        SuggestionVerdict::Merge => Action::Merge { source, target, override_keep_apart: false },
        SuggestionVerdict::Separate => Action::KeepApart { people: [source, target] },
    };
    at_once(draft, action, false)
}

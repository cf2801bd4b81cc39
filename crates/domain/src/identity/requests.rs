//! Deciding the owner's identity requests, and their answers to suggested merges.

use itertools::Itertools;

use super::{
    commands::{IdentityRequest, IdentityVerb, SuggestionDecision, SuggestionVerdict},
    operation::{self, apply_without_preview},
};
use crate::{
    Id, Refusal, Result,
    draft::Draft,
    limits,
    record::{Action, Destination, Operation, Suggestion},
    text::validate,
};

/// Previews the action that a request describes or, for `apply`, carries out an earlier preview.
/// Returns the id of the operation.
pub fn decide_request(draft: &mut Draft, request: &IdentityRequest) -> Result<Id> {
    draft.require_owner("operation")?;
    let earlier = || {
        let id = request.operation_id.ok_or(Refusal::required("operation_id"))?;
        let operation = draft.find::<Operation>("operation_id", id)?;
        let revision = request.expected_revision.unwrap_or(operation.number);
        operation.expecting(revision)
    };
    refuse_stray_fields(request)?;
    let source = request.source_id.ok_or(Refusal::required("source_id"));
    let target = request.target_id.ok_or(Refusal::required("target_id"));
    let selected = |also: Option<Id>| {
        let ids = also.iter().chain(&request.selected_ids).copied().unique().collect_vec();
        validate::count("selected_ids", ids.len(), 1, limits::SELECTED).map(|()| ids)
    };
    let destination = || match (request.target_id, &request.display_name) {
        (Some(person), None) => Ok(Destination::Person(person)),
        (None, Some(name)) => Ok(Destination::New(validate::name("display_name", name)?.value)),
        _ => Err(Refusal::invalid("target_id", "or `display_name` is required, but not both")),
    };
    let action = match request.operation {
        IdentityVerb::Apply => {
            return earlier().and_then(|preview| operation::apply(draft, preview));
        }
        IdentityVerb::Merge => Action::Merge {
            source: source?,
            target: target?,
            override_keep_apart: request.override_keep_apart,
        },
        IdentityVerb::Split => {
            Action::Split { source: source?, selected: selected(None)?, to: destination()? }
        }
        IdentityVerb::Assign => {
            Action::Assign { mentions: selected(request.source_id)?, to: destination()? }
        }
        IdentityVerb::NotAPerson => Action::NotAPerson { entries: selected(request.source_id)? },
        IdentityVerb::KeepApart => Action::KeepApart { people: [source?, target?] },
        IdentityVerb::Undo => Action::Undo { operation: earlier()?.id },
    };
    operation::preview(draft, action)
}

/// Refuses a field that does not go with the requested operation.
fn refuse_stray_fields(request: &IdentityRequest) -> Result<()> {
    use IdentityVerb::{Apply, Assign, Merge, NotAPerson, Split, Undo};
    let is = |verbs: &[IdentityVerb]| verbs.contains(&request.operation);
    let stray = [
        ("source_id", request.source_id.is_some() && is(&[Apply, Undo])),
        ("target_id", request.target_id.is_some() && is(&[Apply, Undo, NotAPerson])),
        ("selected_ids", !request.selected_ids.is_empty() && !is(&[Split, Assign, NotAPerson])),
        ("display_name", request.display_name.is_some() && !is(&[Split, Assign])),
        ("operation_id", request.operation_id.is_some() && !is(&[Apply, Undo])),
        ("expected_revision", request.expected_revision.is_some() && !is(&[Apply, Undo])),
        ("override_keep_apart", request.override_keep_apart && !is(&[Merge])),
    ];
    validate::refuse_if(&stray, "does not go with this operation")
}

/// Closes a suggestion by merging its two people or by keeping them apart. Returns the id of that
/// operation.
pub fn decide_suggestion(draft: &mut Draft, id: Id, request: &SuggestionDecision) -> Result<Id> {
    draft.require_owner("decision")?;
    let mut suggestion =
        draft.find::<Suggestion>("id", id)?.expecting(request.expected_revision)?;
    let Some([source, target]) = draft.view().open_pair(&suggestion.body) else {
        return Err(Refusal::conflict(
            "id",
            "already_decided",
            "this pair is settled; list the suggestions again",
        ));
    };
    suggestion.body.open = false;
    draft.revise(suggestion);
    let action = match request.decision {
        SuggestionVerdict::Merge => Action::Merge { source, target, override_keep_apart: false },
        SuggestionVerdict::Separate => Action::KeepApart { people: [source, target] },
    };
    apply_without_preview(draft, action, false)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{command::Command, test_space::TestSpace};

    fn preview_merge(space: &mut TestSpace, source: Id, target: Id) -> Id {
        let request = IdentityRequest {
            source_id: Some(source),
            target_id: Some(target),
            ..IdentityRequest::new(IdentityVerb::Merge)
        };
        space.decide_id(Command::Identity(request)).unwrap()
    }

    fn about_operation(space: &mut TestSpace, verb: IdentityVerb, operation: Id) -> Result<Id> {
        let request =
            IdentityRequest { operation_id: Some(operation), ..IdentityRequest::new(verb) };
        space.decide_id(Command::Identity(request))
    }

    #[test]
    fn a_merge_takes_effect_when_it_is_applied_and_can_be_undone() {
        let mut space = TestSpace::new();
        let short = space.person("Ana");
        let full = space.person("Ana Ruiz");

        let merge = preview_merge(&mut space, short, full);
        assert_eq!(space.view().survivor(short), short);

        about_operation(&mut space, IdentityVerb::Apply, merge).unwrap();
        assert_eq!(space.view().survivor(short), full);

        let undo = about_operation(&mut space, IdentityVerb::Undo, merge).unwrap();
        about_operation(&mut space, IdentityVerb::Apply, undo).unwrap();
        assert_eq!(space.view().survivor(short), short);
        assert_eq!(space.view().separations(short, full).len(), 1);
    }

    #[test]
    fn a_preview_is_stale_once_either_person_gains_a_fact() {
        let mut space = TestSpace::new();
        let short = space.person("Ana");
        let full = space.person("Ana Ruiz");
        let merge = preview_merge(&mut space, short, full);
        space.fact(short, "Ana keeps bees");

        let applied = about_operation(&mut space, IdentityVerb::Apply, merge);

        assert_eq!(applied, Err(Refusal::stale_preview()));
    }
}

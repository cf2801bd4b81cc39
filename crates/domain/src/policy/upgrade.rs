//! Storing a space's policy. A new policy also changes the automatic decisions that were made under
//! the old one, but nothing that the owner decided.

use itertools::Itertools;

use crate::{
    ActorKind, Entry, Id, Kind, Refusal, Result, Sensitivity, View,
    draft::{Draft, Editable},
    identity::{Reference, mentions, operation::apply_without_preview, why_not_a_person},
    record::{
        Action, Admission, Assertion, Authority, Identifier, IdentifierKind, Mention,
        MentionOutcome, Operation, OperationState, Owner, Participant, Person, Policy, Reason,
        Standing, Verification,
    },
};

/// Appends the first records of a new log, which are the standard policy and an owner with no
/// details. Returns the id of the owner's record.
pub fn open_space(draft: &mut Draft) -> Id {
    draft.add(Sensitivity::Public, Policy::standard().clone());
    draft.add(Sensitivity::Sensitive, Owner::default())
}

/// Appends the stored policy again, unchanged, as the first event of a new epoch.
pub fn restate(draft: &mut Draft) -> Result<Id> {
    let policy = draft.state.keyed::<Policy>(Kind::Policy.key()).pop().map(Editable::from);
    policy.map(|policy| draft.revise(policy)).ok_or(Refusal::not_found("space"))
}

/// Replaces the policy. People whom only the old policy would admit are dismissed, and those whom
/// only the old policy dismissed come back. Then every automatic mention is resolved again.
pub fn apply(draft: &mut Draft, policy: &Policy) -> Result<Id> {
    let stored = draft.state.keyed::<Policy>(Kind::Policy.key()).pop().map(Editable::from);
    let outcomes =
        [MentionOutcome::Resolved, MentionOutcome::Ambiguous, MentionOutcome::Unresolved];
    let mentions = outcomes
        .iter()
        .flat_map(|outcome| draft.state.keyed::<Mention>(Mention::list_key(Some(*outcome))))
        .collect_vec();
    let labels = mentions
        .iter()
        .map(|mention| mention.label.clone())
        .unique_by(|label| label.key(Kind::Mention))
        .collect_vec();
    // These two lists are made before the policy is replaced, so they follow the old one.
    let view = draft.view();
    let admitted = mentions.iter().filter_map(|mention| mention.resolution.person).unique();
    let admitted = admitted
        .filter(|person| is_only_automatic(view, *person) && !is_ineligible(view, *person))
        .collect_vec();
    let dismissed =
        draft.state.keyed::<Operation>(Operation::upheaval_key()).into_iter().filter_map(
            |operation| match &operation.action {
                Action::NotAPerson { entries }
                    if operation.automatic && operation.state == OperationState::Completed =>
                {
                    entries
                        .first()
                        .filter(|person| is_ineligible(view, **person))
                        .map(|person| (operation.id(), *person))
                }
                _ => None,
            },
        );
    let dismissed = dismissed.collect_vec();

    let id = draft
        .revise(Editable { body: policy.clone(), ..stored.ok_or(Refusal::not_found("space"))? });
    for person in admitted {
        if is_ineligible(draft.view(), person) {
            _ = apply_without_preview(draft, Action::NotAPerson { entries: vec![person] }, true);
        }
    }
    for (operation, person) in dismissed {
        if !is_ineligible(draft.view(), person) {
            _ = apply_without_preview(draft, Action::Undo { operation }, true);
        }
    }
    labels.iter().for_each(|label| mentions::revisit(draft, label));
    Ok(id)
}

/// Whether the policy in force would admit none of the labels under which a person was seen.
fn is_ineligible(view: View, person: Id) -> bool {
    let identifiers = view.state.referrers::<Identifier>(person);
    let name = identifiers
        .iter()
        .find(|identifier| identifier.label.kind == IdentifierKind::Name)
        .map(|identifier| &identifier.body.label);
    let mut keys = identifiers
        .iter()
        .filter(|identifier| identifier.verification > Verification::Unverified)
        .peekable();
    keys.peek().is_some()
        && keys.all(|key| {
            let reference =
                Reference { label: &key.label, name, at: key.evidence_at, mention: None };
            why_not_a_person(view.state, &reference)
                .is_some_and(|reason| reason != Reason::TheOwner)
        })
}

/// Whether a person is in the directory on Kith's decision alone. Any sign that someone edited
/// them, merged them or wrote about them directly makes this false.
fn is_only_automatic(view: View, person: Id) -> bool {
    let state = view.state;
    let is_admitted = view.get::<Person>(person).is_some_and(|entry| {
        let from_messages =
            matches!(entry.admission, Admission::Correspondence | Admission::OwnerStated);
        let is_edited = entry.revision.number > 1 && entry.revision.by == ActorKind::Owner;
        from_messages && !is_edited && entry.standing == Standing::Provisional && !entry.pinned
    });
    let is_chosen = |operation: &Entry<Operation>| {
        !operation.automatic && operation.state != OperationState::Preview
    };
    let is_direct = |claim: &Entry<Assertion>| claim.authority == Authority::Owner;
    let is_reported = |participant: &Entry<Participant>| {
        participant.party.mention().is_none() && participant.revision.by == ActorKind::Owner
    };
    let signs = [
        view.members(person).len() > 1,
        state.referrers::<Identifier>(person).iter().any(|identifier| identifier.seen_in.is_none()),
        state.referrers::<Mention>(person).iter().any(|mention| !mention.resolution.is_automatic()),
        state.referrers(person).iter().any(is_chosen),
        state.referrers(person).iter().any(is_direct),
        state.referrers(person).iter().any(is_reported),
    ];
    is_admitted && !signs.contains(&true)
}

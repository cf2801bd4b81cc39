//! A policy upgrade: the new policy, and the automatic decisions that change under it.
//! Nothing that the owner decided is touched.

use itertools::Itertools;

use super::{at_once, mention};
use crate::{
    ActorKind, Entry, Id, Kind, Refusal, Result, View,
    decide::draft::{Draft, Held},
    identity::{Reference, why_not_a_person},
    policy::Policy,
    record::{
        Action, Admission, Assertion, Identifier, IdentifierKind, Mention, MentionOutcome,
        Operation, OperationState, Participant, Person, Reason, Standing,
    },
};

pub fn apply(draft: &mut Draft, policy: &Policy) -> Result<Id> {
    let stored = draft.state.keyed::<Policy>(Kind::Policy.key()).pop().map(Held::from);
    let outcomes =
        [MentionOutcome::Resolved, MentionOutcome::Ambiguous, MentionOutcome::Unresolved];
    let mentions = outcomes
        .iter()
        .flat_map(|outcome| draft.state.keyed::<Mention>(Mention::list_key(Some(*outcome))))
        .collect_vec();
    let labels = mentions
        .iter()
        .map(|found| found.label.clone())
        .unique_by(|label| label.key(Kind::Mention))
        .collect_vec();
    let view = draft.view();
    let admitted = mentions.iter().filter_map(|found| found.resolution.person).unique();
    let admitted = admitted
        .filter(|person| is_untouched(view, *person) && !is_unfit(view, *person))
        .collect_vec();
    let dismissed =
        draft.state.keyed::<Operation>(Operation::upheaval_key()).into_iter().filter_map(|done| {
            match &done.action {
                Action::NotAPerson { entries }
                    if done.automatic && done.state == OperationState::Completed =>
                {
                    entries
                        .first()
                        .filter(|person| is_unfit(view, **person))
                        .map(|person| (done.id(), *person))
                }
                _ => None,
            }
        });
    let dismissed = dismissed.collect_vec();

    let id =
        draft.revise(Held { body: policy.clone(), ..stored.ok_or(Refusal::not_found("space"))? });
    for person in admitted {
        if is_unfit(draft.view(), person) {
            _ = at_once(draft, Action::NotAPerson { entries: vec![person] }, true);
        }
    }
    for (operation, person) in dismissed {
        if !is_unfit(draft.view(), person) {
            _ = at_once(draft, Action::Undo { operation }, true);
        }
    }
    labels.iter().for_each(|label| mention::revisit(draft, label));
    Ok(id)
}

/// Whether the policy in force would admit none of the labels under which a person was seen.
fn is_unfit(view: View, person: Id) -> bool {
    let held = view.state.referrers::<Identifier>(person);
    let name = held
        .iter()
        .find(|held| held.label.kind == IdentifierKind::Name)
        .map(|held| &held.body.label);
    let mut keys = held
        .iter()
        .filter(|held| held.verification > crate::record::Verification::Unverified)
        .peekable();
    keys.peek().is_some()
        && keys.all(|key| {
            let reference =
                Reference { label: &key.label, name, at: key.evidence_at, mention: None };
            why_not_a_person(view.state, &reference)
                .is_some_and(|reason| reason != Reason::TheOwner)
        })
}

/// Whether a person is in the directory on Kith's decision alone.
fn is_untouched(view: View, person: Id) -> bool {
    let state = view.state;
    let is_admitted = view.get::<Person>(person).is_some_and(|entry| {
        let from_messages =
            matches!(entry.admission, Admission::Correspondence | Admission::OwnerStated);
        let is_edited = entry.revision.number > 1 && entry.revision.by == ActorKind::Owner;
        from_messages && !is_edited && entry.standing == Standing::Provisional && !entry.pinned
    });
    let is_chosen =
        |done: &Entry<Operation>| !done.automatic && done.state != OperationState::Preview;
    let is_direct = |claim: &Entry<Assertion>| claim.authority == crate::record::Authority::Owner;
    let is_reported = |share: &Entry<Participant>| {
        share.party.mention().is_none() && share.revision.by == ActorKind::Owner
    };
    let signs = [
        view.members(person).len() > 1,
        state.referrers::<Identifier>(person).iter().any(|held| held.seen_in.is_none()),
        state.referrers::<Mention>(person).iter().any(|found| !found.resolution.is_automatic()),
        state.referrers(person).iter().any(is_chosen),
        state.referrers(person).iter().any(is_direct),
        state.referrers(person).iter().any(is_reported),
    ];
    is_admitted && !signs.contains(&true)
}

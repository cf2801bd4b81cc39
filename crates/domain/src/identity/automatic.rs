//! The identity decisions that Kith makes without being asked: acting on what the duplicate pass
//! found, and dismissing people who turn out to be the owner. Each merge or dismissal is an
//! operation that can be undone.

use super::{
    duplicates::Proposal, eligibility::is_owners_name, enrolment::name_label, mentions,
    operation::apply_without_preview, reassign,
};
use crate::{
    Id, Kind, View,
    draft::{Draft, editable},
    record::{
        Action, Admission, Assignment, Identifier, Owner, Person, Standing, Status, Suggestion,
    },
};

impl View<'_> {
    /// Returns the survivors of a suggestion's two people, or `None` if it is closed or they have
    /// been merged or kept apart since.
    pub fn open_pair(&self, suggestion: &Suggestion) -> Option<[Id; 2]> {
        let [source, target] = [suggestion.source, suggestion.target].map(|id| self.survivor(id));
        let is_open =
            suggestion.open && source != target && self.separations(source, target).is_empty();
        is_open.then_some([source, target])
    }

    /// Whether a proposal of the duplicate pass still holds, and has not been suggested before.
    pub fn is_news(&self, &Proposal { source, target, reason, .. }: &Proposal) -> bool {
        let Some(reason) = reason else { return self.decisive_target(source) == Some(target) };
        let pair = self.open_pair(&Suggestion { source, target, reason, open: true });
        let earlier =
            self.members(source).into_iter().flat_map(|id| self.state.referrers::<Suggestion>(id));
        let mut earlier = earlier.filter_map(|old| self.open_pair(&old));
        self.shows_all(&[source, target])
            && pair.is_some_and(|pair| !earlier.any(|old| old.iter().all(|id| pair.contains(id))))
    }
}

/// Acts on the proposals that still hold, and returns the ids of the operations and suggestions
/// that it made.
pub fn dedupe(draft: &mut Draft, proposals: &[Proposal]) -> Vec<Id> {
    let act = |proposal: &Proposal| {
        let Proposal { source, target, reason, sensitivity } = *proposal;
        match reason {
            _ if !draft.view().is_news(proposal) => None,
            Some(reason) => {
                Some(draft.add(sensitivity, Suggestion { source, target, reason, open: true }))
            }
            None => {
                let merge = Action::Merge { source, target, override_keep_apart: false };
                apply_without_preview(draft, merge, true).ok()
            }
        }
    };
    proposals.iter().filter_map(act).collect()
}

/// Whether a person, who has one of the owner's addresses from a card, also has the owner's name and has
/// been neither confirmed nor pinned.
fn is_owners_own_card(view: View, person: Id) -> bool {
    view.get::<Person>(view.survivor(person)).is_some_and(|entry| {
        entry.standing == Standing::Provisional
            && !entry.pinned
            && name_label(&entry.display_name).is_some_and(|name| is_owners_name(view.state, &name))
    })
}

/// Corrects the directory after the owner's own addresses have changed.
///
/// A provisional person who has no address but the owner's is dismissed. One who has others too
/// loses the owner's. People whom the owner added, introduced in a message, pinned or confirmed
/// stay as they are, though the address no longer resolves to them. An entry that the owner's own
/// card made, before Kith knew who the owner is, is dismissed too.
pub fn repair_admissions(draft: &mut Draft, owner: &Owner) {
    let is_own =
        |identifier: &Identifier| owner.has_address(&identifier.label, identifier.evidence_at);
    for own in &owner.addresses {
        for matching in editable(draft.state.keyed::<Identifier>(own.label.key(Kind::Identifier))) {
            let view = draft.view();
            let Identifier { person, source, .. } = matching.body.clone();
            if matching.body.is_from_card() && is_owners_own_card(view, person) {
                let dismissal = Action::NotAPerson { entries: vec![person] };
                _ = apply_without_preview(draft, dismissal, true);
                continue;
            }
            let is_admitted = view.get::<Person>(view.survivor(person)).is_some_and(|entry| {
                entry.standing == Standing::Provisional
                    && !entry.pinned
                    && entry.admission <= Admission::Agent
            });
            if !is_admitted || !is_own(&matching.body) {
                continue;
            }
            if view
                .unrestricted()
                .identifiers_of(person)
                .iter()
                .all(|identifier| !identifier.label.kind.is_contact() || is_own(identifier))
            {
                _ = apply_without_preview(
                    draft,
                    Action::NotAPerson { entries: vec![person] },
                    true,
                );
            } else {
                reassign::set(
                    draft,
                    matching.id,
                    Assignment::Identifier { person, source, status: Status::Retracted },
                );
            }
        }
        mentions::revisit(draft, &own.label);
    }
}

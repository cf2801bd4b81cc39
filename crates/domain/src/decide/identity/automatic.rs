//! The identity decisions that Kith makes unasked. Each is listed, and can be undone.

use super::{at_once, mention, reassign};
use crate::{
    Id, Kind, View,
    decide::draft::{Draft, held},
    identity::duplicates::Proposal,
    record::{
        Action, Admission, Assignment, Identifier, Owner, Person, Standing, Status, Suggestion,
    },
};

impl View<'_> {
    /// The two people whom a suggestion now concerns, unless the question is settled.
    pub fn open_pair(&self, suggestion: &Suggestion) -> Option<[Id; 2]> {
        let [source, target] = [suggestion.source, suggestion.target].map(|id| self.survivor(id));
        let is_open =
            suggestion.open && source != target && self.separations(source, target).is_empty();
        is_open.then_some([source, target])
    }

    /// Whether a proposal of the duplicate pass has yet to be acted on.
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

/// Acts on the proposals that still hold, and returns the operations and suggestions made.
pub fn dedupe(draft: &mut Draft, proposals: &[Proposal]) -> Vec<Id> {
    let act = |proposal: &Proposal| {
        let Proposal { source, target, reason, sensitivity } = *proposal;
        match reason {
            _ if !draft.view().is_news(proposal) => None,
            Some(reason) => {
                Some(draft.add(sensitivity, Suggestion { source, target, reason, open: true }))
            }
            None => {
                at_once(draft, Action::Merge { source, target, override_keep_apart: false }, true)
                    .ok()
            }
        }
    };
    proposals.iter().filter_map(act).collect()
}

/// Takes out of the directory the entries that turn out to be the owner. Those that the owner
/// made, pinned or confirmed stay, though the address no longer resolves to them.
pub fn repair_admissions(draft: &mut Draft, owner: &Owner) {
    let is_own = |held: &Identifier| owner.has_address(&held.label, held.evidence_at);
    for own in &owner.addresses {
        for copy in held(draft.state.keyed::<Identifier>(own.label.key(Kind::Identifier))) {
            let view = draft.view();
            let Identifier { person, source, .. } = copy.body.clone();
            let is_admitted = view.get::<Person>(view.survivor(person)).is_some_and(|entry| {
                entry.standing == Standing::Provisional
                    && !entry.pinned
                    && entry.admission <= Admission::Agent
            });
            if !is_admitted || !is_own(&copy.body) {
                continue;
            }
            if view
                .unrestricted()
                .identifiers_of(person)
                .iter()
                .all(|held| !held.label.kind.is_contact() || is_own(held))
            {
                _ = at_once(draft, Action::NotAPerson { entries: vec![person] }, true);
            } else {
                reassign::set(
                    draft,
                    copy.id,
                    Assignment::Identifier { person, source, status: Status::Retracted },
                );
            }
        }
        mention::revisit(draft, &own.label);
    }
}

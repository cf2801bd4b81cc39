//! The names and addresses to look for in text when someone is forgotten.

use std::collections::BTreeSet;

use itertools::Itertools;
use kith_domain::{
    Entry, Id, State,
    erasure::NamePattern,
    normalise,
    record::{Identifier, IdentifierKind, Label, Organization, Person, Status},
};
use kith_log::Result;

use crate::Reader;

impl Reader {
    /// The names and addresses that some people go by.
    pub(super) async fn labels_of(&mut self, people: &[Id]) -> Result<Vec<Label>> {
        self.resolve(|renderer| {
            people.iter().flat_map(|id| labels(renderer.view.state, *id)).collect_vec()
        })
        .await
    }

    /// The patterns that point to some people and to nobody else. If the directory has a second Maya
    /// Chen, then "Maya Chen" is left out, because a message with that name may be about the other.
    ///
    /// `needle_of` makes the pattern for a label, or returns `None` if that label does not count.
    pub(super) async fn unshared_patterns(
        &mut self,
        people: &[Id],
        needle_of: fn(&Label) -> Option<NamePattern>,
    ) -> Result<Vec<NamePattern>> {
        let mut patterns = BTreeSet::new();
        for label in self.labels_of(people).await? {
            let Some(pattern) = needle_of(&label) else { continue };
            if !self.is_shared(&pattern, &label, people).await? {
                patterns.insert(pattern);
            }
        }
        Ok(patterns.into_iter().collect())
    }

    /// Whether the pattern made from `label` also occurs in a label of the owner, or of any person
    /// or organization that is not among `people`.
    async fn is_shared(
        &mut self,
        pattern: &NamePattern,
        label: &Label,
        people: &[Id],
    ) -> Result<bool> {
        let search = match NamePattern::of(label) {
            Some(NamePattern::Number(last_digits)) => last_digits,
            _ => label.value.clone(),
        };
        let similar = self.holders_matching(Some(&search), |id| id).await?.unwrap_or_default();
        self.resolve(|renderer| {
            let state = renderer.view.state;
            let others = similar.iter().filter(|id| !people.contains(id));
            let others_labels = others.flat_map(|id| labels(state, *id));
            let owners_labels =
                state.owner().into_iter().map(|owner| owner.body).flat_map(|owner| {
                    owner.names.iter().chain(owner.addresses.iter().map(|address| &address.label))
                });
            // `any` would stop at the first match. Counting asks for all the holders in one pass.
            let all_labels = others_labels.chain(owners_labels.cloned());
            all_labels.filter(|other| pattern.is_in(&other.value)).count() > 0
        })
        .await
    }
}

/// The labels that a person or an organization goes by: a person's identifiers and display name, or
/// an organization's name.
fn labels(state: &State, holder: Id) -> Vec<Label> {
    let identifiers = state.referrers::<Identifier>(holder);
    // Someone who is known only by an address is displayed as that address, which is not a name.
    let named_person = state.get::<Person>(holder).filter(|person| {
        !identifiers.iter().any(|identifier| {
            identifier.label.kind != IdentifierKind::Name
                && identifier.label.value.contains(&person.display_name)
        })
    });
    let display_name = named_person.and_then(|person| {
        normalise::label(IdentifierKind::Name, &person.display_name, None, None).ok()
    });
    let organization = state.get::<Organization>(holder);
    // An address or a number that has an end date may belong to someone else after it.
    let is_still_theirs = |identifier: &Entry<Identifier>| {
        let is_given_up = identifier.label.kind.is_contact() && identifier.period.to.is_some();
        identifier.status == Status::Active && !is_given_up
    };
    identifiers
        .into_iter()
        .filter(is_still_theirs)
        .map(|identifier| identifier.label.clone())
        .chain(display_name)
        .chain(organization.map(|organization| organization.name.clone()))
        .collect()
}

//! What the cards that are stored together say about each other.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::{
    Id,
    draft::Draft,
    identity::{Likeness, Name},
    imports::commands::{ImportedItem, ItemKind},
    limits, normalise,
    record::Label,
};

/// The cards among a batch of imported items.
pub struct CardBatch {
    pub(super) import: Id,
    /// The keyed hash of each card's content.
    contents: HashSet<String>,
    /// The normalised addresses and numbers that are on the cards of different people.
    shared: HashSet<String>,
}

impl CardBatch {
    /// Reads the cards among some items, before any of them is stored.
    pub fn new(draft: &Draft, import: Id, items: &[ImportedItem]) -> CardBatch {
        let mut contents = HashSet::new();
        let mut first_holders: HashMap<String, Name> = HashMap::new();
        let mut shared = HashSet::new();
        for item in items {
            let ItemKind::Contact(contact) = &item.kind else { continue };
            contents.insert(draft.context.secret.imported(&item.message.digest).hash);
            let Some(name) = contact.name.as_ref().or(contact.organization.as_ref()) else {
                continue;
            };
            let name = Name::parse(name);
            let values = contact.emails.iter().chain(&contact.phones).take(limits::CARD_VALUES);
            let labels = values.filter_map(|text| normalise::contact(text, draft.state.country()));
            for address in labels.map(|label| label.normalised).unique() {
                let first = first_holders.entry(address.clone()).or_insert_with(|| name.clone());
                if name.likeness(first, draft.state.policy()) == Likeness::Conflicting {
                    shared.insert(address);
                }
            }
        }
        CardBatch { import, contents, shared }
    }

    /// Whether the batch has a card whose content has this keyed hash.
    pub(super) fn has_card(&self, hash: &str) -> bool {
        self.contents.contains(hash)
    }

    /// Whether an address is on the cards of different people, as a household's landline is.
    pub(super) fn is_shared(&self, address: &Label) -> bool {
        self.shared.contains(&address.normalised)
    }
}

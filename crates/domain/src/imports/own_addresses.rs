//! The addresses and names that an import says are the owner's. They are added to the owner when it
//! starts, and taken back if it is undone.

use crate::{
    Id, Refusal, Result,
    dates::Period,
    draft::{Draft, Editable},
    identity::automatic,
    limits, normalise,
    record::{Import, Label, Order, OwnerAddress},
    text::validate,
};

/// Adds an import's addresses and names to the owner, and returns the normalised forms of those
/// that were new.
pub fn add_to_owner(draft: &mut Draft, order: &Order) -> Result<Vec<String>> {
    let mut owner = draft.state.owner().map(Editable::from).ok_or(Refusal::not_found("owner"))?;
    let before = owner.body.clone();
    for address in &order.me {
        let label = normalise::contact(address, before.country.as_deref());
        let label =
            label.ok_or(Refusal::invalid("me", "must be mail addresses or phone numbers"))?;
        if !owner.body.addresses.iter().any(|own| own.label.same_as(&label)) {
            owner.body.addresses.push(OwnerAddress { label, period: Period::default() });
        }
    }
    validate::count("me", owner.body.addresses.len(), 0, limits::IDENTIFIERS)?;
    for name in order.names.iter().filter_map(|name| validate::name("me", name).ok()) {
        if owner.body.names.len() < limits::IDENTIFIERS
            && !owner.body.names.iter().any(|own| own.same_as(&name))
        {
            owner.body.names.push(name);
        }
    }
    // Text messages give numbers without a country code. If the owner has no country, that of their
    // own number is taken.
    let home = owner.body.addresses.iter().find_map(|own| normalise::country_of(&own.label));
    owner.body.country = before.country.clone().or(home);
    if owner.body != before {
        draft.revise(owner.clone());
        automatic::repair_admissions(draft, &owner.body);
    }
    let addresses = owner.body.addresses[before.addresses.len()..].iter().map(|own| &own.label);
    Ok(addresses
        .chain(&owner.body.names[before.names.len()..])
        .map(|label| label.normalised.clone())
        .collect())
}

/// Takes back the addresses and names that an import gave the owner, unless another import that has
/// started gives them too.
pub fn take_from_owner(draft: &mut Draft, id: Id) -> Option<Id> {
    let mut owner = Editable::from(draft.state.owner()?);
    let added = &draft.state.get::<Import>(id)?.body.added;
    let others = draft.state.keyed::<Import>(Import::started_key());
    let orders = others.iter().filter(|other| other.id() != id).map(|other| &other.body.order);
    let shared: Vec<String> = orders
        .flat_map(|order| order.me.iter().chain(&order.names))
        .map(|text| normalise::name(text))
        .collect();
    let stays = |label: &Label| {
        !added.contains(&label.normalised) || shared.contains(&normalise::name(&label.value))
    };
    let before = owner.body.clone();
    owner.body.addresses.retain(|own| stays(&own.label));
    owner.body.names.retain(stays);
    (owner.body != before).then(|| draft.revise(owner))
}

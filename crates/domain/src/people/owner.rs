//! Changing the owner's own names, addresses, time zone and country.

use super::commands::{NewOwnerAddress, OwnerChange};
use crate::{
    Id, Refusal, Result,
    dates::{Period, Zone},
    draft::{Draft, Editable},
    identity::automatic,
    limits, normalise,
    record::{IdentifierKind, OwnerAddress},
    text::validate,
};

/// Applies a change to the owner's record. If it gives addresses, people who turn out to be the
/// owner leave the directory.
pub fn update(draft: &mut Draft, change: &OwnerChange) -> Result<Id> {
    draft.require_owner("Authorization")?;
    let visible = draft.state.owner().filter(|owner| draft.view().shows(owner.revision));
    let mut owner = visible.map(Editable::from).ok_or_else(|| Refusal::not_found("owner"))?;
    if let Some(revision) = change.expected_revision {
        owner = owner.expecting(revision)?;
    }
    owner.sensitivity = draft.reclassify(owner.sensitivity, change.sensitivity)?;
    if let Some(timezone) = &change.timezone {
        Zone::parse(timezone.as_deref())?;
        owner.body.timezone = timezone.clone();
    }
    if let Some(country) = &change.country {
        country.as_deref().map(normalise::country).transpose()?;
        owner.body.country = country.as_deref().map(str::to_ascii_uppercase);
    }
    if let Some(names) = &change.names {
        validate::count("names", names.len(), 0, limits::IDENTIFIERS)?;
        let checked = names
            .iter()
            .enumerate()
            .map(|(at, name)| validate::name(&format!("names[{at}]"), name));
        owner.body.names = checked.collect::<Result<_>>()?;
    }
    if let Some(addresses) = &change.addresses {
        validate::count("addresses", addresses.len(), 0, limits::IDENTIFIERS)?;
        let country = owner.body.country.as_deref();
        owner.body.addresses =
            validate::each("addresses", addresses, |new| checked_address(new, country))?;
    }
    let id = draft.revise(owner.clone());
    if change.addresses.is_some() {
        automatic::repair_admissions(draft, &owner.body);
    }
    Ok(id)
}

fn checked_address(new: &NewOwnerAddress, country: Option<&str>) -> Result<OwnerAddress> {
    let kind = new.kind.unwrap_or(IdentifierKind::Email);
    if !kind.is_contact() {
        return Err(Refusal::invalid("kind", "must be email, phone or handle"));
    }
    let from = new.valid_from.as_deref();
    let to = new.valid_to.as_deref();
    Ok(OwnerAddress {
        label: validate::label(kind, &new.value, new.namespace.as_deref(), country)?,
        period: Period::parse(from, to, new.timezone.as_deref())?,
    })
}

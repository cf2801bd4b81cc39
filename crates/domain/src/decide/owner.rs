//! Changing the owner's own names, addresses, time zone and country.

use super::{
    draft::{Draft, Held},
    identity::automatic,
    text,
};
use crate::{
    Id, Refusal, Result,
    command::{NewOwnerAddress, OwnerChange},
    dates::{Period, Zone},
    limits, normalise,
    record::{IdentifierKind, OwnerAddress},
};

pub fn update(draft: &mut Draft, change: &OwnerChange) -> Result<Id> {
    draft.require_owner("Authorization")?;
    let visible = draft.state.owner().filter(|owner| draft.view().shows(owner.revision));
    let mut owner = visible.map(Held::from).ok_or_else(|| Refusal::not_found("owner"))?;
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
        text::count("names", names.len(), 0, limits::IDENTIFIERS)?;
        let checked =
            names.iter().enumerate().map(|(at, n)| text::name(&format!("names[{at}]"), n));
        owner.body.names = checked.collect::<Result<_>>()?;
    }
    if let Some(addresses) = &change.addresses {
        text::count("addresses", addresses.len(), 0, limits::IDENTIFIERS)?;
        let country = owner.body.country.as_deref();
        owner.body.addresses = text::each("addresses", addresses, |new| address(new, country))?;
    }
    let id = draft.revise(owner.clone());
    if change.addresses.is_some() {
        automatic::repair_admissions(draft, &owner.body);
    }
    Ok(id)
}

fn address(new: &NewOwnerAddress, country: Option<&str>) -> Result<OwnerAddress> {
    let kind = new.kind.unwrap_or(IdentifierKind::Email);
    if !kind.is_contact() {
        return Err(Refusal::invalid("kind", "must be email, phone or handle"));
    }
    let from = new.valid_from.as_deref();
    let to = new.valid_to.as_deref();
    Ok(OwnerAddress {
        label: text::label(kind, &new.value, new.namespace.as_deref(), country)?,
        period: Period::parse(from, to, new.timezone.as_deref())?,
    })
}

//! Creating, renaming and retracting organizations.

use super::{draft::Draft, text};
use crate::{
    ActorKind, Id, Refusal, Result, Sensitivity,
    command::{NewOrganization, OrganizationChange, Ref},
    normalise,
    record::{Organization, Status},
};

pub fn create(draft: &mut Draft, new: &NewOrganization) -> Result<Id> {
    let sensitivity = draft.classify(new.sensitivity)?;
    let id = draft.mint();
    let organization = named(draft, id, &new.name, sensitivity)?;
    Ok(draft.create(id, sensitivity, organization))
}

pub fn update(draft: &mut Draft, id: Ref, change: &OrganizationChange) -> Result<Id> {
    let mut held = draft.find::<Organization>("id", id)?.expecting(change.expected_revision)?;
    if change.name.is_none() && change.status.is_none() && change.sensitivity.is_none() {
        return Err(Refusal::invalid("body", "must hold `name`, `status` or `sensitivity`"));
    }
    if held.by == ActorKind::Owner {
        draft.require_owner("id")?;
    }
    held.sensitivity = draft.reclassify(held.sensitivity, change.sensitivity)?;
    let status = change.status.unwrap_or(held.body.status);
    if let Some(name) = &change.name {
        held.body = named(draft, held.id, name, held.sensitivity)?;
    }
    held.body.status = status;
    Ok(draft.revise(held))
}

fn named(draft: &mut Draft, id: Id, name: &str, sensitivity: Sensitivity) -> Result<Organization> {
    let name = text::name("name", name)?;
    let source = Some(draft.direct_source(vec![id], &name.value, sensitivity));
    Ok(Organization { terms: normalise::terms(&name), name, status: Status::Active, source })
}

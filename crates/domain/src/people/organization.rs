//! Creating, renaming and retracting organizations.

use super::commands::{NewOrganization, OrganizationChange};
use crate::{
    ActorKind, Id, Refusal, Result, Sensitivity,
    draft::{Draft, references::Ref},
    normalise,
    record::{Organization, Status},
    text::validate,
};

/// Adds an organization. Another one of the same name is allowed.
pub fn create(draft: &mut Draft, new: &NewOrganization) -> Result<Id> {
    let sensitivity = draft.classify(new.sensitivity)?;
    let id = draft.mint();
    let organization = with_name(draft, id, &new.name, sensitivity)?;
    Ok(draft.create(id, sensitivity, organization))
}

/// Applies a change to an organization. Only the owner may change one that the owner last wrote.
pub fn update(draft: &mut Draft, id: Ref, change: &OrganizationChange) -> Result<Id> {
    let mut organization =
        draft.find::<Organization>("id", id)?.expecting(change.expected_revision)?;
    if change.name.is_none() && change.status.is_none() && change.sensitivity.is_none() {
        return Err(Refusal::invalid("body", "must hold `name`, `status` or `sensitivity`"));
    }
    if organization.by == ActorKind::Owner {
        draft.require_owner("id")?;
    }
    organization.sensitivity = draft.reclassify(organization.sensitivity, change.sensitivity)?;
    if let Some(name) = &change.name {
        let renamed = with_name(draft, organization.id, name, organization.sensitivity)?;
        organization.body.name = renamed.name;
        organization.body.terms = renamed.terms;
        organization.body.source = renamed.source;
    }
    organization.body.status = change.status.unwrap_or(organization.body.status);
    Ok(draft.revise(organization))
}

/// Builds an active organization, and stores the name that was given as its source.
fn with_name(
    draft: &mut Draft,
    id: Id,
    name: &str,
    sensitivity: Sensitivity,
) -> Result<Organization> {
    let name = validate::name("name", name)?;
    let source = Some(draft.direct_source(vec![id], &name.value, sensitivity));
    Ok(Organization { terms: normalise::terms(&name), name, status: Status::Active, source })
}

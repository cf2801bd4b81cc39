//! The requests that write people, organizations and the owner.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    Id, Sensitivity,
    draft::fields::{Patch, patch},
    record::{IdentifierKind, Status, Verification},
};

// A request to add a person to the directory.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPerson {
    #[schema(min_length = 1, max_length = 200)]
    pub display_name: String,
    #[serde(default)]
    #[schema(max_items = 100)]
    pub identifiers: Vec<NewIdentifier>,
    pub sensitivity: Option<Sensitivity>,
}

// A name, address, number or handle to give to a person.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewIdentifier {
    pub kind: IdentifierKind,
    #[schema(min_length = 1, max_length = 320)]
    pub value: String,
    /// The service that a handle belongs to.
    pub namespace: Option<String>,
    /// Where a national phone number is dialled; the owner's country by default.
    pub country: Option<String>,
    pub valid_from: Option<String>,
    pub valid_to: Option<String>,
    pub timezone: Option<String>,
    /// `owner_confirmed` from the owner, and `stated` from an agent, by default.
    pub verification: Option<Verification>,
    pub sensitivity: Option<Sensitivity>,
}

/// `expected_revision` and at least one change.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PersonChange {
    pub expected_revision: u32,
    pub display_name: Option<String>,
    pub pinned: Option<bool>,
    /// `true` makes a provisional person active, and `false` takes that back.
    pub confirm: Option<bool>,
    pub add_identifier: Option<NewIdentifier>,
    /// The identifier was theirs, until `valid_to`.
    pub end_identifier: Option<EndIdentifier>,
    /// The identifier was never theirs.
    pub retract_identifier: Option<RetractIdentifier>,
    pub reclassify_identifier: Option<ReclassifyIdentifier>,
    pub sensitivity: Option<Sensitivity>,
}

// Says that an identifier stopped being the person's.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EndIdentifier {
    pub id: Id,
    /// Now, if absent. `null` takes an earlier end back.
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub valid_to: Patch<String>,
}

// Says that an identifier was never the person's.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RetractIdentifier {
    pub id: Id,
}

// Changes how private one identifier is.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReclassifyIdentifier {
    pub id: Id,
    pub sensitivity: Sensitivity,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOrganization {
    #[schema(min_length = 1, max_length = 200)]
    pub name: String,
    pub sensitivity: Option<Sensitivity>,
}

// A request to rename, retract, reinstate or reclassify an organization.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OrganizationChange {
    pub expected_revision: u32,
    pub name: Option<String>,
    pub status: Option<Status>,
    pub sensitivity: Option<Sensitivity>,
}

/// A list that is given replaces the stored one.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnerChange {
    pub expected_revision: Option<u32>,
    pub names: Option<Vec<String>>,
    pub addresses: Option<Vec<NewOwnerAddress>>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub timezone: Patch<String>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub country: Patch<String>,
    pub sensitivity: Option<Sensitivity>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOwnerAddress {
    /// `email` by default; also `phone` or `handle`.
    pub kind: Option<IdentifierKind>,
    pub value: String,
    pub namespace: Option<String>,
    pub valid_from: Option<String>,
    pub valid_to: Option<String>,
    pub timezone: Option<String>,
}

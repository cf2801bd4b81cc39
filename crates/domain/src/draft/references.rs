//! How a request refers to records and parties, and how those references are looked up. A record
//! that the caller may not see is refused as if it did not exist.

use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;

use super::{Draft, Editable};
use crate::{
    Id, Refusal, Result,
    record::{Body, Mention, Organization, Party, Person, Status},
};

vocabulary! {
    pub enum EndpointKind { Owner, Agent, Person, Organization, Mention }
}

// One of the parties of a claim, as a request names it.
#[derive(Clone, Debug, PartialEq, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EndpointRef {
    pub kind: EndpointKind,
    /// Needed for a person, an organization or a mention.
    pub id: Option<Ref>,
    /// Ignored, so that an endpoint from a reply can be sent back as it is.
    pub label: Option<String>,
}

/// A record's id or, inside a batch, `$N` for the record that write number N (from 0) returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ToSchema)]
#[schema(value_type = String)]
pub struct Ref(pub Target);

/// What a [`Ref`] points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Id(Id),
    /// The record that the write with this index in the same batch returned.
    Earlier(usize),
}

impl From<Id> for Ref {
    fn from(id: Id) -> Ref {
        Ref(Target::Id(id))
    }
}

impl<'de> Deserialize<'de> for Ref {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let target = match text.strip_prefix('$') {
            Some(index) => index.parse().ok().map(Target::Earlier),
            None => text.parse().ok().map(Target::Id),
        };
        target.map(Ref).ok_or_else(|| serde::de::Error::custom("must be a UUID"))
    }
}

impl Draft<'_> {
    /// Returns the id that a reference stands for, without checking that the record exists.
    pub fn id(&self, field: &str, reference: Ref) -> Result<Id> {
        match reference.0 {
            Target::Id(id) => Ok(id),
            Target::Earlier(index) => {
                (self.earlier.get(index).copied().flatten()).ok_or_else(|| {
                    Refusal::invalid(field, "must refer to an earlier write of a batch")
                })
            }
        }
    }

    /// Returns a copy of the visible record of the type `T` that `field` refers to.
    pub fn find<T: Body>(&self, field: &str, reference: impl Into<Ref>) -> Result<Editable<T>> {
        let id = self.id(field, reference.into())?;
        self.view().get(id).map(Editable::from).ok_or_else(|| Refusal::not_found(field))
    }

    /// Returns the id of a visible person. It is not replaced by their survivor's if they are
    /// merged, so that what is written about them goes back to them if the merge is undone.
    pub fn person(&self, field: &str, reference: impl Into<Ref>) -> Result<Id> {
        Ok(self.find::<Person>(field, reference)?.id)
    }

    /// Returns a visible mention as a party. The person whom it is resolved to must be visible too.
    pub fn mention(&self, field: &str, reference: Ref) -> Result<Party> {
        let mention = self.find::<Mention>(field, reference)?;
        mention.body.resolution.person.map(|person| self.person(field, person)).transpose()?;
        Ok(Party::Mention { mention: mention.id, person: mention.body.resolution.person })
    }

    /// Returns the party that an endpoint names.
    pub fn party(&self, field: &str, endpoint: &EndpointRef) -> Result<Party> {
        let id = endpoint.id.ok_or_else(|| Refusal::required("id"));
        let party = match endpoint.kind {
            EndpointKind::Owner | EndpointKind::Agent if id.is_ok() => {
                Err(Refusal::invalid("id", "must be left out for the owner or the agent"))
            }
            EndpointKind::Owner => Ok(Party::Owner),
            EndpointKind::Agent => Ok(Party::Agent),
            EndpointKind::Person => id.and_then(|id| self.person("id", id)).map(Party::Person),
            EndpointKind::Organization => id.and_then(|id| self.organization(id)),
            EndpointKind::Mention => id.and_then(|id| self.mention("id", id)),
        };
        party.map_err(|refusal| refusal.within(field))
    }

    /// Returns a visible organization as a party, unless it is retracted.
    fn organization(&self, reference: Ref) -> Result<Party> {
        let organization = self.find::<Organization>("id", reference)?;
        match organization.body.status {
            Status::Active => Ok(Party::Organization(organization.id)),
            Status::Retracted => Err(Refusal::conflict("id", "retracted", "reinstate it first")),
        }
    }
}

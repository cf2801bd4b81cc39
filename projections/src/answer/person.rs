//! People, identifiers, organizations and the owner.

use kith_domain::{
    Entry, Id, Sensitivity,
    dates::Holds,
    record::{self, IdentifierKind, Standing, Status, Verification},
    vocabulary,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Renderer, date};

vocabulary! {
    pub enum PersonState { Provisional, Active, Merged }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Person {
    pub id: Id,
    pub revision: u32,
    pub display_name: String,
    pub state: PersonState,
    pub pinned: bool,
    pub merged_into: Option<Id>,
    pub sensitivity: Sensitivity,
    /// Where the display name came from.
    pub source_id: Option<Id>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct IdentifiedPerson {
    #[serde(flatten)]
    pub person: Person,
    /// Ended ones included; `holds` tells them apart.
    pub identifiers: Vec<Identifier>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Identifier {
    pub id: Id,
    pub revision: u32,
    pub kind: IdentifierKind,
    pub value: String,
    pub namespace: Option<String>,
    pub valid_from: Option<String>,
    pub valid_to: Option<String>,
    pub timezone: Option<String>,
    pub holds: Holds,
    pub status: Status,
    pub verification: Verification,
    pub sensitivity: Sensitivity,
    pub source_id: Option<Id>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Organization {
    pub id: Id,
    pub revision: u32,
    pub name: String,
    pub status: Status,
    pub sensitivity: Sensitivity,
    pub source_id: Option<Id>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Owner {
    pub revision: u32,
    pub names: Vec<String>,
    pub addresses: Vec<OwnerAddress>,
    pub timezone: Option<String>,
    pub country: Option<String>,
    pub sensitivity: Sensitivity,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OwnerAddress {
    pub kind: IdentifierKind,
    pub value: String,
    pub namespace: Option<String>,
    pub valid_from: Option<String>,
    pub valid_to: Option<String>,
    pub timezone: Option<String>,
}

impl Renderer<'_> {
    pub fn person(&self, id: Id) -> Option<Person> {
        let person = self.view.get::<record::Person>(id)?;
        let merged_into = Some(self.view.survivor(id)).filter(|survivor| *survivor != id);
        Some(Person {
            id,
            revision: person.revision.number,
            display_name: person.display_name.clone(),
            state: match person.standing {
                _ if merged_into.is_some() => PersonState::Merged,
                Standing::Active => PersonState::Active,
                Standing::Provisional | Standing::Dismissed => PersonState::Provisional,
            },
            pinned: person.pinned,
            merged_into,
            sensitivity: person.revision.level,
            source_id: person.source.or(person.seen_in).filter(|_| self.links_to_sources()),
        })
    }

    /// A person with the identifiers of everyone merged with them.
    pub fn identified_person(&self, id: Id) -> Option<IdentifiedPerson> {
        let members = self.view.cluster(id).into_iter();
        let held = members.flat_map(|member| self.view.state.referrers(member));
        let identifiers = held.filter_map(|entry| self.identifier(entry));
        let identifiers = identifiers.filter(|held| held.status == Status::Active).collect();
        Some(IdentifiedPerson { identifiers, person: self.person(id)? })
    }

    pub fn identifier(&self, entry: Entry<record::Identifier>) -> Option<Identifier> {
        self.view.shows(entry.revision).then(|| Identifier {
            id: entry.id(),
            revision: entry.revision.number,
            kind: entry.label.kind,
            value: entry.label.value.clone(),
            namespace: entry.label.namespace.clone(),
            valid_from: date(&entry.period.from),
            valid_to: date(&entry.period.to),
            timezone: entry.period.timezone.clone(),
            holds: match entry.status {
                Status::Active => entry.period.holds(self.as_of, entry.evidence_at),
                Status::Retracted => Holds::No,
            },
            status: entry.status,
            verification: entry.verification,
            sensitivity: entry.revision.level,
            source_id: entry.source.or(entry.seen_in).filter(|_| self.links_to_sources()),
        })
    }

    pub fn organization(&self, id: Id) -> Option<Organization> {
        self.view.get::<record::Organization>(id).map(|entry| Organization {
            id,
            revision: entry.revision.number,
            name: entry.name.value.clone(),
            status: entry.status,
            sensitivity: entry.revision.level,
            source_id: entry.source.filter(|_| self.links_to_sources()),
        })
    }

    pub fn owner(&self) -> Option<Owner> {
        let owner = self.view.state.owner().filter(|owner| self.view.shows(owner.revision))?;
        let address = |address: &record::OwnerAddress| OwnerAddress {
            kind: address.label.kind,
            value: address.label.value.clone(),
            namespace: address.label.namespace.clone(),
            valid_from: date(&address.period.from),
            valid_to: date(&address.period.to),
            timezone: address.period.timezone.clone(),
        };
        Some(Owner {
            revision: owner.revision.number,
            names: owner.names.iter().map(|name| name.value.clone()).collect(),
            addresses: owner.addresses.iter().map(address).collect(),
            timezone: owner.timezone.clone(),
            country: owner.country.clone(),
            sensitivity: owner.revision.level,
        })
    }
}

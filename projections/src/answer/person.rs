//! Rendering people, their identifiers, organizations and the owner.

use kith_domain::{
    Entry, Id, Sensitivity,
    dates::Holds,
    record::{self, IdentifierKind, Standing, Status, Verification},
    vocabulary,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Renderer, date_text};

// The state of an entry of the directory: not yet confirmed, confirmed, or merged into another.
vocabulary! {
    pub enum PersonState { Provisional, Active, Merged }
}

// An entry of the directory.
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

// A person with their names and addresses.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct IdentifiedPerson {
    #[serde(flatten)]
    pub person: Person,
    /// Ended ones included; `holds` tells them apart.
    pub identifiers: Vec<Identifier>,
}

// A name, role, address, number or handle that a person has or had.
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

// A company or other body that people can be related to.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Organization {
    pub id: Id,
    pub revision: u32,
    pub name: String,
    pub status: Status,
    pub sensitivity: Sensitivity,
    pub source_id: Option<Id>,
}

// The person whose memory this is. The owner is not an entry of the directory.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Owner {
    pub revision: u32,
    pub names: Vec<String>,
    pub addresses: Vec<OwnerAddress>,
    pub timezone: Option<String>,
    pub country: Option<String>,
    pub sensitivity: Sensitivity,
}

// An address, number or handle by which the owner is recognised in messages.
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
    /// Renders a person. Someone who is merged is rendered under their own id and name, with
    /// `merged_into` pointing to the survivor.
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

    /// Renders a person with the identifiers of every visible member of their cluster, except for
    /// the retracted ones.
    pub fn identified_person(&self, id: Id) -> Option<IdentifiedPerson> {
        let members = self.view.cluster(id).into_iter();
        let entries = members.flat_map(|member| self.view.state.referrers(member));
        let identifiers = entries.filter_map(|entry| self.identifier(entry));
        let identifiers =
            identifiers.filter(|identifier| identifier.status == Status::Active).collect();
        Some(IdentifiedPerson { identifiers, person: self.person(id)? })
    }

    /// Renders any revision of an identifier, past or current.
    pub fn identifier(&self, entry: Entry<record::Identifier>) -> Option<Identifier> {
        self.view.shows(entry.revision).then(|| Identifier {
            id: entry.id(),
            revision: entry.revision.number,
            kind: entry.label.kind,
            value: entry.label.value.clone(),
            namespace: entry.label.namespace.clone(),
            valid_from: date_text(&entry.period.from),
            valid_to: date_text(&entry.period.to),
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

    /// Renders an organization, even a retracted one.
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

    /// Renders the owner's own names, addresses and settings.
    pub fn owner(&self) -> Option<Owner> {
        let owner = self.view.state.owner().filter(|owner| self.view.shows(owner.revision))?;
        let address = |address: &record::OwnerAddress| OwnerAddress {
            kind: address.label.kind,
            value: address.label.value.clone(),
            namespace: address.label.namespace.clone(),
            valid_from: date_text(&address.period.from),
            valid_to: date_text(&address.period.to),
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

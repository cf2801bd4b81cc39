//! Exporting all that is stored about one person, as when they ask for a copy of their data.

use kith_domain::{ActorKind, Id, Kind, Position, Record, Refusal, Sensitivity};
use kith_projections::answer::IdentifiedPerson;
use serde::Serialize;

use super::Erasures;
use crate::Result;

/// A person, with all that is stored about them.
#[derive(Debug, Serialize)]
pub struct PersonExport {
    /// The head of the log when the export was made.
    pub position: Position,
    pub person: IdentifiedPerson,
    /// Every revision that is about them, in the order of the log.
    pub records: Vec<Held>,
}

/// One revision of a record, with its content exactly as the log holds it.
#[derive(Debug, Serialize)]
pub struct Held {
    pub kind: Kind,
    pub id: Id,
    pub revision: u32,
    pub position: Position,
    pub recorded_at: String,
    pub actor: ActorKind,
    pub sensitivity: Sensitivity,
    pub content: Record,
}

impl Erasures {
    /// Exports a person and everyone who was merged with them. It is for the operator, so no ceiling
    /// applies.
    pub async fn export_person(&self, space: Id, id: Id) -> Result<PersonExport> {
        let mut reader = self.store.system_reader(space).await?;
        let (person, merged_ids) = reader
            .resolve(|renderer| (renderer.identified_person(id), renderer.view.members(id)))
            .await?;
        let person = person.ok_or(Refusal::not_found("id"))?;
        let nodes = reader.holdings(&merged_ids).await?;
        let records = reader.contents(&nodes).await?.into_iter().map(|revision| Held {
            kind: revision.kind(),
            id: revision.id,
            revision: revision.number,
            position: revision.position,
            recorded_at: revision.recorded_at.to_string(),
            actor: revision.by,
            sensitivity: revision.level,
            content: revision.record.clone(),
        });
        Ok(PersonExport { position: reader.cut.position, person, records: records.collect() })
    }
}

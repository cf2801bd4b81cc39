//! Showing what is held: all of it about one person, and all that a preview would erase.

use kith_domain::{ActorKind, Id, Kind, Position, Record, Refusal, Scope, Sensitivity};
use kith_log::{erasure::Staged, read};
use kith_projections::{Page, Place, answer::IdentifiedPerson};
use serde::Serialize;
use utoipa::ToSchema;

use super::Erasures;
use crate::{Answer, Caller, Listing, Paged, Result};

#[derive(Debug, Serialize)]
pub struct PersonExport {
    pub position: Position,
    pub person: IdentifiedPerson,
    /// Every revision held about them, in log order and as stored.
    pub records: Vec<Held>,
}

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

/// One revision that a preview would erase.
#[derive(Debug, Serialize, ToSchema)]
pub struct Doomed {
    pub kind: Kind,
    pub id: Id,
    pub revision: u32,
    /// Its own words, if it has any.
    pub text: Option<String>,
}

fn words(record: &Record) -> Option<String> {
    Some(match record {
        Record::Person(person) => person.display_name.clone(),
        Record::Identifier(identifier) => identifier.label.value.clone(),
        Record::Organization(organization) => organization.name.value.clone(),
        Record::Assertion(assertion) => assertion.words(),
        Record::Summary(summary) => summary.text.clone(),
        Record::Mention(mention) => mention.label.value.clone(),
        _ => return None,
    })
}

impl Erasures {
    /// For the operator: no ceiling applies.
    pub async fn export_person(&self, space: Id, id: Id) -> Result<PersonExport> {
        let mut reader = self.store.system_reader(space).await?;
        let (person, members) = reader
            .resolve(|renderer| (renderer.identified_person(id), renderer.view.members(id)))
            .await?;
        let person = person.ok_or(Refusal::not_found("id"))?;
        let nodes = reader.holdings(&members).await?;
        let held = reader.contents(&nodes).await?.into_iter().map(|revision| Held {
            kind: revision.kind(),
            id: revision.id,
            revision: revision.number,
            position: revision.position,
            recorded_at: revision.recorded_at.to_string(),
            actor: revision.by,
            sensitivity: revision.level,
            content: revision.record.clone(),
        });
        Ok(PersonExport { position: reader.cut.position, person, records: held.collect() })
    }

    /// The revisions that a preview would erase and that the caller may see, newest first.
    pub async fn doomed(
        &self,
        caller: &Caller,
        listing: &Listing,
        erasure: Id,
    ) -> Result<Answer<Paged<Doomed>>> {
        let mut open =
            self.store.open_page(caller, Scope::PeopleRead, listing, &("doomed", erasure)).await?;
        open.reader
            .resolve(|renderer| renderer.operation(erasure))
            .await?
            .ok_or(Refusal::not_found("id"))?;
        let staged = Staged { space: caller.space, erasure };
        let limit = open.paging.limit;
        let mut below = Position(open.paging.after.unwrap_or(Place::TOP).rank);
        let mut found = Vec::new();
        while found.len() <= limit {
            let positions = staged.below(&mut open.reader.tx, below, limit + 1).await?;
            let Some(lowest) = positions.last() else { break };
            below = *lowest;
            let events = read::at(&mut open.reader.tx, caller.space, &positions).await?;
            let past: Vec<_> =
                events.iter().filter_map(|event| event.revision().ok().flatten()).collect();
            let visible = open.reader.resolve(|renderer| {
                let shown = past.iter().filter(|revision| renderer.lists_for_erasure(revision));
                let item = |revision: &kith_domain::Revision| {
                    let id = revision.id;
                    let kind = revision.kind();
                    let text = words(&revision.record);
                    (
                        Place { rank: revision.position.0, id },
                        Doomed { kind, id, revision: revision.number, text },
                    )
                };
                shown.map(item).collect::<Vec<_>>()
            });
            found.extend(visible.await?);
        }
        Ok(open.finish(Page::of(found, limit)))
    }
}

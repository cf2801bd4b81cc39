//! Listing the revisions that a preview would erase, so that the owner can check them before applying it.

use kith_domain::{Id, Kind, Position, Record, Refusal, Revision, Scope};
use kith_log::{erasure::Staged, read};
use kith_projections::{Page, Place};
use serde::Serialize;
use utoipa::ToSchema;

use super::Erasures;
use crate::{Answer, Caller, Listing, Paged, Result};

/// One revision that a preview would erase.
#[derive(Debug, Serialize, ToSchema)]
pub struct Doomed {
    pub kind: Kind,
    pub id: Id,
    pub revision: u32,
    /// Its own words, if it has any.
    pub text: Option<String>,
}

impl Erasures {
    /// Lists the revisions that a preview would erase and that the caller may see, newest first.
    pub async fn doomed(
        &self,
        caller: &Caller,
        listing: &Listing,
        erasure: Id,
    ) -> Result<Answer<Paged<Doomed>>> {
        let mut page =
            self.store.open_page(caller, Scope::PeopleRead, listing, &("doomed", erasure)).await?;
        let reader = &mut page.reader;
        if reader.resolve(|renderer| renderer.operation(erasure)).await?.is_none() {
            return Err(Refusal::not_found("id").into());
        }
        let staged = Staged { space: caller.space, erasure };
        let limit = page.paging.limit;
        let mut below = Position(page.paging.after.unwrap_or(Place::TOP).rank);
        let mut items = Vec::new();
        // One item more than the limit shows that there is a next page.
        while items.len() <= limit {
            let positions = staged.below(&mut reader.tx, below, limit + 1).await?;
            let Some(lowest) = positions.last() else { break };
            below = *lowest;
            let events = read::at(&mut reader.tx, caller.space, &positions).await?;
            let revisions: Vec<_> =
                events.iter().filter_map(|event| event.revision().ok().flatten()).collect();
            let visible = reader.resolve(|renderer| {
                let all = revisions.iter();
                let shown = all.filter(|revision| renderer.lists_for_erasure(revision));
                shown.map(|revision| (place_of(revision), item_of(revision))).collect::<Vec<_>>()
            });
            items.extend(visible.await?);
        }
        Ok(page.finish(Page::of(items, limit)))
    }
}

fn place_of(revision: &Revision) -> Place {
    Place { rank: revision.position.0, id: revision.id }
}

fn item_of(revision: &Revision) -> Doomed {
    let text = text_of(&revision.record);
    Doomed { kind: revision.kind(), id: revision.id, revision: revision.number, text }
}

/// The words by which the owner can recognise a record, such as a person's name or a fact's statement.
fn text_of(record: &Record) -> Option<String> {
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

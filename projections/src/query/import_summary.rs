//! Finding who joined the directory through an import.

use kith_domain::{
    Id, Instant, Kind, limits,
    record::{self, Delivery, Stage},
};
use kith_log::Result;

use crate::{
    Reader,
    answer::{ImportSummary, Person, Renderer},
    schema::LIVE,
};

/// How many of the people who joined are named in a summary.
const PEOPLE_NAMED: usize = 5;

impl Reader {
    /// Sums up an import, or returns `None` if it is not complete.
    pub async fn import_summary(&mut self, import: Id) -> Result<Option<ImportSummary>> {
        let completed_at = self.resolve(|renderer| {
            let stored = renderer.view.get::<record::Import>(import)?;
            (stored.stage == Stage::Completed).then_some(stored.revision.recorded_at)
        });
        let Some(completed_at) = completed_at.await? else { return Ok(None) };
        let mut people = Vec::new();
        for candidates in
            self.people_made_between(import, completed_at).await?.chunks(limits::BATCH_WRITES)
        {
            let joined = self.resolve(|renderer| {
                let joined = candidates.iter().filter_map(|id| joined_by(renderer, *id, import));
                joined.collect::<Vec<_>>()
            });
            people.extend(joined.await?);
        }
        let possible_duplicates = self.resolve(|renderer| {
            let open = renderer.view.state.keyed::<record::Suggestion>(Kind::Suggestion.key());
            open.iter().filter_map(|pair| renderer.suggestion(pair.id())).count()
        });
        let possible_duplicates = possible_duplicates.await?;
        let joined = people.len();
        people.truncate(PEOPLE_NAMED);
        let question = |person: &Person| format!("What do I know about {}?", person.display_name);
        let first_question = people.first().map(question);
        Ok(Some(ImportSummary { joined, people, possible_duplicates, first_question }))
    }

    /// The people who were made after the record `after` and before a time, oldest first. Ids sort by
    /// the time of their creation, so this reads a range of ids.
    async fn people_made_between(&mut self, after: Id, until: Instant) -> Result<Vec<Id>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT record FROM {LIVE}.person p WHERE {} AND record > {} AND record < {} ORDER BY record",
            sql.visible("p"),
            sql.bind(after.0),
            sql.bind(Id::mint(until, 0, 0).0),
        );
        sql.fetch_ids(&mut self.tx, text).await
    }
}

/// Renders a person if they were first seen in something that an import brought. Someone who has since
/// been merged into another person is left out.
fn joined_by(renderer: &Renderer, id: Id, import: Id) -> Option<Person> {
    let source = renderer.view.get::<record::Person>(id)?.seen_in?;
    let person = renderer.person(id).filter(|person| person.merged_into.is_none());
    let deliveries = renderer.view.state.parts::<Delivery>(source);
    person.filter(|_| deliveries.iter().any(|delivery| delivery.import == import))
}

//! The directory by recent contact.
//!
//! The first pages come from the newest history rows of the whole space: whoever appears among
//! them has no later contact. Only when those run out is each person's latest row looked up.
//! Both ways are exact under both clocks, and need no stored "last contact" to keep in step
//! with corrections, merges and erasures.

use std::collections::HashMap;

use kith_domain::{Id, record::Role};
use kith_log::Result;
use uuid::Uuid;

use super::directory::{DirectoryFilter, Survivors, people};
use crate::{
    Page, Paging, Place, Reader,
    answer::{Person, Renderer},
    schema::LIVE,
    sql::Sql,
};

/// How many of the newest history rows are tried, in turn, before asking about everyone.
const WINDOWS: [i64; 3] = [400, 3_000, 24_000];

/// Rows of `history h` that count as contact by the time asked.
pub(super) fn contact(sql: &mut Sql, reader: &Reader) -> String {
    format!(
        "{} AND h.active AND h.role <> {} AND h.occurred <= {}",
        sql.seen("h"),
        Role::Mentioned as i16,
        sql.arg(reader.cut.as_of.0)
    )
}

impl Reader {
    pub(super) async fn by_recent_contact(
        &mut self,
        filter: &DirectoryFilter,
        among: Option<&[Id]>,
        survivors: &Survivors,
        paging: Paging,
        render: impl Fn(&Renderer, Id) -> Option<Person>,
    ) -> Result<Page<Person>> {
        let unfiltered = among.is_none() && filter.pinned.is_none() && filter.states.is_empty();
        for window in WINDOWS.into_iter().filter(|_| unfiltered) {
            let (latest, floor) = self.newest_contacts(window).await?;
            let mut ranked = rank(latest, survivors, paging);
            // Rows that tie with the oldest one in the window may lie outside it.
            ranked.retain(|place| place.rank > floor);
            if ranked.len() > paging.limit {
                let page = self.fill(&ranked, paging, &render).await?;
                if page.next.is_some() {
                    return Ok(page);
                }
            }
        }
        let members = among.map(|among| survivors.with_members(among));
        let mut ranked = rank(self.last_contacts(members.as_deref()).await?, survivors, paging);
        if !unfiltered {
            let mut sql = self.sql();
            let from = people(&mut sql, among);
            let conditions = filter.conditions(&mut sql);
            let text = format!("SELECT p.record FROM {from} WHERE {conditions}");
            let allowed = sql.fetch::<(Uuid,)>(&mut self.tx, text).await?;
            let allowed: std::collections::HashSet<_> = allowed.into_iter().collect();
            ranked.retain(|place| allowed.contains(&(place.id.0,)));
        }
        self.fill(&ranked, paging, &render).await
    }

    /// Each person's latest contact among the newest rows, and the time of the oldest row.
    async fn newest_contacts(&mut self, window: i64) -> Result<(Vec<(Uuid, i64)>, i64)> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT person, max(occurred), min(occurred) FROM (
                SELECT person, occurred FROM {LIVE}.history h WHERE {}
                ORDER BY occurred DESC LIMIT {}) newest GROUP BY person",
            contact(&mut sql, self),
            sql.arg(window),
        );
        let rows = sql.fetch::<(Uuid, i64, i64)>(&mut self.tx, text).await?;
        let floor = rows.iter().map(|row| row.2).min().unwrap_or(i64::MAX);
        Ok((rows.into_iter().map(|(person, latest, _)| (person, latest)).collect(), floor))
    }

    async fn last_contacts(&mut self, among: Option<&[Id]>) -> Result<Vec<(Uuid, i64)>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT p.record, coalesce((
                SELECT occurred FROM {LIVE}.history h WHERE {} AND h.person = p.record
                ORDER BY occurred DESC, interaction DESC LIMIT 1), {})
             FROM {} WHERE {}",
            contact(&mut sql, self),
            sql.arg(i64::MIN),
            people(&mut sql, among),
            sql.seen("p"),
        );
        sql.fetch(&mut self.tx, text).await
    }

    async fn fill(
        &mut self,
        ranked: &[Place],
        paging: Paging,
        render: &impl Fn(&Renderer, Id) -> Option<Person>,
    ) -> Result<Page<Person>> {
        let mut found = Vec::new();
        for places in ranked.chunks(paging.limit + 1) {
            let placed = |renderer: &Renderer| {
                let people = places.iter().filter_map(|at| Some((*at, render(renderer, at.id)?)));
                people.collect::<Vec<_>>()
            };
            found.extend(self.resolve(placed).await?);
            if found.len() > paging.limit {
                break;
            }
        }
        Ok(Page::of(found, paging.limit))
    }
}

/// Orders people from the latest contact down, crediting a survivor with its members' contacts.
fn rank(contacts: Vec<(Uuid, i64)>, survivors: &Survivors, paging: Paging) -> Vec<Place> {
    let mut latest: HashMap<Id, i64> = HashMap::new();
    for (person, at) in contacts {
        for id in [Id(person), survivors.of(Id(person))] {
            latest.entry(id).and_modify(|known| *known = at.max(*known)).or_insert(at);
        }
    }
    let mut places: Vec<_> = latest.into_iter().map(|(id, rank)| Place { rank, id }).collect();
    places.retain(|place| *place < paging.after.unwrap_or(Place::TOP));
    places.sort_unstable_by(|a, b| b.cmp(a));
    places
}

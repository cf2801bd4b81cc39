//! When, and how often, the owner was in contact with each person.

use std::collections::HashMap;

use kith_domain::{Id, Instant};
use kith_log::Result;
use uuid::Uuid;

use super::{directory::people, recent::contact};
use crate::{Reader, schema::LIVE};

/// A person's contacts are counted no further than this.
const COUNTED: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub person: Id,
    pub is_pinned: bool,
    /// The latest dated interaction in which they took part, and its time.
    pub interaction: Id,
    pub at: Instant,
    pub count: usize,
}

impl Reader {
    /// One entry for each surviving person with a dated interaction, among some people or among all.
    pub async fn contacts(&mut self, among: Option<&[Id]>) -> Result<Vec<Contact>> {
        let survivors = self.survivors().await?;
        let members = among.map(|among| survivors.with_members(among));
        let mut sql = self.sql();
        let text = format!(
            "SELECT p.record, p.pinned, latest.* FROM {}, LATERAL (
                SELECT (array_agg(interaction))[1], max(occurred), count(*) FROM (
                    SELECT interaction, occurred FROM {LIVE}.history h
                    WHERE {} AND h.person = p.record AND h.occurred > {}
                    ORDER BY occurred DESC, interaction DESC LIMIT {COUNTED}) newest
                HAVING count(*) > 0) latest
             WHERE {}",
            people(&mut sql, members.as_deref()),
            contact(&mut sql, self),
            sql.arg(i64::MIN),
            sql.seen("p"),
        );
        let rows = sql.fetch::<(Uuid, bool, Uuid, i64, i64)>(&mut self.tx, text).await?;
        let mut by_person: HashMap<Id, Contact> = HashMap::new();
        for (member, is_pinned, interaction, at, count) in rows {
            let person = survivors.of(Id(member));
            let own = Contact {
                person,
                is_pinned,
                interaction: Id(interaction),
                at: Instant(at),
                count: 0,
            };
            let all = by_person.entry(person).or_insert(own);
            if (own.at, own.interaction) > (all.at, all.interaction) {
                all.at = own.at;
                all.interaction = own.interaction;
            }
            all.is_pinned |= is_pinned;
            all.count += count as usize;
        }
        Ok(by_person.into_values().collect())
    }
}

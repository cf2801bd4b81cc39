//! When, and how often, the owner was in contact with each person.

use std::collections::HashMap;

use kith_domain::{Id, Instant, record::Role};
use kith_log::Result;
use uuid::Uuid;

use super::people::person_rows;
use crate::{Reader, schema::LIVE, sql::Sql};

/// Counting a member's contacts stops at this many, so that a long history is not read whole.
const MAX_COUNTED: usize = 24;

/// A summary of the owner's contact with one person, and with everyone merged into them.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The survivor of the cluster.
    pub person: Id,
    /// Whether any member who has a contact is pinned.
    pub is_pinned: bool,
    /// The latest dated interaction in which they took part.
    pub interaction: Id,
    /// When that interaction took place.
    pub at: Instant,
    /// How many dated interactions they took part in, counting at most 24 for each member.
    pub count: usize,
}

/// The condition that a `history` row with the alias `h` counts as contact. It must be visible, not
/// retracted and no later than `as_of`, and the person must have taken part and not only been
/// mentioned.
pub(super) fn counts_as_contact(sql: &mut Sql, as_of: Instant) -> String {
    format!(
        "{} AND h.active AND h.role <> {} AND h.occurred <= {}",
        sql.visible("h"),
        Role::Mentioned as i16,
        sql.bind(as_of.0)
    )
}

impl Reader {
    /// One entry for each survivor who has a dated contact, in no particular order. If `among` is
    /// given, only those survivors are considered.
    pub async fn contacts(&mut self, among: Option<&[Id]>) -> Result<Vec<Contact>> {
        let survivors = self.survivors().await?;
        let members = among.map(|among| survivors.with_members(among));
        let mut sql = self.sql();
        // For each person, the inner query reads their newest dated contacts, and the one around it
        // reduces them to the first interaction, its time and a count. `HAVING` drops whoever has
        // none.
        let text = format!(
            "SELECT p.record, p.pinned, latest.* FROM {}, LATERAL (
                SELECT (array_agg(interaction))[1], max(occurred), count(*) FROM (
                    SELECT interaction, occurred FROM {LIVE}.history h
                    WHERE {} AND h.person = p.record AND h.occurred > {}
                    ORDER BY occurred DESC, interaction DESC LIMIT {MAX_COUNTED}) newest
                HAVING count(*) > 0) latest
             WHERE {}",
            person_rows(&mut sql, members.as_deref()),
            counts_as_contact(&mut sql, self.cut.as_of),
            sql.bind(i64::MIN),
            sql.visible("p"),
        );
        let rows = sql.fetch::<(Uuid, bool, Uuid, i64, i64)>(&mut self.tx, text).await?;
        let mut by_survivor: HashMap<Id, Contact> = HashMap::new();
        for (member, is_pinned, interaction, at, count) in rows {
            let person = survivors.of(Id(member));
            let interaction = Id(interaction);
            let at = Instant(at);
            let first = Contact { person, is_pinned, interaction, at, count: 0 };
            let total = by_survivor.entry(person).or_insert(first);
            if (at, interaction) > (total.at, total.interaction) {
                total.at = at;
                total.interaction = interaction;
            }
            total.is_pinned |= is_pinned;
            total.count += count as usize;
        }
        Ok(by_survivor.into_values().collect())
    }
}

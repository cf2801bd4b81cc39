//! What the queries about people have in common: following merges, and selecting `person` rows.

use std::collections::{HashMap, HashSet};

use kith_domain::{Id, limits};
use kith_log::Result;
use uuid::Uuid;

use crate::{Reader, schema::LIVE, sql::Sql};

/// One merge that is in force.
struct Merge {
    from: Id,
    to: Id,
    /// Whether the `person` row of `from` is within the caller's ceiling.
    is_visible: bool,
}

/// Maps each merged person to the survivor of their cluster.
#[derive(Default)]
pub(super) struct Survivors(HashMap<Id, Id>);

impl Survivors {
    /// Follows each chain of merges to its end: if A is merged into B, and B into C, both map to C.
    ///
    /// A hidden member is not mapped, so that their search terms and contacts are not credited to
    /// the survivor. A chain still passes through them.
    fn from_merges(merges: &[Merge]) -> Survivors {
        let merged_into: HashMap<Id, Id> =
            merges.iter().map(|merge| (merge.from, merge.to)).collect();
        let survivor = |member| {
            let chain = std::iter::successors(Some(member), |id| merged_into.get(id).copied());
            chain.take(limits::CLUSTER_PEOPLE).last().unwrap_or(member)
        };
        let visible = merges.iter().filter(|merge| merge.is_visible);
        Survivors(visible.map(|merge| (merge.from, survivor(merge.from))).collect())
    }

    /// The survivor of a person's cluster. Someone who is not merged is their own survivor.
    pub fn of(&self, person: Id) -> Id {
        self.0.get(&person).copied().unwrap_or(person)
    }

    /// The given survivors, followed by everyone who is merged into one of them.
    pub fn with_members(&self, people: &[Id]) -> Vec<Id> {
        let survivors: HashSet<_> = people.iter().collect();
        let merged = self.0.iter().filter(|(_, survivor)| survivors.contains(survivor));
        people.iter().chain(merged.map(|(member, _)| member)).copied().collect()
    }
}

/// Writes a `FROM` item with the alias `p`. It is the whole `person` table or, if `among` is given,
/// the latest row at the cutoff of each of those people. The caller must still add
/// [`Sql::visible`] for `p`.
pub(super) fn person_rows(sql: &mut Sql, among: Option<&[Id]>) -> String {
    match among {
        None => format!("{LIVE}.person p"),
        Some(ids) => format!(
            "unnest({}) wanted, LATERAL (SELECT * FROM {LIVE}.person WHERE space = $1
             AND record = wanted AND from_position <= $2 ORDER BY from_position DESC LIMIT 1) p",
            sql.bind_ids(ids)
        ),
    }
}

impl Reader {
    /// The ids of the visible members of a person's cluster, with the survivor first. Returns
    /// `None` if the person is unknown or hidden.
    pub async fn cluster(&mut self, person: Id) -> Result<Option<Vec<Id>>> {
        self.resolve(|renderer| {
            let cluster = renderer.view.cluster(person);
            renderer.person(person).map(|_| cluster)
        })
        .await
    }

    /// Reads all the merges of the space that are in force at the cutoff.
    pub(super) async fn survivors(&mut self) -> Result<Survivors> {
        let sql = self.sql();
        // The third column says whether the merged person has a visible row.
        let text = format!(
            "SELECT source, target, (SELECT true FROM {LIVE}.person p WHERE {} AND p.record = source
                                     ORDER BY from_position DESC LIMIT 1) IS TRUE
             FROM {LIVE}.redirect r WHERE {}",
            sql.visible("p"),
            sql.visible("r"),
        );
        let rows = sql.fetch::<(Uuid, Uuid, bool)>(&mut self.tx, text).await?;
        let merge = |(from, to, is_visible)| Merge { from: Id(from), to: Id(to), is_visible };
        Ok(Survivors::from_merges(&rows.into_iter().map(merge).collect::<Vec<_>>()))
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::fixtures::id;

    /// The survivors after some merges, each given as `(from, to, is_visible)`.
    pub fn survivors(merges: &[(u128, u128, bool)]) -> Survivors {
        let merge = |&(from, to, is_visible)| Merge { from: id(from), to: id(to), is_visible };
        Survivors::from_merges(&merges.iter().map(merge).collect::<Vec<_>>())
    }

    #[track_caller]
    fn check(merges: &[(u128, u128, bool)], person: u128, survivor: u128) {
        assert_eq!(survivors(merges).of(id(person)), id(survivor));
    }

    #[test]
    fn a_chain_of_merges_is_followed_to_its_end() {
        check(&[], 1, 1);
        check(&[(1, 2, true), (2, 3, true)], 1, 3);
        check(&[(1, 2, true), (2, 3, false)], 1, 3);
    }

    #[test]
    fn a_hidden_member_is_not_tied_to_the_survivor() {
        check(&[(1, 2, false)], 1, 1);
        let merges = [(1, 3, true), (2, 3, false), (4, 5, true)];
        assert_eq!(survivors(&merges).with_members(&[id(3)]), [id(3), id(1)]);
    }
}

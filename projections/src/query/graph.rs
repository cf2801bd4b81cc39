//! The dependency index as a graph, across every revision and without content.

use std::{collections::HashMap, sync::Arc};

use itertools::Itertools;
use kith_domain::{
    Id, Kind, Position, Revision, Sensitivity,
    erasure::{Edge, Needle, Node, word_keys},
};
use kith_log::{Result, erasure::Staged};
use uuid::Uuid;

use crate::{Reader, schema::LIVE, sql::Sql};

/// Records asked about in one statement.
pub(super) const AT_ONCE: usize = 10_000;

/// The columns of a [`Node`] in a row `x`.
const NODE: &str = "x.record, x.kind, x.from_position, x.to_position > $2, x.level";

impl Reader {
    /// Runs `select` for the ids, which it finds one at a time in `wanted`.
    async fn edges(
        &mut self,
        ids: &[Id],
        select: impl Fn(&mut Sql) -> String,
    ) -> Result<Vec<Edge>> {
        let mut edges = Vec::new();
        for some in ids.chunks(AT_ONCE) {
            let mut sql = self.sql();
            let text = format!(
                "SELECT hit.* FROM unnest({}) wanted, LATERAL ({}) hit",
                sql.ids(some),
                select(&mut sql)
            );
            let rows = sql.fetch::<(Uuid, i16, i64, bool, i16, Uuid)>(&mut self.tx, text).await?;
            edges.extend(rows.into_iter().filter_map(
                |(record, kind, position, is_latest, level, other)| {
                    let kind = Kind::from_repr(kind)?;
                    let level = Sensitivity::from_rank(level);
                    Some((
                        Node {
                            record: Id(record),
                            kind,
                            position: Position(position),
                            is_latest,
                            level,
                        },
                        Id(other),
                    ))
                },
            ));
        }
        Ok(edges)
    }

    /// Every revision of some records, each with its family.
    pub(super) async fn nodes(&mut self, ids: &[Id]) -> Result<Vec<Edge>> {
        self.edges(ids, |sql| {
            format!("SELECT {NODE}, family FROM {LIVE}.record x WHERE {} AND record = wanted ORDER BY from_position OFFSET 0", sql.seen_ever("x"))
        })
        .await
    }

    /// Every revision that depends on some records, each with the one that it depends on.
    pub(super) async fn dependents(&mut self, ids: &[Id]) -> Result<Vec<Edge>> {
        self.edges(ids, |sql| {
            format!("SELECT {NODE}, target FROM {LIVE}.dependency x WHERE {} AND target = wanted ORDER BY kind, from_position OFFSET 0", sql.seen_ever("x"))
        })
        .await
    }

    /// The same, of one kind.
    pub(super) async fn dependents_of_kind(&mut self, ids: &[Id], kind: Kind) -> Result<Vec<Edge>> {
        self.edges(ids, |sql| {
            format!(
                "SELECT {NODE}, target FROM {LIVE}.dependency x WHERE {} AND target = wanted AND kind = {}
                 ORDER BY from_position OFFSET 0",
                sql.seen_ever("x"),
                kind as i16,
            )
        })
        .await
    }

    /// The records that now depend on each of some records, oldest first, up to a number for each kind.
    pub(super) async fn first_dependents(
        &mut self,
        ids: &[Id],
        limits: &[(Kind, usize)],
    ) -> Result<Vec<Edge>> {
        self.edges(ids, |sql| {
            format!(
                "SELECT first.* FROM unnest({}, {}) allowed(wanted_kind, most), LATERAL (
                     SELECT {NODE}, target FROM {LIVE}.dependency x
                     WHERE {} AND target = wanted AND kind = wanted_kind ORDER BY from_position LIMIT most) first",
                sql.arg(limits.iter().map(|(kind, _)| *kind as i16).collect_vec()),
                sql.arg(limits.iter().map(|(_, most)| *most as i64).collect_vec()),
                sql.seen("x"),
            )
        })
        .await
    }

    /// The latest revisions of what some records have ever depended on, each with its dependent. Targets
    /// that `is_wanted` refuses are not looked up.
    pub(super) async fn targets(
        &mut self,
        ids: &[Id],
        is_wanted: impl Fn(Id) -> bool,
    ) -> Result<Vec<Edge>> {
        let mut dependencies = self
            .edges(ids, |sql| {
                format!(
                    "SELECT {NODE}, target FROM {LIVE}.dependency x WHERE {} AND record = wanted
                     ORDER BY from_position OFFSET 0",
                    sql.seen_ever("x")
                )
            })
            .await?;
        dependencies.retain(|(_, target)| is_wanted(*target));
        let targets = dependencies.iter().map(|(_, target)| *target).sorted().dedup().collect_vec();
        let latest = self
            .edges(&targets, |sql| {
                format!(
                    "SELECT {NODE}, family FROM {LIVE}.record x WHERE {} AND record = wanted
                     ORDER BY from_position DESC LIMIT 1",
                    sql.seen("x")
                )
            })
            .await?;
        let latest: HashMap<Id, Node> =
            latest.into_iter().map(|(node, _)| (node.record, node)).collect();
        let edge = |(dependent, target): Edge| Some((*latest.get(&target)?, dependent.record));
        Ok(dependencies.into_iter().filter_map(edge).collect())
    }

    /// The revisions behind some nodes, in the same order.
    pub async fn contents(&mut self, nodes: &[Node]) -> Result<Vec<Arc<Revision>>> {
        let mut revisions = Vec::new();
        for some in nodes.chunks(AT_ONCE) {
            let places = some.iter().map(|node| (node.record, node.position)).collect();
            revisions.extend(self.revisions_at(places).await?);
        }
        Ok(revisions)
    }

    /// The revisions of some kinds whose text may hold one of the needles, oldest first.
    pub(super) async fn containing(
        &mut self,
        kinds: &[Kind],
        needles: &[Needle],
    ) -> Result<Vec<Node>> {
        let space = self.cut.space;
        let keys = needles.iter().map(|needle| word_keys::of_needle(space, needle).join(" "));
        let keys = keys.unique().collect_vec();
        let found = self.edges(&[Id::NIL], |sql| {
            format!(
                "SELECT found.* FROM (
                     SELECT DISTINCT record, from_position
                     FROM unnest({}) keys, {LIVE}.having_words($1, string_to_array(keys, ' '))
                     WHERE kind = ANY({}) ORDER BY from_position) w,
                 LATERAL (SELECT {NODE}, family FROM {LIVE}.record x
                          WHERE {} AND record = w.record AND from_position = w.from_position LIMIT 1) found",
                sql.arg(keys.clone()),
                sql.arg(kinds.iter().map(|kind| *kind as i16).collect_vec()),
                sql.seen_ever("x"),
            )
        });
        Ok(found.await?.into_iter().map(|(node, _)| node).collect())
    }

    /// How many records of each kind are in force.
    pub async fn census(&mut self) -> Result<Vec<(Kind, usize)>> {
        let sql = self.sql();
        let text = format!(
            "SELECT kind, count(*) FROM {LIVE}.record r WHERE {} GROUP BY kind",
            sql.seen("r")
        );
        let counts = sql.fetch::<(i16, i64)>(&mut self.tx, text).await?;
        Ok(counts
            .into_iter()
            .filter_map(|(kind, count)| Some((Kind::from_repr(kind)?, count as usize)))
            .collect())
    }
}

/// What was written after a plan was made, as far as it bears on the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Since {
    /// Something that the plan dooms was revised, or gained a dependent.
    pub touched: bool,
    /// Another erasure began or went on, which may have taken support from what the plan spares.
    pub erased: bool,
    /// Anything at all was written, besides previews of erasures.
    pub written: bool,
}

/// Looks only at the events in `(after, through]`, so its cost does not grow with the plan.
pub async fn since(
    tx: &mut kith_log::Tx,
    staged: Staged,
    (after, through): (Position, Position),
) -> Result<Since> {
    let text = format!(
        "WITH later AS (SELECT position, record, revision, kind FROM kith.event
                        WHERE space = $1 AND position > $3 AND position <= $4),
              concerned AS (
                SELECT record FROM later WHERE revision > 1
                UNION SELECT d.target FROM later, LATERAL (SELECT target FROM {LIVE}.dependency
                    WHERE space = $1 AND record = later.record AND from_position = later.position OFFSET 0) d)
         SELECT EXISTS (SELECT FROM concerned, LATERAL (
                    SELECT position FROM kith.event WHERE space = $1 AND record = concerned.record
                    ORDER BY revision OFFSET 0) e
                  WHERE (SELECT true FROM kith.doomed WHERE space = $1 AND erasure = $2 AND position = e.position)),
                EXISTS (SELECT FROM later, LATERAL (SELECT FROM {LIVE}.lookup WHERE space = $1
                        AND record = later.record AND from_position = later.position LIMIT 1) l WHERE kind = {erasure}),
                EXISTS (SELECT FROM later WHERE kind < {erasure} AND kind <> {suppression})",
        erasure = Kind::Erasure as i16,
        suppression = Kind::Suppression as i16,
    );
    let query =
        sqlx::query_as(sqlx::AssertSqlSafe(text)).bind(staged.space.0).bind(staged.erasure.0);
    let (touched, erased, written) =
        query.bind(after.0).bind(through.0).fetch_one(tx.connection()).await?;
    Ok(Since { touched, erased, written })
}

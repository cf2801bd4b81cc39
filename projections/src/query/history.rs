//! A person's interactions, newest first, and how much of their history is on record.

use itertools::Itertools;
use kith_domain::{
    Id, Instant,
    record::{Channel, Import, InteractionKind, Role},
};
use kith_log::Result;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Page, Paging, Place, Reader,
    answer::{Covered, Interaction},
    schema::LIVE,
    sql::Sql,
};

const IMPORTS_SHOWN: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct HistoryFilter {
    pub since: Option<Instant>,
    /// Exclusive.
    pub until: Option<Instant>,
    pub kind: Option<InteractionKind>,
    pub channel: Option<Channel>,
    pub role: Option<Role>,
    /// Only the interactions of unknown date, or none of them. By default they come last.
    pub undated: Option<bool>,
    pub include_inactive: bool,
}

/// What is on record. An empty record does not mean that nothing happened.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Coverage {
    pub earliest_recorded: Option<String>,
    pub latest_recorded: Option<String>,
    pub has_undated: bool,
    /// What the latest ten imports have read.
    pub imports: Vec<Covered>,
    pub note: String,
}

impl HistoryFilter {
    /// The inclusive range of `occurred`, in which an unknown date is the lowest value.
    fn span(&self, as_of: Instant) -> (i64, i64) {
        let bounded = self.since.is_some() || self.until.is_some() || self.undated == Some(false);
        let first = self.since.map_or(i64::MIN + i64::from(bounded), |since| since.0);
        let last = self.until.map_or(as_of.0, |until| as_of.0.min(until.0 - 1));
        (first, if self.undated == Some(true) { i64::MIN } else { last })
    }
}

impl Reader {
    /// The ids of a visible person's cluster.
    pub async fn cluster(&mut self, person: Id) -> Result<Option<Vec<Id>>> {
        self.resolve(|renderer| {
            let cluster = renderer.view.cluster(person);
            renderer.person(person).map(|_| cluster)
        })
        .await
    }

    pub async fn history(
        &mut self,
        cluster: &[Id],
        filter: &HistoryFilter,
        paging: Paging,
    ) -> Result<Page<Interaction>> {
        let (first, last) = filter.span(self.cut.as_of);
        let candidates = |sql: &mut Sql, after: Option<Place>, limit: &str| {
            let below = after.unwrap_or(Place::TOP).min(Place { rank: last, id: Id::MAX });
            let conditions = [
                sql.seen("h"),
                sql.and_is("kind", filter.kind.map(|kind| kind as i16)),
                sql.and_is("channel", filter.channel.map(|channel| channel as i16)),
                sql.and_is("role", filter.role.map(|role| role as i16)),
                if filter.include_inactive { "" } else { " AND active" }.to_owned(),
            ];
            format!(
                "SELECT hit.* FROM unnest({}) member, LATERAL (
                    SELECT occurred, interaction FROM {LIVE}.history h WHERE {} AND person = member
                    AND occurred >= {} AND (occurred, interaction) < ({}, {})
                    ORDER BY occurred DESC, interaction DESC LIMIT {limit}) hit
                 ORDER BY 1 DESC, 2 DESC LIMIT {limit}",
                sql.ids(cluster),
                conditions.concat(),
                sql.arg(first),
                sql.arg(below.rank),
                sql.arg(below.id.0),
            )
        };
        self.page(paging, candidates, |renderer, place| renderer.interaction(place.id)).await
    }

    pub async fn coverage(&mut self, cluster: &[Id]) -> Result<Coverage> {
        let mut sql = self.sql();
        let unknown = sql.arg(i64::MIN);
        let as_of = sql.arg(self.cut.as_of.0);
        let members = sql.ids(cluster);
        let edge = |dates: String, order: &str| {
            format!(
                "(SELECT occurred FROM {LIVE}.history h WHERE {} AND active AND person = member
                  AND {dates} ORDER BY occurred {order}, interaction {order} LIMIT 1)",
                sql.seen("h")
            )
        };
        let dated = format!("occurred > {unknown} AND occurred <= {as_of}");
        let text = format!(
            "SELECT min({}), max({}), count({}) > 0 FROM unnest({members}) member",
            edge(dated.clone(), "ASC"),
            edge(dated, "DESC"),
            edge(format!("occurred = {unknown}"), "ASC"),
        );
        let edges = sql.fetch::<(Option<i64>, Option<i64>, bool)>(&mut self.tx, text).await?;
        let (earliest, latest, has_undated) = edges.into_iter().next().unwrap_or_default();
        let imports =
            self.keyed(Import::started_key(), Paging::first(IMPORTS_SHOWN), |renderer, id| {
                renderer.covered(id)
            });
        let imports = imports.await?.items.into_iter().unique().collect_vec();
        let caveat = match earliest.is_some() || has_undated {
            true => "Only recorded interactions are shown; others may have taken place.",
            false => "No interaction is recorded, which does not mean that none took place.",
        };
        let stretch = |one: &Covered| {
            let dates = one
                .from
                .as_ref()
                .zip(one.to.as_ref())
                .map(|(from, to)| format!("from {from} to {to}"));
            let rest = if one.whole { "" } else { ", with other messages left out" };
            format!(
                " Imported: {} {}{rest}.",
                one.channels.join(" and "),
                dates.as_deref().unwrap_or("with no dates")
            )
        };
        Ok(Coverage {
            earliest_recorded: earliest.map(|at| Instant(at).to_string()),
            latest_recorded: latest.map(|at| Instant(at).to_string()),
            has_undated,
            note: imports.iter().map(stretch).fold(caveat.to_owned(), |note, more| note + &more),
            imports,
        })
    }
}

//! Plain lists of records, newest first.

use kith_domain::{
    Id, Key, Kind, Sensitivity,
    record::{self, Status},
};
use kith_log::Result;

use crate::{
    Page, Paging, Place, Reader,
    answer::{Lens, Organization, Source},
    schema::LIVE,
    sql::Sql,
};

impl Reader {
    /// A page of the records found under a key.
    pub async fn keyed<T>(
        &mut self,
        key: Key,
        paging: Paging,
        render: impl Fn(&Lens, Id) -> Option<T>,
    ) -> Result<Page<T>> {
        let cut = self.cut.clone();
        self.page(
            paging,
            |sql, after, limit| {
                let (key, after) = (sql.arg(key.0), sql.arg(cut.below(after)));
                format!(
                    "SELECT 0::bigint, record FROM {LIVE}.lookup l WHERE {} AND key = {key}
                     AND record < {after} ORDER BY record DESC LIMIT {limit}",
                    sql.seen("l")
                )
            },
            |lens, place| render(lens, place.id),
        )
        .await
    }

    pub async fn organizations(
        &mut self,
        text: Option<&str>,
        include_inactive: bool,
        paging: Paging,
    ) -> Result<Page<Organization>> {
        let matching = self.holders_matching(text, |holder| holder).await?;
        self.keyed(Kind::Organization.key(), paging, |lens, id| {
            let matches = matching.as_ref().is_none_or(|matching| matching.contains(&id));
            let organization = matches.then(|| lens.organization(id))??;
            (include_inactive || organization.status == Status::Active).then_some(organization)
        })
        .await
    }

    /// Sources as they are stored, oldest first, each with its id and sensitivity.
    pub async fn sources_after(
        &mut self,
        id: Id,
        limit: usize,
    ) -> Result<Page<(Id, record::Source, Sensitivity)>> {
        let candidates = |sql: &mut Sql, after: Option<Place>, limit: &str| {
            let after = sql.arg(after.map_or(id, |place| place.id).0);
            format!(
                "SELECT 0::bigint, record FROM {LIVE}.record r WHERE {} AND kind = {}
                 AND record > {after} ORDER BY record LIMIT {limit}",
                sql.seen("r"),
                Kind::Source as i16,
            )
        };
        self.page(Paging::first(limit), candidates, |lens, place| {
            let source = lens.view.state.get::<record::Source>(place.id)?;
            Some((place.id, source.body.clone(), source.revision.level))
        })
        .await
    }

    pub async fn sources(&mut self, paging: Paging) -> Result<Page<Source>> {
        let cut = self.cut.clone();
        self.page(
            paging,
            |sql, after, limit| {
                let after = sql.arg(cut.below(after));
                format!(
                    "SELECT 0::bigint, record FROM {LIVE}.record r WHERE {} AND kind = {}
                     AND record < {after} ORDER BY record DESC LIMIT {limit}",
                    sql.seen("r"),
                    Kind::Source as i16,
                )
            },
            |lens, place| lens.source(place.id),
        )
        .await
    }
}

//! Reading the `lookup` table: lists of the records that are filed under one key, newest first.

use kith_domain::{Id, Key, Kind, Position, record::Status};
use kith_log::Result;

use crate::{
    Page, Paging, Place, Reader,
    answer::{Organization, Renderer},
    schema::LIVE,
    sql::Sql,
};

impl Reader {
    /// A page of the records that are filed under `key`, newest first. `render` builds the item for
    /// a record, or returns `None` to leave it out.
    pub async fn keyed<T>(
        &mut self,
        key: Key,
        paging: Paging,
        render: impl Fn(&Renderer, Id) -> Option<T>,
    ) -> Result<Page<T>> {
        let snapshot = self.cut.clone();
        let candidates = |sql: &mut Sql, after: Option<Place>, limit: &str| {
            let key = sql.bind(key.0);
            let upper_bound = sql.bind(snapshot.id_upper_bound(after));
            format!(
                "SELECT 0::bigint, record FROM {LIVE}.lookup l WHERE {} AND key = {key}
                     AND record < {upper_bound} ORDER BY record DESC LIMIT {limit}",
                sql.visible("l")
            )
        };
        self.page(paging, candidates, |renderer, place| render(renderer, place.id)).await
    }

    /// A page of organizations, newest first. If `search` is given, each of its words must begin a
    /// word of the name. Retracted organizations are listed only with `include_inactive`.
    pub async fn organizations(
        &mut self,
        search: Option<&str>,
        include_inactive: bool,
        paging: Paging,
    ) -> Result<Page<Organization>> {
        let matching = self.holders_matching(search, |holder| holder).await?;
        self.keyed(Kind::Organization.key(), paging, |renderer, id| {
            if matching.as_ref().is_some_and(|matching| !matching.contains(&id)) {
                return None;
            }
            let organization = renderer.organization(id)?;
            (include_inactive || organization.status == Status::Active).then_some(organization)
        })
        .await
    }

    /// Whether a revision within the caller's ceiling was filed under `key` after a position.
    ///
    /// Unlike other queries it looks beyond the snapshot's cutoff. It is used to tell whether an
    /// erasure or a merge has happened since a cursor was made.
    pub async fn has_since(&mut self, key: Key, after: Position) -> Result<bool> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT 1 FROM {LIVE}.lookup WHERE space = $1 AND key = {} AND from_position > {}
             AND level <= $3 ORDER BY record DESC LIMIT 1",
            sql.bind(key.0),
            sql.bind(after.0),
        );
        Ok(!sql.fetch_rows(&mut self.tx, text).await?.is_empty())
    }
}

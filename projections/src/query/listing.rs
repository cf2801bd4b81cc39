//! Plain lists of records, newest first.

use kith_domain::{
    Id, Key, Kind, Sensitivity,
    record::{self, Author, Channel, Status, Withholding},
};
use kith_log::Result;

use crate::{
    Page, Paging, Place, Reader,
    answer::{Organization, Renderer, Source},
    schema::LIVE,
    sql::Sql,
};

/// The turns before a message are looked for among so many of the sources that were stored before it.
const SOURCES_LOOKED_BACK: usize = 30;

impl Reader {
    /// A page of the records found under a key.
    pub async fn keyed<T>(
        &mut self,
        key: Key,
        paging: Paging,
        render: impl Fn(&Renderer, Id) -> Option<T>,
    ) -> Result<Page<T>> {
        let cut = self.cut.clone();
        self.page(
            paging,
            |sql, after, limit| {
                let key = sql.arg(key.0);
                let after = sql.arg(cut.below(after));
                format!(
                    "SELECT 0::bigint, record FROM {LIVE}.lookup l WHERE {} AND key = {key}
                     AND record < {after} ORDER BY record DESC LIMIT {limit}",
                    sql.seen("l")
                )
            },
            |renderer, place| render(renderer, place.id),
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
        self.keyed(Kind::Organization.key(), paging, |renderer, id| {
            let matches = matching.as_ref().is_none_or(|matching| matching.contains(&id));
            let organization = matches.then(|| renderer.organization(id))??;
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
        self.page(Paging::first(limit), candidates, |renderer, place| {
            let source = renderer.view.state.get::<record::Source>(place.id)?;
            Some((place.id, source.body.clone(), source.revision.level))
        })
        .await
    }

    /// What people said in a message's conversation just before it, oldest first. A turn is left out if it is
    /// more sensitive than the message, or if any of its words are withheld.
    pub async fn turns_before(&mut self, id: Id, most: usize) -> Result<Vec<record::Source>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT record FROM {LIVE}.record r WHERE {} AND kind = {} AND record < {}
             ORDER BY record DESC LIMIT {SOURCES_LOOKED_BACK}",
            sql.seen("r"),
            Kind::Source as i16,
            sql.arg(id.0),
        );
        let earlier = sql.fetch::<(uuid::Uuid,)>(&mut self.tx, text).await?;
        self.resolve(|renderer| {
            let state = renderer.view.state;
            let all: Vec<_> =
                earlier.iter().filter_map(|(id,)| state.get::<record::Source>(Id(*id))).collect();
            let Some(own) = state.get::<record::Source>(id) else { return Vec::new() };
            let conversation = own
                .message()
                .filter(|one| one.form.channel != Some(Channel::Email))
                .map(|one| one.origin);
            let turns = all.into_iter().filter(|turn| {
                turn.message().is_some_and(|one| {
                    Some(one.origin) == conversation && one.author != Author::Assistant
                })
            });
            let usable = turns.take(most).filter(|turn| {
                turn.revision.level <= own.revision.level
                    && state.parts::<Withholding>(turn.id()).is_empty()
            });
            let mut turns: Vec<_> = usable.map(|turn| turn.body.clone()).collect();
            turns.reverse();
            turns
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
            |renderer, place| renderer.source(place.id),
        )
        .await
    }
}

//! Finding sources, which are the stored messages and the texts of direct writes.

use kith_domain::{
    Id, Kind, Sensitivity, State,
    erasure::{NamePattern, names_them},
    limits,
    record::{self, Author, Channel, Label, Withholding},
};
use kith_log::Result;

use crate::{Page, Paging, Place, Reader, answer::Source, schema::LIVE, sql::Sql};

/// The turns before a message are looked for among this many sources that were stored just before
/// it, whichever conversations they are in.
const SOURCES_LOOKED_BACK: usize = 30;

impl Reader {
    /// A page of sources as the caller may read them, newest first.
    pub async fn sources(&mut self, paging: Paging) -> Result<Page<Source>> {
        let snapshot = self.cut.clone();
        let candidates = |sql: &mut Sql, after: Option<Place>, limit: &str| {
            let upper_bound = sql.bind(snapshot.id_upper_bound(after));
            format!(
                "SELECT 0::bigint, record FROM {LIVE}.record r WHERE {} AND kind = {}
                     AND record < {upper_bound} ORDER BY record DESC LIMIT {limit}",
                sql.visible("r"),
                Kind::Source as i16,
            )
        };
        self.page(paging, candidates, |renderer, place| renderer.source(place.id)).await
    }

    /// The next `limit` sources whose ids are above `id`, oldest first, each with its id and its
    /// enforced sensitivity. No words are masked, so this is for Kith's own jobs and not for a
    /// client.
    pub async fn sources_after(
        &mut self,
        id: Id,
        limit: usize,
    ) -> Result<Page<(Id, record::Source, Sensitivity)>> {
        let candidates = |sql: &mut Sql, after: Option<Place>, limit: &str| {
            let after = sql.bind(after.map_or(id, |place| place.id).0);
            format!(
                "SELECT 0::bigint, record FROM {LIVE}.record r WHERE {} AND kind = {}
                 AND record > {after} ORDER BY record LIMIT {limit}",
                sql.visible("r"),
                Kind::Source as i16,
            )
        };
        self.page(Paging::first(limit), candidates, |renderer, place| {
            let source = renderer.view.state.get::<record::Source>(place.id)?;
            Some((place.id, source.body.clone(), source.revision.level))
        })
        .await
    }

    /// Up to `limit` turns that came just before a message in its conversation, oldest first.
    ///
    /// An assistant's turns do not count, and a mail has no turns before it. A turn is also left
    /// out if it is more sensitive than the message, or if any of its words are withheld.
    pub async fn turns_before(&mut self, id: Id, limit: usize) -> Result<Vec<record::Source>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT record FROM {LIVE}.record r WHERE {} AND kind = {} AND record < {}
             ORDER BY record DESC LIMIT {SOURCES_LOOKED_BACK}",
            sql.visible("r"),
            Kind::Source as i16,
            sql.bind(id.0),
        );
        let earlier = sql.fetch_ids(&mut self.tx, text).await?;
        self.resolve(|renderer| usable_turns(renderer.view.state, id, &earlier, limit)).await
    }

    /// Up to a page of the sources whose text has a name or an address in it, oldest first.
    pub async fn sources_naming(&mut self, label: &Label) -> Result<Vec<Id>> {
        let patterns = Vec::from_iter(NamePattern::of(label));
        let mut candidates = match patterns.is_empty() {
            true => Vec::new(),
            false => self.nodes_with_words(&[Kind::Source], &patterns).await?,
        };
        candidates.truncate(limits::PAGE_MAX);
        let sources = self.contents(&candidates).await?;
        let naming = sources.iter().filter(|source| names_them(&source.record, &patterns));
        Ok(naming.map(|source| source.id).collect())
    }
}

/// Picks the turns for [`Reader::turns_before`] from the `earlier` sources, which are newest first.
fn usable_turns(state: &State, id: Id, earlier: &[Id], limit: usize) -> Vec<record::Source> {
    // These are asked for before the early return, so that they are loaded with the message itself.
    let earlier: Vec<_> =
        earlier.iter().filter_map(|id| state.get::<record::Source>(*id)).collect();
    let Some(source) = state.get::<record::Source>(id) else { return Vec::new() };
    let as_turn = source.message().filter(|message| message.form.channel != Some(Channel::Email));
    let conversation = as_turn.map(|message| message.origin);
    let turns = earlier.into_iter().filter(|turn| {
        turn.message().is_some_and(|message| {
            Some(message.origin) == conversation && message.author != Author::Assistant
        })
    });
    let usable = turns.take(limit).filter(|turn| {
        turn.revision.level <= source.revision.level
            && state.parts::<Withholding>(turn.id()).is_empty()
    });
    let mut turns: Vec<_> = usable.map(|turn| turn.body.clone()).collect();
    turns.reverse();
    turns
}

#[cfg(test)]
mod tests {
    use kith_domain::Sensitivity::{Internal, Restricted};

    use super::*;
    use crate::fixtures::{id, message, revision, state};

    #[test]
    fn withheld_and_more_sensitive_turns_are_left_out() {
        let state = state([
            revision(1, 1, Internal, message("first")),
            revision(2, 2, Restricted, message("secret")),
            revision(3, 3, Internal, message("withheld")),
            revision(4, 4, Internal, message("last")),
            revision(5, 5, Internal, message("the message itself")),
            revision(6, 6, Internal, Withholding::new(id(3), Some(0..4))),
        ]);
        let texts = |limit| {
            let turns = usable_turns(&state, id(5), &[4, 3, 2, 1].map(id), limit);
            turns.into_iter().map(|turn| turn.text).collect::<Vec<_>>()
        };
        assert_eq!(texts(4), ["first", "last"]);
        assert_eq!(texts(3), ["last"]);
    }
}

//! The [`Reader`]: one transaction that reads one space at one snapshot, and loads records as they
//! are needed. Its queries are in [`crate::query`].

use kith_domain::{Id, State, View};
use kith_log::{Result, Tx};
use uuid::Uuid;

use crate::{
    Page, Paging, Place, Snapshot,
    answer::Renderer,
    load::{self, Wanted},
    sql::Sql,
};

/// The most candidates that one statement fetches while a page is being refilled.
const MAX_FETCH: usize = 2_000;

/// Reads one space at one [`Snapshot`]. It keeps every record that it loads, so it is meant to last
/// for one request.
pub struct Reader {
    /// The transaction in which all of its statements run.
    pub tx: Tx,
    /// The snapshot that it reads: the space, the cutoff, the time asked about and the caller.
    pub cut: Snapshot,
    /// The records that have been loaded so far.
    state: State,
}

impl Reader {
    /// Makes a reader that has loaded nothing yet.
    pub fn new(tx: Tx, snapshot: Snapshot) -> Reader {
        Reader { tx, state: State::partial(snapshot.position), cut: snapshot }
    }

    /// Runs a pure function of the records, and loads the records that it needs.
    ///
    /// The state notes each lookup that it cannot answer. After a run that left such notes, all the
    /// missing records are loaded together and `answer` runs again. Only the result of the first
    /// run that lacked nothing is returned, so `answer` must have no side effects.
    pub async fn resolve<T>(&mut self, answer: impl Fn(&Renderer) -> T) -> Result<T> {
        loop {
            let view =
                View { state: &self.state, ceiling: self.cut.ceiling, viewer: self.cut.viewer };
            let result = answer(&Renderer { view, as_of: self.cut.as_of });
            let wanted = vec![Wanted {
                space: self.cut.space,
                hidden: &self.cut.hidden,
                state: &mut self.state,
            }];
            if !load::missing(&mut self.tx, self.cut.position, wanted).await? {
                return Ok(result);
            }
        }
    }

    /// Begins a statement about this reader's snapshot. See [`Sql::at`] for what is already bound.
    pub(crate) fn sql(&self) -> Sql {
        Sql::at(&self.cut)
    }

    /// Fills one page of a list.
    ///
    /// `candidates` writes a query for the `(rank, id)` of the next items. It is given the place to
    /// go on after, and the placeholder to use as its `LIMIT`. `render` builds one item, or returns
    /// `None` if the candidate turns out to be hidden or not to match.
    ///
    /// While the page is short, more candidates are fetched, twice as many each time. So a hidden
    /// item never shortens a page and never appears in a cursor, either of which would reveal it.
    pub(crate) async fn page<T>(
        &mut self,
        paging: Paging,
        candidates: impl Fn(&mut Sql, Option<Place>, &str) -> String,
        render: impl Fn(&Renderer, Place) -> Option<T>,
    ) -> Result<Page<T>> {
        let mut after = paging.after;
        let mut batch_size = paging.limit + 1;
        let mut found = Vec::new();
        loop {
            let mut sql = self.sql();
            let limit = sql.bind(batch_size as i64);
            let text = candidates(&mut sql, after, &limit);
            let rows = sql.fetch::<(i64, Uuid)>(&mut self.tx, text).await?;
            let is_exhausted = rows.len() < batch_size;
            let mut places: Vec<_> =
                rows.into_iter().map(|(rank, id)| Place { rank, id: Id(id) }).collect();
            // A query can find one item twice, such as a meeting of two people who were merged.
            places.dedup();
            let render_batch = |renderer: &Renderer| {
                let with_item = |place: &Place| Some((*place, render(renderer, *place)?));
                places.iter().filter_map(with_item).collect::<Vec<_>>()
            };
            found.extend(self.resolve(render_batch).await?);
            if is_exhausted || found.len() > paging.limit {
                return Ok(Page::of(found, paging.limit));
            }
            after = places.last().copied();
            batch_size = (2 * batch_size).min(MAX_FETCH);
        }
    }
}

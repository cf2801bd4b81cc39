//! One read of one space at one cutoff, and keyset paging over it.

use kith_domain::{Id, Instant, Position, Sensitivity, State, View, Viewer};
use kith_log::{Result, Tx, erasure::Hidden};
use uuid::Uuid;

use crate::{
    answer::Renderer,
    load::{self, Wanted},
    sql::Sql,
};

/// The most candidates fetched at once while refilling a page.
const MAX_FETCH: usize = 2_000;

/// Both clocks and the ceiling: all that an answer depends on.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub space: Id,
    /// What was known.
    pub position: Position,
    /// No record known at the position was made later than this.
    pub known_until: Instant,
    /// What was true.
    pub as_of: Instant,
    pub ceiling: Sensitivity,
    pub viewer: Viewer,
    pub hidden: Hidden,
}

impl Snapshot {
    /// Where a list by id, newest first, goes on. Ids sort by time, so a past cutoff starts
    /// at its own newest record instead of skipping all later ones.
    pub(crate) fn below(&self, after: Option<Place>) -> Uuid {
        after.map_or(Id::mint(Instant(self.known_until.0.max(0) + 1), 0, 0), |place| place.id).0
    }
}

/// An item's place in a list: its rank, with its id to break ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub rank: i64,
    pub id: Id,
}

impl Place {
    /// Before every item of a list that runs from the highest down.
    pub const TOP: Place = Place { rank: i64::MAX, id: Id::MAX };
}

#[derive(Clone, Copy, Debug)]
pub struct Paging {
    pub after: Option<Place>,
    pub limit: usize,
}

impl Paging {
    pub fn first(limit: usize) -> Paging {
        Paging { after: None, limit }
    }
}

#[derive(Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Where to go on from, if there is more.
    pub next: Option<Place>,
}

impl<T> Page<T> {
    /// Cuts placed items down to a page.
    pub fn of(mut found: Vec<(Place, T)>, limit: usize) -> Page<T> {
        let more = found.len() > limit;
        found.truncate(limit);
        let next = found.last().filter(|_| more).map(|(place, _)| *place);
        Page { items: found.into_iter().map(|(_, item)| item).collect(), next }
    }
}

pub struct Reader {
    pub tx: Tx,
    pub cut: Snapshot,
    state: State,
}

impl Reader {
    pub fn new(tx: Tx, cut: Snapshot) -> Reader {
        Reader { tx, state: State::partial(cut.position), cut }
    }

    /// Runs a pure function of the records, loading what it looks for until it has all of it.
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

    pub(crate) fn sql(&self) -> Sql {
        Sql::at(&self.cut)
    }

    /// Fills a page. `candidates` writes a query for the `(rank, id)` of the next so many items
    /// after a place, and `render` drops those that turn out to be hidden or not to match.
    /// Hidden items therefore never shorten a page or show in its cursor.
    pub(crate) async fn page<T>(
        &mut self,
        paging: Paging,
        candidates: impl Fn(&mut Sql, Option<Place>, &str) -> String,
        render: impl Fn(&Renderer, Place) -> Option<T>,
    ) -> Result<Page<T>> {
        let mut after = paging.after;
        let mut fetch = paging.limit + 1;
        let mut found = Vec::new();
        loop {
            let mut sql = self.sql();
            let limit = sql.arg(fetch as i64);
            let text = candidates(&mut sql, after, &limit);
            let rows = sql.fetch::<(i64, Uuid)>(&mut self.tx, text).await?;
            let exhausted = rows.len() < fetch;
            let mut places: Vec<_> =
                rows.into_iter().map(|(rank, id)| Place { rank, id: Id(id) }).collect();
            places.dedup();
            let placed = |renderer: &Renderer| {
                let items = places.iter().filter_map(|at| Some((*at, render(renderer, *at)?)));
                items.collect::<Vec<_>>()
            };
            found.extend(self.resolve(placed).await?);
            if exhausted || found.len() > paging.limit {
                return Ok(Page::of(found, paging.limit));
            }
            after = places.last().copied();
            fetch = (2 * fetch).min(MAX_FETCH);
        }
    }
}

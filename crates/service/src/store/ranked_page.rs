//! Paging through a ranking, which is worked out again in memory for every page.

use itertools::Itertools;
use kith_domain::Id;
use kith_projections::{Page, Place, Reader, answer::Renderer};
use uuid::Uuid;

use crate::Result;

/// Where the next page of a ranking starts. A cursor carries it as a [`Place`].
#[derive(Clone, Copy, Default)]
pub struct RankedCursor {
    /// How many entries of the ranking the earlier pages have used.
    pub offset: usize,
    /// The serial number of the newest vector that ranked the first page. Later pages ignore newer
    /// vectors, so that the order stays the same.
    pub last_vector: Option<i64>,
}

impl RankedCursor {
    /// Reads the place that a cursor holds. Without one, the ranking starts from its top.
    pub fn of(place: Option<Place>) -> RankedCursor {
        place.map_or_else(RankedCursor::default, |place| RankedCursor {
            offset: place.rank as usize,
            last_vector: Some(place.id.0.as_u128() as i64),
        })
    }

    fn place(self) -> Place {
        let last_vector = self.last_vector.unwrap_or_default();
        Place { rank: self.offset as i64, id: Id(Uuid::from_u128(last_vector as u128)) }
    }
}

/// Renders the entries of a ranking from `start` on, until a page is full. An entry is left out if
/// `render` gives nothing for it.
pub async fn ranked_page<E, T>(
    reader: &mut Reader,
    entries: &[E],
    start: RankedCursor,
    limit: usize,
    render: impl Fn(&Renderer, &E) -> Option<T>,
) -> Result<Page<T>> {
    let mut items = Vec::new();
    let numbered = entries.iter().enumerate().skip(start.offset).collect_vec();
    for chunk in numbered.chunks(limit + 1) {
        let rendered = reader.resolve(|renderer| {
            let placed = chunk.iter().filter_map(|(index, entry)| {
                let next = RankedCursor { offset: index + 1, ..start };
                Some((next.place(), render(renderer, entry)?))
            });
            placed.collect_vec()
        });
        items.extend(rendered.await?);
        if items.len() > limit {
            break;
        }
    }
    Ok(Page::of(items, limit))
}

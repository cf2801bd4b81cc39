//! Keyset paging: a page is asked for by the last item of the page before it, and not by an offset.

use kith_domain::Id;

/// Where an item stands in a list. Places compare by rank, and then by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// What the list is sorted by, such as the time of an interaction. It is 0 in a list that is
    /// sorted by id or by name.
    pub rank: i64,
    /// The item's id, which breaks ties between equal ranks.
    pub id: Id,
}

impl Place {
    /// The highest place of all. A list in descending order starts below it.
    pub const TOP: Place = Place { rank: i64::MAX, id: Id::MAX };
}

/// Which page of a list is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    /// The place of the last item of the page before, or `None` for the first page.
    pub after: Option<Place>,
    /// The most items that the page may have.
    pub limit: usize,
}

impl Paging {
    /// Asks for the first page, with up to `limit` items.
    pub fn first(limit: usize) -> Paging {
        Paging { after: None, limit }
    }
}

/// One page of a list.
#[derive(Debug)]
pub struct Page<T> {
    /// The items, in the list's order.
    pub items: Vec<T>,
    /// What to pass as [`Paging::after`] for the next page, or `None` if this page is the last.
    pub next: Option<Place>,
}

impl<T> Page<T> {
    /// Makes a page from the first `limit` of some items, each of which comes with its place.
    ///
    /// A caller looks for at least `limit + 1` items, because an item beyond the limit is what
    /// shows that there is a next page.
    pub fn of(mut found: Vec<(Place, T)>, limit: usize) -> Page<T> {
        let has_more = found.len() > limit;
        found.truncate(limit);
        let next = found.last().filter(|_| has_more).map(|(place, _)| *place);
        Page { items: found.into_iter().map(|(_, item)| item).collect(), next }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::id;

    #[track_caller]
    fn check(found: &[i64], limit: usize, items: &[i64], next: Option<i64>) {
        let placed = found.iter().map(|rank| (Place { rank: *rank, id: Id::NIL }, *rank));
        let page = Page::of(placed.collect(), limit);
        assert_eq!(page.items, items);
        assert_eq!(page.next.map(|place| place.rank), next);
    }

    #[test]
    fn there_is_a_next_page_only_if_an_item_is_left_over() {
        check(&[], 2, &[], None);
        check(&[9], 2, &[9], None);
        check(&[9, 8], 2, &[9, 8], None);
        check(&[9, 8, 7], 2, &[9, 8], Some(8));
        check(&[9, 8, 7, 6], 1, &[9], Some(9));
    }

    #[test]
    fn places_compare_by_rank_and_then_by_id() {
        assert!(Place { rank: 1, id: id(9) } < Place { rank: 2, id: id(1) });
        assert!(Place { rank: 2, id: id(1) } < Place { rank: 2, id: id(2) });
        assert!(Place { rank: i64::MAX, id: id(9) } < Place::TOP);
    }
}

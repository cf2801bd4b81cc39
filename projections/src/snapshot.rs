//! The parameters of one read: which space, at which two times, and for whom.

use kith_domain::{Id, Instant, Position, Sensitivity, Viewer};
use kith_log::erasure::Hidden;
use uuid::Uuid;

use crate::Place;

/// Everything that an answer depends on, apart from the question itself.
///
/// Kith has two clocks. `position` says how much of the log is known, and `as_of` says which moment
/// in the world is asked about. "Where did we believe in March that Maya worked in 2019?" has a
/// position in March and an `as_of` in 2019.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The space that is read.
    pub space: Id,
    /// The cutoff: the last position of the log that counts as known.
    pub position: Position,
    /// A time that is no earlier than the creation of any record known at `position`.
    pub known_until: Instant,
    /// The moment in the world that is asked about. It decides which claims hold.
    pub as_of: Instant,
    /// The highest sensitivity that the caller may see.
    pub ceiling: Sensitivity,
    /// Who the caller is, which decides what is meant for them in a shared space or a chat room.
    pub viewer: Viewer,
    /// The erasures that have begun, and whose rows must be left out until cleanup deletes them.
    pub hidden: Hidden,
}

impl Snapshot {
    /// The exclusive upper bound on ids for a page of a list that runs from the newest record down.
    ///
    /// A later page goes on below the last id of the page before. The first page starts at an id
    /// made from `known_until`: ids sort by the time of their creation, so a read of the past does
    /// not have to step over all the records that were made after its cutoff.
    pub(crate) fn id_upper_bound(&self, after: Option<Place>) -> Uuid {
        let above_all_known = Id::mint(Instant(self.known_until.0.max(0) + 1), 0, 0);
        after.map_or(above_all_known, |place| place.id).0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{id, snapshot};

    #[test]
    fn the_first_page_starts_between_the_known_records_and_the_later_ones() {
        let snapshot = Snapshot { known_until: Instant(5_000), ..snapshot() };
        let bound = snapshot.id_upper_bound(None);
        assert!(Id::mint(Instant(5_000), 999, u64::MAX).0 < bound);
        assert!(Id::mint(Instant(5_001), 0, 0).0 >= bound);
    }

    #[test]
    fn a_later_page_starts_at_the_last_id_of_the_page_before() {
        assert_eq!(snapshot().id_upper_bound(Some(Place { rank: 0, id: id(7) })), id(7).0);
    }
}

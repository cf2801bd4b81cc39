//! Choosing the messages of a catalog that an import takes, and counting why it leaves the others.

use std::collections::HashSet;

use kith_domain::record::{Order, Tally};
use kith_sources::{Catalog, Entry, Skip};

use super::{date_range::DateRange, filters::FilterHasher};
use crate::Result;

pub struct Selection {
    /// The messages that are taken, oldest first. Copies of one message are all included.
    pub entries: Vec<Entry>,
    /// The counts that are known before any message is imported.
    pub tally: Tally,
}

/// Applies an order to a catalog. A message that is left out is counted under the first reason that fits.
pub fn select(catalog: &Catalog, order: &Order, hasher: FilterHasher) -> Result<Selection> {
    let mut tally = Tally {
        read: catalog.entries.len() + catalog.failed,
        failed: catalog.failed,
        ..Tally::default()
    };
    let range = DateRange { since: order.since, until: order.until };
    let has_filters = !order.only.is_empty() || !order.excluded.is_empty();
    let mut entries = Vec::new();
    let mut distinct = HashSet::new();
    for entry in &catalog.entries {
        let is_full = order.max_records.is_some_and(|most| distinct.len() >= most);
        if let Some(skip) = entry.skip {
            tally.bulk += 1;
            tally.drafts += usize::from(skip == Skip::Draft);
            tally.spam += usize::from(skip == Skip::Spam);
        } else if !entry.is_contact && !range.contains(entry.at) {
            tally.out_of_range += 1;
        } else if has_filters && is_excluded(order, &hasher.hashes_of(&catalog.headers(entry)?)) {
            tally.excluded += 1;
        } else if is_full && !distinct.contains(&entry.mark) {
            tally.over_cap += 1;
        } else {
            distinct.insert(entry.mark);
            entries.push(*entry);
        }
    }
    tally.out_of_range += tally.excluded + tally.over_cap;
    tally.selected = entries.len();
    tally.distinct = catalog.knows_copies().then_some(distinct.len());
    Ok(Selection { entries, tally })
}

/// Whether a message with these hashes matches an `exclude` filter, or none of the `with` filters.
fn is_excluded(order: &Order, hashes: &HashSet<String>) -> bool {
    let matches_any = |filters: &[String]| filters.iter().any(|filter| hashes.contains(filter));
    let is_wanted = order.only.is_empty() || matches_any(&order.only);
    matches_any(&order.excluded) || !is_wanted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exclusion_wins_over_a_filter_that_wants_the_message() {
        let hashes = HashSet::from(["ana".to_owned(), "inbox".to_owned()]);
        let list = |words: &str| words.split_whitespace().map(str::to_owned).collect();
        for (only, excluded, expected) in [
            ("", "", false),
            ("ana ben", "", false),
            ("ben", "", true),
            ("", "ben", false),
            ("ana", "inbox", true),
        ] {
            let order = Order { only: list(only), excluded: list(excluded), ..Order::default() };
            assert_eq!(is_excluded(&order, &hashes), expected, "with {only}, exclude {excluded}");
        }
    }
}

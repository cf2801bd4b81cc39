//! Bringing the tables of a rebuild up to date with the events that were appended while it ran.

use std::collections::HashMap;

use kith_domain::{Id, Kind, Position, Record};
use kith_log::{Event, Head, Result, Tx, read};
use kith_projections::{schema::NEXT, store};

/// For each space, the position up to which its log has been folded into the second schema.
pub(super) type FoldedPositions = HashMap<Id, Position>;

/// Folds again every record that has changed since the positions in `folded`, and moves those
/// positions to the heads. A space that was created meanwhile starts from 0.
///
/// Returns how far behind the tables were, as the number of events that were appended or blanked.
pub(super) async fn catch_up(tx: &mut Tx, folded: &mut FoldedPositions) -> Result<i64> {
    let mut behind = 0;
    for head in Head::all(tx).await? {
        let position = folded.entry(head.space).or_default();
        behind += head.position.0 - position.0;
        while *position < head.position {
            let events =
                read::range(tx, head.space, (*position, head.position), read::CHUNK).await?;
            let blanked = blanked_records(tx, head.space, &events).await?;
            behind += blanked.len() as i64;
            let revised = events.iter().map(|event| event.envelope.record);
            let changed: Vec<_> = revised.chain(blanked).collect();
            store::refold(tx, NEXT, head.space, &changed, head.position).await?;
            *position = events.last().map_or(head.position, |event| event.envelope.position);
        }
    }
    Ok(behind)
}

/// The record of each event that the blankings among `events` have blanked. Those are older events,
/// whose rows may have been copied to the second schema before they were erased.
async fn blanked_records(tx: &mut Tx, space: Id, events: &[Event]) -> Result<Vec<Id>> {
    let mut records = Vec::new();
    for event in events.iter().filter(|event| event.envelope.kind == Kind::Blanking as i16) {
        if let Some(Record::Blanking(blanking)) = event.revision()?.map(|revision| revision.record)
        {
            let blanked = read::at(tx, space, &Vec::from_iter(blanking.positions())).await?;
            records.extend(blanked.iter().map(|event| event.envelope.record));
        }
    }
    Ok(records)
}

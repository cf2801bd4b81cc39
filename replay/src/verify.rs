//! Verifying a stored space: first that its log is intact, and then that its projections are
//! exactly what that log folds to.

pub use ed25519_dalek::VerifyingKey;
use kith_domain::{Id, Position};
use kith_log::{Head, Result, Tx, read};
use kith_projections::{
    fold::Rows,
    schema::{Cell, FROM_POSITION, Table},
    store,
};

use crate::Walk;
pub use crate::{
    chain::{Chain, Fault, Verdict},
    signature::is_signed,
};

/// Verifies one space, with a `chain` that has not yet been given any event. `tx` must be a single
/// snapshot of the database, in which `head` was read, so that writes can go on meanwhile.
pub async fn space(tx: &mut Tx, head: &Head, mut chain: Chain) -> Result<Verdict> {
    let fault = match check_log(tx, head, &mut chain).await? {
        None => check_projections(tx, head.space).await?,
        fault => fault,
    };
    Ok(chain.verdict(fault))
}

/// Gives every event of the log to the chain, and returns the first fault.
async fn check_log(tx: &mut Tx, head: &Head, chain: &mut Chain) -> Result<Option<Fault>> {
    let mut walk = Walk::new(head.space);
    while let Some(events) = walk.next(tx).await? {
        if let Err(fault) = events.iter().try_for_each(|event| chain.push(event)) {
            return Ok(Some(fault));
        }
    }
    Ok(chain.finish((head.position, head.hash)).err())
}

/// Folds the log, a range of record ids at a time, and compares the rows with those in the live
/// tables. Returns the fault with the lowest position. The ranges cover all ids, so a stored row of
/// a record that is not in the log is found too.
async fn check_projections(tx: &mut Tx, space: Id) -> Result<Option<Fault>> {
    let mut after = Id::NIL;
    let mut earliest = None::<Fault>;
    while after != Id::MAX {
        let (events, through) = read::next_records(tx, space, after, Position::END).await?;
        let folded = match Rows::of_records(&events) {
            Ok(rows) => rows,
            Err(unreadable) => {
                return Ok(Some(unreadable.into()));
            }
        };
        for &table in Table::ALL {
            let stored = store::stored(tx, table, space, (after, through)).await?;
            let fault = first_difference(folded.of(table), &stored).map(|position| {
                let name = table.name();
                Fault::at(
                    position,
                    format!("the `{name}` projection differs from the log; rebuild it"),
                )
            });
            earliest = earliest.into_iter().chain(fault).min_by_key(|fault| fault.position);
        }
        after = through;
    }
    Ok(earliest)
}

/// The lowest `from_position` of any row that one side has more often than the other.
fn first_difference(left: &[Vec<Cell>], right: &[Vec<Cell>]) -> Option<Position> {
    // Each row counts 1 on the left and -1 on the right, so the counts of equal rows add up to 0
    // only if both sides have that row equally often.
    let mut counted: Vec<_> = left.iter().map(|row| (row, 1)).collect();
    counted.extend(right.iter().map(|row| (row, -1)));
    counted.sort_unstable();
    let unmatched = (counted.chunk_by(|(one, _), (other, _)| one == other))
        .filter(|equal_rows| equal_rows.iter().map(|(_, count)| count).sum::<i32>() != 0)
        .map(|equal_rows| equal_rows[0].0);
    let position = |row: &Vec<Cell>| match row[FROM_POSITION] {
        Cell::Big(position) => Some(Position(position)),
        _ => None,
    };
    unmatched.filter_map(position).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is given as its position and the text of one more cell.
    #[track_caller]
    fn check(left: &[(i64, &str)], right: &[(i64, &str)], difference: Option<i64>) {
        let row = |&(position, text): &(i64, &str)| {
            let mut row = vec![Cell::Text(text.into()); FROM_POSITION];
            row.push(Cell::Big(position));
            row
        };
        let left: Vec<_> = left.iter().map(row).collect();
        let right: Vec<_> = right.iter().map(row).collect();
        assert_eq!(first_difference(&left, &right), difference.map(Position));
    }

    #[test]
    fn the_order_of_rows_makes_no_difference() {
        check(&[], &[], None);
        check(&[(1, "a"), (2, "b")], &[(2, "b"), (1, "a")], None);
    }

    #[test]
    fn the_earliest_missing_changed_or_repeated_row_is_reported() {
        check(&[(1, "a"), (2, "b")], &[(1, "a")], Some(2));
        check(&[(3, "a"), (2, "b")], &[(3, "x"), (2, "y")], Some(2));
        check(&[(1, "a")], &[(1, "a"), (1, "a")], Some(1));
    }
}

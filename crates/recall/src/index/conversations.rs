//! The order of the turns in each conversation, and which turns are next to each other.

use kith_domain::{Instant, Position};

use super::{Index, IndexedDocument, Visible};
use crate::document::DocumentKind;

/// Turns that are further apart than this are not taken to answer each other.
const LONGEST_PAUSE_MINUTES: usize = 6 * 60;

/// The numbers of up to two documents on each side of a turn, the nearest first.
#[derive(Default)]
pub(crate) struct NearbyTurns {
    pub before: Vec<usize>,
    pub after: Vec<usize>,
}

/// Sorts turns by the time at which they were sent, and then by the order in which they were
/// stored.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TurnOrder {
    sent: Instant,
    stored: Position,
}

fn order(documents: &[IndexedDocument], number: u32) -> TurnOrder {
    let document = &documents[number as usize];
    TurnOrder { sent: document.occurred, stored: document.stamp.from }
}

impl Index {
    /// Puts a document that is a turn in its place in its conversation.
    pub(super) fn add_turn(&mut self, number: u32) {
        let documents = &self.documents;
        let turns = self.conversations.entry(documents[number as usize].group).or_default();
        let place =
            turns.partition_point(|turn| order(documents, *turn) < order(documents, number));
        turns.insert(place, number);
    }

    /// The visible turns around a document, within [`LONGEST_PAUSE_MINUTES`] of it. A document that
    /// is not a turn has none.
    pub(crate) fn nearby_turns(&self, visible: &Visible, document: usize) -> NearbyTurns {
        let own = &self.documents[document];
        if own.kind != DocumentKind::Turn {
            return NearbyTurns::default();
        }
        let turns = self.conversations.get(&own.group).map_or(&[][..], Vec::as_slice);
        let own_order = order(&self.documents, document as u32);
        let Ok(place) =
            turns.binary_search_by_key(&own_order, |turn| order(&self.documents, *turn))
        else {
            return NearbyTurns::default();
        };
        let is_near = |turn: &usize| {
            let time = self.documents[*turn].occurred;
            time.max(own.occurred) <= time.min(own.occurred).plus_minutes(LONGEST_PAUSE_MINUTES)
        };
        let is_visible = |turn: &usize| {
            self.documents[*turn].passages.clone().any(|passage| visible.has(passage))
        };
        let nearest = |turns: &mut dyn Iterator<Item = &u32>| {
            let near = turns.map(|turn| *turn as usize).take_while(is_near);
            near.filter(is_visible).take(2).collect()
        };
        NearbyTurns {
            before: nearest(&mut turns[..place].iter().rev()),
            after: nearest(&mut turns[place + 1..].iter()),
        }
    }

    /// Whether two documents are turns by the same speaker.
    pub(crate) fn have_same_speaker(&self, first: usize, second: usize) -> bool {
        let first = &self.documents[first];
        let second = &self.documents[second];
        first.author == second.author && first.speaker == second.speaker
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        document::Document,
        fixture::{EVERYTHING, index_of, turn},
    };

    #[test]
    fn nearby_turns_are_in_the_order_of_time_and_end_at_a_long_pause() {
        let turn_at =
            |minutes| Document { occurred: Instant(1).plus_minutes(minutes), ..turn("Boat") };
        let index = index_of([3, 1, 2, 0, 4, 1000].map(turn_at));
        let nearby = index.nearby_turns(&index.visible(&EVERYTHING), 0);
        assert_eq!(nearby.before, [2, 1]);
        assert_eq!(nearby.after, [4]);
    }
}

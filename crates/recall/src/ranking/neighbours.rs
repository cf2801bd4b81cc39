//! Lifting the turns around a hit, because an answer often shares no word with its question.

use foldhash::HashMap;

use crate::{
    document::{DocumentKind, Part},
    index::{Index, Visible},
};

/// Turns that are further apart than this do not answer each other.
const LONGEST_PAUSE_MINUTES: usize = 6 * 60;
/// The share of a turn's match that goes to the answer to its question.
const TO_ANSWER: f32 = 0.5;
/// The share that goes to any other turn beside it.
const TO_NEXT: f32 = 0.25;
/// The share that goes to the turn beyond that one, in which the same speaker often goes on.
const TO_SECOND: f32 = 0.15;

/// What a turn gains from those around it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lift {
    pub amount: f32,
    /// Whether it comes from another speaker's turn right beside it. Only then can it bring in a
    /// turn that matches nothing by itself.
    pub is_in_exchange: bool,
    /// Whether that other turn asked a question, and this one came next.
    pub is_answer: bool,
}

impl Index {
    /// The visible turns just before and just after a turn, the nearest first, up to two of each.
    pub(crate) fn nearby_turns(&self, visible: &Visible, document: usize) -> [Vec<usize>; 2] {
        let own = &self.documents[document];
        if own.kind != DocumentKind::Turn {
            return [Vec::new(), Vec::new()];
        }
        let is_near = |turn: &usize| {
            let time = self.documents[*turn].occurred;
            time.max(own.occurred) <= time.min(own.occurred).plus_minutes(LONGEST_PAUSE_MINUTES)
        };
        let is_visible =
            |turn: &usize| self.documents[*turn].passages.clone().any(|one| visible.has(one));
        let nearest = |turns: &mut dyn Iterator<Item = &u32>| {
            let near = turns.map(|turn| *turn as usize).take_while(is_near);
            near.filter(is_visible).take(2).collect()
        };
        let (before, after) = self.turns_around(document);
        [nearest(&mut before.iter().rev()), nearest(&mut after.iter())]
    }

    pub(crate) fn have_one_speaker(&self, one: usize, other: usize) -> bool {
        let [one, other] = [one, other].map(|number| &self.documents[number]);
        one.author == other.author && one.speaker == other.speaker
    }
}

/// `hits` are passages with their matches, the best first. The result is by document.
pub fn lifts(index: &Index, visible: &Visible, hits: &[(usize, f32)]) -> HashMap<usize, Lift> {
    let mut lifts: HashMap<usize, Lift> = HashMap::default();
    for &(passage, matched) in hits {
        let document = index.passages[passage].document as usize;
        let asks = index.passages[passage].part == Part::Question;
        let [before, after] = index.nearby_turns(visible, document);
        let shares = [
            (after.first(), if asks { TO_ANSWER } else { TO_NEXT }, true),
            (before.first(), TO_NEXT, true),
            (after.get(1), TO_SECOND, false),
            (before.get(1), TO_SECOND, false),
        ];
        for (turn, share, is_beside) in shares {
            let Some(&turn) = turn else { continue };
            let lift = lifts.entry(turn).or_default();
            // A second good match nearby adds half as much as the first.
            let given = share * matched;
            lift.amount = lift.amount.max(given) + lift.amount.min(given) / 2.0;
            lift.is_in_exchange |= is_beside && !index.have_one_speaker(document, turn);
            lift.is_answer |= asks && lift.is_in_exchange && after.first() == Some(&turn);
        }
    }
    lifts
}

//! Raising the scores of the turns around a good match, because an answer often shares no word with
//! its question. "In Bergen" is found by a search for "boat" if it follows "Where is the boat?"

use foldhash::HashMap;

use crate::{
    document::Part,
    index::{Index, Visible},
};

/// The share of a hit's strength that goes to the next turn, if the hit is a question.
const ANSWER_SHARE: f32 = 0.5;
/// The share that goes to any other turn right before or after the hit.
const ADJACENT_SHARE: f32 = 0.25;
/// The share that goes to a turn two places away, which is often by the same speaker.
const SECOND_SHARE: f32 = 0.15;

/// What a turn gains from those around it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lift {
    /// What is added to the turn's match.
    pub amount: f32,
    /// Whether one of the hits is another speaker's turn right beside this one. Only then is a turn
    /// found that matches nothing by itself.
    pub is_in_exchange: bool,
    /// Whether this turn is in an exchange and comes right after a hit that is a question.
    pub is_answer: bool,
}

/// A passage that matches well enough to lift the turns around it.
pub struct LiftingHit {
    pub passage: usize,
    /// How well it matches, times the weight of its speaker.
    pub strength: f32,
}

/// The lift of each turn that is near one of `hits`, by the number of its document.
pub fn lifts(index: &Index, visible: &Visible, hits: &[LiftingHit]) -> HashMap<usize, Lift> {
    let mut lifts: HashMap<usize, Lift> = HashMap::default();
    for &LiftingHit { passage, strength } in hits {
        let document = index.passages[passage].document as usize;
        let is_question = index.passages[passage].part == Part::Question;
        let nearby = index.nearby_turns(visible, document);
        let shares = [
            (nearby.after.first(), if is_question { ANSWER_SHARE } else { ADJACENT_SHARE }, true),
            (nearby.before.first(), ADJACENT_SHARE, true),
            (nearby.after.get(1), SECOND_SHARE, false),
            (nearby.before.get(1), SECOND_SHARE, false),
        ];
        for (turn, share, is_adjacent) in shares {
            let Some(&turn) = turn else { continue };
            let lift = lifts.entry(turn).or_default();
            // Of two lifts for one turn, the smaller counts half.
            let given = share * strength;
            lift.amount = lift.amount.max(given) + lift.amount.min(given) / 2.0;
            lift.is_in_exchange |= is_adjacent && !index.have_same_speaker(document, turn);
            lift.is_answer |=
                is_question && lift.is_in_exchange && nearby.after.first() == Some(&turn);
        }
    }
    lifts
}

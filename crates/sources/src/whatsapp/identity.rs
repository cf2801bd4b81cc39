//! The digests of the turns of a chat. They are a stored format.
//!
//! An export has no ids, its file can be renamed, and a group gains members. A digest therefore
//! hashes only what a later export repeats, in this order:
//!
//! 1. The word `whatsapp`.
//! 2. The time on the phone's clock, as `2025-03-14T09:05`. Android writes no seconds.
//! 3. `from` and the speaker's name. For the owner's turn it is `to` and the name of the last other
//!    speaker, which tells the same greeting to two people apart.
//! 4. `words` and the words. For an attachment it is `attachment` and an empty part, so that an
//!    export with media matches one without.
//! 5. How many turns before it had all of this in common with it, in decimal digits.

use std::collections::BTreeMap;

use time::{Duration, PrimitiveDateTime};

use super::{content::Turn, speakers::Members};
use crate::digest::Digest;

/// Gives the turns of one export their digests. It must be given them in order.
pub struct TurnDigests<'a> {
    members: &'a Members,
    /// Until another speaker has had a turn, this is the first who will.
    last_other: String,
    /// How often each turn of the last day has occurred, by its minute and the hash of its parts.
    repeats: BTreeMap<(PrimitiveDateTime, String), usize>,
}

impl<'a> TurnDigests<'a> {
    pub fn new(members: &'a Members) -> Self {
        let last_other = members.first_other.clone().unwrap_or_default();
        TurnDigests { members, last_other, repeats: BTreeMap::new() }
    }

    pub fn next(&mut self, clock: PrimitiveDateTime, turn: &Turn) -> String {
        let is_owners = self.members.owner.as_ref() == Some(&turn.speaker);
        if !is_owners {
            self.last_other.clone_from(&turn.speaker);
        }
        let (year, month, day) = clock.to_calendar_date();
        let date = format!("{year:04}-{:02}-{day:02}", u8::from(month));
        let mut digest = Digest::default();
        digest.add("whatsapp").add(format!("{date}T{:02}:{:02}", clock.hour(), clock.minute()));
        digest.add(if is_owners { "to" } else { "from" });
        digest.add(self.last_other.trim_start_matches('~'));
        match turn.attachment {
            Some(_) => digest.add("attachment").add(""),
            None => digest.add("words").add(turn.words),
        };
        let earlier = self.count(clock, digest.finish());
        digest.add(earlier.to_string()).finish()
    }

    /// Counts a turn, and returns how often it occurred before. A minute can come round again when
    /// the clocks go back or a message is delivered late, so counts are kept for a day.
    fn count(&mut self, clock: PrimitiveDateTime, hash: String) -> usize {
        let minute = clock.saturating_sub(Duration::seconds(clock.second().into()));
        let oldest = minute.saturating_sub(Duration::DAY);
        while self.repeats.first_key_value().is_some_and(|((time, _), _)| *time < oldest) {
            self.repeats.pop_first();
        }
        let count = self.repeats.entry((minute, hash)).or_default();
        *count += 1;
        *count - 1
    }
}

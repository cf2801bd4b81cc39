//! Keeping what was erased from coming back through a new message, and keeping words of stored
//! messages out of search.

use crate::{
    Instant, Refusal, Result,
    draft::Draft,
    record::{Erasure, Mention, Source, Withholding},
};

/// Records that search must not find some words of a message. Spans that are withheld already are
/// left out, and nothing is appended if the message is gone.
pub fn withhold(draft: &mut Draft, mut words: Withholding) {
    if words.spans.is_empty() {
        return;
    }
    let message = draft.state.get::<Source>(words.source).filter(|one| one.message().is_some());
    let Some(sensitivity) = message.map(|message| message.revision.level) else { return };
    let earlier = draft.state.parts::<Withholding>(words.source);
    let covered = earlier.iter().flat_map(|earlier| &earlier.body.spans);
    words.spans.retain(|new| !covered.clone().any(|old| old[0] <= new[0] && new[1] <= old[1]));
    if !words.spans.is_empty() {
        draft.add(sensitivity, words);
    }
}

/// Refuses a message that was stored before, while an erasure is being cleaned up. The cleanup may
/// yet suppress that message or its mentions. Any other message is accepted at once.
pub fn check_not_awaiting_suppression(draft: &Draft, at: Instant, text: &str) -> Result<()> {
    check_no_cleanup(draft).or_else(|pending| {
        let key = Source::words_key(at, text);
        let is_stored = !draft.state.keyed::<Source>(key).is_empty();
        if draft.state.is_doomed(key) || is_stored { Err(pending) } else { Ok(()) }
    })
}

/// Refuses to go on while an erasure is being cleaned up. An erasure suppresses messages only as it
/// blanks them, so work on stored or imported messages must wait for it.
pub fn check_no_cleanup(draft: &Draft) -> Result<()> {
    let is_clear = draft.state.keyed::<Erasure>(Erasure::unfinished_key()).is_empty();
    is_clear.then_some(()).ok_or(Refusal::CleanupPending)
}

/// Whether a mention is of someone who was forgotten, by its place in its message or by its
/// address.
pub fn is_forgotten(draft: &Draft, mention: &Mention) -> bool {
    let fingerprints =
        [draft.context.secret.mention(mention), draft.context.secret.address(&mention.label)];
    // Counting makes both lookups, so that a partial state loads them together.
    fingerprints.iter().filter(|fingerprint| draft.state.suppresses(fingerprint)).count() > 0
}

//! Linking a message of a conversation to its speaker, and to the people whom its plain statements
//! speak of. Search follows those links, and so do ceilings and erasure.

use std::ops::Range;

use super::{
    findings::{Objection, Who},
    parties::PartyResolver,
};
use crate::{draft::Draft, record::Withholding};

/// Stores the mentions of the speaker and of the people in the message's remarks. Returns the spans
/// that are by or about someone who was forgotten, which must be kept out of search.
pub fn link_people(draft: &mut Draft, resolver: &mut PartyResolver) -> Vec<Range<usize>> {
    let message = resolver.message;
    if message.is_mail() {
        return Vec::new();
    }
    if !message.is_owner(Who::Author) && resolver.author(draft) == Err(Objection::Suppressed) {
        return vec![Withholding::WHOLE_MESSAGE];
    }
    let mut of_the_forgotten = Vec::new();
    for (span, about) in &message.findings.remarks {
        for who in about {
            if let Who::Figure(index) = who
                && resolver.entity(draft, *index, false) == Err(Objection::Suppressed)
            {
                of_the_forgotten.push(span.clone());
            }
        }
    }
    of_the_forgotten
}

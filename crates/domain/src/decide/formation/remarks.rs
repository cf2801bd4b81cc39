//! Linking a message of a conversation to its speaker, and to the people whom its plain statements
//! speak of. Search follows those links, and so do ceilings and erasure.

use std::ops::Range;

use super::cast::Cast;
use crate::{
    command::{Objection, Who},
    decide::draft::Draft,
    record::Withholding,
};

/// Returns the spans that are by or about someone who was forgotten.
pub fn link_people(draft: &mut Draft, cast: &mut Cast) -> Vec<Range<usize>> {
    let scene = cast.scene;
    if scene.is_mail() {
        return Vec::new();
    }
    if !scene.is_owner(Who::Author) && cast.author(draft) == Err(Objection::Suppressed) {
        return vec![Withholding::WHOLE_MESSAGE];
    }
    let mut of_the_forgotten = Vec::new();
    for (span, about) in &scene.findings.remarks {
        for who in about {
            if let Who::Figure(index) = who
                && cast.figure(draft, *index, false) == Err(Objection::Suppressed)
            {
                of_the_forgotten.push(span.clone());
            }
        }
    }
    of_the_forgotten
}

//! Storing an interaction that a message or a note tells of.

use crate::{
    Id, Sensitivity,
    draft::Draft,
    record::{Interaction, Participant, Party, Role},
};

/// Appends an interaction, and a participant with the same role for each of some parties. Returns
/// the interaction's id.
pub fn add_with_participants(
    draft: &mut Draft,
    sensitivity: Sensitivity,
    event: Interaction,
    parties: Vec<Party>,
    role: Role,
) -> Id {
    let Interaction { status, kind, channel, .. } = event;
    let occurred = event.occurred.as_ref().map(|when| when.from);
    let interaction = draft.add(sensitivity, event);
    for party in parties {
        draft.add(
            sensitivity,
            Participant { interaction, party, role, listed: true, status, occurred, kind, channel },
        );
    }
    interaction
}

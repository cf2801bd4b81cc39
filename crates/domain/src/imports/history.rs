//! Recording an imported message or meeting as an interaction in the history of its people.

use itertools::Itertools;

use super::{commands::ItemKind, correspondents::Addressed};
use crate::{
    Id, Sensitivity, When,
    draft::Draft,
    record::{
        Attribution, Author, Channel, Direction, Evidence, Interaction, InteractionKind, Mention,
        Participant, Party, Role, Status, Summary,
    },
};

/// Appends the interaction that an item is, with a participant for each of its `mentions`.
pub fn add_interaction(
    draft: &mut Draft,
    addressed: &Addressed,
    source: Id,
    sensitivity: Sensitivity,
    mentions: &[Id],
    summary: Option<&String>,
) {
    let body = interaction_of(addressed);
    let Interaction { kind, channel, status, .. } = body;
    let occurred = addressed.message.at.known();
    let interaction = draft.add(sensitivity, body);
    let mut about = vec![source];
    for id in mentions.iter().copied() {
        let Some(mention) = draft.state.get::<Mention>(id) else { continue };
        let party = Party::Mention { mention: id, person: mention.resolution.person };
        let role = if kind == InteractionKind::Meeting { Role::Participant } else { mention.role };
        about.extend(party.person());
        draft.add(
            sensitivity,
            Participant { interaction, party, role, listed: true, status, occurred, kind, channel },
        );
    }
    if let Some(text) = summary.cloned() {
        let about = about.into_iter().unique().collect();
        draft.add(sensitivity, Summary { interaction, text, about, source: None });
    }
    draft.add(sensitivity, Evidence::bare(interaction, source));
}

fn interaction_of(addressed: &Addressed) -> Interaction {
    let message = addressed.message;
    let kind = match addressed.kind {
        ItemKind::Meeting => InteractionKind::Meeting,
        _ if message.channel == Some(Channel::Email) => InteractionKind::Email,
        _ => InteractionKind::Message,
    };
    let direction = match addressed.author {
        _ if kind == InteractionKind::Meeting => Direction::Mutual,
        Author::Owner => Direction::Outgoing,
        _ => Direction::Incoming,
    };
    Interaction {
        kind,
        channel: message.channel,
        attribution: Attribution::Observed,
        direction: Some(direction),
        occurred: message.at.known().map(When::sent),
        timezone: message.timezone.clone(),
        status: Status::Active,
        supported_since: 1,
        report: None,
    }
}

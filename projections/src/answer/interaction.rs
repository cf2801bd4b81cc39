//! Rendering an interaction, such as a meeting or an email, with the participants and the summary
//! that the caller may see.

use itertools::Itertools;
use kith_domain::{
    Id, Sensitivity,
    record::{self, Attribution, Channel, Direction, InteractionKind, Role, Status},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Renderer, date_text};

// Something that took place between the owner and other people.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Interaction {
    pub id: Id,
    pub revision: u32,
    pub kind: InteractionKind,
    pub channel: Option<Channel>,
    pub attribution: Attribution,
    pub direction: Option<Direction>,
    pub occurred_at: Option<String>,
    pub timezone: Option<String>,
    /// Withheld if it may name someone who is hidden or forgotten.
    pub summary: Option<String>,
    pub source_ids: Vec<Id>,
    pub participants: Vec<Participant>,
    pub status: Status,
    pub sensitivity: Sensitivity,
    pub recorded_at: String,
}

// Someone who took part in an interaction, or was mentioned in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Participant {
    pub person_id: Option<Id>,
    /// Set instead of `person_id` while the participant is an unresolved mention.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mention_id: Option<Id>,
    pub role: Role,
    pub label: String,
}

impl Renderer<'_> {
    /// Renders an interaction. Its participants and its summary are records of their own, so any of
    /// them can be hidden or erased while the rest is shown.
    pub fn interaction(&self, id: Id) -> Option<Interaction> {
        let entry = self.view.get::<record::Interaction>(id)?;
        let summary = self.view.only(self.view.state.parts::<record::Summary>(id)).pop();
        let participants = self.participants(id);
        let citations = self.citations(id, entry.supported_since..=entry.revision.number);
        Some(Interaction {
            id,
            revision: entry.revision.number,
            kind: entry.kind,
            channel: entry.channel,
            attribution: entry.attribution,
            direction: entry.direction,
            occurred_at: date_text(&entry.occurred),
            timezone: entry.timezone.clone(),
            summary: summary.map(|summary| summary.text.clone()).filter(|text| !text.is_empty()),
            source_ids: citations
                .iter()
                .map(|citation| citation.source)
                .unique()
                .filter(|_| self.links_to_sources())
                .collect(),
            participants,
            status: entry.status,
            sensitivity: entry.revision.level,
            recorded_at: entry.revision.recorded_at.to_string(),
        })
    }

    /// The visible participants of an interaction. Two merged people in one role are listed once.
    fn participants(&self, interaction: Id) -> Vec<Participant> {
        let visible = self.view.only(self.view.state.parts::<record::Participant>(interaction));
        let listed = visible.iter().filter(|participant| participant.listed);
        let rendered = listed.filter_map(|participant| {
            let endpoint = self.endpoint(participant.party)?;
            let person_id = participant.party.person().and(endpoint.id);
            let mention_id = participant.party.mention().filter(|_| person_id.is_none());
            Some(Participant {
                person_id,
                mention_id,
                role: participant.role,
                label: endpoint.label,
            })
        });
        rendered.unique().collect()
    }
}

//! Interactions, with the participants and summary that the caller may see.

use itertools::Itertools;
use kith_domain::{
    Id, Sensitivity,
    record::{self, Attribution, Channel, Direction, InteractionKind, Role, Status},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Renderer, date};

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
    pub fn interaction(&self, id: Id) -> Option<Interaction> {
        let entry = self.view.get::<record::Interaction>(id)?;
        let summary = self.view.only(self.view.state.parts::<record::Summary>(id)).pop();
        let shares = self.view.only(self.view.state.parts::<record::Participant>(id));
        let participants = shares.iter().filter(|share| share.listed).filter_map(|share| {
            let endpoint = self.endpoint(share.party)?;
            let person_id = share.party.person().and(endpoint.id);
            let mention_id = share.party.mention().filter(|_| person_id.is_none());
            Some(Participant { person_id, mention_id, role: share.role, label: endpoint.label })
        });
        let cited = self.citations(id, entry.supported_since..=entry.revision.number);
        Some(Interaction {
            id,
            revision: entry.revision.number,
            kind: entry.kind,
            channel: entry.channel,
            attribution: entry.attribution,
            direction: entry.direction,
            occurred_at: date(&entry.occurred),
            timezone: entry.timezone.clone(),
            summary: summary.map(|summary| summary.text.clone()).filter(|text| !text.is_empty()),
            source_ids: cited
                .iter()
                .map(|citation| citation.source)
                .unique()
                .filter(|_| self.links_to_sources())
                .collect(),
            participants: participants.unique().collect(),
            status: entry.status,
            sensitivity: entry.revision.level,
            recorded_at: entry.revision.recorded_at.to_string(),
        })
    }
}

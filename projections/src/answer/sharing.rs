//! Promotions, whose memory is whose in an organization, and what chat rooms remember.

use kith_domain::{
    Entry, Id, Seat, Sensitivity,
    record::{self, Audience, Category, Heard, PromotionState, Side},
    vocabulary,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::Renderer;

vocabulary! {
    pub enum Captor { You, Colleague }
}

/// The parts of an assertion that only shared spaces have.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Sharing {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matter: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub captured_by: Option<Captor>,
    /// "captured by a colleague", if it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribution: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<CopyOrigin>,
}

/// Where a promoted memory came from. Its proposer can follow the promotion to the original.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CopyOrigin {
    pub promotion_id: Id,
    /// Whether the original has been corrected since.
    pub corrected: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Promotion {
    pub id: Id,
    pub revision: u32,
    pub direction: Side,
    pub state: PromotionState,
    /// The other space's name.
    pub space: Option<String>,
    /// The origin, in its own space only.
    pub assertion_id: Option<Id>,
    pub copy_id: Option<Id>,
    /// While it is pending and its origin stands: what the copy would say, and its matter.
    pub statement: Option<String>,
    pub matter: Option<String>,
    pub origin_corrected: bool,
    pub sensitivity: Sensitivity,
    pub proposed_at: String,
    #[serde(skip)]
    pub stored: record::Promotion,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RoomPerson {
    pub id: Id,
    pub platform: String,
    pub community: String,
    pub user: String,
    pub display_name: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RoomFact {
    pub id: Id,
    pub revision: u32,
    pub statement: String,
    pub kind: Category,
    pub audience: Audience,
    pub confidence: Option<f64>,
    pub expires_at: Option<String>,
    pub created_at: String,
    pub replaces: Option<Id>,
    pub replaced_by: Option<Id>,
    /// For the operator only: where it was heard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Heard>,
}

impl Renderer<'_> {
    pub(super) fn sharing(&self, own: &record::Sharing) -> Sharing {
        let captured_by =
            self.view.viewer.member.map(|me| {
                if own.captured_by == Some(me) { Captor::You } else { Captor::Colleague }
            });
        let promotion = own.promotion.and_then(|id| self.view.get::<record::Promotion>(id));
        Sharing {
            matter: own.matter.clone(),
            captured_by,
            attribution: (captured_by == Some(Captor::Colleague))
                .then_some("captured by a colleague"),
            origin: promotion
                .map(|one| CopyOrigin { promotion_id: one.id(), corrected: one.corrected }),
        }
    }

    /// In a shared space, a member who cannot open sources is given no link to one.
    pub fn links_to_sources(&self) -> bool {
        self.view.viewer.member.is_none() || self.view.viewer.opens_sources
    }

    /// As far as this space alone knows it.
    pub fn promotion(&self, id: Id) -> Option<Promotion> {
        let found = self.view.state.record(id).filter(|found| self.view.shows(found));
        let found = Entry::<record::Promotion>::of(found?)?;
        Some(Promotion {
            id,
            revision: found.revision.number,
            direction: found.side,
            state: found.state,
            space: None,
            assertion_id: (found.side == Side::Outgoing).then_some(found.assertion),
            copy_id: found.copy,
            statement: None,
            matter: found.matter.clone(),
            origin_corrected: found.corrected,
            sensitivity: found.revision.level,
            proposed_at: id.minted_at().to_string(),
            stored: found.body.clone(),
        })
    }

    pub fn room_person(&self, id: Id) -> Option<RoomPerson> {
        let record::RoomPerson { platform, community, user, display_name } =
            self.view.get::<record::RoomPerson>(id)?.body.clone();
        Some(RoomPerson { id, platform, community, user, display_name })
    }

    pub fn room_fact(&self, id: Id) -> Option<RoomFact> {
        let fact = self.view.get::<record::RoomFact>(id)?;
        let visible = |id: Option<Id>| id.filter(|id| self.view.shows_all(&[*id]));
        Some(RoomFact {
            id,
            revision: fact.revision.number,
            statement: fact.statement.clone(),
            kind: fact.kind,
            audience: fact.audience,
            confidence: fact.confidence,
            expires_at: fact.expires_at.map(|end| end.to_string()),
            created_at: id.minted_at().to_string(),
            replaces: visible(fact.replaces),
            replaced_by: visible(fact.replaced_by),
            provenance: (self.view.viewer.seat == Seat::Operator).then(|| fact.heard.clone()),
        })
    }
}

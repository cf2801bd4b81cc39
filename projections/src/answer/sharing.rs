//! Rendering what exists only where memory is shared: who captured an assertion in an
//! organization's space, the promotions that copy an assertion from one space to another, and what
//! is remembered about the users of chat rooms.

use kith_domain::{
    Entry, Id, Seat, Sensitivity,
    record::{self, Audience, Category, Heard, PromotionState, Side},
    vocabulary,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::Renderer;

// Who saved an assertion in a shared space, from the point of view of the caller.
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

// A proposal to copy an assertion to another space, as one of the two spaces sees it.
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

// A user of a chat platform, within one community. They are not an entry of the directory.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RoomPerson {
    pub id: Id,
    pub platform: String,
    pub community: String,
    pub user: String,
    pub display_name: Option<String>,
}

// Something that is remembered about a user of a chat room, and the audience that may be told it.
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
    /// Renders where an assertion belongs. A member of an organization's space is told whether they
    /// or a colleague captured it, but not which colleague.
    pub(super) fn sharing(&self, sharing: &record::Sharing) -> Sharing {
        let captured_by = self.view.viewer.member.map(|member| {
            if sharing.captured_by == Some(member) { Captor::You } else { Captor::Colleague }
        });
        let promotion = sharing.promotion.and_then(|id| self.view.get::<record::Promotion>(id));
        Sharing {
            matter: sharing.matter.clone(),
            captured_by,
            attribution: (captured_by == Some(Captor::Colleague))
                .then_some("captured by a colleague"),
            origin: promotion.map(|promotion| CopyOrigin {
                promotion_id: promotion.id(),
                corrected: promotion.corrected,
            }),
        }
    }

    /// Whether answers for this caller may contain the ids of sources. They may, unless the caller
    /// is a member of a shared space who is not allowed to read sources.
    pub fn links_to_sources(&self) -> bool {
        self.view.viewer.member.is_none() || self.view.viewer.opens_sources
    }

    /// Renders a promotion from this space's records alone. `space` and `statement` are left empty,
    /// for the service to fill in.
    pub fn promotion(&self, id: Id) -> Option<Promotion> {
        let revision = self.view.state.record(id).filter(|revision| self.view.shows(revision))?;
        let promotion = Entry::<record::Promotion>::of(revision)?;
        Some(Promotion {
            id,
            revision: promotion.revision.number,
            direction: promotion.side,
            state: promotion.state,
            space: None,
            assertion_id: (promotion.side == Side::Outgoing).then_some(promotion.assertion),
            copy_id: promotion.copy,
            statement: None,
            matter: promotion.matter.clone(),
            origin_corrected: promotion.corrected,
            sensitivity: promotion.revision.level,
            proposed_at: id.minted_at().to_string(),
            stored: promotion.body.clone(),
        })
    }

    /// Renders a user of a chat room.
    pub fn room_person(&self, id: Id) -> Option<RoomPerson> {
        let record::RoomPerson { platform, community, user, display_name } =
            self.view.get::<record::RoomPerson>(id)?.body.clone();
        Some(RoomPerson { id, platform, community, user, display_name })
    }

    /// Renders a fact about a user of a chat room, if the caller is in its audience.
    pub fn room_fact(&self, id: Id) -> Option<RoomFact> {
        let fact = self.view.get::<record::RoomFact>(id)?;
        let if_visible = |id: Option<Id>| id.filter(|id| self.view.shows_all(&[*id]));
        Some(RoomFact {
            id,
            revision: fact.revision.number,
            statement: fact.statement.clone(),
            kind: fact.kind,
            audience: fact.audience,
            confidence: fact.confidence,
            expires_at: fact.expires_at.map(|end| end.to_string()),
            created_at: id.minted_at().to_string(),
            replaces: if_visible(fact.replaces),
            replaced_by: if_visible(fact.replaced_by),
            provenance: (self.view.viewer.seat == Seat::Operator).then(|| fact.heard.clone()),
        })
    }
}

//! The requests that propose and decide promotions, and that write facts in chat rooms.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{
    Id, Refusal, Result, Sensitivity,
    draft::{
        fields::{Patch, patch},
        references::EndpointRef,
    },
    limits,
    record::{Audience, Category, Heard, Promotion},
    text::validate,
};

vocabulary! {
    pub enum PromotionVerdict { Approve, Reject, Withdraw }
}

// A proposal to copy an assertion to another space.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPromotion {
    pub assertion_id: Id,
    /// The name of a space that the token was granted.
    pub target: String,
    /// The matter there that it should belong to.
    pub matter: Option<String>,
}

// The answer to a proposed promotion.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PromotionDecision {
    /// `approve` and `reject` are made in the target, and `withdraw` in the origin.
    pub decision: PromotionVerdict,
    /// Whom in the target the copy is about. By default it is linked to nobody.
    pub subject: Option<EndpointRef>,
    /// In place of the matter that was proposed.
    pub matter: Option<String>,
    /// No lower than the origin's, which is the default.
    pub sensitivity: Option<Sensitivity>,
}

/// What the copy of a promoted assertion will say. The service reads it from the origin's space,
/// and passes it to the target's.
#[derive(Clone, Debug, Default)]
pub struct Offered {
    pub statement: String,
    pub category: Option<Category>,
    pub valid_from: Option<String>,
    pub valid_to: Option<String>,
    pub timezone: Option<String>,
    pub evidence_at: Option<String>,
    pub confidence: Option<f64>,
    pub by_agent: bool,
    pub matter: Option<String>,
}

/// One space's half of a change to a promotion. The service commits the halves of both spaces in
/// one transaction.
#[derive(Clone, Debug)]
pub enum PromotionStep {
    /// Proposes a promotion, in the origin's space.
    Propose { asked: NewPromotion, target: Id, proposer: Id },
    /// Approves, rejects or withdraws the promotion with this id. The last field is `None` if the
    /// origin has been corrected or erased.
    Decide(Id, PromotionDecision, Option<Offered>),
    /// Brings this space's record of a promotion in line with the other space's. The fields are the
    /// promotion's id, the other space's record, the id of that space, and the sensitivity of its
    /// record.
    Mirror(Id, Promotion, Id, Sensitivity),
    /// Notes that the target has been told of the latest change to the origin.
    Told(Id),
}

/// A turn in a chat room, and the fact that it proposes.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRoomFact {
    #[schema(max_length = 200)]
    pub platform: String,
    /// The guild or workspace. A direct message has none, and no memory.
    pub community: Option<String>,
    pub channel: Option<String>,
    /// The platform's id for the user, and never their name.
    pub user: String,
    pub display_name: Option<String>,
    #[schema(max_length = 4000)]
    pub statement: String,
    /// `channel` by default.
    pub audience: Option<Audience>,
    pub kind: Option<Category>,
    #[schema(minimum = 0, maximum = 1)]
    pub confidence: Option<f64>,
    pub expires_at: Option<String>,
    /// A fact of the same audience that this one corrects.
    pub replaces: Option<Id>,
    /// The platform's id for the message. Its text is not taken.
    pub message_id: Option<String>,
    pub sensitivity: Option<Sensitivity>,
}

impl Heard {
    /// Checks the ids that a chat platform gives for a turn. Returns `None` for a direct message,
    /// which has no community.
    pub fn of(
        platform: &str,
        community: Option<&str>,
        channel: Option<&str>,
        user: &str,
    ) -> Result<Option<Heard>> {
        let id = |field, text| validate::line(field, text, limits::NAME_CHARS);
        let platform = id("platform", platform)?;
        let user = id("user", user)?;
        let Some(community) = community.filter(|id| !id.is_empty()) else { return Ok(None) };
        let channel = id("channel", channel.ok_or(Refusal::required("channel"))?)?;
        Ok(Some(Heard {
            platform,
            community: id("community", community)?,
            channel,
            user,
            message_id: None,
        }))
    }
}

impl NewRoomFact {
    /// Checks the ids of the turn in which the fact is proposed. A direct message is refused.
    pub fn heard(&self) -> Result<Heard> {
        let heard = Heard::of(
            &self.platform,
            self.community.as_deref(),
            self.channel.as_deref(),
            &self.user,
        )?;
        let message_id =
            self.message_id.as_ref().map(|id| validate::line("message_id", id, limits::NAME_CHARS));
        let direct =
            Refusal::invalid("community", "is required: nothing is remembered of a direct message");
        Ok(Heard { message_id: message_id.transpose()?, ..heard.ok_or(direct)? })
    }
}

/// The operator's edit. Whom a fact is about, and where it was heard, cannot change.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RoomFactChange {
    pub expected_revision: u32,
    pub statement: Option<String>,
    pub audience: Option<Audience>,
    pub kind: Option<Category>,
    pub confidence: Option<f64>,
    #[serde(default, deserialize_with = "patch")]
    #[schema(value_type = Option<String>)]
    pub expires_at: Patch<String>,
}

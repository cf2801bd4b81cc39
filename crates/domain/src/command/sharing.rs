//! Promotions between spaces, and writes in chat rooms.

use serde::Deserialize;
use utoipa::ToSchema;

use super::{EndpointRef, Patch, patch};
use crate::{
    Id, Refusal, Result, Sensitivity,
    decide::checked_line,
    limits,
    record::{Audience, Category, Heard, Promotion},
};

vocabulary! {
    pub enum PromotionVerdict { Approve, Reject, Withdraw }
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPromotion {
    pub assertion_id: Id,
    /// The name of a space that the token was granted.
    pub target: String,
    /// The matter there that it should belong to.
    pub matter: Option<String>,
}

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

/// An origin as its copy will have it.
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

/// Each step is one space's half of a transaction on both.
#[derive(Clone, Debug)]
pub enum PromotionStep {
    Propose {
        asked: NewPromotion,
        target: Id,
        proposer: Id,
    },
    /// With the origin, unless it has been corrected or erased.
    Decide(Id, PromotionDecision, Option<Offered>),
    /// Brings this space's record in line with the other's, whose space and sensitivity these are.
    Mirror(Id, Promotion, Id, Sensitivity),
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
    /// `None` for a direct message.
    pub fn of(
        platform: &str,
        community: Option<&str>,
        channel: Option<&str>,
        user: &str,
    ) -> Result<Option<Heard>> {
        let id = |field, text| checked_line(field, text, limits::NAME_CHARS);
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
    pub fn heard(&self) -> Result<Heard> {
        let heard = Heard::of(
            &self.platform,
            self.community.as_deref(),
            self.channel.as_deref(),
            &self.user,
        )?;
        let message_id =
            self.message_id.as_ref().map(|id| checked_line("message_id", id, limits::NAME_CHARS));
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

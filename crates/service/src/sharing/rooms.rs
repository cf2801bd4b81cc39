//! A bot's turns in chat rooms, and the operator's view of what they left.
//!
//! A turn gets no log position and reads no past cutoff: either would tell it of other rooms.

use itertools::Itertools;
use kith_domain::{
    Id, Kind, Scope, Seat,
    command::{Command, NewRoomFact},
    limits,
    record::{self, Audience, Heard},
    stem_set,
};
use kith_projections::{
    Paging,
    answer::{Renderer, RoomFact, RoomPerson, Written},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Sharing;
use crate::{
    Answer, Caller, Idempotency, Listing, Moment, Paged, Result,
    store::answer_or_not_found,
    validation::{check_filter_text, check_no_secret, number_within},
};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    pub platform: String,
    /// The guild or workspace. A direct message has none, and recalls nothing.
    pub community: Option<String>,
    pub channel: Option<String>,
    pub user: String,
    /// Ignored, so that both of a turn's requests can start from the same fields.
    pub display_name: Option<String>,
    /// Recall only what shares a word with this.
    #[schema(max_length = 320)]
    pub text: Option<String>,
    #[schema(minimum = 1, maximum = 20)]
    pub limit: Option<usize>,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct RoomRecall {
    /// Newest first.
    pub items: Vec<RoomFact>,
    pub truncated: bool,
}

/// All that is held of someone in a community, with what has expired or was replaced.
#[derive(Debug, Serialize, ToSchema)]
pub struct RoomExport {
    #[serde(flatten)]
    pub person: RoomPerson,
    pub facts: Vec<RoomFact>,
}

fn in_turn(caller: &Caller, heard: &Heard) -> Caller {
    caller.as_agent_in(Seat::Turn { user: heard.user_key(), channel: heard.channel_key() })
}

impl Sharing {
    pub async fn propose_room_fact(
        &self,
        caller: &Caller,
        idempotency: Option<Idempotency>,
        new: NewRoomFact,
    ) -> Result<Written> {
        check_no_secret(&new.statement)?;
        let caller = in_turn(caller, &new.heard()?);
        Ok(self
            .writes
            .write(&caller, idempotency, Command::ProposeRoomFact(Box::new(new)))
            .await?
            .body)
    }

    pub async fn recall_in_room(&self, caller: &Caller, turn: &Turn) -> Result<RoomRecall> {
        caller.require(Scope::PeopleRead)?;
        check_filter_text("text", turn.text.as_deref())?;
        let limit = turn.limit.unwrap_or(limits::ROOM_FACTS);
        let limit = number_within("limit", limit, 1..=limits::ROOM_FACTS)?;
        let Some(heard) = Heard::of(
            &turn.platform,
            turn.community.as_deref(),
            turn.channel.as_deref(),
            &turn.user,
        )?
        else {
            return Ok(RoomRecall::default());
        };
        let mut reader = self
            .store
            .people_reader(&in_turn(caller, &heard), &Moment::now(caller.ceiling))
            .await?;
        let stems = turn.text.as_deref().map(stem_set::of);
        let mut items = Vec::new();
        let fitting = |renderer: &Renderer, id| {
            let fact = renderer
                .view
                .get::<record::RoomFact>(id)
                .filter(|fact| fact.stands(renderer.as_of))?;
            stems
                .as_ref()
                .is_none_or(|stems| !stems.is_disjoint(&stem_set::of_folded(&fact.search)))
                .then(|| renderer.room_fact(id))?
        };
        for audience in [Audience::Community, Audience::Channel] {
            items.extend(
                reader
                    .keyed(heard.audience_key(audience), Paging::first(limit + 1), fitting)
                    .await?
                    .items,
            );
        }
        let truncated = items.len() > limit;
        Ok(RoomRecall {
            items: items.into_iter().sorted_by_key(|fact| fact.id).rev().take(limit).collect(),
            truncated,
        })
    }

    /// `wanted` is a platform, a community and a user, each of which may be left open.
    pub async fn room_people(
        &self,
        caller: &Caller,
        listing: &Listing,
        wanted: [Option<&str>; 3],
    ) -> Result<Answer<Paged<RoomPerson>>> {
        let key = match wanted {
            [Some(platform), Some(community), Some(user)] => {
                record::RoomPerson::key(platform, community, user)
            }
            _ => Kind::RoomPerson.key(),
        };
        let fits = |one: &RoomPerson| {
            [&one.platform, &one.community, &one.user]
                .into_iter()
                .zip(wanted)
                .all(|(own, wanted)| wanted.is_none_or(|wanted| wanted == own))
        };
        self.store
            .list_by_key(caller, Scope::PeopleRead, listing, key, |renderer, id| {
                renderer.room_person(id).filter(fits)
            })
            .await
    }

    pub async fn room_person(
        &self,
        caller: &Caller,
        moment: &Moment,
        id: Id,
    ) -> Result<Answer<RoomExport>> {
        let mut reader = self.store.people_reader(caller, moment).await?;
        let export = reader.resolve(|renderer| {
            let person = renderer.room_person(id)?;
            let facts =
                renderer.view.state.keyed::<record::RoomFact>(record::RoomFact::list_key(id));
            Some(RoomExport {
                person,
                facts: facts
                    .iter()
                    .rev()
                    .filter_map(|fact| renderer.room_fact(fact.id()))
                    .collect(),
            })
        });
        let export = export.await?;
        answer_or_not_found(&reader, export)
    }
}

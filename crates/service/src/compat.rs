//! Public items of earlier releases, kept so that programs written against them still build.
#![allow(deprecated)]

use kith_domain::Id;
use kith_projections::query::ClaimFilter;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::{Answer, Brief, Caller, Kith, Listing, Moment, NewBrief, Result};

#[doc(hidden)]
#[deprecated(note = "use `NewBrief`")]
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewContext {
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub person_ids: Vec<Id>,
    pub matter: Option<String>,
}

#[doc(hidden)]
#[deprecated(note = "use `Paged<Assertion>`")]
pub struct Recalled {
    pub items: Vec<kith_projections::answer::Assertion>,
    pub truncated: bool,
}

impl Kith {
    #[doc(hidden)]
    #[deprecated(note = "use `brief`")]
    pub async fn context(
        &self,
        caller: &Caller,
        moment: &Moment,
        asked: &NewContext,
    ) -> Result<Answer<Brief>> {
        let NewContext { text, person_ids, matter } = asked.clone();
        self.brief(caller, moment, &NewBrief { text, person_ids, matter, ..NewBrief::default() })
            .await
    }

    #[doc(hidden)]
    #[deprecated(note = "use `recall_memories`")]
    pub async fn recall(
        &self,
        caller: &Caller,
        moment: &Moment,
        filter: &ClaimFilter,
        limit: usize,
    ) -> Result<Answer<Recalled>> {
        let mut listing = Listing { moment: *moment, cursor: None, limit: None };
        let mut items = Vec::new();
        loop {
            let Answer { position, body } = self.recall_memories(caller, &listing, filter).await?;
            items.extend(body.items);
            listing.cursor = body.next_cursor;
            if items.len() > limit || listing.cursor.is_none() {
                let truncated = items.len() > limit;
                items.truncate(limit);
                return Ok(Answer { position, body: Recalled { items, truncated } });
            }
        }
    }
}

//! Finding saved memories again by any of their words.

use itertools::Itertools;
use kith_domain::{Id, Refusal, Scope, dates::Holds, record};
use kith_projections::{
    Paging,
    answer::{Assertion, Renderer},
    query::ClaimFilter,
};

use super::{
    Recall,
    search::{self, HitKind, question},
};
use crate::{
    Answer, Caller, Listing, Paged, Result,
    store::{RankedCursor, ranked_page},
    validation::check_filter_text,
};

impl Recall {
    /// The memories that have all of the filter's words, newest first, and then those that search
    /// finds for them. A matter's memories are found only by its name.
    pub async fn recall_memories(
        &self,
        caller: &Caller,
        listing: &Listing,
        filter: &ClaimFilter,
    ) -> Result<Answer<Paged<Assertion>>> {
        check_filter_text("text", filter.text.as_deref())?;
        let caller = caller.within_matter(filter.matter.as_deref())?;
        let mut open =
            self.store.open_page(&caller, Scope::PeopleRead, listing, &("recall", filter)).await?;
        let reader = &mut open.reader;
        let Some(text) = filter.text.as_deref().filter(|text| !text.trim().is_empty()) else {
            let page = reader.claims(filter, open.paging).await?;
            return Ok(open.finish(page.ok_or(Refusal::not_found("subject"))?));
        };
        let mut from = RankedCursor::of(open.paging.after);
        let enough = from.offset + open.paging.limit + 1;
        let exact = reader.claims(filter, Paging::first(enough)).await?;
        let exact = exact.into_iter().flat_map(|page| page.items).map(|claim| claim.id);
        let mut question = question::read(reader, text, &[]).await?;
        question.search_for_unclear_names();
        question.query.take_every_word_as_topic();
        let only_claims = search::of_kinds(&[HitKind::Assertion]);
        let retrieval =
            self.retrieve(reader, &open.head, &question, only_claims, from.last_vector).await?;
        from.last_vector = Some(retrieval.last_vector);
        let ids = exact.chain(retrieval.found_ids()).unique().collect_vec();
        drop(retrieval);
        let render = |renderer: &Renderer, id: &Id| {
            let stored = renderer.view.get::<record::Assertion>(*id)?;
            let is_wanted = (filter.include_inactive || stored.holds(renderer.as_of) != Holds::No)
                && filter.category.is_none_or(|wanted| stored.claim.category() == Some(wanted));
            renderer.assertion(*id).filter(|claim| is_wanted && filter.admits(claim))
        };
        let page = ranked_page(reader, &ids, from, open.paging.limit, render).await?;
        Ok(open.finish(page))
    }
}

//! Finding saved memories (claims) by their words, and then by search.

use itertools::Itertools;
use kith_domain::{Id, Refusal, Scope, dates::Holds, record};
use kith_projections::{
    Paging,
    answer::{Assertion, Renderer},
    query::ClaimFilter,
};

use super::{
    Recall,
    search::{self, HitKind, Question},
};
use crate::{
    Answer, Caller, Listing, Paged, Result,
    store::{RankedCursor, ranked_page},
    validation::check_filter_text,
};

impl Recall {
    /// Lists the claims that contain all words of the filter's text, newest first, followed by the
    /// other claims that a search for that text finds.
    ///
    /// A claim that belongs to a matter is found only if the filter names that matter.
    pub async fn recall_memories(
        &self,
        caller: &Caller,
        listing: &Listing,
        filter: &ClaimFilter,
    ) -> Result<Answer<Paged<Assertion>>> {
        check_filter_text("text", filter.text.as_deref())?;
        let caller = caller.within_matter(filter.matter.as_deref())?;
        let mut open_page =
            self.store.open_page(&caller, Scope::PeopleRead, listing, &("recall", filter)).await?;
        let reader = &mut open_page.reader;
        let Some(text) = filter.text.as_deref().filter(|text| !text.trim().is_empty()) else {
            let page = reader.claims(filter, open_page.paging).await?;
            return Ok(open_page.finish(page.ok_or(Refusal::not_found("subject"))?));
        };
        let mut start = RankedCursor::of(open_page.paging.after);
        // One more than the end of this page is read, to learn whether another page follows.
        let needed = start.offset + open_page.paging.limit + 1;
        let exact_matches = reader.claims(filter, Paging::first(needed)).await?;
        let exact_matches =
            exact_matches.into_iter().flat_map(|page| page.items).map(|claim| claim.id);
        let mut question = Question::read(reader, text, &[]).await?;
        question.search_for_unclear_names();
        question.query.take_every_word_as_topic();
        let only_claims = search::filter_of_kinds(&[HitKind::Assertion]);
        let retrieval = self
            .retrieve(reader, &open_page.head, &question, only_claims, start.last_vector)
            .await?;
        start.last_vector = Some(retrieval.last_vector);
        let ids = exact_matches.chain(retrieval.found_ids()).unique().collect_vec();
        // This releases the lock on the index before the database is read again.
        drop(retrieval);
        let render = |renderer: &Renderer, id: &Id| {
            let stored = renderer.view.get::<record::Assertion>(*id)?;
            let is_wanted = (filter.include_inactive || stored.holds(renderer.as_of) != Holds::No)
                && filter.category.is_none_or(|wanted| stored.claim.category() == Some(wanted));
            renderer.assertion(*id).filter(|claim| is_wanted && filter.admits(claim))
        };
        let page = ranked_page(reader, &ids, start, open_page.paging.limit, render).await?;
        Ok(open_page.finish(page))
    }
}

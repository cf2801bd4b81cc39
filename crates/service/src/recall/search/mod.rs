//! Search: finding passages, claims and interactions by their words and their meaning.

mod embedding;
mod hit;
mod indexes;
pub(crate) mod question;
mod retrieval;

pub(crate) use embedding::ModelState;
use hit::Match;
pub use hit::{Highlight, Hit, HitKind};
pub(crate) use indexes::Indexes;
use itertools::Itertools;
use kith_domain::{Id, Instant, Refusal, Scope, limits};
use kith_projections::{Reader, answer::Renderer};
use kith_recall::{
    document::DocumentKind,
    ranking::{Filter, NamedPerson},
};
pub use retrieval::Matching;
pub(crate) use retrieval::{Retrieval, scope};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use super::Recall;
use crate::{
    Answer, Caller, Listing, Moment, Result,
    store::{RankedCursor, ranked_page},
    validation::check_item_count,
};

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSearch {
    /// Words or a question. It is plain text with no operators, and it is not stored.
    #[schema(max_length = 8000)]
    pub text: String,
    /// Find only what is by, to or about one of these people.
    #[serde(default)]
    #[schema(max_items = 20)]
    pub person_ids: Vec<Id>,
    /// By default, all that the token may read. Passages need `sources.read`.
    #[serde(default)]
    pub kinds: Vec<HitKind>,
    /// From this date or time on.
    pub since: Option<String>,
    /// Before this date or time.
    pub until: Option<String>,
    /// In an organization's space: the one matter whose memories may be found.
    pub matter: Option<String>,
    #[schema(minimum = 1, maximum = 100)]
    pub limit: Option<usize>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Hits {
    /// The best first. A message is found once, by its best passage.
    pub items: Vec<Hit>,
    /// Send it back as `cursor`, with the other fields unchanged.
    pub next_cursor: Option<String>,
    /// How many passages still wait for a vector, and are found only by their words meanwhile.
    pub pending: usize,
    pub matching: Matching,
}

/// A filter that lets through everything of some kinds.
pub(crate) fn of_kinds(kinds: &[HitKind]) -> Filter {
    let kinds = kinds.iter().flat_map(|kind| kind.documents()).copied().collect();
    Filter { kinds, period: Instant::MIN..Instant::MAX, people: Vec::new() }
}

impl NewSearch {
    fn filter(&self) -> Result<Filter, Refusal> {
        limits::check_chars("text", &self.text, limits::TASK_CHARS)?;
        if self.text.trim().is_empty() {
            return Err(Refusal::invalid("text", "must not be empty"));
        }
        check_item_count("person_ids", self.person_ids.len(), limits::SEARCH_PEOPLE)?;
        let time = |field: &str, text: &Option<String>| {
            let parsed = text.as_deref().map(str::parse::<Instant>).transpose();
            parsed.map_err(|problem| Refusal::invalid(field, problem))
        };
        let since = time("since", &self.since)?;
        let until = time("until", &self.until)?;
        if since.zip(until).is_some_and(|(since, until)| until < since) {
            return Err(Refusal::invalid("until", "must not be before `since`"));
        }
        let kinds = if self.kinds.is_empty() { HitKind::VARIANTS } else { &self.kinds };
        let period = since.unwrap_or(Instant::MIN)..until.unwrap_or(Instant::MAX);
        Ok(Filter { period, ..of_kinds(kinds) })
    }
}

/// The surviving ids of some people, all of whom must be visible.
pub(crate) async fn survivors(reader: &mut Reader, ids: &[Id]) -> Result<Vec<Id>> {
    let found = reader.resolve(|renderer| {
        ids.iter().map(|id| renderer.person(*id).map(|_| renderer.view.survivor(*id))).collect_vec()
    });
    Ok(found.await?.into_iter().collect::<Option<_>>().ok_or(Refusal::not_found("person_ids"))?)
}

impl Retrieval {
    /// The best passage of each record that belongs in a list of results, the best first.
    fn matches(&self) -> Vec<Match> {
        let index = self.index();
        let anything_bears = self.ranked.iter().any(|one| one.is_relevant);
        // Among good matches, one shared word or a place in the same exchange is enough to be listed.
        let listed = self.ranked.iter().filter(|one| {
            one.is_relevant
                || one.holds_topic && (anything_bears || one.score.meaning.is_none())
                || one.is_answer
        });
        let found = listed.map(|one| {
            let document = index.document_of(one.passage);
            let passage = index.passage(one.passage);
            let (kind, id) = match document.kind {
                DocumentKind::Turn | DocumentKind::Mail => {
                    (HitKind::Passage, document.stamp.record)
                }
                DocumentKind::Claim => (HitKind::Assertion, document.stamp.record),
                _ => (HitKind::Interaction, document.group),
            };
            Match { kind, id, span: passage.span(), part: passage.part }
        });
        found.unique_by(|found| found.id).collect()
    }

    /// The ids of the records that belong in a list of results, the best first.
    pub fn found_ids(&self) -> Vec<Id> {
        self.matches().into_iter().map(|found| found.id).collect()
    }
}

impl Recall {
    /// A read: it appends nothing to the log.
    pub async fn search(
        &self,
        caller: &Caller,
        moment: &Moment,
        asked: &NewSearch,
    ) -> Result<Answer<Hits>> {
        let caller = caller.within_matter(asked.matter.as_deref())?;
        let listing = Listing { moment: *moment, cursor: asked.cursor.clone(), limit: asked.limit };
        let list = NewSearch { cursor: None, limit: None, ..asked.clone() };
        let mut open = self.store.open_page(&caller, Scope::PeopleRead, &listing, &list).await?;
        if asked.kinds.contains(&HitKind::Passage) {
            caller.require(Scope::SourcesRead)?;
        }
        let mut filter = asked.filter()?;
        let reader = &mut open.reader;
        let people = survivors(reader, &asked.person_ids).await?;
        let mut question = question::read(reader, &asked.text, &people).await?;
        question.search_for_unclear_names();
        question.query.take_every_word_as_topic();
        filter.people = reader
            .resolve(|renderer| -> Vec<NamedPerson> {
                people
                    .iter()
                    .map(|id| question::named_person(renderer, *id, &question.found))
                    .collect()
            })
            .await?;
        let period = filter.period.clone();
        let mut from = RankedCursor::of(open.paging.after);
        let retrieval =
            self.retrieve(reader, &open.head, &question, filter, from.last_vector).await?;
        from.last_vector = Some(retrieval.last_vector);
        let matches = retrieval.matches();
        let Retrieval { loaded, query, pending, matching, .. } = retrieval;
        drop(loaded);
        let render = |renderer: &Renderer, found: &Match| Hit::of(renderer, found, &period);
        let mut page = ranked_page(reader, &matches, from, open.paging.limit, render).await?;
        page.items.iter_mut().for_each(|hit| hit.mark(&query));
        let Answer { position, body } = open.finish(page);
        let hits = Hits { items: body.items, next_cursor: body.next_cursor, pending, matching };
        Ok(Answer { position, body: hits })
    }
}

//! Search: finding passages, claims and interactions by their words and their meaning.
//!
//! A search has three steps. `question` reads the text, `retrieval` ranks the index against it, and
//! `hit` renders the best matches from their records.

mod embedding;
mod hit;
mod indexes;
mod named_people;
mod periods;
mod question;
mod retrieval;

pub(super) use embedding::ModelState;
use hit::Match;
pub use hit::{Highlight, Hit, HitKind};
pub(super) use indexes::Indexes;
use itertools::Itertools;
use kith_domain::{Id, Instant, Refusal, Scope, limits};
use kith_projections::{Reader, answer::Renderer};
use kith_recall::{
    document::DocumentKind,
    ranking::{Filter, NamedPerson},
};
pub(super) use question::Question;
pub use retrieval::Matching;
pub(super) use retrieval::{Retrieval, index_scope};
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

/// A filter that accepts everything of the given kinds, from any time and about anyone.
pub(super) fn filter_of_kinds(kinds: &[HitKind]) -> Filter {
    let kinds = kinds.iter().flat_map(|kind| kind.document_kinds()).copied().collect();
    Filter { kinds, period: Instant::MIN..Instant::MAX, people: Vec::new() }
}

impl NewSearch {
    /// Validates the request, and returns its kinds and period as a filter. The people are added
    /// later, because they have to be looked up.
    fn filter(&self) -> Result<Filter, Refusal> {
        limits::check_chars("text", &self.text, limits::TASK_CHARS)?;
        if self.text.trim().is_empty() {
            return Err(Refusal::invalid("text", "must not be empty"));
        }
        check_item_count("person_ids", self.person_ids.len(), limits::SEARCH_PEOPLE)?;
        let parse_time = |field: &str, text: &Option<String>| {
            let parsed = text.as_deref().map(str::parse::<Instant>).transpose();
            parsed.map_err(|problem| Refusal::invalid(field, problem))
        };
        let since = parse_time("since", &self.since)?;
        let until = parse_time("until", &self.until)?;
        if since.zip(until).is_some_and(|(since, until)| until < since) {
            return Err(Refusal::invalid("until", "must not be before `since`"));
        }
        let kinds = if self.kinds.is_empty() { HitKind::VARIANTS } else { &self.kinds };
        let period = since.unwrap_or(Instant::MIN)..until.unwrap_or(Instant::MAX);
        Ok(Filter { period, ..filter_of_kinds(kinds) })
    }
}

/// Replaces the id of each merged person with that of the person they were merged into. It refuses
/// the request if the caller cannot see one of the people.
pub(super) async fn surviving_ids(reader: &mut Reader, ids: &[Id]) -> Result<Vec<Id>> {
    let found = reader.resolve(|renderer| {
        ids.iter().map(|id| renderer.person(*id).map(|_| renderer.view.survivor(*id))).collect_vec()
    });
    Ok(found.await?.into_iter().collect::<Option<_>>().ok_or(Refusal::not_found("person_ids"))?)
}

impl Retrieval {
    /// The best passage of each record that belongs in a list of results, best first.
    fn matches(&self) -> Vec<Match> {
        let index = self.index();
        let has_relevant_passage = self.ranked.iter().any(|ranked| ranked.is_relevant);
        // A passage that is not relevant by itself is still listed if it replies to a relevant
        // question. Sharing a word with the topic is enough too, unless a model has compared the
        // passage and nothing at all was relevant.
        let listed = self.ranked.iter().filter(|ranked| {
            ranked.is_relevant
                || ranked.holds_topic && (has_relevant_passage || ranked.score.meaning.is_none())
                || ranked.is_answer
        });
        let matches = listed.map(|ranked| {
            let document = index.document_of(ranked.passage);
            let passage = index.passage(ranked.passage);
            let (kind, id) = match document.kind {
                DocumentKind::Turn | DocumentKind::Mail => {
                    (HitKind::Passage, document.stamp.record)
                }
                DocumentKind::Claim => (HitKind::Assertion, document.stamp.record),
                _ => (HitKind::Interaction, document.group),
            };
            Match { kind, id, span: passage.span(), part: passage.part }
        });
        matches.unique_by(|found| found.id).collect()
    }

    /// The ids of the records that belong in a list of results, the best first.
    pub fn found_ids(&self) -> Vec<Id> {
        self.matches().into_iter().map(|found| found.id).collect()
    }
}

impl Recall {
    /// Returns one page of hits for a question, best first. It appends nothing to the log.
    pub async fn search(
        &self,
        caller: &Caller,
        moment: &Moment,
        request: &NewSearch,
    ) -> Result<Answer<Hits>> {
        let caller = caller.within_matter(request.matter.as_deref())?;
        let listing =
            Listing { moment: *moment, cursor: request.cursor.clone(), limit: request.limit };
        // A cursor is valid only for a request that is the same in every other field.
        let list_identity = NewSearch { cursor: None, limit: None, ..request.clone() };
        let mut open_page =
            self.store.open_page(&caller, Scope::PeopleRead, &listing, &list_identity).await?;
        if request.kinds.contains(&HitKind::Passage) {
            caller.require(Scope::SourcesRead)?;
        }
        let mut filter = request.filter()?;
        let reader = &mut open_page.reader;
        let people = surviving_ids(reader, &request.person_ids).await?;
        let mut question = Question::read(reader, &request.text, &people).await?;
        question.search_for_unclear_names();
        question.query.take_every_word_as_topic();
        filter.people = reader
            .resolve(|renderer| -> Vec<NamedPerson> {
                people
                    .iter()
                    .map(|id| named_people::named_person(renderer, *id, &question.people))
                    .collect()
            })
            .await?;
        let period = filter.period.clone();
        let mut start = RankedCursor::of(open_page.paging.after);
        let retrieval =
            self.retrieve(reader, &open_page.head, &question, filter, start.last_vector).await?;
        start.last_vector = Some(retrieval.last_vector);
        let matches = retrieval.matches();
        let Retrieval { index_guard, query, pending, matching, .. } = retrieval;
        drop(index_guard);
        let render = |renderer: &Renderer, found: &Match| Hit::render(renderer, found, &period);
        let mut page = ranked_page(reader, &matches, start, open_page.paging.limit, render).await?;
        page.items.iter_mut().for_each(|hit| hit.annotate(&query));
        let Answer { position, body } = open_page.finish(page);
        let hits = Hits { items: body.items, next_cursor: body.next_cursor, pending, matching };
        Ok(Answer { position, body: hits })
    }
}

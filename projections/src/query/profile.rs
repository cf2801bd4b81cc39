//! A person's profile: who they are, and the first few of their relationships, facts, commitments
//! and interactions.

use kith_domain::{Id, limits, record::AssertionKind};
use kith_log::Result;
use serde::Serialize;
use utoipa::ToSchema;

use super::{ClaimFilter, Coverage, HistoryFilter, Subject};
use crate::{
    Page, Paging, Reader,
    answer::{Assertion, IdentifiedPerson, Interaction, Operation, Renderer, Suggestion},
};

// An overview of one person. Each section has at most `limits::SECTION_ITEMS` items.
#[derive(Debug, Serialize, ToSchema)]
pub struct Profile {
    #[serde(flatten)]
    pub person: IdentifiedPerson,
    pub coverage: Coverage,
    pub relationships: Vec<Assertion>,
    pub facts: Vec<Assertion>,
    pub commitments: Vec<Assertion>,
    pub history: Vec<Interaction>,
    /// Merges into this person that Kith made unasked. Each can be undone.
    pub automatic_merges: Vec<Operation>,
    pub merge_suggestions: Vec<Suggestion>,
    /// The sections that have more items than are shown here.
    pub more: Vec<&'static str>,
}

impl Reader {
    /// The profile of a person, with what is known of everyone merged with them. Returns `None` if
    /// the person is unknown or hidden.
    pub async fn profile(&mut self, id: Id) -> Result<Option<Profile>> {
        // These are asked for in one function, so that their records are loaded together.
        let identity = |renderer: &Renderer| {
            (
                renderer.identified_person(id),
                renderer.view.cluster(id),
                renderer.automatic_merges(id),
                renderer.suggestions_for(id),
            )
        };
        let (Some(person), cluster, automatic_merges, merge_suggestions) =
            self.resolve(identity).await?
        else {
            return Ok(None);
        };
        let paging = Paging::first(limits::SECTION_ITEMS);
        let relationships = self.profile_section(id, AssertionKind::Relationship).await?;
        let facts = self.profile_section(id, AssertionKind::Fact).await?;
        let commitments = self.profile_section(id, AssertionKind::Commitment).await?;
        let history = self.history(&cluster, &HistoryFilter::default(), paging).await?;
        let coverage = self.coverage(&cluster).await?;
        let more = [
            relationships.next.map(|_| "relationships"),
            facts.next.map(|_| "facts"),
            commitments.next.map(|_| "commitments"),
            history.next.map(|_| "history"),
        ];
        Ok(Some(Profile {
            person,
            coverage,
            relationships: relationships.items,
            facts: facts.items,
            commitments: commitments.items,
            history: history.items,
            automatic_merges,
            merge_suggestions,
            more: more.into_iter().flatten().collect(),
        }))
    }

    /// The newest assertions of one kind about a person that may hold at the time asked about.
    async fn profile_section(&mut self, id: Id, kind: AssertionKind) -> Result<Page<Assertion>> {
        let subject = Some(Subject::Record(id));
        let filter = ClaimFilter { subject, kind: Some(kind), ..ClaimFilter::default() };
        let page = self.claims(&filter, Paging::first(limits::SECTION_ITEMS)).await?;
        Ok(page.unwrap_or(Page { items: Vec::new(), next: None }))
    }
}

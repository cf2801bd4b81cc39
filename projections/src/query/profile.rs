//! A person's profile: who they are, and the first items of each section.

use kith_domain::{Id, limits, record::AssertionKind};
use kith_log::Result;
use serde::Serialize;
use utoipa::ToSchema;

use super::{ClaimFilter, Coverage, HistoryFilter, Subject};
use crate::{
    Paging, Reader,
    answer::{Assertion, IdentifiedPerson, Interaction, Operation, Renderer, Suggestion},
};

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
    pub async fn profile(&mut self, id: Id) -> Result<Option<Profile>> {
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
        let mut more = Vec::new();
        let mut sections = [
            ("relationships", AssertionKind::Relationship, Vec::new()),
            ("facts", AssertionKind::Fact, Vec::new()),
            ("commitments", AssertionKind::Commitment, Vec::new()),
        ];
        for (name, kind, items) in &mut sections {
            let subject = Some(Subject::Record(id));
            let kind = Some(*kind);
            let filter = ClaimFilter { subject, kind, ..ClaimFilter::default() };
            if let Some(page) = self.claims(&filter, paging).await? {
                more.extend(page.next.map(|_| *name));
                *items = page.items;
            }
        }
        let history = self.history(&cluster, &HistoryFilter::default(), paging).await?;
        more.extend(history.next.map(|_| "history"));
        let [relationships, facts, commitments] = sections.map(|section| section.2);
        let coverage = self.coverage(&cluster).await?;
        let history = history.items;
        Ok(Some(Profile {
            person,
            coverage,
            relationships,
            facts,
            commitments,
            history,
            automatic_merges,
            merge_suggestions,
            more,
        }))
    }
}

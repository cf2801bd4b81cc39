//! A person's profile: who they are, and the first items of each section.

use kith_domain::{Id, limits, record::AssertionKind};
use kith_log::Result;
use serde::Serialize;
use utoipa::ToSchema;

use super::{ClaimFilter, Coverage, HistoryFilter, Subject};
use crate::{
    Paging, Reader,
    answer::{Assertion, IdentifiedPerson, Interaction},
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
    /// The sections that have more items than are shown here.
    pub more: Vec<&'static str>,
}

impl Reader {
    /// A profile with up to `items` in each section, or the usual few.
    pub async fn profile(&mut self, id: Id, items: Option<usize>) -> Result<Option<Profile>> {
        let found =
            self.resolve(|lens| (lens.identified_person(id), lens.view.cluster(id))).await?;
        let (Some(person), cluster) = found else { return Ok(None) };
        let paging = Paging::first(items.unwrap_or(limits::SECTION_ITEMS));
        let mut more = Vec::new();
        let mut sections = [
            ("relationships", AssertionKind::Relationship, Vec::new()),
            ("facts", AssertionKind::Fact, Vec::new()),
            ("commitments", AssertionKind::Commitment, Vec::new()),
        ];
        for (name, kind, items) in &mut sections {
            let (subject, kind) = (Some(Subject::Record(id)), Some(*kind));
            let filter = ClaimFilter { subject, kind, ..ClaimFilter::default() };
            if let Some(page) = self.claims(&filter, paging).await? {
                more.extend(page.next.map(|_| *name));
                *items = page.items;
            }
        }
        let history = self.history(&cluster, &HistoryFilter::default(), paging).await?;
        more.extend(history.next.map(|_| "history"));
        let [relationships, facts, commitments] = sections.map(|section| section.2);
        let (coverage, history) = (self.coverage(&cluster).await?, history.items);
        Ok(Some(Profile { person, coverage, relationships, facts, commitments, history, more }))
    }
}

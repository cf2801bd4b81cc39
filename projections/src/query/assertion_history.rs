//! One assertion with its past: its earlier revisions, and the assertions before and after it.

use kith_domain::{Entry, Id, record};
use kith_log::Result;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Reader, answer::Assertion};

// An assertion as it stands at the cutoff, with how it came to be so.
#[derive(Debug, Serialize, ToSchema)]
pub struct AssertionHistory {
    #[serde(flatten)]
    pub assertion: Assertion,
    /// Oldest first, up to and including the one in force.
    pub revisions: Vec<Assertion>,
    pub lineage: Lineage,
}

/// The assertions on either side of a `changed` correction.
#[derive(Debug, Serialize, ToSchema)]
pub struct Lineage {
    pub replaces: Option<Id>,
    pub replaced_by: Option<Id>,
}

impl Reader {
    /// An assertion with its latest revisions. Returns `None` if it is unknown or hidden.
    pub async fn assertion_history(&mut self, id: Id) -> Result<Option<AssertionHistory>> {
        let past = self.revisions_of(id).await?;
        self.resolve(|renderer| {
            let render = |revision| renderer.assertion_revision(Entry::of(revision)?);
            let revisions = past.iter().map(AsRef::as_ref).filter_map(render).collect();
            let current = renderer.view.get::<record::Assertion>(id)?;
            let if_visible = |id: Option<Id>| id.filter(|id| renderer.view.shows_all(&[*id]));
            let replaces = if_visible(current.replaces);
            let replaced_by = if_visible(current.replaced_by);
            let lineage = Lineage { replaces, replaced_by };
            Some(AssertionHistory { assertion: renderer.assertion(id)?, revisions, lineage })
        })
        .await
    }
}

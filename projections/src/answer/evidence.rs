//! Rendering evidence: the spans of sources that an assertion or an interaction cites.

use std::ops::RangeInclusive;

use kith_domain::{Entry, Id, record};
use serde::Serialize;
use utoipa::ToSchema;

use super::Renderer;

/// `start` and `end` are UTF-8 byte offsets into the source's text.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Evidence {
    pub source_id: Id,
    pub start: usize,
    pub end: usize,
    pub quote: String,
}

impl<'a> Renderer<'a> {
    /// The visible citations that were added to the record `subject` by some of its revisions.
    pub(super) fn citations(
        &self,
        subject: Id,
        revisions: RangeInclusive<u32>,
    ) -> Vec<Entry<'a, record::Evidence>> {
        let mut citations = self.view.only(self.view.state.parts::<record::Evidence>(subject));
        citations.retain(|citation| revisions.contains(&citation.body.revision));
        citations
    }

    /// Renders the [`Renderer::citations`] of some revisions.
    ///
    /// A record can cite one message twice, with a quotation and without. The citation with no
    /// words is shown only if the caller may see no quotation from that message.
    pub(super) fn evidence(&self, subject: Id, revisions: RangeInclusive<u32>) -> Vec<Evidence> {
        let citations = self.citations(subject, revisions);
        let is_quoted = |source| {
            citations.iter().any(|citation| citation.source == source && !citation.quote.is_empty())
        };
        citations
            .iter()
            .filter(|citation| !citation.quote.is_empty() || !is_quoted(citation.source))
            .map(|citation| Evidence {
                source_id: citation.source,
                start: citation.start,
                end: citation.end,
                quote: citation.quote.clone(),
            })
            .collect()
    }
}

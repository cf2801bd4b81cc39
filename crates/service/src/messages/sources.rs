//! Reading stored sources, and the conversations and accounts that they came from.

use kith_domain::{
    Id, Scope,
    record::{self, OriginKind},
};
use kith_projections::answer::{Origin, Source};

use super::Messages;
use crate::{Answer, Caller, Listing, Moment, Paged, Result, store::answer_or_not_found};

impl Messages {
    pub async fn origins(
        &self,
        caller: &Caller,
        listing: &Listing,
        kind: OriginKind,
    ) -> Result<Answer<Paged<Origin>>> {
        let key = record::Origin::list_key(kind);
        self.store
            .list_by_key(caller, Scope::SourcesRead, listing, key, |renderer, id| {
                renderer.origin(id)
            })
            .await
    }

    pub async fn sources(
        &self,
        caller: &Caller,
        listing: &Listing,
    ) -> Result<Answer<Paged<Source>>> {
        let mut open =
            self.store.open_page(caller, Scope::SourcesRead, listing, &"sources").await?;
        let page = open.reader.sources(open.paging).await?;
        Ok(open.finish(page))
    }

    pub async fn source(&self, caller: &Caller, moment: &Moment, id: Id) -> Result<Answer<Source>> {
        caller.require(Scope::SourcesRead)?;
        let mut reader = self.store.reader(caller, moment).await?;
        let source = reader.resolve(|renderer| renderer.source(id)).await?;
        answer_or_not_found(&reader, source)
    }

    /// A source that is evidence for something about a person.
    pub async fn evidence(
        &self,
        caller: &Caller,
        moment: &Moment,
        person: Id,
        source: Id,
    ) -> Result<Answer<Source>> {
        caller.require(Scope::SourcesRead)?;
        self.store.render(caller, moment, |renderer| renderer.source_for(person, source)).await
    }
}

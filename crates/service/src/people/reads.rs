//! Reading people and what is known of them, under both clocks.

use kith_domain::record::Making;
use kith_domain::{Id, Position, Refusal, Scope, record::AssertionKind};
use kith_log::read;
use kith_projections::answer::Conflict;
use kith_projections::{
    answer::{Assertion, Interaction, Organization, Owner, Person},
    query::{
        AssertionHistory, Change, ClaimFilter, Coverage, DirectoryFilter, HistoryFilter, Profile,
        Subject,
    },
};
use serde::Serialize;
use utoipa::ToSchema;

use super::People;
use crate::{
    Answer, Caller, Known, Listing, Moment, Paged, Result, store::answer_or_not_found,
    validation::check_filter_text,
};

/// One kind of assertion about one person.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    pub person: Id,
    pub kind: AssertionKind,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct History {
    pub items: Vec<Interaction>,
    pub next_cursor: Option<String>,
    pub coverage: Coverage,
}

impl People {
    pub async fn owner(&self, caller: &Caller, moment: &Moment) -> Result<Answer<Owner>> {
        self.store.render(caller, moment, |renderer| renderer.owner()).await
    }

    pub async fn directory(
        &self,
        caller: &Caller,
        listing: &Listing,
        filter: &DirectoryFilter,
    ) -> Result<Answer<Paged<Person>>> {
        check_filter_text("text", filter.text.as_deref())?;
        let mut open = self.store.open_page(caller, Scope::PeopleRead, listing, filter).await?;
        let page = open.reader.directory(filter, open.paging).await?;
        Ok(open.finish(page))
    }

    pub async fn profile(
        &self,
        caller: &Caller,
        moment: &Moment,
        id: Id,
    ) -> Result<Answer<Profile>> {
        let mut reader = self.store.people_reader(caller, moment).await?;
        let profile = reader.profile(id).await?;
        answer_or_not_found(&reader, profile)
    }

    pub async fn history(
        &self,
        caller: &Caller,
        listing: &Listing,
        person: Id,
        filter: &HistoryFilter,
    ) -> Result<Answer<History>> {
        let mut open =
            self.store.open_page(caller, Scope::PeopleRead, listing, &(person, filter)).await?;
        let cluster = open.reader.cluster(person).await?.ok_or(Refusal::not_found("id"))?;
        let page = open.reader.history(&cluster, filter, open.paging).await?;
        let coverage = open.reader.coverage(&cluster).await?;
        let Answer { position, body: Paged { items, next_cursor } } = open.finish(page);
        Ok(Answer { position, body: History { items, next_cursor, coverage } })
    }

    /// What was recorded about a person after `since`.
    pub async fn changes(
        &self,
        caller: &Caller,
        listing: &Listing,
        person: Id,
        since: Option<Known>,
    ) -> Result<Answer<Paged<Change>>> {
        let mut open =
            self.store.open_page(caller, Scope::PeopleRead, listing, &(person, since)).await?;
        let cluster = open.reader.cluster(person).await?.ok_or(Refusal::not_found("id"))?;
        let since = match since.unwrap_or(Known::Position(Position(0))) {
            Known::Position(position) => position,
            Known::At(time) => read::position_at(&mut open.reader.tx, caller.space, time).await?,
        };
        let page = open.reader.changes(&cluster, since, open.paging).await?;
        Ok(open.finish(page))
    }

    pub async fn assertions(
        &self,
        caller: &Caller,
        listing: &Listing,
        section: Option<Section>,
        mut filter: ClaimFilter,
    ) -> Result<Answer<Paged<Assertion>>> {
        check_filter_text("text", filter.text.as_deref())?;
        if let Some(Section { person, kind }) = section {
            filter.subject = Some(Subject::Record(person));
            filter.kind = Some(kind);
        }
        let mut open = self.store.open_page(caller, Scope::PeopleRead, listing, &filter).await?;
        if let Some(section) = section {
            open.reader.cluster(section.person).await?.ok_or(Refusal::not_found("id"))?;
        }
        let page = open.reader.claims(&filter, open.paging).await?;
        Ok(open.finish(page.ok_or(Refusal::not_found("subject"))?))
    }

    pub async fn assertion(
        &self,
        caller: &Caller,
        moment: &Moment,
        id: Id,
    ) -> Result<Answer<AssertionHistory>> {
        let mut reader = self.store.people_reader(caller, moment).await?;
        let assertion = reader.assertion_history(id).await?;
        answer_or_not_found(&reader, assertion)
    }

    pub async fn interaction(
        &self,
        caller: &Caller,
        moment: &Moment,
        id: Id,
    ) -> Result<Answer<Interaction>> {
        self.store.render(caller, moment, |renderer| renderer.interaction(id)).await
    }

    pub async fn organization(
        &self,
        caller: &Caller,
        moment: &Moment,
        id: Id,
    ) -> Result<Answer<Organization>> {
        self.store.render(caller, moment, |renderer| renderer.organization(id)).await
    }

    pub async fn organizations(
        &self,
        caller: &Caller,
        listing: &Listing,
        text: Option<&str>,
        include_inactive: bool,
    ) -> Result<Answer<Paged<Organization>>> {
        check_filter_text("text", text)?;
        let what = ("organizations", text, include_inactive);
        let mut open = self.store.open_page(caller, Scope::PeopleRead, listing, &what).await?;
        let page = open.reader.organizations(text, include_inactive, open.paging).await?;
        Ok(open.finish(page))
    }

    /// The open conflicts, newest first.
    pub async fn conflicts(
        &self,
        caller: &Caller,
        listing: &Listing,
    ) -> Result<Answer<Paged<Conflict>>> {
        let key = Making::disputing_key(None);
        self.store
            .list_by_key(caller, Scope::PeopleRead, listing, key, |renderer, id| {
                renderer.conflict(id)
            })
            .await
    }
}

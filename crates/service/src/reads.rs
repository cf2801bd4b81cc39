//! Reading people and what is known of them, under both clocks.

use kith_domain::{
    Id, Instant, Key, Position, Refusal, Scope, Sensitivity, limits,
    record::{self, AssertionKind, OriginKind},
};
use kith_log::{Head, Tx, read};
use kith_projections::{
    Reader, Snapshot,
    answer::{Assertion, Interaction, Organization, Origin, Owner, Person, Renderer, Source},
    query::{
        AssertionHistory, Change, ClaimFilter, Coverage, DirectoryFilter, HistoryFilter, Profile,
        Subject,
    },
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Answer, Caller, Kith, Listing, Paged, Result, commit::check_version};

/// A knowledge cutoff.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    At(Instant),
    Position(Position),
}

impl std::str::FromStr for Known {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let position = text.parse().ok().map(|position| Known::Position(Position(position)));
        (position.or_else(|| text.parse().ok().map(Known::At)))
            .ok_or("must be a log position, an RFC 3339 time or a date as YYYY-MM-DD")
    }
}

/// What every read is asked under.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub as_of: Option<Instant>,
    pub known: Option<Known>,
    pub ceiling: Sensitivity,
}

impl Moment {
    pub fn now(ceiling: Sensitivity) -> Moment {
        Moment { as_of: None, known: None, ceiling }
    }
}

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

pub(crate) fn found<T>(reader: &Reader, body: Option<T>) -> Result<Answer<T>> {
    Ok(Answer { position: reader.cut.position, body: body.ok_or(Refusal::not_found("id"))? })
}

pub(crate) fn check_search(field: &str, text: Option<&str>) -> Result<()> {
    let problem = format!("must be at most {} characters, with no NUL", limits::IDENTIFIER_CHARS);
    match text {
        Some(text) if text.chars().count() > limits::IDENTIFIER_CHARS || text.contains('\0') => {
            Err(Refusal::invalid(field, problem).into())
        }
        _ => Ok(()),
    }
}

impl Kith {
    /// Opens a snapshot, and turns the moment asked for into a cut.
    pub(crate) async fn reader(&self, caller: &Caller, moment: &Moment) -> Result<(Reader, Head)> {
        let space = caller.space;
        let (mut tx, mut head) = self.snapshot(space).await?;
        let future = |field| Refusal::invalid(field, "must not be in the future");
        let (position, time) = match moment.known {
            None => (head.position, head.now),
            Some(Known::Position(position)) if position.0 < 0 => {
                return Err(Refusal::invalid("known_position", "must not be negative").into());
            }
            Some(Known::Position(position)) if position > head.position => {
                return Err(future("known_position").into());
            }
            Some(Known::Position(position)) => read::round_down(&mut tx, space, position).await?,
            Some(Known::At(time)) if time > head.now => return Err(future("known_at").into()),
            Some(Known::At(time)) => {
                if time > head.sealed_until {
                    // A write in flight may already carry an earlier time.
                    drop(tx);
                    kith_log::seal(&self.database, space, time).await?;
                    (tx, head) = self.snapshot(space).await?;
                }
                (read::position_at(&mut tx, space, time).await?, time)
            }
        };
        let as_of = moment.as_of.unwrap_or(time);
        let ceiling = moment.ceiling.min(caller.ceiling);
        Ok((
            Reader::new(
                tx,
                Snapshot {
                    space,
                    position,
                    known_until: time,
                    as_of,
                    ceiling,
                    viewer: caller.viewer,
                    hidden: head.hidden.clone(),
                },
            ),
            head,
        ))
    }

    pub(crate) async fn snapshot(&self, space: Id) -> Result<(Tx, Head)> {
        let mut tx = self.database.read(space).await?;
        let head = Head::read(&mut tx, space).await?;
        check_version(&head)?;
        Ok((tx, head))
    }

    pub(crate) async fn open_read(&self, caller: &Caller, moment: &Moment) -> Result<Reader> {
        caller.require(Scope::PeopleRead)?;
        Ok(self.reader(caller, moment).await?.0)
    }

    /// Reads whatever can be rendered from records alone.
    pub(crate) async fn show<T>(
        &self,
        caller: &Caller,
        moment: &Moment,
        render: impl Fn(&Renderer) -> Option<T>,
    ) -> Result<Answer<T>> {
        let mut reader = self.open_read(caller, moment).await?;
        let body = reader.resolve(render).await?;
        found(&reader, body)
    }

    /// Lists the records filed under a key.
    pub(crate) async fn keyed<T>(
        &self,
        caller: (&Caller, Scope),
        listing: &Listing,
        key: Key,
        render: impl Fn(&Renderer, Id) -> Option<T>,
    ) -> Result<Answer<Paged<T>>> {
        let mut walk = self.walk(caller, listing, &key).await?;
        let page = walk.reader.keyed(key, walk.paging, render).await?;
        Ok(walk.finish(page))
    }

    pub async fn origins(
        &self,
        caller: &Caller,
        listing: &Listing,
        kind: OriginKind,
    ) -> Result<Answer<Paged<Origin>>> {
        let key = record::Origin::list_key(kind);
        self.keyed((caller, Scope::SourcesRead), listing, key, |renderer, id| renderer.origin(id))
            .await
    }

    pub async fn owner(&self, caller: &Caller, moment: &Moment) -> Result<Answer<Owner>> {
        self.show(caller, moment, |renderer| renderer.owner()).await
    }

    pub async fn directory(
        &self,
        caller: &Caller,
        listing: &Listing,
        filter: &DirectoryFilter,
    ) -> Result<Answer<Paged<Person>>> {
        check_search("text", filter.text.as_deref())?;
        let mut walk = self.walk((caller, Scope::PeopleRead), listing, filter).await?;
        let page = walk.reader.directory(filter, walk.paging).await?;
        Ok(walk.finish(page))
    }

    pub async fn profile(
        &self,
        caller: &Caller,
        moment: &Moment,
        id: Id,
    ) -> Result<Answer<Profile>> {
        let mut reader = self.open_read(caller, moment).await?;
        let profile = reader.profile(id).await?;
        found(&reader, profile)
    }

    pub async fn history(
        &self,
        caller: &Caller,
        listing: &Listing,
        person: Id,
        filter: &HistoryFilter,
    ) -> Result<Answer<History>> {
        let mut walk = self.walk((caller, Scope::PeopleRead), listing, &(person, filter)).await?;
        let cluster = walk.reader.cluster(person).await?.ok_or(Refusal::not_found("id"))?;
        let page = walk.reader.history(&cluster, filter, walk.paging).await?;
        let coverage = walk.reader.coverage(&cluster).await?;
        let Answer { position, body: Paged { items, next_cursor } } = walk.finish(page);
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
        let mut walk = self.walk((caller, Scope::PeopleRead), listing, &(person, since)).await?;
        let cluster = walk.reader.cluster(person).await?.ok_or(Refusal::not_found("id"))?;
        let since = match since.unwrap_or(Known::Position(Position(0))) {
            Known::Position(position) => position,
            Known::At(time) => read::position_at(&mut walk.reader.tx, caller.space, time).await?,
        };
        let page = walk.reader.changes(&cluster, since, walk.paging).await?;
        Ok(walk.finish(page))
    }

    pub async fn assertions(
        &self,
        caller: &Caller,
        listing: &Listing,
        section: Option<Section>,
        mut filter: ClaimFilter,
    ) -> Result<Answer<Paged<Assertion>>> {
        check_search("text", filter.text.as_deref())?;
        if let Some(Section { person, kind }) = section {
            filter.subject = Some(Subject::Record(person));
            filter.kind = Some(kind);
        }
        let mut walk = self.walk((caller, Scope::PeopleRead), listing, &filter).await?;
        if let Some(section) = section {
            walk.reader.cluster(section.person).await?.ok_or(Refusal::not_found("id"))?;
        }
        let page = walk.reader.claims(&filter, walk.paging).await?;
        Ok(walk.finish(page.ok_or(Refusal::not_found("subject"))?))
    }

    pub async fn assertion(
        &self,
        caller: &Caller,
        moment: &Moment,
        id: Id,
    ) -> Result<Answer<AssertionHistory>> {
        let mut reader = self.open_read(caller, moment).await?;
        let assertion = reader.assertion_history(id).await?;
        found(&reader, assertion)
    }

    pub async fn interaction(
        &self,
        caller: &Caller,
        moment: &Moment,
        id: Id,
    ) -> Result<Answer<Interaction>> {
        self.show(caller, moment, |renderer| renderer.interaction(id)).await
    }

    pub async fn organization(
        &self,
        caller: &Caller,
        moment: &Moment,
        id: Id,
    ) -> Result<Answer<Organization>> {
        self.show(caller, moment, |renderer| renderer.organization(id)).await
    }

    pub async fn organizations(
        &self,
        caller: &Caller,
        listing: &Listing,
        text: Option<&str>,
        include_inactive: bool,
    ) -> Result<Answer<Paged<Organization>>> {
        check_search("text", text)?;
        let what = ("organizations", text, include_inactive);
        let mut walk = self.walk((caller, Scope::PeopleRead), listing, &what).await?;
        let page = walk.reader.organizations(text, include_inactive, walk.paging).await?;
        Ok(walk.finish(page))
    }

    pub async fn sources(
        &self,
        caller: &Caller,
        listing: &Listing,
    ) -> Result<Answer<Paged<Source>>> {
        let mut walk = self.walk((caller, Scope::SourcesRead), listing, &"sources").await?;
        let page = walk.reader.sources(walk.paging).await?;
        Ok(walk.finish(page))
    }

    pub async fn source(&self, caller: &Caller, moment: &Moment, id: Id) -> Result<Answer<Source>> {
        caller.require(Scope::SourcesRead)?;
        let mut reader = self.reader(caller, moment).await?.0;
        let source = reader.resolve(|renderer| renderer.source(id)).await?;
        found(&reader, source)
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
        self.show(caller, moment, |renderer| renderer.source_for(person, source)).await
    }
}

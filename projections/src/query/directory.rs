//! The directory: people by name or by recent contact, searched and filtered.

use std::collections::{HashMap, HashSet};

use kith_domain::{
    Id, limits, normalise,
    record::{AssertionKind, Predicate, Standing},
    vocabulary,
};
use kith_log::Result;
use uuid::Uuid;

use crate::{
    Page, Paging, Place, Reader,
    answer::{Person, PersonState, Renderer},
    schema::LIVE,
    sql::Sql,
};

/// Further words of a search are ignored; these already single a person out.
pub(super) const SEARCH_WORDS: usize = 8;

/// Up to this many matches are each looked up and then sorted.
const FEW_MATCHES: usize = 200;
/// About how many rows can be read in index order for the cost of looking one person up.
const STEPS_PER_LOOKUP: usize = 8;

vocabulary! {
    pub enum Sort { Name, Recent }
}

#[derive(Clone, Debug, Default)]
pub struct DirectoryFilter {
    pub text: Option<String>,
    /// Provisional and active people, if empty.
    pub states: Vec<PersonState>,
    /// What the person is to the owner.
    pub relationship: Option<Predicate>,
    pub pinned: Option<bool>,
    /// Whether they belong under Needs review.
    pub review: Option<bool>,
    pub sort: Option<Sort>,
}

impl DirectoryFilter {
    fn render(&self, renderer: &Renderer, id: Id) -> Option<Person> {
        let listed = renderer.person(id).filter(|person| match self.states.is_empty() {
            true => person.state != PersonState::Merged,
            false => self.states.contains(&person.state),
        });
        listed.filter(|person| {
            self.review.is_none_or(|review| renderer.needs_review(person) == review)
        })
    }

    /// The conditions that the `person` table `p` can check.
    pub(super) fn conditions(&self, sql: &mut Sql) -> String {
        let standing = match self.states[..] {
            [PersonState::Active] => Some(Standing::Active as i16),
            [PersonState::Provisional] => Some(Standing::Provisional as i16),
            _ => None,
        };
        let pinned = self.pinned.map(|pinned| format!(" AND p.pinned = {}", sql.arg(pinned)));
        let standing = sql.and_is("p.standing", standing);
        format!("{}{standing}{}", sql.seen("p"), pinned.unwrap_or_default())
    }
}

/// The `person` table as `p`: all of it, or the rows of some people.
pub(super) fn people(sql: &mut Sql, among: Option<&[Id]>) -> String {
    match among {
        None => format!("{LIVE}.person p"),
        Some(ids) => format!(
            "unnest({}) wanted, LATERAL (SELECT * FROM {LIVE}.person WHERE space = $1
             AND record = wanted AND from_position <= $2 ORDER BY from_position DESC LIMIT 1) p",
            sql.ids(ids)
        ),
    }
}

/// The condition that `p` comes after a place. A cursor holds no name, so the sort key of its last
/// person is looked up again.
fn and_named_after(sql: &mut Sql, after: Option<Place>) -> String {
    after.map_or(String::new(), |place| {
        let id = sql.arg(place.id.0);
        format!(
            " AND (p.sort_key, p.record) > ((SELECT sort_key FROM {LIVE}.person
              WHERE space = $1 AND record = {id} AND from_position <= $2
              ORDER BY from_position DESC LIMIT 1), {id})"
        )
    })
}

/// The survivor of each merged person.
#[derive(Default)]
pub(super) struct Survivors(HashMap<Id, Id>);

impl Survivors {
    pub fn of(&self, person: Id) -> Id {
        self.0.get(&person).copied().unwrap_or(person)
    }

    /// The given people, and everyone merged into them.
    pub fn with_members(&self, people: &[Id]) -> Vec<Id> {
        let survivors: HashSet<_> = people.iter().collect();
        let merged = self.0.iter().filter(|(_, survivor)| survivors.contains(survivor));
        people.iter().chain(merged.map(|(member, _)| member)).copied().collect()
    }
}

impl Reader {
    pub async fn directory(
        &mut self,
        filter: &DirectoryFilter,
        paging: Paging,
    ) -> Result<Page<Person>> {
        self.directory_among(filter, None, paging).await
    }

    /// The same, limited to some surviving people if they are given.
    pub async fn directory_among(
        &mut self,
        filter: &DirectoryFilter,
        only: Option<HashSet<Id>>,
        paging: Paging,
    ) -> Result<Page<Person>> {
        let recent = filter.sort == Some(Sort::Recent);
        let survivors = match recent || filter.text.is_some() || filter.relationship.is_some() {
            true => self.survivors().await?,
            false => Survivors::default(),
        };
        let mut among =
            self.holders_matching(filter.text.as_deref(), |id| survivors.of(id)).await?;
        if let Some(predicate) = filter.relationship {
            let tied = self.tied_to_owner(predicate).await?.into_iter().map(|id| survivors.of(id));
            among = Some(tied.filter(|id| among.as_ref().is_none_or(|a| a.contains(id))).collect());
        }
        let among = [among, only].into_iter().flatten().reduce(|one, other| &one & &other);
        let among: Option<Vec<Id>> =
            among.map(|among| match filter.states.contains(&PersonState::Merged) {
                true => survivors.with_members(&Vec::from_iter(among)),
                false => among.into_iter().collect(),
            });
        if recent {
            let render = |renderer: &Renderer, id| filter.render(renderer, id);
            return self
                .by_recent_contact(filter, among.as_deref(), &survivors, paging, render)
                .await;
        }
        if let Some(among) = among.as_ref().filter(|among| among.len() > FEW_MATCHES) {
            let first = self.first_by_name(among, paging).await?;
            let page = self.by_name(filter, Some(&first), paging).await?;
            if page.next.is_some() {
                return Ok(page);
            }
        }
        self.by_name(filter, among.as_deref(), paging).await
    }

    async fn by_name(
        &mut self,
        filter: &DirectoryFilter,
        among: Option<&[Id]>,
        paging: Paging,
    ) -> Result<Page<Person>> {
        let candidates = |sql: &mut Sql, after: Option<Place>, limit: &str| {
            format!(
                "SELECT 0::bigint, p.record FROM {} WHERE {}{}
                 ORDER BY p.sort_key, p.record LIMIT {limit}",
                people(sql, among),
                filter.conditions(sql),
                and_named_after(sql, after),
            )
        };
        self.page(paging, candidates, |renderer, place| filter.render(renderer, place.id)).await
    }

    /// The first of many people in the order of names, enough for a page if few are filtered out.
    /// It walks the directory, and gives up once looking each of them up would have cost as much.
    async fn first_by_name(&mut self, among: &[Id], paging: Paging) -> Result<Vec<Id>> {
        let mut sql = self.sql();
        // `IS TRUE` makes the list a hash table, where a join would read it once for each row.
        let text = format!(
            "SELECT record FROM (
                SELECT record, sort_key FROM {LIVE}.person p WHERE {}{}
                ORDER BY sort_key, record LIMIT {}) walked
             WHERE (record IN (SELECT unnest({}))) IS TRUE ORDER BY sort_key, record LIMIT {}",
            sql.seen("p"),
            and_named_after(&mut sql, paging.after),
            sql.arg((among.len() * STEPS_PER_LOOKUP) as i64),
            sql.ids(among),
            sql.arg((paging.limit + paging.limit / 4 + 1) as i64),
        );
        let first = sql.fetch::<(Uuid,)>(&mut self.tx, text).await?;
        Ok(first.into_iter().map(|(id,)| Id(id)).collect())
    }

    pub(super) async fn survivors(&mut self) -> Result<Survivors> {
        let sql = self.sql();
        let text = format!(
            "SELECT source, target, (SELECT true FROM {LIVE}.person p WHERE {} AND p.record = source
                                     ORDER BY from_position DESC LIMIT 1) IS TRUE
             FROM {LIVE}.redirect r WHERE {}",
            sql.seen("p"),
            sql.seen("r"),
        );
        let redirects = sql.fetch::<(Uuid, Uuid, bool)>(&mut self.tx, text).await?;
        let next: HashMap<Uuid, Uuid> =
            redirects.iter().map(|(from, to, _)| (*from, *to)).collect();
        let last = |from| {
            let chain = std::iter::successors(Some(from), |id| next.get(id).copied());
            chain.take(limits::CLUSTER_PEOPLE).last().unwrap_or(from)
        };
        // A hidden member lends the survivor neither search terms nor contacts.
        let visible = redirects.iter().filter(|(_, _, is_visible)| *is_visible);
        Ok(Survivors(visible.map(|(from, _, _)| (Id(*from), Id(last(*from)))).collect()))
    }

    /// The people and organizations that have a term for every word of a search, each under the
    /// id that `identity` gives. `None` if there is no search.
    pub(super) async fn holders_matching(
        &mut self,
        text: Option<&str>,
        identity: impl Fn(Id) -> Id,
    ) -> Result<Option<HashSet<Id>>> {
        let Some(text) = text.filter(|text| !text.trim().is_empty()) else { return Ok(None) };
        let mut words = normalise::search_words(text);
        words.truncate(SEARCH_WORDS);
        let mut sql = self.sql();
        let text = format!(
            "SELECT ARRAY(SELECT holder FROM {LIVE}.term t WHERE {} AND term >= word
                          AND term < word || {} ORDER BY term)
             FROM unnest({}) word",
            sql.seen("t"),
            sql.arg(char::MAX.to_string()),
            sql.arg(words),
        );
        let per_word = sql.fetch::<(Vec<Uuid>,)>(&mut self.tx, text).await?;
        let holders = |(ids,): (Vec<Uuid>,)| ids.into_iter().map(|id| identity(Id(id))).collect();
        let common = per_word.into_iter().map(holders).reduce(|a: HashSet<Id>, b| &a & &b);
        Ok(Some(common.unwrap_or_default()))
    }

    /// Those who stand in a relationship to the owner at the time asked.
    async fn tied_to_owner(&mut self, predicate: Predicate) -> Result<Vec<Id>> {
        // Where the direction matters, the person is the subject and the owner the object.
        let (predicate, owners_place) = match predicate.labels() {
            _ if predicate == Predicate::Child => (Predicate::Parent, Some(0)),
            (forward, inverse) => (predicate, (forward != inverse).then_some(1)),
        };
        let mut sql = self.sql();
        let as_of = sql.arg(self.cut.as_of.0);
        let text = format!(
            "SELECT other FROM {LIVE}.claim c WHERE {} AND party = {} AND kind = {} AND topic = {}{}
             AND active AND starts <= {as_of} AND ends > {as_of} ORDER BY record",
            sql.seen("c"),
            sql.arg(Uuid::nil()),
            AssertionKind::Relationship as i16,
            sql.arg(predicate as i16),
            sql.and_is("place", owners_place),
        );
        let others = sql.fetch::<(Uuid,)>(&mut self.tx, text).await?;
        Ok(others.into_iter().map(|(other,)| Id(other)).collect())
    }
}

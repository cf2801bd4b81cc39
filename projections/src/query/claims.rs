//! Lists of assertions, and one assertion with its past.

use std::sync::Arc;

use kith_domain::{
    Entry, Id, Instant, Revision, limits, matter_key, normalise,
    record::{self, AssertionKind, Category, CommitmentState, Party, Predicate},
};
use kith_log::Result;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Page, Paging, Place, Reader,
    answer::{Assertion, Detail, Renderer},
    fold::party_id,
    load,
    schema::LIVE,
    sql::Sql,
};

/// Whom assertions are about, at either end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Owner,
    Agent,
    /// A person or an organization.
    Record(Id),
}

impl std::str::FromStr for Subject {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "owner" => Ok(Subject::Owner),
            "agent" => Ok(Subject::Agent),
            id => id.parse().map(Subject::Record).map_err(|_| "must be owner, agent or a UUID"),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ClaimFilter {
    pub subject: Option<Subject>,
    pub kind: Option<AssertionKind>,
    pub category: Option<Category>,
    pub predicate: Option<Predicate>,
    pub states: Vec<CommitmentState>,
    pub due_before: Option<Instant>,
    pub text: Option<String>,
    pub matter: Option<String>,
    /// Also list what is retracted, or does not hold at the time asked.
    pub include_inactive: bool,
}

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

impl ClaimFilter {
    /// The kinds that can match.
    fn kinds(&self) -> Vec<i16> {
        use AssertionKind::{Commitment, Fact, Relationship};
        let implied =
            [self.category.map(|_| Fact), self.predicate.map(|_| Relationship), self.kind];
        let possible = |kind: &AssertionKind| implied.iter().flatten().all(|only| only == kind);
        [Fact, Relationship, Commitment].into_iter().filter(possible).map(|k| k as i16).collect()
    }

    /// `words` pairs each word of the search with the parties whose names have it.
    fn conditions(&self, sql: &mut Sql, as_of: Instant, words: &[(String, Vec<Id>)]) -> String {
        let stored = |asked| if asked == Predicate::Child { Predicate::Parent } else { asked };
        let topic = self.category.map(|c| c as i16).or(self.predicate.map(|p| stored(p) as i16));
        let mut conditions = sql.seen_claim("c") + &sql.and_is("topic", topic);
        if let Some(name) = &self.matter {
            conditions += &format!(" AND matter = {}", sql.arg(matter_key(Some(name)).0));
        }
        if !self.include_inactive {
            let as_of = sql.arg(as_of.0);
            conditions += &format!(" AND active AND starts <= {as_of} AND ends > {as_of}");
        }
        if let Some(before) = self.due_before {
            conditions += &format!(" AND due < {}", sql.arg(before.0));
        }
        for (word, named) in words {
            let word = sql.arg(word);
            let named = sql.ids(named);
            conditions += &format!(
                " AND (strpos(search, {word}) > 0 OR party = ANY({named}) OR other = ANY({named}))"
            );
        }
        conditions
    }

    pub fn admits(&self, assertion: &Assertion) -> bool {
        let matter = assertion.sharing.matter.as_deref();
        self.matter.as_ref().is_none_or(|wanted| matter == Some(wanted.trim()))
            && match &assertion.detail {
                Detail::Commitment { state, .. } => {
                    self.states.is_empty() || self.states.contains(state)
                }
                _ => self.states.is_empty(),
            }
    }
}

impl Reader {
    /// A page of assertions, newest first. `None` if the subject is not to be seen.
    pub async fn claims(
        &mut self,
        filter: &ClaimFilter,
        paging: Paging,
    ) -> Result<Option<Page<Assertion>>> {
        let parties = match filter.subject {
            None => None,
            Some(Subject::Owner) => Some(vec![party_id(Party::Owner)]),
            Some(Subject::Agent) => Some(vec![party_id(Party::Agent)]),
            Some(Subject::Record(id)) => {
                match self.resolve(|renderer| parties(renderer, id)).await? {
                    None => return Ok(None),
                    parties => parties,
                }
            }
        };
        let words = self.words_and_names(filter.text.as_deref()).await?;
        let cut = self.cut.clone();
        let candidates = |sql: &mut Sql, after: Option<Place>, limit: &str| {
            let (each_party, of_party) = match &parties {
                Some(ids) => (format!("unnest({}) who,", sql.ids(ids)), "party = who"),
                None => (String::new(), "place = 0"),
            };
            format!(
                "SELECT 0::bigint, hit.record FROM {each_party} unnest({}) wanted, LATERAL (
                    SELECT record FROM {LIVE}.claim c WHERE {} AND {of_party} AND kind = wanted
                    AND record < {} ORDER BY record DESC LIMIT {limit}) hit
                 ORDER BY hit.record DESC LIMIT {limit}",
                sql.arg(filter.kinds()),
                filter.conditions(sql, cut.as_of, &words),
                sql.arg(cut.below(after)),
            )
        };
        let viewpoint = parties.as_ref().and_then(|ids| ids.first().copied());
        let render = |renderer: &Renderer, place: Place| {
            let assertion = renderer.assertion(place.id).filter(|found| filter.admits(found))?;
            Some(match (filter.subject, viewpoint) {
                (Some(Subject::Record(_)), Some(viewpoint)) => assertion.seen_from(viewpoint),
                _ => assertion,
            })
        };
        self.page(paging, candidates, render).await.map(Some)
    }

    async fn words_and_names(&mut self, text: Option<&str>) -> Result<Vec<(String, Vec<Id>)>> {
        let Some(text) = text.filter(|text| !text.trim().is_empty()) else { return Ok(Vec::new()) };
        let survivors = self.survivors().await?;
        let mut words = Vec::new();
        let folded = normalise::searchable(text);
        // Text with no letter or digit has no words to look for, and so matches nothing.
        let folded = if folded.is_empty() { "-" } else { &folded };
        for word in folded.split(' ').take(super::directory::SEARCH_WORDS) {
            let named = self.holders_matching(Some(word), |id| survivors.of(id)).await?;
            let named: Vec<Id> = named.into_iter().flatten().collect();
            words.push((word.to_owned(), survivors.with_members(&named)));
        }
        Ok(words)
    }

    /// A record's latest revisions up to the cut, oldest first.
    pub(super) async fn revisions_of(&mut self, id: Id) -> Result<Vec<Arc<Revision>>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT {} FROM {LIVE}.record r WHERE {} AND record = {}
             ORDER BY from_position DESC LIMIT {}",
            load::COLUMNS,
            sql.seen_ever("r"),
            sql.arg(id.0),
            limits::REVISIONS_SHOWN,
        );
        let rows = sql.rows(&mut self.tx, text).await?;
        rows.iter().rev().map(load::revision).collect()
    }

    pub async fn assertion_history(&mut self, id: Id) -> Result<Option<AssertionHistory>> {
        let past = self.revisions_of(id).await?;
        self.resolve(|renderer| {
            let render = |revision| renderer.assertion_revision(Entry::of(revision)?);
            let revisions = past.iter().map(AsRef::as_ref).filter_map(render).collect();
            let current = renderer.view.get::<record::Assertion>(id)?;
            let visible = |id: Option<Id>| id.filter(|id| renderer.view.shows_all(&[*id]));
            let replaces = visible(current.replaces);
            let replaced_by = visible(current.replaced_by);
            let lineage = Lineage { replaces, replaced_by };
            Some(AssertionHistory { assertion: renderer.assertion(id)?, revisions, lineage })
        })
        .await
    }
}

/// The ids under which a visible person's or organization's assertions are filed.
fn parties(renderer: &Renderer, id: Id) -> Option<Vec<Id>> {
    let cluster = renderer.view.cluster(id);
    renderer.person(id).map(|_| cluster).or_else(|| renderer.organization(id).map(|_| vec![id]))
}

//! The directory, narrowed by where people work or by what they are to the owner.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{Id, Refusal, Scope, limits, record::Predicate};
use kith_formation::task;
use kith_projections::{
    Reader,
    answer::{Assertion, Person},
    query::DirectoryFilter,
};
use serde::Serialize;

use super::{People, in_text, lookup};
use crate::{Answer, Caller, Candidate, Listing, Paged, Result, validation::check_filter_text};

#[derive(Clone, Debug, Default)]
pub struct TieFilter {
    /// A name or an id.
    pub organization: Option<String>,
    /// Whether a tie to that organization counts after it has ended.
    pub include_past: bool,
    /// What they are to the owner: a predicate such as `sibling`, or words such as "my sister".
    pub relationship: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct PeopleFound {
    pub items: Vec<PersonFound>,
    /// Whether a name or a role fits several of them.
    pub ambiguous: bool,
    pub truncated: bool,
}

#[derive(Debug, Serialize)]
pub struct PersonFound {
    #[serde(flatten)]
    pub candidate: Candidate,
    /// Whether the name that was asked for is only another form of theirs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub likely: bool,
    /// Their ties to the organization that was asked for, with their dates.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ties: Vec<String>,
}

fn dated(tie: Assertion) -> String {
    let from = tie.valid_from.map(|date| format!(", from {date}")).unwrap_or_default();
    let to = tie.valid_to.map(|date| format!(", until {date}")).unwrap_or_default();
    format!("{}{from}{to}", tie.statement)
}

/// The organizations that an id or a name means.
pub(crate) async fn organizations(reader: &mut Reader, typed: &str) -> Result<Vec<Id>> {
    Ok(match typed.parse::<Id>() {
        Ok(id) => {
            reader
                .resolve(|renderer| renderer.organization(id).map(|_| id).into_iter().collect())
                .await?
        }
        Err(_) => reader.organizations_called(typed).await?,
    })
}

async fn holders_of_role(reader: &mut Reader, words: &str) -> Result<HashSet<Id>> {
    let words = words.trim().to_lowercase();
    let phrase = format!("my {}", words.trim_start_matches("my ").trim_start_matches("our "));
    if task::read(&phrase).roles.is_empty() {
        let problem =
            "must be a predicate such as `sibling`, or a word such as \"sister\" or \"neighbour\"";
        return Err(Refusal::invalid("relationship", problem).into());
    }
    Ok(lookup::holders_of_role(reader, &phrase).await?.into_iter().collect())
}

impl People {
    pub async fn directory_by_ties(
        &self,
        caller: &Caller,
        listing: &Listing,
        filter: &DirectoryFilter,
        ties: &TieFilter,
    ) -> Result<Answer<Paged<Person>>> {
        let predicate =
            ties.relationship.as_deref().and_then(|word| word.parse::<Predicate>().ok());
        let role = ties.relationship.as_deref().filter(|_| predicate.is_none());
        let filter =
            &DirectoryFilter { relationship: predicate.or(filter.relationship), ..filter.clone() };
        if role.is_none() && ties.organization.is_none() {
            return self.directory(caller, listing, filter).await;
        }
        check_filter_text("text", filter.text.as_deref())?;
        check_filter_text("organization", ties.organization.as_deref())?;
        check_filter_text("relationship", role)?;
        let mut open =
            self.store.open_page(caller, Scope::PeopleRead, listing, &(filter, ties)).await?;
        let reader = &mut open.reader;
        let mut groups = Vec::new();
        if let Some(typed) = &ties.organization {
            let employers = organizations(reader, typed).await?;
            let members =
                reader.ties_of(&employers, ties.include_past, limits::INTRODUCTION_TIES).await?;
            groups.push(members.iter().flat_map(|tie| tie.ends).collect());
        }
        if let Some(words) = role {
            groups.push(holders_of_role(reader, words).await?);
        }
        let only = groups.into_iter().reduce(|one: HashSet<Id>, other| &one & &other);
        let page = reader.directory_among(filter, only, open.paging).await?;
        Ok(open.finish(page))
    }

    /// Finds people as an assistant asks for them: `text` may also be a role, or a sentence with a name in it.
    pub async fn search_people(
        &self,
        caller: &Caller,
        listing: &Listing,
        text: Option<String>,
        ties: &TieFilter,
    ) -> Result<PeopleFound> {
        let filter = DirectoryFilter { text: text.clone(), ..DirectoryFilter::default() };
        let page = self.directory_by_ties(caller, listing, &filter, ties).await?.body;
        let mut reader = self.store.people_reader(caller, &listing.moment).await?;
        let is_narrowed = ties.organization.is_some() || ties.relationship.is_some();
        let words = text.as_deref().filter(|_| !is_narrowed).unwrap_or_default();
        let found = in_text::people(&mut reader, &task::read(words)).await?;
        let unclear = found.ambiguous.iter().flat_map(|(_, people)| people);
        let mut people = found.people.iter().chain(unclear).copied().collect_vec();
        people.extend(page.items.iter().map(|person| person.id));
        let employers = match &ties.organization {
            Some(typed) => organizations(&mut reader, typed).await?,
            None if people.is_empty() => found.organizations,
            None => Vec::new(),
        };
        let jobs = reader.ties_of(&employers, ties.include_past, limits::INTRODUCTION_TIES).await?;
        let others = jobs
            .iter()
            .flat_map(|job| job.ends)
            .filter(|end| *end != Id::NIL && !employers.contains(end));
        people.extend(others.filter(|_| !is_narrowed));
        let mut people = people.into_iter().unique().collect_vec();
        let limit = listing.limit.unwrap_or(limits::PAGE_DEFAULT);
        let ambiguous = people.len() > 1 && text.is_some() && employers.is_empty();
        let truncated = page.next_cursor.is_some() || people.len() > limit;
        people.truncate(limit);
        let described = lookup::describe(&mut reader, &people).await?;
        let items = reader.resolve(|renderer| {
            let items = described.iter().map(|candidate| {
                let theirs = jobs.iter().filter(|job| job.ends.contains(&candidate.person.id));
                PersonFound {
                    likely: found.likely.contains(&candidate.person.id),
                    ties: theirs
                        .filter_map(|job| renderer.assertion(job.claim))
                        .map(dated)
                        .collect(),
                    candidate: candidate.clone(),
                }
            });
            items.collect()
        });
        Ok(PeopleFound { items: items.await?, ambiguous, truncated })
    }
}

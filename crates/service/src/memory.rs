//! What an assistant saves unasked, and finds again by any of its words.

use itertools::Itertools;
use kith_domain::{
    Id, Refusal, Sensitivity,
    command::{AssertionFields, Command, Correction, CorrectionKind, EndpointKind, EndpointRef},
    dates::Holds,
    gist, limits,
    record::{self, AssertionKind, Category},
};
use kith_projections::{
    Paging,
    answer::{Assertion, Written},
    query::{ClaimFilter, Subject},
};
use strum::VariantArray;

use crate::{Answer, Caller, Error, Kith, Moment, Result, reads::check_search};

pub struct Recalled {
    pub items: Vec<Assertion>,
    pub truncated: bool,
}

pub(crate) fn check_no_secret(statement: &str) -> Result<(), Refusal> {
    let is_secret =
        statement.len() <= 4 * limits::STATEMENT_CHARS && kith_formation::holds_a_secret(statement);
    if is_secret {
        Err(Refusal::invalid(
            "statement",
            "looks like a password, key or card number, and those are not remembered",
        ))
    } else {
        Ok(())
    }
}

impl Kith {
    /// Saves a fact about the first of some people, or else about the owner. It is live at once.
    /// Saving the same words again gives the same memory.
    pub async fn remember(
        &self,
        caller: &Caller,
        statement: &str,
        people: &[Id],
        mut fields: AssertionFields,
    ) -> Result<Answer<Assertion>> {
        check_no_secret(statement)?;
        let matter = fields.matter.clone().flatten();
        let (kind, category) =
            (Some(AssertionKind::Fact), fields.category.or(Some(Category::Fact)));
        let text =
            Some(statement.chars().take(limits::IDENTIFIER_CHARS).filter(|c| *c != '\0').collect());
        let filter = ClaimFilter {
            subject: Some(people.first().map_or(Subject::Owner, |id| Subject::Record(*id))),
            kind,
            category,
            text,
            matter: matter.clone(),
            ..ClaimFilter::default()
        };
        let mut reader =
            self.reader(&caller.within(matter.as_deref())?, &Moment::now(caller.ceiling)).await?.0;
        let like = reader
            .claims(&filter, Paging::first(limits::PAGE_MAX))
            .await?
            .ok_or(Refusal::not_found("person_ids"))?
            .items;
        let is_same = |old: &Assertion| {
            old.freshness == record::Freshness::Current
                && old.statement.trim().to_lowercase() == statement.trim().to_lowercase()
                && old.person_ids == people.get(1..).unwrap_or_default()
        };
        if let Some(body) = like
            .into_iter()
            .find(is_same)
            .filter(|_| caller.require(kith_domain::Scope::PeopleRead).is_ok())
        {
            return Ok(Answer { position: reader.cut.position, body });
        }
        drop(reader);
        let id = people.first().map(|id| (*id).into());
        fields.subject = Some(EndpointRef {
            kind: if id.is_some() { EndpointKind::Person } else { EndpointKind::Owner },
            id,
            label: None,
        });
        fields.person_ids = Some(people.iter().skip(1).map(|id| (*id).into()).collect());
        fields = AssertionFields {
            kind,
            statement: Some(Some(statement.into())),
            sensitivity: Some(caller.ceiling.min(Sensitivity::Sensitive)),
            ..fields
        };
        match self.write(caller, None, Command::CreateAssertion(Box::new(fields))).await? {
            Answer { position, body: Written::Assertion(saved) } => {
                Ok(Answer { position, body: *saved })
            }
            _ => Err(Error::Crashed),
        }
    }

    /// Gives a memory new words, as its next revision.
    pub async fn reword(
        &self,
        caller: &Caller,
        id: Id,
        expected_revision: u32,
        statement: &str,
    ) -> Result<Answer<Assertion>> {
        check_no_secret(statement)?;
        let correction = Correction {
            assertion_id: Some(id.into()),
            expected_revision,
            operation: CorrectionKind::Correct,
            effective_at: None,
            timezone: None,
            state: None,
            replacement: Some(AssertionFields {
                statement: Some(Some(statement.into())),
                ..AssertionFields::default()
            }),
            evidence: Vec::new(),
            person: None,
        };
        match self.write(caller, None, Command::CorrectAssertion(Box::new(correction))).await? {
            Answer { position, body: Written::Correction(done) } => {
                Ok(Answer { position, body: done.assertion })
            }
            _ => Err(Error::Crashed),
        }
    }

    /// The memories that have all of the filter's words, newest first, and then those that have some.
    /// A matter's memories are found only by its name.
    pub async fn recall(
        &self,
        caller: &Caller,
        moment: &Moment,
        filter: &ClaimFilter,
        limit: usize,
    ) -> Result<Answer<Recalled>> {
        check_search("text", filter.text.as_deref())?;
        let mut reader = self.open_read(&caller.within(filter.matter.as_deref())?, moment).await?;
        let exact = reader
            .claims(filter, Paging::first(limit + 1))
            .await?
            .map(|page| page.items)
            .unwrap_or_default();
        let stems = gist::of(filter.text.as_deref().unwrap_or_default());
        let ids = if stems.is_empty() || exact.len() > limit {
            Vec::new()
        } else {
            reader.claims_on(None, AssertionKind::VARIANTS, &stems, limits::PAGE_MAX).await?
        };
        let near = reader.resolve(|lens| {
            let claims = ids.iter().filter_map(|id| lens.view.get::<record::Assertion>(*id));
            let fitting = claims.filter(|claim| {
                claim.holds(lens.as_of) != Holds::No
                    && filter.category.is_none_or(|wanted| claim.claim.category() == Some(wanted))
            });
            let scored = fitting.map(|claim| {
                (gist::of_folded(&claim.search).intersection(&stems).count(), claim.id())
            });
            scored
                .filter(|(score, _)| *score > 0)
                .sorted()
                .rev()
                .filter_map(|(_, id)| lens.assertion(id))
                .filter(|claim| filter.admits(claim))
                .take(limit + 1)
                .collect_vec()
        });
        let mut items =
            exact.into_iter().chain(near.await?).unique_by(|claim| claim.id).collect_vec();
        let truncated = items.len() > limit;
        items.truncate(limit);
        Ok(Answer { position: reader.cut.position, body: Recalled { items, truncated } })
    }
}

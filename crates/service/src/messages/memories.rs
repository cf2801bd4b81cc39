//! What an assistant saves unasked, and finds again by any of its words.

use kith_domain::{
    Id, Refusal, Scope, Sensitivity,
    command::{AssertionFields, Command, Correction, CorrectionKind, EndpointKind, EndpointRef},
    limits,
    record::{self, AssertionKind, Category},
};
use kith_projections::{
    Paging,
    answer::{Assertion, Written},
    query::{ClaimFilter, Subject},
};

use super::Messages;
use crate::{Answer, Caller, Error, Moment, Result, validation::check_no_secret};

impl Messages {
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
        let kind = Some(AssertionKind::Fact);
        let category = fields.category.or(Some(Category::Fact));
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
        let mut reader = self
            .store
            .reader(&caller.within_matter(matter.as_deref())?, &Moment::now(caller.ceiling))
            .await?;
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
        if let Some(body) =
            like.into_iter().find(is_same).filter(|_| caller.require(Scope::PeopleRead).is_ok())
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
        match self.writes.write(caller, None, Command::CreateAssertion(Box::new(fields))).await? {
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
        match self
            .writes
            .write(caller, None, Command::CorrectAssertion(Box::new(correction)))
            .await?
        {
            Answer { position, body: Written::Correction(done) } => {
                Ok(Answer { position, body: done.assertion })
            }
            _ => Err(Error::Crashed),
        }
    }
}

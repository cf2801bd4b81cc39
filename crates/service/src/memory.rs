//! What an assistant saves unasked, and finds again by any of its words.

use itertools::Itertools;
use kith_domain::{
    Id, Refusal, Scope, Sensitivity,
    command::{AssertionFields, Command, Correction, CorrectionKind, EndpointKind, EndpointRef},
    dates::Holds,
    limits,
    record::{self, AssertionKind, Category},
};
use kith_projections::{
    Paging,
    answer::{Assertion, Renderer, Written},
    query::{ClaimFilter, Subject},
};

use crate::{
    Answer, Caller, Error, Kith, Listing, Moment, Paged, Result,
    reads::check_search,
    search::{self, HitKind, Resumption, question},
};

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

    /// The memories that have all of the filter's words, newest first, and then those that search
    /// finds for them. A matter's memories are found only by its name.
    pub async fn recall_memories(
        &self,
        caller: &Caller,
        listing: &Listing,
        filter: &ClaimFilter,
    ) -> Result<Answer<Paged<Assertion>>> {
        check_search("text", filter.text.as_deref())?;
        let caller = caller.within(filter.matter.as_deref())?;
        let mut walk =
            self.walk((&caller, Scope::PeopleRead), listing, &("recall", filter)).await?;
        let reader = &mut walk.reader;
        let Some(text) = filter.text.as_deref().filter(|text| !text.trim().is_empty()) else {
            let page = reader.claims(filter, walk.paging).await?;
            return Ok(walk.finish(page.ok_or(Refusal::not_found("subject"))?));
        };
        let mut from = Resumption::of(walk.paging.after);
        let enough = from.offset + walk.paging.limit + 1;
        let exact = reader.claims(filter, Paging::first(enough)).await?;
        let exact = exact.into_iter().flat_map(|page| page.items).map(|claim| claim.id);
        let mut question = question::read(reader, text, &[]).await?;
        question.search_for_unclear_names();
        question.query.take_every_word_as_topic();
        let only_claims = search::of_kinds(&[HitKind::Assertion]);
        let retrieval =
            self.retrieve(reader, &walk.head, &question, only_claims, from.last_vector).await?;
        from.last_vector = Some(retrieval.last_vector);
        let ids = exact.chain(retrieval.found_ids()).unique().collect_vec();
        drop(retrieval);
        let render = |renderer: &Renderer, id: &Id| {
            let stored = renderer.view.get::<record::Assertion>(*id)?;
            let is_wanted = (filter.include_inactive || stored.holds(renderer.as_of) != Holds::No)
                && filter.category.is_none_or(|wanted| stored.claim.category() == Some(wanted));
            renderer.assertion(*id).filter(|claim| is_wanted && filter.admits(claim))
        };
        let page = search::page_of(reader, &ids, from, walk.paging.limit, render).await?;
        Ok(walk.finish(page))
    }
}

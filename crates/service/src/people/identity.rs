//! Resolving labels, listing what needs repair, and the duplicate pass.

use kith_domain::{
    Id, Kind, Refusal, Scope, Sensitivity, View,
    command::Command,
    identity::duplicates,
    normalise,
    record::{self, IdentifierKind, MentionOutcome},
};
use kith_projections::{
    answer::{Mention, Operation, Renderer, Resolved, Suggestion, Written},
    query::Assigned,
};
use serde::Serialize;

use super::People;
use crate::{
    Answer, Caller, Listing, Moment, Paged, Result, store::on_thread, validation::check_filter_text,
};

/// Proposals acted on in one command, so that other writers get their turn.
const PROPOSALS_AT_ONCE: usize = 100;

/// A label to resolve.
#[derive(Debug)]
pub struct Wanted {
    pub kind: IdentifierKind,
    pub value: String,
    pub namespace: Option<String>,
    /// Where a national phone number is dialled; the owner's country by default.
    pub country: Option<String>,
}

/// What one duplicate pass did.
#[derive(Debug, Default, Serialize)]
pub struct Deduped {
    pub merged: Vec<Operation>,
    pub suggested: Vec<Suggestion>,
}

impl People {
    pub async fn resolve(
        &self,
        caller: &Caller,
        moment: &Moment,
        wanted: &Wanted,
    ) -> Result<Answer<Resolved>> {
        check_filter_text("value", Some(&wanted.value))?;
        wanted.country.as_deref().map(normalise::country).transpose()?;
        let resolved = |renderer: &Renderer| {
            let under = |country| {
                normalise::label(wanted.kind, &wanted.value, wanted.namespace.as_deref(), country)
            };
            let found = renderer
                .resolved(&under(wanted.country.as_deref().or(renderer.view.state.country()))?);
            // A number stored before the owner's country was known has only its national digits.
            Ok::<_, Refusal>(match under(None) {
                Ok(national) if found.candidates.is_empty() && wanted.country.is_none() => {
                    Some(renderer.resolved(&national))
                        .filter(|other| !other.candidates.is_empty())
                        .unwrap_or(found)
                }
                _ => found,
            })
        };
        let Answer { position, body } =
            self.store.render(caller, moment, |renderer| Some(resolved(renderer))).await?;
        Ok(Answer { position, body: body? })
    }

    /// Mentions with one outcome or, by default, those that are ambiguous or unresolved.
    pub async fn mentions(
        &self,
        caller: &Caller,
        listing: &Listing,
        outcome: Option<MentionOutcome>,
    ) -> Result<Answer<Paged<Mention>>> {
        let key = record::Mention::list_key(outcome);
        self.store
            .list_by_key(caller, Scope::PeopleRead, listing, key, |renderer, id| {
                renderer
                    .mention(id)
                    .filter(|mention| outcome.is_none_or(|asked| asked == mention.outcome))
            })
            .await
    }

    pub async fn suggestions(
        &self,
        caller: &Caller,
        listing: &Listing,
    ) -> Result<Answer<Paged<Suggestion>>> {
        let key = Kind::Suggestion.key();
        self.store
            .list_by_key(caller, Scope::PeopleRead, listing, key, |renderer, id| {
                renderer.suggestion(id)
            })
            .await
    }

    /// The identity operations that were applied.
    pub async fn operations(
        &self,
        caller: &Caller,
        listing: &Listing,
    ) -> Result<Answer<Paged<Operation>>> {
        let key = record::Operation::upheaval_key();
        self.store
            .list_by_key(caller, Scope::PeopleRead, listing, key, |renderer, id| {
                renderer.operation(id)
            })
            .await
    }

    pub async fn operation(
        &self,
        caller: &Caller,
        moment: &Moment,
        id: Id,
    ) -> Result<Answer<Operation>> {
        self.store.render(caller, moment, |renderer| renderer.operation(id)).await
    }

    pub async fn identity_evidence(
        &self,
        caller: &Caller,
        listing: &Listing,
        person: Id,
    ) -> Result<Answer<Paged<Assigned>>> {
        let mut open =
            self.store.open_page(caller, Scope::PeopleRead, listing, &("evidence", person)).await?;
        let cluster = open.reader.cluster(person).await?.ok_or(Refusal::not_found("id"))?;
        let page = open.reader.identity_evidence(&cluster, open.paging).await?;
        Ok(open.finish(page))
    }

    /// Finds duplicates on a snapshot. Each proposal is checked again as it is written.
    pub async fn dedupe(&self, space: Id) -> Result<Answer<Deduped>> {
        let caller = Caller::system(space);
        let ceiling = Sensitivity::Restricted;
        let mut reader = self.store.people_reader(&caller, &Moment::now(ceiling)).await?;
        let (state, history) = reader.identities().await?;
        let mut answer = Answer { position: reader.cut.position, body: Deduped::default() };
        drop(reader);
        let finding = on_thread(move || {
            let view = View::of(&state, ceiling);
            let mut proposals = duplicates::find(view, &history);
            proposals.retain(|proposal| view.is_news(proposal));
            proposals
        });
        for some in finding.await?.chunks(PROPOSALS_AT_ONCE) {
            let written = self.writes.write(&caller, None, Command::Dedupe(some.to_vec())).await?;
            let Written::Batch(batch) = written.body else { continue };
            for result in batch.results {
                match result {
                    Written::Operation(merge) => answer.body.merged.push(*merge),
                    Written::Suggestion(suggestion) => answer.body.suggested.push(*suggestion),
                    _ => {}
                }
            }
        }
        Ok(answer)
    }
}

//! Mentions, resolutions, suggestions and identity operations.

use itertools::Itertools;
use kith_domain::{
    Id,
    identity::{NameFit, Reference, resolve},
    record::{
        self, IdentifierKind, Label, MentionOutcome, OperationState, Reason, Resolution, Role,
        SuggestionReason,
    },
    vocabulary,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Operation, Person, Renderer};

vocabulary! {
    pub enum ResolveStatus { Matched, Ambiguous, Unresolved }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Resolved {
    pub status: ResolveStatus,
    pub reason: Reason,
    /// The one match; or those who might be meant.
    pub candidates: Vec<Person>,
    /// Whether the one candidate has a longer or shorter form of the name, as Kenneth Lay has of Ken Lay.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub likely: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Mention {
    pub id: Id,
    pub revision: u32,
    pub source_id: Id,
    pub start: usize,
    pub end: usize,
    pub quote: String,
    pub kind: IdentifierKind,
    pub name: Option<String>,
    pub role: Role,
    pub at: String,
    pub outcome: MentionOutcome,
    pub reason: Reason,
    pub person_id: Option<Id>,
    pub candidates: Vec<Person>,
    pub resolver_version: u32,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Suggestion {
    pub id: Id,
    pub revision: u32,
    /// The weaker identity, which would merge into `target`.
    pub source: Person,
    pub target: Person,
    pub reason: SuggestionReason,
}

impl Renderer<'_> {
    fn people(&self, ids: &[Id]) -> Vec<Person> {
        ids.iter()
            .map(|id| self.view.survivor(*id))
            .unique()
            .filter_map(|id| self.person(id))
            .collect()
    }

    /// Who has a label at the time asked, among those whom the caller may see.
    pub fn resolved(&self, label: &Label) -> Resolved {
        let found =
            resolve(self.view, &Reference { label, name: None, at: self.as_of, mention: None });
        let status = match found.outcome {
            MentionOutcome::Resolved => ResolveStatus::Matched,
            MentionOutcome::Ambiguous => ResolveStatus::Ambiguous,
            MentionOutcome::Unresolved | MentionOutcome::Dismissed => ResolveStatus::Unresolved,
        };
        let candidates = found.person.map_or(found.candidates, |person| vec![person]);
        let is_unknown_name =
            label.kind == record::IdentifierKind::Name && found.reason == Reason::Unknown;
        let alike = is_unknown_name.then(|| self.view.people_called(&label.value)).flatten();
        let alike = alike.filter(|(fit, _)| *fit == NameFit::Likely).map(|(_, people)| people);
        let likely = alike.as_ref().is_some_and(|people| people.len() == 1);
        Resolved {
            status,
            reason: found.reason,
            candidates: self.people(&alike.unwrap_or(candidates)),
            likely,
        }
    }

    pub fn mention(&self, id: Id) -> Option<Mention> {
        let mention = self.view.get::<record::Mention>(id)?;
        let stored = &mention.resolution;
        let concerned = [stored.person.as_slice(), &stored.candidates].concat();
        let is_hidden = !concerned.is_empty() && self.people(&concerned).is_empty();
        let is_hidden = is_hidden || !self.view.shows_all(stored.person.as_slice());
        let resolution = if is_hidden { &Resolution::none(Reason::Unknown) } else { stored };
        Some(Mention {
            id,
            revision: mention.revision.number,
            source_id: mention.source,
            start: mention.start,
            end: mention.end,
            quote: mention.label.value.clone(),
            kind: mention.label.kind,
            name: mention.name.as_ref().map(|name| name.value.clone()),
            role: mention.role,
            at: mention.at.to_string(),
            outcome: resolution.outcome,
            reason: resolution.reason,
            person_id: resolution.person.map(|person| self.view.survivor(person)),
            candidates: self.people(&resolution.candidates),
            resolver_version: resolution.resolver,
        })
    }

    /// A suggestion that is still open.
    pub fn suggestion(&self, id: Id) -> Option<Suggestion> {
        let suggestion = self.view.get::<record::Suggestion>(id)?;
        let [source, target] = self.view.open_pair(&suggestion)?.map(|person| self.person(person));
        let revision = suggestion.revision.number;
        let reason = suggestion.reason;
        Some(Suggestion { id, revision, source: source?, target: target?, reason })
    }

    /// The merges in force that Kith made unasked into a person.
    pub fn automatic_merges(&self, person: Id) -> Vec<Operation> {
        let cluster = self.view.cluster(person);
        let members = cluster
            .iter()
            .skip(1)
            .flat_map(|id| self.view.state.referrers::<record::Operation>(*id));
        let merges =
            members.filter(|done| done.automatic && done.state == OperationState::Completed);
        merges.map(|merge| merge.id()).unique().filter_map(|id| self.operation(id)).collect()
    }

    /// The open suggestions that concern a person.
    pub fn suggestions_for(&self, person: Id) -> Vec<Suggestion> {
        let all = self
            .view
            .cluster(person)
            .into_iter()
            .flat_map(|id| self.view.state.referrers::<record::Suggestion>(id));
        all.filter_map(|suggestion| self.suggestion(suggestion.id())).collect()
    }

    /// Whether someone belongs under Needs review: nothing firm identifies them, they may be a
    /// duplicate, or a note about them conflicts with what the owner wrote.
    pub fn needs_review(&self, person: &Person) -> bool {
        let is_vague = person.state == super::PersonState::Provisional && !person.pinned && {
            let held = self.view.identifiers_of(person.id);
            held.iter().all(|held| held.verification < record::Verification::ChannelObserved)
        };
        is_vague
            || self.has_conflict(person.id)
            || self.suggestions_for(person.id).iter().any(|open| open.source.id == person.id)
    }
}

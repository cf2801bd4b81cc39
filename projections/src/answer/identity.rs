//! Mentions, resolutions, suggestions and identity operations.

use std::collections::BTreeMap;

use itertools::Itertools;
use kith_domain::{
    Id, Sensitivity,
    identity::{Reference, resolve},
    record::{
        self, Action, IdentifierKind, Label, MentionOutcome, OperationState, Reason, Role,
        SuggestionReason,
    },
    vocabulary,
};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Lens, Person};

vocabulary! {
    pub enum ResolveStatus { Matched, Ambiguous, Unresolved }

    pub enum OperationKind { Merge, Split, Assign, NotAPerson, KeepApart, Undo }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Resolved {
    pub status: ResolveStatus,
    pub reason: Reason,
    /// The one match; or those who might be meant.
    pub candidates: Vec<Person>,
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

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Operation {
    pub id: Id,
    pub revision: u32,
    pub operation: OperationKind,
    pub state: OperationState,
    /// The records that it covers, by kind.
    pub counts: BTreeMap<String, usize>,
    /// Whether Kith did it unasked.
    pub automatic: bool,
    pub source_id: Option<Id>,
    /// After a split or assignment to a new person, that person.
    pub target_id: Option<Id>,
    pub people: Vec<Person>,
    /// When a preview can no longer be applied.
    pub expires_at: Option<String>,
    pub recorded_at: String,
    pub sensitivity: Sensitivity,
}

impl Lens<'_> {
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
            resolve(self.view, &Reference { label, name: None, at: self.as_of, context: None });
        let status = match found.outcome {
            MentionOutcome::Resolved => ResolveStatus::Matched,
            MentionOutcome::Ambiguous => ResolveStatus::Ambiguous,
            MentionOutcome::Unresolved | MentionOutcome::Dismissed => ResolveStatus::Unresolved,
        };
        let candidates = found.person.map_or(found.candidates, |person| vec![person]);
        Resolved { status, reason: found.reason, candidates: self.people(&candidates) }
    }

    pub fn mention(&self, id: Id) -> Option<Mention> {
        let mention = self.view.get::<record::Mention>(id)?;
        let resolution = &mention.resolution;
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
        let (revision, reason) = (suggestion.revision.number, suggestion.reason);
        Some(Suggestion { id, revision, source: source?, target: target?, reason })
    }

    pub fn operation(&self, id: Id) -> Option<Operation> {
        let found = self.view.get::<record::Operation>(id)?;
        let destination = |to: &record::Destination| match to {
            record::Destination::Person(person) => Some(*person),
            record::Destination::New(_) => found.created,
        };
        let (operation, source_id, target_id) = match &found.action {
            Action::Merge { source, target, .. } => {
                (OperationKind::Merge, Some(*source), Some(*target))
            }
            Action::Split { source, to, .. } => {
                (OperationKind::Split, Some(*source), destination(to))
            }
            Action::Assign { to, .. } => (OperationKind::Assign, None, destination(to)),
            Action::NotAPerson { entries } => {
                (OperationKind::NotAPerson, entries.first().copied(), None)
            }
            Action::KeepApart { people: [one, other] } => {
                (OperationKind::KeepApart, Some(*one), Some(*other))
            }
            Action::Undo { operation } => (OperationKind::Undo, Some(*operation), None),
        };
        Some(Operation {
            id,
            revision: found.revision.number,
            operation,
            state: found.state,
            counts: found.counts.clone(),
            automatic: found.automatic,
            source_id,
            target_id,
            people: found.people.iter().filter_map(|person| self.person(*person)).collect(),
            expires_at: found.expires_at.map(|expiry| expiry.to_string()),
            recorded_at: found.revision.recorded_at.to_string(),
            sensitivity: found.revision.level,
        })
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

    /// Whether someone belongs under Needs review: nothing firm identifies them, or they may be a duplicate.
    pub fn needs_review(&self, person: &Person) -> bool {
        let is_vague = person.state == super::PersonState::Provisional && !person.pinned && {
            let held = self.view.identifiers_of(person.id);
            held.iter().all(|held| held.verification < record::Verification::ChannelObserved)
        };
        is_vague || self.suggestions_for(person.id).iter().any(|open| open.source.id == person.id)
    }
}

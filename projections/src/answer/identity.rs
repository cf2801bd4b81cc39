//! Rendering what is known about who is who: whom a name resolves to, the mentions of people in
//! messages, suggested merges, and who needs the owner's review.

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

// Whether a name or an address refers to one person, could refer to several, or is unknown.
vocabulary! {
    pub enum ResolveStatus { Matched, Ambiguous, Unresolved }
}

// Whom a name, an address, a number or a handle refers to.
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

// A span of a source that refers to someone, and whom it was resolved to.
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

// Two entries of the directory that may be one person.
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
    /// Renders the survivors of some people, each once, leaving out those who are hidden.
    fn visible_survivors(&self, ids: &[Id]) -> Vec<Person> {
        ids.iter()
            .map(|id| self.view.survivor(*id))
            .unique()
            .filter_map(|id| self.person(id))
            .collect()
    }

    /// Finds who has a name or an address at the time asked about, among those whom the caller may
    /// see.
    pub fn resolved(&self, label: &Label) -> Resolved {
        let resolution =
            resolve(self.view, &Reference { label, name: None, at: self.as_of, mention: None });
        let status = match resolution.outcome {
            MentionOutcome::Resolved => ResolveStatus::Matched,
            MentionOutcome::Ambiguous => ResolveStatus::Ambiguous,
            MentionOutcome::Unresolved | MentionOutcome::Dismissed => ResolveStatus::Unresolved,
        };
        let candidates = resolution.person.map_or(resolution.candidates, |person| vec![person]);
        let is_unknown_name =
            label.kind == record::IdentifierKind::Name && resolution.reason == Reason::Unknown;
        // A name that nobody has may be a longer or a shorter form of a known one.
        let similar = is_unknown_name.then(|| self.view.people_called(&label.value)).flatten();
        let similar = similar.filter(|(fit, _)| *fit == NameFit::Likely).map(|(_, people)| people);
        let likely = similar.as_ref().is_some_and(|people| people.len() == 1);
        Resolved {
            status,
            reason: resolution.reason,
            candidates: self.visible_survivors(&similar.unwrap_or(candidates)),
            likely,
        }
    }

    /// Renders a mention. If its person is hidden, or all of its candidates are, it is shown as a
    /// mention of someone unknown, so that it does not reveal that they are on record.
    pub fn mention(&self, id: Id) -> Option<Mention> {
        let mention = self.view.get::<record::Mention>(id)?;
        let stored = &mention.resolution;
        let possible_people = [stored.person.as_slice(), &stored.candidates].concat();
        let is_hidden =
            !possible_people.is_empty() && self.visible_survivors(&possible_people).is_empty();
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
            candidates: self.visible_survivors(&resolution.candidates),
            resolver_version: resolution.resolver,
        })
    }

    /// Renders a suggested merge, if it is still open and both people are visible.
    pub fn suggestion(&self, id: Id) -> Option<Suggestion> {
        let suggestion = self.view.get::<record::Suggestion>(id)?;
        let [source, target] = self.view.open_pair(&suggestion)?.map(|person| self.person(person));
        let revision = suggestion.revision.number;
        let reason = suggestion.reason;
        Some(Suggestion { id, revision, source: source?, target: target?, reason })
    }

    /// The merges in a person's cluster that Kith made without being asked, and that have not been
    /// undone.
    pub fn automatic_merges(&self, person: Id) -> Vec<Operation> {
        let cluster = self.view.cluster(person);
        // The first of a cluster is its survivor, and each of the others was merged away.
        let operations = cluster
            .iter()
            .skip(1)
            .flat_map(|id| self.view.state.referrers::<record::Operation>(*id));
        let merges = operations.filter(|operation| {
            operation.automatic && operation.state == OperationState::Completed
        });
        merges.map(|merge| merge.id()).unique().filter_map(|id| self.operation(id)).collect()
    }

    /// The open suggestions that involve any member of a person's cluster.
    pub fn suggestions_for(&self, person: Id) -> Vec<Suggestion> {
        let all = self
            .view
            .cluster(person)
            .into_iter()
            .flat_map(|id| self.view.state.referrers::<record::Suggestion>(id));
        all.filter_map(|suggestion| self.suggestion(suggestion.id())).collect()
    }

    /// Whether the owner should look at a person. That is so in any of three cases:
    ///
    /// - They are provisional and not pinned, and none of their identifiers was observed in a
    ///   channel or confirmed by the owner.
    /// - A note about them conflicts with what the owner wrote.
    /// - An open suggestion would merge them into someone else.
    pub fn needs_review(&self, person: &Person) -> bool {
        let is_unconfirmed = person.state == super::PersonState::Provisional && !person.pinned && {
            let identifiers = self.view.identifiers_of(person.id);
            identifiers
                .iter()
                .all(|identifier| identifier.verification < record::Verification::ChannelObserved)
        };
        is_unconfirmed
            || self.has_conflict(person.id)
            || self
                .suggestions_for(person.id)
                .iter()
                .any(|suggestion| suggestion.source.id == person.id)
    }
}

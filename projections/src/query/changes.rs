//! What was learned about a person after a position of the log, with one item for each revision.

use kith_domain::{
    ActorKind, Entry, Id, Kind, Position, Record, Revision,
    record::{Cause, OperationState, Status},
};
use kith_log::Result;
use serde::Serialize;
use utoipa::ToSchema;

use super::person_revisions::Window;
use crate::{
    Page, Paging, Reader,
    answer::{Assertion, Identifier, Interaction, Operation, Renderer},
};

/// One revision that concerns the person. The field that matches `kind` is present.
#[derive(Debug, Serialize, ToSchema)]
pub struct Change {
    pub position: Position,
    pub recorded_at: String,
    pub actor: ActorKind,
    pub kind: Kind,
    pub cause: Cause,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub identifier: Option<Identifier>,
    /// As it stood in this revision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assertion: Option<Assertion>,
    /// As it stands at the cutoff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interaction: Option<Interaction>,
    /// A merge, split or other decision about who they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<Operation>,
}

/// The kinds of record whose revisions count as changes to the person that they depend on.
const CHANGE_KINDS: [Kind; 5] =
    [Kind::Identifier, Kind::Assertion, Kind::Participant, Kind::Summary, Kind::Operation];

/// Describes a revision as a change. Returns `None` if it is hidden from the caller, or is not
/// worth listing, such as the preview of an operation.
fn render_change(renderer: &Renderer, revision: &Revision) -> Option<Change> {
    let cause = |status| match status {
        Status::Retracted => Cause::Rejected,
        Status::Active if revision.number == 1 => Cause::Created,
        Status::Active => Cause::Corrected,
    };
    let mut change = Change {
        position: revision.position,
        recorded_at: revision.recorded_at.to_string(),
        actor: revision.by,
        kind: revision.kind(),
        cause: cause(Status::Active),
        display_name: None,
        identifier: None,
        assertion: None,
        interaction: None,
        operation: None,
    };
    match &revision.record {
        Record::Person(person) => change.display_name = Some(person.display_name.clone()),
        Record::Identifier(identifier) => {
            // A past revision is hidden too if the identifier has since been made more sensitive,
            // or been moved to someone who is hidden.
            renderer.view.shows_in_full(revision).then_some(())?;
            change.cause = cause(identifier.status);
            change.identifier = Some(renderer.identifier(Entry::of(revision)?)?);
        }
        Record::Assertion(assertion) => {
            // A past revision is shown only if the one in force is. Rendering that one also loads
            // the evidence.
            renderer.assertion(revision.id)?;
            change.cause = assertion.cause;
            change.assertion = Some(renderer.assertion_revision(Entry::of(revision)?)?);
        }
        Record::Participant(participant) => {
            change.kind = Kind::Interaction;
            change.cause =
                cause(if participant.listed { participant.status } else { Status::Retracted });
            change.interaction = Some(renderer.interaction(participant.interaction)?);
        }
        // The first summary comes with its interaction, which the participant already reports.
        Record::Summary(summary) if revision.number > 1 => {
            change.kind = Kind::Interaction;
            change.interaction = Some(renderer.interaction(summary.interaction)?);
        }
        Record::Operation(operation) if operation.state == OperationState::Completed => {
            change.cause = Cause::Reassigned;
            change.operation = Some(renderer.operation(revision.id)?);
        }
        _ => return None,
    }
    Some(change)
}

impl Reader {
    /// A page of the changes to the members of a cluster that were recorded after the position
    /// `since`, newest first.
    pub async fn changes(
        &mut self,
        cluster: &[Id],
        since: Position,
        paging: Paging,
    ) -> Result<Page<Change>> {
        self.person_revisions(cluster, &CHANGE_KINDS, Window::Since(since), paging, render_change)
            .await
    }
}

//! What was learned about a person since a cutoff.

use kith_domain::{
    ActorKind, Entry, Id, Kind, Position, Record, Revision,
    record::{Cause, OperationState, Status},
};
use kith_log::Result;
use serde::Serialize;
use sqlx::Row;
use utoipa::ToSchema;

use crate::{
    Page, Paging, Place, Reader,
    answer::{Assertion, Identifier, Interaction, Operation, Renderer},
    load,
    schema::LIVE,
    sql::Sql,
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

/// The kinds of record that make a change to the person they depend on.
const KINDS: [Kind; 5] =
    [Kind::Identifier, Kind::Assertion, Kind::Participant, Kind::Summary, Kind::Operation];

fn change(renderer: &Renderer, revision: &Revision) -> Option<Change> {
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
            // An identifier that has since been raised, or moved to someone hidden, is hidden here too.
            renderer.view.shows_in_full(revision).then_some(())?;
            change.cause = cause(identifier.status);
            change.identifier = Some(renderer.identifier(Entry::of(revision)?)?);
        }
        Record::Assertion(assertion) => {
            // The record in force brings the evidence with it, and decides what may be seen.
            renderer.assertion(revision.id)?;
            change.cause = assertion.cause;
            change.assertion = Some(renderer.assertion_revision(Entry::of(revision)?)?);
        }
        Record::Participant(share) => {
            change.kind = Kind::Interaction;
            change.cause = cause(if share.listed { share.status } else { Status::Retracted });
            change.interaction = Some(renderer.interaction(share.interaction)?);
        }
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

/// Which revisions of the records that depend on a person are wanted.
#[derive(Clone, Copy)]
pub(super) enum Window {
    InForce,
    /// All after a position, with the person's own, and those that moved a record away from them.
    Since(Position),
}

/// A query for the `(record, from_position)` of the newest revisions before a position.
fn positions(
    sql: &mut Sql,
    cluster: &[Id],
    kinds: &[Kind],
    window: Window,
    (before, limit): (i64, usize),
) -> String {
    let members = sql.ids(cluster);
    let before = sql.arg(before);
    let limit = sql.arg(limit as i64);
    let seen = sql.seen("x");
    let ever = sql.seen_ever("x");
    let since = sql.arg(if let Window::Since(since) = window { since.0 } else { 0 });
    let opened = format!("{ever} AND from_position > {since}");
    let closed = format!("{ever} AND to_position BETWEEN {since} + 1 AND $2");
    let mut newest = |table: &str, kinds: &[Kind], column: &str, condition: &str| {
        format!(
            "SELECT hit.* FROM unnest({members}) member, unnest({}) wanted, LATERAL (
                SELECT record, {column} FROM {LIVE}.{table} AND kind = wanted AND {condition}
                AND {column} < {before} ORDER BY {column} DESC LIMIT {limit}) hit",
            sql.arg(kinds.iter().map(|kind| *kind as i16).collect::<Vec<_>>()),
        )
    };
    let dependents = "dependency x WHERE target = member";
    let selects = match window {
        Window::InForce => vec![newest(dependents, kinds, "from_position", &seen)],
        Window::Since(_) => vec![
            newest(dependents, kinds, "from_position", &opened),
            newest("record x WHERE record = member", &[Kind::Person], "from_position", &opened),
            newest(dependents, &[Kind::Identifier, Kind::Assertion], "to_position", &closed),
        ],
    };
    format!("{} ORDER BY 2 DESC LIMIT {limit}", selects.join(" UNION "))
}

impl Reader {
    /// The revisions after `since` that concern a cluster, newest first.
    pub async fn changes(
        &mut self,
        cluster: &[Id],
        since: Position,
        paging: Paging,
    ) -> Result<Page<Change>> {
        self.revisions(cluster, &KINDS, Window::Since(since), paging, change).await
    }

    /// A page of the revisions that depend on a cluster, newest first.
    pub(super) async fn revisions<T>(
        &mut self,
        cluster: &[Id],
        kinds: &[Kind],
        window: Window,
        paging: Paging,
        render: impl Fn(&Renderer, &Revision) -> Option<T>,
    ) -> Result<Page<T>> {
        let mut before = paging.after.map_or(i64::MAX, |at| at.rank);
        let mut found = Vec::new();
        loop {
            let mut sql = self.sql();
            let hits = positions(&mut sql, cluster, kinds, window, (before, paging.limit + 1));
            let text = format!(
                "SELECT {}, hit.position FROM ({hits}) hit(record, position) LEFT JOIN LATERAL (
                    SELECT * FROM {LIVE}.record x WHERE {} AND record = hit.record
                    AND from_position = hit.position LIMIT 1) r ON true
                 ORDER BY hit.position DESC",
                load::COLUMNS,
                sql.seen_ever("x"),
            );
            let rows = sql.rows(&mut self.tx, text).await?;
            // The revision that moved a record away may itself be hidden or erased.
            let present = rows.iter().filter(|row| row.try_get::<i16, _>("kind").is_ok());
            let revisions = present.map(load::revision).collect::<Result<Vec<_>>>()?;
            let placed = |renderer: &Renderer| {
                let place =
                    |revision: &Revision| Place { rank: revision.position.0, id: revision.id };
                revisions
                    .iter()
                    .filter_map(|one| Some((place(one), render(renderer, one)?)))
                    .collect::<Vec<_>>()
            };
            found.extend(self.resolve(placed).await?);
            match rows.get(paging.limit) {
                Some(last) if found.len() <= paging.limit => before = last.try_get("position")?,
                _ => return Ok(Page::of(found, paging.limit)),
            }
        }
    }
}

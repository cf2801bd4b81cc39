//! What was learned about a person since a cutoff.

use kith_domain::{
    ActorKind, Entry, Id, Kind, Position, Record, Revision,
    record::{Cause, Status},
};
use kith_log::Result;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    Page, Paging, Reader,
    answer::{Assertion, Identifier, Interaction, Lens},
    load,
    schema::LIVE,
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
}

/// The kinds of record that make a change to the person they depend on.
const KINDS: [Kind; 3] = [Kind::Identifier, Kind::Assertion, Kind::Participant];

fn change(lens: &Lens, revision: &Revision) -> Option<Change> {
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
    };
    match &revision.record {
        Record::Person(person) => change.display_name = Some(person.display_name.clone()),
        Record::Identifier(identifier) => {
            change.cause = cause(identifier.status);
            change.identifier = Some(lens.identifier(Entry::of(revision)?)?);
        }
        Record::Assertion(assertion) => {
            // The record in force brings the evidence with it, and decides what may be seen.
            lens.assertion(revision.id)?;
            change.cause = assertion.cause;
            change.assertion = Some(lens.assertion_revision(Entry::of(revision)?)?);
        }
        Record::Participant(share) => {
            change.kind = Kind::Interaction;
            change.cause = cause(if share.listed { share.status } else { Status::Retracted });
            change.interaction = Some(lens.interaction(share.interaction)?);
        }
        _ => return None,
    }
    Some(change)
}

impl Reader {
    /// The revisions after `since` that concern a cluster, newest first.
    pub async fn changes(
        &mut self,
        cluster: &[Id],
        since: Position,
        paging: Paging,
    ) -> Result<Page<Change>> {
        let (mut before, mut found) = (paging.after.map_or(i64::MAX, |at| at.rank), Vec::new());
        loop {
            let mut sql = self.sql();
            let (members, limit) = (sql.ids(cluster), sql.arg(paging.limit as i64 + 1));
            let window = format!(
                "{} AND from_position > {} AND from_position < {}
                 ORDER BY from_position DESC LIMIT {limit}",
                sql.seen_ever("x"),
                sql.arg(since.0),
                sql.arg(before),
            );
            let text = format!(
                "SELECT {} FROM (
                    SELECT hit.* FROM unnest({members}) member, unnest({}) wanted, LATERAL (
                        SELECT record, from_position FROM {LIVE}.dependency x
                        WHERE target = member AND kind = wanted AND {window}) hit
                    UNION
                    SELECT hit.* FROM unnest({members}) member, LATERAL (
                        SELECT record, from_position FROM {LIVE}.record x
                        WHERE record = member AND {window}) hit
                    ORDER BY 2 DESC LIMIT {limit}) hit,
                 LATERAL (SELECT * FROM {LIVE}.record WHERE space = $1 AND record = hit.record
                          AND from_position = hit.from_position LIMIT 1) r
                 ORDER BY r.from_position DESC",
                load::COLUMNS,
                sql.arg(KINDS.map(|kind| kind as i16)),
            );
            let rows = sql.rows(&mut self.tx, text).await?;
            let revisions = rows.iter().map(load::revision).collect::<Result<Vec<_>>>()?;
            let placed = |lens: &Lens| {
                let changes = revisions.iter().filter_map(|revision| {
                    let place = crate::Place { rank: revision.position.0, id: revision.id };
                    Some((place, change(lens, revision)?))
                });
                changes.collect::<Vec<_>>()
            };
            found.extend(self.resolve(placed).await?);
            match revisions.get(paging.limit) {
                Some(last) if found.len() <= paging.limit => before = last.position.0,
                _ => return Ok(Page::of(found, paging.limit)),
            }
        }
    }
}

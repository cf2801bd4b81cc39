//! What is assigned to a person, for repair; and what the duplicate pass reads.

use std::collections::HashMap;

use kith_domain::{
    Entry, Id, Key, Kind, Position, Record, Revision, State,
    record::{self, Status},
};
use kith_log::Result;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::changes::Window;
use crate::{Page, Paging, Reader, answer::Renderer, load, schema::LIVE};

/// One record that is assigned to a person. A split takes these ids.
#[derive(Debug, Serialize, ToSchema)]
pub struct Assigned {
    pub id: Id,
    pub revision: u32,
    /// `identifier`, `mention`, `assertion` or `interaction`.
    pub kind: Kind,
    pub label: String,
    /// Whom it was assigned to, which a merge does not rewrite.
    pub person_id: Option<Id>,
    pub source_ids: Vec<Id>,
}

fn assigned(renderer: &Renderer, cluster: &[Id], revision: &Revision) -> Option<Assigned> {
    let mut id = revision.id;
    let mut number = revision.number;
    let mut kind = revision.kind();
    let (label, source_ids) = match &revision.record {
        Record::Identifier(_) => {
            let held = renderer
                .identifier(Entry::of(revision)?)
                .filter(|held| held.status == Status::Active)?;
            (held.value, Vec::from_iter(held.source_id))
        }
        Record::Mention(_) => {
            renderer.mention(id).map(|mention| (mention.quote, vec![mention.source_id]))?
        }
        Record::Assertion(_) => {
            let claim = renderer.assertion(id)?;
            (claim.statement, claim.evidence.iter().map(|cited| cited.source_id).collect())
        }
        Record::Participant(share) if share.listed => {
            let event = renderer.interaction(share.interaction)?;
            id = event.id;
            number = event.revision;
            kind = Kind::Interaction;
            (event.summary.unwrap_or(event.kind.to_string()), event.source_ids)
        }
        _ => return None,
    };
    let person_id = revision.depends_on.iter().copied().find(|id| cluster.contains(id));
    Some(Assigned { id, revision: number, kind, label, person_id, source_ids })
}

impl Reader {
    pub async fn identity_evidence(
        &mut self,
        cluster: &[Id],
        paging: Paging,
    ) -> Result<Page<Assigned>> {
        let kinds = [Kind::Identifier, Kind::Mention, Kind::Assertion, Kind::Participant];
        let render =
            |renderer: &Renderer, revision: &Revision| assigned(renderer, cluster, revision);
        self.revisions(cluster, &kinds, Window::InForce, paging, render).await
    }

    /// Whether a revision that the caller may see was filed under `key` after a position.
    pub async fn has_since(&mut self, key: Key, after: Position) -> Result<bool> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT 1 FROM {LIVE}.lookup WHERE space = $1 AND key = {} AND from_position > {}
             AND level <= $3 ORDER BY record DESC LIMIT 1",
            sql.arg(key.0),
            sql.arg(after.0),
        );
        Ok(!sql.rows(&mut self.tx, text).await?.is_empty())
    }

    /// Every person with their identifiers, merges, separations and suggestions, as a complete
    /// state; and how many interactions each has.
    pub async fn identities(&mut self) -> Result<(State, HashMap<Id, i64>)> {
        let mut state = State::complete();
        let kinds = [Kind::Identifier, Kind::Redirect, Kind::Separation, Kind::Suggestion];
        let mut sql = self.sql();
        let text = format!(
            "WITH people AS (SELECT record, from_position FROM {LIVE}.person p WHERE {})
             SELECT {} FROM (
                TABLE people
                UNION SELECT hit.* FROM people, unnest({}) wanted, LATERAL (
                    SELECT record, from_position FROM {LIVE}.dependency d WHERE {}
                    AND target = people.record AND kind = wanted ORDER BY from_position OFFSET 0) hit
                UNION SELECT record, from_position FROM {LIVE}.lookup l WHERE {} AND key = ANY({})) hit,
             LATERAL (SELECT * FROM {LIVE}.record WHERE space = $1 AND record = hit.record
                      AND from_position = hit.from_position LIMIT 1) r",
            sql.seen("p"),
            load::COLUMNS,
            sql.arg(kinds.map(|kind| kind as i16)),
            sql.seen("d"),
            sql.seen("l"),
            sql.arg([Kind::Policy.key().0, Kind::Owner.key().0]),
        );
        for row in sql.rows(&mut self.tx, text).await? {
            let revision = load::revision(&row)?;
            state.set(revision.id, Some(revision));
        }
        // History only breaks ties, so counting stops early.
        let mut sql = self.sql();
        let people: Vec<Id> = state.all::<record::Person>().iter().map(Entry::id).collect();
        let text = format!(
            "SELECT who, (SELECT count(*) FROM (SELECT FROM {LIVE}.history h WHERE {} AND person = who
                          ORDER BY occurred LIMIT 200) few) FROM unnest({}) who",
            sql.seen("h"),
            sql.ids(&people),
        );
        let counts = sql.fetch::<(Uuid, i64)>(&mut self.tx, text).await?;
        Ok((state, counts.into_iter().map(|(person, count)| (Id(person), count)).collect()))
    }
}

//! Finding what bears on a task, and what the rule sweep counts.

use std::collections::HashSet;

use kith_domain::{
    Entry, Id, Instant, Key, Kind,
    erasure::{Needle, names_them},
    limits,
    record::{self, AssertionKind, Category, Label},
};
use kith_log::Result;
use uuid::Uuid;

use crate::{Reader, answer::DossierRevision, schema::LIVE};

impl Reader {
    /// For each word, the surviving people and organizations that have exactly that search term.
    pub async fn holders_of(&mut self, words: &[String]) -> Result<Vec<HashSet<Id>>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let survivors = self.survivors().await?;
        let mut sql = self.sql();
        let text = format!(
            "SELECT ARRAY(SELECT holder FROM {LIVE}.term t WHERE {} AND term = word) FROM unnest({}) word",
            sql.seen("t"),
            sql.arg(words),
        );
        let rows = sql.fetch::<(Vec<Uuid>,)>(&mut self.tx, text).await?;
        Ok(rows
            .into_iter()
            .map(|(ids,)| ids.into_iter().map(|id| survivors.of(Id(id))).collect())
            .collect())
    }

    /// The newest few unretracted assertions of each of some kinds, for each of some parties.
    pub async fn newest_claims(
        &mut self,
        parties: &[Id],
        kinds: &[AssertionKind],
        each: usize,
    ) -> Result<Vec<Id>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT hit.record FROM unnest({}) who, unnest({}) wanted, LATERAL (
                SELECT record FROM {LIVE}.claim c WHERE {} AND party = who AND kind = wanted AND active
                ORDER BY record DESC LIMIT {}) hit",
            sql.ids(parties),
            sql.arg(kinds.iter().map(|kind| *kind as i16).collect::<Vec<_>>()),
            sql.seen_claim("c"),
            sql.arg(each as i64),
        );
        let ids = sql.fetch::<(Uuid,)>(&mut self.tx, text).await?;
        Ok(ids.into_iter().map(|(id,)| Id(id)).collect())
    }

    /// The owner's newest few unretracted relationships with each of some other parties.
    pub async fn owners_ties_to(&mut self, others: &[Id], each: usize) -> Result<Vec<Id>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT hit.record FROM unnest({}) who, LATERAL (
                SELECT record FROM {LIVE}.claim c WHERE {} AND party = who AND other = {} AND active
                AND kind = {} ORDER BY record DESC LIMIT {}) hit",
            sql.ids(others),
            sql.seen_claim("c"),
            sql.arg(Id::NIL.0),
            AssertionKind::Relationship as i16,
            sql.arg(each as i64),
        );
        let ids = sql.fetch::<(Uuid,)>(&mut self.tx, text).await?;
        Ok(ids.into_iter().map(|(id,)| Id(id)).collect())
    }

    /// The newest few records under each of some keys.
    pub async fn newest_under(&mut self, keys: &[Key], each: usize) -> Result<Vec<Id>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT hit.record FROM unnest({}) wanted, LATERAL (SELECT record FROM {LIVE}.lookup l
                WHERE {} AND key = wanted ORDER BY record DESC LIMIT {}) hit",
            sql.arg(keys.iter().map(|key| key.0).collect::<Vec<_>>()),
            sql.seen("l"),
            sql.arg(each as i64),
        );
        Ok(sql
            .fetch::<(Uuid,)>(&mut self.tx, text)
            .await?
            .into_iter()
            .map(|(id,)| Id(id))
            .collect())
    }

    /// How many facts of a category agents made in `[from, until)` that are not erased.
    pub async fn made_by_agents(
        &mut self,
        category: Category,
        from: Instant,
        until: Instant,
    ) -> Result<usize> {
        let mut sql = self.sql();
        let [key, from, until] = [
            record::Making::agents_key(category).0,
            Id::mint(from, 0, 0).0,
            Id::mint(until, 0, 0).0,
        ]
        .map(|id| sql.arg(id));
        let text = format!(
            "SELECT count(*) FROM {LIVE}.lookup l WHERE {} AND key = {key} AND record >= {from} AND record < {until}",
            sql.seen("l")
        );
        Ok(sql
            .fetch::<(i64,)>(&mut self.tx, text)
            .await?
            .first()
            .map_or(0, |(count,)| *count as usize))
    }

    /// Up to a page of the stored messages that have a name or address in their text. This reads them all.
    pub async fn sources_naming(&mut self, label: &Label) -> Result<Vec<Id>> {
        let needles = Vec::from_iter(Needle::of(label));
        let mut hits = if needles.is_empty() {
            Vec::new()
        } else {
            self.containing(&[Kind::Source], &needles).await?
        };
        hits.truncate(limits::PAGE_MAX);
        let sources = self.contents(&hits).await?;
        let naming = sources.iter().filter(|source| names_them(&source.record, &needles));
        Ok(naming.map(|source| source.id).collect())
    }

    /// Every visible writing of a person's dossier, oldest first.
    pub async fn dossier_history(&mut self, person: Id) -> Result<Vec<DossierRevision>> {
        let Some(id) = self
            .resolve(|renderer| renderer.view.dossier_of(person).map(|stored| stored.id()))
            .await?
        else {
            return Ok(Vec::new());
        };
        let past = self.revisions_of(id).await?;
        self.resolve(|renderer| {
            let visible = past.iter().filter(|revision| renderer.view.shows(revision));
            let each =
                visible.filter_map(|revision| Entry::<record::Dossier>::of(revision)).map(|one| {
                    DossierRevision {
                        revision: one.revision.number,
                        text: one.text.clone(),
                        reason: one.reason.clone(),
                        actor: one.revision.by,
                        recorded_at: one.revision.recorded_at.to_string(),
                    }
                });
            each.collect()
        })
        .await
    }
}

//! The ids of the newest few records about each of several parties, or under each of several keys.
//!
//! Each statement has a limit for each party or key, so one with thousands of records cannot crowd
//! the others out. The ids are only candidates: the caller must still render them.

use kith_domain::{
    Id, Key,
    record::{AssertionKind, Party},
};
use kith_log::Result;

use crate::{Reader, fold::party_id, schema::LIVE};

impl Reader {
    /// For every combination of a party and a kind, the newest `limit` assertions that are not
    /// retracted. An assertion between two of the parties is returned twice.
    pub async fn newest_claims(
        &mut self,
        parties: &[Id],
        kinds: &[AssertionKind],
        limit: usize,
    ) -> Result<Vec<Id>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT hit.record FROM unnest({}) who, unnest({}) wanted, LATERAL (
                SELECT record FROM {LIVE}.claim c WHERE {} AND party = who AND kind = wanted AND active
                ORDER BY record DESC LIMIT {}) hit",
            sql.bind_ids(parties),
            sql.bind(kinds.iter().map(|kind| *kind as i16).collect::<Vec<_>>()),
            sql.visible_claim("c"),
            sql.bind(limit as i64),
        );
        sql.fetch_ids(&mut self.tx, text).await
    }

    /// For each of `others`, the newest `limit` relationships between them and the owner that are
    /// not retracted.
    pub async fn owners_ties_to(&mut self, others: &[Id], limit: usize) -> Result<Vec<Id>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT hit.record FROM unnest({}) who, LATERAL (
                SELECT record FROM {LIVE}.claim c WHERE {} AND party = who AND other = {} AND active
                AND kind = {} ORDER BY record DESC LIMIT {}) hit",
            sql.bind_ids(others),
            sql.visible_claim("c"),
            sql.bind(party_id(Party::Owner).0),
            AssertionKind::Relationship as i16,
            sql.bind(limit as i64),
        );
        sql.fetch_ids(&mut self.tx, text).await
    }

    /// For each key, the newest `limit` records that are filed under it.
    pub async fn newest_under(&mut self, keys: &[Key], limit: usize) -> Result<Vec<Id>> {
        let mut sql = self.sql();
        let text = format!(
            "SELECT hit.record FROM unnest({}) wanted, LATERAL (SELECT record FROM {LIVE}.lookup l
                WHERE {} AND key = wanted ORDER BY record DESC LIMIT {}) hit",
            sql.bind(keys.iter().map(|key| key.0).collect::<Vec<_>>()),
            sql.visible("l"),
            sql.bind(limit as i64),
        );
        sql.fetch_ids(&mut self.tx, text).await
    }
}

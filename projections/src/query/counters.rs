//! Content-free counts of what a space holds, for operators.

use std::collections::BTreeMap;

use itertools::Itertools;
use kith_domain::{
    Kind,
    record::{Mention, MentionOutcome, Origin, OriginKind},
};
use kith_log::Result;
use sqlx::Row;

use crate::{Reader, schema::LIVE};

impl Reader {
    pub async fn counters(&mut self) -> Result<BTreeMap<&'static str, i64>> {
        let mut sql = self.sql();
        let seen = sql.seen("x");
        let linked = sql.seen("h");
        let keys = [
            ("mentions_resolved", Mention::list_key(Some(MentionOutcome::Resolved))),
            ("mentions_unresolved", Mention::list_key(Some(MentionOutcome::Unresolved))),
            ("mentions_ambiguous", Mention::list_key(Some(MentionOutcome::Ambiguous))),
            ("merge_suggestions_undecided", Kind::Suggestion.key()),
            ("conversations", Origin::list_key(OriginKind::Conversation)),
            ("accounts", Origin::list_key(OriginKind::Account)),
        ];
        let mut counted = Vec::from(keys.map(|(name, key)| {
            (name, format!("lookup x WHERE {seen} AND key = {}", sql.arg(key.0)))
        }));
        counted.extend([
            ("people", format!("person x WHERE {seen}")),
            ("people_merged", format!("redirect x WHERE {seen}")),
            ("people_with_history", format!(
                "person x WHERE {seen} AND (SELECT true FROM {LIVE}.history h WHERE {linked} AND person = x.record ORDER BY occurred LIMIT 1)"
            )),
            ("assertions", format!("claim x WHERE {seen} AND place = 0")),
            ("assertions_holding", format!(
                "claim x WHERE {seen} AND place = 0 AND active AND starts <= {now} AND ends > {now}",
                now = sql.arg(self.cut.as_of.0)
            )),
        ]);
        let counts =
            counted.iter().map(|(_, rows)| format!("(SELECT count(*) FROM {LIVE}.{rows})"));
        let row = sql
            .rows(&mut self.tx, format!("SELECT {}", counts.format(",")))
            .await?
            .pop()
            .ok_or(sqlx::Error::RowNotFound)?;
        counted.iter().enumerate().map(|(at, (name, _))| Ok((*name, row.try_get(at)?))).collect()
    }
}

//! Counts of what a space holds. They read no content.

use std::collections::BTreeMap;

use itertools::Itertools;
use kith_domain::{
    Id, Instant, Kind,
    record::{Category, Making, Mention, MentionOutcome, Origin, OriginKind},
};
use kith_log::Result;
use sqlx::Row;

use crate::{Reader, schema::LIVE};

impl Reader {
    /// The counts that an operator is shown, by name, such as `people` and `mentions_unresolved`.
    pub async fn counters(&mut self) -> Result<BTreeMap<&'static str, i64>> {
        let mut sql = self.sql();
        let visible = sql.visible("x");
        let visible_history = sql.visible("h");
        let keys = [
            ("mentions_resolved", Mention::list_key(Some(MentionOutcome::Resolved))),
            ("mentions_unresolved", Mention::list_key(Some(MentionOutcome::Unresolved))),
            ("mentions_ambiguous", Mention::list_key(Some(MentionOutcome::Ambiguous))),
            ("merge_suggestions_undecided", Kind::Suggestion.key()),
            ("conversations", Origin::list_key(OriginKind::Conversation)),
            ("accounts", Origin::list_key(OriginKind::Account)),
        ];
        // Each counter is a name, and a table with the condition for the rows that it counts.
        let mut counters = Vec::from(keys.map(|(name, key)| {
            (name, format!("lookup x WHERE {visible} AND key = {}", sql.bind(key.0)))
        }));
        counters.extend([
            ("people", format!("person x WHERE {visible}")),
            ("people_merged", format!("redirect x WHERE {visible}")),
            ("people_with_history", format!(
                "person x WHERE {visible} AND (SELECT true FROM {LIVE}.history h WHERE {visible_history} AND person = x.record ORDER BY occurred LIMIT 1)"
            )),
            // An assertion has a row for each party, of which exactly one has the place 0.
            ("assertions", format!("claim x WHERE {visible} AND place = 0")),
            ("assertions_holding", format!(
                "claim x WHERE {visible} AND place = 0 AND active AND starts <= {now} AND ends > {now}",
                now = sql.bind(self.cut.as_of.0)
            )),
        ]);
        // The statement returns one row, with a column for each counter.
        let columns =
            counters.iter().map(|(_, rows)| format!("(SELECT count(*) FROM {LIVE}.{rows})"));
        let text = format!("SELECT {}", columns.format(","));
        let row =
            sql.fetch_rows(&mut self.tx, text).await?.pop().ok_or(sqlx::Error::RowNotFound)?;
        let named = counters.iter().enumerate();
        named.map(|(column, (name, _))| Ok((*name, row.try_get(column)?))).collect()
    }

    /// How many records of each kind are in force and within the ceiling.
    pub async fn census(&mut self) -> Result<Vec<(Kind, usize)>> {
        let sql = self.sql();
        let text = format!(
            "SELECT kind, count(*) FROM {LIVE}.record r WHERE {} GROUP BY kind",
            sql.visible("r")
        );
        let counts = sql.fetch::<(i16, i64)>(&mut self.tx, text).await?;
        Ok(counts
            .into_iter()
            .filter_map(|(kind, count)| Some((Kind::from_repr(kind)?, count as usize)))
            .collect())
    }

    /// How many facts of a category agents made in the time `[from, until)`, not counting those
    /// that have been erased. Ids sort by the time of their creation, so this counts a range of
    /// ids.
    pub async fn made_by_agents(
        &mut self,
        category: Category,
        from: Instant,
        until: Instant,
    ) -> Result<usize> {
        let mut sql = self.sql();
        let key = sql.bind(Making::agents_key(category).0);
        let from = sql.bind(Id::mint(from, 0, 0).0);
        let until = sql.bind(Id::mint(until, 0, 0).0);
        let text = format!(
            "SELECT count(*) FROM {LIVE}.lookup l WHERE {} AND key = {key} AND record >= {from} AND record < {until}",
            sql.visible("l")
        );
        let rows = sql.fetch::<(i64,)>(&mut self.tx, text).await?;
        Ok(rows.first().map_or(0, |(count,)| *count as usize))
    }
}

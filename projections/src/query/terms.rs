//! Finding people and organizations by their search terms, which come from their names and
//! identifiers. The person or organization that has a term is its *holder*.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{Id, normalise};
use kith_log::Result;
use uuid::Uuid;

use crate::{Reader, schema::LIVE};

/// The words of a search beyond this many are ignored. So many already single a person out.
pub(super) const MAX_SEARCH_WORDS: usize = 8;

impl Reader {
    /// The holders who have, for every word of a search, a term that begins with that word. "ma ch"
    /// finds Maya Chen. Returns `None` if the search is absent or blank, which filters nothing.
    ///
    /// Each holder is passed through `canonical_id` before the words' results are intersected. If
    /// that gives a person's survivor, then different words may match different members of a
    /// cluster.
    pub(super) async fn holders_matching(
        &mut self,
        search: Option<&str>,
        canonical_id: impl Fn(Id) -> Id,
    ) -> Result<Option<HashSet<Id>>> {
        let Some(search) = search.filter(|text| !text.trim().is_empty()) else { return Ok(None) };
        let mut words = normalise::search_words(search);
        words.truncate(MAX_SEARCH_WORDS);
        let mut sql = self.sql();
        // A prefix is written as the range from the word to the word plus the highest character,
        // because row-level security keeps `LIKE` from using the index. Each word gives one row.
        let text = format!(
            "SELECT ARRAY(SELECT holder FROM {LIVE}.term t WHERE {} AND term >= word
                          AND term < word || {} ORDER BY term)
             FROM unnest({}) word",
            sql.visible("t"),
            sql.bind(char::MAX.to_string()),
            sql.bind(words),
        );
        let per_word = sql.fetch::<(Vec<Uuid>,)>(&mut self.tx, text).await?;
        let holders = |(ids,): (Vec<Uuid>,)| -> HashSet<Id> {
            ids.into_iter().map(|id| canonical_id(Id(id))).collect()
        };
        let of_every_word = per_word.into_iter().map(holders).reduce(|one, other| &one & &other);
        Ok(Some(of_every_word.unwrap_or_default()))
    }

    /// For each word in turn, the holders of exactly that term. A merged person is given as their
    /// survivor.
    pub async fn holders_of(&mut self, words: &[String]) -> Result<Vec<HashSet<Id>>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let survivors = self.survivors().await?;
        let mut sql = self.sql();
        let text = format!(
            "SELECT ARRAY(SELECT holder FROM {LIVE}.term t WHERE {} AND term = word) FROM unnest({}) word",
            sql.visible("t"),
            sql.bind(words),
        );
        let per_word = sql.fetch::<(Vec<Uuid>,)>(&mut self.tx, text).await?;
        let holders =
            |(ids,): (Vec<Uuid>,)| ids.into_iter().map(|id| survivors.of(Id(id))).collect();
        Ok(per_word.into_iter().map(holders).collect())
    }

    /// The visible organizations that have every word of `name` as a whole term, oldest first.
    /// "Acme" finds Acme Labs, but "Acm" does not.
    pub async fn organizations_called(&mut self, name: &str) -> Result<Vec<Id>> {
        let per_word = self.holders_of(&normalise::search_words(name)).await?;
        let of_every_word = per_word.into_iter().reduce(|one, other| &one & &other);
        let holders = of_every_word.into_iter().flatten().sorted().collect_vec();
        self.resolve(|renderer| {
            holders.iter().copied().filter(|id| renderer.organization(*id).is_some()).collect()
        })
        .await
    }
}

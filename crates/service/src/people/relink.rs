//! Linking older records to people, and repairing the directory.

use std::collections::BTreeMap;

use kith_domain::{
    Id,
    command::{Command, Relinking},
    limits,
    record::{AssertionKind, Mention},
};
use kith_projections::{
    Paging,
    answer::Written,
    query::{ClaimFilter, DirectoryFilter, Subject},
};
use serde::Serialize;

use super::People;
use crate::{Error, Result};

#[derive(Debug, Default, Serialize)]
pub struct Relinked {
    pub applied: bool,
    /// The records that were looked at.
    pub examined: usize,
    /// Those that changed or would change, by kind.
    pub changed: BTreeMap<String, usize>,
}

/// The lists that are walked.
#[derive(Clone, Copy)]
enum Stock {
    People,
    Mentions,
    Facts(Subject),
}

impl People {
    /// With `repairs`, people may also join and leave. Without `applies`, nothing is committed.
    pub async fn relink(&self, space: Id, repairs: bool, applies: bool) -> Result<Relinked> {
        let mut done = Relinked { applied: applies, ..Relinked::default() };
        let mut changed = BTreeMap::new();
        let stocks = [
            Stock::People,
            Stock::Mentions,
            Stock::Facts(Subject::Owner),
            Stock::Facts(Subject::Agent),
        ];
        for stock in stocks.into_iter().skip(usize::from(!repairs)) {
            let mut paging = Paging::first(limits::PAGE_MAX);
            loop {
                let mut reader = self.store.system_reader(space).await?;
                let mut asked = Relinking { repairs, ..Relinking::default() };
                paging.after = match stock {
                    Stock::People => {
                        let page = reader.directory(&DirectoryFilter::default(), paging).await?;
                        asked.people.extend(page.items.iter().map(|person| person.id));
                        page.next
                    }
                    Stock::Mentions => {
                        let page =
                            reader.keyed(Mention::list_key(None), paging, |_, id| Some(id)).await?;
                        asked.mentions = page.items;
                        page.next
                    }
                    Stock::Facts(subject) => {
                        let filter = ClaimFilter {
                            subject: Some(subject),
                            kind: Some(AssertionKind::Fact),
                            ..ClaimFilter::default()
                        };
                        let page = reader.claims(&filter, paging).await?.ok_or(Error::Crashed)?;
                        asked.facts.extend(page.items.iter().map(|fact| fact.id));
                        page.next
                    }
                };
                drop(reader);
                done.examined += asked.people.len() + asked.mentions.len() + asked.facts.len();
                let mut commit = self.store.lock(&[space]).await?;
                let Written::Changed(records) =
                    commit.run_as_system(space, Command::Relink(asked)).await?
                else {
                    return Err(Error::Crashed);
                };
                changed.extend(records);
                if applies {
                    commit.finish().await?;
                    self.store.signals.announce_write();
                }
                if paging.after.is_none() {
                    break;
                }
            }
        }
        changed.into_values().for_each(|kind| *done.changed.entry(kind.plural()).or_default() += 1);
        Ok(done)
    }
}

//! Relinking: linking older records to people by the present rules, and repairing the directory.

use std::collections::BTreeMap;

use kith_domain::{
    Id,
    command::{Command, Relinking},
    limits,
    record::{AssertionKind, Mention},
};
use kith_projections::{
    Paging, Place, Reader,
    answer::Written,
    query::{ClaimFilter, DirectoryFilter, Subject},
};
use serde::Serialize;

use super::People;
use crate::{Error, Result};

/// What a pass of relinking did, or would do.
#[derive(Debug, Default, Serialize)]
pub struct Relinked {
    /// Whether the changes were committed.
    pub applied: bool,
    /// How many records were looked at.
    pub examined: usize,
    /// How many records changed or would change, by the plural name of their kind.
    pub changed: BTreeMap<String, usize>,
}

/// A list of records that relinking goes through.
#[derive(Clone, Copy)]
enum RecordList {
    People,
    /// The mentions that are ambiguous or unresolved.
    Mentions,
    /// The facts that are filed under the owner or the agent.
    Facts(Subject),
}

impl RecordList {
    /// Adds the ids on one page of the list to `relinking`, and returns where the next page starts.
    async fn read_page(
        self,
        reader: &mut Reader,
        paging: Paging,
        relinking: &mut Relinking,
    ) -> Result<Option<Place>> {
        Ok(match self {
            RecordList::People => {
                let page = reader.directory(&DirectoryFilter::default(), paging).await?;
                relinking.people.extend(page.items.iter().map(|person| person.id));
                page.next
            }
            RecordList::Mentions => {
                let page = reader.keyed(Mention::list_key(None), paging, |_, id| Some(id)).await?;
                relinking.mentions.extend(page.items);
                page.next
            }
            RecordList::Facts(subject) => {
                let filter = ClaimFilter {
                    subject: Some(subject),
                    kind: Some(AssertionKind::Fact),
                    ..ClaimFilter::default()
                };
                let page = reader.claims(&filter, paging).await?.ok_or(Error::Crashed)?;
                relinking.facts.extend(page.items.iter().map(|fact| fact.id));
                page.next
            }
        })
    }
}

impl People {
    /// Applies the present rules of identity to a space's open mentions, and to the facts that are
    /// filed under the owner or the agent. Each page of records has its own transaction.
    ///
    /// With `repairs`, people may also be added to the directory and dismissed from it. Without
    /// `applies`, every transaction is rolled back, and the result says what would have changed.
    pub async fn relink(&self, space: Id, repairs: bool, applies: bool) -> Result<Relinked> {
        let mut report = Relinked { applied: applies, ..Relinked::default() };
        let mut kinds_by_changed_id = BTreeMap::new();
        let mut lists = Vec::from_iter(repairs.then_some(RecordList::People));
        lists.extend([
            RecordList::Mentions,
            RecordList::Facts(Subject::Owner),
            RecordList::Facts(Subject::Agent),
        ]);
        for list in lists {
            let mut paging = Paging::first(limits::PAGE_MAX);
            loop {
                let mut reader = self.store.system_reader(space).await?;
                let mut relinking = Relinking { repairs, ..Relinking::default() };
                paging.after = list.read_page(&mut reader, paging, &mut relinking).await?;
                drop(reader);
                report.examined +=
                    relinking.people.len() + relinking.mentions.len() + relinking.facts.len();
                let mut commit = self.store.lock(&[space]).await?;
                let written = commit.run_as_system(space, Command::Relink(relinking)).await?;
                let Written::Changed(records) = written else { return Err(Error::Crashed) };
                kinds_by_changed_id.extend(records);
                if applies {
                    commit.finish().await?;
                    self.store.signals.announce_write();
                }
                if paging.after.is_none() {
                    break;
                }
            }
        }
        for kind in kinds_by_changed_id.into_values() {
            *report.changed.entry(kind.plural()).or_default() += 1;
        }
        Ok(report)
    }
}

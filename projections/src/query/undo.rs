//! What undoing an import starts from: its copies, but for those that a correction rests on.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind,
    erasure::Plan,
    record::{Delivery, Mention},
};
use kith_log::Result;
use uuid::Uuid;

use super::reach::records;
use crate::{Reader, schema::LIVE};

impl Reader {
    pub(super) async fn take_back(&mut self, plan: &mut Plan, imports: &[Id]) -> Result<()> {
        plan.undoing = true;
        let mut sql = self.sql();
        let keys = sql.arg(imports.iter().map(|id| Delivery::list_key(*id).0).collect_vec());
        let text = format!(
            "SELECT record FROM {LIVE}.lookup l WHERE {} AND key = ANY({keys})",
            sql.seen("l")
        );
        let copies = sql
            .fetch::<(Uuid,)>(&mut self.tx, text)
            .await?
            .into_iter()
            .map(|(id,)| Id(id))
            .collect_vec();
        let mut messages = self.targets(&copies, |_| true).await?;
        messages.retain(|(node, _)| node.kind == Kind::Source);
        let corrected = self.corrected_among(&records(&messages, &[Kind::Source])).await?;
        for (message, copy) in messages {
            if corrected.contains(&message.record) { plan.spare(message) } else { plan.reach(copy) }
        }
        Ok(())
    }

    /// The messages with a mention that the owner settled, or that are cited for something
    /// that a direct write has since spoken to.
    async fn corrected_among(&mut self, messages: &[Id]) -> Result<HashSet<Id>> {
        let parts = self.dependents(messages).await?;
        let revised: HashSet<Id> = parts
            .iter()
            .filter(|(node, _)| node.kind == Kind::Mention && !node.is_latest)
            .map(|(node, _)| node.record)
            .collect();
        let revised = parts
            .iter()
            .map(|(node, _)| *node)
            .filter(|node| node.is_latest && revised.contains(&node.record))
            .collect_vec();
        let mentions = self.contents(&revised).await?;
        let settled = mentions
            .iter()
            .filter_map(|one| Entry::<Mention>::of(one))
            .filter(|mention| !mention.resolution.is_automatic());
        let mut cited = self.targets(&records(&parts, &[Kind::Evidence]), |_| true).await?;
        cited.retain(|(node, _)| node.kind != Kind::Source);
        let writes =
            self.dependents(&records(&cited, &[Kind::Assertion, Kind::Interaction])).await?;
        let spoken_to = writes
            .into_iter()
            .filter(|(node, _)| node.kind == Kind::Source)
            .map(|(_, subject)| subject)
            .unique()
            .collect_vec();
        let behind =
            self.messages_behind(&spoken_to).await?.into_iter().map(|message| message.record);
        Ok(settled.map(|mention| mention.source).chain(behind).collect())
    }
}

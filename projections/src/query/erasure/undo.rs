//! Where the undoing of an import starts.
//!
//! An import makes one *delivery* record for each copy of a message that it finds. Undoing it
//! erases those deliveries, and a message then goes if it has no other. The deliveries of a message
//! that one of the owner's corrections rests on are kept, so that the correction is kept too.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind,
    erasure::{Edge, Plan},
    record::{Delivery, Mention},
};
use kith_log::Result;

use crate::{Reader, query::graph::records_of_kinds, schema::LIVE};

impl Reader {
    /// Reaches the deliveries of some imports, except for those of corrected messages.
    pub(super) async fn plan_import_undo(&mut self, plan: &mut Plan, imports: &[Id]) -> Result<()> {
        plan.undoing = true;
        let mut sql = self.sql();
        let keys = sql.bind(imports.iter().map(|id| Delivery::list_key(*id).0).collect_vec());
        let text = format!(
            "SELECT record FROM {LIVE}.lookup l WHERE {} AND key = ANY({keys})",
            sql.visible("l")
        );
        let deliveries = sql.fetch_ids(&mut self.tx, text).await?;
        let mut messages = self.targets(&deliveries, |_| true).await?;
        messages.retain(|(node, _)| node.kind == Kind::Source);
        let dependents = self.dependents(&records_of_kinds(&messages, &[Kind::Source])).await?;
        let mut corrected = self.messages_with_settled_mentions(&dependents).await?;
        corrected.extend(self.messages_behind_corrections(&dependents).await?);
        for (message, delivery) in messages {
            match corrected.contains(&message.record) {
                true => plan.spare(message),
                false => plan.reach(delivery),
            }
        }
        Ok(())
    }

    /// The messages in which the owner has settled whom a mention means. `dependents` are those of
    /// the imported messages. Settling a mention revises it, so only revised mentions are read.
    async fn messages_with_settled_mentions(&mut self, dependents: &[Edge]) -> Result<HashSet<Id>> {
        let revised: HashSet<Id> = dependents
            .iter()
            .filter(|(node, _)| node.kind == Kind::Mention && !node.is_latest)
            .map(|(node, _)| node.record)
            .collect();
        let latest = dependents
            .iter()
            .map(|(node, _)| *node)
            .filter(|node| node.is_latest && revised.contains(&node.record))
            .collect_vec();
        let revisions = self.contents(&latest).await?;
        let mentions = revisions.iter().filter_map(|revision| Entry::<Mention>::of(revision));
        let settled = mentions.filter(|mention| !mention.resolution.is_automatic());
        Ok(settled.map(|mention| mention.source).collect())
    }

    /// The messages that are cited for an assertion or an interaction which a direct write has also
    /// touched, for example to correct it. `dependents` are those of the imported messages.
    async fn messages_behind_corrections(&mut self, dependents: &[Edge]) -> Result<Vec<Id>> {
        let evidence = records_of_kinds(dependents, &[Kind::Evidence]);
        let cited = self.targets(&evidence, |_| true).await?;
        let subjects = records_of_kinds(&cited, &[Kind::Assertion, Kind::Interaction]);
        // The only sources that depend on an assertion or an interaction are direct writes.
        let corrected = (self.dependents(&subjects).await?.into_iter())
            .filter(|(node, _)| node.kind == Kind::Source)
            .map(|(_, subject)| subject)
            .unique()
            .collect_vec();
        let messages = self.messages_behind(&corrected).await?;
        Ok(messages.into_iter().map(|message| message.record).collect())
    }
}

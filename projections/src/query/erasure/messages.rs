//! Finding the stored messages that lie behind other records, that concern a person, or that have
//! the fingerprint of something erased.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use kith_domain::{
    Id, Kind,
    erasure::{Edge, Node, Secret},
    record::{Fingerprint, Origin, OriginKind},
};
use kith_log::Result;

use crate::{
    Reader,
    query::graph::{RECORDS_AT_ONCE, records_of_kinds},
};

impl Reader {
    /// The messages that mention some people, that support a claim about them, or that are the
    /// evidence for an interaction in which they took part.
    pub async fn messages_of(&mut self, people: &[Id]) -> Result<Vec<Node>> {
        let dependents = self.dependents(people).await?;
        self.messages_linked(&dependents).await
    }

    /// Like [`Reader::messages_of`], for a caller that has already read the people's dependents.
    pub(super) async fn messages_linked(&mut self, dependents: &[Edge]) -> Result<Vec<Node>> {
        let current = || dependents.iter().filter(|(node, _)| node.is_latest);
        let participants = self.nodes(&records_of_kinds(current(), &[Kind::Participant])).await?;
        // The family of a participant is its interaction.
        let interactions = participants.into_iter().map(|(_, family)| family).unique();
        let mut citing = records_of_kinds(current(), &[Kind::Mention, Kind::Assertion]);
        citing.extend(interactions);
        // A message never depends on a person, so none of the dependents is one.
        let not_messages = dependents.iter().map(|(node, _)| node.record).collect();
        self.messages_behind_except(&citing, &not_messages).await
    }

    /// The messages behind some records: the one that a mention lies in or that a delivery is a
    /// copy of, and those that an assertion or an interaction cites.
    pub(super) async fn messages_behind(&mut self, ids: &[Id]) -> Result<Vec<Node>> {
        self.messages_behind_except(ids, &HashSet::new()).await
    }

    /// Like [`Reader::messages_behind`]. The records in `not_messages` are known to be something
    /// else, which saves looking them up.
    async fn messages_behind_except(
        &mut self,
        ids: &[Id],
        not_messages: &HashSet<Id>,
    ) -> Result<Vec<Node>> {
        let evidence = self.dependents_of_kind(ids, Kind::Evidence).await?;
        let evidence = records_of_kinds(&evidence, &[Kind::Evidence]);
        let citing: HashSet<&Id> = ids.iter().collect();
        let may_be_message = |id: Id| !not_messages.contains(&id) && !citing.contains(&id);
        let mut sources = self.targets(&[ids, &evidence].concat(), may_be_message).await?;
        sources.retain(|(node, _)| node.kind == Kind::Source);
        // A source is a message or a direct write, and the graph tells which without the content. A
        // message depends on its conversation at most, and a direct write on the records that it
        // wrote.
        let targets = self.targets(&records_of_kinds(&sources, &[Kind::Source]), |_| true).await?;
        let direct_writes: HashSet<Id> = targets
            .into_iter()
            .filter(|(target, _)| target.kind != Kind::Origin)
            .map(|(_, source)| source)
            .collect();
        Ok(sources
            .into_iter()
            .map(|(node, _)| node)
            .filter(|node| !direct_writes.contains(&node.record))
            .unique_by(|node| node.record)
            .collect())
    }

    /// The stored messages whose fingerprints, under the key `secret`, are among some given ones.
    ///
    /// It is used to repeat an erasure on a restored backup. Stored messages are not filed by
    /// fingerprint, so it reads every message of the space.
    pub async fn messages_among(
        &mut self,
        fingerprints: &[Fingerprint],
        secret: Secret,
    ) -> Result<Vec<Id>> {
        let wanted: BTreeSet<&Fingerprint> = fingerprints.iter().collect();
        let messages = self.all_messages().await?;
        let mut found = Vec::new();
        for batch in messages.chunks(RECORDS_AT_ONCE) {
            for message in self.contents(batch).await? {
                let fingerprint = secret.of_blanked(&message.record, false);
                if fingerprint.is_some_and(|fingerprint| wanted.contains(&fingerprint)) {
                    found.push(message.id);
                }
            }
        }
        Ok(found)
    }

    /// The messages of all conversations and accounts. An imported message is tied to its origin by
    /// its deliveries, and any other message depends on its origin directly.
    async fn all_messages(&mut self) -> Result<Vec<Node>> {
        let origins = self.resolve(|renderer| {
            let kinds = [OriginKind::Conversation, OriginKind::Account].into_iter();
            kinds
                .flat_map(|kind| renderer.view.state.keyed::<Origin>(Origin::list_key(kind)))
                .map(|origin| origin.id())
                .collect_vec()
        });
        let origins = origins.await?;
        let dependents = self.dependents(&origins).await?;
        let deliveries = records_of_kinds(&dependents, &[Kind::Delivery]);
        let mut messages = self.messages_behind(&deliveries).await?;
        let nodes = dependents.into_iter().map(|(node, _)| node);
        messages.extend(nodes.filter(|node| node.kind == Kind::Source));
        Ok(messages)
    }
}

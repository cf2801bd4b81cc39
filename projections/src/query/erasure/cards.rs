//! What an erasure must read about the cards of an address book, and about the people from them.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind,
    erasure::{Node, Plan},
    record::{CardKeys, Mention},
};
use kith_log::Result;

use crate::{Reader, schema::LIVE};

impl Reader {
    /// Erases the cards that are for some people, even if their other `messages` stay. A card holds
    /// nothing but what is known of its person.
    pub(super) async fn withdraw_cards(
        &mut self,
        plan: &mut Plan,
        people: &[Id],
        messages: &[Node],
    ) -> Result<()> {
        let mut sql = self.sql();
        let key = sql.bind(CardKeys::list_key().0);
        let text = format!(
            "SELECT record FROM {LIVE}.lookup l WHERE {} AND key = {key}",
            sql.visible("l")
        );
        let all_cards: HashSet<Id> = sql.fetch_ids(&mut self.tx, text).await?.into_iter().collect();
        let cards = messages.iter().map(|node| node.record).filter(|id| all_cards.contains(id));
        let mentions = self.dependents_of_kind(&cards.collect_vec(), Kind::Mention).await?;
        let latest = mentions.into_iter().map(|(node, _)| node).filter(|node| node.is_latest);
        for revision in self.contents(&latest.collect_vec()).await? {
            let Some(mention) = Entry::<Mention>::of(&revision) else { continue };
            let is_theirs = mention.resolution.person.is_some_and(|id| people.contains(&id));
            if is_theirs && mention.is_subject_of_card() {
                plan.withdraw(mention.source);
            }
        }
        Ok(())
    }

    /// Has the plan judge the people whose cards are all erased, by all that still depends on them.
    pub(super) async fn judge_adopters(&mut self, plan: &mut Plan) -> Result<()> {
        for person in plan.take_adopters() {
            let dependents = self.dependents(&[person]).await?.into_iter().map(|(node, _)| node);
            let kept = dependents.filter(|node| node.is_latest && !plan.has_reached(node.record));
            let revisions = self.contents(&kept.collect_vec()).await?;
            plan.judge_adopter(person, &revisions.iter().map(AsRef::as_ref).collect_vec());
        }
        Ok(())
    }
}

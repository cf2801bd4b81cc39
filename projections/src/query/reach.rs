//! Working out what an erasure reaches, by feeding the graph to the domain's rules.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind, Revision, Sensitivity, View,
    erasure::{Edge, Node, Plan, Rule},
    record::{Body, Channel, Evidence, Roots, Source, TargetKind},
};
use kith_log::Result;

use super::graph::AT_ONCE;
use crate::{Reader, answer::Renderer};

pub(super) fn records<'a>(edges: impl IntoIterator<Item = &'a Edge>, kinds: &[Kind]) -> Vec<Id> {
    let wanted = edges.into_iter().filter(|(node, _)| kinds.contains(&node.kind));
    wanted.map(|(node, _)| node.record).unique().collect()
}

impl Reader {
    /// The quotations of other claims that repeat words which some removed claims cite, where those other
    /// claims also cite the message without its words and so can do without them. A note's claims do.
    async fn spare_quotations(&mut self, removed: &[Id], messages: &[Node]) -> Result<Vec<Id>> {
        let sources = messages.iter().map(|message| message.record).collect_vec();
        let links = self.dependents(&sources).await?.into_iter().map(|(node, _)| node);
        let links =
            self.contents(&links.filter(|node| node.kind == Kind::Evidence).collect_vec()).await?;
        let links = links.iter().filter_map(|link| Entry::<Evidence>::of(link)).collect_vec();
        let (lost, kept): (Vec<_>, Vec<_>) =
            links.into_iter().partition(|link| removed.contains(&link.subject));
        let repeats_lost = |link: &Evidence| {
            lost.iter().any(|gone| {
                gone.source == link.source && gone.start < link.end && link.start < gone.end
            })
        };
        let place = |link: &Evidence| (link.subject, link.source, link.revision, link.support);
        let is_spare =
            |link: &Evidence| kept.iter().any(|bare| bare.end == 0 && place(bare) == place(link));
        Ok(kept.iter().filter(|link| repeats_lost(link) && is_spare(link)).map(Entry::id).collect())
    }

    /// The reader must be at the head, and see everything. `messages` go besides the roots.
    pub async fn plan(&mut self, roots: &Roots, messages: &[Id]) -> Result<Plan> {
        let mut plan = Plan::default();
        messages.iter().for_each(|message| plan.withdraw(*message));
        let of_sources = matches!(
            roots.kind,
            TargetKind::Source | TargetKind::Conversation | TargetKind::Account
        );
        for root in roots.records.iter().copied() {
            if of_sources { plan.withdraw(root) } else { plan.reach(root) }
        }
        match roots.kind {
            TargetKind::Person => self.add_texts(&mut plan, roots).await?,
            TargetKind::Assertion | TargetKind::Interaction => {
                let messages = self.messages_behind(&roots.records).await?;
                messages.iter().for_each(|message| plan.spare(*message));
                if roots.kind == TargetKind::Assertion {
                    self.mail_summaries(&messages).await?.into_iter().for_each(|id| plan.reach(id));
                    self.spare_quotations(&roots.records, &messages)
                        .await?
                        .into_iter()
                        .for_each(|id| plan.reach(id));
                }
            }
            TargetKind::Import => self.take_back(&mut plan, &roots.records).await?,
            _ => {}
        }
        let mut shaken: HashMap<Id, Node> = HashMap::new();
        loop {
            let frontier = plan.take_frontier(AT_ONCE);
            if !frontier.is_empty() {
                self.nodes(&frontier).await?.into_iter().for_each(|(node, _)| plan.doom(node));
                self.dependents(&frontier).await?.into_iter().for_each(|edge| plan.follow(edge));
                continue;
            }
            let fallen = plan.take_fallen();
            let ids = fallen.keys().copied().sorted().collect_vec();
            for (node, dependent) in self.targets(&ids, |id| !plan.has_reached(id)).await? {
                let was_support = match node.kind {
                    Kind::Person => fallen[&dependent] == Kind::Mention,
                    Kind::Source => fallen[&dependent] == Kind::Delivery,
                    _ => true,
                };
                if was_support {
                    shaken.insert(node.record, node);
                }
            }
            shaken.retain(|id, _| !plan.has_reached(*id));
            // People are judged late, when it is known which claims about them are left.
            let order = [
                Rule::Delivered,
                Rule::Evidenced,
                Rule::Shared,
                Rule::Claimed,
                Rule::Admitted,
                Rule::Container,
            ];
            let has = |rule: &Rule| shaken.values().any(|node| node.kind.erasure_rule() == *rule);
            let Some(rule) = order.into_iter().find(has) else { break };
            let judged = shaken
                .extract_if(|_, node| node.kind.erasure_rule() == rule)
                .map(|(_, node)| node)
                .sorted_by_key(|node| node.record)
                .collect_vec();
            for some in judged.chunks(AT_ONCE) {
                self.judge(&mut plan, rule, some).await?;
            }
        }
        if let Some(choices) = &roots.choices {
            self.settle_offers(&mut plan, choices).await?;
        }
        Ok(plan)
    }

    /// Notes what a plan touches that is hidden under a ceiling by something else, such as the citation of a
    /// raised fact or a tie to a raised person.
    pub async fn mark_unseen(&mut self, plan: &mut Plan, ceiling: Sensitivity) -> Result<()> {
        if ceiling == Sensitivity::Restricted {
            return Ok(());
        }
        let within = plan.touched().filter(|node| node.level <= ceiling).copied().collect_vec();
        for some in within.chunks(AT_ONCE) {
            let revisions = self.contents(some).await?;
            let unseen = self.resolve(|renderer| {
                let lower =
                    Renderer { view: View { ceiling, ..renderer.view }, as_of: renderer.as_of };
                let unseen = revisions.iter().filter(|one| !lower.lists_for_erasure(one));
                unseen.map(|one| one.position).collect_vec()
            });
            plan.unseen.extend(unseen.await?);
        }
        Ok(())
    }

    /// The summaries of the mails among some messages, which may repeat any claim drawn from them.
    async fn mail_summaries(&mut self, messages: &[Node]) -> Result<Vec<Id>> {
        let is_mail = |stored: &&Arc<Revision>| {
            let message = Source::of(&stored.record).and_then(Source::message);
            message.is_some_and(|message| message.form.channel == Some(Channel::Email))
        };
        let mails =
            self.contents(messages).await?.iter().filter(is_mail).map(|mail| mail.id).collect_vec();
        Ok(records(&self.dependents(&mails).await?, &[Kind::Summary]))
    }

    /// The messages that some mentions lie in, or that some assertions or interactions cite.
    pub(super) async fn messages_behind(&mut self, ids: &[Id]) -> Result<Vec<Node>> {
        self.messages_cited(ids, &HashSet::new()).await
    }

    /// The same, when some records are already known to be no messages.
    async fn messages_cited(&mut self, ids: &[Id], ruled_out: &HashSet<Id>) -> Result<Vec<Node>> {
        let links =
            records(&self.dependents_of_kind(ids, Kind::Evidence).await?, &[Kind::Evidence]);
        let citing: HashSet<&Id> = ids.iter().collect();
        let may_be_message = |id: Id| !ruled_out.contains(&id) && !citing.contains(&id);
        let mut sources = self.targets(&[ids, &links].concat(), may_be_message).await?;
        sources.retain(|(node, _)| node.kind == Kind::Source);
        // A message depends on its conversation at most. A direct write depends on what it wrote.
        let about = self.targets(&records(&sources, &[Kind::Source]), |_| true).await?;
        let direct: HashSet<Id> = about
            .into_iter()
            .filter(|(node, _)| node.kind != Kind::Origin)
            .map(|(_, of)| of)
            .collect();
        Ok(sources
            .into_iter()
            .map(|(node, _)| node)
            .filter(|node| !direct.contains(&node.record))
            .unique_by(|node| node.record)
            .collect())
    }

    /// The messages that mention some people, support a claim about them, or are an exchange
    /// that they took part in.
    pub async fn messages_of(&mut self, people: &[Id]) -> Result<Vec<Node>> {
        let theirs = self.dependents(people).await?;
        self.messages_linked(&theirs).await
    }

    /// The same, given all that depends on those people.
    pub(super) async fn messages_linked(&mut self, theirs: &[Edge]) -> Result<Vec<Node>> {
        let latest = || theirs.iter().filter(|(node, _)| node.is_latest);
        let shares = self.nodes(&records(latest(), &[Kind::Participant])).await?;
        let interactions = shares.into_iter().map(|(_, interaction)| interaction).unique();
        let mut citing = records(latest(), &[Kind::Mention, Kind::Assertion]);
        citing.extend(interactions);
        // No message depends on a person.
        let ruled_out = theirs.iter().map(|(node, _)| node.record).collect();
        self.messages_cited(&citing, &ruled_out).await
    }

    /// Every revision held about some people: all that forgetting them would erase, the
    /// interactions that they share with others, and the messages that concern them.
    pub async fn holdings(&mut self, people: &[Id]) -> Result<Vec<Node>> {
        let plan = self
            .plan(
                &Roots {
                    kind: TargetKind::Person,
                    records: people.to_vec(),
                    with_sources: false,
                    choices: Some(Default::default()),
                },
                &[],
            )
            .await?;
        let kept =
            self.nodes(&plan.spared().collect_vec()).await?.into_iter().map(|(node, _)| node);
        let kept = kept.filter(|node| matches!(node.kind, Kind::Source | Kind::Interaction));
        Ok(plan
            .doomed()
            .copied()
            .chain(kept)
            .sorted_by_key(|node| node.position)
            .dedup_by(|a, b| a.position == b.position)
            .collect())
    }
}

//! Working out what an erasure reaches, by feeding the graph to the domain's rules.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind, Revision,
    erasure::{Edge, Node, Plan, Rule},
    record::{Body, Channel, Evidence, Roots, Source, TargetKind},
};
use kith_log::Result;

use super::graph::AT_ONCE;
use crate::Reader;

/// How many of a person's remaining mentions are read to see which identifiers they still support.
const MENTIONS_READ: usize = 2_000;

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
            for (node, dependent) in self.targets(&fallen.keys().copied().collect_vec()).await? {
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
            let Some(rule) = order.into_iter().find(has) else { return Ok(plan) };
            let judged = shaken
                .extract_if(|_, node| node.kind.erasure_rule() == rule)
                .map(|(_, node)| node)
                .collect_vec();
            for some in judged.chunks(AT_ONCE) {
                self.judge(&mut plan, rule, some).await?;
            }
        }
    }

    async fn judge(&mut self, plan: &mut Plan, rule: Rule, judged: &[Node]) -> Result<()> {
        let ids = judged.iter().map(|node| node.record).collect_vec();
        let mut around = self.dependents(&ids).await?;
        if matches!(rule, Rule::Evidenced | Rule::Claimed | Rule::Admitted) {
            around.extend(self.nodes(&ids).await?);
        }
        let mut around = around.into_iter().map(|(node, of)| (of, node)).into_group_map();
        let is_read = |node: &Node| match rule {
            Rule::Evidenced => matches!(node.kind, Kind::Assertion | Kind::Evidence),
            Rule::Claimed => node.kind == Kind::Organization && node.is_latest,
            Rule::Admitted => {
                let speaks = [
                    Kind::Person,
                    Kind::Identifier,
                    Kind::Mention,
                    Kind::Assertion,
                    Kind::Participant,
                    Kind::Redirect,
                    Kind::Operation,
                ];
                node.is_latest && speaks.contains(&node.kind) && !plan.has_reached(node.record)
            }
            _ => false,
        };
        let most = |kind| match (rule, kind) {
            (Rule::Admitted, Kind::Mention) => MENTIONS_READ,
            (Rule::Admitted, Kind::Assertion | Kind::Participant) => 1,
            _ => usize::MAX,
        };
        for nodes in
            around.values_mut().filter(|_| matches!(rule, Rule::Evidenced | Rule::Admitted))
        {
            let by_kind = nodes.iter().copied().filter(is_read).into_group_map_by(|node| node.kind);
            *nodes = by_kind
                .into_iter()
                .flat_map(|(kind, nodes)| nodes.into_iter().take(most(kind)))
                .collect();
        }
        let read = around.values().flatten().copied().filter(is_read).collect_vec();
        let contents: HashMap<_, _> =
            self.contents(&read).await?.into_iter().map(|one| (one.position, one)).collect();
        for node in judged.iter().copied() {
            let nodes = around.remove(&node.record).unwrap_or_default();
            let revisions = nodes
                .iter()
                .filter_map(|node| contents.get(&node.position))
                .map(AsRef::as_ref)
                .collect_vec();
            match rule {
                Rule::Evidenced => plan.judge_assertion(node, &revisions),
                Rule::Claimed => plan.judge_organization(node, &revisions, &nodes),
                Rule::Delivered => plan.judge_message(node, &nodes),
                Rule::Shared => plan.judge_interaction(node, &nodes),
                Rule::Admitted => plan.judge_person(node, &revisions),
                _ => plan.judge_origin(node, &nodes),
            }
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
        let links = records(&self.dependents(ids).await?, &[Kind::Evidence]);
        let mut sources = self.targets(&[ids, &links].concat()).await?;
        sources.retain(|(node, _)| node.kind == Kind::Source);
        let about = self.targets(&records(&sources, &[Kind::Source])).await?;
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
        let mut theirs = self.dependents(people).await?;
        theirs.retain(|(node, _)| node.is_latest);
        let shares = self.nodes(&records(&theirs, &[Kind::Participant])).await?;
        let interactions = shares.into_iter().map(|(_, interaction)| interaction).unique();
        let citing = records(&theirs, &[Kind::Mention, Kind::Assertion])
            .into_iter()
            .chain(interactions)
            .collect_vec();
        self.messages_behind(&citing).await
    }

    /// Every revision held about some people: all that forgetting them would erase, the
    /// interactions that they share with others, and the messages that concern them.
    pub async fn holdings(&mut self, people: &[Id]) -> Result<Vec<Node>> {
        let plan = self
            .plan(
                &Roots { kind: TargetKind::Person, records: people.to_vec(), with_sources: false },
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

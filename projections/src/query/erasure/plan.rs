//! Making the plan of an erasure, in three steps:
//!
//! 1. Reach the records that the owner named, and whatever else their kind of erasure starts from.
//! 2. Follow the dependency graph: whatever depends on a reached record goes too.
//! 3. Judge the records that lost some of their support, such as a fact whose message goes. If one
//!    of them is reached, go back to step 2.

use std::{collections::HashMap, sync::Arc};

use itertools::Itertools;
use kith_domain::{
    Entry, Id, Kind, Revision, Sensitivity, View,
    erasure::{Node, Plan, Rule},
    record::{Body, Channel, Evidence, Roots, Source, TargetKind},
};
use kith_log::Result;

use crate::{
    Reader,
    answer::Renderer,
    query::graph::{RECORDS_AT_ONCE, records_of_kinds},
};

/// The order in which records are judged. One that can support another comes before it: people, for
/// example, are judged once it is known which claims about them are left.
const JUDGING_ORDER: [Rule; 6] = [
    Rule::Delivered,
    Rule::Evidenced,
    Rule::Shared,
    Rule::Claimed,
    Rule::Admitted,
    Rule::Container,
];

impl Reader {
    /// Works out everything that erasing `roots` removes. `messages` are further messages that are
    /// to go with them. The reader must be at the head of the log, and must see every sensitivity.
    pub async fn plan(&mut self, roots: &Roots, messages: &[Id]) -> Result<Plan> {
        let mut plan = Plan::default();
        messages.iter().for_each(|message| plan.withdraw(*message));
        self.plan_roots(&mut plan, roots).await?;
        // The latest revision of each record that has lost support and is yet to be judged.
        let mut weakened: HashMap<Id, Node> = HashMap::new();
        loop {
            self.follow_dependents(&mut plan).await?;
            self.add_weakened(&mut plan, &mut weakened).await?;
            let is_waiting =
                |rule: &Rule| weakened.values().any(|node| node.kind.erasure_rule() == *rule);
            let Some(rule) = JUDGING_ORDER.into_iter().find(is_waiting) else { break };
            let to_judge = weakened
                .extract_if(|_, node| node.kind.erasure_rule() == rule)
                .map(|(_, node)| node)
                .sorted_by_key(|node| node.record)
                .collect_vec();
            for batch in to_judge.chunks(RECORDS_AT_ONCE) {
                self.judge(&mut plan, rule, batch).await?;
            }
        }
        plan.settle_repairs();
        if let Some(choices) = &roots.choices {
            self.settle_offers(&mut plan, choices).await?;
        }
        Ok(plan)
    }

    /// Reaches the roots, and adds what their kind of erasure takes although it does not depend on
    /// them.
    async fn plan_roots(&mut self, plan: &mut Plan, roots: &Roots) -> Result<()> {
        let erases_sources = matches!(
            roots.kind,
            TargetKind::Source | TargetKind::Conversation | TargetKind::Account
        );
        for root in roots.records.iter().copied() {
            if erases_sources { plan.withdraw(root) } else { plan.reach(root) }
        }
        match roots.kind {
            TargetKind::Person => self.plan_person_texts(plan, roots).await?,
            TargetKind::Import => self.plan_import_undo(plan, &roots.records).await?,
            TargetKind::Assertion | TargetKind::Interaction => {
                let messages = self.messages_behind(&roots.records).await?;
                messages.iter().for_each(|message| plan.spare(*message));
                if roots.kind == TargetKind::Assertion {
                    let summaries = self.mail_summaries(&messages).await?;
                    let quotations = self.redundant_quotations(&roots.records, &messages).await?;
                    summaries.into_iter().chain(quotations).for_each(|id| plan.reach(id));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Dooms the revisions of each newly reached record and follows its dependents, until that
    /// reaches nothing more.
    async fn follow_dependents(&mut self, plan: &mut Plan) -> Result<()> {
        loop {
            let frontier = plan.take_frontier(RECORDS_AT_ONCE);
            if frontier.is_empty() {
                return Ok(());
            }
            self.nodes(&frontier).await?.into_iter().for_each(|(node, _)| plan.doom(node));
            self.dependents(&frontier).await?.into_iter().for_each(|edge| plan.follow(edge));
        }
    }

    /// Adds to `weakened` the records that the newly doomed ones supported, and removes from it
    /// those that have been reached in the meantime.
    async fn add_weakened(
        &mut self,
        plan: &mut Plan,
        weakened: &mut HashMap<Id, Node>,
    ) -> Result<()> {
        let doomed_kinds = plan.take_fallen();
        let doomed = doomed_kinds.keys().copied().sorted().collect_vec();
        for (target, dependent) in self.targets(&doomed, |id| !plan.has_reached(id)).await? {
            // A person is judged again only for losing a mention, and a message only for losing a
            // delivery. Removing a fact, for example, never puts its subject at risk.
            let has_lost_support = match target.kind {
                Kind::Person => doomed_kinds[&dependent] == Kind::Mention,
                Kind::Source => doomed_kinds[&dependent] == Kind::Delivery,
                _ => true,
            };
            if has_lost_support {
                weakened.insert(target.record, target);
            }
        }
        weakened.retain(|id, _| !plan.has_reached(*id));
        Ok(())
    }

    /// The summaries of the mails among some messages. A summary may repeat any claim that was
    /// drawn from its mail, so it goes with the claim.
    async fn mail_summaries(&mut self, messages: &[Node]) -> Result<Vec<Id>> {
        let is_mail = |revision: &&Arc<Revision>| {
            let message = Source::of(&revision.record).and_then(Source::message);
            message.is_some_and(|message| message.form.channel == Some(Channel::Email))
        };
        let mails =
            self.contents(messages).await?.iter().filter(is_mail).map(|mail| mail.id).collect_vec();
        Ok(records_of_kinds(&self.dependents(&mails).await?, &[Kind::Summary]))
    }

    /// The quotations of other claims that go with the `removed` claims, because they repeat words
    /// that those claims cite in `messages`.
    ///
    /// Such a quotation goes only if its own claim can do without it, by also citing the same
    /// message with no words. The claims of a note do.
    async fn redundant_quotations(&mut self, removed: &[Id], messages: &[Node]) -> Result<Vec<Id>> {
        let sources = messages.iter().map(|message| message.record).collect_vec();
        let dependents = self.dependents(&sources).await?.into_iter().map(|(node, _)| node);
        let nodes = dependents.filter(|node| node.kind == Kind::Evidence).collect_vec();
        let revisions = self.contents(&nodes).await?;
        let citations = revisions.iter().filter_map(|revision| Entry::<Evidence>::of(revision));
        let (lost, kept): (Vec<_>, Vec<_>) =
            citations.partition(|citation| removed.contains(&citation.subject));
        let redundant = kept.iter().filter(|quotation| {
            lost.iter().any(|lost| overlaps(lost, quotation))
                && kept.iter().any(|other| stands_in_for(other, quotation))
        });
        Ok(redundant.map(Entry::id).collect())
    }

    /// Marks the revisions in a plan that a caller with `ceiling` must not be told of, although
    /// their own sensitivity is within it. An example is the citation of a fact that is above the
    /// ceiling. The preview leaves them out of its counts.
    pub async fn mark_unseen(&mut self, plan: &mut Plan, ceiling: Sensitivity) -> Result<()> {
        if ceiling == Sensitivity::Restricted {
            return Ok(());
        }
        let within = plan.touched().filter(|node| node.level <= ceiling).copied().collect_vec();
        for batch in within.chunks(RECORDS_AT_ONCE) {
            let revisions = self.contents(batch).await?;
            let unseen = self.resolve(|renderer| {
                let for_caller = Renderer { view: View { ceiling, ..renderer.view }, ..*renderer };
                let unseen =
                    revisions.iter().filter(|revision| !for_caller.lists_for_erasure(revision));
                unseen.map(|revision| revision.position).collect_vec()
            });
            plan.unseen.extend(unseen.await?);
        }
        Ok(())
    }

    /// Every revision that is held about some people, oldest first, for an export of their data.
    /// That is all that forgetting them would erase, and the sources and interactions that it would
    /// spare.
    pub async fn holdings(&mut self, people: &[Id]) -> Result<Vec<Node>> {
        let roots = Roots {
            kind: TargetKind::Person,
            records: people.to_vec(),
            with_sources: false,
            choices: Some(Default::default()),
        };
        let plan = self.plan(&roots, &[]).await?;
        let spared =
            self.nodes(&plan.spared().collect_vec()).await?.into_iter().map(|(node, _)| node);
        let shared = spared.filter(|node| matches!(node.kind, Kind::Source | Kind::Interaction));
        Ok(plan
            .doomed()
            .copied()
            .chain(shared)
            .sorted_by_key(|node| node.position)
            .dedup_by(|a, b| a.position == b.position)
            .collect())
    }
}

/// Whether two citations quote some of the same words.
fn overlaps(one: &Evidence, other: &Evidence) -> bool {
    one.source == other.source && one.start < other.end && other.start < one.end
}

/// Whether `bare` is a citation with no words that gives the same support as `quotation`.
fn stands_in_for(bare: &Evidence, quotation: &Evidence) -> bool {
    bare.end == 0
        && bare.subject == quotation.subject
        && bare.source == quotation.source
        && bare.revision == quotation.revision
        && bare.support == quotation.support
}

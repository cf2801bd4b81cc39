//! What may name a person and may not. A guess never erases, so it is offered, and goes only if chosen.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{
    Id, Kind, Record, Revision,
    erasure::{Needle, Node, Plan, names_them},
    record::{Choices, Source},
};
use kith_log::Result;

use super::graph::AT_ONCE;
use crate::Reader;

pub(super) const WORDS: [Kind; 4] = [Kind::Source, Kind::Assertion, Kind::Summary, Kind::Dossier];
pub(super) const LABELS: [Kind; 3] = [Kind::Import, Kind::Delivery, Kind::Origin];

/// The words of a direct write are offered as the claim or the summary that they gave.
fn is_direct_write(stored: &Revision) -> bool {
    matches!(&stored.record, Record::Source(source) if source.message().is_none())
}

pub(super) struct Candidates {
    /// All that may name the person.
    pub needles: Vec<Needle>,
    /// The revisions that may hold one of the needles.
    pub hits: Vec<Node>,
    /// The messages that surely concern the person. They are offered too, unless they go anyway.
    pub messages: Vec<Node>,
}

impl Reader {
    pub(super) async fn add_choices(
        &mut self,
        plan: &mut Plan,
        choices: &Choices,
        candidates: Candidates,
    ) -> Result<()> {
        plan.keeps_companions = !choices.with_companions;
        let Candidates { needles, mut hits, messages } = candidates;
        hits.retain(|hit| WORDS.contains(&hit.kind) || LABELS.contains(&hit.kind));
        let mut offered = Vec::new();
        let mut labelled = Vec::new();
        for some in hits.chunks(AT_ONCE) {
            for (node, stored) in some.iter().zip(self.contents(some).await?) {
                if !names_them(&stored.record, &needles) || is_direct_write(&stored) {
                    continue;
                }
                let list = if LABELS.contains(&node.kind) { &mut labelled } else { &mut offered };
                list.push(node.record);
            }
        }
        offered.extend(messages.iter().map(|message| message.record));
        let chosen: HashSet<&Id> = choices.also.iter().collect();
        let (taken, left) =
            offered.into_iter().unique().partition::<Vec<_>, _>(|id| chosen.contains(id));
        self.take_chosen(plan, &taken).await?;
        plan.surroundings.offered = left;
        plan.surroundings.labelled = labelled.into_iter().unique().collect();
        Ok(())
    }

    async fn take_chosen(&mut self, plan: &mut Plan, chosen: &[Id]) -> Result<()> {
        let nodes = self.nodes(chosen).await?.into_iter().map(|(node, _)| node).collect_vec();
        let mut summary_sources = Vec::new();
        for stored in self.contents(&nodes).await? {
            match &stored.record {
                Record::Source(_) => plan.withdraw(stored.id),
                Record::Summary(summary) => summary_sources.extend(summary.source),
                _ => {}
            }
            plan.reach(stored.id);
        }
        // The direct write that gave a summary has the same words.
        let writes = self.resolve(|renderer| {
            let sources =
                summary_sources.iter().filter_map(|id| renderer.view.state.get::<Source>(*id));
            sources
                .filter(|source| source.message().is_none())
                .map(|source| source.id())
                .collect_vec()
        });
        writes.await?.into_iter().for_each(|write| plan.reach(write));
        Ok(())
    }

    /// Once the rest of a plan is known, drops the offers that go anyway, and dooms the revisions whose
    /// labels are to be blanked.
    pub(super) async fn settle_offers(&mut self, plan: &mut Plan, choices: &Choices) -> Result<()> {
        let mut around = std::mem::take(&mut plan.surroundings);
        for list in [
            &mut around.offered,
            &mut around.labelled,
            &mut around.affected,
            &mut around.companions,
        ] {
            *list = list.iter().copied().filter(|id| !plan.has_reached(*id)).unique().collect();
        }
        for some in around.labelled.chunks(AT_ONCE).filter(|_| choices.blank_labels) {
            for (node, _) in self.nodes(some).await? {
                plan.doom(Node { is_latest: false, ..node });
            }
        }
        plan.surroundings = around;
        Ok(())
    }
}

//! Text that may or may not name a person who is being forgotten, such as "May is coming" when the
//! person is May Chen.
//!
//! An erasure cannot be undone, so it never removes anything on a guess. The preview offers such
//! text to the owner, and it goes only if the owner chooses it.

use std::collections::HashSet;

use itertools::Itertools;
use kith_domain::{
    Id, Kind, Record, Revision,
    erasure::{NamePattern, Node, Plan, names_them},
    record::{Choices, Source},
};
use kith_log::Result;

use crate::{Reader, query::graph::RECORDS_AT_ONCE};

/// The kinds of record that are offered one by one if their text may name the person.
pub(super) const TEXT_KINDS: [Kind; 4] =
    [Kind::Source, Kind::Assertion, Kind::Summary, Kind::Dossier];

/// The kinds of record whose labels may name the person: the names of files, folders and
/// conversations. The owner chooses whether to blank all such labels, and the records stay.
pub(super) const LABEL_KINDS: [Kind; 3] = [Kind::Import, Kind::Delivery, Kind::Origin];

/// Whether a revision is the source of a direct write. Such a source is not offered, because the
/// claim or the summary that it wrote is offered in its place.
fn is_direct_write(revision: &Revision) -> bool {
    matches!(&revision.record, Record::Source(source) if source.message().is_none())
}

/// What the search for a person has found, from which the offers are picked.
pub(super) struct Candidates {
    /// Everything that may name the person, including each single word of their names.
    pub patterns: Vec<NamePattern>,
    /// The revisions whose text may contain one of the patterns.
    pub hits: Vec<Node>,
    /// The messages that are certainly about the person. They are offered too, unless they go
    /// anyway.
    pub messages: Vec<Node>,
}

impl Reader {
    /// Reaches the candidates that the owner has already chosen, and records the others in the plan
    /// so that the preview can offer them.
    pub(super) async fn plan_offers(
        &mut self,
        plan: &mut Plan,
        choices: &Choices,
        candidates: Candidates,
    ) -> Result<()> {
        plan.keeps_companions = !choices.with_companions;
        let Candidates { patterns, mut hits, messages } = candidates;
        hits.retain(|hit| TEXT_KINDS.contains(&hit.kind) || LABEL_KINDS.contains(&hit.kind));
        let mut offered = Vec::new();
        let mut labelled = Vec::new();
        for batch in hits.chunks(RECORDS_AT_ONCE) {
            for (node, revision) in batch.iter().zip(self.contents(batch).await?) {
                if !names_them(&revision.record, &patterns) || is_direct_write(&revision) {
                    continue;
                }
                let list =
                    if LABEL_KINDS.contains(&node.kind) { &mut labelled } else { &mut offered };
                list.push(node.record);
            }
        }
        offered.extend(messages.iter().map(|message| message.record));
        let chosen_ids: HashSet<&Id> = choices.also.iter().collect();
        let (chosen, not_chosen) =
            offered.into_iter().unique().partition::<Vec<_>, _>(|id| chosen_ids.contains(id));
        self.reach_chosen(plan, &chosen).await?;
        plan.surroundings.offered = not_chosen;
        plan.surroundings.labelled = labelled.into_iter().unique().collect();
        Ok(())
    }

    /// Reaches the offered records that the owner chose to erase.
    async fn reach_chosen(&mut self, plan: &mut Plan, chosen_ids: &[Id]) -> Result<()> {
        let nodes = self.nodes(chosen_ids).await?.into_iter().map(|(node, _)| node).collect_vec();
        let mut summary_sources = Vec::new();
        for revision in self.contents(&nodes).await? {
            match &revision.record {
                Record::Source(_) => plan.withdraw(revision.id),
                Record::Summary(summary) => summary_sources.extend(summary.source),
                _ => {}
            }
            plan.reach(revision.id);
        }
        // The direct write that gave a summary has the same words, so it goes with the summary.
        let direct_writes = self.resolve(|renderer| {
            let sources =
                summary_sources.iter().filter_map(|id| renderer.view.state.get::<Source>(*id));
            sources
                .filter(|source| source.message().is_none())
                .map(|source| source.id())
                .collect_vec()
        });
        direct_writes.await?.into_iter().for_each(|write| plan.reach(write));
        Ok(())
    }

    /// Finishes the offers once the rest of the plan is known. It drops from the lists of the
    /// preview whatever goes anyway. If the owner chose to blank labels, it dooms the revisions
    /// that have them.
    pub(super) async fn settle_offers(&mut self, plan: &mut Plan, choices: &Choices) -> Result<()> {
        let mut surroundings = std::mem::take(&mut plan.surroundings);
        for list in [
            &mut surroundings.offered,
            &mut surroundings.labelled,
            &mut surroundings.affected,
            &mut surroundings.companions,
        ] {
            *list = list.iter().copied().filter(|id| !plan.has_reached(*id)).unique().collect();
        }
        for batch in surroundings.labelled.chunks(RECORDS_AT_ONCE).filter(|_| choices.blank_labels)
        {
            for (node, _) in self.nodes(batch).await? {
                // Only these revisions go and not the record, so none is marked as the latest.
                plan.doom(Node { is_latest: false, ..node });
            }
        }
        plan.surroundings = surroundings;
        Ok(())
    }
}

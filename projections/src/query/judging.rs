//! Reading what the rules need in order to judge the records that an erasure leaves with less support.

use std::collections::HashMap;

use itertools::Itertools;
use kith_domain::{
    Id, Kind,
    erasure::{Edge, Node, Plan, Rule},
};
use kith_log::Result;
use strum::VariantArray;

use crate::Reader;

/// A limit that is never reached.
const ALL: usize = i32::MAX as usize;

/// The kinds of record that can speak of a person, and how many of each that stay must be read. One claim or
/// interaction is enough to keep someone. Their mentions also show which identifiers they keep.
const ABOUT_A_PERSON: [(Kind, usize); 6] = [
    (Kind::Identifier, ALL),
    (Kind::Mention, 2_000),
    (Kind::Assertion, 1),
    (Kind::Participant, 1),
    (Kind::Redirect, ALL),
    (Kind::Operation, ALL),
];

/// Whether a rule needs the content of a revision, and not only its node.
fn needs_content(rule: Rule, plan: &Plan, node: &Node) -> bool {
    match rule {
        Rule::Evidenced => matches!(node.kind, Kind::Assertion | Kind::Evidence),
        Rule::Claimed => node.kind == Kind::Organization && node.is_latest,
        Rule::Admitted => node.is_latest && !plan.has_reached(node.record),
        _ => false,
    }
}

impl Reader {
    pub(super) async fn judge(
        &mut self,
        plan: &mut Plan,
        rule: Rule,
        judged: &[Node],
    ) -> Result<()> {
        let ids = judged.iter().map(|node| node.record).collect_vec();
        let mut around = self.dependents_to_judge_by(plan, rule, &ids).await?;
        if matches!(rule, Rule::Evidenced | Rule::Claimed | Rule::Admitted) {
            around.extend(self.nodes(&ids).await?);
        }
        let read = around.iter().map(|(node, _)| *node);
        let read = read.filter(|node| needs_content(rule, plan, node)).collect_vec();
        let contents: HashMap<_, _> =
            self.contents(&read).await?.into_iter().map(|one| (one.position, one)).collect();
        let mut around = around.into_iter().map(|(node, of)| (of, node)).into_group_map();
        for node in judged.iter().copied() {
            let nodes = around.remove(&node.record).unwrap_or_default();
            let revisions = nodes.iter().filter_map(|node| contents.get(&node.position));
            let revisions = revisions.map(AsRef::as_ref).collect_vec();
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

    /// A person, a mail account or an organization can have a whole space depend on it, so only as many
    /// dependents are read as its rule needs.
    async fn dependents_to_judge_by(
        &mut self,
        plan: &Plan,
        rule: Rule,
        ids: &[Id],
    ) -> Result<Vec<Edge>> {
        let needed = match rule {
            Rule::Admitted => ABOUT_A_PERSON.to_vec(),
            Rule::Claimed => vec![(Kind::Assertion, 1)],
            Rule::Container => Kind::VARIANTS.iter().map(|kind| (*kind, 1)).collect(),
            _ => return self.dependents(ids).await,
        };
        // All that the plan erases may come before the first dependent that stays.
        let erased = plan.erased().counts_by(|node| node.kind);
        let with_erased =
            |(kind, most): &(Kind, usize)| (*kind, most + erased.get(kind).unwrap_or(&0));
        let limits = needed.iter().map(with_erased).collect_vec();
        let found = self.first_dependents(ids, &limits).await?;
        let staying = found.into_iter().filter(|(node, _)| !plan.has_reached(node.record));
        let most: HashMap<Kind, usize> = needed.into_iter().collect();
        let groups = staying.into_group_map_by(|(node, of)| (*of, node.kind));
        Ok(groups
            .into_iter()
            .flat_map(|((_, kind), edges)| edges.into_iter().take(most[&kind]))
            .collect())
    }
}

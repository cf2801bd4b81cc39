//! Judging the records that an erasure leaves with less support, such as a person whose mentions
//! go.
//!
//! The plan's `judge_*` methods decide whether such a record stays. This file reads what they need
//! in order to decide, and no more, since a single record can have a whole space depend on it.

use std::collections::HashMap;

use itertools::Itertools;
use kith_domain::{
    Id, Kind,
    erasure::{Edge, Node, Plan, Rule},
};
use kith_log::Result;
use strum::VariantArray;

use crate::{Reader, query::graph::KindLimit};

/// A limit that is never reached.
const UNLIMITED: usize = i32::MAX as usize;

/// The dependents by which a person is judged, and how many of each kind that stay must be read.
/// One claim or one interaction is enough to keep someone. Many mentions are read, because they
/// also show which of the identifiers are still supported.
const PERSON_DEPENDENTS: [KindLimit; 6] = [
    KindLimit { kind: Kind::Identifier, limit: UNLIMITED },
    KindLimit { kind: Kind::Mention, limit: Plan::MENTIONS_READ },
    KindLimit { kind: Kind::Assertion, limit: 1 },
    KindLimit { kind: Kind::Participant, limit: 1 },
    KindLimit { kind: Kind::Redirect, limit: UNLIMITED },
    KindLimit { kind: Kind::Operation, limit: UNLIMITED },
];

/// Whether a rule needs the content of a revision, or can do with its node.
fn needs_content(rule: Rule, plan: &Plan, node: &Node) -> bool {
    match rule {
        Rule::Evidenced => matches!(node.kind, Kind::Assertion | Kind::Evidence),
        Rule::Claimed => node.kind == Kind::Organization && node.is_latest,
        Rule::Admitted => {
            (node.is_latest || node.kind == Kind::Person) && !plan.has_reached(node.record)
        }
        _ => false,
    }
}

impl Reader {
    /// Has the plan decide whether each of some records goes or stays. `judged` are their latest
    /// revisions, and `rule` must be the erasure rule of them all.
    pub(super) async fn judge(
        &mut self,
        plan: &mut Plan,
        rule: Rule,
        judged: &[Node],
    ) -> Result<()> {
        let ids = judged.iter().map(|node| node.record).collect_vec();
        // Each of these edges is a revision, with the id of the record that it helps to judge.
        let mut related = self.dependents_to_judge_by(plan, rule, &ids).await?;
        if matches!(rule, Rule::Evidenced | Rule::Claimed | Rule::Admitted) {
            related.extend(self.nodes(&ids).await?);
        }
        let to_read = related.iter().map(|(node, _)| *node);
        let to_read = to_read.filter(|node| needs_content(rule, plan, node)).collect_vec();
        let revisions = self.contents(&to_read).await?.into_iter();
        let contents: HashMap<_, _> =
            revisions.map(|revision| (revision.position, revision)).collect();
        let mut related = related.into_iter().map(|(node, record)| (record, node)).into_group_map();
        for node in judged.iter().copied() {
            let nodes = related.remove(&node.record).unwrap_or_default();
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
        self.judge_adopters(plan).await
    }

    /// The dependents of some records that `rule` needs. For a person, an organization, a
    /// conversation or an account, these are only the first few that stay. For other records they
    /// are all the dependents.
    async fn dependents_to_judge_by(
        &mut self,
        plan: &Plan,
        rule: Rule,
        ids: &[Id],
    ) -> Result<Vec<Edge>> {
        let needed = match rule {
            Rule::Admitted => PERSON_DEPENDENTS.to_vec(),
            Rule::Claimed => vec![KindLimit { kind: Kind::Assertion, limit: 1 }],
            Rule::Container => {
                Kind::VARIANTS.iter().map(|&kind| KindLimit { kind, limit: 1 }).collect()
            }
            _ => return self.dependents(ids).await,
        };
        // The query cannot tell which dependents the plan erases, and they may all come before the
        // first that stays. So each limit is raised by the number of erased records of its kind.
        let erased = plan.erased().counts_by(|node| node.kind);
        let raise = |&KindLimit { kind, limit }: &KindLimit| KindLimit {
            kind,
            limit: limit + erased.get(&kind).unwrap_or(&0),
        };
        let raised = needed.iter().map(raise).collect_vec();
        let found = self.first_dependents(ids, &raised).await?;
        let staying = found.into_iter().filter(|(node, _)| !plan.has_reached(node.record));
        let limits: HashMap<Kind, usize> =
            needed.into_iter().map(|KindLimit { kind, limit }| (kind, limit)).collect();
        let groups = staying.into_group_map_by(|(node, target)| (*target, node.kind));
        Ok(groups
            .into_iter()
            .flat_map(|((_, kind), edges)| edges.into_iter().take(limits[&kind]))
            .collect())
    }
}

//! Gathering all that could go into a brief: the claims about its people, and what search finds.

use itertools::Itertools;
use kith_domain::{Id, limits};
use kith_log::Head;
use kith_projections::Reader;
use strum::VariantArray;

use super::{
    NewBrief,
    budget::Budget,
    passages,
    plan::Plan,
    ranking::{self, RankedLine, Relevance},
};
use crate::{
    Result,
    recall::{
        Recall, search,
        search::{HitKind, Retrieval, question, question::Question},
    },
};

pub struct PlannedBrief {
    pub plan: Plan,
    /// The task's words that fit several people, each with those people.
    pub ambiguous: Vec<(String, Vec<Id>)>,
    pub retrieval: Retrieval,
}

impl Recall {
    pub(super) async fn plan_brief(
        &self,
        reader: &mut Reader,
        head: &Head,
        asked: &NewBrief,
    ) -> Result<PlannedBrief> {
        let budget = asked.check()?;
        let chosen = search::survivors(reader, &asked.person_ids).await?;
        let question = question::read(reader, &asked.text, &chosen).await?;
        let everything = search::of_kinds(HitKind::VARIANTS);
        let retrieval = self.retrieve(reader, head, &question, everything, None).await?;
        let ambiguous = question.found.ambiguous.iter().unique_by(|(_, fitting)| fitting);
        let ambiguous = ambiguous.take(limits::BRIEF_PEOPLE).cloned().collect_vec();
        let mut plan = frame(reader, &question, &ambiguous, budget);
        let lines = gather_lines(reader, &question, &retrieval, &mut plan).await?;
        let offers = passages::offers(reader, &retrieval, budget.items).await?;
        plan.truncated |= offers.has_more;
        let has_topic = retrieval.query.has_topic() || !retrieval.query.periods.is_empty();
        let plan = reader.resolve(|renderer| {
            budget.fill(renderer, plan.clone(), &lines, &offers.passages, has_topic)
        });
        Ok(PlannedBrief { plan: plan.await?, ambiguous, retrieval })
    }
}

/// A plan with nothing in it yet.
fn frame(
    reader: &Reader,
    question: &Question,
    ambiguous: &[(String, Vec<Id>)],
    budget: Budget,
) -> Plan {
    Plan {
        position: reader.cut.position,
        as_of: reader.cut.as_of,
        ceiling: reader.cut.ceiling,
        subjects: Vec::new(),
        ambiguous: ambiguous.iter().map(|(_, fitting)| fitting.clone()).collect(),
        lines: Vec::new(),
        basis: question.found.basis.clone(),
        truncated: question.found.people.len() > limits::BRIEF_PEOPLE,
        passages: Vec::new(),
        never_met: Vec::new(),
        likely: question.found.likely.clone(),
        is_terse: budget.is_small(),
    }
}

/// The claims and interactions that could be shown. It adds the people whom they are about to the plan.
async fn gather_lines(
    reader: &mut Reader,
    question: &Question,
    retrieval: &Retrieval,
    plan: &mut Plan,
) -> Result<Vec<RankedLine>> {
    let found = &question.found;
    let relevance = Relevance::of(retrieval, question.task.is_about_commitments);
    let mut lines = Vec::new();
    for person in found.people.iter().take(limits::BRIEF_PEOPLE) {
        let profile = ranking::of_person(reader, *person, &relevance).await?;
        plan.subjects.push(*person);
        plan.never_met.extend(profile.is_never_met.then_some(*person));
        plan.truncated |= profile.has_more;
        lines.extend(profile.lines);
    }
    for mentions in found.strangers.iter().take(limits::BRIEF_PEOPLE - plan.subjects.len()) {
        let theirs = ranking::of_stranger(reader, mentions, &relevance).await?;
        plan.subjects.extend((!theirs.is_empty()).then_some(mentions[0]));
        lines.extend(theirs);
    }
    // Other people's claims are shown only when the task points at nobody.
    let is_general =
        plan.subjects.is_empty() && plan.ambiguous.is_empty() && question.task.roles.is_empty();
    let organizations =
        found.organizations.iter().copied().unique().take(limits::BRIEF_PEOPLE).collect_vec();
    lines.extend(ranking::of_organizations(reader, &organizations, &relevance, is_general).await?);
    lines.extend(ranking::memories(reader, &relevance, is_general).await?);
    Ok(lines)
}

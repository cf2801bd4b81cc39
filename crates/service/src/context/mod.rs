//! Briefs: what is remembered that bears on a task, cited and within a budget.

mod diagnosis;
mod finding;
mod plan;
mod ranking;
mod trace;
mod wording;

pub use diagnosis::Diagnosis;
use itertools::Itertools;
use kith_domain::{Id, Refusal, gist, limits};
use kith_formation::task;
use kith_projections::{
    Reader,
    answer::{Lens, Person},
};
use serde::{Deserialize, Serialize};
pub use trace::Trace;
use utoipa::ToSchema;
pub use wording::tokens as estimate_tokens;

use self::{plan::Plan, ranking::Ranked, wording::Item};
use crate::{Answer, Caller, Kith, Moment, Result};

/// Words that say what to do with a brief, and not what it should hold.
const ERRANDS: &str = "help reply write draft message email prepare tell know remember need want think last time thing anything person please get make like";

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewContext {
    /// The task, in the user's words. It is not stored.
    #[serde(default)]
    #[schema(max_length = 8000)]
    pub text: String,
    /// People to include whatever the text says. They also settle an ambiguous name.
    #[serde(default)]
    #[schema(max_items = 3)]
    pub person_ids: Vec<Id>,
    /// In an organization's space: the one matter whose memories may be shown.
    pub matter: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Brief {
    /// Ready to be put in a prompt.
    pub text: String,
    pub items: Vec<Item>,
    pub people: Vec<Person>,
    pub ambiguous: Vec<Ambiguity>,
    /// Whether people or items were left out for the budget.
    pub truncated: bool,
    pub trace_id: Id,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Ambiguity {
    /// The task's words.
    pub text: String,
    pub candidates: Vec<Person>,
}

/// Takes the best lines for as long as they fit. A conflicting pair goes in whole, or as one marked line.
fn fill(lens: &Lens, mut plan: Plan, mut ranked: Vec<Ranked>) -> Plan {
    ranking::pair_conflicts(lens, &mut ranked);
    ranked.sort_by_key(|(worth, line)| {
        std::cmp::Reverse((
            *worth,
            line.conflicts_with.map_or(line.id, |other| other.max(line.id)),
            line.id,
        ))
    });
    // The closing notes are not in the bare frame.
    let mut spent = wording::tokens(&wording::render(lens, &plan).0) + 50;
    for (_, line) in ranked.into_iter().unique_by(|(_, line)| line.id) {
        if plan.lines.len() == limits::BRIEF_ITEMS {
            plan.truncated = true;
            break;
        }
        match wording::item(lens, &line).map(|item| wording::tokens(&item.text) + 1) {
            Some(cost) if spent + cost <= limits::BRIEF_TOKENS => {
                spent += cost;
                plan.lines.push(line);
            }
            cost => plan.truncated |= cost.is_some(),
        }
    }
    plan
}

async fn draw_up(reader: &mut Reader, asked: &NewContext) -> Result<(Plan, Vec<String>)> {
    let chosen = reader.resolve(|lens| {
        asked
            .person_ids
            .iter()
            .map(|id| lens.person(*id).map(|_| lens.view.survivor(*id)))
            .collect_vec()
    });
    let chosen: Vec<Id> =
        chosen.await?.into_iter().collect::<Option<_>>().ok_or(Refusal::not_found("person_ids"))?;
    let task = task::read(&asked.text);
    let mut found = finding::people(reader, &task).await?;
    let people = chosen.iter().chain(&found.people).copied().unique().collect_vec();
    found.ambiguous.retain(|(_, fitting)| !fitting.iter().any(|id| chosen.contains(id)));
    let (words, ambiguous): (Vec<_>, Vec<_>) = found
        .ambiguous
        .into_iter()
        .unique_by(|group| group.1.clone())
        .take(limits::BRIEF_PEOPLE)
        .unzip();
    let said = &gist::of(&asked.text) - &gist::of(&format!("{ERRANDS} {} not", words.join(" ")));
    let topic = &said - &gist::of(&found.names.join(" "));
    let (mut subjects, mut ranked) = (Vec::new(), Vec::new());
    for person in people.iter().take(limits::BRIEF_PEOPLE) {
        subjects.push(*person);
        ranked.extend(ranking::of_person(reader, *person, &topic).await?);
    }
    for mentions in found.strangers.iter().take(limits::BRIEF_PEOPLE - subjects.len()) {
        let theirs = ranking::of_stranger(reader, mentions, &topic).await?;
        subjects.extend((!theirs.is_empty()).then_some(mentions[0]));
        ranked.extend(theirs);
    }
    // Other people's claims are searched only when the task points at nobody.
    let is_general = subjects.is_empty() && ambiguous.is_empty() && task.roles.is_empty();
    let organizations = found.organizations.into_iter().unique().take(limits::BRIEF_PEOPLE);
    ranked.extend(
        ranking::of_organizations(reader, &organizations.collect_vec(), &said, is_general).await?,
    );
    if !said.is_empty() {
        ranked.extend(
            ranking::memories(reader, &said, is_general, is_general && task.is_about_commitments)
                .await?,
        );
    }
    let (cut, truncated) = (&reader.cut, people.len() > limits::BRIEF_PEOPLE);
    let plan = Plan {
        position: cut.position,
        as_of: cut.as_of,
        ceiling: cut.ceiling,
        subjects,
        ambiguous,
        lines: Vec::new(),
        basis: found.basis,
        truncated,
    };
    Ok((reader.resolve(|lens| fill(lens, plan.clone(), ranked.clone())).await?, words))
}

impl Kith {
    /// Everyone whom some words may mean.
    pub async fn people_in(
        &self,
        caller: &Caller,
        moment: &Moment,
        text: &str,
    ) -> Result<Answer<Vec<Person>>> {
        let mut reader = self.open_read(caller, moment).await?;
        let found = finding::people(&mut reader, &task::read(text)).await?;
        let ids = found
            .people
            .iter()
            .chain(found.ambiguous.iter().flat_map(|group| &group.1))
            .unique()
            .collect_vec();
        let body =
            reader.resolve(|lens| ids.iter().filter_map(|id| lens.person(**id)).collect()).await?;
        Ok(Answer { position: reader.cut.position, body })
    }

    /// A read: it appends nothing to the log, and refreshes no evidence.
    pub async fn context(
        &self,
        caller: &Caller,
        moment: &Moment,
        asked: &NewContext,
    ) -> Result<Answer<Brief>> {
        let mut reader = self.open_read(&caller.within(asked.matter.as_deref())?, moment).await?;
        limits::check_chars("text", &asked.text, limits::TASK_CHARS)?;
        if asked.person_ids.len() > limits::BRIEF_PEOPLE {
            return Err(Refusal::invalid(
                "person_ids",
                format!("must have at most {} items", limits::BRIEF_PEOPLE),
            )
            .into());
        } else if asked.text.trim().is_empty() && asked.person_ids.is_empty() {
            return Err(Refusal::required("text").into());
        }
        let (plan, words) = draw_up(&mut reader, asked).await?;
        let rendered = reader.resolve(|lens| {
            let people = |ids: &[Id]| ids.iter().filter_map(|id| lens.person(*id)).collect_vec();
            let groups = words
                .iter()
                .zip(&plan.ambiguous)
                .map(|(text, ids)| Ambiguity { text: text.clone(), candidates: people(ids) });
            (wording::render(lens, &plan), people(&plan.subjects), groups.collect())
        });
        let ((text, items), people, ambiguous) = rendered.await?;
        drop(reader);
        let trace_id = self.keep_trace(caller.space, &plan).await?;
        Ok(Answer {
            position: plan.position,
            body: Brief { text, items, people, ambiguous, truncated: plan.truncated, trace_id },
        })
    }
}

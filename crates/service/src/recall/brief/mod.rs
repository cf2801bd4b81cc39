//! Briefs: what is remembered that bears on a task, cited and within a budget.

mod budget;
mod conflicts;
mod diagnosis;
mod item;
mod message_diagnosis;
mod passages;
mod plan;
mod planning;
mod ranking;
mod trace;
mod wording;

pub use diagnosis::Diagnosis;
pub use item::tokens as estimate_tokens;
use itertools::Itertools;
use kith_domain::{Id, Refusal, Scope, limits};
use kith_projections::answer::Person;
pub use message_diagnosis::MessageDiagnosis;
use serde::{Deserialize, Serialize};
pub use trace::Trace;
use utoipa::ToSchema;

use self::{budget::Budget, item::Item};
use super::Recall;
use crate::{
    Answer, Caller, Moment, Result, recall::search::Matching, validation::check_item_count,
};

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewContext)]
pub struct NewBrief {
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
    /// The most items to show; 20 by default.
    #[schema(minimum = 1, maximum = 200)]
    pub max_items: Option<usize>,
    /// The most tokens that the text may take, by an estimate that errs high; 2,000 by default.
    #[schema(minimum = 100, maximum = 20000)]
    pub max_tokens: Option<usize>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Brief {
    /// Ready to be put in a prompt.
    pub text: String,
    pub items: Vec<Item>,
    pub people: Vec<Person>,
    pub ambiguous: Vec<Ambiguity>,
    /// Whether people or items that bear on the task were left out for the budget.
    pub truncated: bool,
    /// How many passages still wait for a vector, and are found only by their words meanwhile.
    pub pending: usize,
    pub matching: Matching,
    pub trace_id: Id,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Ambiguity {
    /// The task's words.
    pub text: String,
    pub candidates: Vec<Person>,
}

impl NewBrief {
    fn check(&self) -> Result<Budget, Refusal> {
        limits::check_chars("text", &self.text, limits::TASK_CHARS)?;
        check_item_count("person_ids", self.person_ids.len(), limits::BRIEF_PEOPLE)?;
        if self.text.trim().is_empty() && self.person_ids.is_empty() {
            return Err(Refusal::required("text"));
        }
        Budget::new(self.max_items, self.max_tokens)
    }
}

impl Recall {
    /// A read: it appends nothing to the log, and refreshes no evidence.
    pub async fn brief(
        &self,
        caller: &Caller,
        moment: &Moment,
        asked: &NewBrief,
    ) -> Result<Answer<Brief>> {
        caller.require(Scope::PeopleRead)?;
        let (mut reader, head) = self
            .store
            .reader_and_head(&caller.within_matter(asked.matter.as_deref())?, moment)
            .await?;
        let planned = self.plan_brief(&mut reader, &head, asked).await?;
        let pending = planned.retrieval.pending;
        let matching = planned.retrieval.matching;
        drop(planned.retrieval);
        let plan = planned.plan;
        let rendered = reader.resolve(|renderer| {
            let people =
                |ids: &[Id]| ids.iter().filter_map(|id| renderer.person(*id)).collect_vec();
            let groups = planned
                .ambiguous
                .iter()
                .map(|(text, ids)| Ambiguity { text: text.clone(), candidates: people(ids) });
            (wording::render(renderer, &plan), people(&plan.subjects), groups.collect())
        });
        let ((text, items), people, ambiguous) = rendered.await?;
        drop(reader);
        let trace_id = self.keep_trace(caller.space, &plan).await?;
        let truncated = plan.truncated;
        let body = Brief { text, items, people, ambiguous, truncated, pending, matching, trace_id };
        Ok(Answer { position: plan.position, body })
    }
}

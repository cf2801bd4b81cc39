//! Briefs: what is remembered that bears on a task, as a cited text that fits a budget.
//!
//! A brief is made in four steps:
//!
//! 1. `planning` reads the task and searches for it.
//! 2. `gathering` collects the claims and interactions that could be shown, which `ranking` scores,
//!    and `passages` collects the words of messages that could be quoted.
//! 3. `budget` chooses among them. The result is a `plan`, which holds ids and no words.
//! 4. `wording` turns the plan into text, and `trace` stores the plan.

mod budget;
mod conflicts;
mod diagnosis;
mod escaping;
mod gathering;
mod item;
mod message_diagnosis;
mod passages;
mod plan;
mod planning;
mod quoting;
mod ranking;
mod relevance;
mod tokens;
mod trace;
mod wording;

pub use diagnosis::Diagnosis;
use itertools::Itertools;
use kith_domain::{Id, Refusal, Scope, limits};
use kith_projections::answer::Person;
pub use message_diagnosis::MessageDiagnosis;
use serde::{Deserialize, Serialize};
pub use tokens::estimate_tokens;
pub use trace::Trace;
use utoipa::ToSchema;

use self::{budget::Budget, item::Item, planning::PlannedBrief, wording::BriefText};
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
    /// Checks the request against the limits, and returns its budget.
    fn validate(&self) -> Result<Budget, Refusal> {
        limits::check_chars("text", &self.text, limits::TASK_CHARS)?;
        check_item_count("person_ids", self.person_ids.len(), limits::BRIEF_PEOPLE)?;
        if self.text.trim().is_empty() && self.person_ids.is_empty() {
            return Err(Refusal::required("text"));
        }
        Budget::new(self.max_items, self.max_tokens)
    }
}

impl Recall {
    /// Writes the brief for a task, and stores a trace of it. It appends nothing to the log, so
    /// being shown in a brief does not make a claim any fresher.
    pub async fn brief(
        &self,
        caller: &Caller,
        moment: &Moment,
        request: &NewBrief,
    ) -> Result<Answer<Brief>> {
        caller.require(Scope::PeopleRead)?;
        let reading_caller = caller.within_matter(request.matter.as_deref())?;
        let (mut reader, head) = self.store.reader_and_head(&reading_caller, moment).await?;
        let PlannedBrief { plan, ambiguous, retrieval } =
            self.plan_brief(&mut reader, &head, request).await?;
        let pending = retrieval.pending;
        let matching = retrieval.matching;
        // This releases the lock on the index before the database is read again.
        drop(retrieval);
        let rendered = reader.resolve(|renderer| {
            let people =
                |ids: &[Id]| ids.iter().filter_map(|id| renderer.person(*id)).collect_vec();
            let ambiguities = ambiguous.iter().map(|name| Ambiguity {
                text: name.words.clone(),
                candidates: people(&name.candidates),
            });
            (wording::render(renderer, &plan), people(&plan.subjects), ambiguities.collect())
        });
        let (BriefText { text, items }, people, ambiguous) = rendered.await?;
        drop(reader);
        let trace_id = self.store_trace(caller.space, &plan).await?;
        let truncated = plan.truncated;
        let body = Brief { text, items, people, ambiguous, truncated, pending, matching, trace_id };
        Ok(Answer { position: plan.position, body })
    }
}

//! Rendering the rules that tell Kith never to remember a category of fact.

use kith_domain::{
    Id,
    record::{self, Category},
};
use serde::Serialize;
use utoipa::ToSchema;

use super::Renderer;

// A rule that the owner set, or that Kith learned from the facts that the owner deleted.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Rule {
    pub id: Id,
    pub revision: u32,
    /// Always `never_remember`.
    pub kind: &'static str,
    pub category: Category,
    pub active: bool,
    /// A learned rule binds only agents and extractors.
    pub learned: bool,
    pub reason: Option<String>,
}

impl Renderer<'_> {
    /// Renders a rule. A learned one comes with a sentence that says what it was learned from.
    pub fn rule(&self, id: Id) -> Option<Rule> {
        let rule = self.view.get::<record::Rule>(id)?;
        let reason = rule.learned.map(|lesson| {
            let record::Lesson { from, until, deleted, sample } = lesson;
            format!(
                "From {} to {} the owner deleted {deleted} of the {sample} that agents made.",
                from.day(),
                until.day()
            )
        });
        Some(Rule {
            id,
            revision: rule.revision.number,
            kind: "never_remember",
            category: rule.category,
            active: rule.active,
            learned: reason.is_some(),
            reason,
        })
    }
}
